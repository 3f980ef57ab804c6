"""How two boxes lie to each other."""

Sides = tuple[float, float, float, float]  # These are x, y, w and h.


def shared_area(first: Sides, second: Sides) -> float:
    width = min(first[0] + first[2], second[0] + second[2]) - max(first[0], second[0])
    height = min(first[1] + first[3], second[1] + second[3]) - max(first[1], second[1])
    return width * height if width > 0 and height > 0 else 0.0


def overlap(first: Sides, second: Sides) -> float:
    """The intersection over the union."""
    shared = shared_area(first, second)
    return shared and shared / (first[2] * first[3] + second[2] * second[3] - shared)


def holds_centre(box: Sides, other: Sides) -> bool:
    x, y = other[0] + other[2] / 2 - box[0], other[1] + other[3] / 2 - box[1]
    return 0 <= x <= box[2] and 0 <= y <= box[3]


def grown(box: Sides, margin: float) -> Sides:
    return box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin
