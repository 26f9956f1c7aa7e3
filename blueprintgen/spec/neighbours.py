"""The other clusters that share this one's names and address space."""

import glob
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from blueprintgen.findings import Finding, error, warning
from blueprintgen.records import Record
from blueprintgen.spec import lock
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Spec
from blueprintgen.spec.source import Source


class Neighbour(Record):
    path: str
    lock: Lock


class Neighbourhood:
    """Remembers the locks of one run: with many clusters, each is every other's neighbour."""

    def __init__(self) -> None:
        self._read: dict[tuple[int, ...], Lock] = {}

    def around(self, spec: Spec, folder: Path) -> list[Neighbour]:
        """Every lock that `network.neighbours` matches, but for the one in `folder`."""
        own = folder / lock.NAME
        seen = {_version(own)}
        neighbours = []
        for index, pattern in enumerate(spec.network.neighbours):
            for path in _matches(pattern, own, spec.source / "network" / "neighbours" / index):
                if (version := _version(path)) not in seen:
                    seen.add(version)
                    if version not in self._read:
                        self._read[version] = lock.read_lock(path)
                    neighbours.append(Neighbour(str(path), self._read[version]))
        return neighbours


def searched_folders(spec: Spec) -> list[Path]:
    """The folders in which `network.neighbours` looks."""
    return [_split(pattern)[0] for pattern in spec.network.neighbours if "\0" not in pattern]


def unmatched(spec: Spec, folder: Path, *, is_new: bool) -> Iterator[Finding]:
    """The patterns that match no lock, not even the one that this cluster has or will have.

    That is an error before any range is chosen, and afterwards a warning.
    """
    own = (folder / lock.NAME).resolve()
    for index, pattern in enumerate(spec.network.neighbours):
        if "*" not in pattern or "\0" in pattern:  # `Neighbourhood.around` refuses these.
            continue
        root, rest = _split(pattern)
        inside = own.is_relative_to(root.resolve())
        if inside and _parts_match(own.relative_to(root.resolve()).parts, rest):
            continue
        if not glob.glob(pattern, recursive=True):  # noqa: PTH207 (it may be absolute)
            yield (error if is_new else warning)(
                "address-plan",
                (spec.source / "network" / "neighbours" / index).at,
                f"the pattern {pattern} matches no lock, not even this cluster's own",
                f"Correct it. It is relative to the file that holds it, and **/{lock.NAME} "
                "matches every lock below that file's folder.",
            )


def _split(pattern: str) -> tuple[Path, tuple[str, ...]]:
    """The folder before the first wildcard, and the parts of the pattern after it."""
    parts = Path(pattern).parts
    # `glob.escape` has put the special characters of real names in brackets.
    names = [re.sub(r"\[([*?[])\]", r"\1", part) for part in parts]
    wild = (index for index, part in enumerate(parts) if glob.escape(names[index]) != part)
    fixed = next(wild, len(parts) - 1)
    return Path(*names[:fixed]), parts[fixed:]


def _parts_match(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not pattern and not parts
    if pattern[0] == "**":
        return any(_parts_match(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return fnmatchcase(parts[0], pattern[0]) and _parts_match(parts[1:], pattern[1:])


def _matches(pattern: str, own: Path, source: Source) -> Iterator[Path]:
    if "\0" in pattern:
        raise source.refusal("the path holds a NUL character", "Remove it.")
    found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (it may be absolute)
    if not found and "*" not in pattern and Path(pattern).resolve() != own.resolve():
        remedy = "Correct the path, which is relative to the file that holds it."
        raise source.refusal(f"the neighbour {pattern} does not exist", remedy)
    for path in map(Path, found):
        if path.suffix in (".yaml", ".yml") or (path.name != lock.NAME and path.is_dir()):
            remedy = f"Let the pattern match locks alone, as ../*/{lock.NAME} does."
            raise source.refusal(f"the neighbour {path} is not a lock", remedy)
        yield path


def _version(path: Path) -> tuple[int, ...]:
    """Tells one file from another, and a lock from its rewritten self. Empty if there is none."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
