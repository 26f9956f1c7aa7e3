"""Where Google's APIs are, when they are not at their usual addresses."""

import re
from ipaddress import ip_address

from blueprintgen.records import Record

# Narrower than a URL, so that no library can read another host into it than we do.
_FORM = (
    r"(?P<url>(?P<scheme>https?)://(?P<host>[-a-z0-9.]+|\[[0-9a-f:]+\])(:(?P<port>[0-9]{1,5}))?)"
    r"(/compute/v1)?/?"
)
_PORTS = range(1, 65536)


class Endpoint(Record):
    url: str
    loopback: bool  # such a server gets no default credentials, and is reached without a proxy


def parse_endpoint(text: str) -> Endpoint:
    match = re.fullmatch(_FORM, text.lower())
    if not match or int(match["port"] or 1) not in _PORTS:
        raise ValueError(f"{text!r} is not a URL such as https://HOST or http://127.0.0.1:8080.")
    endpoint = Endpoint(match["url"], _is_loopback(match["host"].strip("[]")))
    if match["scheme"] == "http" and not endpoint.loopback:
        raise ValueError(
            "plain HTTP would expose your token, so it is for loopback only. Use https."
        )
    return endpoint


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
