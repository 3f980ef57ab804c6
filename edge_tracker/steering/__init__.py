"""Turns the camera to keep the target in the middle. See docs/steering.md."""
