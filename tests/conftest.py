import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.arm_rig import ArmCheck, why_unavailable
from tests.support import BUILD, ROOT, missing, run_command
from tools.rigs.system import MissingToolError

# Set at import, before any kernel loads; subprocesses inherit them.
os.environ.setdefault("EDGE_TRACKER_CACHE", str(BUILD / "cache"))
os.environ.setdefault("MPLCONFIGDIR", str(BUILD / "matplotlib"))
os.environ.setdefault("PIP_CACHE_DIR", str(BUILD / "pip"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The float twins gain nothing from threads, which spin when idle.
os.environ["PYTHONPATH"] = str(ROOT)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest file comes first, so that no worker is left to finish it alone."""
    items.sort(key=lambda item: (_needs_arm(item), item.path.name != "test_installed.py"))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """The ARM check needs a core of its own, and must start only once, so with that rig there are no workers."""
    return None if why_unavailable() else 0


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compile every method before the workers start, or each of them would."""
    run_command("doctor", "golden", "--all-methods", timeout=None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except MissingToolError as error:
        missing(str(error))


pytest_runtest_setup = pytest_runtest_call  # A fixture may lack a tool too.


@pytest.fixture(scope="session", autouse=True)
def early_arm_check(request, tmp_path_factory):
    """It takes many minutes, so it starts before the first test, and the tests that read it come last."""
    if not any(map(_needs_arm, request.session.items)) or why_unavailable():
        yield None
        return
    with ArmCheck(tmp_path_factory.mktemp("arm")) as check:
        yield check


@pytest.fixture(scope="session")
def arm_check(early_arm_check):
    return (early_arm_check or missing(why_unavailable())).finished()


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


def _needs_arm(item):
    return "arm_check" in item.fixturenames


def _footage(variable, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        missing(f"{variable} names no folder of {what}")
    return Path(folder).resolve()
