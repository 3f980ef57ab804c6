"""Which kernels must compile to NEON, and whether they do."""

import pkgutil
import re
from collections.abc import Iterable
from typing import Any

# As module.function in edge_tracker.core. The golden scenes must reach each of them.
VECTOR_KERNELS = [
    "background.grid.sample",
    "background.model.subtract",
    "fused.cells._fill_colours",
    "fused.colour.smooth",
    "fused.descent._fill_slope",
    "fused.gradients.normalise",
    "fused.gradients.pool",
    "fused.mean_features.likeness_q16",
    "fused.network.convolve",
    "fused.network.normalise",
    "fused.network_input.fill_inputs",
    "fused.resampling.resample",
    "fused.template.dot",
    "fused.template.respond",
    "histograms.overlap_q15",
    "mean_shift.correct_for_background",
    "search._add_boxes",
    "search._take_peak",
]
# It scatters into a histogram, which NEON cannot do. If the check passed this too, it would prove nothing.
SCALAR_KERNEL = "histograms.count_surround"

_ONE_BLOCK_LOOP = re.compile(r"^(\.LBB\w+):.*\n((?:\t.*\n)*?)\t(?:b\.\w+|[ct]bn?z)\t(?:.*, )?\1$", re.MULTILINE)
_VECTOR_INSTRUCTION = re.compile(r"^\t(\w+)\tv\d+\.(?:8b|16b|4h|8h|2s|4s|2d),", re.MULTILINE)
_MOVES = {"dup", "mov", "movi", "mvni"}


def vector_arithmetic(assembly: str) -> list[str]:
    """The instructions that compute on whole vectors in the innermost loops."""
    bodies = "".join(body for _, body in _ONE_BLOCK_LOOP.findall(assembly))
    return sorted(set(_VECTOR_INSTRUCTION.findall(bodies)) - _MOVES)


def find_kernels(names: Iterable[str]) -> dict[str, Any]:
    return {name: pkgutil.resolve_name(f"edge_tracker.core.{name}") for name in names}


def assemblies(kernel: Any) -> list[str]:
    """One for each signature that the tracker uses. Cached code cannot be inspected, so a copy is compiled."""
    copy = type(kernel)(kernel.py_func, locals={}, targetoptions=kernel.targetoptions)
    for signature, *_ in kernel._cache._cache_file._load_index():
        copy.compile(signature)
    return list(copy.inspect_asm().values())
