"""The tolerances. `validate` fails if any is broken."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from edge_tracker.validation.figures import StageTally, StepErrors
from edge_tracker.validation.scores import Floats
from edge_tracker.validation.stages import STAGE_BOUNDS, TABLE_BOUND, Bound, table_errors
from edge_tracker.validation.trace import Trace

PERCENT, PIXELS, BITS, FRAMES = "%", "px", "LSB", "frames"
# A confidence that lies on a threshold can tip either way, so even a short clip may have a frame or two like that.
OTHER_STATE_SHARE, OTHER_STATES_IN_ANY_CLIP = 0.01, 2
TIE_SHARE = 0.05

Traces = Sequence[tuple[str, Trace]]
Limits = Iterator[tuple[str, float, float, str, str]]  # Each has a name, a value, a limit, a unit and its worst case.


class Check(Struct):
    group: str
    name: str
    value: float
    limit: float
    unit: str
    passed: bool
    worst_at: str = ""
    """The source and frame with the largest error of this kind, and the array or the table's entry."""


def make_checks(traces: Traces, stages: Mapping[str, StageTally], method: str) -> list[Check]:
    groups = {"step": _step_limits(traces), "stage": _stage_limits(stages, method), "table": _table_limits()}
    return [
        Check(group, name, value, limit, unit, value <= limit, worst_at)
        for group, limits in groups.items()
        for name, value, limit, unit, worst_at in limits
    ]


def _step_limits(traces: Traces) -> Limits:
    whole = Trace(np.concatenate([trace.rows for _, trace in traces]))
    sources = np.repeat(np.arange(len(traces)), [len(trace) for _, trace in traces])

    def worst(errors: Floats, names_array: bool = False) -> str:
        if not (sizes := np.abs(errors * whole.following)).any():
            return ""
        row = whole.rows[at := sizes.argmax()]
        return f"{traces[sources[at]][0]}, frame {row['frame']}" + f", {row['model_array'].decode()}" * names_array

    steps = StepErrors.of(whole.only(whole.following))
    if steps is None:
        return
    position, size = worst(whole.position_errors), worst(whole.size_errors)
    bias = float(np.hypot(steps.x_px.bias, steps.y_px.bias))
    yield "position error, median", steps.position_percent.median, 0.1, PERCENT, position
    yield "position error, 99th percentile", steps.position_percent.p99, 1, PERCENT, position
    yield "position bias", bias, 0.02, PIXELS, worst(np.hypot(*whole.offsets_px.T))
    yield "size error, median", steps.size_percent.median, 0.1, PERCENT, size
    yield "size error, 99th percentile", steps.size_percent.p99, 1, PERCENT, size
    yield "confidence error, median", steps.confidence.median, 0.01, "", worst(whole.confidence_errors)
    yield "model error, median", steps.model_percent.median, 1, PERCENT, worst(whole.rows["model_error"], True)
    most = max(int(OTHER_STATE_SHARE * steps.frames), OTHER_STATES_IN_ANY_CLIP)
    yield "different states", int(whole.other_state.sum()), most, FRAMES, worst(whole.other_state.astype(float))
    most = max(int(TIE_SHARE * steps.frames), OTHER_STATES_IN_ANY_CLIP)
    yield "ties", int(whole.is_tie.sum()), most, FRAMES, worst(whole.apart_px * whole.is_tie)


def _stage_limits(stages: Mapping[str, StageTally], method: str) -> Limits:
    for stage, tally in stages.items():
        yield from _bit_limits(f"stage {stage}", tally, STAGE_BOUNDS[method][stage])


def _table_limits() -> Limits:
    for table, errors in table_errors().items():
        tally = StageTally()
        tally.add(errors, f"entry {np.abs(errors).argmax()}")
        yield from _bit_limits(f"table {table}", tally, TABLE_BOUND)


def _bit_limits(name: str, tally: StageTally, bound: Bound) -> Limits:
    yield f"{name}, worst", tally.worst, bound.worst, BITS, tally.worst_at
    yield f"{name}, mean", tally.mean, bound.mean, BITS, tally.worst_at
    yield f"{name}, signed", abs(tally.signed), bound.signed, BITS, tally.worst_at
