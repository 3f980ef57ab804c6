"""What the networks are asked to learn from each kind of example."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from edge_tracker.parameters.architecture import (
    BOX_OUTPUT,
    BOX_OUTPUT_SCALE,
    IDENTITY,
    PLACES,
    PLACES_PER_BOX,
    PRESENCE,
    TAP_BOX_OUTPUT,
    TAP_SCORE,
)
from tools.training.example import Holds

_ALONG = (torch.arange(PLACES) - PLACES // 2) / PLACES_PER_BOX
ANCHORS = torch.nn.functional.pad(torch.cartesian_prod(_ALONG, _ALONG).flip(1), (0, 2))
NEAR, FAR = 0.3, 0.42  # Places between these distances from the target, in boxes, may score as they like.
KINDS = int(Holds.TARGET), int(Holds.OTHER_OBJECT), int(Holds.TAPPED_OBJECT), int(Holds.RECENT_OBJECT)
LOCATING_SHARES = {"box": 2.9, "presence": 0.8, "identity": 0.55, "tap box": 0.25, "tap score": 0.25}
DESCRIBING_SHARES = {"own rivals": 0.5, "all rivals": 0.5}
TEMPERATURE = 0.06
OWN_SCENE_LOGIT = 2  # The impostor from a target's own scene counts for more than a stranger.


def locating_losses(outputs: Tensor, spots: Tensor, holds: Tensor) -> Tensor:
    """One loss for each of `LOCATING_SHARES`.

    Presence is the overlap that a place's box will have with the target. Another object in the target's stead may
    score any presence, since a target that has turned looks much the same; it is identity that must tell them apart.
    The thing that was lately followed is present even if it no longer resembles the first template, and may score any
    identity.
    """
    outputs, spots = outputs.flatten(1, 2), spots[:, None]
    is_target, is_other, is_tap, is_recent = ((holds == kind)[:, None] for kind in KINDS)
    distance = (ANCHORS[:, :2] - spots[..., :2]).square().sum(2).sqrt()
    is_near, is_far = distance < NEAR, distance > FAR

    boxes = ANCHORS + outputs[..., BOX_OUTPUT : BOX_OUTPUT + 4] * BOX_OUTPUT_SCALE
    overlap = _overlap(boxes, spots)
    closeness = (-0.5 * (distance / 0.24).square()).exp() * (is_target + 0.6 * is_recent + 0.2 * is_other)
    box = _mean(1 - overlap + 2 * (boxes - spots).abs().mean(2), closeness)

    is_present = is_target | is_recent
    found = (is_near & is_present).float()
    judged = (is_far | (is_near & is_present) | ~(is_present | is_other)) & ~is_tap
    presence = binary_cross_entropy_with_logits(outputs[..., PRESENCE], found * overlap.detach(), reduction="none")
    identity = binary_cross_entropy_with_logits(outputs[..., IDENTITY], found, reduction="none")
    identity_weight = (is_far | (is_near & is_target) | ~is_present) * ~is_tap * (1 + 2 * (is_near & ~is_present))
    count = found.sum().clamp(min=1)

    middle = outputs[:, PLACES**2 // 2, None]
    tap_boxes = middle[..., TAP_BOX_OUTPUT : TAP_BOX_OUTPUT + 4] * BOX_OUTPUT_SCALE
    tap_overlap, fits = _overlap(tap_boxes, spots), (-0.5 * (spots[..., 2:].mean(2) / 0.6).square()).exp()
    tap_box = _mean(1 - tap_overlap + (tap_boxes - spots).abs().mean(2), is_tap * fits)
    # A window that the object nearly fills as expected should outscore one that is far too large or small for it.
    tap_score = binary_cross_entropy_with_logits(middle[..., TAP_SCORE], tap_overlap.detach() * fits, reduction="none")
    scores = (presence * judged).sum() / count, (identity * identity_weight).sum() / count
    return torch.stack([box, *scores, tap_box, _mean(tap_score, is_tap.float())])


def describing_losses(descriptors: Tensor, subjects: Tensor) -> Tensor:
    """One loss for each of `DESCRIBING_SHARES`. The descriptors are by picture of a triplet, and then by triplet.

    Two views of a target must be closer than either is to its rivals, which are all other things in the batch. They
    must also be closer than other targets are to their rivals, so that one threshold serves all targets.
    """
    first, later, impostor = descriptors
    is_same = (subjects[:, None] == subjects).repeat(1, 2)
    logits = []
    for view, other in (first, later), (later, first):
        strangers = (view @ torch.cat([other, impostor]).T / TEMPERATURE).masked_fill(is_same, -1 / TEMPERATURE)
        own = (view * impostor).sum(1) / TEMPERATURE + OWN_SCENE_LOGIT
        logits.append(torch.logaddexp(strangers.logsumexp(1), own))
    rivals, pairs = torch.stack(logits), (first * later).sum(1) / TEMPERATURE
    usual_rival = rivals.logsumexp((0, 1)) - math.log(rivals.numel())
    return torch.stack([softplus(rivals - pairs).mean(), softplus(usual_rival - pairs).mean()])


def _overlap(first: Tensor, second: Tensor) -> Tensor:
    first_sides, second_sides = first[..., 2:].clamp(-3, 3).exp(), second[..., 2:].exp()
    high = torch.minimum(first[..., :2] + first_sides / 2, second[..., :2] + second_sides / 2)
    low = torch.maximum(first[..., :2] - first_sides / 2, second[..., :2] - second_sides / 2)
    shared = _area((high - low).clamp(min=0))
    return shared / (_area(first_sides) + _area(second_sides) - shared)


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
