"""What `tools/benchmark` runs: our methods beside OpenCV's trackers."""
