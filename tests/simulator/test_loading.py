import codecs
import re
import subprocess
import sys

import pytest

from edge_tracker.errors import SettingError
from edge_tracker.simulator import Key, Scene, Thing, load_scene, scene_names
from tests.support import ROOT

GOOD = "frame_count = 10\n\n[[things]]\nx = 100\npath = [{ frame = 9, x = 190.5 }]\n"


def load_bytes(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content)
    return load_scene(path)


@pytest.mark.parametrize("content", [GOOD.encode(), codecs.BOM_UTF8 + GOOD.replace("\n", "\r\n").encode()])
def test_a_file_gives_the_scene_that_it_describes(tmp_path, content):
    assert load_bytes(tmp_path, content) == Scene([Thing(x=100, path=[Key(9, x=190.5)])], frame_count=10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no [[things]] table"),
        ("things = []", "length >= 1"),
        ("[[things]\n", "line 1"),
        ("[[things]]\nwidht = 3", "unknown field `widht`"),
        ("[[things]]\nwidth = -3", "things[0].width"),
        ("[[things]]\nx = nan", "things[0].x"),
        ("[[things]]\nshape = 'star'", "'star'"),
        ("[[things]]\ncolour = [1, 2, 300]", "things[0].colour[2]"),
        ("[[things]]\npath = [{frame = 5}, {frame = 2}]", "frame 2 follows frame 5"),
        ("[[things]]\nhidden = [{first = 5, last = 2}]", "comes before the first"),
        ("width = 100000\n[[things]]", "<= 4096"),
        ("width = 641\n[[things]]", "multiple of 2"),
        ("version = 2\n[[things]]", "version"),
        ("[camera]\npath = [{frame = 5, scale = 2}]\n[[things]]", "x and y only"),
        pytest.param("[[things]]\n" * 65, "length <= 64", id="many things"),
        pytest.param("#" * 2**21, "larger than 1 MiB", id="huge"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_gets_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(SettingError, match=rf"mine\.toml .*{re.escape(cause)}"):
        load_bytes(tmp_path, text.encode())


def test_a_file_that_is_not_text_or_not_a_file_is_named(tmp_path):
    with pytest.raises(SettingError, match="not UTF-8"):
        load_bytes(tmp_path, GOOD.encode("utf-16"))
    with pytest.raises(SettingError, match="Is a directory"):
        load_scene(tmp_path)


def test_an_unknown_name_gets_the_list_of_names():
    with pytest.raises(SettingError, match=", ".join(scene_names())):
        load_scene("dmeo")


def test_names_and_words_may_be_typed_in_capitals(tmp_path):
    scene = load_bytes(tmp_path, b"description = 'A Card'\n[[things]]\nshape = 'Rectangle'")
    assert scene == Scene([Thing(shape="rectangle")], description="A Card")
    assert load_scene("Demo") == load_scene("demo")


def test_the_limits_also_hold_for_a_scene_built_in_python():
    with pytest.raises(SettingError, match=r"things\[0\]\.width"):
        Scene([Thing(width=1e9)]).frame(0)


def test_rendering_needs_neither_opencv_nor_numba():
    code = "import sys, edge_tracker.simulator as s; s.Scene().frame(0); print({'cv2', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
