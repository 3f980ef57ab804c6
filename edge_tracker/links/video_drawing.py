"""Draw records on a frame, for people to look at."""

from collections.abc import Sequence

import cv2

from edge_tracker.frame import Frame, Pixels
from edge_tracker.track import Record, State

_BGR = {State.TRACKING: (80, 220, 60), State.COASTING: (0, 190, 255), State.LOST: (70, 70, 255)}
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_FRACTION_BITS = 4


def annotated(frame: Frame, records: Sequence[Record]) -> Pixels:
    image = frame.to_bgr()
    scale = max(1.0, frame.height / 480)
    captions = [(f"frame {frame.index}", _WHITE)]
    for record in records:
        colour = _BGR.get(record.state, _WHITE)
        label = str(record.state) if record.id is None else f"{record.id} {record.state} {record.confidence:.2f}"
        if record.x is None or record.y is None or record.w is None or record.h is None:
            captions.append((label, colour))
            continue
        corners = record.x, record.y, record.x + record.w, record.y + record.h
        # OpenCV counts from the centre of the first pixel, and records from its corner.
        left, top, right, bottom = (round((edge - 0.5) * (1 << _FRACTION_BITS)) for edge in corners)
        cv2.rectangle(image, (left, top), (right, bottom), colour, round(2 * scale), cv2.LINE_AA, _FRACTION_BITS)
        _write(image, label, record.x, record.y - 7 * scale, colour, scale)
    for row, (caption, colour) in enumerate(captions, 1):
        _write(image, caption, 4 * scale, 18 * scale * row, colour, scale)
    return image


def _write(image: Pixels, text: str, x: float, baseline: float, colour: tuple[int, int, int], scale: float) -> None:
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.45 * scale
    (width, height), descent = cv2.getTextSize(text, *font, round(scale))
    left = max(0, min(round(x), image.shape[1] - width))
    bottom = max(height + 1, min(round(baseline), image.shape[0] - descent))
    cv2.rectangle(image, (left - 1, bottom - height - 1), (left + width + 1, bottom + descent), _BLACK, cv2.FILLED)
    cv2.putText(image, text, (left, bottom), *font, colour, round(scale), cv2.LINE_AA)
