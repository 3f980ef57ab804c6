import numpy as np
import pytest

from edge_tracker import Box
from edge_tracker.errors import SourceError
from edge_tracker.simulator import Background, Camera, Scene, Thing
from edge_tracker.validation.protocols import TESTS, Clip, ClipSet, cover, figures, four_ways, lengthened, read_clip
from edge_tracker.validation.scores import Run
from tests.small_clips import write_small_clips

HERE, FAR = Box(0, 0, 10, 10), Box(100, 0, 10, 10)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_small_clips(tmp_path_factory.mktemp("clips"))


def test_each_of_the_four_ways_starts_from_its_own_first_true_box():
    ways = four_ways(Clip("abcdefg", [1, 2, 3, None, 5, 6, None]))
    assert [way.frames for way in ways.values()] == ["abcdefg", "fedcba", "efg", "aceg"]
    assert [way.truth[0] for way in ways.values()] == [1, 6, 5, 1]


def test_only_long_clips_get_the_absence_tests(folder):
    clips = ClipSet(folder)
    lengths = {name: len(clip.frames) for name, clip in clips.passes(folder / "second", TESTS)}
    assert list(lengths.values()) == [134, 134, 67, 67, 130, 130, 1030]
    assert [name for name, _ in clips.passes(folder / "short", ["success", "absence"])] == ["forwards"]


def test_a_cutaway_shows_the_next_long_clip_in_frames_40_to_69(folder):
    clip = dict(ClipSet(folder).passes(folder / "second", ["absence"]))["cutaway"]
    own, other = read_clip(folder / "second").frames, read_clip(folder / "first").frames
    for frame, expected in zip(clip.frames, own[:40] + other[:30] + own[70:130], strict=True):
        assert np.abs(frame.y.astype(int) - expected.y).mean() < 1
    assert [index for index, box in enumerate(clip.truth) if box is None] == list(range(40, 70))


@pytest.mark.parametrize(("x", "shift"), [(60, 60), (260, -60)])
def test_a_cover_is_the_patch_beside_the_target_towards_the_centre(x, shift):
    scene = Scene([Thing(x=x, y=50)], width=320, height=100, background=Background("stone"), camera=Camera(noise=0))
    frame = scene.frame(0)
    covered = cover(Clip([frame] * 130, [scene.box(0)] * 130)).frames
    expected = frame.y.astype(int)
    expected[20:80, x - 30 : x + 30] = frame.y[20:80, x - 30 + shift : x + 30 + shift]
    assert np.percentile(np.abs(covered[40].y - expected), 99.9) <= 1
    assert covered[39] is covered[70] is frame


def test_a_long_cover_plays_the_covered_frames_to_and_fro():
    truth = [HERE] * 40 + [None] * 30 + [HERE] * 60
    frames, long_truth = lengthened(Clip(range(130), truth))
    assert frames[68:72] == [68, 69, 69, 68] and frames[98:102] == [41, 40, 40, 41]
    assert frames[969:] == list(range(69, 130))
    assert [index for index, box in enumerate(long_truth) if box is None] == list(range(40, 970))
    late_claims = Run.of([HERE] * 1030, [True] * 40 + [False] * 837 + [True] * 153, long_truth)
    assert figures({"long cover": [late_claims]})["long cover false claims"] == pytest.approx(0.1)


def test_the_absence_figures_are_means_over_clips():
    truth = [HERE] * 40 + [None] * 30 + [HERE] * 60
    honest = Run.of([HERE] * 130, [True] * 43 + [False] * 72 + [True] * 15, truth)
    deluded = Run.of([HERE] * 40 + [FAR] * 90, [True] * 130, truth)
    expected = {"cover false claims": (0.1 + 1) / 2, "cover recovered": 0.5, "cover true claims": (0.55 + 1) / 2}
    assert figures({"cover": [honest, deluded]}) == pytest.approx(expected)


def test_a_folder_without_ground_truth_is_refused(tmp_path):
    with pytest.raises(SourceError, match="no clips with ground truth"):
        ClipSet(tmp_path)
