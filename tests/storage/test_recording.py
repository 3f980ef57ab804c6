import pickle
import struct
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.errors import StorageError
from edge_tracker.frame import Frame
from edge_tracker.sources.recording import RecordingSource, is_recording
from edge_tracker.storage.recording import SIGNATURE
from tests.runtime.scripts import frames, play

FIRST_BLOCK = len(SIGNATURE) + 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("recording")


@pytest.fixture(scope="module")
def content(folder):
    small = [Frame.from_image(frame.to_bgr()[60:100, 40:80], frame.index, frame.time_ns) for frame in frames(0, 3)]
    play(small, {"record.folder": str(folder / "kept")}, boxes=[(4, 4, 32, 32)])
    return (folder / "kept/000001-exit.etrec").read_bytes()


def read_all(folder, content):
    (folder / "copy.etrec").write_bytes(content)
    with RecordingSource(folder / "copy.etrec") as source:
        return list(source)


def with_first_step_edited(content, old, new):
    """With a right checksum, as a faulty writer would give."""
    start = FIRST_BLOCK + 16 + struct.unpack_from("<I", content, FIRST_BLOCK)[0]
    text_bytes, pixel_bytes, _ = struct.unpack_from("<IQI", content, start)
    text, rest = content[start + 16 :][:text_bytes].replace(old, new), content[start + 16 + text_bytes :]
    checksum = zlib.crc32(text + rest[:pixel_bytes])
    return content[:start] + struct.pack("<IQI", len(text), pixel_bytes, checksum) + text + rest


def test_a_whole_recording_reads(folder, content):
    assert [frame.index for frame in read_all(folder, content)] == [0, 1, 2]
    assert is_recording(folder / "kept") and is_recording(folder / "copy.etrec") and not is_recording(folder)


@given(st.floats(0, 1))
def test_a_recording_cut_anywhere_is_called_truncated(folder, content, share):
    with pytest.raises(StorageError, match="is truncated"):
        read_all(folder, content[: 1 + int(share * (len(content) - 2))])


@given(st.integers(0, 1 << 20) | st.integers(0, 900), st.integers(0, 7))
def test_any_flipped_bit_is_noticed(folder, content, place, bit):
    damaged = bytearray(content)
    damaged[place % len(content)] ^= 1 << bit
    with pytest.raises(StorageError):
        read_all(folder, damaged)


@pytest.mark.parametrize(
    ("foreign", "reason"),
    [
        (b"", "is empty"),
        (pickle.dumps([1] * 99), "not an edge-tracker recording"),
        (SIGNATURE + struct.pack("<I", 3), "format version 3"),
    ],
)
def test_a_foreign_file_is_named_as_such(folder, foreign, reason):
    with pytest.raises(StorageError, match=reason):
        read_all(folder, foreign)


def test_sizes_are_checked_before_anything_is_allocated(folder, content):
    large = b'"width":8192,"height":8192,"chroma_width":4096,"chroma_height":4096'
    cases = {
        "truncated": content[:FIRST_BLOCK] + struct.pack("<IQI", 100, 1 << 40, 0) + content[FIRST_BLOCK + 16 :],
        "claims": content[:FIRST_BLOCK] + struct.pack("<I", 1 << 31) + content[FIRST_BLOCK + 4 :],
        "colour planes": with_first_step_edited(content, b'"chroma_width":20', b'"chroma_width":2'),
        "does not match its pixels": with_first_step_edited(
            content, b'"width":40,"height":40,"chroma_width":20,"chroma_height":20', large
        ),
    }
    tracemalloc.start()
    for reason, damaged in cases.items():
        with pytest.raises(StorageError, match=reason):
            read_all(folder, damaged)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6
