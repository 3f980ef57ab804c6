import math

import numpy as np
import pytest

from edge_tracker import Frame
from edge_tracker.core.appearance import VIEW
from edge_tracker.core.bins import colour_bin
from edge_tracker.core.records import new_record
from edge_tracker.core.scale_space_method import climb
from edge_tracker.core.tables import new_tables
from edge_tracker.reference import scale_space as reference
from edge_tracker.reference import scale_space_method as reference_method
from edge_tracker.reference.sampling import Lattice, Window, cover
from edge_tracker.reference.target import Place
from edge_tracker.simulator import Background, Camera, Key, Scene, Thing
from tests.methods import both_arithmetics, follow

both_kernels = pytest.mark.parametrize("kernel", ["full", "gaussian"])
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def disc_scene(frame_count, **thing):
    return Scene([Thing(pattern="plain", **thing)], frame_count=frame_count, background=Background("plain"))


@both_arithmetics
@both_kernels
@pytest.mark.parametrize("start", [0.7, 1.4])
@pytest.mark.parametrize("radius", [15, 40])
def test_on_a_disc_it_settles_within_five_percent_of_the_radius(radius, start, kernel, arithmetic):
    half = radius * start
    box = 320 - half, 240 - half, 2 * half, 2 * half
    tracks = follow(disc_scene(25, width=2 * radius), box, method="scale-space", kernel=kernel, arithmetic=arithmetic)
    assert [track.box.w / 2 for track in tracks[20:]] == pytest.approx([radius] * 5, rel=0.05)
    assert math.dist(tracks[-1].box.centre, (320, 240)) < 2


@both_kernels
def test_the_size_follows_a_ball_that_grows_threefold_and_shrinks(kernel):
    scene = disc_scene(180, x=200, path=[Key(90, x=300, scale=3), Key(180, x=400, scale=1)])
    ratios = [
        track.box.w / scene.box(index).w
        for index, track in enumerate(follow(scene, method="scale-space", kernel=kernel))
    ]
    assert ratios == pytest.approx([1] * 180, abs=0.15)


def test_the_response_to_a_disc_peaks_at_its_radius_over_1_39():
    offsets = np.linspace(-5, 5, 501)
    distance_squared = Window(np.zeros(0), offsets[None, :], offsets[:, None]).distance_squared
    present_level = reference.blob_kernels(distance_squared)[2]
    radii = np.arange(0.9, 1.1, 0.01)
    responses = [present_level[distance_squared < radius**2].sum() for radius in radii]
    assert radii[np.argmax(responses)] == pytest.approx(1, abs=0.011)


@pytest.mark.parametrize("full_kernel", [True, False])
def test_on_signed_weights_it_climbs_to_the_peak_where_the_plain_denominator_fails(full_kernel):
    disc = Thing(pattern="plain", colour=WHITE)
    scene = Scene([disc], background=Background("plain", BLACK), camera=Camera(noise=0))
    frame, view = Frame.from_image(scene.frame(0).y), new_record(VIEW)
    view.weights_q12 = -4096
    view.weights_q12[colour_bin(int(frame.y[240, 320]), 128, 128)] = 4096
    weights, place = view.weights_q12 / 4096, Place(np.array([342.0, 240.0]), np.full(2, 40.0))

    window = cover(Lattice(0, np.array([1, 1])), frame, place, reference.REACH)
    kernel = (
        reference.shift_kernels(window.distance_squared).sum(axis=0)
        if full_kernel
        else reference.gaussian(window.distance_squared, reference.SIGMA**2 / 1.6)
    )
    pulls = kernel * weights[window.bins]
    assert (window.moment(pulls) / pulls.sum())[0] > 0.5  # The pull is away from the disc.

    peak_q16, _ = climb(view, new_tables(), full_kernel, frame.planes, (342 << 16, 240 << 16, 40 << 16, 40 << 16), 40)
    assert math.dist(np.array(peak_q16[:2]) / 2**16, (320, 240)) < 2
    assert math.dist(reference_method.climb(weights, full_kernel, frame, place, 40)[0].centre, (320, 240)) < 2


@both_arithmetics
def test_the_authors_weights_follow_a_ball(arithmetic):
    scene = disc_scene(30, x=200, path=[Key(30, x=260)])
    last = follow(scene, method="scale-space", weights="candidate", arithmetic=arithmetic)[-1]
    assert math.dist(last.box.centre, scene.box(29).centre) < 8
