"""Compares two blueprints module by module, and then follows how those changes cascade."""

from collections.abc import Collection, Iterable, Iterator

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.module import Module, Origin
from blueprintgen.blueprint.values import Plain
from blueprintgen.impact import cascade, machines, releases, storage
from blueprintgen.impact.cascade import CascadedChange, ModulePair
from blueprintgen.impact.change import Change, Effect, Impact, worst
from blueprintgen.impact.deployment import deployment_changes
from blueprintgen.impact.edits import Edit, edits, plain_at
from blueprintgen.impact.effects import (
    effect_of,
    is_known_module,
    removal_of,
    table_of,
    takes_labels,
)
from blueprintgen.impact.files import Files, is_local, staged
from blueprintgen.impact.left_behind import left_behind
from blueprintgen.impact.manifests import object_changes
from blueprintgen.impact.pairing import successors, with_new_ids
from blueprintgen.impact.table import NOT_KNOWN, BuiltModule, built_modules

_ADDED = Effect(Impact.IN_PLACE, "Terraform creates the new module's resources, and nothing stops.")
_RECREATED_ANYWAY = "Another change deletes the resource. It is created again with this value."
_FIRST_IMAGE = Effect(Impact.REBUILD_IMAGE, "Packer must build the image.")
_STATELESS = Effect(Impact.IN_PLACE, "The module has no resources of its own to move.")
_NEW_ADDRESS = "Terraform knows resources by group and module id, so it recreates them."
_OTHER_CODE = Effect(Impact.UNKNOWN, "The module's own code changes. Read Terraform's plan.")
_MAY_READ = Effect(
    Impact.UNKNOWN,
    "The module may read this variable: gcluster passes one to any input of the same name.",
)

_Found = tuple[Effect, Change]


def compare(
    old: Blueprint | None, new: Blueprint | None, changed_files: Collection[str] | None = None
) -> list[Change]:
    """Every change, worst first. None stands for no cluster.

    A `destroy` change always names a module of `old`: the one whose data is lost.

    Staged files and local modules are compared beside the two blueprints on disk, unless
    `changed_files` says which differ, as paths relative to the blueprint. A map also gives
    their new text, or None for one that is removed.
    """
    if old and new:
        changes = _Comparison(old, new, Files(old, new, changed_files)).changes()
    else:
        changes = [
            *map(_removal, built_modules(old).values() if old else ()),
            *map(_addition, new.modules.values() if new else ()),
        ]
    return sorted(changes, key=lambda change: -change.impact.rank)


def holds_data(blueprint: Blueprint, module_id: str) -> bool:
    """Whether removing the module would lose stored data or delete a GKE cluster."""
    return removal_of(built_modules(blueprint)[module_id]).impact is Impact.DESTROY


def _removal(built: BuiltModule) -> Change:
    return Change.of(removal_of(built), built.module.id, None, built.module.source, None, "removed")


def _addition(module: Module) -> Change:
    effect = _FIRST_IMAGE if module.packer else _ADDED
    return Change.of(effect, module.id, None, None, module.source, "added")


