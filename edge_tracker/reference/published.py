"""The options and rules that the two published methods, `histogram` and `scale-space`, have in common."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from edge_tracker.frame import Frame
from edge_tracker.reference.appearance import likelihoods
from edge_tracker.reference.presence import Rules, should_search
from edge_tracker.reference.search import colour_peaks, proposals
from edge_tracker.reference.target import TRACKING, Place, Record, place_of

Options: TypeAlias = Mapping[str, Any]

SMALL_STEP = 1 / 64  # a climb ends on a step below this, in half-sizes
TILE_BOXES = 1
RULES = Rules(faint=0.15, keep=0.3, claim=0.4, distant=0.7, patience=4, confirmations=3, momentum=0.5)


class Match(NamedTuple):
    place: Place
    confidence: float
    rho: float
    colour_rho: float


def should_learn(target: Record, options: Options, rho: float) -> bool:
    """The model has aged, but what is seen is still the target, and not something that hides it."""
    return target.state == TRACKING and options["update_above"] <= rho < options["update_below"]


def look_alikes(state: Record, frame: Frame, locate: Callable[[Place], Match]) -> list[Place]:
    """The places in the frame that would pass for the target."""
    matches = map(locate, colour_peaks(likelihoods(state.colour), frame, place_of(state.target), 0))
    return [match.place for match in matches if match.confidence >= RULES.distant]


def search_if_lost(state: Record, frame: Frame, best: Match, locate: Callable[[Place], Match]) -> Match:
    """A convincing match elsewhere takes the place of the best so far."""
    if should_search(state.target, RULES, best.confidence):
        for other in map(locate, proposals(likelihoods(state.colour), state.target, TILE_BOXES, frame)):
            if other.confidence > max(best.confidence, RULES.distant):
                best = other
    return best
