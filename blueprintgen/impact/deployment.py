"""Changes to the blueprint as a whole, which decide where Terraform finds its state and its code.

See `expandBackend` in the Toolkit's pkg/config/expand.go, and `checkOverwriteAllowed` in
cmd/create.go.
"""

from collections.abc import Iterator

from blueprintgen.blueprint.model import Blueprint, Group
from blueprintgen.blueprint.values import Plain
from blueprintgen.impact.change import Change, Effect, Impact, worst
from blueprintgen.impact.edits import Edit, edits, plain_at
from blueprintgen.impact.effects import effect_of, takes_labels, unless_blank
from blueprintgen.impact.releases import is_measured
from blueprintgen.impact.table import UPDATED, ModuleEdit, built_modules
from blueprintgen.records import replace

_NEW_STATE = Effect(
    Impact.REPLACE,
    "Terraform looks for its state in another place. Unless you move the state there first, "
    "it loses track of the live cluster and tries to build a second one.",
)
_NEW_DEPLOYMENT = Effect(
    Impact.REPLACE,
    "Under another name it is another deployment. The old one runs on until you destroy it.",
)
_LOST_GROUP = Effect(
    Impact.REPLACE,
    "gcluster refuses a blueprint that has lost a group. Destroy that group first "
    "(gcluster destroy --only), then deploy with --force.",
)
_OTHER_MODULES = Effect(
    Impact.IN_PLACE,
    "The Toolkit's modules come from another release or location. Each module that this affects "
    "is listed separately.",
)
_OTHER_TOOLCHAIN = Effect(
    Impact.UNKNOWN, "Other modules or providers may change any resource. Read Terraform's plan."
)


def deployment_changes(old: Blueprint, new: Blueprint) -> Iterator[Change]:
    if old.name != new.name:
        for module_id, effect in _effects_of_renaming(old):
            yield Change.of(effect, module_id, "blueprint_name", old.name, new.name)
    name = Edit.of("deployment_name", _deployment_name(old), _deployment_name(new))
    for edit in edits(name):
        yield Change.of(unless_blank(_NEW_DEPLOYMENT, edit), None, edit.label, edit.old, edit.new)
    for key in old.toolchain | new.toolchain:
        for edit in edits(Edit.of(key, plain_at(old.toolchain, key), plain_at(new.toolchain, key))):
            yield Change.of(_toolchain_effect(key, old, new), None, edit.label, edit.old, edit.new)
    groups = {group.name: group for group in new.groups}
    moves: dict[str, Change] = {}
    for group in old.groups:
        if group.name not in groups:
            cause = f"the group {group.name} is gone"
            yield Change.of(_LOST_GROUP, None, "deployment_groups", group.name, None, cause)
        elif group.has_state:
            whole = Edit.of("terraform_backend", _backend(group), _backend(groups[group.name]))
            for edit in edits(whole):
                effect = unless_blank(_NEW_STATE, edit)
                moves[repr(edit)] = Change.of(effect, None, edit.label, edit.old, edit.new)
    yield from moves.values()


def _toolchain_effect(key: str, old: Blueprint, new: Blueprint) -> Effect:
    """Between the releases that `releases.py` covers, each module reports its own change."""
    urls = {
        side.toolchain["toolkit_modules_url"].name
        for side in (old, new)
        if "toolkit_modules_url" in side.toolchain
    }
    known = all(side.release.exact and not side.release.assumed for side in (old, new))
    measured = known and is_measured(old.release.version, new.release.version)
    # Another repository may be a fork.
    if key.startswith("toolkit_") and measured and len(urls) == 1:
        return _OTHER_MODULES
    return _OTHER_TOOLCHAIN


def _deployment_name(blueprint: Blueprint) -> str:
    return blueprint.variable("deployment_name") or "$(vars.deployment_name)"


def _backend(group: Group) -> Plain:
    return group.backend.plain() if group.backend else None


def _effects_of_renaming(old: Blueprint) -> Iterator[tuple[str | None, Effect]]:
    """The name is in the default prefix of a state bucket, and in a label on everything."""
    for backend in (group.backend for group in old.groups if group.backend):
        if backend["type"].text == "gcs" and backend["configuration"]["prefix"].is_null:
            yield None, _NEW_STATE
            return
    effects = {}
    for module_id, built in built_modules(old).items():
        if takes_labels(built.module):
            effect = effect_of(ModuleEdit(built, built, Edit.of("labels")))
            why = f"The name is a label on every resource. {effect.why}"
            effects[module_id] = replace(effect, why=why)
    losses = [(name, effect) for name, effect in effects.items() if effect.impact is Impact.DESTROY]
    yield from losses
    if not losses:
        yield None, worst(effects.values(), UPDATED)
