"""One method in one arithmetic. Input has been checked by the time it gets here."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.jit import as_bytes, direct_call
from edge_tracker.core.records import Layout, Record, fixed, new_record, state_type
from edge_tracker.core.target import Report
from edge_tracker.engines.methods import core_module, reference_module
from edge_tracker.engines.snapshots import float_layout, float_snapshot, load_snapshot, take_snapshot
from edge_tracker.frame import Frame
from edge_tracker.track import Box, State, Track

STATES = State.TRACKING, State.COASTING, State.LOST

Survey = tuple[float, list[tuple[float, float]]]  # a new target's ρ with its surround, and its look-alikes' centres


class Engine(ABC):
    def __init__(self, settings: TrackerSettings, layout: Layout) -> None:
        self.method, self.options, self.layout = settings.method, settings.options, layout
        self.state = new_record(state_type(layout))

    @abstractmethod
    def start(self, frame: Frame, box: Box) -> Survey:
        """Learn a target, into a state that is all zeros."""

    @abstractmethod
    def step(self, frame: Frame, time_ns: int) -> Track: ...

    @abstractmethod
    def float_state(self) -> Record:
        """The state as the reference takes it. Not to be changed."""

    @abstractmethod
    def stop(self) -> None:
        """Set the velocity to zero."""


class IntegerEngine(Engine):
    def __init__(self, settings: TrackerSettings) -> None:
        self.core = core_module(settings.method)
        super().__init__(settings, self.core.STATE)
        self.workspace = self.core.new_workspace(self.state, self.options)
        self._memory = tuple(map(as_bytes, self.workspace))
        self._step: Callable[..., Report] | None = None

    def start(self, frame: Frame, box: Box) -> Survey:
        target = self.state.target
        target.centre_q16 = target.candidate_centre_q16 = [fixed(value, 16) for value in box.centre]
        target.sides_q16 = target.candidate_sides_q16 = [fixed(value, 16) for value in box[2:]]
        target.confidence_q15 = ONE_Q15
        likeness_q15, look_alikes = self.core.start(self.workspace, frame.planes)
        return likeness_q15 / ONE_Q15, [(x / ONE_Q16, y / ONE_Q16) for x, y, _, _ in look_alikes]

    def step(self, frame: Frame, time_ns: int) -> Track:
        if self._step is None:
            self._step = direct_call(self.core.step, *self.workspace, frame.planes, time_ns)
        x, y, w, h, vx, vy, confidence, state = self._step(*self._memory, frame.planes, time_ns)
        box = Box((x - w / 2) / ONE_Q16, (y - h / 2) / ONE_Q16, w / ONE_Q16, h / ONE_Q16)
        return Track(box, STATES[state], confidence / ONE_Q15, (vx / ONE_Q16, vy / ONE_Q16))

    def float_state(self) -> Record:
        layout = float_layout(self.layout)
        twin = new_record(state_type(layout))
        load_snapshot(layout, twin, float_snapshot(take_snapshot(self.layout, self.state)))
        return twin

    def stop(self) -> None:
        self.state.target.velocity_q16 = 0


class FloatEngine(Engine):
    def __init__(self, settings: TrackerSettings) -> None:
        self.reference = reference_module(settings.method)
        super().__init__(settings, float_layout(core_module(settings.method).STATE))

    def start(self, frame: Frame, box: Box) -> Survey:
        target = self.state.target
        target.centre = target.candidate_centre = box.centre
        target.sides = target.candidate_sides = box[2:]
        target.confidence = 1
        likeness, look_alikes = self.reference.start(self.state, self.options, frame)
        return likeness, [tuple(place.centre) for place in look_alikes]

    def step(self, frame: Frame, time_ns: int) -> Track:
        self.reference.step(self.state, self.options, frame, time_ns)
        target = self.state.target
        box = Box(*(target.centre - target.sides / 2).tolist(), *target.sides.tolist())
        return Track(box, STATES[target.state], float(target.confidence), tuple(target.velocity.tolist()))

    def float_state(self) -> Record:
        return self.state

    def stop(self) -> None:
        self.state.target.velocity = 0


def new_engine(settings: TrackerSettings) -> Engine:
    return IntegerEngine(settings) if settings.arithmetic == "integer" else FloatEngine(settings)
