import math
from fractions import Fraction
from typing import get_args

import msgspec
import numpy as np
import pytest

from edge_tracker import Tracker
from edge_tracker.config import load_settings
from edge_tracker.config.checking import field_types
from edge_tracker.config.tracker import METHOD_SETTINGS, Method, TrackerSettings, tracker_settings, tracker_types
from edge_tracker.engines.methods import MODULES
from edge_tracker.errors import SettingError


def test_every_method_has_a_struct_and_a_shared_option_has_one_type():
    assert list(METHOD_SETTINGS) == list(MODULES) == list(get_args(Method))
    for method, kind in METHOD_SETTINGS.items():
        assert field_types(kind).items() <= tracker_types().items()
        assert tracker_settings(method, **kind().options) == kind()


def test_numbers_may_come_from_numpy_or_be_fractions():
    given = tracker_settings("histogram", frame_rate=Fraction(25), gradient_step=np.int64(4), size_blend=np.float32(1))
    assert given == tracker_settings("histogram", frame_rate=25, gradient_step=4, size_blend=1)


def test_a_flat_table_and_keywords_give_the_same_settings(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('[tracker]\nmethod = "histogram"\nfeature = "both"\ngradient_step = 16\nmodel_blend = 1\n')
    settings = load_settings(path, {}).tracker
    assert settings == Tracker("histogram", feature="both", gradient_step=16, model_blend=1).settings
    assert msgspec.json.decode(msgspec.json.encode(settings), type=TrackerSettings) == settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "kcf"}, "method must be one of .*histogram, scale-space.* not 'kcf'"),
        ({"method": ["histogram"]}, "method must be one of"),
        ({"arithmetic": "double"}, "arithmetic must be one of float, integer"),
        ({"frame_rate": 0}, "frame_rate must be a number from 1e-05 to 1"),
        ({"frame_rate": None}, "frame_rate must be a number"),
        ({"feture": "colour"}, "no option 'feture'; its options are .*feature"),
        ({"kernel": "full"}, "the histogram method has no option 'kernel'"),
        ({"gradient_step": 5}, "gradient_step must be one of 4, 8, 16, not 5"),
        ({"gradient_step": 8.0}, "gradient_step must be one of"),
        ({"background_correction": 1}, "background_correction must be true or false"),
        ({"size_blend": math.nan}, "size_blend must be a number from 0 to 1"),
        ({"size_blend": "0.5"}, "size_blend must be a number"),
        ({"update_above": 0.95}, r"update_above \(0.95\) must not exceed update_below \(0.9\)"),
    ],
)
def test_a_bad_option_is_named_with_what_is_allowed(options, message):
    with pytest.raises(SettingError, match=message):
        Tracker(**{"method": "histogram", **options})


def test_an_option_of_another_method_is_refused_in_a_file(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('[tracker]\nmethod = "scale-space"\nfeature = "colour"\n')
    with pytest.raises(SettingError, match="scale-space method has no option 'feature'"):
        load_settings(path, {})
