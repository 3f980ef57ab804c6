"""The figures that validation keeps for each frame: all that grows with a clip's length."""

from functools import cached_property
from typing import Self

import numpy as np

from edge_tracker.track import State, Track
from edge_tracker.validation.scores import Flags, Floats, Run, centre_distances, centres

STATES = State.TRACKING, State.COASTING, State.LOST
TRACKING, LOST = STATES.index(State.TRACKING), STATES.index(State.LOST)
OTHER_PEAK = 0.05
"""Two centres that lie more than this share of the box's size apart are on different peaks."""

_ANSWER = np.dtype([("box", np.float64, 4), ("confidence", np.float64), ("state", np.int8)])
ROW = np.dtype(
    [
        ("frame", np.int64),
        ("integer", _ANSWER),
        ("stepped", _ANSWER),  # The reference answers this after one step from the integer tracker's state.
        ("free", _ANSWER),  # The reference answers this when it runs on its own.
        ("model_error", np.float64),
        ("model_bias", np.float64),
        ("model_array", "S40"),  # This names the learnt array that is furthest off.
        ("is_step", np.bool_),  # It is false for a frame that the target was learnt from.
        ("truth", np.float64, 4),
        ("annotated", np.bool_),
        ("is_tie", np.bool_),
        ("tied_box", np.float32, 4),  # At a tie, this is the reference's when it is tipped the integer way.
    ]
)


def answer(track: Track) -> tuple[tuple[float, ...], float, int]:
    return track.box, track.confidence, STATES.index(track.state)


def sizes(boxes: Floats) -> Floats:
    """A box's size is the side of the square of the same area."""
    return np.sqrt(boxes[:, 2] * boxes[:, 3])


class Trace:
    """Errors are the integer tracker's value minus the reference's."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.integer, self.stepped, self.free = rows["integer"], rows["stepped"], rows["free"]
        self.is_tie = rows["is_tie"]

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, picked: Flags) -> Self:
        return type(self)(self.rows[picked])

    @cached_property
    def exact_boxes(self) -> Floats:
        """The reference's boxes that errors are measured from."""
        return np.where(self.is_tie[:, None], self.rows["tied_box"], self.stepped["box"])

    @cached_property
    def both_lost(self) -> Flags:
        """Their boxes are frozen, so counting these frames would flatter the errors."""
        return (self.integer["state"] == LOST) & (self.stepped["state"] == LOST)

    @property
    def following(self) -> Flags:
        return self.rows["is_step"] & ~self.both_lost

    @property
    def offsets_px(self) -> Floats:
        return centres(self.integer["box"]) - centres(self.exact_boxes)

    @property
    def relative_offsets(self) -> Floats:
        """As shares of the box's size."""
        return self.offsets_px / sizes(self.exact_boxes)[:, None]

    @cached_property
    def position_errors(self) -> Floats:
        return np.hypot(*self.relative_offsets.T)

    @property
    def size_errors(self) -> Floats:
        """Signed shares, of the width or the height, whichever is further off."""
        errors = self.integer["box"][:, 2:] / self.exact_boxes[:, 2:] - 1
        return errors[np.arange(len(errors)), np.abs(errors).argmax(axis=1)]

    @property
    def confidence_errors(self) -> Floats:
        return self.integer["confidence"] - self.stepped["confidence"]

    @property
    def other_peak(self) -> Flags:
        return self.apart_px > OTHER_PEAK * sizes(self.stepped["box"])

    @property
    def apart_px(self) -> Floats:
        """The distance after one step, ties and all."""
        return centre_distances(self.integer["box"], self.stepped["box"])

    @property
    def disagrees(self) -> Flags:
        return self.other_peak | self.other_state | self.is_tie

    @property
    def other_state(self) -> Flags:
        return self.integer["state"] != self.stepped["state"]

    @property
    def drift_px(self) -> Floats:
        return centre_distances(self.integer["box"], self.free["box"])

    def runs(self) -> dict[str, Run]:
        """Both trackers against the truth, on the annotated frames; nothing if there are none."""
        rows = self.rows[self.rows["annotated"]]
        answers = {"integer": rows["integer"], "float": rows["free"]} if len(rows) else {}
        return {name: Run(one["box"], one["state"] == TRACKING, rows["truth"]) for name, one in answers.items()}
