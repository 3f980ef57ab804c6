"""An engine's state as a snapshot that later cores can open, and the way back from any core's snapshot."""

import hashlib
from collections.abc import Mapping
from functools import cache

import numpy as np

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.core.records import Field, Layout, new_record, state_type
from edge_tracker.engines.choosing import visible_box
from edge_tracker.engines.crop import CROP_PARTS, Crop
from edge_tracker.engines.engine import Engine, new_engine
from edge_tracker.engines.methods import core_module
from edge_tracker.engines.migration import TARGET_FIELDS, VERSION_1_FIELDS, carried_over, stored_name
from edge_tracker.engines.snapshots import Snapshot, load_snapshot, take_snapshot
from edge_tracker.errors import BoxError, StorageError

VERSION = 2
FOR_LATER_CORES = frozenset({"version", "fingerprint", *CROP_PARTS})
"""The parts of a snapshot that have no effect on tracking."""


@cache
def fingerprint(method: str) -> str:
    """Of the layout of a method's state and of its weights. It is the same for both arithmetics."""
    core = core_module(method)
    weights = core.weights_digest() if hasattr(core, "weights_digest") else ""
    return hashlib.sha256((_described(core.STATE) + weights).encode()).hexdigest()[:16]


def text_part(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8).copy()


def stored_parts(engine: Engine, crop: Crop | None) -> Snapshot:
    return {
        "version": np.array(VERSION, np.int64),
        "fingerprint": text_part(fingerprint(engine.method)),
        **take_snapshot(engine.layout, engine.state),
        **(crop.parts() if crop else {}),
    }


def load_parts(engine: Engine, settings: TrackerSettings, parts: Mapping[str, np.ndarray]) -> Crop | None:
    """Put a snapshot of any version into the engine, and give its crop. One that is refused changes nothing."""
    version = _version_of(parts)
    crop = Crop.from_parts(parts)
    state = {name: values for name, values in parts.items() if name not in FOR_LATER_CORES}
    if version == 1:
        if settings.method not in VERSION_1_FIELDS:
            raise StorageError("the snapshot lacks 'version'")
        known = {stored_name(name, settings.arithmetic == "float") for name in VERSION_1_FIELDS[settings.method]}
        if unknown := parts.keys() - known:
            raise StorageError(f"the snapshot has an unknown part {min(unknown, key=str)!r}")
    if version == 1 or not np.array_equal(parts["fingerprint"], text_part(fingerprint(settings.method))):
        state = _converted(state, crop, settings)
    load_snapshot(engine.layout, engine.state, _with_own_background(state, engine))
    return crop


def _with_own_background(state: Snapshot, engine: Engine) -> Snapshot:
    """A tracker that shares a run's background model stores none, and takes none. One on its own then starts anew."""
    stored = {name for name in state if str(name).startswith("background_")}
    if "background" not in engine.layout:
        return {name: values for name, values in state.items() if name not in stored}
    empty = {"background": engine.layout["background"]}
    return state if stored else state | take_snapshot(empty, new_record(state_type(empty)))


def _version_of(parts: Mapping[str, np.ndarray]) -> int:
    if "version" not in parts and "fingerprint" not in parts:
        return 1
    for name in "version", "fingerprint":
        if name not in parts:
            raise StorageError(f"the snapshot lacks {name!r}")
    if not np.array_equal(parts["version"], VERSION):
        raise StorageError(f"the snapshot has version {parts['version']!s:.20}; this program reads 1 to {VERSION}")
    return VERSION


def _converted(state: Mapping[str, np.ndarray], crop: Crop | None, settings: TrackerSettings) -> Snapshot:
    """Another core's state as this core's. The target keeps its place and motion.

    The model is learnt from the crop. Only a version 1 target that has not been seen since has none, and keeps its own.
    """
    kept_fields = TARGET_FIELDS if crop else VERSION_1_FIELDS[settings.method]
    kept = carried_over(state, kept_fields, settings.arithmetic == "float")
    fresh = new_engine(settings)
    if crop:
        frame, box = crop.enlarged()
        try:
            fresh.start(frame, visible_box(box, frame))
        except BoxError as error:
            raise StorageError(f"the snapshot's crop of the target is damaged: {error}") from None
    return take_snapshot(fresh.layout, fresh.state) | kept


def _described(layout: Layout) -> str:
    return ";".join(
        f"{name} {np.dtype(part.dtype).name} {[int(side) for side in part.shape]} {int(part.low)} {int(part.high)}"
        if isinstance(part, Field)
        else f"{name}({_described(part)})"
        for name, part in sorted(layout.items())
    )
