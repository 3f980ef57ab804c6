"""Records out and commands in."""
