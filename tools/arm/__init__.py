"""The tracker on emulated aarch64: build.sh makes the rig, and `python -m tools.arm` runs the checks in it."""
