import pytest

from edge_tracker.config.loading import load_settings, parse_assignment
from edge_tracker.errors import SettingError
from edge_tracker.geometry.zone import make_zones

SQUARE = [[0, 0], [200, 0], [200, 200], [0, 200]]


def test_the_world_and_zones_come_from_the_file_and_from_flags(tmp_path):
    path = tmp_path / "arena.toml"
    path.write_text(
        f'[world]\nunit = "cm"\npoints = [[0, 0, 0, 0], [200, 0, 50, 0]]\n[zones]\n"Mr. Tür" = {[*SQUARE, [0, 0]]}'
    )
    settings = load_settings(path, dict([parse_assignment("zones.bowl=[0,0],[9,0],[0,9]")]))
    assert settings.world.plane().place(100, 40) == (25, 10)
    door, bowl = make_zones(settings.zones)
    assert (door.name, door.depth(190, 100), door.depth(230, 100)) == ("Mr. Tür", 10, -30)
    assert bowl.contains(2, 2) and not bowl.contains(6, 6)


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        ({"zones": {"door": SQUARE[:2]}}, "from 3 to 256 corners"),
        ({"zones": {"door": [0, 0, 200, 200]}}, "zones.door must be a list"),
        ({"zones": {"door": [[0, 0], [float("nan"), 0], [0, 9]]}}, "zones.door must be a list"),
        ({"zones": {"door": [[0, 0], [9, 0], [0, 9], [9, 9]]}}, "cross"),
        ({"zones": {"door": [[0, 0], [0.5, 0], [0.5, 0.5]]}}, "less than one pixel"),
        ({"zones": {"a|b": SQUARE}}, "name"),
        ({"zones": {"a\nb": SQUARE}}, "name"),
        ({"zones": {"": SQUARE}}, "name"),
        ({"zones": {f"z{number}": SQUARE for number in range(65)}}, "limit is 64"),
        ({"world": {"points": [[0, 0, 0], [9, 0, 1]]}}, "world.points must be"),
        ({"world": {"points": [[0, 0, 0, 0]]}}, "^world.points fix no plane"),
    ],
)
def test_bad_places_are_refused_with_the_reason(tables, reason):
    with pytest.raises(SettingError, match=reason):
        load_settings(None, tables)
