import re
import subprocess
import sys

import pytest

from edge_tracker import Tracker
from edge_tracker.core import tables
from edge_tracker.validation import golden
from edge_tracker.validation.golden import GOLDEN, SCENES, check_golden, golden_runs
from tests.methods import METHODS, every_method


def test_every_method_gives_its_golden_hash():
    assert check_golden() == dict.fromkeys(METHODS, True)


def test_the_scenes_cover_colour_and_grey():
    assert {scene.frame(0).has_colour for scene in SCENES} == {True, False}


@every_method
def test_the_hashed_tracks_hold_growth_a_loss_and_a_recovery(method):
    runs = [tracks for tracks, _ in golden_runs(method)]
    assert any(re.search("tracking.*lost.*tracking", " ".join(track.state for track in tracks)) for tracks in runs)
    assert any(tracks[-1].box.w > 1.1 * tracks[0].box.w for tracks in runs)


def test_a_table_that_is_one_bit_off_fails(monkeypatch):
    contents = tables._contents()
    monkeypatch.setitem(contents, "epanechnikov_q15", contents["epanechnikov_q15"] ^ 1)
    assert check_golden(["histogram"]) == {"histogram": False}


@pytest.mark.parametrize("part", ["box", "state", "confidence", "velocity"])
def test_each_part_of_a_single_track_counts(monkeypatch, part):
    runs = list(golden_runs("scale-space"))
    monkeypatch.setattr(golden, "golden_runs", lambda method: runs)
    assert check_golden(["scale-space"]) == {"scale-space": True}
    tracks = runs[0][0]
    tracks[30] = tracks[30]._replace(**{part: getattr(tracks[5], part)})
    assert check_golden(["scale-space"]) == {"scale-space": False}


def test_the_final_state_counts(monkeypatch):
    snapshot = Tracker.snapshot
    monkeypatch.setattr(Tracker, "snapshot", lambda self: {name: part ^ 1 for name, part in snapshot(self).items()})
    assert check_golden(["histogram"]) == {"histogram": False}


def test_the_command_prints_the_tables_lines_without_opencv():
    program = "import runpy, sys; sys.modules['cv2'] = None; runpy.run_module(sys.argv.pop(), run_name='__main__')"
    printed = subprocess.check_output([sys.executable, "-c", program, golden.__name__], text=True)
    assert sorted(printed.splitlines()) == [f'    "{method}": "{GOLDEN[method]}",' for method in sorted(GOLDEN)]
