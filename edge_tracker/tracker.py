"""The public Tracker: it checks its input, owns the state, and reads no clock."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import msgspec
import numpy as np

from edge_tracker.config.tracker import DEFAULT_METHOD, TrackerArguments, TrackerSettings, tracker_settings
from edge_tracker.core.target import LOST, NO_TIME
from edge_tracker.engines.bare_yuv import refuse_bare_yuv420
from edge_tracker.engines.choosing import visible_box, weaknesses
from edge_tracker.engines.crop import Crop
from edge_tracker.engines.engine import Engine, new_engine
from edge_tracker.engines.methods import reference_module
from edge_tracker.engines.orientation import long_axis_deg
from edge_tracker.engines.snapshots import Snapshot
from edge_tracker.engines.storing import load_parts, stored_parts, text_part
from edge_tracker.errors import BoxError, BusyError, FrameError, SettingError, StorageError
from edge_tracker.frame import LARGEST_SIDE, AnyArray, Frame, Pixels
from edge_tracker.track import Box, State, Track, Verdict, Weakness

WEIGHT_IMAGE_SIDE = 160
ANY_SIZE = 0, 0
SURE_CONFIDENCE = 0.625  # A sighting this sure gives a version 1 target its crop.
MODEL_OPTIONS = "feature", "gradient_step"  # These change what a snapshot's histograms mean.

Arguments = ParamSpec("Arguments")
Function = TypeVar("Function", bound=Callable[..., Any])


def _typed_like(
    _: Callable[Arguments, Any],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, Arguments], None]]:
    """Give a constructor another's signature, for type checkers only."""
    return lambda constructor: constructor


def _one_thread(function: Function) -> Function:
    """Kernels release the GIL and check no bounds, so two threads in one tracker could crash the interpreter."""

    @functools.wraps(function)
    def guarded(self: "Tracker", *arguments: Any, **keywords: Any) -> Any:
        if not self._in_use.acquire(False):
            raise BusyError("another thread is using this tracker: give each thread its own, or hold a lock around it")
        try:
            return function(self, *arguments, **keywords)
        finally:
            self._in_use.release()

    return cast(Function, guarded)


