import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.config import Settings, load_settings
from edge_tracker.config.checking import describe
from edge_tracker.config.loading import LARGEST_FILE_BYTES, parse_assignment, setting_types
from edge_tracker.config.targets import parse_box
from edge_tracker.errors import SettingError
from tests.support import ROOT

FILE = """\
[source]
name = "clip.mp4"

[tracker]
method = "histogram"
feature = "colour"

[targets]
boxes = [[1, 2, 30, 40.5], "5, 6, 7, 8"]
"""


@pytest.fixture
def load(tmp_path):
    def load(content, overrides=None):
        (tmp_path / "settings.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(tmp_path / "settings.toml", overrides or {})

    return load


def test_flags_override_the_file_and_leave_the_rest(load):
    settings = load(FILE, {"tracker.feature": "both", "source.name": None, "log": {"path": "a.csv"}})
    assert (settings.tracker.method, settings.tracker.feature) == ("histogram", "both")
    assert (settings.source.name, settings.log.path) == ("clip.mp4", "a.csv")
    assert settings.targets.first_boxes() == [(1, 2, 30, 40.5), (5, 6, 7, 8)]
    assert load("") == Settings()


def test_a_byte_order_mark_crlf_and_capitals_read_the_same(load):
    assert load("\ufeff" + FILE.replace("\n", "\r\n")) == load(FILE.replace('"colour"', '"Colour"')) == load(FILE)


def test_one_box_needs_no_outer_brackets(load):
    for value in ("[1, 2, 3, 4]", '"1,2,3,4"'):
        assert load(f"[targets]\nboxes = {value}").targets.first_boxes() == [(1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "[record]\nsecond = 3",
            r"unknown setting record.second\. Did you mean record.seconds\? Allowed: record.folder",
        ),
        ("[recorder]\nseconds = 3", r"unknown table \[recorder\]\. Did you mean record\?"),
        ("method = 'histogram'", "unknown setting method.*tracker.method"),
        ("[record]\nseconds = -1", "record.seconds must be a number from 0.1 to 3600, not -1"),
        ("[record]\nseconds = nan", "record.seconds must be a number"),
        ("[source]\nflip = 'up'", "source.flip must be one of .*vertical"),
        ("[source]\nrealtime = 1", "source.realtime must be true or false"),
        ("[source]\nfield_of_view_deg = [1, 2, 3]", "field_of_view_deg must be a number.* or a list of 2"),
        ("[tracker]\nmethod = 'best'", "tracker.method must be one of .*scale-space"),
        ("[targets]\nboxes = [[1, 2, 3]]", "targets.boxes must be a list"),
        ("[targets]\nboxes = [" + "[1, 2, 3, 4]," * 33 + "]", "limit is 32"),
        ("[log]\npath = 'a.txt'", r"log.path must end in \.csv or \.jsonl"),
        ("[log]\npath = a.csv", "not valid TOML.*line 2"),
        ("a = " + "[" * 9000, "nested too deeply"),
        ("#" * (LARGEST_FILE_BYTES + 1), "limit of 64 KiB"),
        (FILE.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_setting_and_what_is_allowed(load, content, message):
    with pytest.raises(SettingError, match=message):
        load(content)


@pytest.mark.parametrize(
    "content",
    [
        "[mqtt]\npassword = 271828",
        "[mqtt]\npassword = x271828",
        "[mqtt]\npasword = '271828'",
        "[[mqtt]]\npassword = '271828'",
        "[source.mqtt]\npassword = '271828'",
        "[mqtt]\nurl = 'http://me:271828@host'",
        "[source]\nname = ['rtsp://me:271828@host']",
        "[log]\npath = 'rtsp://me:271828@host'",
    ],
)
def test_no_error_shows_a_password(load, content):
    with pytest.raises(SettingError) as error:
        load(content)
    assert "271828" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("tracker.feature=colour", "colour"),
        ('tracker.feature = "colour"', "colour"),
        ("source.realtime=True", True),
        ("source.flip=Both", "both"),
        ("source.size=640,480", (640, 480)),
        ("source.field_of_view_deg=62.2", 62.2),
        ("record.seconds=.5", 0.5),
        ("mqtt.password=0123=X", "0123=X"),
        ("web.listen=8080", "8080"),
        ("targets.boxes=[[1,2,3,4],[5,6,7,8]]", ((1, 2, 3, 4), (5, 6, 7, 8))),
    ],
)
def test_set_reads_a_value_by_the_type_of_its_setting(text, value):
    assert parse_assignment(text) == (text.partition("=")[0].strip(), value)


@given(st.sampled_from(sorted(setting_types())), st.text(max_size=12) | st.text('0123456789.,-[]"e', max_size=12))
def test_any_assignment_is_taken_or_refused_with_a_message(name, value):
    try:
        assert isinstance(load_settings(None, dict([parse_assignment(f"{name}={value}")])), Settings)
    except SettingError as error:
        assert str(error)


def test_every_setting_can_be_described_and_is_in_the_docs():
    docs = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for name, annotation in setting_types().items():
        assert "another kind" not in describe(annotation)
        assert f"{name.partition('.')[2]}`" in docs, name


@pytest.mark.parametrize(
    "text",
    ["1,2,30,40.5", " 1, 2, 30, 40.5 ", "1 2 30 40.5", "(1, 2, 30, 40.5)", "[1;2;30;40.5]", "1\t2\t30\t40.5\r\n"],
)
def test_a_box_reads_as_people_type_it(text):
    assert parse_box(text) == (1, 2, 30, 40.5)


@pytest.mark.parametrize("text", ["", "1,2,3", "1,2,3,4,5", "1,,2,3", "a,b,c,d", "1;2;30;40,5"])
def test_a_box_that_is_not_four_numbers_is_refused(text):
    with pytest.raises(SettingError, match="X,Y,W,H"):
        parse_box(text)
