"""Where things and the camera are at any moment. Time is in frames, with 16 fraction bits."""

from bisect import bisect_right
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from edge_tracker.simulator.numbers import ONE, cosine_q16, divide, ease_q16, q16, random_word, sine_q16
from edge_tracker.simulator.parts import LARGEST_SIDE, Camera, Key, Light, Moving, Thing

SHAKE_FRAMES = 4
CAMERA_STEP_Q16 = ONE // 8


class Curve:
    """Interpolates one field of a list of keyframes over time."""

    def __init__(self, name: str, start: float, keys: Sequence[Key] | Sequence[Light], smooth: bool = False) -> None:
        given = {0: start} | {key.frame: getattr(key, name) for key in keys if getattr(key, name) is not None}
        self._times_q16 = [frame * ONE for frame in given]
        self._values_q16 = [q16(value) for value in given.values()]
        self._smooth = smooth

    def at(self, time_q16: int) -> int:
        after = bisect_right(self._times_q16, time_q16)
        if after in (0, len(self._times_q16)):
            return self._values_q16[max(after - 1, 0)]
        start, end = self._times_q16[after - 1 : after + 1]
        first, last = self._values_q16[after - 1 : after + 1]
        if self._smooth:
            return first + divide((last - first) * ease_q16(divide((time_q16 - start) * ONE, end - start)), ONE)
        return first + divide((last - first) * (time_q16 - start), end - start)


class Trajectory:
    """Adds the sine waves to the interpolated path."""

    def __init__(self, moving: Moving, angle: float = 0) -> None:
        starts = {"x": moving.x, "y": moving.y, "scale": 1, "angle": angle}
        self._curves = [Curve(name, start, moving.path, moving.smooth) for name, start in starts.items()]
        self._waves = moving.waves

    def at(self, time_q16: int) -> tuple[int, int, int, int]:
        """Give x, y, scale and angle, each with 16 fraction bits."""
        x, y, scale, angle = (curve.at(time_q16) for curve in self._curves)
        for wave in self._waves:
            swing_q16 = sine_q16(divide(360 * ONE * time_q16, q16(wave.period)) + q16(wave.phase))
            x += divide(q16(wave.x) * swing_q16, ONE)
            y += divide(q16(wave.y) * swing_q16, ONE)
            scale += divide(scale * q16(wave.scale) * swing_q16, ONE * ONE)
            angle += divide(q16(wave.angle) * swing_q16, ONE)
        return x, y, scale, angle


class CameraMotion:
    def __init__(self, camera: Camera, seed: int) -> None:
        self._trajectory = Trajectory(camera)
        self._shake_q16 = q16(camera.shake)
        self._seed = seed

    def at(self, time_q16: int) -> tuple[int, int]:
        """Give the position in Q16, rounded to eighths of a pixel, by which the background shifts exactly."""
        x, y, _, _ = self._trajectory.at(time_q16)
        if self._shake_q16:
            x, y = x + self._shake(time_q16, 0), y + self._shake(time_q16, 1)
        return divide(x, CAMERA_STEP_Q16) * CAMERA_STEP_Q16, divide(y, CAMERA_STEP_Q16) * CAMERA_STEP_Q16

    def _shake(self, time_q16: int, axis: int) -> int:
        jolt, share_q16 = divmod(time_q16 // SHAKE_FRAMES, ONE)
        first, last = (random_word(self._seed, axis, number) % (2 * ONE + 1) - ONE for number in (jolt, jolt + 1))
        return self._shake_q16 * (first * ONE + (last - first) * ease_q16(share_q16)) >> 32


class Pose(NamedTuple):
    """A thing as the camera sees it, all in Q16."""

    x: int
    y: int
    half_width: int
    half_height: int
    cosine: int
    sine: int

    def half_extent_q16(self, shape: str) -> tuple[int, int]:
        """Give half the width and half the height of the thing's axis-aligned bounding box."""
        cosine, sine = abs(self.cosine), abs(self.sine)
        spans = (self.half_width * cosine, self.half_height * sine), (self.half_width * sine, self.half_height * cosine)
        across, down = (divide(a + b if shape == "rectangle" else isqrt(a * a + b * b), ONE) for a, b in spans)
        return across, down


class ThingMotion:
    def __init__(self, thing: Thing, camera: CameraMotion) -> None:
        self._trajectory = Trajectory(thing, thing.angle)
        self._size_q16 = [q16(side) for side in thing.size]
        self._camera = camera

    def at(self, time_q16: int) -> Pose:
        x, y, scale_q16, angle_q16 = self._trajectory.at(time_q16)
        camera_x, camera_y = self._camera.at(time_q16)
        half_width, half_height = (
            min(max(divide(side_q16 * scale_q16, 2 * ONE), ONE // 2), LARGEST_SIDE * ONE) for side_q16 in self._size_q16
        )
        return Pose(x - camera_x, y - camera_y, half_width, half_height, cosine_q16(angle_q16), sine_q16(angle_q16))


def exposure_times(index: int, shutter_q16: int, count: int) -> list[int]:
    """Give `count` moments spread evenly over the exposure, which is centred on the frame's own time."""
    return [index * ONE + divide(shutter_q16 * (2 * step + 1 - count), 2 * count) for step in range(count)]
