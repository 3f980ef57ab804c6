"""How well a run of a tracker agrees with the ground truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edge_tracker.track import Box, State, Track

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SUCCESS_THRESHOLDS = np.linspace(0, 1, 21)
PRECISION_PX = 20
ON_TARGET_OVERLAP = 0.3
ASTRAY_OVERLAP = 0.1
NO_BOX = Box(np.nan, np.nan, np.nan, np.nan)


def box_array(boxes: Iterable[Box | None]) -> Floats:
    """One `x, y, w, h` row a frame, with NaN for a missing box."""
    return np.array([NO_BOX if box is None else box for box in boxes], np.float64).reshape(-1, 4)


def centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2


def centre_distances(first: Floats, second: Floats) -> Floats:
    return np.hypot(*(centres(first) - centres(second)).T)


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, row by row; 0 where either box is missing or empty."""
    far = np.minimum(first[:, :2] + first[:, 2:], second[:, :2] + second[:, 2:])
    shared = np.clip(far - np.maximum(first[:, :2], second[:, :2]), 0, None).prod(axis=1)
    union = first[:, 2:].prod(axis=1) + second[:, 2:].prod(axis=1) - shared
    # Rounding can take equal boxes just past 1, which would count at the last threshold.
    return np.minimum(np.divide(shared, union, out=np.zeros(len(first)), where=union > 0), 1)


def share(flags: Flags | list[float]) -> float | None:
    """None when there is nothing to count."""
    return float(np.mean(flags)) if np.size(flags) else None


def mean_of(figures: Iterable[float | None]) -> float | None:
    """The mean over the clips that have the figure."""
    return share([figure for figure in figures if figure is not None])


@dataclass(frozen=True)
class Run:
    """A tracker's answers beside the truth, one row a frame. A true box of NaN means that the target is absent."""

    boxes: Floats
    tracking: Flags
    truth: Floats

    @classmethod
    def of(cls, boxes: Iterable[Box], tracking: Iterable[bool], truth: Iterable[Box | None]) -> Self:
        return cls(box_array(boxes), np.fromiter(tracking, bool), box_array(truth))

    @classmethod
    def of_tracks(cls, tracks: Sequence[Track], truth: Iterable[Box | None]) -> Self:
        return cls.of((track.box for track in tracks), (track.state == State.TRACKING for track in tracks), truth)

    @cached_property
    def overlaps(self) -> Floats:
        return overlaps(self.boxes, self.truth)

    @property
    def errors_px(self) -> Floats:
        return centre_distances(self.boxes, self.truth)

    @property
    def present(self) -> Flags:
        return ~np.isnan(self.truth[:, 0])

    @property
    def on_target(self) -> Flags:
        return self.overlaps > ON_TARGET_OVERLAP

    @property
    def held(self) -> Flags:
        """On target, and reported as tracking."""
        return self.on_target & self.tracking

    def success_curve(self) -> Floats | None:
        """For each threshold, the share of frames whose overlap exceeds it."""
        scored = self.overlaps[self.present]
        return (scored[:, None] > SUCCESS_THRESHOLDS).mean(axis=0) if len(scored) else None

    def success(self) -> float | None:
        return share(self.overlaps[self.present, None] > SUCCESS_THRESHOLDS)

    def precision(self) -> float | None:
        return share(self.errors_px[self.present] <= PRECISION_PX)

    def astray(self) -> float | None:
        """The share of frames reported as tracking while the box is somewhere else."""
        return share((self.tracking & (self.overlaps < ASTRAY_OVERLAP))[self.present])

    def false_claims(self) -> float | None:
        """The share of the frames without the target that are reported as tracking."""
        return share(self.tracking[~self.present])

    def true_claims(self) -> float | None:
        """The share of on-target frames that are reported as tracking."""
        return share(self.tracking[self.on_target])

    def recovery_frames(self) -> list[int | None]:
        """For each return of the target, the frames until it is held; None if it is not before it goes again."""
        present, held = self.present, self.held
        returns = np.flatnonzero(present[1:] & ~present[:-1]) + 1
        ends = np.append(returns, len(present))[1:]
        stays = (held[start:end] for start, end in zip(returns, ends, strict=True))
        return [int(stay.argmax()) if stay.any() else None for stay in stays]
