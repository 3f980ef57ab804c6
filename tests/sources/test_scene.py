from itertools import islice

import numpy as np

from edge_tracker.simulator import load_scene
from edge_tracker.sources.scene import SceneSource


def test_it_gives_the_scenes_frames_and_counts_those_not_dropped():
    source = SceneSource("sim:dropped-frames")
    frames = list(source)
    assert (source.name, source.frame_count) == ("sim:dropped-frames", len(frames))
    for given, expected in zip(frames, load_scene("dropped-frames").frames(), strict=True):
        assert (given.index, given.time_ns) == (expected.index, expected.time_ns)
        np.testing.assert_array_equal(given.planes.pixels, expected.planes.pixels)


def test_the_truth_has_no_box_while_the_target_is_hidden():
    source = SceneSource("occlusion")
    assert len(source.truth) == 100
    assert source.truth[0] == (130, 200, 40, 40)
    assert source.truth[48:50] == [None, None]


def test_a_looped_scene_runs_back_and_forth_while_number_and_time_rise(tmp_path):
    path = tmp_path / "short.toml"
    path.write_text("frame_count = 3\nframe_rate = 10\n[[things]]\npath = [{frame = 2, x = 400}]")
    source = SceneSource(f"{path},loop")
    assert source.frame_count is None
    for index, (frame, shown) in enumerate(zip(islice(source, 7), [0, 1, 2, 1, 0, 1, 2], strict=True)):
        assert (frame.index, frame.time_ns) == (index, index * 10**8)
        np.testing.assert_array_equal(frame.y, source.scene.frame(shown).y)
