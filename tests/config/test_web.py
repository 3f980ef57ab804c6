import pytest

from edge_tracker.config.web import WebSettings
from edge_tracker.errors import SettingError


@pytest.mark.parametrize(
    ("listen", "address"),
    [
        ("8080", ("127.0.0.1", 8080)),
        (8080, ("127.0.0.1", 8080)),
        (" 8080 ", ("127.0.0.1", 8080)),
        ("0.0.0.0:80", ("0.0.0.0", 80)),
        ("my-pi.local:65535", ("my-pi.local", 65535)),
        ("[::1]:8080", ("::1", 8080)),
    ],
)
def test_the_page_is_on_loopback_unless_a_host_is_named(listen, address):
    assert WebSettings(listen).address() == address


@pytest.mark.parametrize("listen", ["", ":8080", "0", "65536", -1, "localhost", "::1:8080", "http://pi:80", "80a"])
def test_a_bad_address_is_refused_with_an_example(listen):
    with pytest.raises(SettingError, match=r"PORT or HOST:PORT.*such as 8080"):
        WebSettings(listen)
