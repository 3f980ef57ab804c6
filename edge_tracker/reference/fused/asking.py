"""Asking the network about a window, and reading one box from its answers at all places."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.parameters.architecture import (
    BOX_OUTPUT,
    BOX_OUTPUT_SCALE,
    IDENTITY,
    LARGEST_BOX_OUTPUT,
    PLACES,
    PLACES_PER_BOX,
    PRESENCE,
    SIDES,
)
from edge_tracker.reference.fused.describing import describe
from edge_tracker.reference.fused.gallery import remember_target
from edge_tracker.reference.fused.grid import centred
from edge_tracker.reference.fused.looking import look
from edge_tracker.reference.fused.model import resized
from edge_tracker.reference.fused.network import NO_COLOURS, answer, embed, inputs_of, keys_of, sample_window
from edge_tracker.reference.fused.rings import sample_rings
from edge_tracker.reference.target import Floats, Model, Place, moved

ANCHORS = np.array([(x, y, 0, 0) for y in centred(PLACES) for x in centred(PLACES)]) / PLACES_PER_BOX


class Conditions(NamedTuple):
    """What holds for all of a frame's looks."""

    speed: float = 0
    is_colour_blind: bool = False  # The colour model does not fit this frame's light.
    side: int = 0  # The network sees this side of the frame's windows.


class Answer(NamedTuple):
    place: Place
    presence: float
    identity: float
    keys: Floats | None = None  # These are the keys of whatever lay in the middle of the window.


def ask(model: Model, frame: Frame, place: Place, conditions: Conditions, penalties: tuple[float, float]) -> Answer:
    """Until a target has keys, the filter answers in the network's stead."""
    if not model.has_keys:
        view = look(model, frame, place, conditions.speed)
        return Answer(view.place, view.confidence, view.confidence)
    side, in_grey = conditions.side, conditions.is_colour_blind
    first, recent = (model.grey_keys, model.grey_keys) if in_grey else (model.first_keys, model.recent_keys)
    features, vectors = _embedded(model, frame, place, side, in_grey)
    outputs = answer(features, vectors, first[side], recent[side])
    return read_answer(model, outputs, frame, place, side, penalties)._replace(keys=keys_of(vectors))


def learn_first_keys(model: Model, frame: Frame, place: Place) -> None:
    remember_target(model.gallery, describe(frame, place))
    model.rings, model.has_keys = sample_rings(frame, place), 1
    model.first_keys = model.recent_keys = [_keys_at(model, frame, place, side) for side in range(SIDES)]
    model.grey_keys = [_keys_at(model, frame, place, side, in_grey=True) for side in range(SIDES)]


def learn_keys(
    model: Model, frame: Frame, place: Place, conditions: Conditions, pace: float, taken: Floats | None
) -> None:
    """Blend the keys of a place into the recent ones of the frame's side. In a new light, all keys learn."""
    renewal = tuning.BLIND_KEYS_RATE * conditions.is_colour_blind
    for side in range(SIDES) if conditions.is_colour_blind else [conditions.side]:
        keys = _keys_at(model, frame, place, side) if taken is None else taken
        model.first_keys[side] += renewal * (keys - model.first_keys[side])
        model.recent_keys[side] += max(renewal, pace * tuning.KEYS_RATE) * (keys - model.recent_keys[side])


def _keys_at(model: Model, frame: Frame, place: Place, side: int, in_grey: bool = False) -> Floats:
    return keys_of(_embedded(model, frame, place, side, in_grey)[1])


def read_answer(
    model: Model, outputs: Floats, frame: Frame, place: Place, side: int, penalties: tuple[float, float]
) -> Answer:
    """Take the best place, and then one step of mean shift over the boxes that agree with it."""
    outputs = outputs.reshape(len(ANCHORS), -1)
    offsets = outputs[:, BOX_OUTPUT : BOX_OUTPUT + 4] * BOX_OUTPUT_SCALE
    boxes = ANCHORS + offsets.clip(-LARGEST_BOX_OUTPUT, LARGEST_BOX_OUTPUT)
    presences = 1 / (1 + np.exp(-outputs[:, PRESENCE]))
    scores = presences * np.exp(-(boxes**2) @ np.repeat(penalties, 2))
    best = scores.argmax()
    distances = ((boxes[:, :2] - boxes[best, :2]) ** 2).sum(axis=1)
    weights = (scores / scores[best]) ** 2 * np.exp(-distances / (2 * tuning.AGREEMENT_SIGMA**2))
    box = weights @ boxes / weights.sum() * (1 - 2 * side, 1, 1, 1)
    identity = np.clip(0.5 + outputs[best, IDENTITY] / tuning.IDENTITY_SPAN, 0, tuning.MOST_IDENTITY)
    return Answer(resized(model, moved(place, box[:2] * place.size, frame), box[2:], frame), presences[best], identity)


def _embedded(model: Model, frame: Frame, place: Place, side: int, in_grey: bool) -> tuple[Floats, Floats]:
    seen, weights = (Frame.from_image(frame.y), NO_COLOURS) if in_grey else (frame, model.colours.weights)
    return embed(inputs_of(*sample_window(seen, place, side), weights))
