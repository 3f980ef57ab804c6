"""How far an integer stage may lie from its float twin."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# Each item is a stage's name, and its integer result less its float one, in least significant bits.
Errors: TypeAlias = Iterator[tuple[str, Any]]


class Bound(NamedTuple):
    """On the largest absolute error, the mean absolute error, and the size of the mean error."""

    worst: float
    mean: float
    signed: float

    def holds(self, errors: np.ndarray) -> bool:
        sizes = np.abs(errors)
        return bool(sizes.max() <= self.worst and sizes.mean() <= self.mean and abs(errors.mean()) <= self.signed)


# A plain, still target gives a stage the same few inputs in every frame, so that its errors need not average out.
ONE_ROUNDING = Bound(worst=0.7, mean=0.55, signed=0.55)
