"""The looks that are remembered as descriptors: the target's own, and those of the impostors that a search refused."""

import numpy as np

from edge_tracker.parameters.tuning import GALLERY_SIZE, IMPOSTOR_FRAMES, SAME_LOOK
from edge_tracker.reference.fused.describing import nearest_distance
from edge_tracker.reference.target import Floats, Struct


def remember_target(gallery: Struct, descriptor: Floats) -> None:
    gallery.descriptors[gallery.next] = descriptor
    gallery.next = gallery.next % (GALLERY_SIZE - 1) + 1


def target_distance(gallery: Struct, descriptor: Floats, lag: int = 0) -> float:
    """The distance to the nearest of the target's looks. This many of the latest are left out, but never the first."""
    rows = np.arange(GALLERY_SIZE)
    ages = (gallery.next - 1 - rows) % (GALLERY_SIZE - 1)
    return nearest_distance(gallery.descriptors[(rows == 0) | (ages >= lag)], descriptor)


def remember_impostor(refused: Struct, descriptor: Floats, cursor: int) -> None:
    """A new look takes the place of the one that has gone unseen for longest."""
    cosines = refused.descriptors @ descriptor * (refused.first_frames > 0)
    row = cosines.argmax()
    if cosines[row] <= 1 - SAME_LOOK**2 / 2:
        row = refused.last_frames.argmin()
        refused.descriptors[row], refused.first_frames[row] = descriptor, cursor + 1
    refused.last_frames[row] = cursor + 1


def impostor_distance(refused: Struct, descriptor: Floats, cursor: int) -> float:
    """The distance to the nearest impostor. The latest do not count, since they may be the target coming into view."""
    counts = (refused.first_frames > 0) & (refused.first_frames <= cursor + 1 - IMPOSTOR_FRAMES)
    return nearest_distance(refused.descriptors[counts], descriptor)


def forget_impostors(refused: Struct) -> None:
    refused.first_frames = refused.last_frames = 0
