import subprocess
import sys

from edge_tracker.simulator.export import write_clip
from tests.support import python_examples


def test_the_python_pages_examples_run(tmp_path):
    write_clip("translation", tmp_path / "clip")
    examples = [code for code in python_examples() if "Picamera2" not in code]  # That one runs in the camera rig.
    result = subprocess.run([sys.executable, "-c", "".join(examples)], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("[True, True]\nthe box 700,0,40,40 lies outside the 640x480 frame\n")
