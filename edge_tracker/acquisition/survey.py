"""Look through a file before its run begins, so that the background model knows what the scene looks like empty."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from edge_tracker.config.source import SourceSettings
from edge_tracker.engines.background import Background
from edge_tracker.engines.priming import prime
from edge_tracker.errors import SourceError
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.source import Source

MOST_FRAMES = 1800


def survey(background: Background, source: Source, settings: SourceSettings) -> None:
    """A live source has no frames ahead, and a pipe cannot be read twice. A file's faults are left for the run."""
    background.warm_up()
    name = settings.name or ""
    if not source.live and (name.startswith("sim:") or Path(name).is_file() or Path(name).is_dir()):
        with suppress(SourceError), open_source(settings) as again:
            background.priming = prime(background, islice(again, MOST_FRAMES))