class Tracker:
    """Follows one target. The options are the fields of the method's struct in `config/tracker.py`."""

    @_typed_like(TrackerArguments)
    def __init__(self, method: str = DEFAULT_METHOD, **options: Any) -> None:
        self.settings = tracker_settings(method, **options)
        self.engine = new_engine(self.settings)
        # The state's own frame size is slow to read, so this is a copy. It is None until there is a target.
        self._frame_size: tuple[int, ...] | None = None
        self._crop: Crop | None = None
        self.is_guess = False
        """The box came from a tap that found no clear object."""
        self._in_use = threading.RLock()

    @_one_thread
    def __getstate__(self) -> dict[str, Any]:
        """Pickles and copies go through a snapshot, since an engine's arrays are views of each other."""
        made_anew = "settings", "engine", "_frame_size", "_crop", "_in_use"
        return {
            "settings": msgspec.to_builtins(self.settings),
            "snapshot": None if self._frame_size is None else self.snapshot(),
            "attributes": {name: value for name, value in vars(self).items() if name not in made_anew},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Tracker.__init__(self, **state["settings"])
        if state["snapshot"] is not None:
            self.restore(state["snapshot"])
        vars(self).update(state["attributes"])

    @classmethod
    def from_settings(cls, settings: TrackerSettings) -> Self:
        return cls(**msgspec.to_builtins(settings))

    @_one_thread
    def init(self, image: Frame | AnyArray, box: Sequence[float] | AnyArray) -> Track:
        """Learn the target in the box `(x, y, w, h)`, in place of any earlier one. The box is cut to the frame."""
        visible = self._learn(self.engine.successor(self.settings), _frame_to_learn(image), box)
        return Track(visible, State.TRACKING, 1.0, (0.0, 0.0))

    @_one_thread
    def correct(self, image: Frame | AnyArray, box: Sequence[float] | AnyArray) -> Track:
        """Move the target to a box in this image, and learn it afresh there. It keeps its velocity."""
        frame, old, new = _frame_to_learn(image), self.engine, self.engine.successor(self.settings)
        self._require_target()
        if self._frame_size != ANY_SIZE and frame.planes[1:3] != self._frame_size:
            self._accept_size(frame)
        if "background" in old.layout:
            new.state["background"] = old.state["background"]
        visible = self._learn(new, frame, box)
        new.velocity[:] = old.velocity
        return Track(visible, State.TRACKING, 1.0, tuple((new.velocity * new.velocity_unit).tolist()))

    @_one_thread
    def update(self, image: Frame | AnyArray) -> Track:
        """Find the target in the next frame."""
        frame = Frame.of(image)
        time_ns = _time_of(frame)
        if frame.planes[1:3] != self._frame_size:
            self._accept_size(frame)
        track = self.engine.step(frame, time_ns)
        if self._crop is None and track.state is State.TRACKING and track.confidence >= SURE_CONFIDENCE:
            with suppress(BoxError):  # Too little of the box may be in view.
                self._crop = Crop.take(frame.planar(), visible_box(track.box, frame))
        return track

    @property
    def verdict(self) -> Verdict:
        """How well the target was likely to track when it was chosen."""
        self._require_target()
        return Verdict(tuple(compress(Weakness, [*self.engine.state.target.weaknesses, self.is_guess])))

    @property
    def angle_deg(self) -> float | None:
        """The long axis, clockwise from the x axis, from -90 to 90. Only the `background` method measures it."""
        self._require_target()
        return long_axis_deg(self.engine.state) if "body" in self.engine.layout else None

    @_one_thread
    def snapshot(self) -> Snapshot:
        """Copies of all that affects the next frame, and the crop. A name ending in _qN has N fraction bits."""
        self._require_target()
        return {"kind": self._kind(), **stored_parts(self.engine, self._crop)}

    @_one_thread
    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Go on from a snapshot, with the same bits if this core made it. One that is refused changes nothing."""
        if not isinstance(snapshot, Mapping):
            raise StorageError(f"a snapshot must be a dictionary of arrays, not {type(snapshot).__name__}")
        parts = dict(snapshot)
        if not np.array_equal(parts.pop("kind", ()), self._kind()):
            wanted = self._kind().tobytes().decode()
            raise StorageError(f"the snapshot was not made with this tracker's method and features ({wanted})")
        self._crop = load_parts(self.engine, self.settings, parts)
        self._frame_size = tuple(self.engine.state.target.frame_size.tolist())

    @_one_thread
    def resume(self) -> None:
        """The next frame does not follow the last: search it, whatever its size, from where the target last was."""
        self._require_target()
        target = self.engine.state.target
        target.state, target.time_ns = LOST, NO_TIME
        target.missed = target.sightings = target.search_cursor = 0
        target.frame_size = self._frame_size = ANY_SIZE
        self.engine.velocity[:] = 0

    @_one_thread
    def shift(self, right: int, down: int) -> None:
        """The camera has turned, and the scene lies this many whole pixels right and down in the next frame.

        The tracker looks there, and its velocity leaves the camera's own move out.
        """
        self._require_target()
        if not all(isinstance(part, int | np.integer) and abs(part) <= LARGEST_SIDE for part in (right, down)):
            raise SettingError(
                f"a shift is two whole numbers of pixels within ±{LARGEST_SIDE}, not {right!r}, {down!r}"
            )
        self.engine.shift(int(right), int(down))

    @_one_thread
    def weight_image(self, image: Frame | AnyArray) -> Pixels:
        """A small grey picture of the whole frame, bright where it looks like the target."""
        self._require_target()
        frame = Frame.of(image).planar()
        stride = -(-max(frame.width, frame.height) // WEIGHT_IMAGE_SIDE)
        columns, rows = (np.arange(min(stride, side) // 2, side, stride) for side in (frame.width, frame.height))
        reference = reference_module(self.settings.method)
        weights = reference.pixel_weights(self.engine.float_state(), self.engine.options, frame, columns, rows)
        return np.rint(255 * weights).astype(np.uint8)

    @_one_thread
    def histograms(self) -> dict[str, np.ndarray]:
        """The model's histograms, each as shares that sum to 1."""
        self._require_target()
        return reference_module(self.settings.method).histograms(self.engine.float_state(), self.engine.options)

    def _learn(self, engine: Engine, frame: Frame, box: Sequence[float] | AnyArray) -> Box:
        visible, time_ns = visible_box(box, frame), _time_of(frame)
        self.engine, target = engine, engine.state.target
        target.time_ns = time_ns
        target.frame_size = self._frame_size = frame.width, frame.height
        target.weaknesses = weaknesses(visible, engine.start(frame, visible))
        self._crop = Crop.take(frame, visible)
        return visible

    def _kind(self) -> np.ndarray:
        options = self.engine.options
        words = [self.settings.method, *(f"{name}={options[name]}" for name in MODEL_OPTIONS if name in options)]
        return text_part(" ".join(words))

    def _require_target(self) -> None:
        if self._frame_size is None:
            raise SettingError("the tracker has no target: call init or restore first")

    def _accept_size(self, frame: Frame) -> None:
        self._require_target()
        if self._frame_size != ANY_SIZE:
            width, height = self.engine.state.target.frame_size
            raise FrameError(f"the frame size changed from {width}x{height} to {frame.width}x{frame.height}")
        self.engine.state.target.frame_size = self._frame_size = frame.width, frame.height


def warm_up(settings: TrackerSettings) -> None:
    """Compile the method's kernels, or load them, so that the first real frame does not wait."""
    tracker, image = Tracker.from_settings(settings), np.zeros((32, 32), np.uint8)
    tracker.init(image, (8, 8, 16, 16))
    tracker.update(image)


def _frame_to_learn(image: Frame | AnyArray) -> Frame:
    frame = Frame.of(image)
    if not isinstance(image, Frame):
        refuse_bare_yuv420(frame)
    return frame.planar()


def _time_of(frame: Frame) -> int:
    time_ns = frame.time_ns
    if not isinstance(time_ns, (int, np.integer)) or not -NO_TIME <= time_ns <= NO_TIME:
        raise FrameError(f"a frame's time_ns must be a whole number of at most 63 bits, not {time_ns!r}")
    return int(time_ns)
