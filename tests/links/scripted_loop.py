"""Drives one link as the loop does, with made-up records: a target's x is its frame number."""

import contextlib
import threading
import time
from types import SimpleNamespace

import numpy as np

from edge_tracker.commands import Reply
from edge_tracker.config import Settings
from edge_tracker.frame import Frame
from edge_tracker.links.link import Statistics, Step
from edge_tracker.stages.chain import make_stages
from edge_tracker.track import Record, State

FRAME = Frame.from_image(np.zeros((480, 640), np.uint8))


class ScriptedLoop:
    def __init__(self, link, live=True, targets=1):
        self.link, self.targets = link, targets
        self.source = SimpleNamespace(live=live, endless=False, field_of_view_deg=None)
        self.stages = make_stages(self.source, Settings())
        self.stopping = False
        self.state = State.TRACKING
        self.frames = 0
        self.commands = []
        self.captured_ns = {}

    def submit(self, command, reply_to, seen_in=None):
        self.commands.append(command)
        reply_to(Reply(True, command.word))

    def statistics(self):
        return Statistics(self.frames, 120.0, 0, 1.5, None, {self.link.name: self.link.health()})

    def step(self, events=(), age_s=0.0):
        index, time_s = self.frames, self.frames / 120
        box = (index, 20, 40, 30) if self.state.has_position else (None,) * 4
        records = [Record(index, time_s, target + 1, self.state, *box, 0.9) for target in range(self.targets)]
        self.captured_ns[index] = time.monotonic_ns() - int(age_s * 1e9)
        records = records or [Record(index, time_s, None, State.IDLE)]
        self.link.publish(Step(FRAME, records, events, captured_ns=self.captured_ns[index]))
        self.frames += 1

    def run(self, frames, frame_rate=None):
        for _ in range(frames):
            self.step()
            if frame_rate:
                time.sleep(1 / frame_rate)

    @contextlib.contextmanager
    def running(self, frame_rate=120):
        stop = threading.Event()

        def keep_going():
            while not stop.wait(1 / frame_rate):
                self.step()

        thread = threading.Thread(target=keep_going, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    def close(self, within_s=5):
        self.link.close(time.monotonic() + within_s)

    def __enter__(self):
        self.link.start(self)
        return self

    def __exit__(self, *_):
        self.stopping = True
        self.close(1)
