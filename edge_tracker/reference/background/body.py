"""Mean shift on the foreground, with an elliptical kernel that takes its scale and slant from the second moments."""

import math
from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import background as tuning
from edge_tracker.reference.background.grid import Ellipse, View
from edge_tracker.reference.target import Floats, Model, Struct, extent

SMALLEST_BOX = 2


class Measures(NamedTuple):
    """What lies under the kernel."""

    area: float
    contrast: float
    luma: float
    luma_spread: float
    hidden: float
    touches: bool
    centre: Floats
    covariance: Floats


def climb(body: Struct, model: Model, view: View, slot: int, start: Ellipse, frame: Frame) -> tuple[Ellipse, Measures]:
    """Move and shape the ellipse until it rests. While it touches another target, it may only move and turn."""
    stride = math.ceil(start.size.max() * tuning.REACH**0.5 / (tuning.WINDOW_SAMPLES * view.cell))
    pitch = stride * view.cell
    first = np.outer(start.size, start.size) / 16 * [[1, start.slant], [start.slant, 1]]
    least, most = first.trace() / tuning.MOST_GROWTH, first.trace() * tuning.MOST_GROWTH
    if body.frames == tuning.YOUNG_FRAMES:
        most = min(max((body.span * tuning.MOST_SWELLING / 4) ** 2, least), most)
    ellipse = start
    for _ in range(tuning.ROUNDS):
        measures = weigh(body, model, view, slot, ellipse, stride)
        if not measures.area:
            break
        covariance = measures.covariance
        if measures.touches:
            scale = np.linalg.norm(_stretch(first)) / (np.linalg.norm(_stretch(covariance)) or math.inf)
            covariance = np.eye(2) * first.trace() / 2 + scale * _stretch(covariance)
        else:
            covariance = covariance * np.clip(covariance.trace(), least, most) / covariance.trace()
        deviations = np.sqrt(covariance.diagonal().clip(0))
        last, ellipse = ellipse, Ellipse(
            np.clip(measures.centre, 0, extent(frame)),
            np.clip(4 * deviations, max(pitch, SMALLEST_BOX), extent(frame)),
            float(np.clip(covariance[0, 1] / (deviations.prod() or math.inf), -tuning.MOST_SLANT, tuning.MOST_SLANT)),
        )  # fmt: skip
        if max(*abs(ellipse.centre - last.centre), *abs(ellipse.size - last.size) / 4) < tuning.SMALL_STEP * pitch:
            break
    return ellipse, measures


def weigh(body: Struct, model: Model, view: View, slot: int, at: Ellipse, stride: int) -> Measures:
    """The moments of the target's weights under the kernel, on every `stride`th cell."""
    window = view.span(at.centre, at.size * tuning.REACH**0.5)
    rows, columns = (slice(-(-span.start // stride) * stride, span.stop, stride) for span in window)
    y, x = np.meshgrid(np.r_[rows], np.r_[columns], indexing="ij")
    places = (np.stack([x.ravel(), y.ravel()]) + 0.5) * view.cell
    excess, luma, behind = (
        grid[rows, columns].ravel() for grid in (view.excess, view.samples[0], view.grids(model)[0][0])
    )
    distance, unlike = _distance(places, at), abs(luma - body.luma)
    is_ghost = unlike > abs(behind - body.luma) + 3 * body.luma_spread
    weights = np.clip(2 * excess / max(body.contrast, 1) - 0.5, 0, 1) * ((distance < tuning.REACH) & ~is_ghost)
    kernel = (tuning.REACH - distance) / (tuning.REACH - tuning.FLAT_REACH)
    hidden, touches = np.zeros(len(weights), bool), False
    for other, near in view.bodies.items():
        if other != slot and (abs(near.centre - at.centre) < at.size + near.size).all():
            other_distance = _distance(places, near)
            touches |= bool((other_distance[weights > 0] < tuning.FLAT_REACH).any())
            hidden |= (other_distance < 1) & (other < slot or body.touching < tuning.DOUBT_FRAMES)
            kernel = np.where(other_distance < distance, (1 - distance) / tuning.OUTLINE_WIDTH + 0.5, kernel)
    weights *= kernel.clip(0, 1)
    shares, pitch = weights / (weights.sum() or 1), stride * view.cell
    offsets = places - (centre := places @ shares)[:, None]
    covariance = (offsets * shares) @ offsets.T + np.eye(2) * pitch**2 / 12
    means = excess @ shares, luma @ shares, unlike @ shares, hidden @ shares
    return Measures(weights.sum() * pitch**2, *means, touches, centre, covariance)


def _distance(places: Floats, ellipse: Ellipse) -> Floats:
    """The squared Mahalanobis distance, scaled to be 1 on the outline."""
    u, v = (places - ellipse.centre[:, None]) / (ellipse.size[:, None] / 2)
    return (u * u + v * v - 2 * ellipse.slant * u * v) / (1 - ellipse.slant**2)


def _stretch(covariance: Floats) -> Floats:
    """The part of a covariance that turns with the ellipse."""
    return covariance - np.eye(2) * covariance.trace() / 2
