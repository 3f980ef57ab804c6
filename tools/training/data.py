"""Reads training data as tiles: YUV pictures that are stretched so that an object's box is a square in the middle."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import StorageError
from edge_tracker.sources.folders import list_clips
from edge_tracker.sources.opening import open_source
from edge_tracker.storage.ground_truth import read_ground_truth
from edge_tracker.track import Box

Image = NDArray[Any]  # Its channels are Y, U, V and opacity.

STILL_SIDE, STILL_BOX, SHEET_COLUMNS = 128, 32, 16
CUT_OUT_SIDE = 48
FRAME_SIDE, FRAME_BOX = 240, 40
MOST_FRAMES = 120  # A track gives at most this many tiles, evenly spread.
SMALLEST_SIDE = 6  # pixels
BGR_TO_YUV = np.array([[25.064, 129.057, 65.738], [112.439, -74.494, -37.945], [-18.285, -94.154, 112.439]]) / 256


class Tile(NamedTuple):
    image: Image
    box_side: float  # The box is this many of the tile's pixels wide and high.
    aspect: float  # This is the box's true width over its height.
    in_picture: float = 1  # The rest of the surround repeats the photograph's edge.


class Data(NamedTuple):
    stills: list[Tile]
    cut_outs: list[Tile]
    tracks: list[list[list[Tile]]]  # Each clip has a list of tiles for each of its targets.


def read_data(still_folders: list[Path], clip_folders: list[Path]) -> Data:
    data = Data([], [], [])
    for folder in still_folders:
        for still, cut_out in _read_stills(folder):
            data.stills.append(still)
            data.cut_outs.extend([cut_out] if cut_out else [])
    for folder in clip_folders:
        tracks = [tracks for clip in list_clips(folder) if (tracks := _read_tracks(clip))]
        if not tracks:
            raise StorageError(f"{folder} holds no clip with ground truth, such as a video beside groundtruth.txt")
        data.tracks.extend(tracks)
    return data


def _read_stills(folder: Path) -> Iterator[tuple[Tile, Tile | None]]:
    """Each object in its photograph, and alone if it has a mask."""
    try:
        rows = list(csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"))
    except OSError as error:
        raise StorageError(f"cannot read {folder / 'index.tsv'}: {error.strerror}") from None
    margin = (STILL_SIDE - CUT_OUT_SIDE) // 2
    for number, row in enumerate(rows):
        sheet_number, place = divmod(number, SHEET_COLUMNS**2)
        if place == 0:
            sheet = _as_yuv(_read_image(folder / f"{sheet_number:03}.webp"))
            masks = folder / f"{sheet_number:03}.mask.png"
            opacity = _read_image(masks)[:, :, 0] if masks.exists() else np.zeros_like(sheet[:, :, 0])
        top, left = (STILL_SIDE * index for index in divmod(place, SHEET_COLUMNS))
        area = np.s_[top : top + STILL_SIDE, left : left + STILL_SIDE]
        still = Tile(sheet[area].copy(), STILL_BOX, float(row["aspect"]), float(row["in_picture"]))
        cut_out = np.dstack([still.image[:, :, :3], opacity[area]])[margin:-margin, margin:-margin].copy()
        has_mask = row["has_mask"] == "1" and (cut_out[:, :, 3] > 127).sum() > 4 * STILL_BOX
        yield still, still._replace(image=cut_out) if has_mask else None


def _read_tracks(clip: Path) -> list[list[Tile]]:
    """A clip with several targets has one `groundtruth_N.txt` for each."""
    with open_source(SourceSettings(str(clip))) as source:
        truths = [read_ground_truth(path) for path in sorted(clip.glob("groundtruth_[0-9]*.txt"))]
        wanted = [_spread_boxes(truth) for truth in truths or [list(source.truth or [])]]
        tracks: list[list[Tile]] = [[] for _ in wanted]
        for frame in source if any(wanted) else ():
            if any(frame.index in boxes for boxes in wanted):
                image = _as_yuv(frame.to_bgr())
                for track, boxes in zip(tracks, wanted, strict=True):
                    track.extend([_frame_tile(image, boxes[frame.index])] if frame.index in boxes else [])
    return [track for track in tracks if len(track) > 1]


def _spread_boxes(truth: list[Box | None]) -> dict[int, Box]:
    seen = [(index, box) for index, box in enumerate(truth) if box and min(box[2:]) >= SMALLEST_SIDE]
    return dict(seen[:: len(seen) // MOST_FRAMES + 1])


def _frame_tile(image: Image, box: Box) -> Tile:
    """The tile is drawn at twice its size and then halved, so that a large target does not alias."""
    pitch = np.array(box[2:]) / (2 * FRAME_BOX)
    matrix = np.column_stack([np.diag(pitch), np.array(box.centre) - 0.5 - pitch * (FRAME_SIDE - 0.5)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    double = cv2.warpAffine(image, matrix, (2 * FRAME_SIDE,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return Tile(cv2.resize(double, (FRAME_SIDE,) * 2, interpolation=cv2.INTER_AREA), FRAME_BOX, box[2] / box[3])


def _read_image(path: Path) -> Image:
    image = cv2.imread(str(path))
    if image is None:
        raise StorageError(f"cannot read {path} as an image")
    return image


def _as_yuv(bgr: Image) -> Image:
    """The levels are those of BT.601 video, as in a camera's frames. The picture is opaque."""
    return cv2.cvtColor(cv2.transform(bgr, np.column_stack([BGR_TO_YUV, [16, 128, 128]])), cv2.COLOR_BGR2BGRA)
