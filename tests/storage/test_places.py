import pytest

from edge_tracker.config import load_settings
from edge_tracker.config.world import WorldSettings
from edge_tracker.errors import SettingError
from edge_tracker.storage.places import Places, PlacesFile

TRIANGLE = (0, 0), (90, 0), (0, 90)
DRAWN = Places(WorldSettings("m", ((0, 0, 0, 0), (90, 0, 1, 0))), {"door": TRIANGLE})


def places_file(source="picamera", **tables):
    return PlacesFile(load_settings(None, {"source.name": source, **tables}))


def test_what_was_drawn_holds_for_its_source_until_that_table_of_the_settings_changes(caplog):
    places_file().save(DRAWN)
    assert places_file().load() == DRAWN
    assert places_file("/dev/video0").load() == Places(WorldSettings(), {})
    assert places_file(zones={"bowl": TRIANGLE}).load() == Places(DRAWN.world, {"bowl": TRIANGLE})
    assert "[zones] has changed" in caplog.text


def test_a_zone_that_acquisition_needs_cannot_be_lost():
    places_file(zones={"bowl": TRIANGLE}).save(DRAWN)
    needing_it = places_file(zones={"bowl": TRIANGLE}, acquire={"zones": ["bowl"]})
    assert list(needing_it.load().zones) == ["door", "bowl"]
    with pytest.raises(SettingError, match="bowl"):
        needing_it.check(DRAWN)


def test_files_of_one_name_in_different_folders_do_not_share_their_places(tmp_path, monkeypatch):
    for folder in tmp_path / "monday", tmp_path / "tuesday":
        folder.mkdir()
        monkeypatch.chdir(folder)
        (folder / "trial.mp4").touch()
        assert not places_file("trial.mp4").load().zones
        places_file("trial.mp4").save(DRAWN)


def test_a_file_that_cannot_be_read_is_named_and_kept(state_folder, caplog):
    places_file().save(DRAWN)
    [path] = (state_folder / "places").iterdir()
    path.write_bytes(newer := path.read_bytes().replace(b'"version":1', b'"version":2'))
    assert not places_file().load().zones and "version 2" in caplog.text
    places_file().save(DRAWN)
    assert path.with_name(f"{path.name}.unread").read_bytes() == newer
