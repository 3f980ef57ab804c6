from tests.support import ROOT, run_command


def test_it_writes_the_folder_and_never_replaces_an_edit(tmp_path):
    assert run_command("firmware", "--out", tmp_path / "new/folder").returncode == 0
    sketch = "firmware_config/arduino/pan_tilt/pan_tilt.ino"
    assert (tmp_path / "new/folder" / sketch).read_text() == (ROOT / sketch).read_text()
    (tmp_path / "new/folder" / sketch).write_text("mine")
    again = run_command("firmware", "--out", tmp_path / "new/folder")
    assert again.returncode == 1 and "is not empty" in again.stderr
    assert (tmp_path / "new/folder" / sketch).read_text() == "mine"


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    result = run_command("firmware", "--out", tmp_path / "file")
    assert result.returncode == 1 and f"cannot write to {tmp_path}/file" in result.stderr
