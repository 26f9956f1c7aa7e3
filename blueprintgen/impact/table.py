"""The form in which each kind of module's effects are written down, and helpers for it.

The tables describe the modules of Cluster Toolkit v1.95.0 under hashicorp/google 7.36.0, the
newest that it allows. A comment above each names its sources: a Toolkit path, and resources whose
`ForceNew` fields are in the provider's google/services/*/resource_*.go.
"""

from collections.abc import Callable
from typing import TypeAlias

from blueprintgen.blueprint.controls import is_protected
from blueprintgen.blueprint.model import Blueprint, Network, NodeGroup
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.quota import devices_of
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.edits import Edit, canonical
from blueprintgen.records import Record


class BuiltModule(Record):
    """A module, with what it builds."""

    module: Module
    networks: list[Network]
    groups: list[NodeGroup]


def built_modules(blueprint: Blueprint) -> dict[str, BuiltModule]:
    modules = {name: BuiltModule(module, [], []) for name, module in blueprint.modules.items()}
    for network in blueprint.networks:
        modules[network.module.id].networks.append(network)
    for group in blueprint.node_groups:
        modules[group.module.id].groups.append(group)
    return modules


class ModuleEdit(Record):
    old: BuiltModule
    new: BuiltModule
    edit: Edit


EffectRule: TypeAlias = Effect | Callable[[ModuleEdit], Effect]

UPDATED = Effect(Impact.IN_PLACE, "Terraform updates the resource, and nothing stops.")
UNUSED = Effect(Impact.IN_PLACE, "No running resource is affected.")
PASSED_ON = Effect(Impact.IN_PLACE, "The module only passes the value to the modules that use it.")
NOT_KNOWN = Effect(
    Impact.UNKNOWN, "blueprintgen does not know what this change does. Read Terraform's plan."
)
DELETED = Effect(
    Impact.REPLACE, "Terraform deletes what the module built.", changes_outputs=True, recreates=True
)
COUNT_NOT_KNOWN = Effect(
    Impact.UNKNOWN, "It is not known whether this is more or less than before."
)
FEWER_MACHINES = Effect(
    Impact.REPLACE, "Machines beyond the new count are deleted, with what runs on them."
)
MORE_MACHINES = Effect(Impact.IN_PLACE, "The machines that exist are left alone.")
UNPROTECTED = Effect(
    Impact.IN_PLACE,
    "Deletion protection is turned off. Nothing is deleted now, but a later deploy or destroy can "
    "delete the resource, with any data in it.",
)
_PROTECTED = Effect(Impact.IN_PLACE, "Deletion protection is turned on, and nothing stops.")


class EffectTable(Record):
    # Each key lists settings. `a.b` is the key b inside a, and beats a rule for all of a.
    rules: dict[str, EffectRule]
    removed: EffectRule = DELETED
    otherwise: EffectRule = NOT_KNOWN
    has_state: bool = True  # so that Terraform finds its resources by group and module id
    # Settings that `use` fills together. A change is reported only for the first.
    filled_together: tuple[str, ...] = ()
    new_code: Effect | None = None  # the effect of a change to the module's own files, if known

    def effect(self, edited: ModuleEdit) -> Effect:
        keys = edited.edit.keys
        for length in range(len(keys), 0, -1):
            path = ".".join(keys[:length])
            for settings, rule in self.rules.items():
                if path in settings.split():
                    return apply(rule, edited)
        return apply(self.otherwise, edited)


def apply(rule: EffectRule, edited: ModuleEdit) -> Effect:
    return rule if isinstance(rule, Effect) else rule(edited)


def protection(edited: ModuleEdit) -> Effect:
    """The effect of a change to `deletion_protection`."""
    old, new = (is_protected(built.module) for built in (edited.old, edited.new))
    if old is not False and new is False:
        return UNPROTECTED
    return _PROTECTED if new and not old else UPDATED


def by_direction(more: EffectRule, less: EffectRule) -> EffectRule:
    """Chooses by whether a numeric setting rises or falls."""

    def rule(edited: ModuleEdit) -> Effect:
        old, new = (str(canonical(value)) for value in (edited.edit.old, edited.edit.new))
        if not (old.isdecimal() and new.isdecimal()):
            return COUNT_NOT_KNOWN
        return apply(less if float(new) < float(old) else more, edited)

    return rule


def by_size(more: EffectRule, less: EffectRule = FEWER_MACHINES) -> EffectRule:
    """Chooses by whether the module's maximum node count rises or falls."""

    def rule(edited: ModuleEdit) -> Effect:
        old, new = (
            [group.max_nodes for group in built.groups] for built in (edited.old, edited.new)
        )
        if None in (*old, *new):
            return COUNT_NOT_KNOWN
        return apply(less if sum(filter(None, new)) < sum(filter(None, old)) else more, edited)

    return rule


def by_devices(same: EffectRule, other: EffectRule) -> EffectRule:
    """Chooses by whether a new machine type has the same accelerators."""

    def rule(edited: ModuleEdit) -> Effect:
        old, new = ([*map(devices_of, built.groups)] for built in (edited.old, edited.new))
        return apply(same if old == new else other, edited)

    return rule


def if_set(setting: str, then: EffectRule, otherwise: EffectRule) -> EffectRule:
    """Chooses by whether the deployed module has that setting."""

    def rule(edited: ModuleEdit) -> Effect:
        value = edited.old.module.value(setting)
        return apply(then if value.is_set or value.is_unknown else otherwise, edited)

    return rule
