"""Cluster Toolkit's version numbers and its address."""

import re
from typing import NamedTuple

OLDEST = "v1.95.0"  # that the output is verified with
REPOSITORY = "github.com/GoogleCloudPlatform/cluster-toolkit"


class Version(NamedTuple):
    """A release's number. Later releases compare as greater."""

    major: int
    minor: int
    patch: int

    @classmethod
    def parse(cls, text: str) -> "Version | None":
        """Read a tag such as v1.95.0. People also leave out the `v` or the last number."""
        match = re.fullmatch(r"v?([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?", text)
        return cls(*map(int, match.groups("0"))) if match else None

    @classmethod
    def of(cls, tag: str) -> "Version":
        """The version of a tag that is known to be well formed."""
        return cls(*map(int, tag.removeprefix("v").split(".")))

    def __str__(self) -> str:
        return f"v{self.major}.{self.minor}.{self.patch}"
