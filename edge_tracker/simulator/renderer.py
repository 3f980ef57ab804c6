"""Put a frame together, and measure what is visible in it."""

from functools import cached_property

import numpy as np

from edge_tracker.frame import NEUTRAL_CHROMA, Pixels
from edge_tracker.simulator.backdrop import MOST_POSITIONS, shared_backdrop
from edge_tracker.simulator.motion import CameraMotion, Curve, Pose, ThingMotion, exposure_times
from edge_tracker.simulator.numbers import ONE, q16, random_word
from edge_tracker.simulator.parts import Background, Cut, SceneDescription, Thing
from edge_tracker.simulator.sensor import add_noise, relight
from edge_tracker.simulator.sprites import OPAQUE, Region, Sprite, draw_sprite
from edge_tracker.simulator.textures import BLACK_LUMA, skin
from edge_tracker.track import Box

MOST_POSES = 32
BLUR_STEP_Q16 = 3 * ONE // 2
# Each use of the seed gets its own stream.
GROUND, ELSEWHERE, SKIN, SHAKE, LUMA_NOISE, CHROMA_NOISE = range(6)


class Actor:
    """One thing in a scene. It keeps its last sprite, so a thing at rest is drawn once."""

    def __init__(self, thing: Thing, skin_seed: int, camera: CameraMotion, shutter_q16: int, view: Region) -> None:
        self.thing = thing
        self.motion = ThingMotion(thing, camera)
        self._skin_seed, self._shutter_q16, self._view = skin_seed, shutter_q16, view
        self._last: tuple[list[Pose], Sprite | None] = [], None

    def sprite(self, index: int) -> Sprite | None:
        if any(index in span for span in self.thing.hidden):
            return None
        poses = [self.motion.at(time) for time in exposure_times(index, self._shutter_q16, self._pose_count(index))]
        last = self._last
        if poses != last[0]:
            last = self._last = poses, draw_sprite(self.thing.shape, self._skin, poses, self._view)
        return last[1]

    @cached_property
    def _skin(self) -> Pixels:
        return skin(self.thing, self._skin_seed)

    def _pose_count(self, index: int) -> int:
        if not self._shutter_q16:
            return 1
        early, late = (self.motion.at(time) for time in exposure_times(index, self._shutter_q16, 2))
        x, y, half_width, half_height, cosine, sine = (abs(a - b) for a, b in zip(early, late, strict=True))
        turn_q16 = (cosine + sine) * max(early.half_width, early.half_height) >> 16
        return _blur_steps(max(x, y) + max(half_width, half_height) + turn_q16, MOST_POSES)


class Renderer:
    def __init__(self, scene: SceneDescription, camera: CameraMotion | None = None) -> None:
        self._scene = scene
        self._shutter_q16 = q16(scene.camera.shutter)
        self._camera = camera or CameraMotion(scene.camera, random_word(scene.seed, SHAKE))
        self._light = [Curve(name, 1, scene.light) for name in ("brightness", "red", "blue")]
        view = Region(0, 0, scene.width, scene.height)
        self._actors = []
        for place, thing in enumerate(scene.things):
            skin_seed = random_word(scene.seed, SKIN, place if thing.pattern_seed is None else thing.pattern_seed)
            self._actors.append(Actor(thing, skin_seed, self._camera, self._shutter_q16, view))
        self._back_to_front = sorted(self._actors, key=lambda actor: actor.thing.layer)

    def render(self, index: int, noise_index: int | None = None) -> Pixels:
        """`noise_index` gives fresh noise to a frame that is shown more than once."""
        scene, cut = self._scene, self._cut(index)
        noise_index = index if noise_index is None else noise_index
        if cut and cut.show == "black":
            buffer = np.full((scene.height * 3 // 2, scene.width), NEUTRAL_CHROMA, np.uint8)
            buffer[: scene.height] = BLACK_LUMA
            return buffer
        if cut:
            buffer = self._background(Background(), ELSEWHERE, index)
        else:
            buffer = self._background(scene.background, GROUND, index)
            for actor in self._back_to_front:
                if sprite := actor.sprite(index):
                    sprite.draw_onto(buffer)
        relight(buffer, *(curve.at(index * ONE) for curve in self._light))
        noise_q16 = q16(scene.camera.noise)
        add_noise(buffer[: scene.height], noise_q16, random_word(scene.seed, LUMA_NOISE, noise_index))
        if scene.camera.monochrome:
            buffer[scene.height :] = NEUTRAL_CHROMA
        else:
            add_noise(buffer[scene.height :], noise_q16 // 2, random_word(scene.seed, CHROMA_NOISE, noise_index))
        return buffer

    def box(self, index: int, thing: int) -> Box:
        actor = self._actors[thing]
        pose = actor.motion.at(index * ONE)
        across, down = pose.half_extent_q16(actor.thing.shape)
        return Box((pose.x - across) / ONE, (pose.y - down) / ONE, 2 * across / ONE, 2 * down / ONE)

    def visibility(self, index: int, thing: int) -> float:
        actor = self._actors[thing]
        sprite = None if self._cut(index) else actor.sprite(index)
        if sprite is None:
            return 0.0
        seen_q12 = sprite.coverage_q12.copy()
        for nearer in self._back_to_front[self._back_to_front.index(actor) + 1 :]:
            if (cover := nearer.sprite(index)) and (shared := cover.region.shared_with(sprite.region)):
                part_q12 = seen_q12[shared.within(sprite.region)]
                part_q12[:] = part_q12 * (OPAQUE - cover.coverage_q12[shared.within(cover.region)]) >> 12
        return min(int(seen_q12.sum(dtype=np.int64)) / max(sprite.whole_q12, 1), 1.0)

    def _cut(self, index: int) -> Cut | None:
        return next((cut for cut in self._scene.cuts if index in cut), None)

    def _background(self, background: Background, stream: int, index: int) -> Pixels:
        scene = self._scene
        (x0, y0), (x1, y1) = (self._camera.at(time) for time in exposure_times(index, self._shutter_q16, 2))
        count = _blur_steps(max(abs(x1 - x0), abs(y1 - y0)), MOST_POSITIONS)
        positions = [self._camera.at(time) for time in exposure_times(index, self._shutter_q16, count)]
        return shared_backdrop(background, random_word(scene.seed, stream), scene.width, scene.height).view(positions)


def _blur_steps(half_travel_q16: int, most: int) -> int:
    """Say how many moments to average, given how far something moves in half of the exposure."""
    return min(1 + 2 * half_travel_q16 // BLUR_STEP_Q16, most)
