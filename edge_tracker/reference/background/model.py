"""The background model: a running mean and spread for each cell, which learns only where no target is."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import background as tuning
from edge_tracker.reference.background.blobs import find_blobs
from edge_tracker.reference.background.grid import BRIGHTEST, View, difference, sample
from edge_tracker.reference.background.light import Light, fit_light
from edge_tracker.reference.target import Floats, Model, Place


def observe(model: Model, view: View, frame: Frame) -> None:
    """Find the frame's foreground and its blobs, and learn from the rest. `view.bodies` says where the targets are."""
    sample(view, frame)
    mean, spread, age = view.grids(model)
    held = held_cells(view)
    is_new = tuple(model["size"]) != (frame.width, frame.height)
    if not is_new and (light := fit_light(mean, view, held, frame)).fits:
        model.moved, view.gain = 0, light.gain
        view.excess = np.floor(subtract(model, view, held, light) + 0.5)  # Whole levels decide what is foreground.
        model.frames = min(model.frames + 1, tuning.SETTLING_FRAMES)
        find_blobs(model, view)
        return
    view.gain, view.excess, view.blobs = 1, np.zeros(held.shape), view.blobs[:0]
    model.moved = 0 if is_new else min(model.moved + 1, tuning.MOVED_FRAMES)
    if is_new or model.moved == tuning.MOVED_FRAMES:
        model["size"], model.frames = (frame.width, frame.height), 0
        mean[:], spread[:], age[:] = view.samples, 0, 0


def held_cells(view: View) -> np.ndarray:
    held = np.zeros(view.samples.shape[1:], bool)
    for body in view.bodies.values():
        held[view.span(body.centre, tuning.HOLD_BOXES * body.size)] = True
    return held


def subtract(model: Model, view: View, held: np.ndarray, light: Light) -> Floats:
    """Bring the model to the frame's exposure, and learn. Returns the excess of each cell over its threshold."""
    mean, spread, age = view.grids(model)
    is_settling = model.frames < tuning.SETTLING_FRAMES
    mean_rate = 0.5 ** (tuning.SETTLING_BITS if is_settling else tuning.MEAN_BITS)
    spread_rate = 0.5 ** (tuning.SETTLING_BITS if is_settling else tuning.SPREAD_BITS)
    np.clip(light.gain * mean + light.offsets[:, None, None], -BRIGHTEST, BRIGHTEST, out=mean)
    gaps = view.samples - mean
    distance = difference(gaps)
    threshold = tuning.LEAST_THRESHOLD + np.maximum(tuning.SPREADS * spread, 2 * light.noise)
    foreground = distance - threshold >= 0.5
    age[:] = np.minimum(age + 1, tuning.ABSORB_FRAMES) * foreground
    mean += gaps * np.where(foreground, (age == tuning.ABSORB_FRAMES) & ~held, mean_rate)
    spread += spread_rate * (np.minimum(np.minimum(distance, threshold), tuning.MOST_SPREAD) - spread) * ~held
    return np.maximum(distance - threshold, 0)


def guess_behind(model: Model, view: View, place: Place) -> None:
    """Paint a thing out of the model with the colours round its box."""
    mean, spread, age = view.grids(model)
    rows, columns = box = view.span(*place)
    down, across = age[box].shape
    row, column = np.indices((down, across))
    padded = np.pad(mean, ((0, 0), (1, 1), (1, 1)))[:, rows.start : rows.stop + 2, columns.start : columns.stop + 2]
    sides = padded[:, 1:-1, :1], padded[:, 1:-1, -1:], padded[:, :1, 1:-1], padded[:, -1:, 1:-1]
    weights = (
        (columns.start > 0) * (across - column) * (down + 1) ** 2,
        (columns.stop < age.shape[1]) * (column + 1) * (down + 1) ** 2,
        (rows.start > 0) * (down - row) * (across + 1) ** 2,
        (rows.stop < age.shape[0]) * (row + 1) * (across + 1) ** 2,
    )
    if np.any(weights):
        mean[:, rows, columns] = sum(side * weight for side, weight in zip(sides, weights, strict=True)) / sum(weights)
    distance = difference((view.samples - mean)[:, rows, columns])
    view.excess[box] = np.maximum(np.floor(distance + 0.5) - tuning.LEAST_THRESHOLD, 0)
    spread[box], age[box] = 0, tuning.ABSORB_FRAMES
