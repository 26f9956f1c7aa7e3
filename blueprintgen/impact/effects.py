"""Finds the effect of an edit to any module."""

import re

from blueprintgen.blueprint.module import Module
from blueprintgen.impact import gke, machines, networks, own_modules, slurm, storage
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.edits import Edit, canonical_json
from blueprintgen.impact.table import DELETED, BuiltModule, EffectTable, ModuleEdit, apply
from blueprintgen.records import replace

TABLES = {
    **networks.TABLES,
    **storage.TABLES,
    **slurm.TABLES,
    **gke.TABLES,
    **machines.TABLES,
    **own_modules.TABLES,
}

_THIRD_PARTY = EffectTable(
    {}, removed=replace(DELETED, why=f"{DELETED.why} Whether that holds data is not known.")
)
_BLANK = Effect(
    Impact.UNKNOWN,
    "A variable is blank on one side, so the value may be the same. Give it with --vars to see.",
)


def table_of(module: Module) -> EffectTable:
    unlisted = machines.IMAGE if module.packer else _THIRD_PARTY
    return TABLES.get(module.kind, unlisted)


def is_known_module(module: Module) -> bool:
    return bool(module.kind)


def effect_of(edited: ModuleEdit) -> Effect:
    effect = table_of(edited.old.module).effect(edited)
    return unless_blank(effect, edited.edit)


def removal_of(built: BuiltModule) -> Effect:
    return apply(table_of(built.module).removed, ModuleEdit(built, built, Edit.of("id")))


def unless_blank(effect: Effect, edit: Edit) -> Effect:
    """A blank that is filled in may get the very value that it was deployed with."""
    sides = (edit.old, edit.new)
    old, new = (set(re.findall(r"\$\(vars\.[^)]*\)", canonical_json(side))) for side in sides)
    may_be_equal = old != new and all(side not in (None, "", [], {}) for side in sides)
    return _BLANK if may_be_equal and effect.impact.rank > Impact.UNKNOWN.rank else effect


def takes_labels(module: Module) -> bool:
    return bool(module.interface and module.interface.takes("labels"))
