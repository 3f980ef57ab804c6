"""Draws a target three times over, from a video, a photograph or a cut-out."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tools.training.data import CUT_OUT_SIDE, STILL_SIDE, Tile
from tools.training.drawing import IDENTITY, MIRROR, Matrix, Spot, bent, draw, over, tight_pose, turning
from tools.training.example import Example, Framing, Holds
from tools.training.materials import WHOLE_ENOUGH
from tools.training.scenery import Scenery


class Shares(NamedTuple):
    filmed: float
    pasted: float  # The other targets come from photographs.
    plain: float  # This share of the pasted ones are plain shapes.
    same_ground: float  # This share of them stay on their first ground.


class Targets:
    def __init__(self, scenery: Scenery, shares: Shares) -> None:
        self.scenery, self.materials, self.random = scenery, scenery.materials, scenery.random
        self._shares = shares

    def untroubled(self, framing: Framing) -> Example:
        gauss, materials = self.random.gauss, self.materials
        # Users draw boxes loosely or tightly. The same habit holds in all pictures, and the network should keep it.
        habit = MIRROR if self.random.chance(0.5) else IDENTITY
        if self.random.chance(0.45):
            zoom = gauss(-0.02, 0.13)
            sides = zoom + gauss(-0.04, 0.11), zoom + gauss(0, 0.1)
            habit = habit @ Spot(gauss(0, 0.05), gauss(0, 0.06), *sides).matrix()
        first_habit = MIRROR @ habit if self.random.chance(0.12) else habit
        kind = self.random.random()
        if materials.tracks and (kind < self._shares.filmed or (not materials.stills and kind < 0.8)):
            return self._filmed(framing, first_habit, habit)
        if kind > 1 - self._shares.pasted or not materials.stills:
            return self._pasted(framing, first_habit, habit)
        return self._photographed(framing, first_habit, habit)

    def _filmed(self, framing: Framing, first_habit: Matrix, habit: Matrix) -> Example:
        track = self.random.choice(self.random.choice(self.materials.tracks))
        now = self.random.randrange(len(track))
        then = track[self._another(now, self.random.choice((8, 25, len(track), len(track))), len(track))]
        lately = track[self._another(now, self.random.choice((1, 1, 2, 3, 6, 15)), len(track))]
        pose = turning(self.random.gauss(0, 0.05 if self.random.chance(0.85) else 0.5), then.aspect) @ first_habit
        first, recent, window = map(draw, (then, lately, track[now]), framing, (pose, habit, habit))
        return Example(first, recent, window, framing.window, subject=id(track))

    def _another(self, frame: int, reach: int, frames: int) -> int:
        near = range(max(frame - reach, 0), min(frame + reach + 1, frames))
        return self.random.choice([other for other in near if other != frame])

    def _photographed(self, framing: Framing, first_habit: Matrix, habit: Matrix) -> Example:
        gauss, materials = self.random.gauss, self.materials
        is_whole = materials.whole_stills and self.random.chance(0.6)
        still = changed = self.random.choice(materials.whole_stills if is_whole else materials.stills)
        if self.random.chance(0.35):
            # A target may be a part of something, such as a face, or no object at all.
            zoom, reach = self.random.uniform(-0.75, 0), 0.55 if still.in_picture > WHOLE_ENOUGH else 0.25
            x, y = self.random.uniform(-reach, reach), self.random.uniform(-reach, reach)
            habit = Spot(x, y, zoom + gauss(0, 0.15), zoom + gauss(0, 0.15)).matrix() @ habit
            pose = habit @ turning(gauss(0, 0.12), still.aspect)
        else:
            changed = bent(still, self.random.choice(materials.bends[STILL_SIDE])) if self.random.chance(0.7) else still
            pose = turning(gauss(0, 0.16), still.aspect) @ first_habit
        recent = draw(still, framing.recent, habit @ turning(gauss(0, 0.07), still.aspect))
        first, window = draw(changed, framing.first, pose), draw(still, framing.window, habit)
        return Example(first, recent, window, framing.window, subject=id(still))

    def _pasted(self, framing: Framing, first_habit: Matrix, habit: Matrix) -> Example:
        """A cut-out in three poses, so that neither its pose nor its ground gives it away."""
        gauss, materials, scenery, spot = self.random.gauss, self.materials, self.scenery, framing.window
        is_plain, is_thin = self.random.chance(self._shares.plain), self.random.chance(0.14)
        cut_out = self.random.choice(materials.shapes if is_plain else materials.cut_outs)
        subject = id(cut_out)
        if is_thin:
            cut_out = cut_out._replace(aspect=self.random.uniform(2, 5) ** self.random.choice((-1, 1)))
        changed, turns = self._deformed(cut_out), self.random.chance(0.55 if is_plain or is_thin else 0.27)
        if self.random.chance(0.2):
            tint = np.array([gauss(0, 40), gauss(0, 5), gauss(0, 5), 0])
            changed = changed._replace(image=cv2.add(changed.image, tint))
        angle = self.random.uniform(-math.pi, math.pi) if turns else gauss(0, 0.2)
        (then, first_angle), (now, angle) = self.random.sample([(cut_out, 0.0), (changed, angle)], 2)
        lately, pose = self._deformed(now) if self.random.chance(0.35) else now, tight_pose(now, angle)
        recent_pose = pose if lately is now and not turns else tight_pose(lately, angle + gauss(0, 0.1 + 0.4 * turns))

        place = scenery.place(0.5 if is_plain or is_thin else 0.1)
        first = over(draw(then, framing.first, tight_pose(then, first_angle) @ first_habit), scenery.ground(*place))
        ground, at = place if self.random.chance(self._shares.same_ground) else scenery.place(0.15)
        at = at._replace(x=at.x + gauss(0, 0.3), y=at.y + gauss(0, 0.3))
        window = draw(ground, at, border=cv2.BORDER_REFLECT)
        earlier = scenery.earlier(framing, at)
        recent = draw(ground, earlier, border=cv2.BORDER_REFLECT) if self.random.chance(0.8) else scenery.ground(*place)
        if self.random.chance(0.4):
            behind = scenery.near(spot, self.random.uniform(0.5, 1.2), gauss(0, 0.25), gauss(0, 0.25))
            recent, window = scenery.with_other(first, recent, window, framing, behind)
        recent = over(draw(lately, framing.recent, recent_pose @ habit), recent)
        if self.random.chance(0.07):
            holds = Holds.NOTHING
        elif self.random.chance(0.08):
            window, holds = over(draw(scenery.other(first), spot), window), Holds.OTHER_OBJECT
        else:
            window, holds = over(draw(now, spot, pose @ habit), window), Holds.TARGET
        return Example(first, recent, window, spot, holds, subject=subject)

    def _deformed(self, cut_out: Tile) -> Tile:
        bends = self.materials.folds if self.random.chance(0.5) else self.materials.bends[CUT_OUT_SIDE]
        return bent(cut_out, self.random.choice(bends)) if self.random.chance(0.87) else cut_out
