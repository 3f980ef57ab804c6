import importlib.util
import subprocess
import sys

import numpy as np
import pytest

from edge_tracker.errors import StorageError
from edge_tracker.parameters.architecture import BOX, CENTRE
from edge_tracker.parameters.weights import ACTIVATION_BITS, read_weights, shipped_weights
from edge_tracker.reference.fused import network as twin
from edge_tracker.reference.fused.describing import descriptor_of
from tests.small_clips import write_small_clips
from tests.support import ROOT, missing
from tools.training.batches import draw_batch
from tools.training.data import read_data
from tools.training.drawing import Spot, draw, plain_shape, tight_pose
from tools.training.example import Holds
from tools.training.examples import Examples
from tools.training.materials import Materials
from tools.training.triplets import SEEN, Triplets


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_small_clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="module")
def examples(folder):
    return Examples(Materials(read_data([], [folder]), seed=1))


@pytest.fixture
def torch():
    if importlib.util.find_spec("torch") is None:
        missing("PyTorch is not installed: run make test-tools")
    return importlib.import_module("torch")


def network_inputs(torch, examples):
    return torch.from_numpy(draw_batch(examples, 8, 1).inputs_q8) / 256, torch.ones(8)


def test_a_seed_gives_the_same_batch_whatever_was_drawn_before(examples):
    first, other, again = (draw_batch(examples, 200, seed) for seed in (1, 2, 1))
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first.spots, other.spots)
    assert set(first.holds) == set(Holds)


@pytest.mark.parametrize("angle", [0, 0.7, 2])
def test_a_turned_cut_out_fills_the_box_of_its_label(examples, angle):
    noise, spot = np.random.default_rng(1), Spot(0.3, -0.2, 0.2, -0.1)
    centre, half = CENTRE + BOX * np.array(spot[:2]), BOX / 2 * np.exp(spot[2:])
    for _ in range(20):
        shape = plain_shape(examples.random, noise, examples.materials.frames[0].image)._replace(aspect=1.5)
        rows, columns = np.nonzero(draw(shape, spot, tight_pose(shape, angle))[:, :, 3] > 100)
        edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        assert edges == pytest.approx([*(centre - half), *(centre + half)], abs=2.5)


def test_a_look_alike_resembles_the_template_more_than_a_random_view_does(examples):
    def distance(template, view):
        middle = np.s_[CENTRE - BOX // 2 : CENTRE + BOX // 2, CENTRE - BOX // 2 : CENTRE + BOX // 2, 1:3]
        return abs(draw(view.tile, Spot(), view.pose)[middle] - template[middle].astype(int)).mean()

    templates = [draw(shape, Spot()) for shape in examples.materials.shapes[:50]]
    views = [examples.materials.look_alike(template, examples.random) for template in templates]
    assert sum(map(distance, templates, views)) < 0.9 * sum(map(distance, templates, views[::-1]))


def test_a_folder_with_no_ground_truth_is_refused(tmp_path):
    with pytest.raises(StorageError, match="no clip with ground truth"):
        read_data([], [tmp_path])


def test_exported_weights_compute_what_was_trained(torch, examples, monkeypatch):
    from tools.training.model import Locator

    torch.manual_seed(1)
    network, inputs = Locator(), network_inputs(torch, examples)
    with torch.no_grad():
        network.layers["answer"].weight.normal_(0, 0.2)
        for _ in range(50):  # The normalisation's statistics settle.
            network(*inputs)
        trained = network.eval()(*inputs)[0].numpy()
    monkeypatch.setattr(twin, "shipped_weights", network.quantised)
    monkeypatch.setattr(twin, "_exact_weights", twin._exact_weights.__wrapped__)
    *templates, window = (twin.embed(each[0, 1:, 1:].double().numpy()) for each in inputs[0])
    first, recent = (twin.keys_of(vectors) for _, vectors in templates)
    assert abs(first - recent).mean() > 0.01
    assert trained.std() > 0.5
    np.testing.assert_allclose(twin.answer(*window, first, recent), trained, atol=0.03)


def test_the_describer_in_training_gives_the_descriptors_of_the_float_twin(torch, examples):
    from tools.training.model import Describer

    network, inputs = Describer(), network_inputs(torch, examples)[0][2]
    network.load(shipped_weights())
    with torch.no_grad():
        descriptors = network.eval()(inputs[:, SEEN, SEEN]).numpy()
    np.testing.assert_allclose(
        [descriptor_of(each[1:, 1:].double().numpy()) for each in inputs], descriptors, atol=0.01
    )


def test_the_views_in_a_triplet_are_more_alike_than_its_impostor_is(examples):
    batch = Triplets(examples.materials).draw_batch(60, seed=1)
    first, later, impostor = np.array(
        [[descriptor_of(each / 256) for each in triplet] for triplet in batch.inputs_q8]
    ).T.swapaxes(0, 1)
    assert np.mean((first * later).sum(0) > (first * impostor).sum(0)) > 0.75


def test_a_describers_batch_holds_targets_that_it_confuses(torch):
    from tools.training.tasks import TRIPLETS, clusters_of

    random = np.random.default_rng(1)
    kinds = random.permutation(TRIPLETS) % 2
    clusters = clusters_of(np.eye(8)[kinds] + random.normal(0, 0.1, (TRIPLETS, 8)), random)
    assert sorted(clusters.ravel()) == list(range(TRIPLETS))
    assert [len(set(kinds[cluster])) for cluster in clusters] == [1, 1]


@pytest.mark.parametrize("task_name", ["Locating", "Describing"])
def test_training_starts_from_given_weights_unchanged(torch, examples, task_name):
    task = getattr(importlib.import_module("tools.training.tasks"), task_name)(examples.materials, 1)
    task.network.load(shipped_weights())
    with torch.no_grad():
        task.losses(*task.sample())
    for name, loaded in task.network.quantised().items():
        shipped = shipped_weights()[name]
        for part, more_bits in ("weights", 0), ("biases", ACTIVATION_BITS):
            values = (getattr(layer, part) / 2 ** (layer.fraction_bits + more_bits) for layer in (loaded, shipped))
            np.testing.assert_allclose(*values, atol=0.001)


@pytest.mark.parametrize(("network", "trained", "kept"), [("locator", "stem", "edges"), ("describer", "edges", "stem")])
def test_the_command_trains_on_a_users_clips_and_goes_on_from_its_checkpoint(
    torch, folder, tmp_path, network, trained, kept
):
    def train(steps):
        arguments = (
            tmp_path / "weights.npz",
            "--network",
            network,
            "--clips",
            folder,
            "--steps",
            str(steps),
            "--no-compile",
        )
        result = subprocess.run(
            [sys.executable, "-m", "tools.training", *arguments], capture_output=True, text=True, cwd=ROOT
        )
        assert result.returncode == 0, result.stderr
        return result.stdout, read_weights(tmp_path / "weights.npz")

    (_, early), (printed, later) = train(2), train(12)
    assert "Going on from step 2" in printed
    assert not np.array_equal(early[trained].weights, later[trained].weights)
    np.testing.assert_equal(later[kept], shipped_weights()[kept])
