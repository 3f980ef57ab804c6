import pytest

from edge_tracker.config import load_settings
from edge_tracker.config.source import parse_moment
from edge_tracker.errors import SettingError, SourceError
from edge_tracker.runtime import run_service
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.recording import RecordingSource
from tests.runtime.scripts import read_rows
from tests.sources.footage import write_images


def opened(name="sim:blur", **span):
    return open_source(load_settings(None, {"source": {"name": name, **span}}).source)


@pytest.mark.parametrize(
    ("text", "seconds"), [("10s", 10), ("1.5", 1.5), ("1,5 S", 1.5), ("1:30", 90), ("1:00:02.5", 3602.5), ("2min", 120)]
)
def test_times_are_read_as_people_type_them(text, seconds):
    assert parse_moment("start", text).seconds == seconds


@pytest.mark.parametrize("span", [{"start": "-3"}, {"start": "1,500"}, {"end": "1:75"}, {"start": 9, "end": "3"}])
def test_a_bad_span_is_refused(span):
    with pytest.raises(SettingError, match=r"source\.(start|end)"):
        opened(**span)


@pytest.mark.parametrize(
    "span", [{"start": 3, "end": "6"}, {"start": "0.1s", "end": "200ms"}, {"start": 3, "end": "0.21"}]
)
def test_both_ends_are_included(span):
    with opened(**span) as source:
        assert [frame.index for frame in source] == [3, 4, 5, 6] and source.frame_count == 4


def test_a_time_names_one_frame_of_a_fast_camera(tmp_path):
    folder = write_images(tmp_path, [f"{index}.png" for index in range(9)])
    with opened(str(folder), frame_rate=10_000, start="0.3ms", end="0.6ms") as source:
        assert [frame.index for frame in source] == [3, 4, 5, 6]


def test_a_start_past_the_end_of_the_file_says_how_long_it_is():
    with opened(start="1:00") as source, pytest.raises(SourceError, match="frames 0 to 59 were read"):
        list(source)


def test_records_and_their_replay_keep_the_numbers_and_times_of_the_file(tmp_path):
    source = {"name": "sim:blur", "start": 15, "end": 18, "flip": "both"}
    run_service(
        load_settings(None, {"source": source, "log.path": str(tmp_path / "a.csv"), "record.folder": str(tmp_path)})
    )
    rows = read_rows(tmp_path / "a.csv")
    assert (rows[0]["frame"], float(rows[0]["time"]), rows[-1]["frame"], rows[-1]["state"]) == (
        "15",
        0.5,
        "18",
        "tracking",
    )
    assert replay_recording(RecordingSource(max(tmp_path.glob("*.etrec"))), load_settings(None, {})).identical
