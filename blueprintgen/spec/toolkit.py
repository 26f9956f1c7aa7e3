"""The `toolkit` section: which release of the Toolkit's modules a blueprint is written for."""

from typing import Any

from blueprintgen.catalog import versions
from blueprintgen.cloud.toolkit import OLDEST, REPOSITORY, Version
from blueprintgen.records import Record
from blueprintgen.spec.source import Source

EMBEDDED = "embedded"
# The oldest and the newest release that the output is verified with. A spec that names none means
# the oldest.
VERIFIED = (Version.of(OLDEST), Version.of(versions.version("toolkit")))


class Toolkit(Record):
    version: Version = VERIFIED[0]
    url: str | None = None  # None for the modules inside gcluster

    def since(self, tag: str) -> bool:
        return self.version >= Version.of(tag)


def resolve_toolkit(data: dict[str, Any], source: Source) -> Toolkit:
    if not data:
        return Toolkit()
    version = Version.parse(data.get("version", str(VERIFIED[0])))
    if version is None or version < VERIFIED[0]:
        message = f"blueprintgen's output needs a newer Cluster Toolkit than {version}"
        remedy = f"Use {VERIFIED[0]} or later. The newest that is verified is {VERIFIED[-1]}."
        raise (source / "version").refusal(message, remedy, "spec-unsupported")
    url = data.get("url", REPOSITORY).rstrip("/")
    return Toolkit(version, None if url == EMBEDDED else url)
