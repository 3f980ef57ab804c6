"""Scenes for a fixed camera, and the part of a run that finds and follows targets, with no source or links."""

import cv2
import numpy as np

from edge_tracker import Frame
from edge_tracker.acquisition.choosing import choose
from edge_tracker.acquisition.detections import OutsideDetector
from edge_tracker.acquisition.history import History
from edge_tracker.acquisition.members import make_acquirers
from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import Detections
from edge_tracker.config import load_settings
from edge_tracker.engines.priming import prime
from edge_tracker.simulator import Background, Camera, Key, Light, Scene, Span, Thing, Wave
from edge_tracker.sources.scene import SceneSource

MOTION = {"acquire.by": "motion"}
ARENA = {**MOTION, "tracker.method": "background"}


class Unit:
    """With `ahead`, it may look through those frames first, as a run does with a file."""

    def __init__(self, settings, ahead=()):
        settings = load_settings(None, {"targets.from_truth": False, **settings})
        self.targets = Targets(settings.tracker, settings.acquire.by == "motion")
        self.history = History()
        self.detector = OutsideDetector(settings, self.history)
        self.acquirers = [*make_acquirers(SceneSource(Scene()), settings), self.detector, self.history]
        if ahead:
            self.targets.background.priming = prime(self.targets.background, ahead)

    def step(self, frame, command=None, seen_in=None):
        self.targets.see(frame)
        for acquirer in self.acquirers:
            acquirer.apply_changes(frame, self.targets)
        if isinstance(command, Detections):
            self.detector.carry_out(command, frame, self.targets)
        elif command:
            choose(command, frame, seen_in, self.targets, self.history)
        tracks = self.targets.update(frame)
        self.targets.take_changes()
        for acquirer in self.acquirers:
            acquirer.observe(frame, tracks, self.targets)
        return tracks


