"""One small file for each kind of rig. A driver only moves axes."""
