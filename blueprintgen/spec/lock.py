"""`cluster.lock`: what a live cluster holds, and so what a change must not replace unasked."""

import json
import re
from ipaddress import IPv4Network
from pathlib import Path
from typing import Any

import msgspec

from blueprintgen import yamlfile
from blueprintgen.findings import InputError, Position, refusal
from blueprintgen.records import Record, asdict

NAME = "cluster.lock"
FORMAT = 1
# The only paths that a lock may name, so that it can never point us at a user's file.
_OURS = re.compile(
    r"blueprint\.yaml|README\.md|\.gitignore"
    r"|(files|terraform)(/\.gitattributes|(/\w[-.@\w]*)+)",
    re.ASCII,
)
_RESTORE = "Restore it from version control."


class FileSystem(Record):
    """What decides whether a file system keeps its data."""

    type: str
    tier: str | None = None  # Filestore's, or Lustre's MBps per TiB
    size_gib: int | None = None

    def can_become(self, other: "FileSystem") -> bool:
        """Whether it stays as it is, or only grows."""
        same_kind = (self.type, self.tier) == (other.type, other.tier)
        return same_kind and (other.size_gib or 0) >= (self.size_gib or 0)


class Identity(Record):
    """What makes it the same cluster."""

    name: str
    target: str
    project: str | None
    zone: str
    backend: str | None
    network: str | None  # an existing one, as PROJECT/VPC/SUBNET
    groups: tuple[str, ...]
    storage: dict[str, FileSystem]


class Pin(Record):
    """A value that only `--upgrade` or the spec may move."""

    value: str
    chosen_for: str  # what the spec asked for; when that changes, the value is chosen again


class Defaults(Record):
    """The cluster has every default up to this revision, but for those that are postponed."""

    revision: int = 0
    postponed: tuple[str, ...] = ()


class Lock(Record, kw_only=True):
    """The types are the file's schema. A field with a default may be absent from an older lock."""

    identity: Identity
    room_for: int
    ranges: dict[str, IPv4Network]
    existing_ranges: dict[str, IPv4Network]  # of an existing VPC or overrides, for neighbours
    nat_addresses: int = 0  # of the host VPC
    pins: dict[str, Pin] | None = None
    defaults: Defaults = Defaults()
    state_path: str | None = None  # None for local state, and for gcluster's own prefix
    modules: tuple[str, ...] = ()
    totals: dict[str, int | float | None] | None = None  # so that `review` reads no blueprint
    users_files: tuple[str, ...] | None = None  # those of `files` that the spec names as sources
    files: dict[str, str]  # path → SHA-256

    def __post_init__(self) -> None:
        if foreign := [path for path in self.files if not _OURS.fullmatch(path)]:
            raise ValueError(f"it lists {foreign[0]!r}, which blueprintgen never writes")
        if self.state_path is not None and not re.fullmatch(
            r"[-a-z0-9]+/[-a-z0-9]+", self.state_path
        ):
            raise ValueError(f"{self.state_path!r} is not the path of a state")

    @property
    def has_local_state(self) -> bool:
        return not (self.identity.backend or self.state_path)

    def text(self) -> str:
        data: dict[str, Any] = {"version": FORMAT, **asdict(self), "pins": self.pins or {}}
        data |= {key: dict(sorted(data[key].items())) for key in ("ranges", "pins", "files")}
        return json.dumps(data, indent=2, default=_encoded) + "\n"


def read_lock(path: Path) -> Lock:
    data = yamlfile.read_bytes(path)
    at = Position(str(path))
    try:
        content = msgspec.convert(json.loads(data), dict[str, Any])
        if (version := msgspec.convert(content.get("version"), int)) > FORMAT:
            message = f"the lock has format {version}, and this release reads {FORMAT}"
            raise refusal("lock-unreadable", at, message, "Upgrade blueprintgen.")
        return msgspec.convert(content, Lock, dec_hook=lambda _, block: IPv4Network(str(block)))
    except json.JSONDecodeError as failure:
        raise _not_json(failure, at) from None
    except (msgspec.ValidationError, ValueError, RecursionError) as failure:
        raise refusal("lock-unreadable", at, f"the lock is damaged: {failure}", _RESTORE) from None


def _encoded(value: Record | IPv4Network) -> object:
    if isinstance(value, FileSystem):
        return {key: each for key, each in asdict(value).items() if each is not None}
    return str(value) if isinstance(value, IPv4Network) else asdict(value)


def _not_json(failure: json.JSONDecodeError, at: Position) -> InputError:
    at = at._replace(line=failure.lineno, column=failure.colno)
    if re.search(r"^<{7}", failure.doc, re.MULTILINE):
        remedy = "Take the side that is deployed, then run `blueprintgen generate --force`."
        return refusal("lock-unreadable", at, "the lock holds a merge conflict", remedy)
    return refusal("lock-unreadable", at, f"the lock is not JSON: {failure.msg}", _RESTORE)
