"""The tolerances. `validate` fails if any is broken."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct

from edge_tracker.validation.figures import StageTally, StepErrors
from edge_tracker.validation.stages import STAGE_BOUNDS, TABLE_BOUND, Bound, table_errors

PERCENT, PIXELS, BITS = "%", "px", "LSB"

Limits = Iterator[tuple[str, float, float, str]]  # name, value, limit, unit


class Check(Struct):
    group: str
    name: str
    value: float
    limit: float
    unit: str
    passed: bool


def make_checks(steps: StepErrors | None, stages: Mapping[str, StageTally], method: str) -> list[Check]:
    groups = {"step": _step_limits(steps), "stage": _stage_limits(stages, method), "table": _table_limits()}
    return [
        Check(group, name, value, limit, unit, value <= limit)
        for group, limits in groups.items()
        for name, value, limit, unit in limits
    ]


def _step_limits(steps: StepErrors | None) -> Limits:
    if steps is None:
        return
    yield "position error, median", steps.position_percent.median, 0.1, PERCENT
    yield "position error, 99th percentile", steps.position_percent.p99, 1, PERCENT
    yield "position bias", float(np.hypot(steps.x_px.bias, steps.y_px.bias)), 0.02, PIXELS
    yield "size error, median", steps.size_percent.median, 0.1, PERCENT
    yield "size error, 99th percentile", steps.size_percent.p99, 1, PERCENT
    yield "confidence error, median", steps.confidence.median, 0.01, ""
    yield "model error, median", steps.model_percent.median, 1, PERCENT


def _stage_limits(stages: Mapping[str, StageTally], method: str) -> Limits:
    for stage, tally in stages.items():
        yield from _bit_limits(f"stage {stage}", tally, STAGE_BOUNDS[method][stage])


def _table_limits() -> Limits:
    for table, errors in table_errors().items():
        tally = StageTally()
        tally.add(errors)
        yield from _bit_limits(f"table {table}", tally, TABLE_BOUND)


def _bit_limits(name: str, tally: StageTally, bound: Bound) -> Limits:
    yield f"{name}, worst", tally.worst, bound.worst, BITS
    yield f"{name}, mean", tally.mean, bound.mean, BITS
    yield f"{name}, signed", abs(tally.signed), bound.signed, BITS