def timed(image, index):
    return Frame.from_image(image, index, index * 10**9 // 30)


def wander(count, frame_count, seed):
    """The x, y and heading of each mouse in each frame. Mice pay no heed to each other, and so walk over each other."""
    random = np.random.default_rng(seed)
    places = np.array([[200, 140], [440, 140], [320, 360.0]])[:count]
    heading, turn, speed = np.zeros((3, count))
    poses = []
    for _ in range(frame_count):
        poses.append(np.c_[places, heading])
        turn = 0.85 * turn + random.normal(0, 0.04, count)
        speed = np.clip(speed + random.normal(0, 0.5, count), 0, 6)
        home = (320, 240) - places
        homewards = 0.2 * np.sign(np.sin(np.arctan2(home[:, 1], home[:, 0]) - heading))
        turn = np.where(abs(home).max(axis=1) > 165, homewards, turn)
        heading = heading + turn
        places = np.clip(places + speed[:, None] * np.c_[np.cos(heading), np.sin(heading)], (130, 50), (510, 430))
    return np.array(poses)


def arena_frames(poses):
    """Dark mice of 52 × 22 pixels, with tails, on a pale floor."""
    grain = np.random.default_rng(0).normal(0, 2, (580, 640)).round().astype(np.int16)
    for index, mice in enumerate(poses):
        image = np.full((480, 640), 70, np.uint8)
        image[20:461, 100:541] = 205
        for x, y, heading in mice:
            tail = int(x - 55 * np.cos(heading)), int(y - 55 * np.sin(heading))
            cv2.line(image, (int(x), int(y)), tail, 140, 2, cv2.LINE_AA)
            cv2.ellipse(image, ((x - 0.5, y - 0.5), (52, 22), np.degrees(heading)), 35, -1, cv2.LINE_AA)
        noise = grain[37 * index % 100 :][:480]
        yield timed(cv2.add(cv2.GaussianBlur(image, (0, 0), 0.7), noise, dtype=cv2.CV_8U), index)


def follow_mice(poses, ahead=True, **settings):
    """For each frame and mouse: whether its first id was tracking, and that id's errors in pixels and in degrees."""
    unit = Unit({**ARENA, "acquire.most": poses.shape[1], **settings}, arena_frames(poses[::10]) if ahead else ())
    results, mouse_of = np.full((3, *poses.shape[:2]), np.inf), {}
    results[0] = False
    for frame in arena_frames(poses):
        for key, track in unit.step(frame).items():
            distances = np.hypot(*(poses[frame.index, :, :2] - track.box.centre).T)
            if key not in mouse_of and distances.argmin() not in mouse_of.values():
                mouse_of[key] = distances.argmin()
            if (mouse := mouse_of.get(key)) is not None:
                turn = unit.targets.trackers[key].angle_deg - np.degrees(poses[frame.index, mouse, 2])
                results[:, frame.index, mouse] = (
                    track.state == "tracking",
                    distances[mouse],
                    abs((turn + 90) % 180 - 90),
                )
    return results


def door(seed, visitors=3, width=640):
    """Visitors of many sizes, colours and speeds cross the view one by one, from either side."""
    random, things, first, height = np.random.default_rng(seed), [], 40, width * 3 // 4
    for _ in range(visitors):
        size, speed = random.uniform(0.06, 0.16) * width, random.uniform(0.006, 0.016) * width
        frames = round((width + 2 * size) / speed)
        (start, end), (y, end_y) = random.permutation([-size, width + size]), random.uniform(0.35, 0.65, 2) * height
        colour, accent = (tuple(map(int, rgb)) for rgb in random.integers(0, 256, (2, 3)))
        path = [Key(first, x=float(start), y=float(y)), Key(first + frames, x=float(end), y=float(end_y))]
        tall = size * random.uniform(0.6, 2.2)
        things.append(Thing(x=float(start), path=path, width=size, height=tall, colour=colour, accent=accent))
        first += frames + 12
    light = [Light(first // 2, brightness=random.uniform(0.6, 1.2)), Light(first, brightness=1)]
    ground = Background(("landscape", "stone")[seed % 2])
    return Scene(things, first, width, height, seed=seed, background=ground, camera=Camera(noise=3), light=light)


def delays_at_door(scene, method):
    """For each visitor, the frames from when it is wholly in view until it is tracked; and the number of ids given."""
    unit, whole_at, taken_at = Unit({**MOTION, "tracker.method": method}), {}, {}
    for frame in scene.frames():
        centres = [track.box.centre for track in unit.step(frame).values() if track.state == "tracking"]
        for thing in range(len(scene.things)):
            x, y, w, h = scene.box(frame.index, thing)
            if 0 <= x <= scene.width - w:
                whole_at.setdefault(thing, frame.index)
                if any(x <= across <= x + w and y <= down <= y + h for across, down in centres):
                    taken_at.setdefault(thing, frame.index)
    return [taken_at.get(thing, np.inf) - index for thing, index in whole_at.items()], unit.targets.next_id - 1


def empty_scene(frame_count, seed=0, width=320, **changes):
    nobody = Thing(hidden=[Span(0, frame_count)])
    return Scene([nobody], frame_count, width, width * 3 // 4, seed=seed, **changes)


def changing_light(frame_count, seed, width=320):
    """The light drifts in brightness and colour, and now and then jumps."""
    random, keys, index = np.random.default_rng(seed), [], 0
    while (index := index + int(random.choice([1, 5, 60, 300]))) < frame_count:
        keys.append(Light(index, random.uniform(0.4, 1.4), *random.uniform(0.85, 1.15, 2).tolist()))
    return empty_scene(frame_count, seed, width, light=keys, camera=Camera(noise=4))


def weather(kind, frame_count=150, seed=0):
    """The frames of an empty scene in `rain`, under a `cloud`, with `leaves` that sway, or as the camera `turns`."""
    random = np.random.default_rng(seed)
    scene = empty_scene(frame_count, seed)
    if kind == "leaves":
        sway = [Wave(random.uniform(15, 40), x=random.uniform(2, 7), y=2, phase=40 * leaf) for leaf in range(12)]
        places = random.uniform(20, (140, 200), (12, 2)).tolist()
        look = {"width": 26, "height": 14, "colour": (30, 110, 30), "accent": (90, 170, 60)}
        scene = scene.replace(
            things=[Thing(x, y, waves=[wave], **look) for (x, y), wave in zip(places, sway, strict=True)]
        )
    if kind == "turns":
        camera = Camera(path=[Key(40, x=0), Key(frame_count - 40, x=(30, 100, 400)[seed % 3])], smooth=True)
        scene = scene.replace(things=[Thing(x=200, y=120)], camera=camera)
    y, x = np.indices((scene.height, scene.width))
    for frame in scene.frames():
        luma = frame.y.copy()
        if kind == "rain" and frame.index > 40:
            for left, top in random.integers(0, (scene.width, scene.height), (60, 2)).tolist():
                cv2.line(luma, (left, top), (left + 4, top + 30), 230, int(random.integers(1, 3)), cv2.LINE_AA)
        if kind == "cloud":
            shade = 0.45 * np.exp(-(((x + 260 - 4 * frame.index) / 70) ** 4) - ((y - 120) / 70) ** 4)
            luma = (luma * (1 - shade)).astype(np.uint8)
        planes = np.concatenate([plane.ravel() for plane in (luma, frame.u, frame.v)]).reshape(-1, scene.width)
        yield Frame.from_i420(planes, scene.width, scene.height, frame.index, frame.time_ns)


def busy_scene(count=8, frame_count=90):
    """At 640 × 480, that many balls of 40 pixels circle their own places."""
    things = [
        Thing(x=100 + 145 * (ball % 4), y=130 + 220 * (ball // 4), waves=[Wave(45, x=40), Wave(45, y=60, phase=90)])
        for ball in range(count)
    ]
    return Scene(things, frame_count) if count else empty_scene(frame_count, width=640)