class _Comparison:
    def __init__(self, old: Blueprint, new: Blueprint, files: Files) -> None:
        self._old, self._new, self._files = old, new, files
        self._ids = successors(old, new)
        self._before, after = built_modules(old), built_modules(new)
        self._pairs = {a: ModulePair(self._before[a], after[b]) for a, b in self._ids.items()}
        self._readers = cascade.readers_of(self._pairs)
        self._variable_edits = [
            edit
            for name in old.variables | new.variables
            for edit in edits(
                Edit.of(name, plain_at(old.variables, name), plain_at(new.variables, name))
            )
        ]
        self._found: dict[str, list[_Found]] = {name: [] for name in new.modules}

    def changes(self) -> list[Change]:
        for pair in self._pairs.values():
            self._found[pair.new.module.id] += [
                *_moves(pair),
                *self._code_changes(pair),
                *self._setting_changes(pair),
                *self._file_changes(pair),
                *self._implicit_inputs(pair),
            ]
        self._cascade()
        old_ids = {after: before for before, after in self._ids.items()}
        return [
            *deployment_changes(self._old, self._new),
            *object_changes(self._old, self._new, self._ids, self._files),
            *(change for pair in self._pairs.values() for change in left_behind(pair)),
            *(_removal(built) for name, built in self._before.items() if name not in self._ids),
            *(_addition(each) for name, each in self._new.modules.items() if name not in old_ids),
            *(
                change._replace(module=old_ids[name]) if change.impact is Impact.DESTROY else change
                for name, found in self._found.items()
                for change in _consistent(found)
            ),
        ]

    def _effect(self, pair: ModulePair, edit: Edit) -> Effect:
        return self._where_it_runs(pair.new.module.id, effect_of(pair.with_edit(edit)))

    def _where_it_runs(self, module_id: str, effect: Effect) -> Effect:
        """The effect of a new startup script is its worst effect on the machines that run it."""
        if effect is not machines.NEW_SCRIPT:
            return effect
        readers = self._readers.get(module_id, [])
        return worst((effect_of(user.with_edit(Edit.of(name))) for user, name in readers), effect)

    def _setting_changes(self, pair: ModulePair) -> Iterator[_Found]:
        old, new = pair.old.module, pair.new.module
        for name in dict.fromkeys([*old.settings, *new.settings, "labels"]):
            if _is_redundant(old, new, name):
                continue
            before = with_new_ids(_setting(self._old, old, name), self._ids)
            for edit in edits(Edit.of(name, before, _setting(self._new, new, name))):
                yield _found(self._effect(pair, edit), pair, edit)

    def _file_changes(self, pair: ModulePair) -> Iterator[_Found]:
        old, new = pair.old.module, pair.new.module
        for name, setting in new.settings.items():
            before = set(staged(old.value(name), (name,)))
            for keys, path in dict.fromkeys(staged(setting.value, (name,))):
                if (keys, path) not in before:
                    continue
                for file in self._files.changed_at(path):
                    edit = Edit(".".join(keys), keys)
                    yield _found(self._effect(pair, edit), pair, edit, f"{file} changed")

    def _code_changes(self, pair: ModulePair) -> Iterator[_Found]:
        old, new = pair.old.module, pair.new.module
        effect = machines.REBUILD if new.packer else _OTHER_CODE
        # The Toolkit finds a module of its own under an earlier path too.
        if old.source != new.source and not (old.embedded and new.embedded and new.kind):
            # A move between the Toolkit's module and our copy of it.
            if new.kind and bool(old.release) != bool(new.release):
                if new.kind == ModuleKind.VM_INSTANCE:
                    effect = removal_of(pair.old)
                else:  # The other kinds keep their resources' names.
                    effect = table_of(new).new_code or effect
            yield _found(effect, pair, Edit.of("source", old.source, new.source))
        elif moves := releases.effects_of_move(pair):
            for each, cause in moves:
                yield _found(self._where_it_runs(new.id, each), pair, Edit.of("source"), cause)
        elif is_local(new):
            if new.kind and not new.release:  # one of our own modules
                effect = table_of(new).new_code or effect
            for file in self._files.changed_at(new.source):
                if not file.endswith(".md"):
                    yield _found(effect, pair, Edit.of("source"), f"{file} changed")

    def _implicit_inputs(self, pair: ModulePair) -> Iterator[_Found]:
        """What may reach a third-party module besides its written settings."""
        old, new = pair.old.module, pair.new.module
        if is_known_module(new):
            return
        used: list[Plain] = [self._ids.get(name, name) for name in old.use]
        for edit in edits(Edit.of("use", used, [*new.use])):
            yield _found(NOT_KNOWN, pair, edit)
        inputs = self._files.inputs_of(new) if self._variable_edits else None
        for edit in self._variable_edits:
            if edit.keys[0] not in new.settings and (inputs is None or edit.keys[0] in inputs):
                yield _found(_MAY_READ, pair, edit._replace(label=f"vars.{edit.label}"))

    def _cascade(self) -> None:
        def effects(name: str) -> Iterator[Effect]:
            return (effect for effect, _ in self._found[name])

        own = {before: [*effects(after)] for before, after in self._ids.items()}
        rebuilt = {
            name
            for name in self._found
            if any(effect.impact is Impact.REBUILD_IMAGE for effect in effects(name))
        }
        self._record(cascade.through_networks(self._old, self._pairs, own))
        self._record(cascade.through_controllers(self._old, self._pairs, own))
        self._record(cascade.through_images(self._new, self._pairs, rebuilt))
        for name in self._found:
            if storage.NEW_MOUNT in effects(name):
                self._record(cascade.through_mounts(name, self._readers.get(name, [])))
        # A module under an old id but of another kind has new outputs too.
        kept = set(self._ids.values())
        queue = [
            name for name in self._found if any(effect.changes_outputs for effect in effects(name))
        ]
        queue += [name for name in self._found if name in self._before and name not in kept]
        for source in queue:
            queue += self._record(cascade.through_outputs(source, self._readers.get(source, [])))

    def _record(self, cascaded: Iterable[CascadedChange]) -> list[str]:
        """Record the changes that add something, and return the modules with new outputs."""
        with_new_outputs = []
        for name, setting, own_effect, cause in cascaded:
            effect = self._where_it_runs(name, own_effect)
            if effect.impact is Impact.IN_PLACE and not effect.changes_outputs:
                continue
            earlier = [each for each, _ in self._found[name]]
            changes_outputs = effect.changes_outputs and not any(
                each.changes_outputs for each in earlier
            )
            if changes_outputs or all(each.impact.rank < effect.impact.rank for each in earlier):
                self._found[name].append((effect, Change.of(effect, name, setting, cause=cause)))
            if changes_outputs:
                with_new_outputs.append(name)
        return with_new_outputs


