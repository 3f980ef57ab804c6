import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.analysis.cells import Cells

NUMBERS = st.one_of(st.just(""), st.floats().map(repr), st.from_regex(r"-?[0-9]{1,9}(\.[0-9]{0,9})?", fullmatch=True))
TEXTS = st.sampled_from(["", "door", "doors", '"a;b"', '"a ""b"";"', "tür"])


@given(st.lists(st.tuples(NUMBERS, TEXTS, NUMBERS), min_size=1), st.sampled_from(".,"))
def test_cells_are_read_as_float_and_str_would(rows, mark):
    cells = Cells("".join('{};{};"{}"\n'.format(*row) for row in rows).replace(".", mark).encode(), ";", 3)
    for column in 0, 2:
        numbers = cells.numbers(column, mark, lambda cell: float(cell.strip('"').replace(mark, ".")))
        np.testing.assert_allclose(numbers, [float(row[column] or math.nan) for row in rows], rtol=1e-14)
    texts = [row[1] for row in rows]
    assert [texts[label] for label in cells.labels(1, texts.index)] == texts


@pytest.mark.parametrize("cell", ["-", ".", "1.2.3", "1-2", "--1", "1 2", "1\0", "0x1", "1" * 300 + "x"])
def test_what_is_not_a_number_is_not_read_as_one(cell):
    with pytest.raises(ValueError):
        Cells(f"1,2\n{cell},3\n".encode(), ",", 2).numbers(0, ".", float)


@pytest.mark.parametrize("text", ["1,2,3\n4\n", "1\n2\n", "1,2\n\n", '1,"2\n3",4\n', '1,"2\n'])
def test_lines_of_other_lengths_are_refused(text):
    with pytest.raises(ValueError, match="number of cells"):
        Cells(text.encode(), ",", 2)
