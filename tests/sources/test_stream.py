import logging
import subprocess
import time

import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SourceError
from edge_tracker.sources import stream
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.stream import StreamCamera
from tests.sources.footage import PASSWORD, SCENE, StreamServer, next_frame, write_video
from tests.sources.rtsp_server import RtspServer
from tests.support import COMMAND, free_port, wait_until


@pytest.fixture(autouse=True)
def no_password_and_no_library_noise(capfd, caplog):
    caplog.set_level(logging.DEBUG)
    yield
    assert not any(PASSWORD in record.getMessage() for record in caplog.get_records("call"))
    assert capfd.readouterr() == ("", "")


def test_a_slow_reader_gets_the_newest_frame(stream_server):
    with open_source(SourceSettings(stream_server.url)) as source:
        first, sent = next_frame(source), stream_server.frames_sent
        wait_until(lambda: stream_server.frames_sent > sent + 50)
        assert next_frame(source).index > first.index + 10


def test_a_late_or_restarted_server_is_found():
    port = free_port()
    with open_source(SourceSettings(f"http://user:{PASSWORD}@127.0.0.1:{port}/video")) as source:
        assert "user:***@127.0.0.1" in wait_until(lambda: source.problem)
        assert "Connection refused" in source.problem
        with StreamServer(port):
            before = next_frame(source)
        wait_until(lambda: source.read(0.01) is None and source.problem)
        with StreamServer(port):
            after = next_frame(source)
    assert after.index > before.index + 1
    assert after.time_ns > before.time_ns


def test_a_frozen_stream_is_reopened(stream_server, monkeypatch):
    monkeypatch.setattr(stream, "STALL_S", 0.5)
    with open_source(SourceSettings(stream_server.url)) as source:
        next_frame(source)
        stream_server.flowing.clear()
        wait_until(lambda: source.read(0.01) is None and "has stopped" in (source.problem or ""))
        stream_server.flowing.set()
        assert next_frame(source).index > 0


def test_a_wrong_password_is_named_as_a_cause(stream_server):
    with open_source(SourceSettings(stream_server.url.replace(PASSWORD, f"not {PASSWORD}"))) as source:
        assert "check the path, the user name and the password" in wait_until(lambda: source.problem)
        assert PASSWORD not in source.problem + source.name


def test_frames_that_come_in_a_burst_keep_the_streams_times(stream_server, tmp_path, capfd):
    stream_server.file = write_video(tmp_path / "burst.ts", frame_rate=25)
    capfd.readouterr()
    camera = StreamCamera(stream_server.url)
    camera.open()
    stamps = [wait_until(camera.capture).stamp_ns for _ in range(10)]
    assert [stamp - stamps[0] for stamp in stamps] == [index * 40_000_000 for index in range(10)]
    camera.close()


def test_an_rtsp_camera_is_read_and_reopened_when_it_falls_silent(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(stream, "STALL_S", 0.5)
    film = write_video(tmp_path / "film.ts", SCENE.replace(frame_count=200))
    capfd.readouterr()
    with RtspServer(film) as server, open_source(SourceSettings(server.url)) as source:
        first = next_frame(source)
        assert (first.width, first.height) == (SCENE.width, SCENE.height)
        wait_until(lambda: source.read(0.01) and server.plays > 1)
        assert source.frame_rate == pytest.approx(30, rel=0.01)


def test_a_file_on_a_server_is_not_played_for_ever(stream_server, tmp_path):
    stream_server.file = write_video(tmp_path / "film.mkv")
    with (
        open_source(SourceSettings(stream_server.url)) as source,
        pytest.raises(SourceError, match="not a live stream"),
    ):
        list(source)


def test_sigterm_ends_a_run_whose_stream_is_frozen(stream_server):
    """The stream thaws as the process exits, which would abort a Python that is shutting down."""
    command = [*COMMAND, "run", stream_server.url, "--box", "40,60,40,40"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline()
        stream_server.flowing.clear()
        assert any("no_signal" in line for line in process.stdout)
        process.terminate()
        assert any("stopped after" in line for line in process.stderr)
        time.sleep(0.02)
        stream_server.flowing.set()
        assert process.wait(30) == 0
