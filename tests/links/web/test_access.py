import os
import re
import stat

import pytest

from edge_tracker.config.web import WebSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.web import ready_link

SETTINGS = WebSettings("8080")


def test_the_token_is_kept_in_a_file_that_only_its_user_reads(state_folder):
    link = ready_link(SETTINGS)
    [file] = state_folder.iterdir()
    assert link == f"http://127.0.0.1:8080/#token={file.read_text().strip()}" == ready_link(SETTINGS)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_text(""),
        lambda file: file.write_text("1234\n"),
        lambda file: file.write_bytes(b"\xff" * 30),
        lambda file: file.chmod(0o644),
    ],
    ids=["deleted", "empty", "short", "binary", "readable by others"],
)
def test_a_spoilt_token_is_replaced(state_folder, spoil):
    old = ready_link(SETTINGS)
    spoil(state_folder / "web-token")
    new = ready_link(SETTINGS)
    assert re.search(r"#token=[\w-]{24}$", new)
    assert old != new == ready_link(SETTINGS)


def test_a_token_made_by_root_belongs_to_the_owner_of_the_folder(state_folder):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    state_folder.mkdir()
    os.chown(state_folder, 4321, -1)
    ready_link(SETTINGS)
    assert (state_folder / "web-token").stat().st_uid == 4321


def test_a_state_folder_that_cannot_be_made_is_named(state_folder):
    state_folder.touch()
    with pytest.raises(LinkError, match=re.escape(str(state_folder))):
        ready_link(SETTINGS)


def test_the_link_names_a_host_that_a_browser_can_use():
    assert ready_link(WebSettings("[::1]:81")).startswith("http://[::1]:81/#")
    assert not re.match(r"http://(0\.0\.0\.0|127\.)", ready_link(WebSettings("0.0.0.0:81")))
