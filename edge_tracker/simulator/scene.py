"""A scene's frames and its ground truth."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import msgspec

from edge_tracker.errors import SettingError
from edge_tracker.frame import Frame, Pixels
from edge_tracker.simulator.parts import SceneDescription, Truth
from edge_tracker.simulator.renderer import Renderer
from edge_tracker.track import Box


class Scene(SceneDescription, frozen=True, dict=True):
    """The first thing is the target. A frame depends only on the scene and on the frame's number."""

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    @property
    def frames_kept(self) -> int:
        """The number of frames that the camera does not drop."""
        return self.frame_count - (self.frame_count // self.camera.drop_every if self.camera.drop_every else 0)

    def is_dropped(self, index: int) -> bool:
        return self.camera.drop_every is not None and (index + 1) % self.camera.drop_every == 0

    def frames(self) -> Iterator[Frame]:
        """Give every frame that the camera does not drop. Each owns its pixels."""
        return (self.frame(index) for index in range(self.frame_count) if not self.is_dropped(index))

    def frame(self, index: int) -> Frame:
        return self.wrap(self.i420(index), index)

    def wrap(self, buffer: Pixels, index: int) -> Frame:
        """A rendered buffer as the frame of that number."""
        if self.camera.monochrome:
            return Frame.from_image(buffer[: self.height], index, self.time_ns(index))
        return Frame.from_i420(buffer, self.width, self.height, index, self.time_ns(index))

    def i420(self, index: int) -> Pixels:
        """Render a frame into a new `(height * 3 // 2, width)` buffer."""
        return self._renderer.render(index)

    def time_ns(self, index: int) -> int:
        return index * 10**12 // round(self.frame_rate * 1000)

    def box(self, index: int, thing: int = 0) -> Box:
        """Give `truth(index, thing).box` more quickly, by not measuring the visibility."""
        return self._renderer.box(index, thing)

    def truth(self, index: int, thing: int = 0) -> Truth:
        return Truth(self.box(index, thing), self._renderer.visibility(index, thing))

    @cached_property
    def _renderer(self) -> Renderer:
        # msgspec checks limits only when it converts, and the renderer's headroom rests on them.
        try:
            return Renderer(msgspec.convert(msgspec.to_builtins(self), Scene))
        except (msgspec.ValidationError, TypeError) as error:
            raise SettingError(f"the scene is not valid: {error}") from None
