"""`--acquire marker`: start on an ArUco marker or an AprilTag, and correct the target whenever it is read."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from edge_tracker.acquisition.targets import Targets
from edge_tracker.acquisition.unattended import Unattended
from edge_tracker.config import Settings
from edge_tracker.errors import SettingError
from edge_tracker.frame import Frame
from edge_tracker.geometry.boxes import overlap
from edge_tracker.storage.change import Change, Correct
from edge_tracker.track import Box

# The smaller dictionaries of each size are the first entries of these.
DICTIONARIES = {
    "4x4": "DICT_4X4_1000",
    "5x5": "DICT_5X5_1000",
    "6x6": "DICT_6X6_1000",
    "7x7": "DICT_7X7_1000",
    "original": "DICT_ARUCO_ORIGINAL",
    "36h11": "DICT_APRILTAG_36h11",
    "25h9": "DICT_APRILTAG_25h9",
    "16h5": "DICT_APRILTAG_16h5",
}
SURE_4X4_IDS = 250  # One dark-rimmed square in 16 passes for some 4 × 4 marker, so higher numbers must be asked for.


class Markers(Unattended):
    finds_targets = True

    def __init__(self, settings: Settings) -> None:
        from cv2 import aruco

        super().__init__(settings)
        if not hasattr(aruco, "ArucoDetector"):
            raise SettingError("--acquire marker needs OpenCV 4.7 or later")
        parameters = aruco.DetectorParameters()
        parameters.cornerRefinementMethod = aruco.CORNER_REFINE_SUBPIX
        # At the default of 0.125, a marker is taken for the edge of its own white margin, and is then often missed.
        parameters.minMarkerDistanceRate = 0.05
        self._detectors: dict[str, aruco.ArucoDetector] = {
            family: aruco.ArucoDetector(aruco.getPredefinedDictionary(getattr(aruco, DICTIONARIES[family])), parameters)
            for family in self.settings.marker_families
        }
        self._untried = list(self._detectors)
        """Every family is tried on the first frame. After that they take turns, since each costs a whole search."""
        self._turns = cycle(self._detectors)
        self._ids: dict[tuple[str, int], int] = {}
        """The target of each marker, by its family and number."""

    def changes(self, frame: Frame | None, targets: Targets) -> Iterator[Change]:
        yield from super().changes(frame, targets)
        if frame is None:
            return
        self._ids = {marker: key for marker, key in self._ids.items() if key in targets.trackers}
        families = [family for family, _ in self._ids] + self._untried
        if self.has_room(targets):
            families.append(next(self._turns))
        self._untried = []
        taken: list[Box] = []
        for family in dict.fromkeys(families):
            for number, box in self._read(family, frame).items():
                if any(overlap(box, other) > 0.5 for other in taken):  # Two families can read one marker.
                    continue
                taken.append(box)
                if (key := self._ids.get((family, number))) in targets.trackers:
                    yield Correct(key, box)
                else:
                    key = targets.next_id
                    yield from self.start(box, targets, number)
                    if key in targets.trackers:
                        self._ids[family, number] = key

    def _read(self, family: str, frame: Frame) -> dict[int, Box]:
        """Of several markers with one number, the one that is on that number's target counts."""
        outlines, numbers, _ = self._detectors[family].detectMarkers(np.ascontiguousarray(frame.y))
        wanted, boxes = self.settings.marker_id, {}
        for outline, number in zip(outlines, map(int, np.ravel(numbers)), strict=False):
            if number == wanted or (wanted is None and (family != "4x4" or number < SURE_4X4_IDS)):
                corners = outline.reshape(4, 2) + 0.5  # OpenCV puts 0,0 at the centre of the first pixel.
                box = Box(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
                track = self.tracks.get(self._ids.get((family, number), 0))
                if number not in boxes or (track and overlap(track.box, box)):
                    boxes[number] = box
        return boxes
