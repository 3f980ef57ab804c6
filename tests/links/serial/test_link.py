import os
import threading
import time
from collections import Counter
from itertools import pairwise

import pytest
import serial

from edge_tracker.commands import Event, Forget, Reply
from edge_tracker.config.serial import SerialSettings
from edge_tracker.errors import LinkError
from edge_tracker.links import worker
from edge_tracker.links.serial import SerialLink, check_port
from tests.links.scripted_loop import FRAME, ScriptedLoop
from tests.support import wait_until
from tools.rigs.serial_port import SerialPeer

FAST = 4_000_000


@pytest.fixture
def peer(tmp_path):
    with SerialPeer(tmp_path) as peer:
        yield peer


def loop_on(peer, baud=115200, **options):
    return ScriptedLoop(SerialLink(SerialSettings(peer.path, baud)), **options)


def test_records_events_and_replies_arrive(peer):
    with loop_on(peer) as loop:
        loop.step([Event("acquired", 0, 0, 1)])
        assert peer.ask("forget,1") == (True, 0, "forget", "")
        assert "bad checksum" in peer.ask(b"$forget*1234\n").text
    assert loop.commands == [Forget(1)]
    assert peer.tracks()[0][2:-1] == (1, "tracking", 0, 20, 40, 30, 90)
    assert peer.fields("E") == [["0", "1", "acquired"]]


def test_with_no_target_there_are_only_heartbeats(peer):
    with loop_on(peer, targets=0) as loop, loop.running():
        wait_until(lambda: len(peer.lines) >= 3)
    assert [beat[3:] for beat in peer.fields("H")] == [["0", "0", "640", "480"]] * len(peer.lines)
    assert len(peer.lines) < 10 and loop.link.health().dropped == 0


def test_a_file_that_waits_for_its_target_has_a_heartbeat(peer):
    with loop_on(peer, live=False) as loop:
        loop.link.preview(FRAME)
        assert wait_until(lambda: peer.fields("H"))[0][3] == "0"


def test_at_9600_baud_the_line_is_paced_fair_and_fresh(peer):
    began = time.monotonic()
    with loop_on(peer, 9600, targets=3) as loop, loop.running():
        wait_until(lambda: len(peer.lines) > 40)
    wait_until(lambda: len(peer.tracks()) + loop.link.health().dropped == 3 * loop.frames)
    assert sum(len(line) for line, _ in peer.lines) <= 960 * (time.monotonic() - began)
    turns = Counter(track.id for track in peer.tracks())
    assert len(turns) == 3 and max(turns.values()) - min(turns.values()) <= 1
    # No line left when a much newer frame was in hand.
    for track in peer.tracks():
        left_ns = loop.captured_ns[track.frame] + track.age_ms * 1e6
        assert loop.captured_ns.get(track.frame + 3, left_ns) >= left_ns - 5e6


def test_the_age_includes_the_wait_for_the_wire(peer):
    with loop_on(peer, 2400, targets=3) as loop:
        loop.step(age_s=0.5)
        wait_until(lambda: len(peer.tracks()) == 3)
    ages = [track.age_ms for track in peer.tracks()]
    assert ages[0] >= 500 and all(later - earlier >= 120 for earlier, later in pairwise(ages))
    assert all(t.age_ms <= (t.arrived_ns - loop.captured_ns[0]) / 1e6 + 6 for t in peer.tracks())


def test_a_long_reply_shares_the_line_with_records(peer):
    with loop_on(peer, 19200) as loop, loop.running():
        loop.submit = lambda command, reply_to: reply_to(Reply(True, "status", details={"a": "b" * 500}))
        assert peer.ask("status").text == '{"a":"' + "b" * 500 + '"}'
    kinds = "".join(body[0] for body in peer.bodies())
    assert kinds[kinds.index("R") : kinds.rindex("M")].count("T") >= 5


