"""What lies between the public Tracker and the methods' integer and float code."""
