"""The text that a blueprint embeds or stages: scripts, playbooks and Kubernetes manifests."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value, is_known
from blueprintgen.findings import InputError, Position
from blueprintgen.records import Record, replace

_STAGED = r"\$\(ghpc_stage\(([^()]+)\)\)(/[^$]*)?"
_ADD_ONS = {"kueue": "config_path", "asapd_lite": "config_path", "gib": "path"}


class Embedded(Record):
    module: Module
    setting: str
    name: str  # its path or URL, or else what the blueprint calls it
    text: str | None  # None when it cannot be read; it may hold placeholders
    at: Position
    variables: Value | None = None  # of a template, which Terraform fills in

    def documents(self) -> list[Any]:
        """As plain data, with placeholders for a template's parts. Else `InputError`."""
        text = self.text or ""
        if self.variables:
            text = re.sub(r"(?<!\$)\$\{[^\n$]*?\}", "$(part)", text)
        return _documents(text)

    @property
    def is_literal(self) -> bool:
        """Whether its text is exactly what gets used."""
        return self.text is not None and is_known(self.text) and not self.variables


def runners(blueprint: Blueprint) -> Iterator[tuple[Value, Embedded]]:
    for module in blueprint.modules_of(ModuleKind.STARTUP_SCRIPT):
        for runner in module.value("runners").items:
            name = runner["destination"].name
            if runner.entries:
                yield runner, _either(blueprint, module, "runners", runner, name)


def manifests(blueprint: Blueprint) -> Iterator[Embedded]:
    """Those that kubectl-apply modules apply. One of unknown content has no text."""
    for module in blueprint.modules_of(ModuleKind.KUBECTL_APPLY):
        listing = module.value("apply_manifests")
        for item in [listing] if listing.is_unknown else listing.items:
            if item["enable"].flag is not False:
                found = _either(blueprint, module, "apply_manifests", item, item["name"].name)
                is_file = not item["source"].is_null
                yield _as_template(found, item["template_vars"]) if is_file else found
        for add_on, key in _ADD_ONS.items():
            settings = module.value(add_on)
            if (path := settings[key]).name and settings["install"].flag:
                found = Embedded(module, add_on, _path(path), _read(blueprint, path), path.at)
                yield _as_template(found, settings[key.replace("path", "template_vars")])


def staged_paths(value: Value) -> Iterator[tuple[str, Position]]:
    """The paths in a value that gcluster copies from the blueprint's folder."""
    if value.is_unknown and re.fullmatch(_STAGED, value.name):
        yield _path(value), value.at
    for child in value.items or value.entries.values():
        yield from staged_paths(child)


@lru_cache(maxsize=64)
def _documents(text: str) -> list[Any]:
    """Several rules read each text."""
    roots, _ = yamlfile.parse_all(text.encode(errors="replace"), "")
    return [each for each in map(yamlfile.plain, roots) if each is not None]


def _either(blueprint: Blueprint, module: Module, setting: str, item: Value, name: str) -> Embedded:
    source, content = item["source"], item["content"]
    if source.name:
        return Embedded(module, setting, _path(source), _read(blueprint, source), source.at)
    is_whole_unknown = content.is_unknown and "\n" not in content.name
    return Embedded(module, setting, name, None if is_whole_unknown else content.name, content.at)


def _as_template(found: Embedded, variables: Value) -> Embedded:
    is_template = found.name.endswith(".tftpl") or variables.is_set or variables.is_unknown
    return replace(found, variables=variables) if is_template else found


def _path(source: Value) -> str:
    staged = re.fullmatch(_STAGED, source.name)
    return staged[1] + (staged[2] or "") if staged else source.name


def _read(blueprint: Blueprint, source: Value) -> str | None:
    """Only a staged file is sure to be the one beside the blueprint."""
    if not (blueprint.folder and re.fullmatch(_STAGED, source.name)) or _path(source)[0] == "/":
        return None
    try:
        path = Path(blueprint.folder, _path(source))
        return yamlfile.read_bytes(path).decode("utf-8-sig") if path.is_file() else None
    except (InputError, OSError, ValueError):
        return None
