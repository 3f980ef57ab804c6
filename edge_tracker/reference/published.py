"""The options and rules that the two published methods, `histogram` and `scale-space`, have in common."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import CONFIRMATIONS, PUBLISHED_PATIENCE, PUBLISHED_RULES
from edge_tracker.reference.appearance import likelihoods
from edge_tracker.reference.presence import Rules, should_search
from edge_tracker.reference.search import colour_peaks, proposals
from edge_tracker.reference.target import TRACKING, Place, Struct, place_of

Options: TypeAlias = Mapping[str, Any]

TILE_BOXES = 1
RULES = Rules(patience=PUBLISHED_PATIENCE, confirmations=CONFIRMATIONS, **PUBLISHED_RULES)


class Match(NamedTuple):
    place: Place
    confidence: float
    rho: float
    colour_rho: float


def should_learn(target: Struct, options: Options, rho: float) -> bool:
    """The model has aged, but what is seen is still the target, and not something that hides it."""
    return target.state == TRACKING and options["update_above"] <= rho < options["update_below"]


def look_alikes(state: Struct, frame: Frame, locate: Callable[[Place], Match]) -> list[Place]:
    """The places in the frame that would pass for the target."""
    matches = map(locate, colour_peaks(likelihoods(state.colour), frame, place_of(state.target), 0))
    return [match.place for match in matches if match.confidence >= RULES.candidate_threshold]


def search_if_lost(state: Struct, frame: Frame, best: Match, locate: Callable[[Place], Match]) -> Match:
    """A convincing match elsewhere takes the place of the best so far."""
    if should_search(state.target, RULES, best.confidence):
        for other in map(locate, proposals(likelihoods(state.colour), state.target, TILE_BOXES, frame)):
            if other.confidence > max(best.confidence, RULES.candidate_threshold):
                best = other
    return best
