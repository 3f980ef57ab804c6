"""The tables that the printed report and the page share, as text."""

from collections.abc import Sequence
from typing import NamedTuple

from edge_tracker.validation.checks import Check
from edge_tracker.validation.figures import Accuracy, Drift, Quantisation, Spread, StepErrors
from edge_tracker.validation.stages import STAGE_BOUNDS
from edge_tracker.validation.summary import Disagreement, Summary

NOTHING = "-"
TERMS = {
    "reference": "The same method, written again in 64-bit floats. It is also called the float twin.",
    "step": "The work on one frame. For a step's error, both trackers start from the integer one's state.",
    "size": "The side of the square that has the box's area.",
    "model": "What has been learnt of the target. Its error is the relative RMS error of its worst array.",
    "stage": "One part of a step, such as the features. Both versions of it get the same input.",
    "LSB": "The least significant bit: the smallest change that a stage's integer can hold.",
    "99th": "The 99th percentile of the errors' sizes.",
    "bias, signed": "The mean of integer minus float, with its sign.",
    "state": "Tracking, coasting or lost. The two are following unless both are lost.",
    "different peak": "After one step, the two centres lie more than 5% of the size apart.",
    "tie": "The boxes differ by over 1%, but the reference gives the integer one if a few pixels change by one level.",
    "drift": "The distance between the two when each runs on from its own state.",
    "frames apart": "The frames of those runs in which the two boxes overlap by 0.3 or less.",
    "overlap": "The area that two boxes share, over the area that they cover.",
}


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def number(value: float | None, sign: str = "") -> str:
    """Two significant digits, with no exponent."""
    if value is None:
        return NOTHING
    if abs(value) < 5e-7:
        return "0"
    decimals = next((places for places in range(6) if abs(value) >= 9.95 / 10**places), 6)
    return f"{value:{sign}.{decimals}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def verdict(summary: Summary) -> str:
    tolerances = counted(len(summary.checks), "tolerance")
    return f"all {tolerances} are kept" if summary.passed else f"{len(summary.broken)} of {tolerances} broken"


def scope(summary: Summary) -> str:
    extent = f"{counted(summary.frames, 'frame')} of {counted(len(summary.sources), 'source')}"
    return f"The integer {summary.settings['method']} method against its float reference, on {extent}"


def checks(listed: Sequence[Check]) -> Table:
    rows = [
        (check.name, f"{number(check.value)} {check.unit}", f"{check.limit:g} {check.unit}", _result(check.passed))
        for check in listed
    ]
    return Table(("tolerance", "measured", "limit", "result"), rows)


def headline_checks(summary: Summary) -> Table:
    """Each tolerance on a whole step, each broken one, and a count of the rest."""
    table = checks([check for check in summary.checks if check.group == "step" or not check.passed])
    counts = []
    for group, name in (("stage", "errors of single stages"), ("table", "tables against their formulas")):
        results = [check.passed for check in summary.checks if check.group == group]
        counts.append((name, f"{sum(results)} kept", f"all {len(results)}", _result(all(results))))
    return Table(table.header, [*table.rows, *counts])


def broken_places(summary: Summary) -> Table:
    return Table(("broken tolerance", "worst at"), [(check.name, check.worst_at) for check in summary.broken])


def step_errors(errors: StepErrors) -> Table:
    spreads = {
        "position, % of size": errors.position_percent,
        "x, px": errors.x_px,
        "y, px": errors.y_px,
        "size, %": errors.size_percent,
        "confidence": errors.confidence,
        "model, %": errors.model_percent,
    }
    rows = [(name, *_percentiles(spread), number(spread.bias, "+")) for name, spread in spreads.items()]
    return Table((counted(errors.frames, "frame"), "median", "99th", "worst", "bias"), rows)


def steps_by_source(summary: Summary) -> Table:
    def row(name: str, found: Quantisation) -> tuple[str, ...]:
        position = _percentiles(found.following.position_percent) if found.following else [NOTHING] * 3
        counts = found.different_peaks, found.different_states, found.lost.frames if found.lost else 0
        return name, *position, *map(str, counts)

    header = "position error, % of size", "median", "99th", "worst", "other peak", "other state", "lost frames"
    return Table(header, [row(source.name, source.quantisation) for source in summary.sources])


def stages(summary: Summary) -> Table:
    rows = []
    for name, tally in summary.stages.items():
        bounds = STAGE_BOUNDS[summary.settings["method"]][name]
        limits = f"{bounds.worst:g} / {bounds.mean:g} / {bounds.signed:g}"
        rows.append(
            (name, f"{tally.values:,}", number(tally.worst), number(tally.mean), number(tally.signed, "+"), limits)
        )
    return Table(("stage error, LSB", "values", "worst", "mean", "signed", "limits"), rows)


def disagreements(listed: Sequence[Disagreement]) -> Table:
    rows = [
        (one.source, str(one.frame), number(one.distance_px), one.integer_state, one.float_state, _yes(one.is_tie))
        for one in listed
    ]
    return Table(("source", "frame", "px apart", "integer", "float", "tie"), rows)


def drift(summary: Summary, by_source: bool = False) -> Table:
    def row(name: str, found: Drift) -> tuple[str, ...]:
        distances = map(number, (found.median_px, found.p99_px, found.worst_px))
        return name, *distances, str(found.frames_apart), str(found.different_states)

    rows = [row(one.name, one.drift) for one in summary.sources] if by_source else [row("all frames", summary.drift)]
    return Table(("distance, px", "median", "99th", "worst", "frames apart", "other state"), rows)


def accuracy(summary: Summary, by_source: bool = False) -> Table:
    def row(name: str, found: Accuracy) -> tuple[str, ...]:
        shares = found.success, found.precision, found.astray, found.false_claims
        frames = found.median_frames_to_recover
        return (
            name,
            *(NOTHING if share is None else f"{share:.3f}" for share in shares),
            f"{found.recovered} of {found.returns}" if found.returns else NOTHING,
            NOTHING if frames is None else f"{frames:g}",
        )

    if by_source:
        rows = [row(f"{one.name}, {name}", found) for one in summary.sources for name, found in one.accuracy.items()]
    else:
        rows = [row(name, found) for name, found in summary.accuracy.items()]
    return Table(("tracker", "success", "precision", "astray", "false claims", "recovered", "frames to recover"), rows)


def _percentiles(spread: Spread) -> list[str]:
    return [number(value) for value in (spread.median, spread.p99, spread.worst)]


def _yes(is_so: bool) -> str:
    return "yes" if is_so else "no"


def _result(passed: bool) -> str:
    return "kept" if passed else "BROKEN"
