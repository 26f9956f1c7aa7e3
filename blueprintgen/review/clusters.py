"""Finds the clusters on one side of a change, and pairs them with those of the other."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

from blueprintgen import blueprint, yamlfile
from blueprintgen.blueprint import Blueprint, is_known
from blueprintgen.blueprint.document import GENERATED_HEADER
from blueprintgen.findings import Finding, InputError
from blueprintgen.generation.folder import BLUEPRINT
from blueprintgen.generation.update import SPEC_NAME
from blueprintgen.impact.files import is_local, missing_staged_files
from blueprintgen.records import Record
from blueprintgen.review.git import Repository
from blueprintgen.spec import lock

_DEPLOYMENT = re.compile(r"deployment[^/]*$")

Contents = Callable[[Iterable[str]], dict[str, bytes]]


class Place(Record):
    """Where a cluster's files are, from the top of the repository."""

    blueprint: str
    spec: str | None = None  # where it belongs; None for a blueprint that is written by hand
    deployment: str | None = None

    @property
    def folder(self) -> str:
        return str(PurePosixPath(self.blueprint).parent)

    @property
    def source(self) -> str:
        """The file in which a person names the cluster."""
        return self.spec or self.deployment or self.blueprint


class Side(Record):
    """A cluster at the base, or in the work tree."""

    place: Place
    built: Blueprint | None  # None if it cannot be read
    faults: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        names = (self.built.variable("deployment_name"), self.built.name) if self.built else ()
        return next((name for name in names if name and is_known(name)), self.place.folder)

    @property
    def identity(self) -> tuple[str | None, str]:
        return self.built and self.built.variable("project_id"), self.name


def places(files: Iterable[str], under: str, contents: Contents) -> list[Place]:
    """The clusters at or under a path. Hidden folders below it are left out."""
    prefix = "" if under == "." else f"{under}/"
    names = sorted(
        name
        for name in files
        if name.endswith((".yaml", ".yml", lock.NAME))
        and f"{name}/".startswith(prefix)
        and "/." not in f"/{name[len(prefix) :]}"
    )
    generated = {_folder(name) for name in names if _is_named(name, lock.NAME)}
    loose = contents(name for name in names if not _is_inside(name, generated))
    by_hand = []
    for name, data in loose.items():
        if _is_named(name, BLUEPRINT) and data.startswith(GENERATED_HEADER.encode()):
            generated.add(_folder(name))
        elif blueprint.looks_like_one(data):
            by_hand.append(name)
        elif _is_named(name, SPEC_NAME) and yamlfile.mentions_key(data, "preset", "extends"):
            generated.add(_folder(name))
    ours = (Place(f"{folder}{BLUEPRINT}", f"{folder}{SPEC_NAME}") for folder in generated)
    deployments = [name for name in loose if name not in by_hand and _DEPLOYMENT.search(name)]
    found = (*ours, *_with_deployments(by_hand, deployments))
    return sorted(found, key=lambda place: (place.blueprint, place.deployment or ""))


def read(place: Place, top: Path) -> Side:
    deployment = top / place.deployment if place.deployment else None
    try:
        return Side(place, blueprint.read(top / place.blueprint, deployment))
    except InputError as refused:
        return Side(place, None, refused.findings)


def read_old(place: Place, repository: Repository, scratch: Path) -> Side:
    """Copies what it takes out of the base: the blueprint, and then the files that it names."""
    repository.export(filter(None, (place.blueprint, place.deployment)), scratch)
    side = read(place, scratch)
    if not side.built:
        return side
    local = (module.source for module in side.built.modules.values() if is_local(module))
    named = (*missing_staged_files(side.built), *local)
    if not named:
        return side
    repository.export((os.path.normpath(Path(place.folder, each)) for each in named), scratch)
    return read(place, scratch)


def pairs(old: list[Side], new: list[Side]) -> Iterator[tuple[Side | None, Side | None]]:
    """A cluster is its project and name, wherever it lies. Where a side does not tell them, its
    path or its name must do."""
    keys: tuple[Callable[[Side], object], ...] = (
        lambda side: (side.identity, side.place.blueprint),
        lambda side: side.identity,
        lambda side: side.place,
        lambda side: side.place.blueprint,
        lambda side: side.name,
    )
    for key in keys:
        waiting: dict[object, list[Side]] = {}
        for side in old:
            waiting.setdefault(key(side), []).append(side)
        unpaired = []
        for side in new:
            candidates = waiting.get(key(side), [])
            if match := next((each for each in candidates if _may_be_one(each, side)), None):
                candidates.remove(match)
                yield match, side
            else:
                unpaired.append(side)
        old, new = [side for sides in waiting.values() for side in sides], unpaired
    yield from ((side, None) for side in old)
    yield from ((None, side) for side in new)


def _may_be_one(old: Side, new: Side) -> bool:
    if not (old.built and new.built):
        return True
    values = (
        (old.built.variable(n), new.built.variable(n)) for n in ("project_id", "deployment_name")
    )
    return all(before == after for before, after in values if before and after)


def contents_in(top: Path) -> Contents:
    def contents(names: Iterable[str]) -> dict[str, bytes]:
        found = {}
        for name in names:
            with suppress(OSError):  # such as a link that leads nowhere
                found[name] = (top / name).read_bytes()
        return found

    return contents


def _folder(name: str) -> str:
    """With its slash, or empty at the top."""
    return name[: name.rfind("/") + 1]


def _is_named(path: str, name: str) -> bool:
    return path.rpartition("/")[2] == name


def _is_inside(name: str, generated: set[str]) -> bool:
    """Whether it is one of the files of a generated cluster."""
    folder = _folder(name)
    if folder in generated and name[len(folder) :] in (SPEC_NAME, BLUEPRINT, lock.NAME):
        return True
    return any(name[: found.start()] in generated for found in re.finditer("files/", name))


def _with_deployments(blueprints: list[str], deployments: list[str]) -> Iterator[Place]:
    """A deployment file goes with the blueprint beside it that has the most similar name."""
    places = []
    for file in deployments:
        beside = [name for name in blueprints if _folder(name) == _folder(file)]
        if beside and PurePosixPath(file).stem != "deployment":
            stem = file.replace("deployment", "")
            beside = [max(beside, key=lambda name: _likeness(name.replace("blueprint", ""), stem))]
        places += [Place(name, deployment=file) for name in beside]
    yield from places
    yield from (Place(name) for name in set(blueprints) - {each.blueprint for each in places})


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(a=PurePosixPath(one).stem, b=PurePosixPath(other).stem).ratio()
