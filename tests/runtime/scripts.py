"""Run the real loop on a script of frames, commands and silences, and keep all that it gives."""

import csv
import time
from dataclasses import dataclass, field
from functools import cache

from edge_tracker.config import load_settings
from edge_tracker.frame import Frame
from edge_tracker.links.link import Health, Link
from edge_tracker.runtime.lifecycle import run_to_the_end
from edge_tracker.runtime.service import prepare_loop
from edge_tracker.runtime.wiring import make_links
from edge_tracker.simulator import Background, Key, Scene, Span, Thing
from edge_tracker.sources.source import EndOfSource, Source

BALL = Thing(x=60, y=80, width=32, path=[Key(frame=90, x=240)], hidden=[Span(100, 119)])
SQUARE = Thing(x=250, y=180, width=32, shape="rectangle", colour=(30, 60, 220), accent=(120, 230, 250))
SCENE = Scene(things=[BALL, SQUARE], frame_count=160, width=320, height=240, background=Background("plain"))
"""The ball moves right at 60 pixels a second until frame 90, and is hidden in frames 100 to 119."""

BY_COLOUR = {"tracker.method": "histogram", "tracker.feature": "colour"}
"""For tests that count on the moment of a loss, whatever the default method becomes."""

NO_FRAME = object()


@cache
def _frame(index):
    return SCENE.frame(index)


def frames(start, stop):
    return [_frame(index) for index in range(start, stop)]


def box_at(index, thing=0):
    return tuple(SCENE.box(index, thing))


def is_on(record, index, thing=0):
    x, y = SCENE.box(index, thing).centre
    return record.state == "tracking" and abs(record.x + record.w / 2 - x) + abs(record.y + record.h / 2 - y) < 10


def read_rows(*paths):
    return [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]


@dataclass
class Until:
    """Repeat a frame, or `NO_FRAME`, until the condition holds of the run."""

    condition: object
    item: object = NO_FRAME


def replies(count, item=NO_FRAME):
    return Until(lambda run: len(run.replies) >= count, item)


@dataclass
class Run(Link):
    """A link that keeps what the loop says."""

    name = "test"
    records: list = field(default_factory=list)
    events: list = field(default_factory=list)
    replies: list = field(default_factory=list)
    previews: int = 0

    def start(self, service):
        self.service = service

    def publish(self, step):
        self.records += step.records
        self.events += step.events

    def preview(self, frame):
        self.previews += 1

    def health(self):
        return Health()

    def close(self, deadline):
        pass

    def submit(self, command, seen_in=None):
        self.service.submit(command, self.replies.append, seen_in)

    def of(self, target_id):
        return [record for record in self.records if record.id == target_id]


class ScriptedSource(Source):
    """Items are frames, commands, `(command, seen_in)` pairs, functions of the run, and `Until`."""

    name = "script"
    frame_rate = 30.0

    def __init__(self, script, run, live=False, endless=False):
        self.live, self.endless = live or endless, endless
        self._run = run
        self._frames = self._play(script)
        self._last = None

    def read(self, timeout_s):
        frame = next(self._frames)
        if frame is NO_FRAME:
            time.sleep(timeout_s)
            return None
        if self._last and frame.index <= self._last.index:
            frame = Frame(frame.planes, self._last.index + 1, self._last.time_ns + 33_333_333)
        self._last = frame
        self.clock_offset_ns = time.monotonic_ns() - frame.time_ns
        return frame

    def close(self):
        pass

    def _play(self, script):
        for item in script:
            if isinstance(item, Frame):
                yield item
            elif isinstance(item, Until):
                deadline = time.monotonic() + 30
                while not item.condition(self._run):
                    assert time.monotonic() < deadline, "the script's condition never held"
                    time.sleep(0.005)
                    yield item.item
            elif callable(item):
                item(self._run)
            else:
                self._run.submit(*item) if isinstance(item, tuple) else self._run.submit(item)
        raise EndOfSource


def play(script, settings=None, boxes=None, links=(), fresh_targets=False, run=None, **kind):
    """With no boxes named, the ball is chosen in frame 0."""
    run = run or Run()
    boxes = [box_at(0)] if boxes is None else boxes
    settings = load_settings(None, {"source.name": "script", "targets.boxes": boxes, **(settings or {})})
    source = ScriptedSource(script, run, **kind)
    loop = prepare_loop(source, settings, [run, *links, *make_links(settings)], fresh_targets)
    run.summary = run_to_the_end(loop)
    return run
