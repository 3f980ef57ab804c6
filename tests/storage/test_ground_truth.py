import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_tracker.errors import StorageError
from edge_tracker.storage.ground_truth import read_ground_truth

BOXES = [(10, 20.5, 30, 40), (11, 21, 31.25, 41)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="groundtruth.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_ground_truth(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "10,20.5,30,40\n11,21,31.25,41\n",
        "10\t20.5\t30\t40\n11\t21\t31.25\t41",
        "  10  20.5 30 40 \n11, 21, 31.25, 41,\n",
        "\ufeff10,20.5,30,40\r\n11,21,31.25,41\r\n",
        "\n10,20.5,30,40\n\n  \n11,21,31.25,41\n\n,,,\n",
        "10;20,5;30;40\n11;21;31,25;41\n",
        'Trial 2, left eye\n,,,\nX,Y,Width,Height\n"10","20.5","30","40"\n"11","21","31,25","41"\n',
        "The first of 1,200 frames\n10,20.5,30,40\n11,21,31.25,41\n",
        "# 2 boxes\n1.0e1 2.05e1 3e1 4e1\n11 21 31.25 41\n",
        "10,20.5,40,20.5,40,60.5,10,60.5\n11,21,42.25,21,42.25,62,11,62\n",
    ],
)
def test_reads_files_as_people_save_them(read, text):
    assert read(text) == BOXES


@pytest.mark.parametrize("row", ["NaN,NaN,NaN,NaN", "nan", "NA NA NA NA", "0,0,0,0", "-1,-1,-1,-1", "1,2,nan,4"])
def test_a_hidden_target_keeps_its_row(read, row):
    assert read(f"{row}\n1,2,3,4\n{row}\n") == [None, (1, 2, 3, 4), None]


@pytest.mark.parametrize("text", ["1.125,2,3,4", "1,125;2;3;4\n1,5;2;3;4", "1.125;2;3;4\n10.125;2;3;4"])
def test_three_decimals_are_read_where_they_cannot_be_thousands(read, text):
    assert read(text)[0] == (1.125, 2, 3, 4)


def test_otb_counts_from_one(read):
    assert read("1,1,5,5", "groundtruth_rect.txt") == [(0, 0, 5, 5)]


def test_a_turned_square_keeps_its_centre_and_area(read):
    side = 10 * math.sqrt(2)
    assert read("50,40,60,50,50,60,40,50")[0] == pytest.approx((50 - side / 2, 50 - side / 2, side, side))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no boxes"),
        ("1,2,3,4\n1,2,3\n", "line 2: expected 4 numbers"),
        ("1,2,3,4\n1,2,x,4\n", "line 2: 'x' is not a number"),
        ("1,2o,3,4\n1,2,3,4\n", "line 1: '2o' is not a number"),
        ("1,2,3,inf\n", "too large"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "must be x,y,w,h"),
        ("1,2,3,4\n,,,\n1,2,3,4\n", "line 2 has only separators"),
        ('998.5,2,3,4\n"1,302",2,3,4\n', "line 2: 1,302 may be thousands or decimals"),
        ("998,5;2;3;4\n1.302;2;3;4\n", "line 2: 1.302 may be thousands or decimals"),
        ("Export v1.5\n998,5;2;3;4\n1.302;2;3;4\n", "line 3: 1.302 may be thousands or decimals"),
        ("998\t2\t3\t4\n1,302\t2\t3\t4\n", "line 2: 1,302 may be thousands or decimals"),
        ("1,2,3,4".encode("utf-16"), "not UTF-8"),
    ],
)
def test_names_the_cause(read, content, cause):
    with pytest.raises(StorageError, match=cause):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StorageError, match=r"absent\.txt: No such file"):
        read_ground_truth(tmp_path / "absent.txt")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.text('0123456789 ,;.\t\n-enax"', max_size=60))
def test_any_text_gives_real_boxes_or_a_message(read, text):
    try:
        boxes = read(text)
    except StorageError as error:
        assert "groundtruth.txt" in str(error)
    else:
        assert all(box is None or (np.isfinite(box).all() and box.w > 0 and box.h > 0) for box in boxes)


@pytest.mark.parametrize(
    ("published", "clip"), [("otb/Dog/groundtruth_rect.txt", "Dog"), ("vot/bag/groundtruth.txt", "vot_bag")]
)
def test_published_layouts_give_the_clips_boxes(layouts, clips, published, clip):
    expected = np.loadtxt(clips / clip / "groundtruth.txt", delimiter=",")
    np.testing.assert_allclose(read_ground_truth(layouts / published), expected, atol=0.006)