def test_a_reader_that_stops_stalls_nothing_and_then_gets_whole_fresh_lines(peer):
    peer.reading = False
    with loop_on(peer, FAST, targets=16) as loop, loop.running(1000):
        wait_until(lambda: "stopped taking data" in (loop.link.health().problem or ""))
        resumed_at = loop.frames
        wait_until(lambda: loop.frames > resumed_at + 10)
        peer.reading = True
        wait_until(lambda: loop.link.health().ok and peer.tracks() and peer.tracks()[-1].frame > resumed_at)
    frames = sorted({track.frame for track in peer.tracks()})
    before, after = max(pairwise(frames), key=lambda pair: pair[1] - pair[0])
    assert before < resumed_at / 2 and after >= resumed_at
    assert loop.link.health().dropped >= 16 * (after - before - 1)


def test_bytes_that_a_driver_holds_back_stop_the_sending(peer, monkeypatch):
    with loop_on(peer) as loop:
        # A pty always reports 0; a USB board that has stopped reading does not.
        with monkeypatch.context() as patch:
            patch.setattr(serial.Serial, "out_waiting", 1000)
            loop.run(50)
        assert [track.frame for track in wait_until(peer.tracks)] == [49]


def test_it_waits_for_an_adapter_and_resumes_after_each_unplugging(tmp_path, caplog):
    peer = SerialPeer(tmp_path)
    with loop_on(peer) as loop, loop.running():
        for _ in range(2):
            wait_until(lambda: "does not exist" in (loop.link.health().problem or ""))
            plugged_at = loop.frames
            peer.lines.clear()
            with peer:
                assert wait_until(peer.tracks)[0].frame >= plugged_at - 1
                assert peer.ask("status").ok and loop.link.health().ok
    assert caplog.text.count("does not exist") == 2


def test_an_unpaced_source_waits_for_a_stopped_reader_and_loses_nothing(peer):
    peer.reading = False
    with loop_on(peer, FAST, live=False, targets=4) as loop:
        runner = threading.Thread(target=loop.run, args=(1000,))
        runner.start()
        wait_until(lambda: not loop.link.health().ok)
        assert loop.frames < 1000
        peer.reading = True
        runner.join()
        loop.close()
    wait_until(lambda: len(peer.tracks()) == 4000)
    assert [(track.frame, track.id) for track in peer.tracks()] == [(n // 4, n % 4 + 1) for n in range(4000)]
    assert loop.link.health().dropped == 0


def test_an_unpaced_source_fails_after_the_stated_time_or_stops_when_asked(peer, monkeypatch):
    monkeypatch.setattr(worker, "PATIENCE_S", 1.2)
    peer.reading = False
    with loop_on(peer, FAST, live=False) as loop:
        with pytest.raises(LinkError, match=r"gave up after 1\.2 s: the other end has stopped"):
            loop.run(100_000)
        loop.stopping = True
        loop.step()


def test_an_unpaced_source_fails_at_once_on_a_missing_port(tmp_path):
    with pytest.raises(LinkError, match="does not exist"), loop_on(SerialPeer(tmp_path), live=False):
        pass


def test_check_port_names_each_cause(peer, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep")
    assert check_port(SerialSettings(peer.path)) is None
    assert "does not exist" in check_port(SerialSettings(str(tmp_path / "absent")))
    assert "does not work as a serial port" in check_port(SerialSettings(str(notes)))
    assert notes.read_text() == "keep"
    with loop_on(peer) as loop:
        loop.step()
        wait_until(peer.tracks)
        assert "in use" in check_port(SerialSettings(peer.path))


def test_closing_leaves_no_thread_or_descriptor(peer):
    before = len(os.listdir("/proc/self/fd")), threading.active_count()  # noqa: PTH208
    with loop_on(peer) as loop:
        loop.step()
    wait_until(lambda: (len(os.listdir("/proc/self/fd")), threading.active_count()) <= before)  # noqa: PTH208
