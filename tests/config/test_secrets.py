import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.config.secrets import hide_passwords


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("rtsp://admin:hunter2@cam:554/live", "rtsp://admin:***@cam:554/live"),
        ("rtsp://admin:p@ss/w#rd?@cam/live", "rtsp://admin:***@cam/live"),
        ("mqtt://:hunter2@[::1]:1883", "mqtt://:***@[::1]:1883"),
        ("mqtt://me@home.example:hunter2@hub", "mqtt://me@home.example:***@hub"),
        ("https://a1b2c3@cam/live", "https://***@cam/live"),
        ("http://cam/v.cgi?user=a&pwd=hunter2&size=2", "http://cam/v.cgi?user=a&pwd=***&size=2"),
        ("http://cam/v?Access_Token=hunter2", "http://cam/v?Access_Token=***"),
        ("rtsp://cam/user=a_password=hunter2_channel=1", "rtsp://cam/user=a_password=***"),
        ("rtsp:/admin:hunter2@cam/live", "rtsp:/admin:***@cam/live"),
        ("no file admin:hunter2@cam/live", "no file admin:***@cam/live"),
        ("rtsp://a:one@cam and mqtt://b:two@hub", "rtsp://a:***@cam and mqtt://b:***@hub"),
    ],
)
def test_masks(text, hidden):
    assert hide_passwords(text) == hidden


@pytest.mark.parametrize("text", ["rtsp://cam:554/live", "sim:demo,loop", "clips/a@2x.mp4", "12:30 at me@home"])
def test_leaves_other_text_alone(text):
    assert hide_passwords(text) == text


def test_json_stays_whole():
    text = json.dumps({"a": "mqtt://hub:1883/x", "b": "rtsp://u:p@cam", "c": "http://cam?token=t"}, separators=",:")
    hidden = {"a": "mqtt://hub:1883/x", "b": "rtsp://u:***@cam", "c": "http://cam?token=***"}
    assert json.loads(hide_passwords(text)) == hidden


@given(st.text("abc123!#$%&'()*+,-./:;<=>?@[]^_{|}~ü", min_size=1))
def test_any_password_is_masked_whole(password):
    assert (
        hide_passwords(f"cannot open rtsp://user:{password}@cam/live now") == "cannot open rtsp://user:***@cam/live now"
    )
