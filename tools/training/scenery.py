"""Random choices of what lies round a target, or in its place."""

import math

import cv2
import numpy as np

from edge_tracker.parameters.architecture import BOX, CENTRE, WINDOW
from tools.training.data import Image, Tile
from tools.training.drawing import IDENTITY, MIRROR, Spot, draw, over, span, within
from tools.training.example import Dice, Framing, Holds
from tools.training.materials import Materials


class Scenery:
    def __init__(self, materials: Materials) -> None:
        self.materials, self.random = materials, Dice()

    def elsewhere(self, template: Image, spot: Spot) -> tuple[Image, Holds]:
        """A picture of another place, which often resembles the template."""
        if self.random.chance(0.7):
            tile, pose, is_object = self.materials.look_alike(template, self.random)
            picture = draw(tile, spot, pose, cv2.BORDER_REFLECT)
        else:
            is_object = self.random.chance(0.6)
            picture = draw(self.scene(), spot) if is_object else self.ground(*self.place())
        picture = _in_colours_of(template, picture, spot) if self.random.chance(0.5) else picture
        return picture, Holds.OTHER_OBJECT if is_object else Holds.NOTHING

    def scene(self) -> Tile:
        """An object in its real surroundings."""
        frames, stills = self.materials.frames, self.materials.whole_stills
        return self.random.choice(frames if frames and (self.random.chance(0.3) or not stills) else stills)

    def place(self, plain_share: float = 0.08) -> tuple[Tile, Spot]:
        """A picture, and a spot that puts its own object off to one side."""
        tile = self.random.choice(self.materials.plain_grounds) if self.random.chance(plain_share) else self.scene()
        angle, zoom = self.random.uniform(0, math.tau), self.random.uniform(0.1, 0.8)
        distance = self.random.uniform(1, 1.4) * math.exp(zoom)
        return tile, Spot(distance * math.cos(angle), distance * math.sin(angle), zoom, zoom)

    def ground(self, tile: Tile, spot: Spot) -> Image:
        drift = self.random.choice((0.05, 0.3, 0.5))
        spot = spot._replace(x=spot.x + self.random.gauss(0, drift), y=spot.y + self.random.gauss(0, drift))
        return draw(tile, spot, border=cv2.BORDER_REFLECT)

    def other(self, template: Image) -> Tile:
        """Another object. Some take on the target's mean colour, so that colour alone does not tell them apart."""
        cut_out = self.random.choice(self.materials.shapes if self.random.chance(0.08) else self.materials.cut_outs)
        if self.random.chance(0.4):
            inner = slice(CENTRE - BOX // 3, CENTRE + BOX // 3)
            shift = np.subtract(cv2.mean(template[inner, inner]), cv2.mean(cut_out.image, cut_out.image[:, :, 3]))
            return cut_out._replace(image=cv2.add(cut_out.image, shift * self.random.uniform(0.6, 1) * (1, 1, 1, 0)))
        return cut_out

    def with_other(self, first: Image, recent: Image, window: Image, framing: Framing, at: Spot) -> tuple[Image, Image]:
        """The recent template and the window, with another object in the window, and mostly in both."""
        other, pose = self.other(first), MIRROR if self.random.chance(0.5) else IDENTITY
        if self.random.chance(0.6):
            recent = over(draw(other, self.earlier(framing, at), pose), recent)
        return recent, over(draw(other, at, pose), window)

    def earlier(self, framing: Framing, at: Spot) -> Spot:
        """Where a thing of the window lay in the recent template. It has moved a little against the target."""
        x, y, *sides = framing.recent
        wider, taller = (then - now for then, now in zip(sides, framing.window[2:], strict=True))
        drift = self.random.choice((0.03, 0.15, 0.3))
        x += (at.x - framing.window.x) * math.exp(wider) + self.random.gauss(0, drift)
        y += (at.y - framing.window.y) * math.exp(taller) + self.random.gauss(0, drift)
        return Spot(x, y, at.log_width + wider, at.log_height + taller)

    def near(self, spot: Spot, distance: float, log_width: float, log_height: float) -> Spot:
        """A spot this many boxes from another. Half lie towards the window's centre, where they tempt most."""
        angle = math.atan2(-spot.y, -spot.x) + self.random.gauss(0, self.random.choice((0.6, 9)))
        x = spot.x + distance * math.cos(angle) * math.exp(spot.log_width)
        y = spot.y + distance * math.sin(angle) * math.exp(spot.log_height)
        return Spot(x, y, spot.log_width + log_width, spot.log_height + log_height)

    def cover(self, window: Image, spot: Spot) -> None:
        """Paint over the spot with what lies beside it, or with another place."""
        reach = self.random.uniform(0.55, 0.85)
        area = span(spot.y, spot.log_height, reach), span(spot.x, spot.log_width, reach)
        shift = self.random.choice((-1, 1)) * round(2 * reach * BOX * math.exp(max(spot[2:])))
        beside = np.roll(window, max(min(shift, WINDOW // 2), -WINDOW // 2), self.random.randrange(2))
        window[area] = (beside if self.random.chance(0.4) else self.ground(*self.place()))[area]


def _in_colours_of(template: Image, window: Image, spot: Spot) -> Image:
    """Give the window's object the target's mean colour and contrast, since the search offers just such places."""
    middle = span(0, 0, 0.4)
    inner = span(within(spot.y, 1), spot.log_height, 0.4), span(within(spot.x, 1), spot.log_width, 0.4)
    wanted_mean, wanted_spread = cv2.meanStdDev(template[middle, middle])
    mean, spread = cv2.meanStdDev(window[inner])
    gain = ((wanted_spread + 2) / (spread + 2)).clip(0.5, 2)
    return cv2.transform(window, np.hstack([np.diag(gain[:, 0]), wanted_mean - gain * mean]))
