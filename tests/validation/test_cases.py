import tracemalloc

import pytest

from edge_tracker import Box
from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SourceError
from edge_tracker.simulator.export import write_clip
from edge_tracker.validation.cases import plan_cases
from edge_tracker.validation.session import run_cases
from edge_tracker.validation.trace import ROW
from tests.small_clips import SCENE
from tests.sources.footage import write_video

ROUND_TARGET = "38,48,24,24"


def scene_file(folder, length):
    path = folder / f"{length}.toml"
    path.write_text(SCENE.format(length=length))
    return path


@pytest.mark.parametrize(
    ("truth", "boxes", "annotated"),
    [
        ([ROUND_TARGET, "NaN", ROUND_TARGET, ROUND_TARGET], [], [True] * 4),
        (["NaN", ROUND_TARGET, ROUND_TARGET], [], [True, True, False]),
        ([ROUND_TARGET], [], [False] * 4),
        ([ROUND_TARGET] * 4, [Box(40, 50, 22, 22)], [True] * 4),
        ([ROUND_TARGET] * 4, [Box(100, 50, 22, 22)], [False] * 4),
    ],
    ids=["a gap", "a late start and an early end", "the first box only", "a box on the target", "a box elsewhere"],
)
def test_only_frames_whose_truth_is_known_are_scored(tmp_path, truth, boxes, annotated):
    write_clip(str(scene_file(tmp_path, 4)), tmp_path / "clip")
    (tmp_path / "clip" / "groundtruth.txt").write_text("\n".join(truth))
    _, (case,) = plan_cases([str(tmp_path / "clip")], boxes, None)
    assert [moment.annotated for moment in case.moments()] == annotated


def test_a_single_frame_cannot_pass(tmp_path):
    settings, cases = plan_cases([f"sim:{scene_file(tmp_path, 1)}"], [], None)
    with pytest.raises(SourceError, match="nothing to compare"):
        run_cases(cases, settings)


def test_memory_grows_only_by_the_figures_of_each_frame(tmp_path):
    def peak_bytes(length):
        settings, cases = plan_cases([f"sim:{scene_file(tmp_path, length)}"], [], None)
        tracemalloc.start()
        try:
            run_cases(cases, settings)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    settings, cases = plan_cases([f"sim:{scene_file(tmp_path, 3)}"], [], None)
    run_cases(cases, settings)  # This loads the kernels and fills the caches.
    growth_a_frame = (peak_bytes(130) - peak_bytes(30)) / 100
    assert growth_a_frame < 20 * ROW.itemsize < 160 * 120 / 4


def test_a_file_is_validated_at_the_rate_that_is_set(tmp_path):
    video = write_video(tmp_path / "fast.mjpeg", codec="mjpeg")
    settings, cases = plan_cases([str(video)], [Box(40, 60, 40, 40)], None, SourceSettings(frame_rate=100_000))
    summary = run_cases(cases, settings).summary
    assert summary.passed and cases[0].frame_rate == 100_000