def _found(effect: Effect, pair: ModulePair, edit: Edit, cause: str = "") -> _Found:
    return effect, Change.of(effect, pair.new.module.id, edit.label, edit.old, edit.new, cause)


def _consistent(found: list[_Found]) -> Iterator[Change]:
    """A module's changes. Once one recreates its resources, no other may say that they stay."""
    is_recreated = any(effect.recreates for effect, _ in found)
    for _, change in found:
        is_moot = is_recreated and change.impact in (Impact.IN_PLACE, Impact.RESTART)
        yield change._replace(why=_RECREATED_ANYWAY) if is_moot else change


def _is_redundant(old: Module, new: Module, name: str) -> bool:
    """Whether a difference in this setting could only repeat one that is reported anyway."""
    origins = {module.settings[name].origin for module in (old, new) if name in module.settings}
    # The step between two releases is judged as a whole, unless the same input has a new default.
    if (releases.differ(old, new) or old.source != new.source) and Origin.FILE not in origins:
        both = all(each.interface and each.interface.takes(name) for each in (old, new))
        if not both or (origins == {Origin.DEFAULT} and not releases.default_counts(name)):
            return True
    filled_together = table_of(old).filled_together
    if not filled_together or Origin.FILE in origins:
        return False
    first, *rest = filled_together
    return name in rest and all(
        module.wired_to(name) == module.wired_to(first) for module in (old, new)
    )


def _moves(pair: ModulePair) -> Iterator[_Found]:
    old, new = pair.old.module, pair.new.module
    for edit in (Edit.of("id", old.id, new.id), Edit.of("group", old.group, new.group)):
        if edit.old != edit.new:
            effect = removal_of(pair.old) if table_of(old).has_state else _STATELESS
            _, change = _found(effect, pair, edit)
            why = f"{_NEW_ADDRESS} {effect.why}" if table_of(old).has_state else effect.why
            yield effect, change._replace(why=why)


def _setting(blueprint: Blueprint, module: Module, name: str) -> Plain:
    """A setting's value. gcluster merges a module's labels into those of the blueprint."""
    value = module.value(name).plain()
    if name != "labels" or not takes_labels(module):
        return value
    shared = plain_at(blueprint.variables, name) or {}
    own = value if module.is_given(name) else {}
    return shared | own if isinstance(shared, dict) and isinstance(own, dict) else own
