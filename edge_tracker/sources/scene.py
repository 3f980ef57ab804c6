"""A simulated scene as a source."""

from collections.abc import Sequence
from typing import overload

from edge_tracker.frame import Frame
from edge_tracker.simulator import Scene, load_scene
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.track import Box

PREFIX = "sim:"
LOOP_SUFFIX = ",loop"


class SceneSource(Source):
    """`NAME,loop` plays forwards and backwards without end, so that the motion never jumps."""

    def __init__(self, scene_name_or_path: str | Scene) -> None:
        if isinstance(scene_name_or_path, Scene):
            self.scene, given = scene_name_or_path, "scene"
        else:
            given = scene_name_or_path.removeprefix(PREFIX)
            self.scene = load_scene(given.removesuffix(LOOP_SUFFIX))
        self.name = PREFIX + given
        self.frame_rate = self.scene.frame_rate
        self.truth = SceneBoxes(self.scene)
        self._loops = given.endswith(LOOP_SUFFIX)
        self.frame_count = None if self._loops else self.scene.frames_kept
        self._next_index = 0

    def read(self, timeout_s: float) -> Frame:
        index = self._next_index + self.scene.is_dropped(self._next_index)
        if index >= self.scene.frame_count and not self._loops:
            raise EndOfSource
        self._next_index = index + 1
        return Frame(self.scene.frame(self._shown(index)).planes, index, self.scene.time_ns(index))

    def close(self) -> None:
        """A scene holds nothing open."""

    def _shown(self, index: int) -> int:
        round_trip = max(2 * (self.scene.frame_count - 1), 1)
        return min(index % round_trip, -index % round_trip) if self._loops else index


class SceneBoxes(Sequence[Box | None]):
    """The target's box by frame number, or None where none of it shows. Worked out on demand, as scenes can be long."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def __len__(self) -> int:
        return self._scene.frame_count

    @overload
    def __getitem__(self, index: int) -> Box | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[Box | None]: ...
    def __getitem__(self, index: int | slice) -> Box | list[Box | None] | None:
        picked = range(len(self))[index]
        if isinstance(picked, range):
            return [self[number] for number in picked]
        truth = self._scene.truth(picked)
        return truth.box if truth.visibility else None
