"""The three kinds of figure, which are kept apart: quantisation error, drift and accuracy."""

from collections.abc import Sequence
from statistics import median
from typing import Self

import numpy as np
from msgspec import Struct

from edge_tracker.validation.scores import ON_TARGET_OVERLAP, Floats, Run, mean_of, overlaps, share
from edge_tracker.validation.trace import Trace


class Spread(Struct):
    """The percentiles are of magnitudes; the bias is the mean of signed errors."""

    median: float
    p99: float
    worst: float
    bias: float

    @classmethod
    def of(cls, errors: Floats, signed: Floats | None = None) -> Self:
        middle, p99, worst = np.percentile(np.abs(errors), [50, 99, 100]).tolist()
        return cls(middle, p99, worst, float((errors if signed is None else signed).mean()))


class StepErrors(Struct):
    frames: int
    position_percent: Spread
    """Of the box's size. Its bias is the length of the mean offset."""
    x_px: Spread
    y_px: Spread
    size_percent: Spread
    confidence: Spread
    model_percent: Spread

    @classmethod
    def of(cls, trace: Trace) -> Self | None:
        if not len(trace):
            return None
        position = Spread.of(100 * trace.position_errors)
        position.bias = float(100 * np.hypot(*trace.relative_offsets.mean(axis=0)))
        return cls(
            len(trace),
            position,
            Spread.of(trace.offsets_px[:, 0]),
            Spread.of(trace.offsets_px[:, 1]),
            Spread.of(100 * trace.size_errors),
            Spread.of(trace.confidence_errors),
            Spread.of(100 * trace.rows["model_error"], 100 * trace.rows["model_bias"]),
        )


class Quantisation(Struct):
    following: StepErrors | None
    lost: StepErrors | None
    """The frames after which both trackers are lost."""
    different_peaks: int
    different_states: int
    ties: int

    @classmethod
    def of(cls, trace: Trace) -> Self:
        errors = StepErrors.of(trace.only(trace.following)), StepErrors.of(trace.only(trace.both_lost))
        return cls(*errors, int(trace.other_peak.sum()), int(trace.other_state.sum()), int(trace.is_tie.sum()))


class Drift(Struct):
    median_px: float
    p99_px: float
    worst_px: float
    frames_apart: int
    """In these, the two boxes are no longer on the same thing."""
    different_states: int

    @classmethod
    def of(cls, trace: Trace) -> Self:
        spread = Spread.of(trace.drift_px)
        apart = overlaps(trace.integer["box"], trace.free["box"]) <= ON_TARGET_OVERLAP
        different_states = trace.integer["state"] != trace.free["state"]
        return cls(spread.median, spread.p99, spread.worst, int(apart.sum()), int(different_states.sum()))


class Accuracy(Struct):
    """Success, precision and astray are means over sources. A figure with nothing to count is None."""

    success: float | None
    precision: float | None
    astray: float | None
    false_claims: float | None
    returns: int
    recovered: int
    median_frames_to_recover: float | None

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        recoveries = [frames for run in runs for frames in run.recovery_frames()]
        recovered = [frames for frames in recoveries if frames is not None]
        return cls(
            mean_of(run.success() for run in runs),
            mean_of(run.precision() for run in runs),
            mean_of(run.astray() for run in runs),
            share(np.concatenate([run.tracking[~run.present] for run in runs])),
            len(recoveries),
            len(recovered),
            median(recovered) if recovered else None,
        )


class StageTally(Struct):
    """One stage's errors so far, in least significant bits."""

    values: int = 0
    worst: float = 0.0
    mean: float = 0.0
    signed: float = 0.0
    worst_at: str = ""

    def add(self, errors: np.ndarray, where: str = "") -> None:
        if errors.size:
            if not np.abs(errors).max() <= self.worst:
                self.worst_at = where
            self.values += errors.size
            weight = errors.size / self.values
            self.worst = float(np.maximum(self.worst, np.abs(errors).max()))
            self.mean += weight * (float(np.abs(errors).mean()) - self.mean)
            self.signed += weight * (float(errors.mean()) - self.signed)
