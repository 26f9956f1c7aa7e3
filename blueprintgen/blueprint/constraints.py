"""What a module's inputs must be: the stored form of that, and the test of a value.

A constraint is a list of tests, of which one must pass. `derive/` works them out.
"""

import re
from datetime import datetime
from enum import StrEnum
from ipaddress import ip_network
from typing import Any, NamedTuple

from blueprintgen.records import Record

EACH, KEYS = "*", "#"  # in a path: each item or entry, and each key


class Check(StrEnum):
    NULL = "null"
    EXISTS = "exists"  # it is an item of its collection, so the collection is not empty
    GIVEN = "given"  # the blueprint itself sets it, to a value that is not empty, false or zero
    ONE_OF = "one of"
    ANY_CASE = "one of, in any case"
    MATCHES = "matches"  # anywhere in the text
    FORMAT = "format"  # a key of `FORMATS`
    AT_LEAST = "at least"
    AT_MOST = "at most"
    LENGTH_AT_LEAST = "length at least"
    LENGTH_AT_MOST = "length at most"


class Test(NamedTuple):
    path: str  # such as taints.*.effect
    check: Check
    argument: Any = None
    holds: bool = True  # otherwise the value must fail the check

    def on_plain(self, value: object) -> bool | None:
        """Whether a known value passes, or None if the check does not apply to it."""
        verdict = _verdict(self.check, self.argument, value)
        return None if verdict is None else verdict == self.holds


class Constraint(Record):
    tests: tuple[Test, ...]
    field: str  # the provider's field that refuses the value; empty if the module itself does

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Constraint":
        tests = (Test(path, Check(check), *rest) for path, check, *rest in stored["any"])
        return cls(tuple(tests), stored.get("field", ""))


# Letters of any script are allowed. Listing what is not compiles much faster than listing those.
_LABEL = r"[^\x00-,./:-^`{-\x7f]"
_KUBERNETES_NAME = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"
# Each has a pattern for the whole text, and the words that complete "it must be".
FORMATS = {
    "cidr": (r".+/\d+", "a range such as 10.0.0.0/16"),
    "timestamp": (
        r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)",
        "a real date and time, written like 2027-01-31T00:00:00Z",
    ),
    "time of day": (r"([01]\d|2[0-3]):[0-5]\d", 'a time of day in quotes, such as "09:00"'),
    "seconds": (r"\d+(\.\d+)?s", "a number of seconds, such as 3600s"),
    "duration": (r"0|(\d+(\.\d+)?(ms|s|m|h))+", "a duration with its unit, such as 90m"),
    "name": (
        r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?",
        "at most 63 lower-case letters, digits and inner hyphens, starting with a letter",
    ),
    "label key": (
        rf"(?![-_0-9]){_LABEL}{{1,63}}",
        "at most 63 lower-case letters, digits, - and _, starting with a letter",
    ),
    "label value": (rf"{_LABEL}{{0,63}}", "at most 63 lower-case letters, digits, - and _"),
    "Kubernetes key": (
        rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_KUBERNETES_NAME}",
        "a Kubernetes label's key, such as team or example.com/team",
    ),
    "Kubernetes value": (
        f"({_KUBERNETES_NAME})?",
        "at most 63 letters, digits and inner -, _ and . characters",
    ),
    "metadata key": (r"[-\w]{1,128}", "at most 128 letters, digits, - and _"),
    "account": (r"default|[^@\s:]+@[^@\s]+", "a service account's email address"),
    "member": (r"allUsers|allAuthenticatedUsers|[A-Za-z]+:.+", "a principal such as user:EMAIL"),
    "role": (r"((projects|organizations)/[^/]+/)?roles/[\w.]+", "a role such as roles/viewer"),
    "key": (
        r".*[^/]+/[^/]+/[^/]+",
        "a key's whole name, projects/P/locations/L/keyRings/R/cryptoKeys/K",
    ),
}


def as_text(value: object) -> str | None:
    """A scalar as Terraform converts it to text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return value if isinstance(value, str) else None


def _verdict(check: Check, argument: Any, value: object) -> bool | None:
    text = as_text(value)
    match check:
        case Check.NULL:
            return value is None
        case Check.EXISTS:
            return True
        case Check.GIVEN:
            return bool(value) and text not in ("false", "0")
        case Check.LENGTH_AT_LEAST | Check.LENGTH_AT_MOST if isinstance(value, str | list | dict):
            least = check is Check.LENGTH_AT_LEAST
            return bool(len(value) >= argument if least else len(value) <= argument)
        case Check.ONE_OF | Check.ANY_CASE | Check.MATCHES if value is None:
            return False
    return None if text is None else _text_verdict(check, argument, text)


def _text_verdict(check: Check, argument: Any, text: str) -> bool | None:
    match check:
        case Check.ONE_OF:
            return text in map(as_text, argument)
        case Check.ANY_CASE:
            return text.lower() in (str(each).lower() for each in argument)
        case Check.MATCHES:
            return re.search(argument, text) is not None
        case Check.FORMAT:
            return _has_format(argument, text)
        case Check.AT_LEAST | Check.AT_MOST if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
            least = check is Check.AT_LEAST
            return bool(float(text) >= argument if least else float(text) <= argument)
    return None


def _has_format(name: str, text: str) -> bool:
    try:
        if name == "cidr":
            ip_network(text, strict=False)
        elif name == "timestamp":
            datetime.fromisoformat(text)
    except ValueError:
        return False
    return re.fullmatch(FORMATS[name][0], text) is not None
