"""A folder of simulated clips, small enough to run every tracker on."""

from edge_tracker.simulator.export import write_clip

LENGTHS = {"first": 130, "second": 134, "short": 20}
SCENE = """
width = 160
height = 120
frame_count = {length}
seed = {length}
[[things]]
x = 50
y = 60
width = 24
waves = [{{ period = 90, x = 15, y = 12 }}]
"""


def write_small_clips(folder):
    for name, length in LENGTHS.items():
        (folder / name).mkdir()
        (folder / name / "scene.toml").write_text(SCENE.format(length=length))
        write_clip(str(folder / name / "scene.toml"), folder / name)
    return folder
