"""Follow a chosen object through camera frames, in integer arithmetic."""

__version__ = "0.1.0"
