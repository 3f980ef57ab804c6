"""Makes clean pictures as poor as a camera's."""

import cv2
import numpy as np

from edge_tracker.parameters.architecture import WINDOW
from tools.training.data import Image
from tools.training.example import Dice, Example


def worsened(example: Example, random: Dice, shades: list[Image]) -> Example:
    """Targets are small, far away, out of focus or fast, or else large and sharp."""
    first, recent, window = pictures = example[:3]
    if random.chance(0.17):
        share = random.uniform(0.3, 0.8)
        first, recent, window = (coarse(each, random, share) for each in pictures)
    elif random.chance(0.4):
        # The core samples a large target sparsely, which gives a sharper picture than any tile holds.
        gain = random.uniform(0.5, 1.8)
        first, recent, window = (cv2.addWeighted(each, 1 + gain, cv2.blur(each, (3, 3)), -gain, 0) for each in pictures)
    else:
        first, recent, window = (coarse(each, random) if random.chance(0.12) else each for each in pictures)
    first, window = (
        cv2.multiply(each, random.choice(shades), scale=1 / 128) if random.chance(0.17) else each
        for each in (first, window)
    )
    if random.chance(0.2):
        smear = np.zeros((9, 9), np.float32)
        right, down = random.randint(-4, 4), random.randint(-3, 3)
        cv2.line(smear, (4 - right, 4 - down), (4 + right, 4 + down), 1)
        window = cv2.filter2D(window, -1, smear / smear.sum())
    return example._replace(first=first, recent=recent, window=window)


def coarse(image: Image, random: Dice, share: float | None = None) -> Image:
    share = share or random.uniform(0.25, 0.7)
    size = [round(WINDOW * min(share * random.uniform(0.75, 1.3), 1)) for _ in range(2)]
    return cv2.resize(cv2.resize(cv2.blur(image, (3, 3)) if share < 0.5 else image, size), (WINDOW, WINDOW))
