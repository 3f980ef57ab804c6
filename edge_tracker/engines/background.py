"""One background model for a whole run, which the motion detector and all trackers of the `background` method share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.core import background_method as core
from edge_tracker.core.background.body import MEASURES
from edge_tracker.core.background.grid import MODEL, VIEW
from edge_tracker.core.background.model import observe
from edge_tracker.core.jit import as_bytes, direct_call
from edge_tracker.core.records import Layout, Struct, fixed, new_record, state_type
from edge_tracker.engines.engine import Engine, FloatEngine, IntegerEngine
from edge_tracker.engines.snapshots import Snapshot, float_layout, load_snapshot, take_snapshot
from edge_tracker.frame import Frame
from edge_tracker.parameters.background import SETTLING_FRAMES
from edge_tracker.reference import background_method as reference
from edge_tracker.reference.background.grid import Ellipse, View
from edge_tracker.track import Box, Track

if TYPE_CHECKING:
    from edge_tracker.engines.priming import Priming

SHARING_STATE: Layout = {name: part for name, part in core.STATE.items() if name != "background"}


class Background(ABC):
    """For each frame, say where the targets are with `seat` or `hold`, and then call `observe`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.model = new_record(state_type(layout))
        self.seated = 0
        self.priming: Priming | None = None
        """What a file's frames have shown, until the motion detector has used it on the first frame."""
        self._frames, self._moved = self.model.base["frames"], self.model.base["moved"]

    @property
    def frames(self) -> int:
        """The frames since the model started afresh, up to `SETTLING_FRAMES`."""
        return int(self._frames[0])

    @property
    def moved(self) -> int:
        """The frames in a row that did not fit the model, up to `MOVED_FRAMES`."""
        return int(self._moved[0])

    @property
    def is_quiet(self) -> bool:
        return self.frames == SETTLING_FRAMES and not self.moved and not len(self.blobs)

    @abstractmethod
    def new_engine(self, settings: TrackerSettings) -> Engine:
        """An engine of the `background` method that uses this model, and has none in its own state."""

    @abstractmethod
    def seat(self, engines: Sequence[Engine], frame: Frame) -> None:
        """Tell the model and these engines, which it made, where each of them expects its target."""

    @abstractmethod
    def hold(self, boxes: Sequence[Box]) -> None:
        """Keep the model from learning the targets of another method."""

    @abstractmethod
    def observe(self, frame: Frame) -> None: ...

    @property
    @abstractmethod
    def blobs(self) -> np.ndarray:
        """Those of the last frame, in cells, with the fields of `BLOB`."""

    @property
    @abstractmethod
    def cell(self) -> int:
        """The width of a cell in pixels."""

    def warm_up(self) -> None:
        """Compile or load the kernels, so that the first real frame does not wait."""
        type(self)().observe(Frame.from_image(np.zeros((32, 32), np.uint8)))  # type: ignore[call-arg]

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.layout, self.model)

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        load_snapshot(self.layout, self.model, snapshot)


class IntegerBackground(Background):
    def __init__(self) -> None:
        super().__init__(MODEL)
        self.view, self.measures = new_record(VIEW), new_record(MEASURES)
        self.memory = tuple(map(as_bytes, (self.model, self.view, self.measures)))
        # A record's fields are slow to reach, so these are views of them.
        fields = self.view.base
        self._bodies, self._body_count = fields["bodies"][0], fields["body_count"]
        self._blobs, self._blob_count, self._cell = np.asarray(fields["blobs"][0]), fields["blob_count"], fields["cell"]

    def new_engine(self, settings: TrackerSettings) -> Engine:
        return SharingIntegerEngine(settings, self)

    def seat(self, engines: Sequence[Engine], frame: Frame) -> None:
        self.seated = self._body_count[0] = len(engines)
        for slot, engine in enumerate(engines):
            assert isinstance(engine, SharingIntegerEngine)
            engine.announce(slot, frame)

    def hold(self, boxes: Sequence[Box]) -> None:
        self._body_count[0] = len(boxes)
        for slot, box in enumerate(boxes):
            self._bodies[slot, :4] = [fixed(value, 16) for value in (*box.centre, box.w, box.h)]

    def observe(self, frame: Frame) -> None:
        direct_call(observe, self.model, self.view, frame.planes)(self.memory[0], self.memory[1], frame.planes)

    @property
    def blobs(self) -> np.ndarray:
        return self._blobs[: self._blob_count[0]]

    @property
    def cell(self) -> int:
        return int(self._cell[0])


