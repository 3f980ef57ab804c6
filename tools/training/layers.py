"""Layers in PyTorch, with batch normalisation, and their conversion to and from the package's weights."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge_tracker.parameters.architecture import Layer
from edge_tracker.parameters.weights import ACTIVATION_BITS, MOST_FRACTION_BITS, LayerWeights, Weights

STATISTICS_RATE, VARIANCE_FLOOR = 0.02, 1e-5
SETTLED_LENGTH = 1.3  # Each output's weights settle near this length, so loaded ones learn at the usual pace there.


class Convolution(nn.Module):
    """Its channels come last, as in the core. The weights are a matrix, which the Muon optimiser needs."""

    mean: Tensor
    variance: Tensor

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.layer, fan_in = layer, layer.size**2 * layer.inputs
        self.weight = nn.Parameter(torch.randn(layer.outputs, fan_in) / fan_in**0.5)
        self.bias = nn.Parameter(torch.zeros(layer.outputs))
        self.gain = nn.Parameter(torch.ones(layer.outputs), requires_grad=layer.rectified)
        self.register_buffer("mean", torch.zeros(layer.outputs))
        self.register_buffer("variance", torch.ones(layer.outputs))
        self.lacks_statistics = False

    def sums(self, maps: Tensor, padding: int = 0) -> Tensor:
        inputs, outputs, size, stride, _ = self.layer
        weight = self.weight.view(outputs, size, size, inputs).permute(0, 3, 1, 2)
        return functional.conv2d(maps.permute(0, 3, 1, 2), weight, None, stride, padding).permute(0, 2, 3, 1)

    def rectified(self, sums: Tensor, *others: Tensor) -> list[Tensor]:
        """All are normalised by the first's statistics. Written out, this compiles to faster code than BatchNorm2d."""
        if self.lacks_statistics:
            self._take_statistics(sums.flatten(0, -2))
        mean, variance = self.mean, self.variance
        if self.training:
            rows = sums.float().flatten(0, -2)
            mean = rows.mean(0)
            variance = rows.square().mean(0) - mean.square()
            with torch.no_grad():
                self.mean.lerp_(mean, STATISTICS_RATE)
                self.variance.lerp_(variance, STATISTICS_RATE)
        scale, shift = self._normalisation(mean, variance)
        return [(each * scale + shift).relu().to(each.dtype) for each in (sums, *others)]

    def _normalisation(self, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
        scale = self.gain * (variance + VARIANCE_FLOOR).rsqrt()
        return scale, self.bias - mean * scale

    @torch.no_grad()
    def load(self, layer: LayerWeights) -> None:
        """The file has the normalisation folded in. The next batch parts the two again."""
        self.weight.copy_(torch.tensor(layer.weights).flatten(1) / 2**layer.fraction_bits)
        self.bias.copy_(torch.tensor(layer.biases) / 2 ** (layer.fraction_bits + ACTIVATION_BITS))
        if self.layer.rectified:
            self.gain.copy_(self.weight.norm(dim=1).clamp(min=VARIANCE_FLOOR) / SETTLED_LENGTH)
            self.weight /= self.gain[:, None]
            self.lacks_statistics = True

    @torch.no_grad()
    def _take_statistics(self, rows: Tensor) -> None:
        """The gain and the bias make up for the statistics, so that the outputs stay as they were."""
        self.variance, self.mean = torch.var_mean(rows, 0)
        self.bias += self.mean * self.gain
        self.gain *= (self.variance + VARIANCE_FLOOR).sqrt()
        self.lacks_statistics = False

    def quantised(self, most_spread: float) -> LayerWeights:
        """The normalisation is folded in. The weights get as many fraction bits as the sums and spread allow."""
        scale, bias = self._normalisation(self.mean, self.variance) if self.layer.rectified else (self.gain, self.bias)
        weight = self.weight * scale[:, None]
        weights = weight.detach().double().numpy().reshape(self.layer.outputs, self.layer.size, self.layer.size, -1)
        for bits in range(MOST_FRACTION_BITS, 0, -1):
            biases = np.rint(bias.detach().double().numpy() * 2 ** (bits + ACTIVATION_BITS))
            if np.abs(weights).max() * 2**bits < 2**15 - 1 and np.abs(biases).max() < 2**31:
                layer = LayerWeights(np.rint(weights * 2**bits).astype(np.int16), biases.astype(np.int32), bits)
                if layer.has_headroom() and layer.weights.std() <= most_spread:
                    return layer
        raise ArithmeticError("training has diverged: the weights are too large for 16 bits")


class Layers(nn.Module):
    MOST_SPREAD = np.inf  # This bounds the whole-number weights' standard deviation. Coarse weights compress better.

    def __init__(self, layers: Mapping[str, Layer]) -> None:
        super().__init__()
        self.layers = {name: Convolution(layer) for name, layer in layers.items()}
        for name, layer in self.layers.items():
            self.add_module(name, layer)

    def load(self, weights: Weights) -> None:
        """Take trained weights. The next pass takes the normalisation's statistics from its batch."""
        for name, layer in self.layers.items():
            layer.load(weights[name])

    def quantised(self) -> Weights:
        return {name: layer.quantised(self.MOST_SPREAD) for name, layer in self.layers.items()}
