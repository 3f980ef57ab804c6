"""A simulated scene, seen by a camera on the simulated rig."""

import logging
import math

from edge_tracker.config.steer import SteerSettings
from edge_tracker.frame import Frame
from edge_tracker.simulator import Scene
from edge_tracker.simulator.rig import Mechanics, Rig
from edge_tracker.simulator.turning import TurningCamera
from edge_tracker.sources.scene import SceneSource
from edge_tracker.sources.source import EndOfSource

logger = logging.getLogger(__name__)


class TurningScene(SceneSource):
    def __init__(self, scene_name_or_path: str | Scene, settings: SteerSettings) -> None:
        super().__init__(scene_name_or_path)
        delay_s, takes_speeds = settings.sim_delay_ms / 1000, settings.sim_takes == "speeds"
        self.rig = Rig(Mechanics(takes_speeds, delay_s, backlash_deg=settings.sim_backlash_deg))
        self.held = False
        """While the rig calibrates, frames go on but the scene's own time stands still, so none of it is missed."""
        self.offset_px = 0.0, 0.0
        """The target lay this far from the middle of the last frame, whether it showed or not."""
        self.frame_count, self.truth = None, self.truth and self.truth[:1]
        self._camera = TurningCamera(self.scene, self.rig, settings.sim_lens_deg)
        self._scene_index = -1
        self._scored = self._in_view = 0
        self._total_px = self._worst_px = 0.0

    @property
    def error_px(self) -> float:
        return math.hypot(*self.offset_px)

    def read(self, timeout_s: float) -> Frame:
        index = self._next_index + self.scene.is_dropped(self._next_index)
        self._scene_index += 0 if self.held else index + 1 - self._next_index
        if self._scene_index >= self.scene.frame_count and not self._loops:
            raise EndOfSource
        self._next_index = index + 1
        frame, box = self._camera.capture(index, self._shown(self._scene_index))
        right, down = self.offset_px = box.centre[0] - frame.width / 2, box.centre[1] - frame.height / 2
        if not self.held:
            self._scored += 1
            self._in_view += abs(right) < frame.width / 2 and abs(down) < frame.height / 2
            self._total_px, self._worst_px = self._total_px + self.error_px, max(self._worst_px, self.error_px)
        return frame

    def close(self) -> None:
        if self._scored:
            logger.info(
                "steering error: mean %.1f px, worst %.1f px, last %.1f px; the target was in view in %.0f%% of frames",
                *(self._total_px / self._scored, self._worst_px, self.error_px, 100 * self._in_view / self._scored),
            )
