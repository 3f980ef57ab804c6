"""Measures from the pictures alone how far the view has moved."""

import cv2
import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.steering.calibration import WIDTH, Vector

COLUMNS = 160
LEAST_CONTRAST = 1.0
"""The small picture's standard deviation must be this many grey levels."""
LEAST_RESPONSE = 0.15
"""The phase correlation's peak must be this high. It is 1 for equal pictures."""


class Odometer:
    """Every frame is compared with the first, so errors do not add up."""

    def __init__(self) -> None:
        self._first: np.ndarray | None = None

    def read(self, frame: Frame) -> Vector | None:
        """Give the move right and down, in 640ths of the picture's width, or None if there is too little texture."""
        size = COLUMNS, cv2.getOptimalDFTSize(max(COLUMNS * frame.height // frame.width // 2, 8)) * 2
        small = cv2.resize(frame.y, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        if small.std() < LEAST_CONTRAST:
            return None
        small = (small - small.mean()) * cv2.createHanningWindow(size, cv2.CV_32F)
        if self._first is None:
            self._first = small
        (right, down), response = cv2.phaseCorrelate(small, self._first)
        if not response >= LEAST_RESPONSE:
            return None
        return np.array([right / size[0], down / size[1] * frame.height / frame.width]) * WIDTH
