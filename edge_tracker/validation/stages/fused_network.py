"""The stages of the networks in `fused`. Each float stage is given the integer stage's own input."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16
from edge_tracker.core.fused.asking import read_answer
from edge_tracker.core.fused.describing import describe
from edge_tracker.core.fused.gallery import target_distance_q16
from edge_tracker.core.fused.locating import DOUBT_PENALTIES_Q16
from edge_tracker.core.fused.network import answer, embed
from edge_tracker.core.fused.network_input import SAMPLE_BITS
from edge_tracker.core.fused.network_layout import ANSWERS, FEATURES, INPUT_MAP, SIMILARITY_CHANNEL, VECTORS, Map
from edge_tracker.core.fused_method import Workspace
from edge_tracker.core.records import Model, Place, Scratch
from edge_tracker.frame import Frame
from edge_tracker.parameters.architecture import SIDES
from edge_tracker.parameters.tuning import GALLERY_LAG
from edge_tracker.reference.fused import asking as float_asking
from edge_tracker.reference.fused import network as float_network
from edge_tracker.reference.fused.describing import descriptor_of
from edge_tracker.reference.fused.gallery import target_distance
from edge_tracker.reference.fused.locating import DOUBT_PENALTIES
from edge_tracker.reference.target import Place as FloatPlace
from edge_tracker.validation.stages.bounds import Bound, Errors

BOUNDS = {
    "network inputs": Bound(1.6, 0.5, 0.3),
    "network features": Bound(8, 0.5, 0.2),
    "network vectors": Bound(8, 0.6, 0.1),
    "network outputs": Bound(160, 5, 1.5),
    "network box": Bound(4, 1, 0.6),
    "network scores": Bound(2, 1, 1),
    "descriptor": Bound(40, 6, 1),
    "gallery distance": Bound(1, 0.6, 0.6),
}
NUMBER_FORMATS = {
    "network weights": "16 bits, with up to 14 fraction bits for each layer, into 32-bit sums",
    "network inputs and activations": "8 fraction bits, in 16",
    "network vectors, keys and descriptors": "12 fraction bits, in 16",
    "network box and scores": "16 fraction bits; the box is in units of the window's box",
}
LEAST_PRESENCE = 0.05  # A lower answer has no box to speak of.
TIED_PLACES = 1e-4  # If two places score within this share of each other, rounding decides which one answers.


def errors(work: Workspace, float_model: Model, frame: Frame, place: Place) -> Errors:
    yield from _locator_errors(work, float_model, frame, place)
    yield from _describer_errors(work, float_model, frame, place)


def _describer_errors(work: Workspace, float_model: Model, frame: Frame, place: Place) -> Errors:
    maps = work.scratch.network
    describe(maps, work.network, work.tables, frame.planes, place)
    descriptor = maps.descriptor_q12 / 2**12
    yield "descriptor", (descriptor - descriptor_of(_activations(maps, INPUT_MAP)[1:, 1:] / 2**8)) * 2**12
    apart_q16 = target_distance_q16(work.state.model.gallery, work.tables, maps.descriptor_q12, GALLERY_LAG)
    yield "gallery distance", apart_q16 - target_distance(float_model.gallery, descriptor, GALLERY_LAG) * ONE_Q16


def _locator_errors(work: Workspace, float_model: Model, frame: Frame, place: Place) -> Errors:
    model, maps, side = work.state.model, work.scratch.network, int(work.state.model.frames) % SIDES
    embed(maps, work.network, work.tables, frame.planes, place, side, model.colours.weights_q12)
    inputs = _activations(maps, INPUT_MAP)[1:, 1:] / 2**8
    luma, (u, v) = maps.input.luma_q5 / 2**SAMPLE_BITS, maps.input.chroma_q5 / 2**SAMPLE_BITS
    yield "network inputs", (inputs - float_network.inputs_of(luma, u, v, float_model.colours.weights)) * 2**8

    features, vectors = (
        _activations(maps, FEATURES)[..., :SIMILARITY_CHANNEL] / 2**8,
        _activations(maps, VECTORS) / 2**12,
    )
    exact_features, exact_vectors = float_network.embed(inputs)
    yield "network features", (features - exact_features) * 2**8
    # A short vector is scaled up, and its rounding with it. So the error is taken at the length before that.
    lengths = np.linalg.norm(float_network.convolve("embed", exact_features), axis=2, keepdims=True)
    yield "network vectors", (vectors - exact_vectors) * lengths * 2**8

    answer(maps, work.network, model.first_keys_q12[side], model.recent_keys_q12[side])
    outputs = _activations(maps, ANSWERS) / 2**8
    exact = float_network.answer(features, vectors, float_model.first_keys[side], float_model.recent_keys[side])
    yield "network outputs", (outputs - exact) * 2**8

    found, *scores_q16 = read_answer(model, maps, work.tables, frame.planes, place, side, DOUBT_PENALTIES_Q16)
    window = FloatPlace(*np.reshape(place, (2, 2)) / ONE_Q16)
    exact_place, *scores, _ = float_asking.read_answer(float_model, outputs, frame, window, side, DOUBT_PENALTIES)
    second_q24, best_q24 = np.sort(maps.scores_q24)[-2:]
    if scores[0] > LEAST_PRESENCE and second_q24 < (1 - TIED_PLACES) * best_q24:
        yield "network box", (np.reshape(found, (2, 2)) - np.array(exact_place) * ONE_Q16) / window.size
        yield "network scores", scores_q16 - np.array(scores) * ONE_Q16


def _activations(work: Scratch, where: Map) -> np.ndarray:
    cells = work.maps[where.first : where.end].reshape(where.side + 2 * where.border, -1, where.channels)
    inner = slice(where.border, where.border + where.side)
    return cells[inner, inner]
