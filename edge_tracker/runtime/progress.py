"""A progress bar on a terminal, drawn by its own thread so that a paused terminal cannot stall the loop."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from edge_tracker.runtime.loop import Loop

REDRAW_S = 0.1


@contextmanager
def progress_bar(loop: Loop, wanted: bool = True) -> Iterator[None]:
    if not (wanted and os.isatty(2)):
        yield
        return
    from tqdm import tqdm

    done = threading.Event()

    def draw() -> None:
        with tqdm(total=loop.source.frame_count, unit=" frames", leave=False, mininterval=0, miniters=0) as bar:
            while not done.wait(REDRAW_S):
                bar.update(loop.meter.frames + loop.meter.frames_dropped - bar.n)

    thread = threading.Thread(target=draw, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(REDRAW_S)
