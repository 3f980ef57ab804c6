"""The network's layers against plain arithmetic, their headroom, and the weights file."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker import Tracker
from edge_tracker.core.arithmetic import wide_exp_q16
from edge_tracker.core.fused import network, network_input, network_layout, rings
from edge_tracker.core.records import new_record
from edge_tracker.core.tables import new_tables
from edge_tracker.errors import WeightsError
from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.parameters.architecture import CONTRAST_FLOOR, DESCRIPTOR, LAYERS, VECTOR
from edge_tracker.parameters.weights import WEIGHTS_FILE, read_weights, shipped_weights, write_weights
from tests.support import ROOT, run_command

LARGEST = network.LARGEST_Q8
SAMPLE = 255 << network_input.SAMPLE_BITS
RING_VALUES = tuning.RINGS * tuning.RING_SAMPLES
LARGEST_AND_BITS = {
    "four samples, with their rounding": (4 * SAMPLE + 64, 15),
    "an edge times its gain": (2 * SAMPLE * 2**18 / CONTRAST_FLOOR, 31),
    "a vector's squared length": (VECTOR * LARGEST**2 + network.LENGTH_FLOOR_Q16, 31),
    "a vector times a key": (VECTOR * 2**24 + 2**15, 31),
    "a descriptor's squared length": (DESCRIPTOR * LARGEST**2 + network.LENGTH_FLOOR_Q16, 32),
    "a descriptor times a stored one": (DESCRIPTOR * 2**24, 31),
    "a residual sum": (2 * LARGEST, 15),
    "a change of key times its share": (2**13 * 2**15, 31),
    "the rings' products": (RING_VALUES * rings.LARGEST_Q3**2 + rings.NOISE_FLOOR_Q6, 31),
}


@pytest.mark.parametrize("name", LARGEST_AND_BITS)
def test_the_largest_value_fits(name):
    largest, bits = LARGEST_AND_BITS[name]
    assert largest < 2**bits


def exact_outputs(name, step, maps):
    weights, biases, bits = shipped_weights()[name]
    taps = (step["taps"][: step["tap_count"], None] + np.arange(network_layout.TAP)).ravel()
    sources, targets = (step[part][: step["position_count"], None] for part in ("sources", "targets"))
    sums = maps[sources + taps].astype(np.int64) @ weights.reshape(len(weights), -1).T + biases
    outputs = ((sums + 2 ** (bits - 1)) >> bits).clip(0 if LAYERS[name].rectified else -LARGEST, LARGEST)
    places = targets + np.arange(len(weights))
    halves = (maps[places + step["residual"]] + 1) // 2
    return places, np.minimum(outputs + halves, LARGEST) if step["residual"] else outputs


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("inputs", ["random", "the largest sum", "the smallest sum"])
def test_a_layer_gives_the_bits_of_64_bit_arithmetic(name, inputs):
    shared = network_layout.shared_network()
    step = shared.steps[network_layout.STEPS.index(name)]
    maps = np.random.default_rng(1).integers(-300, 600, network_layout.DESCRIBING_MAPS[-1].end).astype(np.int16)
    if inputs != "random":
        weights = shipped_weights()[name].weights.reshape(LAYERS[name].outputs, -1).astype(int)
        signs = np.sign(weights[abs(weights).sum(axis=1).argmax()]) * (1 if inputs == "the largest sum" else -1)
        maps[step["sources"][0] + (step["taps"][: step["tap_count"], None] + np.arange(network_layout.TAP)).ravel()] = (
            signs * LARGEST
        )
    places, expected = exact_outputs(name, step, maps)
    network.convolve(step, shared.weights[step["first_weight"] :], maps)
    np.testing.assert_array_equal(maps[places], expected)


def test_vectors_of_any_length_become_no_longer_than_one():
    work, where = new_record(network.NETWORK_WORK), network_layout.VECTORS
    vectors = work.maps[where.first : where.end].reshape(-1, VECTOR)
    vectors[:4] = [LARGEST] * VECTOR, [-LARGEST] + [0] * 15, [256] * VECTOR, [1] * VECTOR
    network.normalise(work.maps, new_tables())
    assert np.linalg.norm(vectors[:5] / 2**12, axis=1) == pytest.approx([1, 1, 1, 0.124, 0], abs=1e-3)


@given(st.integers(-3 << 16, 3 << 16))
def test_the_wide_exponential_is_right_to_its_stated_precision(power_q16):
    assert wide_exp_q16(power_q16) == pytest.approx(np.exp(power_q16 / 2**16) * 2**16, rel=2e-4, abs=1)


def test_the_weights_are_small_and_shared():
    assert WEIGHTS_FILE.stat().st_size < 200_000
    assert Tracker().engine.workspace.network is Tracker().engine.workspace.network


def test_weights_come_back_as_they_were_written(tmp_path):
    write_weights(tmp_path / "copy.npz", shipped_weights())
    np.testing.assert_equal(read_weights(tmp_path / "copy.npz"), shipped_weights())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"architecture": "0123456789abcdef"}, "made for another network"),
        ({"version": 2}, "made for another network"),
        ({"mix.weights": np.zeros((32, 1, 1, 80), np.int16)}, "mix.weights is missing, or has the wrong type or size"),
        ({"stem.biases": np.zeros(32)}, "stem.biases"),
        ({"reduce.weights": np.full((32, 4, 4, 32), 600, np.int16)}, "the sums of reduce could overflow"),
        ({"embed.fraction_bits": 40}, "embed"),
    ],
)
def test_mismatched_weights_are_refused_with_the_cause(tmp_path, changes, cause):
    with np.load(WEIGHTS_FILE) as archive:
        np.savez(tmp_path / "weights.npz", **{**archive, **changes})
    with pytest.raises(WeightsError, match=cause):
        read_weights(tmp_path / "weights.npz")


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "one bit", "text"])
def test_a_damaged_file_is_refused(tmp_path, damage):
    sound, path = WEIGHTS_FILE.read_bytes(), tmp_path / "weights.npz"
    flipped = sound[:30_000] + bytes([sound[30_000] ^ 4]) + sound[30_001:]
    if damage != "missing":
        path.write_bytes({"empty": b"", "cut": sound[:50_000], "one bit": flipped, "text": b"oid sha256:1"}[damage])
    with pytest.raises(WeightsError, match=r"cannot read the network's weights .* reinstall"):
        read_weights(path)


def test_the_command_names_a_damaged_file_with_no_traceback(tmp_path):
    copy = shutil.copytree(ROOT / "edge_tracker", tmp_path / "edge_tracker")
    (copy / "parameters" / "weights.npz").write_bytes(b"")
    result = run_command("run", "sim:translation", cwd=tmp_path)
    assert (result.returncode, "weights.npz" in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_the_second_side_is_the_window_of_the_mirrored_frame():
    image = np.random.default_rng(1).integers(0, 256, (120, 160), np.uint8)
    work, windows = new_record(network_input.INPUT_WORK), []
    for side, pixels, x in (0, image[:, ::-1].copy(), 160 - 70), (1, image, 70):
        network_input.sample_window(
            work, Frame.from_image(pixels).planes, (x << 16, 60 << 16, 36 << 16, 30 << 16), side
        )
        windows.append(work.luma_q5.copy())
    np.testing.assert_array_equal(*windows)
