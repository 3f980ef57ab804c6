"""Settings: one validated TOML file, with one module for each of its tables."""
