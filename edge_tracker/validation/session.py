"""Runs the cases, and gathers all that the report needs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import BoxError, SourceError
from edge_tracker.track import Box
from edge_tracker.tracker import warm_up
from edge_tracker.validation.cases import Case, Moment
from edge_tracker.validation.figures import StageTally
from edge_tracker.validation.pictures import Picture, WorstFrame, WorstFrames, data_url, picture_of
from edge_tracker.validation.stages import stage_errors
from edge_tracker.validation.stepping import Trio
from edge_tracker.validation.summary import Summary, summarise
from edge_tracker.validation.trace import ROW, Trace

STAGE_INTERVAL = 10


class Opening(NamedTuple):
    """A case's first frame, and the model there."""

    picture: Picture
    weight_image: str
    histograms: dict[str, np.ndarray]


class Outcome(NamedTuple):
    name: str
    trace: Trace
    opening: Opening


class Findings(NamedTuple):
    summary: Summary
    outcomes: list[Outcome]
    worst_frames: list[WorstFrame]


# The reference's matrices are small, and BLAS threads that wait for a busy core make it several times slower.
@threadpool_limits.wrap(limits=1)
def run_cases(cases: Sequence[Case], settings: TrackerSettings) -> Findings:
    warm_up(settings)
    session = _Session(settings)
    counts = [case.frame_count or 0 for case in cases]
    with tqdm(total=sum(counts) if all(counts) else None, unit=" frames", leave=False, disable=None) as bar:
        outcomes = [outcome for case in cases if (outcome := session.run(case, bar.update))]
    if not any(outcome.trace.rows["is_step"].any() for outcome in outcomes):
        raise SourceError("there is nothing to compare: a target must be followed for at least two frames")
    settings = replace(settings, frame_rate=cases[0].frame_rate)
    summary = summarise(
        [(outcome.name, outcome.trace) for outcome in outcomes],
        session.stages,
        settings,
    )
    return Findings(summary, outcomes, session.worst_frames.kept)


class _Session:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self.stages: dict[str, StageTally] = defaultdict(StageTally)
        self.worst_frames = WorstFrames()

    def run(self, case: Case, count_frame: Callable[[], object]) -> Outcome | None:
        # A file's name can hold bytes that are not text.
        name = hide_passwords(case.name).encode(errors="replace").decode()
        trio, rows, opening = Trio(replace(self.settings, frame_rate=case.frame_rate)), bytearray(), None
        for number, moment in enumerate(case.moments()):
            try:
                row = self._advance(name, trio, moment, check_stages=number % STAGE_INTERVAL == 1)
            except BoxError as error:
                raise BoxError(f"{name}: {error}") from None
            rows += row.tobytes()
            self.worst_frames.offer(name, moment.frame, Trace(row))
            if opening is None:
                weight_image = data_url(trio.integer.weight_image(moment.frame))
                opening = Opening(picture_of(moment.frame), weight_image, trio.integer.histograms())
            count_frame()
        return Outcome(name, Trace(np.frombuffer(rows, ROW)), opening) if opening else None

    def _advance(self, name: str, trio: Trio, moment: Moment, check_stages: bool) -> np.ndarray:
        if isinstance(moment.start, Box):
            return trio.learn(moment, moment.start)
        if moment.start:
            trio.take_over(moment.start)
        if moment.after_gap:
            trio.resume()
        if check_stages:
            for stage, errors in stage_errors(trio.integer, moment.frame).items():
                self.stages[stage].add(errors, f"{name}, frame {moment.frame.index}")
        return trio.step(moment)
