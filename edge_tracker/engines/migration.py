"""What becomes of the fields of version 1 state, which holds no crop to learn the target from.

A field that version 1 lacks starts at zero, which a method must read as "not learnt yet".
"""

from collections.abc import Mapping

import numpy as np

from edge_tracker.engines.snapshots import Snapshot, split_name
from edge_tracker.errors import StorageError

RENAMED = {"model_portrait_q14": "model_mean_features_q14", "model_impostor_q16": "model_distractor_score_q16"}
"""From the name in a version 1 snapshot to today's. The type, shape and fraction bits must be the same."""

DROPPED = {"model_first_slopes_q16", "model_last_view_q14"}
"""Version 1 names whose values are of no use today. Where the field still exists, it starts at zero."""

# The rest describes version 1, and never changes.
TARGET_FIELDS = [
    *("target_centre_q16", "target_sides_q16", "target_velocity_q16", "target_confidence_q15", "target_state"),
    *("target_missed", "target_sightings", "target_candidate_centre_q16", "target_candidate_sides_q16"),
    *("target_search_cursor", "target_time_ns", "target_frame_size", "target_weaknesses"),
]
_COLOUR_FIELDS = ["colour_model_root_q15", "colour_surround_root_q15"]
VERSION_1_FIELDS = {
    "fused": [
        *TARGET_FIELDS,
        *("model_columns", "model_padding_q16", "model_first_sides_q16", "model_first_slopes_q16", "model_usual_q16"),
        *("model_impostor_q16", "model_frames", "model_template_q20", "model_slow_q20", "model_portrait_q14"),
        *("model_last_view_q14", "model_colours_inside_q24", "model_colours_outside_q24", "model_colours_weights_q12"),
        *("course_frames", "course_centre_q16", "course_velocity_q16"),
    ],
    "histogram": [*TARGET_FIELDS, *_COLOUR_FIELDS, "gradient_model_root_q15", "gradient_surround_root_q15"],
    "scale-space": [*TARGET_FIELDS, *_COLOUR_FIELDS],
}
VERSION_1_FINGERPRINTS = {
    "fused": "c317392bc334d687",
    "histogram": "6efa9bd3e34b8987",
    "scale-space": "c002370c475d798f",
}


def carried_over(parts: Mapping[str, np.ndarray], old_names: list[str], in_floats: bool) -> Snapshot:
    """These version 1 fields under today's names. `parts` may hold each under either name."""
    carried = {}
    for old_name in old_names:
        if old_name not in DROPPED:
            old, new = (stored_name(name, in_floats) for name in (old_name, RENAMED.get(old_name, old_name)))
            if old not in parts and new not in parts:
                raise StorageError(f"the snapshot lacks {old!r}")
            carried[new] = parts[old if old in parts else new]
    return carried


def stored_name(name: str, in_floats: bool) -> str:
    return split_name(name)[0] if in_floats else name
