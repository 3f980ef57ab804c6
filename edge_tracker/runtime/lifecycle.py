"""Start a loop's links, run it, and close everything in time, however it ends."""

import gc
import logging
import sys
import time

from edge_tracker.errors import LinkError
from edge_tracker.links.link import PATIENCE_S
from edge_tracker.links.log import ReaderLeft
from edge_tracker.runtime.loop import Loop
from edge_tracker.runtime.progress import progress_bar
from edge_tracker.runtime.signals import CLOSING_S, Interrupted, stop_on_signals
from edge_tracker.runtime.summary import Summary

logger = logging.getLogger(__name__)


def run_to_the_end(loop: Loop, show_progress: bool = True) -> Summary:
    """Run the loop, then close it and its source. A run on an unpaced source fails if an output lost anything."""
    reader_left = False
    with stop_on_signals(loop) as stop:
        started = time.monotonic()
        try:
            try:
                loop.start()
                # Everything loaded so far stays in use. A garbage collection that scanned it would take several frames.
                gc.collect()
                gc.freeze()
                started = time.monotonic()
                with progress_bar(loop, show_progress):
                    loop.run()
            finally:
                stop.may_interrupt = False
        except Interrupted:
            pass
        except ReaderLeft:
            reader_left = True
        finally:
            seconds = time.monotonic() - started
            problems = loop.close(CLOSING_S if loop.source.live or stop.received else PATIENCE_S)
            fault = sys.exception()
            fails = bool(problems) and not (loop.source.live or stop.received or fault)
            for problem in () if fails else problems:
                if problem != str(fault):
                    logger.warning("%s", problem)
    if fails:
        raise LinkError("; ".join(problems))
    return Summary(loop.statistics(), loop.meter.states, seconds, stop.received, reader_left)
