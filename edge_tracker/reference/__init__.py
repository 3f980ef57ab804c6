"""The trackers in float64 NumPy, written to be read. They share no code and no table with the integer core."""
