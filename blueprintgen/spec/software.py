"""The `software` section, and the keys of `image` that are about its build."""

from collections.abc import Iterator, Mapping
from typing import Any

from blueprintgen.catalog import versions
from blueprintgen.catalog.node import BootImage
from blueprintgen.findings import Finding, Severity
from blueprintgen.records import Record
from blueprintgen.spec.schema.keys import defaults_of
from blueprintgen.spec.schema.software import IMAGE
from blueprintgen.spec.source import Source

_BUILD_KEYS = ("revision", "build")


class SoftwareSpec(Record):
    versions: Mapping[str, str] = {}  # by the key under `software`
    base_image: BootImage | None = None
    revision: int = 1
    build: bool = False

    @property
    def summary(self) -> str:
        """Empty if nothing is chosen. The lock holds it, so its form must not change."""
        words = [f"{key} {version}" for key, version in sorted(self.versions.items())]
        words += [self.base_image.path] if self.base_image else []
        words += [f"revision {self.revision}"] if self.revision > 1 else []
        return "".join(f", {word}" for word in words)


def resolve_software(data: dict[str, Any]) -> SoftwareSpec:
    """`data` is the whole spec."""
    chosen, image = dict(data.get("software", {})), defaults_of(IMAGE) | data.get("image", {})
    base = chosen.pop("base_image", None)
    return SoftwareSpec(
        chosen, base and _base_image(base), image["revision"], image.get("build", False)
    )


def without_build_keys(image: dict[str, Any] | None) -> dict[str, Any] | None:
    """What the `image` section says about the image to boot."""
    if not image:
        return image
    return {key: value for key, value in image.items() if key not in _BUILD_KEYS} or None


def vulnerabilities(software: SoftwareSpec, source: Source) -> Iterator[Finding]:
    """`ignore` applies to these, although they are errors."""
    for key, version in software.versions.items():
        name = entry_of(key)
        if name in versions.entries() and (hole := versions.hole_in(name, version)):
            finding = _finding(source / key, version, hole.advisory, hole.fix)
            # Programs are tied to their CUDA, and some of our own machines are to this one.
            is_tied = key == "cuda" and (
                versions.numbers(version) >= versions.numbers(versions.version("cuda-12"))
            )
            yield finding._replace(severity=Severity.WARNING) if is_tied else finding
    name = software.base_image.name or "" if software.base_image else ""
    if hole := versions.hole_in_image(name):
        yield _finding(source / "base_image", name, hole.advisory, f"an image dated {hole.fix}")


def entry_of(key: str) -> str:
    """The id in presets/versions.yaml of a key under `software`."""
    return key.replace("_", "-")


def _finding(source: Source, version: str, advisory: str, fix: str) -> Finding:
    message = f"{source} is {version}, from before the fix for {advisory}"
    remedy = f"Use {fix} or later. To keep it, add known-vulnerability to `ignore`."
    return source.error(message, remedy, "known-vulnerability")


def _base_image(text: str) -> BootImage:
    if "/" in text:
        return BootImage.at(text)
    has_driver = text.startswith("ubuntu-accelerator-")
    return BootImage("ubuntu-os-accelerator-images" if has_driver else "ubuntu-os-cloud", text)
