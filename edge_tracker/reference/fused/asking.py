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
    VECTOR,
)
from edge_tracker.reference.bins import BINS
from edge_tracker.reference.fused.grid import centred
from edge_tracker.reference.fused.looking import look
from edge_tracker.reference.fused.model import resized
from edge_tracker.reference.fused.network import answer, embed, inputs_of, keys_of, sample_window
from edge_tracker.reference.fused.rings import sample_rings
from edge_tracker.reference.target import Floats, Model, Place, moved

ANCHORS = np.array([(x, y, 0, 0) for y in centred(PLACES) for x in centred(PLACES)]) / PLACES_PER_BOX


class Conditions(NamedTuple):
    """What holds for all of a frame's looks."""

    speed: float = 0
    is_colour_blind: bool = False  # The colour model does not fit this frame's light.


class Answer(NamedTuple):
    place: Place
    presence: float
    identity: float


def ask(model: Model, frame: Frame, place: Place, conditions: Conditions, penalties: tuple[float, float]) -> Answer:
    """Until a target has keys, the filter answers in the network's stead."""
    if not model.has_keys:
        view = look(model, frame, place, conditions.speed)
        return Answer(view.place, view.confidence, view.confidence)
    keys = model.recent_keys + tuning.FIRST_KEYS_SHARE * (model.first_keys - model.recent_keys)
    keys = model.grey_keys if conditions.is_colour_blind else keys
    outputs = answer(*_embedded(model, frame, place, conditions.is_colour_blind), keys.reshape(-1, VECTOR))
    return read_answer(model, outputs, frame, place, penalties)


def learn_keys(model: Model, frame: Frame, place: Place, conditions: Conditions) -> None:
    """Blend the keys of a place into the recent ones. A target's first keys and rings are kept."""
    keys = keys_of(_embedded(model, frame, place)[1]).ravel()
    if not model.has_keys:
        model.rings = sample_rings(frame, place)
        model.has_keys, model.first_keys, model.recent_keys = 1, keys, keys
        model.grey_keys = keys_of(_embedded(model, frame, place, in_grey=True)[1]).ravel()
    renewal = tuning.BLIND_KEYS_RATE * conditions.is_colour_blind
    model.first_keys += renewal * (keys - model.first_keys)
    model.recent_keys += max(renewal, tuning.KEYS_RATE) * (keys - model.recent_keys)


def read_answer(model: Model, outputs: Floats, frame: Frame, place: Place, penalties: tuple[float, float]) -> Answer:
    """Take the best place, and then one step of mean shift over the boxes that agree with it."""
    outputs = outputs.reshape(len(ANCHORS), -1)
    offsets = outputs[:, BOX_OUTPUT : BOX_OUTPUT + 4] * BOX_OUTPUT_SCALE
    boxes = ANCHORS + offsets.clip(-LARGEST_BOX_OUTPUT, LARGEST_BOX_OUTPUT)
    presences = 1 / (1 + np.exp(-outputs[:, PRESENCE]))
    scores = presences * np.exp(-(boxes**2) @ np.repeat(penalties, 2))
    best = scores.argmax()
    distances = ((boxes[:, :2] - boxes[best, :2]) ** 2).sum(axis=1)
    weights = (scores / scores[best]) ** 2 * np.exp(-distances / (2 * tuning.AGREEMENT_SIGMA**2))
    box = weights @ boxes / weights.sum()
    identity = np.clip(0.5 + outputs[best, IDENTITY] / tuning.IDENTITY_SPAN, 0, tuning.MOST_IDENTITY)
    return Answer(resized(model, moved(place, box[:2] * place.size, frame), box[2:], frame), presences[best], identity)


def _embedded(model: Model, frame: Frame, place: Place, in_grey: bool = False) -> tuple[Floats, Floats]:
    seen, weights = (Frame.from_image(frame.y), np.full(BINS, 0.5)) if in_grey else (frame, model.colours.weights)
    return embed(inputs_of(*sample_window(seen, place), weights))
