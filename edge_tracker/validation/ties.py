"""Tells a tie from an error. Where two choices are all but equal, the least rounding tips the tracker to the other."""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.track import Track
from edge_tracker.tracker import Tracker

# These are shares of the box's size.
APART, CLOSE = 0.01, 0.001
TRIES = 96
DITHERED_SHARES = 0.01, 0.025, 0.05


def tied_answer(reference: Tracker, state: Mapping[str, np.ndarray], frame: Frame, integer: Track) -> Track | None:
    """The reference's answer that matches the integer one, if changing a few pixels by one level gives such."""
    random, best = np.random.default_rng(frame.index), None
    for number in range(TRIES):
        reference.restore(state)
        track = reference.update(_dithered(frame, DITHERED_SHARES[number % len(DITHERED_SHARES)], random))
        if track.state is integer.state and difference(integer, track) <= (
            difference(integer, best) if best else APART
        ):
            best = track
            if difference(integer, best) < CLOSE:
                break
    return best


def difference(integer: Track, reference: Track) -> float:
    """The larger of the position's error and the size's."""
    ours, exact = integer.box, reference.box
    position = math.dist(ours.centre, exact.centre) / math.sqrt(exact.w * exact.h)
    return max(position, abs(ours.w / exact.w - 1), abs(ours.h / exact.h - 1))


def _dithered(frame: Frame, share: float, random: np.random.Generator) -> Frame:
    pixels = frame.planes.pixels.copy()
    places = random.integers(0, pixels.size, round(share * pixels.size))
    pixels[places] = (pixels[places] + random.choice((-1, 1), len(places))).clip(0, 255)
    pixels.setflags(write=False)
    return dataclasses.replace(frame, planes=frame.planes._replace(pixels=pixels))