class SharingIntegerEngine(IntegerEngine):
    def __init__(self, settings: TrackerSettings, background: IntegerBackground) -> None:
        Engine.__init__(self, settings, SHARING_STATE)
        self.background, self._slot = background, 0
        self._options = core.new_options(self.options)
        self._parts = self.state.target, self.state.body
        starts = (self.state.dtype.fields[name][1] for name in SHARING_STATE)
        self._memory = (
            *(as_bytes(self.state)[start:] for start in starts),
            *background.memory,
            as_bytes(self._options),
        )
        self._step = None

    def announce(self, slot: int, frame: Frame) -> None:
        self._slot = slot
        target, body, _, view, _, options = self._memory
        rest = slot, frame.planes, frame.time_ns
        direct_call(core.announce, *self._parts, self.background.view, self._options, *rest)(
            target, body, view, options, *rest
        )

    def step(self, frame: Frame, time_ns: int) -> Track:
        if self._step is None:
            self._step = direct_call(core.follow, *self._records(), self._options, 0, frame.planes, time_ns)
        return self._track(self._step(*self._memory, self._slot, frame.planes, time_ns))

    def successor(self, settings: TrackerSettings) -> Engine:
        return self.background.new_engine(settings)

    def _start(self, frame: Frame) -> tuple[int, list]:
        return core.begin(*self._records(), self.background.seated, frame.planes), []

    def _records(self) -> tuple[Struct, Struct, Struct, Struct, Struct]:
        return *self._parts, self.background.model, self.background.view, self.background.measures


class FloatBackground(Background):
    def __init__(self) -> None:
        super().__init__(float_layout(MODEL))
        self.view = View()

    def new_engine(self, settings: TrackerSettings) -> Engine:
        return SharingFloatEngine(settings, self)

    def seat(self, engines: Sequence[Engine], frame: Frame) -> None:
        self.seated, self.view.bodies = len(engines), {}
        for slot, engine in enumerate(engines):
            assert isinstance(engine, SharingFloatEngine)
            engine.slot = slot
            reference.announce(engine.state, self.view, engine.options, slot, frame, frame.time_ns)

    def hold(self, boxes: Sequence[Box]) -> None:
        self.view.bodies = {slot: Ellipse(np.array(box.centre), np.array(box[2:]), 0) for slot, box in enumerate(boxes)}

    def observe(self, frame: Frame) -> None:
        reference.observe(self.model, self.view, frame)

    @property
    def blobs(self) -> np.ndarray:
        return self.view.blobs

    @property
    def cell(self) -> int:
        return self.view.cell


class SharingFloatEngine(FloatEngine):
    def __init__(self, settings: TrackerSettings, background: FloatBackground) -> None:
        Engine.__init__(self, settings, float_layout(SHARING_STATE))
        self.background, self.slot = background, 0

    def step(self, frame: Frame, time_ns: int) -> Track:
        reference.follow(
            self.state, self.background.model, self.background.view, self.options, self.slot, frame, time_ns
        )
        return self._track()

    def successor(self, settings: TrackerSettings) -> Engine:
        return self.background.new_engine(settings)

    def _start(self, frame: Frame) -> tuple[float, list]:
        background = self.background
        return reference.begin(self.state, background.model, background.view, background.seated, frame), []
