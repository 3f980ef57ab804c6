"""The shapes of the networks in `fused`. The core, the float twin and the training tool all build them from here."""

import hashlib
from typing import NamedTuple

# The window is stretched so that the expected box is a square. Lengths are in its luma samples.
WINDOW = 64
BOX = 24
CENTRE = 31  # With the box's centre here, the cells and the places lie evenly on both sides of it.
SIDES = 2  # Side 0 is the window as it is, and side 1 its mirror image. The network errs differently on each.

# Each 2 x 2 block of samples is one input: four lumas, U, V, the colour's weight and the edge strength.
BLOCKS = WINDOW // 2
INPUTS = 8
CONTRAST_FLOOR = 10  # This many grey levels are added to the contrast, so that noise is not scaled up.
LARGEST_INPUT = 8
LARGEST_ACTIVATION = 32
# A residual layer adds its input, halved this often. A growing sum would leave the early layers few bits of precision.
SKIP_SHIFT = 1

# Each cell of the window gets a unit vector. The vectors of these cells, by row and column, are a target's keys.
CELLS = BLOCKS // 2
VECTOR = 16
LENGTH_FLOOR = 1 / 64  # This is added to a vector's squared length, so that a faint vector stays short.
_INNER = [(row, column) for row in range(6, 10) for column in range(6, 10)]
_OUTER = [cell for edge in (5, 10) for along in range(6, 10) for cell in ((edge, along), (along, edge))]
_AROUND = [cell for edge in (3, 12) for along in (4, 6, 9, 11) for cell in ((edge, along), (along, edge))]
KEY_CELLS = tuple(_INNER + _OUTER + _AROUND)
KEY_GROUP = 16
TARGET_KEYS = 2 * KEY_GROUP
TEMPLATES = 2  # Each cell is compared with the keys of the target's first look, and with those of its recent one.
MAXIMA = 4  # A cell's best similarity to the inner keys, the outer keys, those around the target, and the first two.

# The network answers at 7 x 7 places, a third of a box apart.
PLACES = 7
PLACES_PER_BOX = 3
BOX_OUTPUT_SCALE = 0.25  # A box's outputs, times this, are its offset in boxes and the logarithms of its sides.
LARGEST_BOX_OUTPUT = 2
PRESENCE, IDENTITY, BOX_OUTPUT, TAP_SCORE, TAP_BOX_OUTPUT = 0, 1, 2, 6, 7

# That network is the locator. A smaller one, the describer, turns a box into a unit vector: its descriptor.
DESCRIBED_BOX = 32  # Its window is closer, so that the box is this many samples wide.
DESCRIBED_BLOCKS = 21  # It sees only this many blocks each way, in the middle.
DESCRIPTOR = 32


class Layer(NamedTuple):
    """A convolution. Its weights have the shape (outputs, size, size, inputs)."""

    inputs: int
    outputs: int
    size: int = 1
    stride: int = 1
    rectified: bool = True


RESIDUAL_LAYERS = tuple(f"residual{number}" for number in range(4))
LOCATING_LAYERS = {
    "stem": Layer(INPUTS, 32, 3, 2),
    "context": Layer(32, 16, 3),
    "embed": Layer(32 + 16, VECTOR, rectified=False),
    "mix": Layer(32 + 16 + TEMPLATES * (TARGET_KEYS + MAXIMA), 32),
    "reduce": Layer(32, 32, 4, 2),
    **dict.fromkeys(RESIDUAL_LAYERS, Layer(32, 32, 3)),
    "answer": Layer(32, 16, rectified=False),
}
DESCRIBING_LAYERS = {
    "edges": Layer(INPUTS, 32, 3, 2),
    "textures": Layer(32, 32, 3),
    "parts": Layer(32, 64, 2, 2),
    "layout": Layer(64, 64, 3),
    "traits": Layer(64, 128),
    "descriptor": Layer(128, DESCRIPTOR, rectified=False),
}
LAYERS = LOCATING_LAYERS | DESCRIBING_LAYERS
SKIPPED_LAYERS = (*RESIDUAL_LAYERS, "layout")  # These add their input to their output.


def architecture_hash() -> str:
    """Weights carry this, so that those made for another shape of network are refused."""
    window = WINDOW, BOX, CENTRE, CONTRAST_FLOOR, LARGEST_INPUT, LENGTH_FLOOR, KEY_CELLS, SKIP_SHIFT
    answers = PLACES, PLACES_PER_BOX, BOX_OUTPUT_SCALE, PRESENCE, IDENTITY, BOX_OUTPUT, TAP_SCORE, TAP_BOX_OUTPUT
    layers = [(name, *layer) for name, layer in LAYERS.items()]
    return hashlib.sha256(repr((window, answers, DESCRIBED_BOX, DESCRIBED_BLOCKS, layers)).encode()).hexdigest()[:16]
