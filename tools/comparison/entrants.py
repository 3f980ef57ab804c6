"""The trackers that can take part, by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from edge_tracker import Frame, Tracker
from tools.comparison.peers import PEERS, nanotrack

METHODS: dict[str, dict[str, Any]] = {
    "fused": {"method": "fused"},
    "histogram-colour": {"method": "histogram", "feature": "colour"},
    "histogram-gradient": {"method": "histogram", "feature": "gradient"},
    "scale-space": {"method": "scale-space"},
}
GROUPS = {
    "ours": list(METHODS),
    "bgr": [f"{name}-bgr" for name in METHODS],
    "float": [f"{name}-float" for name in METHODS],
    "peers": list(PEERS),
}
NANOTRACK = "NanoTrack"


class Entrant(NamedTuple):
    name: str
    create: Callable[[], Any]
    prepare: Callable[[Frame], Any]
    """Gives the tracker a fresh image in its own format, outside the timing."""


def all_entrants(nanotrack_models: tuple[Path, Path] | None) -> dict[str, Entrant]:
    entrants = []
    for name, options in METHODS.items():
        entrants += [
            Entrant(name, partial(Tracker, **options), Frame.copy),
            Entrant(f"{name}-bgr", partial(Tracker, **options), Frame.to_bgr),
            Entrant(f"{name}-float", partial(Tracker, arithmetic="float", **options), Frame.copy),
        ]
    entrants += [Entrant(name, create, Frame.to_bgr) for name, create in PEERS.items()]
    if nanotrack_models:
        entrants.append(Entrant(NANOTRACK, partial(nanotrack, *nanotrack_models), Frame.to_bgr))
    return {entrant.name: entrant for entrant in entrants}
