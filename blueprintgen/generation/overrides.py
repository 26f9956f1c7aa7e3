"""Applies a spec's `extra_modules` and `overrides` to the rendered blueprint."""

from collections.abc import Callable, Iterator

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.module import Module, Origin
from blueprintgen.findings import Finding, Position, error, refusal, refuse_any
from blueprintgen.generation.adding import add_to_entry, expression_in
from blueprintgen.plan.state import State
from blueprintgen.prose import did_you_mean
from blueprintgen.records import replace
from blueprintgen.render import quoting
from blueprintgen.render.lines import Line
from blueprintgen.render.tree import (
    MODULE_KEY_INDENT,
    SETTING_INDENT,
    Entry,
    GroupText,
    ModuleText,
    Tree,
)
from blueprintgen.spec.layers import is_null, items_of, node_of
from blueprintgen.spec.model import Spec
from blueprintgen.spec.overrides import USE, Override
from blueprintgen.yamlfile import Mapping, Node, Scalar, Sequence

Reader = Callable[[list[Line]], Blueprint]

_MARK = Line(f"{' ' * SETTING_INDENT}# From `overrides` in the spec.")
_GENERATED = Position("")
_SETTINGS_KEY = Entry([Line(f"{' ' * MODULE_KEY_INDENT}settings:")])


def apply(tree: Tree, spec: Spec, state: State, read: Reader) -> None:
    """`use` is settled first, because a `+` adds to what the used modules supply."""
    last_generated = list(tree.groups)[-1]
    extra_modules = (spec.source / "extra_modules").node
    for node in items_of(extra_modules) if extra_modules else ():
        assert isinstance(node, Mapping)
        _group_for(node, tree, state, last_generated).modules.append(_extra_module(node))
    refuse_any(_unmatched(spec.overrides, [module.id for module in tree.modules]))
    for override in spec.overrides:
        for module in tree.modules:
            if override.key == USE and override.matches(module.id):
                _change_use(module, override)
    if settings := [override for override in _with_copies(spec) if override.key != USE]:
        resolved = read(tree.lines()).modules
        for override in settings:
            for module in _targets(override, tree, resolved):
                _change_setting(module, resolved[module.id], override)


def _with_copies(spec: Spec) -> Iterator[Override]:
    """The module that protects the accounting database must agree with the one that makes it."""
    for override in spec.overrides:
        yield override
        shared = override.key in ("project_id", "sql_instance_name", "deletion_protection")
        if shared and spec.slurm.has_database and override.matches("accounting"):
            yield replace(override, target="accounting_protection")


def set_use(module: ModuleText, used: list[Node], at: Position | None) -> None:
    keys = {key: entry for key, entry in module.keys.items() if key != USE}
    if used:
        lines = Entry.of(USE, Sequence(used, _GENERATED), MODULE_KEY_INDENT, at or _GENERATED).lines
        entry = Entry(lines if at else [Line(line.text) for line in lines])
        keys = {key: keys[key] for key in ("id", "source", "kind") if key in keys} | {USE: entry}
        keys |= {key: each for key, each in module.keys.items() if key != USE}
    module.keys = keys


def use_of(module: ModuleText) -> list[Node]:
    value = module.keys[USE].value if USE in module.keys else None
    return [] if value is None or is_null(value) else items_of(value)


def _group_for(module: Mapping, tree: Tree, state: State, default: str) -> GroupText:
    named = module.entries.get("group")
    if named is None or is_null(named):
        return tree.groups[default]
    if not isinstance(named, Scalar):
        remedy = f"Name one of {', '.join(tree.groups)}, or a new group."
        raise refusal("spec-value", named.at, "group must be a name", remedy)
    head = [f"- group: {quoting.plain_quote(named.text)}", "  modules:"]
    if backend := state.backend(named.text):
        head.insert(1, f"  terraform_backend: {quoting.quote(backend)}")
    return tree.groups.setdefault(
        named.text, GroupText([Line(text, named.at) for text in head], [])
    )


def _extra_module(node: Mapping) -> ModuleText:
    name, settings = node.entries.get("id"), node.entries.get("settings")
    if not isinstance(name, Scalar) or is_null(name):
        raise refusal("not-a-blueprint", node.at, "a module has no id", "Add `id:` to it.")
    module = ModuleText(name.text, [], {})
    for key, value in node.entries.items():
        if key == "settings" and (isinstance(value, Mapping) or is_null(value)):
            module.keys[key] = _SETTINGS_KEY
        elif key != "group":
            module.keys[key] = Entry.of(key, value, MODULE_KEY_INDENT, node.keys[key])
    module.keys.setdefault("settings", _SETTINGS_KEY)
    if isinstance(settings, Mapping):
        for key, value in settings.entries.items():
            module.settings[key] = Entry.of(key, value, SETTING_INDENT, settings.keys[key])
    elif settings and not is_null(settings):
        remedy = "Check the indentation and dashes here."
        raise refusal("not-a-blueprint", settings.at, "settings must be a map", remedy)
    return module


