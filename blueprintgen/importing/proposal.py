"""The spec that an import proposes, and what becomes of each setting of the source."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.module import Module, Origin
from blueprintgen.findings import Position, refusal
from blueprintgen.importing.written import WrittenText
from blueprintgen.records import Record

SITE = "site"  # the folder for the user's own scripts
UNUSED = f"{SITE}/unused"  # for those that the new cluster does not run

WHOLE = None  # in place of a setting's name, for a module as a whole
# Variables that reach every module by their names.
_COMMON_VARIABLES = ("project_id", "deployment_name", "region", "zone", "labels")
_LONGEST_NAME = 19

Keys = tuple[str, ...]
SettingId = tuple[str | None, str | None]  # a module's id, and a setting or WHOLE


class Outcome(StrEnum):
    """Where parts of one setting have different outcomes, the first of these stands for it."""

    DROPPED = "dropped"
    OVERRIDE = "override"
    KEY = "key"
    PRESET = "preset"


class Decision(NamedTuple):
    module: str | None  # None for a key of the blueprint itself, or a flag of xpk's cluster
    setting: str | None  # None for the module as a whole
    outcome: Outcome
    why: str  # for all of its parts
    losses: tuple[str, ...]  # the reasons for the parts that are dropped


class SpecEntry(Record):
    value: Any
    origins: tuple[SettingId, ...]


@dataclass
class SpecProposal:
    """What is the same for a blueprint and for xpk's commands."""

    at: Position  # the source as a whole
    entries: dict[Keys, SpecEntry] = field(default_factory=dict)
    # The entries that no default may stand in for, each with the place to blame for its refusal.
    required: dict[Keys, Position] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    notes: dict[SettingId, list[tuple[Outcome, str]]] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)  # what the user should look at

    def set_key(self, key: str | Keys, value: object, *origins: SettingId) -> None:
        """None and empty text set nothing."""
        if value is None or value == "":
            return
        keys = tuple(key.split(".")) if isinstance(key, str) else key
        known = self.entries[keys].origins if keys in self.entries else ()
        self.entries[keys] = SpecEntry(value, (*known, *origins))

    def record(self, outcome: Outcome, why: str, *origins: SettingId) -> None:
        for origin in origins:
            self.notes.setdefault(origin, []).append((outcome, why))

    def withdraw(self, keys: Keys, why: str) -> None:
        self.record(Outcome.DROPPED, why, *self.entries.pop(keys).origins)

    def add_file(self, name: str, text: str, folder: str = SITE) -> str:
        """The path of a file with this text. Another text never takes its name."""
        given = PurePosixPath(name)
        beside = [path for path in self.files if path.rpartition("/")[0] == folder]
        for path in beside:
            if self.files[path] == text and path.endswith(given.suffix):
                return path
        stem = unique_name(given.stem, (PurePosixPath(path).stem for path in beside), 36)
        path = f"{folder}/{stem}{given.suffix}"
        self.files[path] = text
        return path

    def files_to_write(self) -> dict[str, str]:
        """Without those of the entries that were withdrawn."""
        spec = json.dumps([entry.value for entry in self.entries.values()])
        return {
            path: text
            for path, text in self.files.items()
            if path in spec or path.startswith(UNUSED)
        }

    def decisions(self) -> dict[SettingId, Decision]:
        notes = {origin: list(each) for origin, each in self.notes.items()}
        for keys, entry in self.entries.items():
            is_key = keys[0] not in ("overrides", "extra_modules")
            part = Outcome.KEY if is_key else Outcome.OVERRIDE, ".".join(keys)
            for origin in entry.origins:
                notes.setdefault(origin, []).append(part)
        return {origin: _decision(origin, parts) for origin, parts in notes.items()}


def _decision(origin: SettingId, notes: list[tuple[Outcome, str]]) -> Decision:
    parts = sorted(dict.fromkeys(notes), key=lambda part: list(Outcome).index(part[0]))
    losses = tuple(why for outcome, why in parts if outcome is Outcome.DROPPED)
    return Decision(*origin, parts[0][0], "; ".join(why for _, why in parts), losses)


