"""A scene through a camera that the simulated rig turns. Degrees map to pixels in proportion."""

import msgspec

from edge_tracker.frame import Frame
from edge_tracker.simulator.motion import CAMERA_STEP_Q16, CameraMotion
from edge_tracker.simulator.numbers import ONE, random_word
from edge_tracker.simulator.renderer import SHAKE, Renderer
from edge_tracker.simulator.rig import Rig
from edge_tracker.simulator.scene import Scene
from edge_tracker.track import Box

LEAST_SHUTTER = 0.25
"""The exposure lasts at least this share of the frame interval, so that turning blurs every scene."""


class TurningCamera(CameraMotion):
    """The rig's angles are added to the path of the scene's own camera."""

    def __init__(self, scene: Scene, rig: Rig, lens_deg: float) -> None:
        super().__init__(scene.camera, random_word(scene.seed, SHAKE))
        shutter = max(scene.camera.shutter, LEAST_SHUTTER)
        self._scene = scene.replace(camera=msgspec.structs.replace(scene.camera, shutter=shutter))
        self._renderer = Renderer(self._scene, self)
        self._rig, self._steps_per_degree = rig, scene.width / lens_deg * ONE / CAMERA_STEP_Q16
        self._frames_ahead = 0

    def capture(self, index: int, shown: int) -> tuple[Frame, Box]:
        """Frame number `index`, which shows the scene's frame `shown`, and the target's true box in it."""
        self._frames_ahead = index - shown
        return self._scene.wrap(self._renderer.render(shown, index), index), self._renderer.box(shown, 0)

    def at(self, time_q16: int) -> tuple[int, int]:
        x_q16, y_q16 = super().at(time_q16)
        angles = self._rig.angles((time_q16 / ONE + self._frames_ahead) / self._scene.frame_rate)
        right_q16, up_q16 = (round(degrees * self._steps_per_degree) * CAMERA_STEP_Q16 for degrees in angles)
        return x_q16 + right_q16, y_q16 - up_q16
