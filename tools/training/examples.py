"""Draws training examples, with the troubles that trackers meet."""

import math

import cv2

from edge_tracker.parameters.architecture import BOX
from tools.training.data import Tile
from tools.training.drawing import IDENTITY, MIRROR, Spot, draw, over, within
from tools.training.example import Example, Framing, Holds
from tools.training.materials import Materials
from tools.training.scenery import Scenery
from tools.training.targets import Shares, Targets
from tools.training.worsening import coarse, worsened

SHARES = Shares(filmed=0.47, pasted=0.36, plain=0.14, same_ground=0.55)
TROUBLES = {"none": 40, "left": 7, "cut": 13, "covered": 6, "screened": 18, "crowded": 18, "changed": 7}


class Examples:
    """Each share and spread in here is a choice about what the network should expect of real footage."""

    def __init__(self, materials: Materials) -> None:
        self.materials, self.scenery = materials, Scenery(materials)
        self.random, self._targets = self.scenery.random, Targets(self.scenery, SHARES)

    def draw(self) -> Example:
        is_tap = self.random.chance(0.06)
        example = self._tap() if is_tap else worsened(self._troubled(), self.random, self.materials.shades)
        if self.random.chance(0.12):
            first, recent, window = map(cv2.transpose, example[:3])
            x, y, log_width, log_height = example.spot
            return Example(first, recent, window, Spot(y, x, log_height, log_width), *example[4:])
        return example

    def _troubled(self) -> Example:
        """The target is in plain view, or something that trackers meet has happened to it."""
        gauss, uniform = self.random.gauss, self.random.uniform
        (trouble,) = self.random.choices(list(TROUBLES), list(TROUBLES.values()))
        framing = self._framing(trouble == "left")
        (first, recent, window, _, holds, *_), spot = self._targets.untroubled(framing), framing.window
        is_searching = max(map(abs, spot[:2])) > 0.45 or trouble == "cut"
        share = 0 if self.random.chance(0.45 if is_searching else 0.12) else min(uniform(0.5, 1.4), 1)
        if trouble == "left":
            holds = Holds.NOTHING
        elif trouble == "cut":
            window, holds = self.scenery.elsewhere(recent if share and self.random.chance(0.5) else first, spot)
        elif trouble == "covered":
            self.scenery.cover(window, spot)
            holds = Holds.NOTHING
        elif trouble == "screened" and self.random.chance(0.2):
            first = over(draw(self.scenery.other(first), self.scenery.near(Spot(), 0.7, -0.2, -0.2)), first)
        elif trouble == "screened":
            # The box stays whole, as benchmarks and users draw it, when a part of the target is hidden.
            screen = self.scenery.near(spot, uniform(0.3, 0.8), gauss(-0.1, 0.35), gauss(-0.1, 0.35))
            recent, window = self.scenery.with_other(first, recent, window, framing, screen)
        elif trouble == "crowded":
            neighbour = self.scenery.near(spot, uniform(0.85, 1.4), gauss(0, 0.2), gauss(0, 0.2))
            recent, window = self.scenery.with_other(first, recent, window, framing, neighbour)
        elif trouble == "changed" and holds == Holds.TARGET:
            first, holds, share = self.scenery.elsewhere(recent, Spot())[0], Holds.RECENT_OBJECT, uniform(0.8, 1)
        if holds == Holds.NOTHING and self.random.chance(0.2):
            # The box has slid onto the scenery, and the recent template has been learnt there.
            nudge = Spot(gauss(0, 0.1), gauss(0, 0.1), gauss(0, 0.05), gauss(0, 0.05))
            recent = draw(Tile(window, BOX, 1), nudge, border=cv2.BORDER_REFLECT)
        return Example(first, recent, window, spot, holds, share)

    def _framing(self, has_left: bool) -> Framing:
        """Mostly the window's box is nearly right, as while tracking. At times it is far off, as in a search."""
        gauss = self.random.gauss
        offset = self.random.choices((0.08, 0.2, 0.5), (4, 2, 4))[0]
        zoom_spread = self.random.choices((0.07, 0.18, 0.36), (35, 42, 30))[0]
        x, y, zoom = within(gauss(0, offset), 1.05), within(gauss(0, offset), 1.05), gauss(0, zoom_spread)
        spot = Spot(x, y, *(within(zoom + gauss(0, 0.7 * zoom_spread), 0.85) for _ in range(2)))
        if has_left:
            angle = self.random.uniform(0, math.tau)
            distance = 4 / 3 + self.random.uniform(0.4, 0.8) * math.exp(max(spot[2:]))
            distance /= max(abs(math.cos(angle)), abs(math.sin(angle)))
            spot = spot._replace(x=distance * math.cos(angle), y=distance * math.sin(angle))
        recent = self.random.box_error(self.random.choice((0.04, 0.08, 0.15)))
        if self.random.chance(0.55):
            # The tracker's own box gave both the recent template and the window, so they share its error.
            kept, error = self.random.uniform(0.6, 1), self.random.box_error(0.04)
            shared = Spot(*(kept * part + more for part, more in zip(spot, error, strict=True)))
            recent = shared if max(map(abs, spot[:2])) < 0.35 else Spot(*recent[:2], *shared[2:])
        return Framing(self.random.box_error(0.015 if self.random.chance(0.75) else 0.05), recent, spot)

    def _tap(self) -> Example:
        """A window of any size round a point on an object. It is its own template."""
        gauss, is_pasted = self.random.gauss, self.random.chance(0.25)
        cut_outs = self.materials.shapes if self.random.chance(0.25) else self.materials.cut_outs
        tile = self.random.choice(cut_outs) if is_pasted else self.scenery.scene()
        zoom = self.random.uniform(-1.1, 1.4) if self.random.chance(0.6) else gauss(0, 0.3)
        stretch = within(math.log(tile.aspect) / 2, 0.7) if self.random.chance(0.6) else gauss(0, 0.15)
        log_width, log_height = zoom + stretch, zoom - stretch
        spot = Spot(gauss(0, 0.09) * math.exp(log_width), gauss(0, 0.09) * math.exp(log_height), log_width, log_height)
        pose = MIRROR if self.random.chance(0.5) else IDENTITY
        window = draw(tile, spot, pose, cv2.BORDER_REPLICATE if is_pasted else cv2.BORDER_REFLECT)
        window = over(window, self.scenery.ground(*self.scenery.place(0.3))) if is_pasted else window
        window = coarse(window, self.random) if self.random.chance(0.35) else window
        return Example(window, window, window, spot, Holds.TAPPED_OBJECT)
