"""What the loop relies on, from any source."""

import pytest

from edge_tracker.sources.source import EndOfSource
from tests.sources.footage import PASSWORD, SCENE, next_frame, scene_index_of


def check_contract(source):
    with source:
        kept = [next_frame(source).copy() for _ in range(3)]
        indices, times = [frame.index for frame in kept], [frame.time_ns for frame in kept]
        assert indices[0] == 0
        assert indices == sorted(set(indices))
        assert times == sorted(set(times))
        for frame in kept:
            assert (frame.width, frame.height, frame.has_colour) == (SCENE.width, SCENE.height, True)
            assert not frame.planes.pixels.flags.writeable
            shown = scene_index_of(frame)
            assert source.endless or shown == frame.index
        assert source.frame_rate > 0
        assert source.name
        assert PASSWORD not in source.name
        assert source.problem is None
        if source.endless:
            assert source.live
            assert source.frame_count is None
        else:
            assert [frame.index for frame in source][-1] == source.frame_count - 1 == SCENE.frame_count - 1
            assert source.ended_early is None
            with pytest.raises(EndOfSource):
                source.read(0.1)
    source.close()
