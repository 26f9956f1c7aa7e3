import pytest

from blueprintgen.preflight.endpoint import Endpoint, parse_endpoint


@pytest.mark.parametrize(
    ("text", "url", "loopback"),
    [
        ("http://127.0.0.1:8080/", "http://127.0.0.1:8080", True),
        ("http://localhost:1/compute/v1/", "http://localhost:1", True),
        ("http://[::1]:80", "http://[::1]:80", True),
        ("https://compute.example", "https://compute.example", False),
    ],
)
def test_accepted(text, url, loopback):
    assert parse_endpoint(text) == Endpoint(url, loopback)


@pytest.mark.parametrize(
    "text",
    [
        *("http://compute.example", "http://192.0.2.1", "http://127.0.0.1.example"),
        *("http://127.0.0.1@compute.example", "127.0.0.1:80", "ftp://localhost", ""),
        *("http://localhost:99999", "http://localhost/?a", "http://[:]"),
    ],
)
def test_refused(text):
    with pytest.raises(ValueError, match=r"loopback only|not a URL"):
        parse_endpoint(text)
