"""The scene that the tests of the page watch."""

# One ball that never stops, and one that never moves.
SCENE = """
frame_count = 30000
[[things]]
width = 60
waves = [{ period = 240, x = 200 }, { period = 120, y = 90 }]
[[things]]
x = 80
y = 410
width = 50
colour = [60, 100, 215]
accent = [235, 240, 250]
"""
BALL, STILL_BALL = "290,210,60,60", "55,385,50,50"
