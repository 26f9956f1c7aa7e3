"""`presets/versions.yaml`: what a cluster installs, and the lowest version of it that is safe."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.records import Record
from blueprintgen.resources import PRESETS


class Entry(Record):
    source: str
    checked: str | None  # a date
    version: str = ""
    minimum: Mapping[str, str] = {}  # by branch, oldest first; "" stands for every branch
    advisory: str = ""
    held_back: str = ""
    sha256: Mapping[str, str] = {}

    def fix_for(self, version: str) -> str | None:
        """The version to move to, if this one has a known hole.

        A branch that has no fix of its own must move to the next one that has.
        """
        given = numbers(version)
        for branch, least in self.minimum.items():
            if given[: len(numbers(branch))] <= numbers(branch):
                return least if given < numbers(least) else None
        return None


class Hole(Record):
    advisory: str
    fix: str


@cache
def entries() -> dict[str, Entry]:
    found = {}
    for name, fields in yamlfile.load(PRESETS / "versions.yaml").items():
        if isinstance(fields.get("minimum"), str):
            fields["minimum"] = {"": fields["minimum"]}
        found[name] = Entry(**fields)
    return found


def version(name: str) -> str:
    return entries()[name].version


def filled(data: Any) -> Any:
    """Part of a preset, with the entry's version in place of each `${id}`."""
    if isinstance(data, dict):
        return {key: filled(item) for key, item in data.items()}
    if isinstance(data, list):
        return [filled(item) for item in data]
    if isinstance(data, str):
        return re.sub(r"\$\{([-a-z0-9]+)\}", lambda found: version(found[1]), data)
    return data


def numbers(text: str) -> tuple[int, ...]:
    """A version's own numbers, without a package's epoch and revision."""
    found = re.match(r"(?:[0-9]+:)?v?([0-9]{1,9}(?:\.[0-9]{1,9})*)", text)
    return tuple(map(int, found[1].split("."))) if found else ()


def hole_in(name: str, given: str) -> Hole | None:
    entry = entries()[name]
    fix = entry.fix_for(given)
    return Hole(entry.advisory, fix) if fix else None


def hole_in_image(image: str) -> Hole | None:
    """Goes by the date in the name of one of Ubuntu's or SchedMD's public images."""
    dated = re.fullmatch(r"(ubuntu|slurm-gcp)-.*-v?(20[0-9]{6})[a-z]?", image)
    if not dated:
        return None
    maker, day = dated.groups()
    if maker == "slurm-gcp":
        return hole_in("slurm-image", day)
    has_our_driver = f"-with-nvidia-{version('driver-branch')}-" in image
    return (hole_in("gpu-image", day) if has_our_driver else None) or hole_in("plain-image", day)
