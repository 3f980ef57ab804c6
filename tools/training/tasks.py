"""For each network: where its batches come from, and how its answers to them are scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import ClassVar, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from edge_tracker.parameters.weights import ACTIVATION_BITS
from tools.training.batches import Batch, draw_batch
from tools.training.examples import Examples
from tools.training.layers import Layers
from tools.training.loss import DESCRIBING_SHARES, LOCATING_SHARES, describing_losses, locating_losses
from tools.training.materials import Materials
from tools.training.model import Describer, Locator
from tools.training.triplets import Triplets

ROUND = 500  # steps
EXAMPLES, TRIPLETS = 128, 192  # A step takes this many.
PASS = 125  # The describer goes through a round's triplets in this many steps, and then sorts them afresh.
CLUSTERS = 2  # A batch of triplets is made of this many clusters of similar targets.


class Task(Protocol):
    SHARES: ClassVar[Mapping[str, float]]

    @property
    def network(self) -> Layers: ...

    def sample(self) -> Iterable[Tensor]:
        """A large batch, from which the normalisation can take its statistics."""

    def batches(self, steps: range) -> Iterable[Sequence[Tensor]]: ...

    def losses(self, *batch: Tensor) -> Tensor: ...


class Locating(Dataset[Batch]):
    SHARES: ClassVar[Mapping[str, float]] = LOCATING_SHARES

    def __init__(self, materials: Materials, seed: int) -> None:
        self.network, self._examples, self._seed = Locator(), Examples(materials), seed << 32

    def __getitem__(self, step: int) -> Batch:
        return draw_batch(self._examples, EXAMPLES, self._seed | step)

    def sample(self) -> Iterable[Tensor]:
        return map(torch.from_numpy, draw_batch(self._examples, 4 * EXAMPLES, self._seed))

    def batches(self, steps: range) -> Iterable[Sequence[Tensor]]:
        """A second process draws these while the first one learns."""
        return DataLoader(self, None, sampler=steps, num_workers=1)

    def losses(self, *batch: Tensor) -> Tensor:
        inputs_q8, recent_shares, spots, holds = batch
        return locating_losses(self.network(_levels(inputs_q8), recent_shares), spots, holds)


class Describing:
    SHARES: ClassVar[Mapping[str, float]] = DESCRIBING_SHARES

    def __init__(self, materials: Materials, seed: int) -> None:
        self.network, self._triplets, self._seed = Describer(), Triplets(materials), seed << 32

    def sample(self) -> Iterable[Tensor]:
        return map(torch.from_numpy, self._triplets.draw_batch(TRIPLETS, self._seed))

    def batches(self, steps: range) -> Iterator[Sequence[Tensor]]:
        """Random strangers are too easily told apart, so each batch holds targets that the network now confuses."""
        for _, round_steps in groupby(steps, lambda step: (step - 1) // ROUND):
            numbers = list(round_steps)
            drawn = (self._triplets.draw_batch(TRIPLETS, self._seed | step) for step in numbers[:PASS])
            inputs_q8, subjects = (torch.from_numpy(np.concatenate(part)) for part in zip(*drawn, strict=True))
            random = np.random.default_rng(self._seed | numbers[0])
            for done in range(0, len(numbers), PASS):
                clusters = random.permutation(clusters_of(self._descriptors(inputs_q8[:, 0]), random))
                for picked in clusters.reshape(-1, TRIPLETS)[: len(numbers) - done]:
                    yield inputs_q8[picked], subjects[picked]

    def losses(self, *batch: Tensor) -> Tensor:
        inputs_q8, subjects = batch
        descriptors = self.network(_levels(inputs_q8).flatten(0, 1)).unflatten(0, (len(subjects), -1))
        with torch.autocast("cpu", enabled=False):
            return describing_losses(descriptors.transpose(0, 1), subjects)

    @torch.no_grad()
    @torch.autocast("cpu", torch.bfloat16)
    def _descriptors(self, inputs_q8: Tensor) -> NDArray[np.float32]:
        return torch.cat([self.network(_levels(part)) for part in inputs_q8.split(TRIPLETS)]).numpy()


def _levels(inputs_q8: Tensor) -> Tensor:
    return inputs_q8.to(torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32) / 2**ACTIVATION_BITS


def clusters_of(descriptors: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.int64]:
    """The numbers of the descriptors, in rows of similar ones. They are halved again and again, by two-means."""
    size = TRIPLETS // CLUSTERS
    if len(descriptors) == size:
        return np.arange(size)[None]
    half, direction = len(descriptors) // size // 2 * size, np.subtract(*random.choice(descriptors, 2, replace=False))
    for _ in range(3):
        halves = np.split(np.argsort(descriptors @ direction), [half])
        direction = np.subtract(*(descriptors[each].mean(0) for each in halves))
    return np.concatenate([each[clusters_of(descriptors[each], random)] for each in halves])
