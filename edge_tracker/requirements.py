"""`python -m edge_tracker.requirements` lists the libraries that this package needs, apart from OpenCV.

pip cannot leave out one dependency, so those who have their own OpenCV install with `--no-deps`, and then this list.
It runs before any of them is installed, and so uses only the standard library.
"""

from importlib.metadata import requires

if __name__ == "__main__":
    for requirement in requires("edge-tracker") or []:
        if not requirement.startswith("opencv-") and "extra ==" not in requirement:
            print(requirement.replace(" ", ""))  # The shell would split a requirement at a space.
