"""What holds for every kernel of every method."""

import json
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from edge_tracker.core.jit import OPTIONS, Kernel
from tests.methods import VARIANTS, eventful_scene, follow
from tests.support import BUILD, ROOT


@pytest.fixture(scope="module")
def findings():
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "EDGE_TRACKER_CACHE": str(BUILD / "cache-with-bounds")}
    command = [sys.executable, "-m", "tests.core.checked_run"]
    result = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_no_kernel_has_a_float_among_its_inferred_types(findings):
    assert findings["floats_are_noticed"]
    assert findings["uncompiled"] == []
    assert findings["floats"] == {}


def test_with_bounds_checks_on_awkward_input_passes_and_the_tracks_are_the_same(findings):
    assert findings["bounds_are_checked"]
    assert findings["tracks"] == json.loads(json.dumps([follow(eventful_scene(), **options) for options in VARIANTS]))


def test_a_kernel_that_allocates_does_not_compile():
    allocating = Kernel(lambda count: np.zeros(count, np.int32)[0], locals={}, targetoptions=dict(OPTIONS))
    assert numba.njit(allocating.py_func)(3) == 0
    with pytest.raises(numba.TypingError):
        allocating(3)
