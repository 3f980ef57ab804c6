import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import BUILD, ROOT, missing

# Set at import, before any kernel loads; subprocesses inherit them.
os.environ.setdefault("EDGE_TRACKER_CACHE", str(BUILD / "cache"))
os.environ.setdefault("MPLCONFIGDIR", str(BUILD / "matplotlib"))
os.environ["PYTHONPATH"] = str(ROOT)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    folder = tmp_path / "state"
    monkeypatch.setenv("EDGE_TRACKER_STATE", str(folder))
    return folder


@pytest.fixture(scope="session")
def clips():
    return _footage("EDGE_TRACKER_CLIPS", "annotated clips")


@pytest.fixture(scope="session")
def layouts():
    return _footage("EDGE_TRACKER_LAYOUTS", "sequences in the OTB and VOT layouts")


def _footage(variable, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        missing(f"{variable} names no folder of {what}")
    return Path(folder).resolve()
