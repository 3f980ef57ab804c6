import numpy as np

from edge_tracker.validation.twin import float_twin
from tests.methods import PUBLISHED, each_of, eventful_scene, started


@each_of(PUBLISHED)
def test_one_step_of_the_twin_ends_at_the_same_place_in_the_same_state(options):
    scene = eventful_scene()
    tracker, errors = started(scene, **options), []
    for frame in list(scene.frames())[1:]:
        exact, track = float_twin(tracker).update(frame), tracker.update(frame)
        assert track.state == exact.state
        errors.append(np.subtract([*track.box.centre, track.box.w], [*exact.box.centre, exact.box.w]))
    sizes = np.linalg.norm(errors, axis=1) / scene.box(0).w
    assert 0 < np.percentile(sizes, 75) < 0.001
    assert np.percentile(sizes, 99) < 0.01
    assert abs(np.mean(errors, axis=0)).max() < 0.02
