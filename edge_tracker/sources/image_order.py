"""Puts images in the order that their names stand for."""

import itertools
import re
from decimal import Decimal
from pathlib import Path

from edge_tracker.errors import SourceError

# Of three or more numbers in a row, as in 12.30.5.25, only the last two can be a decimal.
_NUMBER = re.compile(r"((?:(?<![^_= ])-)?(?:\d+[.,]\d+(?![.,]?\d)|\d+)(?:e-\d\d(?!\d))?)")
_THREE_NUMBERS = re.compile(r"\d[.,]\d+[.,]\d")


def in_order_of_value(paths: list[Path]) -> list[Path]:
    """`paths` are in natural order, which reads 0.25 as 0 and 25, and so puts it after 0.5."""
    keys = {path: _key(path) for path in paths}
    by_value = sorted(paths, key=keys.__getitem__)
    if by_value == paths:
        return paths
    numbers = [set(_NUMBER.findall(path.stem)) for path in paths]
    changing = set.union(*numbers) - set.intersection(*numbers)
    fractions = [digits for number in changing for digits in re.findall(r"[.,](\d+)", number)]
    values = [next((part for part in reversed(keys[path]) if isinstance(part, Decimal)), 0) for path in by_value]
    steps = [later - earlier for earlier, later in itertools.pairwise(values)]
    is_even = 0 < max(steps) <= 3 * min(steps)
    is_one_width = len(set(map(len, fractions))) <= 1
    # No counter is written 033 beside 1, and no decimal 1.10 beside 1.1.
    has_leading_zero = any(len(digits) > 1 and digits[0] == "0" for digits in fractions)
    has_twins = any(keys[a] == keys[b] and a.stem != b.stem for a, b in itertools.pairwise(by_value))
    has_trailing_zero = any(len(digits) > 1 and digits[-1] == "0" for digits in fractions)
    if has_trailing_zero and not has_leading_zero and all(_THREE_NUMBERS.search(path.stem) for path in paths):
        return paths  # These are dates or times of day.
    if not has_twins and (is_even or is_one_width or has_leading_zero):
        return by_value
    first, second = next((a, b) for a, b in zip(paths, by_value, strict=True) if a != b)
    raise SourceError(
        f"the names in {first.parent} can be read two ways: {first.name} comes before {second.name} if the digits "
        "after the mark count frames, and after it if they are decimals. Give them all the same number of digits"
    )


def _key(path: Path) -> list[str | Decimal]:
    parts = _NUMBER.split(path.stem.casefold())
    return [Decimal(part.replace(",", ".")) if place % 2 else part for place, part in enumerate(parts)]
