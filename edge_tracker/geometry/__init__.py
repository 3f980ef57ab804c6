"""Places in the picture: the plane that gives pixels a real unit, and zones."""
