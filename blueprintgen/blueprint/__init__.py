"""Reads anyone's blueprint into what it would build. `model.py` says how to use the result."""

import os
from collections.abc import Mapping
from pathlib import Path

from blueprintgen import yamlfile
from blueprintgen.blueprint.assemble import assemble
from blueprintgen.blueprint.document import generated_for, ignore_comments, outline
from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.releases import Release, chosen_release, newest_release, release_named
from blueprintgen.blueprint.sources import Sources, pinned
from blueprintgen.blueprint.values import is_known
from blueprintgen.records import replace

__all__ = ["Blueprint", "file_at", "is_known", "looks_like_one", "parse", "read"]


def file_at(path: Path) -> Path:
    """A cluster's folder stands for its blueprint."""
    return path / "blueprint.yaml" if os.path.isdir(path) else path  # noqa: PTH112 (never raises)


def read(
    path: Path,
    deployment: Path | None = None,
    variables: Mapping[str, str] | None = None,
    toolkit: str | Path | None = None,
) -> Blueprint:
    """Read a file, or raise `InputError` if it is no blueprint.

    `deployment` and `variables` are gcluster's `-d` and `--vars`; each value is YAML text.
    `toolkit` is a version or a checkout of the Toolkit, for a blueprint that pins no release.
    """
    return parse(yamlfile.read_bytes(path), str(path), deployment, variables, toolkit, path.parent)


def parse(
    data: bytes,
    file: str,
    deployment: Path | None = None,
    variables: Mapping[str, str] | None = None,
    toolkit: str | Path | None = None,
    folder: Path | None = None,
) -> Blueprint:
    """As `read`, for text that is not on disk. `file` is its name in positions.

    Local modules are read only if `folder` says where the blueprint lies.
    """
    chosen = None if toolkit is None else chosen_release(toolkit)
    document = yamlfile.parse(data, file)
    overlay = yamlfile.read(deployment) if deployment else None
    comments = (ignore_comments(each) for each in (document, overlay) if each)
    ignored = frozenset(pair for pairs in comments for pair in pairs)
    written = outline(document, overlay, variables or {})
    target = generated_for(document)
    release = _release(written.toolkit_version, chosen, target)
    return assemble(written, Sources(release, chosen, folder, generated=bool(target)), ignored)


def looks_like_one(data: bytes) -> bool:
    """Goes by the text, so that a blueprint with broken YAML still counts as one."""
    return yamlfile.mentions_key(data, "blueprint_name", "deployment_groups")


def _release(pin: str, chosen: Release | None, target: str) -> Release:
    """The pin, else the user's choice, else the release that we generated it for."""
    if pin:
        return pinned(pin, chosen)
    if chosen:
        return chosen
    return release_named(target) if target else replace(newest_release(), assumed=True)
