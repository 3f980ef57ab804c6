"""Times for a bare video, from the .pts file that rpicam-vid and picamera2 save beside it."""

import math
from array import array
from collections.abc import Sequence
from pathlib import Path

from edge_tracker.errors import SourceError


def times_beside(video: Path) -> Sequence[int]:
    """In nanoseconds from the first frame. Empty where there is no such file."""
    names = (stem + suffix for stem in (video.stem, video.name) for suffix in (".pts", ".PTS"))
    path = next((video.with_name(name) for name in names if video.with_name(name).is_file()), None)
    if path is None:
        return ()
    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    times_ms = array("d")
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#") or (not times_ms and line[0].isalpha()):
            continue
        try:
            time_ms = float(line.replace(",", "."))
        except ValueError:
            time_ms = math.nan
        # A recorder that is killed leaves part of its last line.
        is_later = abs(time_ms) < 4e12 and (not times_ms or time_ms > times_ms[-1])
        if is_later:
            times_ms.append(time_ms)
        elif number < len(lines):
            raise SourceError(f"{path}, line {number}: each line must be a later time, in milliseconds")
    return array("q", (round((time_ms - times_ms[0]) * 1e6) for time_ms in times_ms))
