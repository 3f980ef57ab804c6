"""Drives the web link alone, for what a real run cannot be made to do on cue."""

import threading
import time

from edge_tracker.commands import Reply
from edge_tracker.config import Settings
from edge_tracker.config.web import WebSettings
from edge_tracker.frame import Frame
from edge_tracker.links.link import Health, Statistics, Step
from edge_tracker.links.web import WebLink
from edge_tracker.simulator import load_scene
from edge_tracker.sources.scene import SceneSource
from edge_tracker.stages.chain import make_stages
from edge_tracker.storage.places import PlacesFile
from edge_tracker.track import Record, State
from tests.support import free_port, wait_until

SCENE = load_scene("translation")


class Loop:
    """Publishes the scene from one buffer, which it overwrites as a camera does."""

    source_ended = False

    def __init__(self, port=None):
        self.settings = WebSettings(port or free_port(), picture_rate=60)
        self.source = SceneSource("translation")
        self.stages = make_stages(self.source, Settings())
        self.link = WebLink(self.settings, PlacesFile(Settings()))
        self.submitted = []
        self.frames = 0
        self.signal = True
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self.link.start(self)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self.link.close(time.monotonic() + 30)

    def keep_frames(self, seconds, lease_s):
        pass

    def submit(self, command, reply_to, seen_in=None):
        self.submitted.append((command, seen_in))
        reply_to(Reply(ok=True, command=command.word, details={"saved": []}))

    def statistics(self):
        return Statistics(self.frames, links={"mqtt": Health(False, 7, "the broker is away")})

    def _run(self):
        buffer = SCENE.i420(0).copy()
        while not self._stop.wait(0.005):
            index = self.frames % SCENE.frame_count
            buffer[:] = SCENE.i420(index)
            frame = Frame.from_i420(buffer, SCENE.width, SCENE.height, index) if self.signal else None
            found = (State.TRACKING, *SCENE.box(index), 1.0) if frame else (State.NO_SIGNAL,)
            self.link.publish(Step(frame, [Record(index, 0, 1, *found)]))
            self.frames += 1

    def let_pass(self, frames):
        until = self.frames + frames
        wait_until(lambda: self.frames >= until)
