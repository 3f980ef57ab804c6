"""Settings: one validated TOML file, with one module for each of its tables."""

from edge_tracker.config.loading import Settings, load_settings

__all__ = ["Settings", "load_settings"]
