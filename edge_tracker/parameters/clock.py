"""The tracker's clock, which runs fast or slow so that every frame rate suits the same number formats."""

# At frame periods between these two, the clock keeps real time.
SHORTEST_PERIOD_NS = 5_000_000
LONGEST_PERIOD_NS = 10_000_000_000


def clock_speed(frame_rate: float) -> float:
    """The seconds on the tracker's clock in one real second: a whole number, or its inverse."""
    period_ns = round(1e9 / frame_rate)
    return -(-SHORTEST_PERIOD_NS // period_ns) / -(-period_ns // LONGEST_PERIOD_NS)
