"""Draws training pairs: a template that shows a target, and a window that may show it again."""

import math
from enum import IntEnum
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_tracker.parameters.architecture import BOX, CENTRE, WINDOW
from tools.training.data import CUT_OUT_SIDE, STILL_SIDE, Data, Image, Tile
from tools.training.drawing import (
    IDENTITY,
    Matrix,
    Spot,
    bent,
    draw,
    mottled_ground,
    new_bend,
    new_fold,
    new_shade,
    over,
    plain_shape,
    tight_pose,
    turning,
)

MIRROR = np.diag([-1.0, 1, 1])
FILMED_SHARE, PASTED_SHARE = 0.45, 0.36  # The other pairs come from stills.
WHOLE_ENOUGH = 0.75  # A still with more of its surround in the picture than this can be a ground, or be tapped.


class Holds(IntEnum):
    """What the window holds at the pair's spot."""

    TARGET = 0
    OTHER_OBJECT = 1
    NOTHING = 2
    TAPPED_OBJECT = 3


class Pair(NamedTuple):
    template: Image
    window: Image
    spot: Spot
    holds: Holds


class Pairs:
    """Each share and spread in here is a choice about what the network should expect of real footage."""

    def __init__(self, data: Data, seed: int) -> None:
        self.random, noise = Random(seed), np.random.default_rng(seed)
        self.stills, self.tracks = data.stills, data.tracks
        self.whole_stills = [still for still in data.stills if still.in_picture > WHOLE_ENOUGH]
        self.frames = [tile for clip in data.tracks for tile in self.random.choice(clip)[::4]]
        self.plain_grounds = [mottled_ground(self.random, noise) for _ in range(600)]
        textures = [self.random.choice(self.whole_stills or self.frames).image for _ in range(1500)]
        self.shapes = [plain_shape(self.random, noise, texture) for texture in textures]
        self.cut_outs = data.cut_outs or self.shapes
        self.bends = {side: [new_bend(noise, side) for _ in range(200)] for side in (CUT_OUT_SIDE, STILL_SIDE)}
        self.folds = [new_fold(noise) for _ in range(600)]
        self.shades = [new_shade(noise) for _ in range(300)]

    def draw(self) -> Pair:
        pair = self._tap() if self._chance(0.07) else self._worsened(self._troubled())
        if self._chance(0.12):
            x, y, log_width, log_height = pair.spot
            spot = Spot(y, x, log_height, log_width)
            return Pair(cv2.transpose(pair.template), cv2.transpose(pair.window), spot, pair.holds)
        return pair

    def _troubled(self) -> Pair:
        """The target is in plain view, or something that trackers meet has happened to it."""
        gauss, spot = self.random.gauss, self._spot()
        troubles = "none", "left", "cut", "covered", "screened", "crowded"
        trouble = self.random.choices(troubles, (44, 7, 11, 6, 20, 20))[0]
        if trouble == "left":
            angle = self.random.uniform(0, math.tau)
            distance = 4 / 3 + self.random.uniform(0.4, 0.8) * math.exp(max(spot[2:]))
            distance /= max(abs(math.cos(angle)), abs(math.sin(angle)))
            spot = spot._replace(x=distance * math.cos(angle), y=distance * math.sin(angle))
        template, window, _, holds = self._untroubled(spot)
        if trouble == "left":
            holds = Holds.NOTHING
        elif trouble == "cut":
            window, holds = draw(self._scene(), spot), Holds.OTHER_OBJECT
            if self._chance(0.4):
                window, holds = self._ground(*self._place()), Holds.NOTHING
            if self._chance(0.55):
                window = _in_colours_of(template, window, spot)
        elif trouble == "covered":
            reach = self.random.uniform(0.55, 0.85)
            area = _span(spot.y, spot.log_height, reach), _span(spot.x, spot.log_width, reach)
            shift = self.random.choice((-1, 1)) * round(2 * reach * BOX * math.exp(max(spot[2:])))
            beside = np.roll(window, max(min(shift, WINDOW // 2), -WINDOW // 2), self.random.randrange(2))
            window[area], holds = (beside if self._chance(0.4) else self._ground(*self._place()))[area], Holds.NOTHING
        elif trouble == "screened":
            # The box stays whole, as benchmarks and users draw it, when a part of the target is hidden.
            screen = self._near(spot, self.random.uniform(0.35, 0.8), gauss(-0.1, 0.35), gauss(-0.1, 0.35))
            if self._chance(0.75):
                window = over(self._other(screen, template), window)
            else:
                template = over(self._other(self._near(Spot(), 0.7, -0.2, -0.2), template), template)
        elif trouble == "crowded":
            beside_spot = self._near(spot, self.random.uniform(0.85, 1.4), gauss(0, 0.2), gauss(0, 0.2))
            window = over(self._other(beside_spot, template), window)
        return Pair(template, window, spot, holds)

    def _spot(self) -> Spot:
        """Mostly the box is nearly right, as while tracking. At times it is far off, as in a search."""
        gauss = self.random.gauss
        offset = self.random.choices((0.08, 0.2, 0.5), (4, 2, 4))[0]
        zoom_spread = self.random.choices((0.07, 0.18, 0.36), (35, 42, 30))[0]
        x, y, zoom = _within(gauss(0, offset), 1.05), _within(gauss(0, offset), 1.05), gauss(0, zoom_spread)
        return Spot(x, y, *(_within(zoom + gauss(0, 0.7 * zoom_spread), 0.85) for _ in range(2)))

    def _untroubled(self, spot: Spot) -> Pair:
        gauss = self.random.gauss
        # Users draw boxes loosely or tightly. The same habit holds in both pictures, and the network should keep it.
        habit = MIRROR if self._chance(0.5) else IDENTITY
        if self._chance(0.45):
            zoom = gauss(-0.02, 0.13)
            habit = (
                habit @ Spot(gauss(0, 0.05), gauss(0, 0.06), zoom + gauss(-0.04, 0.11), zoom + gauss(0, 0.1)).matrix()
            )
        error = 0.015 if self._chance(0.75) else 0.05
        drawn = Spot(gauss(0, 0.7 * error), gauss(0, 0.7 * error), gauss(0, error), gauss(0, error))
        first_habit = MIRROR @ habit if self._chance(0.1) else habit
        kind = self.random.random()
        if self.tracks and (kind < FILMED_SHARE or (not self.stills and kind < 0.8)):
            track = self.random.choice(self.random.choice(self.tracks))
            now, span = self.random.randrange(len(track)), self.random.choice((4, 20, len(track)))
            then = track[self.random.randint(max(now - span, 0), min(now + span, len(track) - 1))]
            pose = turning(gauss(0, 0.05 if self._chance(0.85) else 0.5), then.aspect) @ first_habit
            return Pair(draw(then, drawn, pose), draw(track[now], spot, habit), spot, Holds.TARGET)
        if kind > 1 - PASTED_SHARE or not self.stills:
            return self._pasted(drawn, first_habit, spot, habit)
        still = self.random.choice(self.whole_stills if self.whole_stills and self._chance(0.6) else self.stills)
        if self._chance(0.3):
            # A target may be a part of something, such as a face, or no object at all.
            zoom, reach = self.random.uniform(-0.75, 0), 0.55 if still.in_picture > WHOLE_ENOUGH else 0.25
            x, y = self.random.uniform(-reach, reach), self.random.uniform(-reach, reach)
            habit = first_habit = Spot(x, y, zoom + gauss(0, 0.15), zoom + gauss(0, 0.15)).matrix() @ habit
            pose = first_habit @ turning(gauss(0, 0.12), still.aspect)
            return Pair(draw(still, drawn, pose), draw(still, spot, habit), spot, Holds.TARGET)
        changed = bent(still, self.random.choice(self.bends[STILL_SIDE])) if self._chance(0.6) else still
        pose = turning(gauss(0, 0.16), still.aspect) @ first_habit
        return Pair(draw(changed, drawn, pose), draw(still, spot, habit), spot, Holds.TARGET)

    def _pasted(self, drawn: Spot, first_habit: Matrix, spot: Spot, habit: Matrix) -> Pair:
        """A cut-out in two poses, so that neither its pose nor its ground gives it away."""
        gauss = self.random.gauss
        is_plain = self._chance(0.14)
        cut_out = changed = self.random.choice(self.shapes if is_plain else self.cut_outs)
        is_thin = self._chance(0.1)
        if is_thin:
            cut_out = changed = cut_out._replace(aspect=self.random.uniform(2, 5) ** self.random.choice((-1, 1)))
        if self._chance(0.45):
            changed = bent(changed, self.random.choice(self.folds))
        elif self._chance(0.7):
            changed = bent(changed, self.random.choice(self.bends[CUT_OUT_SIDE]))
        turns = self._chance(0.5 if is_plain or is_thin else 0.27)
        angle = self.random.uniform(-math.pi, math.pi) if turns else gauss(0, 0.2)
        if self._chance(0.15):
            changed = changed._replace(
                image=cv2.add(changed.image, np.array([gauss(0, 35), gauss(0, 4), gauss(0, 4), 0]))
            )
        poses = [(cut_out, tight_pose(cut_out, 0)), (changed, tight_pose(changed, angle))]
        self.random.shuffle(poses)
        place = self._place(0.5 if is_plain else 0.08)
        template = over(draw(poses[0][0], drawn, poses[0][1] @ first_habit), self._ground(*place))
        window = self._ground(*(place if self._chance(0.65) else self._place()))
        if self._chance(0.4):
            behind = self._near(spot, self.random.uniform(0.5, 1.2), gauss(0, 0.25), gauss(0, 0.25))
            window = over(self._other(behind, template), window)
        if self._chance(0.08):
            return Pair(template, window, spot, Holds.NOTHING)
        if self._chance(0.1):
            return Pair(template, over(self._other(spot, template), window), spot, Holds.OTHER_OBJECT)
        return Pair(template, over(draw(poses[1][0], spot, poses[1][1] @ habit), window), spot, Holds.TARGET)

    def _tap(self) -> Pair:
        """A window of any size round a point on an object. It is its own template."""
        gauss, is_pasted = self.random.gauss, self._chance(0.25)
        tile = self.random.choice(self.shapes if self._chance(0.25) else self.cut_outs) if is_pasted else self._scene()
        zoom = self.random.uniform(-1.1, 1.4) if self._chance(0.6) else gauss(0, 0.3)
        stretch = _within(math.log(tile.aspect) / 2, 0.7) if self._chance(0.6) else gauss(0, 0.15)
        log_width, log_height = zoom + stretch, zoom - stretch
        spot = Spot(gauss(0, 0.09) * math.exp(log_width), gauss(0, 0.09) * math.exp(log_height), log_width, log_height)
        pose = MIRROR if self._chance(0.5) else IDENTITY
        window = draw(tile, spot, pose, cv2.BORDER_REPLICATE if is_pasted else cv2.BORDER_REFLECT)
        window = over(window, self._ground(*self._place(0.3))) if is_pasted else window
        window = self._coarse(window) if self._chance(0.35) else window
        return Pair(window, window, spot, Holds.TAPPED_OBJECT)

    def _worsened(self, pair: Pair) -> Pair:
        """Targets are small, far away, out of focus or fast, or else large and sharp."""
        template, window = pair.template, pair.window
        if self._chance(0.17):
            share = self.random.uniform(0.3, 0.8)
            template, window = self._coarse(template, share), self._coarse(window, share)
        elif self._chance(0.4):
            # The core samples a large target sparsely, which gives a sharper picture than any tile holds.
            gain = self.random.uniform(0.5, 1.8)
            template, window = (cv2.addWeighted(each, 1 + gain, cv2.blur(each, (3, 3)), -gain, 0) for each in pair[:2])
        else:
            template, window = (self._coarse(image) if self._chance(0.12) else image for image in (template, window))
        if self._chance(0.25):
            window = cv2.multiply(window, self.random.choice(self.shades), scale=1 / 128)
        if self._chance(0.2):
            smear = np.zeros((9, 9), np.float32)
            right, down = self.random.randint(-4, 4), self.random.randint(-3, 3)
            cv2.line(smear, (4 - right, 4 - down), (4 + right, 4 + down), 1)
            window = cv2.filter2D(window, -1, smear / smear.sum())
        return pair._replace(template=template, window=window)

    def _coarse(self, image: Image, share: float | None = None) -> Image:
        share = share or self.random.uniform(0.25, 0.7)
        size = [round(WINDOW * min(share * self.random.uniform(0.75, 1.3), 1)) for _ in range(2)]
        return cv2.resize(cv2.resize(cv2.blur(image, (3, 3)) if share < 0.5 else image, size), (WINDOW, WINDOW))

    def _scene(self) -> Tile:
        """An object in its real surroundings."""
        is_frame = self.frames and (self._chance(0.3) or not self.whole_stills)
        return self.random.choice(self.frames if is_frame else self.whole_stills)

    def _place(self, plain_share: float = 0.08) -> tuple[Tile, Spot]:
        """A picture, and a spot that puts its own object off to one side."""
        tile = self.random.choice(self.plain_grounds) if self._chance(plain_share) else self._scene()
        angle, zoom = self.random.uniform(0, math.tau), self.random.uniform(0.1, 0.8)
        distance = self.random.uniform(1, 1.4) * math.exp(zoom)
        return tile, Spot(distance * math.cos(angle), distance * math.sin(angle), zoom, zoom)

    def _ground(self, tile: Tile, spot: Spot) -> Image:
        drift = self.random.choice((0.05, 0.3, 0.5))
        spot = spot._replace(x=spot.x + self.random.gauss(0, drift), y=spot.y + self.random.gauss(0, drift))
        return draw(tile, spot, border=cv2.BORDER_REFLECT)

    def _other(self, spot: Spot, template: Image) -> Image:
        """Another object. Some take on the target's mean colour, so that colour alone does not tell them apart."""
        cut_out = self.random.choice(self.shapes if self._chance(0.08) else self.cut_outs)
        if self._chance(0.4):
            inner = slice(CENTRE - BOX // 3, CENTRE + BOX // 3)
            shift = np.subtract(cv2.mean(template[inner, inner]), cv2.mean(cut_out.image, cut_out.image[:, :, 3]))
            cut_out = cut_out._replace(image=cv2.add(cut_out.image, shift * self.random.uniform(0.6, 1) * (1, 1, 1, 0)))
        return draw(cut_out, spot, MIRROR if self._chance(0.5) else IDENTITY)

    def _near(self, spot: Spot, distance: float, log_width: float, log_height: float) -> Spot:
        """A spot this many boxes from another. Half lie towards the window's centre, where they tempt most."""
        angle = math.atan2(-spot.y, -spot.x) + self.random.gauss(0, self.random.choice((0.6, 9)))
        x = spot.x + distance * math.cos(angle) * math.exp(spot.log_width)
        y = spot.y + distance * math.sin(angle) * math.exp(spot.log_height)
        return Spot(x, y, spot.log_width + log_width, spot.log_height + log_height)

    def _chance(self, share: float) -> bool:
        return self.random.random() < share


def _in_colours_of(template: Image, window: Image, spot: Spot) -> Image:
    """Give the window's object the target's mean colour and contrast, since the search offers just such places."""
    middle = _span(0, 0, 0.4)
    inner = _span(_within(spot.y, 1), spot.log_height, 0.4), _span(_within(spot.x, 1), spot.log_width, 0.4)
    wanted_mean, wanted_spread = cv2.meanStdDev(template[middle, middle])
    mean, spread = cv2.meanStdDev(window[inner])
    gain = ((wanted_spread + 2) / (spread + 2)).clip(0.5, 2)
    return cv2.transform(window, np.hstack([np.diag(gain[:, 0]), wanted_mean - gain * mean]))


def _within(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def _span(centre: float, log_side: float, reach: float) -> slice:
    """The samples within this many of a box's sides from its centre."""
    ends = (CENTRE + BOX * (centre + way * reach * math.exp(log_side)) for way in (-1, 1))
    return slice(*(max(round(end), 0) for end in ends))
