"""Real picamera2 on a virtual camera: build.sh makes the rig, and enter.sh runs a command in it."""
