"""A release of the Toolkit: a stored one, or a checkout whose modules are read as they are."""

import os
import re
from functools import cache
from pathlib import Path

from blueprintgen import yamlfile
from blueprintgen.blueprint import history
from blueprintgen.blueprint.interface import CONSTRAINT, INPUT, Facts, Interface, named
from blueprintgen.cloud.toolkit import Version
from blueprintgen.findings import InputError, Position, refusal
from blueprintgen.records import Record

SLURM_PREFIX = "schedmd-slurm-gcp-v6-"
_MODULE_ROOTS = ("modules", "community/modules")
# The files in which a checkout states its version. Later releases use the first.
_VERSION_FILES = ("pkg/config/config.go", "cmd/root.go")


class Release(Record):
    name: str  # as the blueprint or the user gives it: a tag, a branch or a folder
    version: Version  # the nearest known one, if the release itself is not known
    exact: bool = True  # false if it is not known, so that the modules of `version` stand in
    assumed: bool = False  # nothing names a release, so the newest known is taken
    checkout: Path | None = None

    @property
    def stated_version(self) -> Version:
        """Its own number, even if it is older or newer than every known release."""
        return (None if self.checkout else Version.parse(self.name)) or self.version

    @property
    def paths(self) -> list[str]:
        """The path of each of its modules."""
        if self.checkout:
            return list(_checkout_paths(self.checkout, "*"))
        found = (history.facts_at(name, self.version) for name in history.files_in(history.TOOLKIT))
        return sorted(facts["source"] for facts in found if facts)

    def interface(self, path: str) -> Interface | None:
        """The interface of the module at exactly this path."""
        found = self.find(history.module_name(path))
        return found if found and found.source == path else None

    def find(self, name: str) -> Interface | None:
        """The interface of the module of this name, wherever the release keeps it."""
        if not self.checkout:
            return _stored(name, self.version)
        for path in _checkout_paths(self.checkout, name.replace(".", "/")):
            facts = _checkout_facts(self.checkout, path, history.facts_at(name, self.version))
            if facts:
                return _interface(name, facts | {"source": path}, self.version)
        return None


def known_releases() -> list[Release]:
    """Oldest first."""
    return [Release(str(version), version) for version in history.known_versions()]


def newest_release() -> Release:
    version = history.known_versions()[-1]
    return Release(str(version), version)


def release_named(ref: str) -> Release:
    """The release at a git ref. A branch or a commit is read as the newest known release."""
    known = history.known_versions()
    version = Version.parse(ref) or known[-1]
    nearest = max((each for each in known if each <= version), default=known[0])
    return Release(ref, nearest, exact=ref == str(nearest))


def chosen_release(toolkit: str | os.PathLike[str]) -> Release:
    """The release that `--toolkit` names. Raises `InputError` if it is no version or checkout."""
    text = os.fspath(toolkit)
    if isinstance(toolkit, str) and (version := Version.parse(text)):
        return release_named(str(version))
    folder = Path(text)
    if not text or not os.path.isdir(folder / "modules"):  # noqa: PTH112 (it never raises)
        message = "it is neither a Cluster Toolkit version nor a folder with the Toolkit's modules/"
        remedy = f"Give a version such as {newest_release().name}, or the top folder of a checkout."
        raise refusal("unreadable-file", Position(text), message, remedy)
    return Release(text, release_named(_stated_version(folder)).version, checkout=folder)


def nearest_interface(name: str, version: Version) -> Interface | None:
    """A module that a release lacks, as it last was before then, or else as it first came."""
    having = [since for since, facts in history.states(name) if facts]
    earlier = [since for since in having if since <= version]
    return _stored(name, max(earlier, default=having[0])) if having else None


@cache
def _stored(name: str, version: Version) -> Interface | None:
    facts = history.facts_at(name, version)
    return _interface(name, facts, version) if facts else None


def _interface(name: str, facts: Facts, version: Version) -> Interface:
    later_defaults: dict[str, object] = {}
    for since, later in history.states(name):
        if later and since > version:
            for key, fact in named(INPUT, later).items():
                if INPUT + key not in facts and "default" in fact:
                    later_defaults.setdefault(key, fact["default"])
    return Interface(name.removeprefix(SLURM_PREFIX), facts, later_defaults)


def _checkout_facts(checkout: Path, path: str, stored: Facts | None) -> Facts | None:
    """The stored facts stand in for files that cannot be read, and say what Google's APIs take."""
    from blueprintgen.blueprint.extract import folder_facts, folder_files

    facts = folder_facts(checkout / path)
    if not facts:
        return stored
    for key, each in named(CONSTRAINT, stored or {}).items():
        if "field" in each and all(INPUT + p.partition(".")[0] in facts for p, *_ in each["any"]):
            facts[CONSTRAINT + key] = each
    return facts | _own_constraints(checkout, path, tuple(folder_files(checkout / path).values()))


@cache
def _own_constraints(checkout: Path, path: str, _files: tuple[bytes, ...]) -> Facts:
    """The module's files are part of the key, so that an edit is seen."""
    from blueprintgen.blueprint.derive.constraints import constraint_facts
    from blueprintgen.blueprint.extract import folder_files

    try:
        return constraint_facts(path, lambda source: folder_files(checkout / source))
    except (OSError, LookupError, ValueError, TypeError, RecursionError, InputError):
        return {}  # A module that it calls is missing, or a file is malformed.


def _checkout_paths(checkout: Path, pattern: str) -> list[str]:
    found = (path for root in _MODULE_ROOTS for path in checkout.glob(f"{root}/*/{pattern}/"))
    return sorted(path.relative_to(checkout).as_posix() for path in found)


def _stated_version(checkout: Path) -> str:
    for path in (checkout / name for name in _VERSION_FILES):
        text = yamlfile.read_bytes(path) if path.is_file() else b""
        if match := re.search(rb'Version\s*[:=]\s*"(v[0-9.]+)"', text):
            return match[1].decode()
    return ""
