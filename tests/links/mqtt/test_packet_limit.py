import io
from contextlib import suppress
from itertools import cycle

from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.links.mqtt.packet_limit import KEPT_BYTES, PacketLimit

LENGTHS = st.sampled_from([0, 1, 127, 128, KEPT_BYTES - 1, KEPT_BYTES, KEPT_BYTES + 1, 70_000])


def packet(length):
    digits, rest = [], length
    while rest >= 128:
        rest, digit = divmod(rest, 128)
        digits.append(digit | 128)
    return bytes([0xB0, *digits, rest]) + (bytes(range(251)) * 300)[:length]


@given(st.lists(LENGTHS, max_size=5), st.lists(st.sampled_from([0, 1, 2, 900]), max_size=4), st.integers(200, 99_999))
def test_long_packets_are_cut_and_the_others_pass_whole_however_the_bytes_arrive(lengths, pieces, asked):
    wire, sizes = io.BytesIO(b"".join(map(packet, lengths))), cycle([*pieces, 5000])

    def receive(size):
        if not (available := next(sizes)):
            raise BlockingIOError
        return wire.read(min(size, available))

    limit, passed = PacketLimit(receive), []
    while passed[-1:] != [b""]:
        with suppress(BlockingIOError):
            passed.append(limit.recv(asked))
    assert b"".join(passed) == b"".join(packet(min(length, KEPT_BYTES)) for length in lengths)
