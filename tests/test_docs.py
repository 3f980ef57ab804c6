import re
import subprocess
import sys

from edge_tracker.simulator.export import write_clip
from tests.support import ROOT


def test_the_python_pages_examples_run(tmp_path):
    write_clip("translation", tmp_path / "clip")
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
    result = subprocess.run([sys.executable, "-c", "".join(examples)], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("[True, True]\nthe box 700,0,40,40 lies outside the 640x480 frame\n")
