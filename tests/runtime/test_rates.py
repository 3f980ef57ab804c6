import pytest

from edge_tracker import Tracker
from tests.runtime.scripts import box_at, frames, read_rows
from tests.sources.footage import write_images
from tests.support import run_command

RATES = 1 / 86400, 1 / 60, 240, 2000, 300_000, 1e6


@pytest.mark.parametrize("arithmetic", ["integer", "float"])
@pytest.mark.parametrize("rate", RATES)
def test_the_move_in_a_frame_is_the_same_at_any_rate(rate, arithmetic):
    def moves(frame_rate):
        tracker = Tracker("histogram", feature="colour", arithmetic=arithmetic, frame_rate=frame_rate)
        first, *rest = (frame.to_bgr() for frame in frames(0, 8))
        tracker.init(first, box_at(0))
        return [tracker.update(image).velocity[0] / frame_rate for image in rest]

    assert moves(rate) == pytest.approx(moves(30), abs=0.01)


@pytest.mark.parametrize("rate", [1 / 86400, 300_000])
def test_a_run_takes_its_files_rate_and_replays(tmp_path, rate):
    folder, log = write_images(tmp_path / "images", [f"{index}.png" for index in range(8)]), tmp_path / "log.csv"
    settings = "--method", "histogram", "--set", "tracker.feature=colour", "--set", f"source.frame_rate={rate:.12f}"
    run_command("run", folder, "--box", "40,60,40,40", *settings, "--log", log, "--record", tmp_path / "kept")
    assert [float(row["vx"]) / rate for row in read_rows(log)[5:]] == pytest.approx([200 / 29] * 3, rel=0.1)
    assert [float(row["time"]) * rate for row in read_rows(log)] == pytest.approx(range(8), abs=0.001)
    assert run_command("replay", tmp_path / "kept").returncode == 0
