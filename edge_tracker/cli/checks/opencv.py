"""The check of OpenCV, whose four packages all install the same `cv2` folder and overwrite each other."""

import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from edge_tracker.cli.checks.finding import Finding, Outcome, Patient

# Where several are installed, the user most likely wants the first: contrib has CSRT, and headless has no windows.
PACKAGES = "opencv-contrib-python", "opencv-contrib-python-headless", "opencv-python", "opencv-python-headless"


def check_opencv(_: Patient) -> Finding:
    installed = _installed_beside_cv2()
    wanted = next((f"{name}=={version}" for name, version in installed.items()), PACKAGES[-1])
    fix = f"pip install {wanted}"
    if installed:
        fix = f"pip uninstall -y {' '.join(installed)} && {fix}"
    if len(installed) > 1:
        clash = f"{' and '.join(installed)} overwrite each other's cv2, which can remove TrackerCSRT and imshow"
        return Finding(Outcome.FAIL, clash, fix)
    try:
        from cv2 import __version__
    except ImportError as error:
        return Finding(Outcome.FAIL, f"OpenCV will not load: {error}", fix)
    return Finding(Outcome.OK, " from ".join([f"OpenCV {__version__}", *installed]))


def _installed_beside_cv2() -> dict[str, str]:
    """Give each package's version. One in another folder, such as the system's, is hidden but not overwritten."""
    spec = find_spec("cv2")
    folders = [str(Path(folder).parent) for folder in spec.submodule_search_locations or []] if spec else sys.path
    return {name: found.version for name in PACKAGES for found in distributions(name=name, path=folders)}
