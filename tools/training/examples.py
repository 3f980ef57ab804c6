"""Draws training examples, with the troubles that trackers meet."""

import math

import cv2
import numpy as np

from edge_tracker.parameters.architecture import BOX, WINDOW
from tools.training.data import Image, Tile
from tools.training.drawing import IDENTITY, MIRROR, Spot, draw, over, span, within
from tools.training.example import Example, Framing, Holds
from tools.training.targets import Targets

TROUBLES = {"none": 40, "left": 7, "cut": 13, "covered": 6, "screened": 18, "crowded": 18, "changed": 7}


class Examples(Targets):
    """Each share and spread in here is a choice about what the network should expect of real footage."""

    def draw(self) -> Example:
        example = self._tap() if self.chance(0.06) else self._worsened(self._troubled())
        if self.chance(0.12):
            first, recent, window = map(cv2.transpose, example[:3])
            x, y, log_width, log_height = example.spot
            return Example(first, recent, window, Spot(y, x, log_height, log_width), *example[4:])
        return example

    def _troubled(self) -> Example:
        """The target is in plain view, or something that trackers meet has happened to it."""
        gauss, uniform = self.random.gauss, self.random.uniform
        (trouble,) = self.random.choices(list(TROUBLES), list(TROUBLES.values()))
        framing = self._framing(trouble == "left")
        (first, recent, window, _, holds, _), spot = self.untroubled(framing), framing.window
        is_searching = max(map(abs, spot[:2])) > 0.45 or trouble == "cut"
        share = 0 if self.chance(0.45 if is_searching else 0.12) else min(uniform(0.5, 1.4), 1)
        if trouble == "left":
            holds = Holds.NOTHING
        elif trouble == "cut":
            window, holds = self.elsewhere(recent if share and self.chance(0.5) else first, spot)
        elif trouble == "covered":
            reach = uniform(0.55, 0.85)
            area = span(spot.y, spot.log_height, reach), span(spot.x, spot.log_width, reach)
            shift = self.random.choice((-1, 1)) * round(2 * reach * BOX * math.exp(max(spot[2:])))
            beside = np.roll(window, max(min(shift, WINDOW // 2), -WINDOW // 2), self.random.randrange(2))
            window[area], holds = (beside if self.chance(0.4) else self.ground(*self.place()))[area], Holds.NOTHING
        elif trouble == "screened" and self.chance(0.2):
            first = over(draw(self.other(first), self.near(Spot(), 0.7, -0.2, -0.2)), first)
        elif trouble == "screened":
            # The box stays whole, as benchmarks and users draw it, when a part of the target is hidden.
            screen = self.near(spot, uniform(0.3, 0.8), gauss(-0.1, 0.35), gauss(-0.1, 0.35))
            recent, window = self.with_other(first, recent, window, framing, screen)
        elif trouble == "crowded":
            neighbour = self.near(spot, uniform(0.85, 1.4), gauss(0, 0.2), gauss(0, 0.2))
            recent, window = self.with_other(first, recent, window, framing, neighbour)
        elif trouble == "changed" and holds == Holds.TARGET:
            first, holds, share = self.elsewhere(recent, Spot())[0], Holds.RECENT_OBJECT, uniform(0.8, 1)
        if holds == Holds.NOTHING and self.chance(0.2):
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
        recent = self._error(self.random.choice((0.04, 0.08, 0.15)))
        if self.chance(0.55):
            # The tracker's own box gave both the recent template and the window, so they share its error.
            kept, error = self.random.uniform(0.6, 1), self._error(0.04)
            shared = Spot(*(kept * part + more for part, more in zip(spot, error, strict=True)))
            recent = shared if max(map(abs, spot[:2])) < 0.35 else Spot(*recent[:2], *shared[2:])
        return Framing(self._error(0.015 if self.chance(0.75) else 0.05), recent, spot)

    def _error(self, spread: float) -> Spot:
        gauss = self.random.gauss
        return Spot(gauss(0, 0.7 * spread), gauss(0, 0.7 * spread), gauss(0, spread), gauss(0, spread))

    def _tap(self) -> Example:
        """A window of any size round a point on an object. It is its own template."""
        gauss, is_pasted = self.random.gauss, self.chance(0.25)
        cut_outs = self.materials.shapes if self.chance(0.25) else self.materials.cut_outs
        tile = self.random.choice(cut_outs) if is_pasted else self.scene()
        zoom = self.random.uniform(-1.1, 1.4) if self.chance(0.6) else gauss(0, 0.3)
        stretch = within(math.log(tile.aspect) / 2, 0.7) if self.chance(0.6) else gauss(0, 0.15)
        log_width, log_height = zoom + stretch, zoom - stretch
        spot = Spot(gauss(0, 0.09) * math.exp(log_width), gauss(0, 0.09) * math.exp(log_height), log_width, log_height)
        pose = MIRROR if self.chance(0.5) else IDENTITY
        window = draw(tile, spot, pose, cv2.BORDER_REPLICATE if is_pasted else cv2.BORDER_REFLECT)
        window = over(window, self.ground(*self.place(0.3))) if is_pasted else window
        window = self._coarse(window) if self.chance(0.35) else window
        return Example(window, window, window, spot, Holds.TAPPED_OBJECT)

    def _worsened(self, example: Example) -> Example:
        """Targets are small, far away, out of focus or fast, or else large and sharp."""
        first, recent, window = pictures = example[:3]
        if self.chance(0.17):
            share = self.random.uniform(0.3, 0.8)
            first, recent, window = (self._coarse(each, share) for each in pictures)
        elif self.chance(0.4):
            # The core samples a large target sparsely, which gives a sharper picture than any tile holds.
            gain = self.random.uniform(0.5, 1.8)
            first, recent, window = (
                cv2.addWeighted(each, 1 + gain, cv2.blur(each, (3, 3)), -gain, 0) for each in pictures
            )
        else:
            first, recent, window = (self._coarse(each) if self.chance(0.12) else each for each in pictures)
        first, window = (
            cv2.multiply(each, self.random.choice(self.materials.shades), scale=1 / 128) if self.chance(0.17) else each
            for each in (first, window)
        )
        if self.chance(0.2):
            smear = np.zeros((9, 9), np.float32)
            right, down = self.random.randint(-4, 4), self.random.randint(-3, 3)
            cv2.line(smear, (4 - right, 4 - down), (4 + right, 4 + down), 1)
            window = cv2.filter2D(window, -1, smear / smear.sum())
        return example._replace(first=first, recent=recent, window=window)

    def _coarse(self, image: Image, share: float | None = None) -> Image:
        share = share or self.random.uniform(0.25, 0.7)
        size = [round(WINDOW * min(share * self.random.uniform(0.75, 1.3), 1)) for _ in range(2)]
        return cv2.resize(cv2.resize(cv2.blur(image, (3, 3)) if share < 0.5 else image, size), (WINDOW, WINDOW))
