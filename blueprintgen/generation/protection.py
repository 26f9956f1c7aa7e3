"""The keys of the spec that lift a cluster's protections from deletion."""

from collections.abc import Iterable
from typing import Any

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.controls import is_protected
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Module
from blueprintgen.generation.locking import storage_module
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec

_KEY = "deletion_protection"


class Protections(Record):
    what: str
    spec: dict[str, Any]  # the lines that lift them all
    is_all_storage: bool


def lifting_key(module: Module, spec: Spec, stores: Iterable[str]) -> tuple[str, ...]:
    """The key to set to false. An override beats any other key, so it must itself be changed."""
    if not any(each.matches(module.id) and each.key == _KEY for each in spec.overrides):
        if store := next((name for name in stores if storage_module(name) == module.id), None):
            return "storage", store, _KEY
        if module.kind in (ModuleKind.GKE_CLUSTER, ModuleKind.GPU_CLOUD_RUN):
            return "security", _KEY
    return "overrides", module.id, _KEY, *(["enabled"] if module.value(_KEY).entries else [])


def protections(spec: Spec, built: Blueprint) -> Protections:
    # The database's protection follows that of its instance.
    protected = [
        module
        for module in built.modules.values()
        if is_protected(module) and module.kind != ModuleKind.DATABASE_PROTECTION
    ]
    keys: dict[str, Any] = {}
    for module in protected:
        *path, last = lifting_key(module, spec, spec.storage)
        section = keys
        for key in path:
            section = section.setdefault(key, {})
        section[last] = False
    what = listed((f"`{module.id}`" for module in protected), "and")
    return Protections(what, keys, all(module.group == "storage" for module in protected))
