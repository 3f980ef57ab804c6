"""The network in PyTorch, with batch normalisation, and its conversion to and from the package's weights."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge_tracker.parameters.architecture import (
    CELLS,
    IDENTITY,
    KEY_CELLS,
    KEY_GROUP,
    LAYERS,
    LENGTH_FLOOR,
    MAXIMA,
    PRESENCE,
    RESIDUAL_LAYERS,
    SKIP_SHIFT,
    TARGET_KEYS,
    TEMPLATES,
    Layer,
)
from edge_tracker.parameters.weights import ACTIVATION_BITS, MOST_FRACTION_BITS, LayerWeights, Weights

# A template is worked out only where its keys need it.
FIRST_KEY, LAST_KEY = min(KEY_CELLS)[0], max(KEY_CELLS)[0]
TEMPLATE_INPUTS = slice(2 * FIRST_KEY - 2, 2 * LAST_KEY + 5)
KEY_PLACES = [(row - FIRST_KEY) * (LAST_KEY + 1 - FIRST_KEY) + column - FIRST_KEY for row, column in KEY_CELLS]
STATISTICS_RATE, VARIANCE_FLOOR = 0.02, 1e-5
SETTLED_LENGTH = 1.3  # Each output's weights settle near this length, so loaded ones learn at the usual pace there.
RARE_LOGIT = -3.0  # Few places hold the target, so training starts from low scores.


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

    def quantised(self) -> LayerWeights:
        """The normalisation is folded in. The weights get as many fraction bits as the core's sums have room for."""
        scale, bias = self._normalisation(self.mean, self.variance) if self.layer.rectified else (self.gain, self.bias)
        weight = self.weight * scale[:, None]
        weights = weight.detach().double().numpy().reshape(self.layer.outputs, self.layer.size, self.layer.size, -1)
        for bits in range(MOST_FRACTION_BITS, 0, -1):
            biases = np.rint(bias.detach().double().numpy() * 2 ** (bits + ACTIVATION_BITS))
            if np.abs(weights).max() * 2**bits < 2**15 - 1 and np.abs(biases).max() < 2**31:
                layer = LayerWeights(np.rint(weights * 2**bits).astype(np.int16), biases.astype(np.int32), bits)
                if layer.has_headroom():
                    return layer
        raise ArithmeticError("training has diverged: the weights are too large for 16 bits")


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = {name: Convolution(layer) for name, layer in LAYERS.items()}
        for name, layer in self.layers.items():
            self.add_module(name, layer)
        with torch.no_grad():
            self.layers["answer"].weight *= 0.05
            self.layers["answer"].bias[[PRESENCE, IDENTITY]] = RARE_LOGIT

    def forward(self, inputs: Tensor, recent_shares: Tensor) -> Tensor:
        """The outputs at each place of each window. The arguments are as in a `Batch`."""
        templates, windows = inputs[:TEMPLATES].flatten(0, 1), inputs[TEMPLATES]
        first, second, reduce, answer = (self.layers[name] for name in ("stem", "context", "reduce", "answer"))
        stem, key_stem = first.rectified(
            first.sums(windows), first.sums(templates[:, TEMPLATE_INPUTS, TEMPLATE_INPUTS])
        )
        context, key_context = second.rectified(second.sums(stem, 1), second.sums(key_stem))
        keys = self._embed(*(maps.flatten(1, 2)[:, KEY_PLACES] for maps in (key_stem[:, 1:-1, 1:-1], key_context)))
        first_keys, recent_keys = keys.chunk(TEMPLATES)
        recent_keys = first_keys.lerp(recent_keys, recent_shares.to(keys.dtype)[:, None, None])
        mixed = self._mix(stem.flatten(1, 2), context.flatten(1, 2), torch.stack([first_keys, recent_keys], 1))
        (hidden,) = reduce.rectified(reduce.sums(mixed.unflatten(1, (CELLS, CELLS))))
        for layer in (self.layers[name] for name in RESIDUAL_LAYERS):
            hidden = hidden / 2**SKIP_SHIFT + layer.rectified(layer.sums(hidden, 1))[0]
        with torch.autocast("cpu", enabled=False):
            return functional.linear(hidden.float(), answer.weight, answer.bias)

    @torch.no_grad()
    def load(self, weights: Weights, inputs: Tensor, recent_shares: Tensor) -> None:
        """Take trained weights, and the normalisation's statistics from a batch."""
        for name, layer in self.layers.items():
            layer.load(weights[name])
        self(inputs, recent_shares)

    def quantised(self) -> Weights:
        return {name: layer.quantised() for name, layer in self.layers.items()}

    def _embed(self, stem: Tensor, context: Tensor) -> Tensor:
        layer = self.layers["embed"]
        stem_weight, context_weight = layer.weight.split([stem.shape[2], context.shape[2]], 1)
        vectors = (functional.linear(stem, stem_weight) + functional.linear(context, context_weight)) + layer.bias
        return (vectors * (vectors.square().sum(2, keepdim=True) + LENGTH_FLOOR).rsqrt()).to(stem.dtype)

    def _mix(self, stem: Tensor, context: Tensor, keys: Tensor) -> Tensor:
        """The layer is summed over its kinds of input one at a time, which is much faster than joining them."""
        layer, vectors = self.layers["mix"], self._embed(stem, context)
        weights = layer.weight.T.split([stem.shape[2], context.shape[2], TEMPLATES * TARGET_KEYS, TEMPLATES * MAXIMA])
        best = torch.bmm(keys.flatten(1, 2), vectors.mT).unflatten(1, (TEMPLATES, -1, KEY_GROUP)).amax(3)
        best = torch.cat([best, torch.maximum(best[:, :, :1], best[:, :, 1:2])], 2).flatten(1, 2)
        per_element = keys[:, :, :TARGET_KEYS].flatten(1, 2).mT @ weights[2]
        sums = stem @ weights[0] + context @ weights[1] + torch.bmm(vectors, per_element)
        return layer.rectified(sums + torch.bmm(best.mT, weights[3].expand(len(best), -1, -1)))[0]
