"""The passes that a tracker makes over a folder of annotated clips, and the figures that come of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge_tracker.acquisition.tap import extent_at
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.folders import list_clips, open_folder
from edge_tracker.track import Box
from edge_tracker.validation.scores import Run, box_array, mean_of, overlaps

TESTS = "success", "four-way", "absence"
FOUR_WAYS = "forwards", "backwards", "from the middle", "every second frame"
ABSENCES = "cutaway", "cover", "long cover"
ABSENCE_LENGTH = 130
ABSENT = range(40, 70)
LONG_COVER_ROUNDS = 15  # Each plays the covered frames backwards and then forwards.
WHILE_ABSENT = slice(ABSENT.start, ABSENT.stop - ABSENCE_LENGTH)
RECOVERY = slice(-30, None)
COVER_SCALE = 1.5
# OTB has the same footage twice, with two targets: a cutaway from one to the other would change nothing.
REPEATED_FOOTAGE = {"Jogging-2"}


class Clip(NamedTuple):
    """The frames carry no times, so they count as consecutive in any order."""

    frames: Sequence[Frame]
    truth: Sequence[Box | None]

    def part(self, picked: slice) -> "Clip":
        """It starts at the first of the picked frames that has a true box."""
        truth = self.truth[picked]
        first = next((index for index, box in enumerate(truth) if box), len(truth))
        return Clip(self.frames[picked][first:], truth[first:])


class ClipSet:
    def __init__(self, folder: Path) -> None:
        self.lengths: dict[Path, int] = {}
        for path in sorted(filter(Path.is_dir, list_clips(folder)), key=lambda path: path.name):
            with open_folder(path) as source:
                if source.truth:
                    self.lengths[path] = len(source.truth)
        if not self.lengths:
            raise SourceError(f"{folder} holds no clips with ground truth")

    def passes(self, path: Path, tests: Collection[str]) -> Iterator[tuple[str, Clip]]:
        """Decodes the clip once, and holds all of it in memory unless only the absence tests are asked for."""
        whole = "success" in tests or "four-way" in tests
        absences = "absence" in tests and path in self._next_long_clip
        if not whole and not absences:
            return
        clip = read_clip(path, None if whole else ABSENCE_LENGTH)
        if whole:
            ways = four_ways(clip).items()
            yield from ways if "four-way" in tests else islice(ways, 1)
        if absences and clip.truth[0]:
            yield "cutaway", cutaway(clip, read_clip(self._next_long_clip[path], len(ABSENT)).frames)
            covered = cover(clip)
            yield "cover", covered
            yield "long cover", lengthened(covered)

    def tap_overlap(self) -> float:
        """The median overlap of a tap's box with the true one, for a tap on the middle of each clip's first box."""
        firsts = [(clip.frames[0], box) for path in self.lengths if (box := (clip := read_clip(path, 1)).truth[0])]
        tapped = box_array(extent_at(frame, box.centre) for frame, box in firsts)
        return float(np.median(overlaps(tapped, box_array(box for _, box in firsts))))

    @cached_property
    def _next_long_clip(self) -> dict[Path, Path]:
        paths = [path for path, length in self.lengths.items() if length >= ABSENCE_LENGTH]
        paths = [path for path in paths if path.name not in REPEATED_FOOTAGE]
        return dict(zip(paths, paths[1:] + paths[:1], strict=True)) if len(paths) > 1 else {}


def read_clip(path: Path, most_frames: int | None = None) -> Clip:
    with open_folder(path) as source:
        truth = source.truth or []
        frames = [Frame(frame.copy().planes) for frame in islice(source, min(len(truth), most_frames or len(truth)))]
        if source.ended_early:
            raise SourceError(source.ended_early)
        return Clip(frames, truth[: len(frames)])


def four_ways(clip: Clip) -> dict[str, Clip]:
    picks = slice(None), slice(None, None, -1), slice(len(clip.frames) // 2, None), slice(None, None, 2)
    return {name: part for name, pick in zip(FOUR_WAYS, picks, strict=True) if (part := clip.part(pick)).frames}


def cutaway(clip: Clip, elsewhere: Sequence[Frame]) -> Clip:
    size = clip.frames[0].width, clip.frames[0].height
    resized = (np.asarray(cv2.resize(frame.to_bgr(), size), np.uint8) for frame in elsewhere[: len(ABSENT)])
    return _with_absence(clip, [Frame.from_image(image) for image in resized])


def cover(clip: Clip) -> Clip:
    return _with_absence(clip, [_covered(clip.frames[index], clip.truth[index]) for index in ABSENT])


def lengthened(covered: Clip) -> Clip:
    """The absence lasts for 900 frames more."""
    hidden = list(covered.frames[ABSENT.start : ABSENT.stop])
    more = (hidden[::-1] + hidden) * LONG_COVER_ROUNDS
    return Clip(
        [*covered.frames[: ABSENT.stop], *more, *covered.frames[ABSENT.stop :]],
        [*covered.truth[: ABSENT.stop], *[None] * len(more), *covered.truth[ABSENT.stop :]],
    )


def figures(runs: Mapping[str, Sequence[Run]]) -> dict[str, float]:
    """Means over clips, given each pass's runs. A figure whose passes were not made is left out."""
    forwards = runs.get("forwards", ())
    found = {
        "success": mean_of(run.success() for run in forwards),
        "precision": mean_of(run.precision() for run in forwards),
        "astray": mean_of(run.astray() for run in forwards),
    }
    if all(runs.get(way) for way in FOUR_WAYS):
        found["four-way"] = mean_of(mean_of(run.success() for run in runs[way]) for way in FOUR_WAYS)
    for absence in ABSENCES:
        changed = runs.get(absence, ())
        found[f"{absence} false claims"] = mean_of(float(run.tracking[WHILE_ABSENT].mean()) for run in changed)
        found[f"{absence} recovered"] = mean_of(float(run.held[RECOVERY].mean() >= 0.5) for run in changed)
        found[f"{absence} true claims"] = mean_of(run.true_claims() for run in changed)
    return {name: figure for name, figure in found.items() if figure is not None}


def _with_absence(clip: Clip, changed: Sequence[Frame]) -> Clip:
    before, after = slice(ABSENT.start), slice(ABSENT.stop, ABSENCE_LENGTH)
    return Clip(
        [*clip.frames[before], *changed, *clip.frames[after]],
        [*clip.truth[before], *[None] * len(ABSENT), *clip.truth[after]],
    )


def _covered(frame: Frame, box: Box | None) -> Frame:
    """Where the patch beside the box runs off the frame, the edge column stands in."""
    if box is None:
        return frame
    image, (x, y) = frame.to_bgr(), box.centre
    width, height = box.w * COVER_SCALE, box.h * COVER_SCALE
    rows = slice(max(round(y - height / 2), 0), max(round(y + height / 2), 0))
    columns = np.arange(max(round(x - width / 2), 0), min(round(x + width / 2), frame.width))
    beside = columns + (len(columns) if x < frame.width / 2 else -len(columns))
    image[rows, columns] = image[rows, beside.clip(0, frame.width - 1)]
    return Frame.from_image(image)
