"""Runs the default tracker through a scene."""

import os

import numpy as np

from edge_tracker import State, Tracker
from edge_tracker.simulator import Wave
from edge_tracker.sources.scene import SceneBoxes
from edge_tracker.validation.scores import Run

FULL_LENGTH = os.environ.get("EDGE_TRACKER_FULL") == "1"
ADMIT_FRAMES = 5
FIND_FRAMES = 30
# Up to 7 px a frame, over water, grass and rock.
WANDER = [Wave(period=120, x=130), Wave(period=80, y=60)]


class Following:
    """`after_frame(index, tracker)` may look at the tracker on the way."""

    def __init__(self, scene, after_frame=lambda index, tracker: None):
        tracker = Tracker()
        self.tracks = []
        for frame in scene.frames():
            self.tracks.append(tracker.update(frame) if self.tracks else tracker.init(frame, scene.box(0)))
            after_frame(frame.index, tracker)
        tracking = (track.state == State.TRACKING for track in self.tracks)
        self.run = Run.of((track.box for track in self.tracks), tracking, SceneBoxes(scene))

    @property
    def confidence(self):
        return np.array([track.confidence for track in self.tracks])

    @property
    def absence(self):
        """The first frame that shows none of the target, and the one after the last."""
        absent = np.flatnonzero(~self.run.present)
        return absent[0], absent[-1] + 1

    def assert_finite(self):
        numbers = np.array([(*track.box, track.confidence, *track.velocity) for track in self.tracks])
        assert np.isfinite(numbers).all()
        assert (self.run.boxes[:, 2:] > 0).all()
        assert ((self.confidence >= 0) & (self.confidence <= 1)).all()

    def assert_held(self, start=0, end=None):
        held = self.run.held[start:end]
        assert held.size
        assert held.all(), f"not held in frames {start + np.flatnonzero(~held)}"

    def assert_loss_admitted(self):
        gone, back = self.absence
        claimed = np.flatnonzero(self.run.tracking[gone + ADMIT_FRAMES : back])
        assert not claimed.size, f"gone from frame {gone}, but tracking in frames {gone + ADMIT_FRAMES + claimed}"

    def assert_found_again(self):
        self.assert_held(self.absence[1] + FIND_FRAMES)
