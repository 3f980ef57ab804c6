import os
import shutil

import av
import pytest

from edge_tracker.video_writer import VideoWriter
from tests.sources.footage import SCENE


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi"])
@pytest.mark.parametrize("frame_rate", [1 / 86400, 29.97, 1e6])
def test_a_video_plays_before_it_is_closed(tmp_path, suffix, frame_rate):
    path = tmp_path / os.fsdecode(b"caf\xe9" + suffix.encode())
    writer = VideoWriter(path, SCENE.width, SCENE.height, frame_rate)
    for index in range(8):
        writer.write(SCENE.frame(index).to_bgr())
    as_if_killed = shutil.copy(path, tmp_path / f"killed{suffix}")
    writer.close()
    for video, least in ((as_if_killed, 6), (path, 8)):
        with av.open(str(video)) as container:
            assert least <= len(list(container.decode())) <= 8
