"""Finds the module that a `source` names: the Toolkit's, one of ours, or one on the disk."""

import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from blueprintgen.blueprint import history
from blueprintgen.blueprint.interface import Facts, Interface
from blueprintgen.blueprint.releases import Release, nearest_interface, release_named
from blueprintgen.records import Record

_OWN_PREFIX = "./terraform/"
# The kind of one of our modules is the name of its folder, unless the Toolkit has that name too.
_OWN_KINDS = {"mig": "gpu-mig", "cloud-run": "gpu-cloud-run"}
_LOCAL_PREFIXES = ("./", "../", "/")
_EMBEDDED_PREFIXES = ("modules/", "community/modules/")
_TOOLKIT_SOURCE = (
    r"(\./|(?P<remote>.*/(cluster|hpc)-toolkit(\.git)?//))?"
    r"(?P<path>(community/)?modules(/[-\w]{1,80}){2,5})/?(\?(?P<query>.*))?"
)
# Names from before the oldest stored release.
_RENAMED = {
    "cloud-batch-job": "batch-job-template",
    "cloud-batch-login-node": "batch-login-node",
    "htcondor-configure": "htcondor-setup",
    "spack-install": "spack-setup",
}


class Located(Record):
    interface: Interface | None = None
    release: Release | None = None  # None unless it is a module of the Toolkit
    missing: bool = False  # its release has nothing at that path


class Sources(Record):
    """Where one blueprint's modules come from."""

    release: Release  # of the embedded modules
    chosen: Release | None = None  # by `--toolkit`
    folder: Path | None = None  # the blueprint's; without it, local modules are not read
    generated: bool = False  # blueprintgen wrote it

    def locate(self, source: str, settings: Iterable[str]) -> Located:
        own = own_interface(source)
        # Anyone may have a module at the path of one of ours: it is ours only if the settings fit.
        if own and (self.generated or all(map(own.takes, settings))):
            return Located(own)
        match = re.fullmatch(_TOOLKIT_SOURCE, source)
        if source.startswith(_LOCAL_PREFIXES) and not (match and match["remote"]):
            return self._local(source, match["path"] if match else None)
        if match and match["remote"]:
            ref = re.search(r"(?:^|&)ref=([^&]+)", match["query"] or "")
            return _in_release(match["path"], pinned(ref[1] if ref else "main", self.chosen))
        if match:
            return _in_release(match["path"], self.release)
        if source.startswith(_EMBEDDED_PREFIXES):
            return Located(None, self.release, missing=True)
        return Located()

    def _local(self, source: str, toolkit_path: str | None) -> Located:
        """Older blueprints, run from a checkout, name the Toolkit's modules `./modules/...`."""
        facts = self._facts_on_disk(source)
        original = _in_release(toolkit_path, self.release).interface if toolkit_path else None
        if original and facts and original.source == toolkit_path:
            copy = Interface(original.kind, facts | {"source": source}, original.later_defaults)
            return Located(copy, self.release)
        if original and facts is None:
            return Located(original, self.release)
        return Located(None if facts is None else Interface("", facts | {"source": source}))

    def _facts_on_disk(self, source: str) -> Facts | None:
        """gcluster looks in its working directory, which is usually the blueprint's folder."""
        for base in (self.folder, Path()) if self.folder else ():
            if _is_folder(base / source):
                from blueprintgen.blueprint.extract import folder_facts

                return folder_facts(base / source)
        return None


def pinned(ref: str, chosen: Release | None) -> Release:
    """The release that a pin names. A checkout stands in for an unknown one, unless that is old."""
    release = release_named(ref)
    if not (chosen and chosen.checkout) or release.exact:
        return release
    is_far_older = release.stated_version < release.version < chosen.version
    return release if is_far_older else chosen


@cache
def own_interface(source: str) -> Interface | None:
    """The interface of a module that blueprintgen puts beside a blueprint."""
    name = source.removeprefix(_OWN_PREFIX)
    path = history.files_in(history.OWN).get(name) if source.startswith(_OWN_PREFIX) else None
    if not path:
        return None
    return Interface(_OWN_KINDS.get(name, name), json.loads(path.read_bytes()) | {"source": source})


def _in_release(path: str, release: Release) -> Located:
    name = history.module_name(path)
    interface = release.find(name) or nearest_interface(_RENAMED.get(name, name), release.version)
    return Located(interface, release, missing=not release.interface(path))


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # The name is too long, or a parent may not be searched.
        return False