def _unmatched(overrides: tuple[Override, ...], ids: list[str]) -> Iterator[Finding]:
    for override in overrides:
        if not override.inherited and not any(map(override.matches, ids)):
            message = f"the blueprint has no module {override.target}"
            yield error("spec-key", override.target_at, message, did_you_mean(override.target, ids))


def _targets(override: Override, tree: Tree, resolved: dict[str, Module]) -> list[ModuleText]:
    """A pattern passes over the modules that lack the setting."""
    matching = [module for module in tree.modules if override.matches(module.id)]
    if not override.is_pattern:
        return matching
    inputs = {module.id: _input_names(resolved[module.id]) for module in matching}
    targets = [module for module in matching if override.key in inputs[module.id]]
    if not targets and not override.inherited:
        message = f"no module that matches {override.target} has a setting {override.key}"
        names = sorted(set().union(*inputs.values()))
        remedy = did_you_mean(override.key, names, "Correct the pattern or the setting's name.")
        raise refusal("bad-override", override.at, message, remedy)
    return targets


def _input_names(module: Module) -> list[str]:
    return list(module.interface.inputs if module.interface else module.settings)


def _change_use(module: ModuleText, override: Override) -> None:
    kept = use_of(module) if override.adds else []
    given = [] if is_null(override.value) else items_of(override.value)
    names = {item.text for item in kept if isinstance(item, Scalar)}
    new = [item for item in given if not (isinstance(item, Scalar) and item.text in names)]
    set_use(module, kept + new, override.at)


def _change_setting(module: ModuleText, resolved: Module, override: Override) -> None:
    key = override.key
    if not override.adds or key not in _input_names(resolved):
        replacement = Entry.of(key, override.value, SETTING_INDENT, override.at)
        module.settings[key] = Entry([_MARK, *replacement.lines])
        return
    entry = module.settings.get(key)
    if entry is None:
        base = _unwritten_value(resolved, key)
        entry = Entry([_MARK, *Entry.of(key, base, SETTING_INDENT, override.at).lines])
    is_list = _takes_list(resolved, entry.value, override)
    addition = override.value
    if is_list and not isinstance(addition, Sequence) and not expression_in(addition):
        addition = Sequence([addition], addition.at)
    module.settings[key] = add_to_entry(entry, key, addition, override.at, is_list=is_list)


def _unwritten_value(module: Module, key: str) -> Node:
    """What the setting is while the blueprint does not write it."""
    setting = module.settings.get(key)
    # gcluster lays a module's labels over the blueprint's by itself.
    if setting is None or key == "labels":
        return node_of(None, _GENERATED)
    if setting.origin is Origin.VARIABLE:
        return node_of(f"$(vars.{key})", _GENERATED)
    if setting.origin is Origin.DEFAULT:
        return node_of(setting.value.plain() if setting.value.is_settled else None, _GENERATED)
    assert module.interface
    outputs = [f"{name}.{key}" for name in reversed(setting.modules)]  # in gcluster's order
    if key in module.interface.lists:
        return node_of(f"$(flatten([{', '.join(outputs)}]))", _GENERATED)
    return node_of(f"$({outputs[0]})", _GENERATED)


def _takes_list(module: Module, base: Node, override: Override) -> bool:
    """Whether `+` appends to a list, or else merges a map. Anything else is refused."""
    kind = module.interface.inputs[override.key].type.kind if module.interface else "any"
    if kind == "any":
        shaped = next((n for n in (base, override.value) if not isinstance(n, Scalar)), None)
        is_text = not is_null(base) and isinstance(base, Scalar) and not expression_in(base)
        kind = "string" if is_text else "map" if isinstance(shaped, Mapping) else "list"
    name = f"{override.key} of {module.id}"
    if kind in ("string", "number", "bool"):
        message = f"{name} is a single value, so nothing can be added to it"
        raise refusal("bad-override", override.at, message, "Remove the `+` to replace it.")
    if is_null(override.value):
        remedy = "Give what to add, or remove the `+` to set it to null."
        raise refusal("bad-override", override.at, f"nothing is added to {name}", remedy)
    is_list = kind in ("list", "set", "tuple")
    if not (is_list or isinstance(override.value, Mapping) or expression_in(override.value)):
        message = f"{name} is a map, so only keys and values can be added to it"
        raise refusal("bad-override", override.at, message, "Write them as {key: value}.")
    return is_list
