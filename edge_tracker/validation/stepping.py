"""Three trackers side by side: the integer one, the reference taking each of its steps, and the reference alone."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.track import Box, Track
from edge_tracker.tracker import Tracker
from edge_tracker.validation.cases import Moment
from edge_tracker.validation.scores import NO_BOX
from edge_tracker.validation.ties import APART, difference, tied_answer
from edge_tracker.validation.trace import ROW, answer
from edge_tracker.validation.twin import float_snapshot, float_twin

SMALLEST_MODEL_ARRAY = 32
# After this many large errors that are no ties, the core is faulty, and looking for more would only be slow.
MOST_ERRORS = 20
# The last colours are a copy of one frame's features, which are checked as a stage. In a grey scene they are all but 0.
_NOT_LEARNT = "target_", "model_last_colours"


class Trio:
    def __init__(self, settings: TrackerSettings) -> None:
        self.integer = Tracker.from_settings(settings)
        self._stepped = Tracker.from_settings(replace(settings, arithmetic="float"))
        self._free = Tracker.from_settings(self._stepped.settings)
        self._errors = 0

    def learn(self, moment: Moment, box: Box) -> np.ndarray:
        """Gives the frame's row of the trace, as `step` does."""
        track = self.integer.init(moment.frame, box)
        return _row(moment, track, track, self._free.init(moment.frame, box), (0, 0, ""), is_step=False)

    def take_over(self, tracker: Tracker) -> None:
        self.integer, self._free = tracker, float_twin(tracker)

    def resume(self) -> None:
        self.integer.resume()
        self._free.resume()

    def step(self, moment: Moment) -> np.ndarray:
        self._stepped.restore(before := float_snapshot(self.integer.snapshot()))
        integer, stepped, free = (tracker.update(moment.frame) for tracker in (self.integer, self._stepped, self._free))
        model = model_error(float_snapshot(self.integer.snapshot()), self._stepped.snapshot())
        row = _row(moment, integer, stepped, free, model, is_step=True)
        if difference(integer, stepped) > APART and self._errors < MOST_ERRORS:
            if tied := tied_answer(self._stepped, before, moment.frame, integer):
                row["is_tie"], row["tied_box"] = True, tied.box
            else:
                self._errors += 1
        return row


def model_error(state: Mapping[str, np.ndarray], reference: Mapping[str, np.ndarray]) -> tuple[float, float, str]:
    """The relative RMS error and signed error of the learnt array that is furthest off, and its name."""
    errors = [(0.0, 0.0, "")]
    for name, exact in reference.items():
        if exact.dtype.kind == "f" and exact.size >= SMALLEST_MODEL_ARRAY and not name.startswith(_NOT_LEARNT):
            difference, scale = state[name] - exact, np.maximum(np.abs(state[name]), np.abs(exact))
            if difference.any():
                spread = np.sqrt((difference**2).sum() / (scale**2).sum())
                errors.append((spread, difference.sum() / scale.sum(), name))
    return max(errors)


def _row(
    moment: Moment, integer: Track, stepped: Track, free: Track, model: tuple[float, float, str], is_step: bool
) -> np.ndarray:
    answers = answer(integer), answer(stepped), answer(free)
    truth = moment.truth or NO_BOX, moment.annotated
    return np.array([(moment.frame.index, *answers, *model, is_step, *truth, False, NO_BOX)], ROW)
