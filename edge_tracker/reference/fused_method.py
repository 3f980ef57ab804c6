"""The `fused` method: a correlation filter on cells of gradient histograms, plus colour weights."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.bins import colour_bins
from edge_tracker.reference.fused.course import COURSE_FALL, hold_course, is_contested, place_on_course, set_course
from edge_tracker.reference.fused.learning import keep_up, learn_first
from edge_tracker.reference.fused.looking import look
from edge_tracker.reference.fused.model import boxes_away
from edge_tracker.reference.fused.recovery import FAR_BAR, bar, note_impostor, patrol, scan, search
from edge_tracker.reference.histograms import normalised, similarity
from edge_tracker.reference.motion import predicted, tick_s
from edge_tracker.reference.presence import Rules, conclude, expected_place
from edge_tracker.reference.published import Options
from edge_tracker.reference.target import COUNTER_PERIOD, LOST, TRACKING, Floats, Indices, Place, Record

# A slow target has this momentum; at half a box a frame it is 1. A lost target within a box needs only one sighting.
RULES = Rules(faint=0.44, keep=0.51, claim=0.62, distant=FAR_BAR, patience=3, confirmations=3, momentum=0.42)
SEARCH = 0.66  # below this confidence, other places are tried too
BETTER = 0.19  # and one must be this much better to be taken
LEAP = 2.2  # boxes; a place farther off is confirmed as a lost target's would be
FALL = 0.28  # of the response towards the window's edge; at a box a frame it is half this


def start(state: Record, options: Options, frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    learn_first(state, frame)
    colours, views = state.model.colours, [look(state.model, frame, peak, 0) for peak in scan(state, frame, 0, False)]
    for view in views:
        note_impostor(state, view)
    return similarity(colours.inside, colours.outside), [view.place for view in views if view.confidence >= FAR_BAR]


def step(state: Record, options: Options, frame: Frame, time_ns: int) -> None:
    target, model, course = state.target, state.model, state.course
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    speed = min(boxes_away(state, predicted(target, elapsed_s, 1, frame)), 1)
    rules = RULES._replace(momentum=float(np.interp(speed, (0, 0.5), (RULES.momentum, 1))))
    if target.state == LOST:
        course.frames = 0
    if course.frames:
        expected = place_on_course(course, target, elapsed_s, frame)
    else:
        expected = expected_place(target, rules, elapsed_s, frame)
    best = near = look(model, frame, expected, speed, COURSE_FALL if course.frames else FALL * (1 - speed / 2))
    is_clear = target.state == TRACKING and near.confidence >= RULES.claim
    if is_clear and not course.frames and is_contested(near, model, speed):
        set_course(course, target)
        expected = place_on_course(course, target, elapsed_s, frame)

    enough = RULES.faint if course.frames else SEARCH  # on a course, a search would find the look-alike
    if near.confidence < (bar(state, boxes_away(state, near.place)) if target.state == LOST else enough):
        best = search(state, frame, speed, near.confidence + (0 if target.state == LOST else BETTER)) or near
        target.sightings, target.search_cursor = 0, (target.search_cursor + 1) % COUNTER_PERIOD
    elif target.state != LOST:
        target.search_cursor = 0
    boxes = boxes_away(state, best.place)
    if best is not near:
        course.frames, target.state = 0, LOST if boxes > LEAP else target.state

    was_lost = target.state == LOST
    if was_lost:
        rules = rules._replace(claim=bar(state, boxes), confirmations=RULES.confirmations if boxes > 1 else 1)
    conclude(target, rules, best.place, min(best.confidence, 1), elapsed_s, frame)
    if course.frames:
        hold_course(course, target, expected, best.place)
    if best is near and not (was_lost or target.missed):
        learnt = keep_up(state, frame, near, boxes)
        if learnt and near.confidence >= SEARCH:
            patrol(state, frame, speed)


def pixel_weights(state: Record, options: Options, frame: Frame, columns: Indices, rows: Indices) -> Floats:
    return state.model.colours.weights[colour_bins(frame, columns, rows)]


def histograms(state: Record, options: Options) -> dict[str, Floats]:
    colours = state.model.colours
    return {"colour": normalised(colours.inside), "colour surround": normalised(colours.outside)}
