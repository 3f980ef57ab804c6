"""A thing drawn at its exact sub-pixel pose, with soft edges and motion blur."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Pixels
from edge_tracker.simulator.motion import Pose
from edge_tracker.simulator.numbers import ONE, PI_Q30, Integers, clamp
from edge_tracker.simulator.picture import halved, planes_of

OPAQUE = 1 << 12


class Region(NamedTuple):
    """A rectangle of pixels. Its edges are even, so that it holds whole chroma samples."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def shared_with(self, other: "Region") -> "Region | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Region(left, top, right, bottom) if left < right and top < bottom else None

    def within(self, outer: "Region") -> tuple[slice, slice]:
        """The slices that pick this region from an array that covers `outer`."""
        rows = slice(self.top - outer.top, self.bottom - outer.top)
        return rows, slice(self.left - outer.left, self.right - outer.left)


class Sprite(NamedTuple):
    region: Region
    luma_q12: Integers
    """The layers are the coverage (alpha), and Y multiplied by it."""
    chroma_q12: Integers
    """The layers are the coverage, and U and V multiplied by it, at half the size."""
    whole_q12: int
    """This is the summed coverage of the whole thing, including any part outside the frame."""

    @property
    def coverage_q12(self) -> Integers:
        return self.luma_q12[0]

    def draw_onto(self, buffer: Pixels) -> None:
        left, top, right, bottom = self.region
        y, u, v = planes_of(buffer)
        _blend(y[top:bottom, left:right], *self.luma_q12)
        for plane, colour_q12 in zip((u, v), self.chroma_q12[1:], strict=True):
            _blend(plane[top // 2 : bottom // 2, left // 2 : right // 2], self.chroma_q12[0], colour_q12)


def draw_sprite(shape: str, skin: Pixels, poses: Sequence[Pose], view: Region) -> Sprite | None:
    """Draw the thing at each pose and average them, which blurs its motion. Give None if it is out of view."""
    regions = [_region(pose, shape) for pose in poses]
    lefts, tops, rights, bottoms = zip(*regions, strict=True)
    whole = Region(min(lefts), min(tops), max(rights), max(bottoms))
    region = whole.shared_with(view)
    if region is None:
        return None
    layers_q12 = np.zeros((4, *region.shape), np.int32)
    for pose, own_region in zip(poses, regions, strict=True):
        if seen := own_region.shared_with(view):
            layers_q12[:, *seen.within(region)] += _layers(shape, skin, pose, seen)
    if len(poses) > 1:
        layers_q12 //= len(poses)
    whole_q12 = int(layers_q12[0].sum(dtype=np.int64)) if region == whole else _area_q12(poses[len(poses) // 2], shape)
    return Sprite(region, layers_q12[:2], halved(layers_q12[[0, 2, 3]]), whole_q12)


def _blend(plane: Pixels, coverage_q12: Integers, colour_q12: Integers) -> None:
    plane[:] = np.minimum(plane * (OPAQUE - coverage_q12) + colour_q12 + OPAQUE // 2 >> 12, 255)


def _region(pose: Pose, shape: str) -> Region:
    # A soft edge reaches half a pixel out along an ellipse's short axis, and in proportion along its long one.
    short, long = sorted((pose.half_width, pose.half_height))
    margin_q16 = ONE // 2 + (ONE * long // (2 * short) if shape == "ellipse" else 0)
    across, down = (reach + margin_q16 for reach in pose.half_extent_q16(shape))
    left, top, right, bottom = (edge >> 17 for edge in (pose.x - across, pose.y - down, pose.x + across, pose.y + down))
    return Region(2 * left, 2 * top, 2 * right + 2, 2 * bottom + 2)


def _area_q12(pose: Pose, shape: str) -> int:
    return pose.half_width * pose.half_height * (4 << 30 if shape == "rectangle" else PI_Q30) >> 50


def _layers(shape: str, skin: Pixels, pose: Pose, region: Region) -> Integers:
    """Give the coverage, and Y, U and V multiplied by it. Distances stay below 2**30, so products fit 64 bits."""
    right_q16 = np.arange(region.left, region.right, dtype=np.int64) * ONE + (ONE // 2 - pose.x)
    down_q16 = np.arange(region.top, region.bottom, dtype=np.int64)[:, None] * ONE + (ONE // 2 - pose.y)
    # Rotate the offsets into the thing's axes. An upright thing keeps one row and one column, which is much quicker.
    if (pose.cosine, pose.sine) != (ONE, 0):
        right_q16, down_q16 = (
            right_q16 * pose.cosine + down_q16 * pose.sine >> 16,
            down_q16 * pose.cosine - right_q16 * pose.sine >> 16,
        )
    across_q16, along_q16 = (right_q16 << 16) // pose.half_width, (down_q16 << 16) // pose.half_height
    if shape == "rectangle":
        depths_q16 = pose.half_width - abs(right_q16), pose.half_height - abs(down_q16)
        coverage_q12 = _slanted_edge_q12(depths_q16[0], pose) * _slanted_edge_q12(depths_q16[1], pose) >> 12
    else:
        depth_q16 = (ONE - _radius_q16(across_q16, along_q16)) * min(pose.half_width, pose.half_height) >> 16
        coverage_q12 = _edge_q12(depth_q16)
    return np.concatenate([coverage_q12[None], _sampled(skin, across_q16, along_q16) * coverage_q12 + 128 >> 8])


def _edge_q12(depth_q16: Integers) -> Integers:
    """Give the share of a pixel that is covered when its centre lies this far inside an edge."""
    return clamp(depth_q16 + ONE // 2 >> 4, 0, OPAQUE).astype(np.int32)


def _slanted_edge_q12(depth_q16: Integers, pose: Pose) -> Integers:
    """Give a pixel's coverage by a straight edge at the pose's angle. Near a corner, it cuts off a triangle."""
    short_q16, long_q16 = sorted((abs(pose.cosine), abs(pose.sine)))
    if short_q16 == 0:
        return _edge_q12(depth_q16)
    swept_q16 = clamp(depth_q16 + (long_q16 + short_q16) // 2, 0, long_q16 + short_q16)
    entering_q16, leaving_q16 = np.maximum(short_q16 - swept_q16, 0), np.maximum(swept_q16 - long_q16, 0)
    area_q32 = short_q16 * (2 * swept_q16 - short_q16) + entering_q16**2 - leaving_q16**2
    return ((area_q32 << 11) // (short_q16 * long_q16)).astype(np.int32)


def _radius_q16(across_q16: Integers, along_q16: Integers) -> Integers:
    """Take two Newton steps from 1. The root is accurate near the rim, and tells inside from outside elsewhere."""
    across_q16, along_q16 = (np.minimum(abs(offset_q16), 4 * ONE) for offset_q16 in (across_q16, along_q16))
    square_q32 = across_q16 * across_q16 + along_q16 * along_q16
    radius_q16 = (square_q32 >> 16) + ONE >> 1
    return radius_q16 + square_q32 // radius_q16 >> 1


def _sampled(skin: Pixels, across_q16: Integers, along_q16: Integers) -> Integers:
    """Sample Y, U and V bilinearly, in Q8. The offsets -1 and 1 are the edges of the thing's texture."""
    _, rows, columns = skin.shape
    if rows == columns == 2:
        return skin[:, :1, :1].astype(np.int32) << 8
    column_q8, row_q8 = (
        clamp(((offset_q16 + ONE) * count >> 9) - 128, 0, (count - 1) * 256 - 1).astype(np.int32)
        for offset_q16, count in ((across_q16, columns), (along_q16, rows))
    )
    first = (row_q8 >> 8) * columns + (column_q8 >> 8)
    right_q8, down_q8 = column_q8 & 255, row_q8 & 255
    texels = skin.reshape(3, -1)
    upper, lower = (
        texels.take(first + start, axis=1) * (256 - right_q8) + texels.take(first + start + 1, axis=1) * right_q8
        for start in (0, columns)
    )
    return upper * (256 - down_q8) + lower * down_q8 >> 8
