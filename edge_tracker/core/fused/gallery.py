"""The looks that are remembered as descriptors: the target's own, and those of the impostors that a search refused."""

import numpy as np

from edge_tracker.core.fused.describing import cosine_q24, descriptors, distance_q16
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Field, Layout, Struct, Tables, fixed
from edge_tracker.core.target import COUNTER_MASK
from edge_tracker.parameters import tuning
from edge_tracker.parameters.architecture import DESCRIPTOR
from edge_tracker.parameters.tuning import GALLERY_SIZE, IMPOSTOR_FRAMES, IMPOSTORS

SAME_LOOK_Q24 = fixed(1 - tuning.SAME_LOOK**2 / 2, 24)

GALLERY: Layout = {
    "next": Field(np.int64, 0, GALLERY_SIZE - 1),  # The first look stays, and the other rows are filled in turn.
    "descriptors_q12": descriptors(GALLERY_SIZE),
}
# The frames are counted from 1, at the start of the doubt. An empty row has 0.
REFUSED: Layout = {
    "first_frames": Field(np.int64, 0, COUNTER_MASK + 1, (IMPOSTORS,)),
    "last_frames": Field(np.int64, 0, COUNTER_MASK + 1, (IMPOSTORS,)),
    "descriptors_q12": descriptors(IMPOSTORS),
}


@kernel
def remember_target(gallery: Struct, descriptor_q12: Array) -> None:
    for element in range(DESCRIPTOR):
        gallery.descriptors_q12[gallery.next, element] = descriptor_q12[element]
    gallery.next = gallery.next % (GALLERY_SIZE - 1) + 1


@kernel
def target_distance_q16(gallery: Struct, tables: Tables, descriptor_q12: Array, lag: int) -> int:
    """The distance to the nearest of the target's looks. This many of the latest are left out, but never the first."""
    best_q24 = 0
    for row in range(GALLERY_SIZE):
        if row == 0 or (gallery.next - 1 - row) % (GALLERY_SIZE - 1) >= lag:
            best_q24 = max(best_q24, cosine_q24(gallery.descriptors_q12[row], descriptor_q12))
    return distance_q16(tables, best_q24)


@kernel
def remember_impostor(refused: Struct, descriptor_q12: Array, cursor: int) -> None:
    """A new look takes the place of the one that has gone unseen for longest."""
    nearest, best_q24, stalest = -1, SAME_LOOK_Q24, 0
    for row in range(IMPOSTORS):
        alike_q24 = cosine_q24(refused.descriptors_q12[row], descriptor_q12)
        if refused.first_frames[row] and alike_q24 > best_q24:
            nearest, best_q24 = row, alike_q24
        stalest = row if refused.last_frames[row] < refused.last_frames[stalest] else stalest
    if nearest < 0:
        nearest, refused.first_frames[stalest] = stalest, cursor + 1
        for element in range(DESCRIPTOR):
            refused.descriptors_q12[stalest, element] = descriptor_q12[element]
    refused.last_frames[nearest] = cursor + 1


@kernel
def impostor_distance_q16(refused: Struct, tables: Tables, descriptor_q12: Array, cursor: int) -> int:
    """The distance to the nearest impostor. The latest do not count, since they may be the target coming into view."""
    best_q24 = 0
    for row in range(IMPOSTORS):
        if 0 < refused.first_frames[row] <= cursor + 1 - IMPOSTOR_FRAMES:
            best_q24 = max(best_q24, cosine_q24(refused.descriptors_q12[row], descriptor_q12))
    return distance_q16(tables, best_q24)


@kernel
def forget_impostors(refused: Struct) -> None:
    for row in range(IMPOSTORS):
        refused.first_frames[row] = refused.last_frames[row] = 0
