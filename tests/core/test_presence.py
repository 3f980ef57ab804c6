"""The three states, in the rules themselves and in the published methods on simulated scenes."""

import math

import pytest

from edge_tracker import State
from edge_tracker.core.presence import RULES, judge
from edge_tracker.core.records import new_record, state_type
from edge_tracker.core.target import TARGET
from edge_tracker.simulator import Cut, Key, Scene, Span, Thing
from tests.methods import BY_COLOUR, both_arithmetics, each_of, eventful_scene, follow, started

each_default = each_of([*BY_COLOUR, {"method": "histogram"}])


@pytest.mark.parametrize(
    ("confidences", "states"),
    [
        ("9443467", "TTTCCTT"),  # The thresholds have hysteresis.
        ("0090009", "CCTCCLL"),  # It coasts for a while before it is lost.
        ("0020020", "CCCCCCC"),  # A faint sign keeps it coasting.
        ("000995999", "CCLLLLLLT"),  # Retaking a target needs sightings in a row.
    ],
)
def test_states_follow_the_rules(confidences, states):
    rules = new_record(
        RULES, lost_threshold_q15=2, coasting_threshold_q15=4, tracking_threshold_q15=6, patience=2, confirmations=3
    )
    target, seen = new_record(state_type(TARGET)), ""
    for confidence in confidences:
        judge(target, rules, int(confidence))
        seen += "TCL"[target.state]
    assert seen == states


@each_default
@both_arithmetics
def test_a_hidden_target_is_lost_with_its_box_frozen_and_found_elsewhere(options, arithmetic):
    scene = eventful_scene()
    tracks = follow(scene, **options, arithmetic=arithmetic)
    assert {track.state for track in tracks[:13]} == {track.state for track in tracks[36:]} == {State.TRACKING}
    assert {track.state for track in tracks[13:28]} == {State.COASTING, State.LOST}
    assert len({(track.box, track.velocity) for track in tracks if track.state == State.LOST}) == 1
    assert math.dist(tracks[-1].box.centre, scene.box(44).centre) < 8


@each_default
@pytest.mark.parametrize("way_out", [{"x": -200}, {"x": 840}, {"y": -200}, {"y": 680}])
def test_a_target_that_leaves_is_not_claimed(options, way_out):
    scene = Scene([Thing(path=[Key(70, **way_out)])], frame_count=60)
    tracks = follow(scene, **options)
    gone = next(index for index in range(60) if scene.truth(index).visibility == 0)
    assert tracks[gone - 10].state == State.TRACKING
    assert State.TRACKING not in {track.state for track in tracks[gone + 4 :]}


@each_default
@pytest.mark.parametrize("scale", [0.75, 1.3])
def test_it_is_found_again_at_a_nearby_size(options, scale):
    target = Thing(
        x=100, y=100, path=[Key(5, x=100, y=100, scale=1), Key(6, x=540, y=400, scale=scale)], hidden=[Span(6, 19)]
    )
    last = follow(Scene([target], frame_count=40), **options)[-1]
    assert last.state == State.TRACKING
    assert math.dist(last.box.centre, (540, 400)) < 12


@each_of(BY_COLOUR)
def test_a_dot_smaller_than_the_scans_pitch_is_found_again(options):
    dot = Thing(
        x=100, y=100, width=8, pattern="plain", path=[Key(5, x=100, y=100), Key(6, x=503, y=377)], hidden=[Span(6, 14)]
    )
    last = follow(Scene([dot], frame_count=45), **options)[-1]
    assert last.state == State.TRACKING
    assert math.dist(last.box.centre, (503, 377)) < 3


@each_default
def test_one_unrelated_frame_is_coasted_through(options):
    scene = Scene([Thing(x=200, path=[Key(20, x=260)])], frame_count=20, cuts=[Cut(10, 10, "elsewhere")])
    states = [track.state for track in follow(scene, **options)]
    assert states == [State.TRACKING] * 10 + [State.COASTING] + [State.TRACKING] * 9


@each_default
def test_nothing_is_learnt_in_doubt_even_with_no_lower_bound(options):
    scene = eventful_scene()
    tracker = started(scene, **options, update_above=0, update_below=1)
    before = tracker.histograms()
    for index in range(13, 28):
        tracker.update(scene.frame(index))
    assert all((shares == before[name]).all() for name, shares in tracker.histograms().items())
