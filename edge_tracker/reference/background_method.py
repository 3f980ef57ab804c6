"""The `background` method: mean shift on the differences from a fixed camera's background."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import background as tuning
from edge_tracker.reference.background.body import Measures, climb
from edge_tracker.reference.background.grid import Ellipse, View, difference, sample
from edge_tracker.reference.background.model import guess_behind, observe
from edge_tracker.reference.motion import predicted, tick_s
from edge_tracker.reference.presence import Rules, conclude, expected_place
from edge_tracker.reference.published import Options
from edge_tracker.reference.target import (
    COUNTER_PERIOD,
    LOST,
    TRACKING,
    Floats,
    Indices,
    Model,
    Place,
    Struct,
    extent,
    place_of,
)

RULES = Rules(tuning.LOST_BELOW, tuning.KEEP_ABOVE, tuning.CLAIM_ABOVE, 0, tuning.PATIENCE, tuning.CONFIRMATIONS, 1)
WHITE_DIFFERENCE = 64  # The weight image is white from this many levels up.


def start(state: Struct, options: Options, frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns 1 if nothing in the box differs from the background, and no look-alikes."""
    view = View(bodies={0: Ellipse(*place_of(state.target), 0)})
    observe(state.background, view, frame)
    return begin(state, state.background, view, 0, frame), []


def step(state: Struct, options: Options, frame: Frame, time_ns: int) -> None:
    view = View()
    announce(state, view, options, 0, frame, time_ns)
    observe(state.background, view, frame)
    follow(state, state.background, view, options, 0, frame, time_ns)


def announce(state: Struct, view: View, options: Options, slot: int, frame: Frame, time_ns: int) -> None:
    """Tell the model and the other targets where this one is expected in the coming frame."""
    target, last_ns = state.target, state.target.time_ns
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    target.time_ns = last_ns
    _publish(state, view, slot, predicted(target, elapsed_s, 1, frame))


def begin(state: Struct, model: Model, view: View, slot: int, frame: Frame) -> float:
    """Learn the foreground in the target's box. If there is little, the thing has been there all along."""
    target, body = state.target, state.body
    place = place_of(target)
    excess = view.excess[view.span(*place)]
    if 8 * np.count_nonzero(excess) < excess.size:
        guess_behind(model, view, place)
    ellipse, body.luma_spread = Ellipse(*place, 0), 255
    for _ in range(tuning.FIRST_CLIMBS):
        ellipse, measures = climb(body, model, view, slot, ellipse, frame)
        _learn(body, measures, ellipse, 1)
    target.centre, target.sides, body.slant = ellipse
    _publish(state, view, slot, place_of(target))
    return 0 if body.area else 1


def follow(state: Struct, model: Model, view: View, options: Options, slot: int, frame: Frame, time_ns: int) -> None:
    """Find the target in the frame that the model has just observed."""
    target, body = state.target, state.body
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    body.luma, body.contrast = np.clip(body.luma * view.gain, -255, 255), min(body.contrast * view.gain, 255)
    expected = expected_place(target, RULES, elapsed_s, frame)
    found, measures = climb(body, model, view, slot, Ellipse(*expected, body.slant), frame)
    confidence = _confidence(measures, state, found)
    if confidence < tuning.CLAIM_ABOVE and (centre := _nearest_free_blob(state, view, slot)) is not None:
        other, other_measures = climb(body, model, view, slot, Ellipse(centre, expected.size, 0), frame)
        if (other_confidence := _confidence(other_measures, state, other)) >= tuning.CLAIM_ABOVE:
            found, measures, confidence = other, other_measures, other_confidence
    conclude(target, RULES, Place(found.centre, found.size), confidence, elapsed_s, frame)
    if target.state == LOST:
        target.search_cursor = (target.search_cursor + 1) % COUNTER_PERIOD
    elif not target.missed:
        body.slant = found.slant
    body.touching = min(body.touching + 1, tuning.DOUBT_FRAMES) if measures.touches else 0
    if target.state == TRACKING and not measures.touches and confidence >= tuning.CLAIM_ABOVE:
        _learn(body, measures, found, tuning.LEARNING)
    is_inside = (np.minimum(found.centre, extent(frame) - found.centre) > found.size / 2).all()
    body.frames = min(body.frames + 1, tuning.YOUNG_FRAMES) if is_inside else 0
    _publish(state, view, slot, place_of(target))


def pixel_weights(state: Struct, options: Options, frame: Frame, columns: Indices, rows: Indices) -> Floats:
    """The difference from the background or, with no model of this frame, the likeness to the target's brightness."""
    sample(view := View(), frame)
    distances = difference(view.samples - view.grids(state.background)[0])
    if tuple(state.background["size"]) != (frame.width, frame.height):
        distances = np.maximum(WHITE_DIFFERENCE - abs(view.samples[0] - state.body.luma), 0)
    cells = distances.take(rows // view.cell, 0, mode="clip").take(columns // view.cell, 1, mode="clip")
    return np.minimum(cells / WHITE_DIFFERENCE, 1)


def histograms(state: Struct, options: Options) -> dict[str, Floats]:
    """The method has no histogram of the target, so this is of the background's brightness."""
    luma = state.background["mean"][0]
    counts = np.histogram((luma[luma != 0] if luma.any() else luma).clip(0, 255), 32, (0, 256))[0]
    return {"background luma": counts / counts.sum()}


def _publish(state: Struct, view: View, slot: int, place: Place) -> None:
    view.bodies[slot] = Ellipse(*place, state.body.slant)
    if state.target.state == LOST:
        del view.bodies[slot]


def _learn(body: Struct, measures: Measures, found: Ellipse, share: float) -> None:
    diagonal = np.hypot(*found.size)
    if body.frames == tuning.YOUNG_FRAMES and 32 * diagonal > 31 * tuning.MOST_SWELLING * body.span:
        share = tuning.SWOLLEN_LEARNING
    body.span += share * (diagonal - body.span)
    for name in "area", "contrast", "luma", "luma_spread":
        body[name] += share * (getattr(measures, name) - body[name])


def _confidence(measures: Measures, state: Struct, found: Ellipse) -> float:
    """The share of the usual area that is seen. It is less if the ellipse is hollow, or mostly within another."""
    filled = tuning.LEAST_FILL * np.pi / 4 * found.size.prod() * (1 - abs(found.slant) / 2)
    confidence = min(measures.area / max(state.body.area, filled), 1)
    if measures.hidden > 0.5:
        return 0 if state.target.state == LOST else min(confidence, tuning.DOUBT)
    return confidence


def _nearest_free_blob(state: Struct, view: View, slot: int) -> Floats | None:
    """The centre of the nearest thing of about the target's area that no other target is on."""
    target, blobs = state.target, view.blobs
    centres = (np.stack([blobs["sum_x"], blobs["sum_y"]], axis=1) / blobs["mass"][:, None] + 0.5) * view.cell
    distances, areas = abs(centres - target.centre).sum(axis=1), blobs["area"] * view.cell**2
    reach = (tuning.SEARCH_BOXES + target.search_cursor // tuning.SEARCH_FRAMES_A_BOX) * target.sides.max()
    is_free = (blobs["kind"] == tuning.THING) & (distances < reach)
    is_free &= (state.body.area <= 2 * areas) & (areas <= 5 * state.body.area)
    for other, near in view.bodies.items():
        if other != slot:
            is_free &= (2 * abs(centres - near.centre) >= near.size).any(axis=1)
    return centres[is_free][distances[is_free].argmin()] if is_free.any() else None
