"""The scene that the stored fixtures were written from. It must never change."""

from edge_tracker.simulator import Background, Key, Scene, Thing

BALL = Thing(x=26, y=24, width=20, path=[Key(frame=40, x=66)])
CARD = Thing(x=72, y=54, width=18, shape="rectangle", colour=(30, 60, 220), accent=(120, 230, 250))
SCENE = Scene(things=[BALL, CARD], frame_count=40, width=96, height=72, background=Background("plain"), seed=1)
STORED_AT = 10
"""Saved targets and snapshots hold the state just before this frame."""
