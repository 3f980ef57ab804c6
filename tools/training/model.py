"""The two networks in PyTorch."""

import torch
from torch import Tensor
from torch.nn import functional

from edge_tracker.parameters.architecture import (
    CELLS,
    DESCRIBING_LAYERS,
    IDENTITY,
    KEY_CELLS,
    KEY_GROUP,
    LENGTH_FLOOR,
    LOCATING_LAYERS,
    MAXIMA,
    PRESENCE,
    RESIDUAL_LAYERS,
    SKIP_SHIFT,
    SKIPPED_LAYERS,
    TARGET_KEYS,
    TEMPLATES,
)
from tools.training.layers import Layers

# A template is worked out only where its keys need it.
FIRST_KEY, LAST_KEY = min(KEY_CELLS)[0], max(KEY_CELLS)[0]
TEMPLATE_INPUTS = slice(2 * FIRST_KEY - 2, 2 * LAST_KEY + 5)
KEY_PLACES = [(row - FIRST_KEY) * (LAST_KEY + 1 - FIRST_KEY) + column - FIRST_KEY for row, column in KEY_CELLS]
RARE_LOGIT = -3.0  # Few places hold the target, so training starts from low scores.


class Locator(Layers):
    def __init__(self) -> None:
        super().__init__(LOCATING_LAYERS)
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


class Describer(Layers):
    MOST_SPREAD = 32

    def __init__(self) -> None:
        super().__init__(DESCRIBING_LAYERS)

    def forward(self, maps: Tensor) -> Tensor:
        """The descriptor of each picture. The axes are picture, row, column and input."""
        *hidden, (_, last) = self.layers.items()
        for name, layer in hidden:
            (outputs,) = layer.rectified(layer.sums(maps, int(name in SKIPPED_LAYERS)))
            maps = maps / 2**SKIP_SHIFT + outputs if name in SKIPPED_LAYERS else outputs
        with torch.autocast("cpu", enabled=False):
            vectors = functional.linear(maps.float().mean((1, 2)), last.weight, last.bias)
        return vectors * (vectors.square().sum(1, keepdim=True) + LENGTH_FLOOR).rsqrt()
