"""Reads lines of CSV a column at a time, several times as fast as `np.loadtxt`, which also takes no empty number."""

import functools
from collections.abc import Callable

import numpy as np

# Up to 15 digits give the same bits as `float`. More are right to within a few of the last bits.
LONGEST_NUMBER = 22
LONGEST_TEXT = 256
_POWERS_OF_TEN = np.array([10**power for power in range(LONGEST_NUMBER + 1)], float)
_LINE_BREAK, _QUOTE, _MINUS, _ZERO = b'\n"-0'


class Cells:
    """Each line must end in a line break and have `width` cells. Otherwise this raises `ValueError`."""

    def __init__(self, lines: bytes, separator: str, width: int) -> None:
        self._bytes, self._padded = lines, lines + bytes(LONGEST_TEXT)
        self._codes = codes = np.frombuffer(lines, np.uint8)
        is_break = codes == _LINE_BREAK
        is_edge = is_break | (codes == ord(separator))
        if _QUOTE in self._bytes:
            is_edge &= _is_outside_quotes(codes)
        edges = np.flatnonzero(is_edge)
        self.rows = int(np.count_nonzero(is_break))
        if len(edges) != self.rows * width or not is_break[edges[width - 1 :: width]].all():
            raise ValueError("a line has another number of cells")
        self._ends = edges.reshape(self.rows, width).T

    def numbers(self, column: int, decimal_mark: str, read: Callable[[str], float]) -> np.ndarray:
        """An empty cell is NaN. `read` is for any other that is not a plain decimal, such as one with an exponent."""
        starts, lengths = whole_cells = self._spans(column)
        if self._codes[starts[0]] == _QUOTE:
            is_quoted = (self._codes[starts] == _QUOTE) & (self._codes[starts + lengths - 1] == _QUOTE)
            starts, lengths = starts + is_quoted, lengths - 2 * is_quoted
        letters = self._letters(starts, lengths, LONGEST_NUMBER)
        digits = letters - np.uint8(_ZERO)
        is_digit, is_mark = (digits < 10).view(np.uint8), (letters == ord(decimal_mark)).view(np.uint8)
        marks, decimals = np.zeros((2, self.rows), np.uint8)
        for place in range(len(letters)):
            marks += is_mark[place]
            decimals += is_digit[place] & marks
        count = is_digit.sum(axis=0, dtype=np.uint8)
        values = _whole_numbers(digits * is_digit, is_digit * np.uint8(9) + np.uint8(1))
        values /= _POWERS_OF_TEN.take(decimals)
        is_negative = letters[0] == _MINUS
        np.negative(values, out=values, where=is_negative)
        is_empty = lengths == 0
        values[is_empty] = np.nan
        is_plain = (count + marks + is_negative == lengths) & (marks <= 1) & ((count > 0) | is_empty)
        others = np.flatnonzero(~is_plain)
        cells = map(self._cell, *(part[others].tolist() for part in whole_cells))
        values[others] = list(map(functools.cache(read), cells))
        return values

    def labels(self, column: int, read: Callable[[str], int]) -> np.ndarray:
        """For text that repeats. `read` is called once for each different cell."""
        starts, lengths = self._spans(column)
        letters = self._letters(starts, lengths, LONGEST_TEXT)
        if lengths.max() > LONGEST_TEXT or 0 in self._bytes:
            raise ValueError("a cell cannot be compared with the others")
        changes = np.flatnonzero(np.append(True, (letters[:, 1:] != letters[:, :-1]).any(axis=0)))
        texts = np.ascontiguousarray(letters[:, changes].T).view(f"S{len(letters)}").ravel()
        different, numbers = np.unique(texts, return_inverse=True)
        labels = np.array([read(text.decode()) for text in different.tolist()])
        return np.repeat(labels[numbers], np.diff(changes, append=self.rows))

    def _spans(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        starts = self._ends[column - 1] + 1 if column else np.append(0, self._ends[-1, :-1] + 1)
        return starts, self._ends[column] - starts

    def _letters(self, starts: np.ndarray, lengths: np.ndarray, most: int) -> np.ndarray:
        """Row n has the n-th byte of each cell, or 0 past the cell's end."""
        width = min(max(lengths.max(), 1), most)
        # One item begins at every byte, so that each cell is fetched in one piece.
        items: np.ndarray = np.ndarray(len(self._bytes), f"V{width}", self._padded, strides=(1,))
        letters = items[starts].view(np.uint8).reshape(self.rows, width).T.copy()
        shortest = lengths.min()
        places = np.arange(shortest, len(letters), dtype=np.int16)
        letters[shortest:] *= places[:, None] < np.minimum(lengths, most).astype(np.int16)
        return letters

    def _cell(self, start: int, length: int) -> str:
        return self._bytes[start : start + length].decode()


def _is_outside_quotes(codes: np.ndarray) -> np.ndarray:
    """Whether an even number of quotes has come so far. It is worked out for 64 bytes at a time, as bits of a word."""
    bits = np.packbits(codes == _QUOTE, bitorder="little")
    words = np.pad(bits, (0, -len(bits) % 8)).view("<u8")
    for shift in np.uint64(1) << np.arange(6, dtype=np.uint64):
        words ^= words << shift
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> np.uint64(63))
    return np.unpackbits(~words.view(np.uint8), count=len(codes), bitorder="little").view(bool)


def _whole_numbers(digits: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """Each column's digits as one number. Neighbours are joined in the narrowest type that holds them, for speed."""
    for kind in np.uint8, np.uint16, np.uint32, float, float:
        digits, bases = digits.astype(kind, copy=False), bases.astype(kind, copy=False)
        paired = len(digits) // 2 * 2
        digits[:paired:2] *= bases[1::2]
        digits[:paired:2] += digits[1::2]
        bases[:paired:2] *= bases[1::2]
        digits, bases = digits[::2], bases[::2]
    return digits[0]