class GeneratedText(NamedTuple):
    """A script or manifest of a blueprint that blueprintgen wrote."""

    module: Module
    setting: str | None
    name: str
    text: str


@dataclass(kw_only=True)
class Proposal(SpecProposal):
    """For a blueprint."""

    source: Blueprint
    written: WrittenText
    old_name: str
    # The id that each module of the source has in the new blueprint. A pool may have several.
    counterparts: dict[str, str] = field(default_factory=dict)
    blanks: set[str] = field(default_factory=set)  # of the new blueprint, as `$(vars.NAME)`
    generated: list[GeneratedText] = field(default_factory=list)
    outside: dict[str, None] = field(default_factory=dict)  # files read beyond the source's folder

    def put(
        self, key: str | Keys, value: object, module: Module | None, *settings: str | None
    ) -> None:
        """Sets a key of the spec from these settings."""
        self.set_key(key, value, *_origins(module, settings))

    def extend(self, keys: Keys, items: list[Any], module: Module, *settings: str) -> None:
        """Adds to a list of the spec the items that it lacks."""
        known = self.entries[keys].value if keys in self.entries else []
        self.put(keys, [*known, *(each for each in items if each not in known)], module, *settings)

    def note(
        self, outcome: Outcome, why: str, module: Module | None, *settings: str | None
    ) -> None:
        self.record(outcome, why, *_origins(module, settings))

    def set_aside(
        self, why: str, name: str, text: str, module: Module, setting: str | None
    ) -> None:
        """Reports a script that the new cluster does not run, and keeps a copy."""
        path = self.add_file(name, text, UNUSED)
        self.note(Outcome.DROPPED, f"{name} {why}. It is saved as {path}", module, setting)

    def is_decided(self, module: Module, setting: str | None) -> bool:
        origin = module.id, setting
        return origin in self.notes or any(origin in e.origins for e in self.entries.values())


def settings_of(module: Module) -> Iterator[str]:
    """Those that the source writes, or that take the value of a variable with their name."""
    for name, setting in module.settings.items():
        by_variable = setting.origin is Origin.VARIABLE and name not in _COMMON_VARIABLES
        if setting.origin is Origin.FILE or by_variable:
            yield name


def unique_name(wanted: str, taken: Iterable[str], longest: int) -> str:
    """A name that a spec takes: lower-case letters, digits and hyphens, led by a letter."""
    words = re.sub("^[^a-z]+", "", re.sub("[^a-z0-9]+", "-", wanted.lower())) or "unnamed"
    others, name, number = {each.replace("-", "") for each in taken}, words[:longest].strip("-"), 1
    while name.replace("-", "") in others:  # Slurm drops the hyphens.
        number += 1
        name = f"{words[: longest - len(str(number)) - 1].strip('-')}-{number}"
    return name


def successor_name(old: str, given: str | None, also_taken: Iterable[str] = ()) -> str:
    """With the old name, the two clusters' resources would collide."""
    taken = [old, *also_taken]
    if given is None:
        numbered = re.fullmatch(r"(.*)-([0-9]{1,2})", old)
        stem, number = (numbered[1], int(numbered[2]) + 1) if numbered else (old, 2)
        stem = unique_name(re.sub("goog(le)?", "", stem), (), _LONGEST_NAME - len(f"-{number}"))
        return unique_name(f"{stem}-{number}", taken, _LONGEST_NAME)
    if given.strip() in taken:
        message = f"{given} is the old cluster's name, and a spec cannot take over a live cluster"
        raise refusal("cannot-import", Position("--name"), message, "Choose another name.")
    return given


def module_id(name: str, suffix: str) -> str:
    """The id of the generated module for a pool, a partition or a file system."""
    return f"{name.replace('-', '_')}_{suffix}"


def _origins(module: Module | None, settings: tuple[str | None, ...]) -> tuple[SettingId, ...]:
    """Leaves out the settings that the source does not give."""
    if module is None:
        return tuple((None, name) for name in settings)
    return tuple((module.id, name) for name in settings if name is None or module.is_given(name))
