"""One method in one arithmetic. Input has been checked by the time it gets here."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.jit import as_bytes, direct_call
from edge_tracker.core.records import Array, Layout, Struct, fixed, new_record, state_type
from edge_tracker.core.target import Report
from edge_tracker.engines.methods import core_module, reference_module
from edge_tracker.engines.snapshots import (
    fields,
    float_layout,
    float_snapshot,
    load_snapshot,
    split_name,
    take_snapshot,
)
from edge_tracker.frame import LARGEST_SIDE, Frame
from edge_tracker.parameters.clock import clock_speed
from edge_tracker.track import Box, State, Track

STATES = State.TRACKING, State.COASTING, State.LOST

# A survey holds a new target's ρ with its surround, and the centres of its look-alikes.
Survey = tuple[float, list[tuple[float, float]]]


class Engine(ABC):
    ONE = 1

    def __init__(self, settings: TrackerSettings, layout: Layout) -> None:
        self.method, self.options, self.layout = settings.method, settings.options, layout
        self.state = new_record(state_type(layout))
        self.velocity_unit = clock_speed(settings.frame_rate) / self.ONE
        """In pixels a real second."""

    def shift(self, right: int, down: int) -> None:
        """Move every centre that the state holds by whole pixels. Each stays in the frame."""
        size = [side or LARGEST_SIDE for side in self.state.target.frame_size.tolist()]
        for centre, one in self._centres:
            for axis, pixels in enumerate((right, down)):
                centre[axis] = min(max(centre[axis] + pixels * one, 0), size[axis] * one)

    @cached_property
    def _centres(self) -> list[tuple[np.ndarray, int]]:
        """A view of each field that is a place in the frame, with its value for one pixel."""
        named = ((record[key], *split_name(key)) for _, _, record, key in fields(self.layout, self.state))
        return [(values, 1 << (bits or 0)) for values, name, bits in named if name.endswith("centre")]

    @abstractmethod
    def start(self, frame: Frame, box: Box) -> Survey:
        """Learn a target, into a state that is all zeros."""

    @abstractmethod
    def step(self, frame: Frame, time_ns: int) -> Track: ...

    @abstractmethod
    def float_state(self) -> Struct:
        """The state as the reference takes it. Not to be changed."""

    @property
    @abstractmethod
    def velocity(self) -> Array:
        """A view of the velocity in the state, in units of `velocity_unit`."""

    @property
    @abstractmethod
    def box(self) -> Box:
        """Where the target last was."""

    def successor(self, settings: TrackerSettings) -> "Engine":
        """An engine like this one, with no target."""
        return new_engine(settings)


class IntegerEngine(Engine):
    ONE = ONE_Q16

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
        likeness_q15, look_alikes = self._start(frame)
        return likeness_q15 / ONE_Q15, [(x / ONE_Q16, y / ONE_Q16) for x, y, _, _ in look_alikes]

    def step(self, frame: Frame, time_ns: int) -> Track:
        if self._step is None:
            self._step = direct_call(self.core.step, *self.workspace, frame.planes, time_ns)
        return self._track(self._step(*self._memory, frame.planes, time_ns))

    def float_state(self) -> Struct:
        layout = float_layout(self.layout)
        twin = new_record(state_type(layout))
        load_snapshot(layout, twin, float_snapshot(take_snapshot(self.layout, self.state)))
        return twin

    @property
    def velocity(self) -> Array:
        return self.state.target.velocity_q16

    @property
    def box(self) -> Box:
        (x, y), (w, h) = self.state.target.centre_q16 / ONE_Q16, self.state.target.sides_q16 / ONE_Q16
        return Box(x - w / 2, y - h / 2, w, h)

    def _start(self, frame: Frame) -> tuple[int, list]:
        return self.core.start(self.workspace, frame.planes)

    def _track(self, report: Report) -> Track:
        x, y, w, h, vx, vy, confidence, state = report
        box = Box((x - w / 2) / ONE_Q16, (y - h / 2) / ONE_Q16, w / ONE_Q16, h / ONE_Q16)
        return Track(box, STATES[state], confidence / ONE_Q15, (vx * self.velocity_unit, vy * self.velocity_unit))


class FloatEngine(Engine):
    def __init__(self, settings: TrackerSettings) -> None:
        self.reference = reference_module(settings.method)
        super().__init__(settings, float_layout(core_module(settings.method).STATE))

    def start(self, frame: Frame, box: Box) -> Survey:
        target = self.state.target
        target.centre = target.candidate_centre = box.centre
        target.sides = target.candidate_sides = box[2:]
        target.confidence = 1
        likeness, look_alikes = self._start(frame)
        return likeness, [tuple(place.centre) for place in look_alikes]

    def step(self, frame: Frame, time_ns: int) -> Track:
        self.reference.step(self.state, self.options, frame.planar(), time_ns)
        return self._track()

    def float_state(self) -> Struct:
        return self.state

    @property
    def velocity(self) -> Array:
        return self.state.target.velocity

    @property
    def box(self) -> Box:
        target = self.state.target
        return Box(*(target.centre - target.sides / 2).tolist(), *target.sides.tolist())

    def _start(self, frame: Frame) -> tuple[float, list]:
        return self.reference.start(self.state, self.options, frame)

    def _track(self) -> Track:
        target = self.state.target
        velocity = tuple((target.velocity * self.velocity_unit).tolist())
        return Track(self.box, STATES[target.state], float(target.confidence), velocity)


def new_engine(settings: TrackerSettings) -> Engine:
    return IntegerEngine(settings) if settings.arithmetic == "integer" else FloatEngine(settings)
