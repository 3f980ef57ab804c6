"""Seeded scenes with exact ground truth, rendered in integers so that they are the same on every machine."""

from edge_tracker.simulator.loading import load_scene, scene_names
from edge_tracker.simulator.parts import Background, Camera, Cut, Key, Light, Span, Thing, Truth, Wave
from edge_tracker.simulator.scene import Scene

__all__ = [
    "Background",
    "Camera",
    "Cut",
    "Key",
    "Light",
    "Scene",
    "Span",
    "Thing",
    "Truth",
    "Wave",
    "load_scene",
    "scene_names",
]
