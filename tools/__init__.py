"""Programs for the desktop: benchmarks and test rigs."""
