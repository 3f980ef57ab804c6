"""All the figures of a validation. This is the content of report.json."""

import platform
from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numba
import numpy as np
from msgspec import Struct

from edge_tracker import __version__
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.track import Box, State
from edge_tracker.validation.checks import Check, make_checks
from edge_tracker.validation.figures import Accuracy, Drift, Quantisation, StageTally
from edge_tracker.validation.trace import STATES, Trace

FORMAT = "edge-tracker validation report"
VERSION = 1


class Disagreement(Struct):
    """A frame in which, from the same state, the two picked different peaks or states, or sides of a tie."""

    source: str
    frame: int
    distance_px: float
    integer_state: State
    float_state: State
    integer_box: Box
    float_box: Box
    is_tie: bool


class SourceFigures(Struct):
    name: str
    frames: int
    quantisation: Quantisation
    drift: Drift
    accuracy: dict[str, Accuracy]


class Summary(Struct):
    format: str
    version: int
    passed: bool
    frames: int
    checks: list[Check]
    quantisation: Quantisation
    stages: dict[str, StageTally]
    drift: Drift
    accuracy: dict[str, Accuracy]
    """Of the integer and the float tracker; empty without ground truth."""
    sources: list[SourceFigures]
    disagreements: list[Disagreement]
    settings: dict[str, Any]
    versions: dict[str, str]

    @property
    def broken(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]


def summarise(
    traces: Sequence[tuple[str, Trace]], stages: Mapping[str, StageTally], settings: TrackerSettings
) -> Summary:
    whole = Trace(np.concatenate([trace.rows for _, trace in traces]))
    quantisation = Quantisation.of(whole)
    stages = {name: tally for name, tally in stages.items() if tally.values}
    checks = make_checks(traces, stages, settings.method)
    return Summary(
        format=FORMAT,
        version=VERSION,
        passed=all(check.passed for check in checks),
        frames=len(whole),
        checks=checks,
        quantisation=quantisation,
        stages=stages,
        drift=Drift.of(whole),
        accuracy=_accuracy([trace for _, trace in traces]),
        sources=[
            SourceFigures(name, len(trace), Quantisation.of(trace), Drift.of(trace), _accuracy([trace]))
            for name, trace in traces
        ],
        disagreements=[found for name, trace in traces for found in _disagreements(name, trace)],
        settings={"method": settings.method, **settings.options},
        versions={
            "edge-tracker": __version__,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
            "numba": numba.__version__,
            "OpenCV": cv2.__version__,
            "machine": f"{platform.system()} {platform.machine()}",
        },
    )


def _accuracy(traces: Sequence[Trace]) -> dict[str, Accuracy]:
    scored = [runs for trace in traces if (runs := trace.runs())]
    return {tracker: Accuracy.of([runs[tracker] for runs in scored]) for tracker in (scored[0] if scored else ())}


def _disagreements(source: str, trace: Trace) -> list[Disagreement]:
    found = trace.only(trace.disagrees)
    return [
        Disagreement(
            source,
            int(row["frame"]),
            float(apart_px),
            STATES[row["integer"]["state"]],
            STATES[row["stepped"]["state"]],
            Box(*row["integer"]["box"].tolist()),
            Box(*row["stepped"]["box"].tolist()),
            bool(row["is_tie"]),
        )
        for row, apart_px in zip(found.rows, found.apart_px, strict=True)
    ]
