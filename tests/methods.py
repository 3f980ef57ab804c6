"""Variants, scenes and helpers for the tests of the tracking methods."""

import pytest

from edge_tracker import Tracker
from edge_tracker.engines.methods import MODULES
from edge_tracker.simulator import Key, Scene, Span, Thing

METHODS = list(MODULES)
PUBLISHED = [
    {"method": "histogram"},
    {"method": "histogram", "feature": "colour"},
    {"method": "histogram", "feature": "both", "gradient_step": 4, "size": "adaptive"},
    {"method": "histogram", "gradient_step": 16, "background_correction": False},
    {"method": "scale-space"},
    {"method": "scale-space", "kernel": "full"},
    {"method": "scale-space", "kernel": "full", "weights": "candidate", "negative_weights": False},
]
VARIANTS = [*PUBLISHED, *({"method": method} for method in METHODS if {"method": method} not in PUBLISHED)]
BY_COLOUR = [{"method": "histogram", "feature": "colour"}, {"method": "scale-space"}]

every_method = pytest.mark.parametrize("method", METHODS)
# The `background` method needs a fixed camera and a model of its scene. The first release did not have it.
every_method_by_looks = pytest.mark.parametrize("method", [method for method in METHODS if method != "background"])
both_arithmetics = pytest.mark.parametrize("arithmetic", ["integer", "float"])


def each_of(variants):
    return pytest.mark.parametrize("options", variants, ids=lambda options: "-".join(map(str, options.values())))


def eventful_scene(**changes):
    """The target moves and grows, is gone for long enough to be lost, and returns elsewhere."""
    path = [Key(12, x=110, y=100, scale=1.15), Key(13, x=240, y=170), Key(44, x=260, y=150)]
    target = Thing(x=80, y=90, width=32, path=path, hidden=[Span(13, 27)])
    return Scene([target], **{"width": 320, "height": 240, "frame_count": 45, "seed": 1, **changes})


def started(scene, box=None, **options):
    tracker = Tracker(**options)
    tracker.init(scene.frame(0), box or scene.box(0))
    return tracker


def follow(scene, box=None, **options):
    """One track for each frame of the scene."""
    tracker, (first, *rest) = Tracker(**options), scene.frames()
    return [tracker.init(first, box or scene.box(0)), *map(tracker.update, rest)]


def same_snapshots(first, second):
    return first.keys() == second.keys() and all((first[name] == second[name]).all() for name in first)
