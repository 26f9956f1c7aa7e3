"""Reads a git repository. It changes nothing there, and runs no hook or filter."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from blueprintgen.findings import Position, refusal

_LINK = "120000"


class Repository:
    """The work tree, and the files at the base. Paths are relative to the top, with slashes."""

    def __init__(self, path: Path, ref: str) -> None:
        self._asked = Position(str(path))
        self.top = path if os.path.isdir(path) else path.parent  # noqa: PTH112
        found = self._git("rev-parse", "--show-toplevel", remedy="Run it in a git work tree.")
        self.top = Path(os.fsdecode(found.removesuffix(b"\n")))
        # What the ref gained after the branch left it is no part of this change.
        remedy = (
            "Give a branch or commit that this repository has, such as `--base main` if it has no "
            "remote. In CI, fetch the base with its history (`fetch-depth: 0`)."
        )
        commit = self._git("merge-base", "--end-of-options", ref, "HEAD", remedy=remedy)
        self.base = commit.decode().strip()
        self._blobs: dict[str, tuple[str, str]] = {}
        for entry in self._list("ls-tree", "-r", self.base):
            about, _, name = entry.partition("\t")
            mode, kind, blob = about.split()
            if kind == "blob":
                self._blobs[name] = mode, blob

    @property
    def old_files(self) -> list[str]:
        return list(self._blobs)

    def new_files(self) -> list[str]:
        """Those that git tracks or would track, and that are there."""
        gone = set(self._list("ls-files", "--deleted"))
        listed = self._list("ls-files", "--cached", "--others", "--exclude-standard")
        return [name for name in dict.fromkeys(listed) if name not in gone]

    def touched(self) -> set[str]:
        """The files that may differ from the base."""
        changed = self._list("diff-index", "--name-only", "--no-renames", self.base)
        return {*changed, *self._list("ls-files", "--others", "--exclude-standard")}

    def old_contents(self, names: Iterable[str]) -> dict[str, bytes]:
        wanted = list(names)
        request = "".join(f"{self._blobs[name][1]}\n" for name in wanted)
        output = self._git("cat-file", "--batch", given=request.encode())
        contents, start = {}, 0
        for name in wanted:
            body = output.index(b"\n", start) + 1
            size = int(output[start:body].split()[2])
            contents[name], start = output[body : body + size], body + size + 1
        return contents

    def export(self, paths: Iterable[str], into: Path) -> None:
        """Writes the base's files at or under these paths. A link becomes the file it names."""
        prefixes = tuple("" if path == "." else f"{path}/" for path in paths)
        names = [name for name in self._blobs if f"{name}/".startswith(prefixes)]
        for name, content in self.old_contents(names).items():
            if ".." in name.split("/"):
                continue
            data = content
            if self._blobs[name][0] == _LINK:
                target = os.path.normpath(Path(name).parent / os.fsdecode(content))
                if target not in self._blobs:
                    continue
                data = self.old_contents([target])[target]
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            (into / name).write_bytes(data)

    def _list(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(command, "-z", *arguments)).split("\0")[:-1]

    def _git(self, *arguments: str, given: bytes = b"", remedy: str = "") -> bytes:
        command = ["git", "--no-optional-locks", "-C", str(self.top), *arguments]
        try:
            done = subprocess.run(command, input=given, capture_output=True, check=False)
        except FileNotFoundError:
            raise refusal("no-repository", self._asked, "git is missing", "Install it.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            message = f"git {arguments[0]} failed: {said or 'it has no commit in common with HEAD'}"
            raise refusal("no-repository", self._asked, message, remedy or "Check the repository.")
        return done.stdout
