"""What gcluster refuses before it runs Terraform: keys, groups, modules, settings and types."""

import re
from collections import Counter
from collections.abc import Iterator

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.history import module_name, retired_in
from blueprintgen.blueprint.interface import Interface, Type
from blueprintgen.blueprint.module import Module, Origin
from blueprintgen.blueprint.releases import known_releases
from blueprintgen.blueprint.values import Value
from blueprintgen.cloud import names
from blueprintgen.findings import Severity
from blueprintgen.prose import did_you_mean, listed
from blueprintgen.rules.registry import Problem, Problems, rule, toolkit_file
from blueprintgen.rules.successors import module_successor, setting_retired_in, setting_successor
from blueprintgen.rules.wiring import PROVIDERS

_CONFIG = toolkit_file("pkg/config/config.go")
_VALIDATE = toolkit_file("pkg/config/validate.go")
_EXPAND = toolkit_file("pkg/config/expand.go")
_OTHER_RELEASE = "If it is for another release, name that with --toolkit."
_MOST_LABELS = 64
# gcluster fills these in by itself.
_SUPPLIED = ("labels", "machine_configs")
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_KINDS = {"string": "text", "number": "a number", "bool": "true or false"}


@rule("unknown-release", Severity.WARNING)
def unknown_release(blueprint: Blueprint) -> Problems:
    """A blueprint is checked best against the exact release of the Toolkit that it pins.

    For a release that is not known, the nearest one stands in. What depends on the exact modules is
    then only a warning.
    """
    if notice := blueprint.release_notice:
        pin = blueprint.toolchain.get("toolkit_modules_version")
        places = (
            module.source_at
            for module in blueprint.modules.values()
            if module.release and not module.is_exact
        )
        at = pin.at if pin else next(places, blueprint.at)
        yield Problem(at, notice, "Give a checkout of that release with --toolkit DIR.")


@rule("unknown-key", Severity.ERROR, sources=[toolkit_file("pkg/config/yaml.go")])
def unknown_key(blueprint: Blueprint) -> Problems:
    """A blueprint, a group and a module have only the keys that gcluster knows.

    A setting that is indented one level too little ends up as a key of its module.
    """
    for stray in blueprint.stray_keys:
        fallback = f"Use {listed(stray.choices)}, or indent it further."
        remedy = did_you_mean(stray.key, stray.choices, fallback)
        yield Problem(stray.at, f"gcluster knows no key {stray.key} here", remedy)


@rule("bad-group", Severity.ERROR, sources=[_CONFIG])
def bad_group(blueprint: Blueprint) -> Problems:
    """A group has a name of its own and some modules, and a Packer module is alone in its group.

    Each group becomes a folder, in which either Terraform or Packer runs.
    """
    counts = Counter(group.name for group in blueprint.groups)
    for group in reversed(blueprint.groups):
        if counts.pop(group.name, 0) > 1:
            yield Problem(group.at, f"two groups are named {group.name}", "Rename one of them.")
        if not names.is_group_name(group.name):
            remedy = "Use letters, digits, _ and inner hyphens."
            yield Problem(group.at, f"{group.name!r} cannot be a group's name", remedy)
        if not group.modules:
            yield Problem(group.at, f"the group {group.name} has no module", "Remove it.")
        packer = next((module for module in group.modules if module.packer), None)
        for module in group.modules:
            if packer and module is not packer:
                message = f"{module.id} shares the group {group.name} with the Packer module "
                yield Problem(module.at, message + packer.id, "Move it to another group.")


@rule("bad-label", Severity.ERROR, sources=[_VALIDATE])
def bad_label(blueprint: Blueprint) -> Problems:
    """`vars.labels`, and the blueprint's and deployment's names, must be legal labels.

    gcluster puts all of them on every resource.
    """
    remedy = "Use at most 63 lower-case letters, digits, - and _. A key starts with a letter."
    labels = blueprint.variables.get("labels", Value(None, blueprint.at))
    deployment = blueprint.variables.get("deployment_name", Value(None, blueprint.at))
    own = {"blueprint_name": Value(blueprint.name, blueprint.at), "deployment_name": deployment}
    for key, value in (*own.items(), *labels.entries.items()):
        if not names.is_label_key(key) or not names.is_label_value(value.text or ""):
            yield Problem(value.at, f"{key}: {value.partial_text} cannot be a label", remedy)
    if len(labels.entries) > _MOST_LABELS:
        yield Problem(labels.at, "there are too many labels", f"Keep {_MOST_LABELS} at most.")


@rule("unknown-module", Severity.ERROR, sources=[toolkit_file("pkg/sourcereader/embedded.go")])
def unknown_module(blueprint: Blueprint) -> Problems:
    """A source in the Toolkit, built in or from its repository, must be one of its modules.

    Releases add and remove modules. One that has only moved is reported as `moved-module`.
    """
    for module in blueprint.modules.values():
        # A source in the Toolkit's repository has its path after `//`.
        path = module.source.partition("?")[0].rpartition("//")[2].rstrip("/")
        if not ((release := module.release) and module.missing):
            continue
        if module.interface and release.interface(module.interface.source):
            continue
        having = [each.name for each in known_releases() if each.interface(path)]
        remedy = did_you_mean(path, release.paths, _OTHER_RELEASE)
        if having:
            remedy = f"It is in {having[0]} to {having[-1]}. {_OTHER_RELEASE}"
        message = f"Cluster Toolkit {release.name} has no module {path}"
        if retired := retired_in(module_name(path), release.version):
            if release.stated_version < retired:
                continue
            message += f", which {retired} removed"
            successor = release.find(module_successor(module_name(path)) or "")
            remedy = f"It has no successor. {remedy if having else 'Remove it.'}"
            if successor:
                remedy = f"Its successor is {successor.source}, whose settings differ."
        yield Problem(module.source_at, message, remedy, warning_only=not module.is_exact)


@rule("unknown-setting", Severity.ERROR, sources=[_VALIDATE])
def unknown_setting(blueprint: Blueprint) -> Problems:
    """A module takes only the settings that are among its inputs.

    Releases add and remove inputs, so the finding says which releases have the setting.
    """
    for module, interface in _with_interfaces(blueprint):
        for name, setting in module.settings.items():
            if setting.origin is Origin.FILE and not interface.takes(name):
                remedy = _releases_with(module, interface, name) or did_you_mean(
                    name, interface.inputs, f"See the variables of {interface.source}."
                )
                message = f"{module.id} has no setting {name}"
                if retired := setting_retired_in(module, name):
                    if module.before(retired):
                        continue
                    message += f", which Cluster Toolkit {retired} removed"
                    remedy = setting_successor(module, name) or remedy
                yield Problem(setting.at, message, remedy, warning_only=not module.is_exact)


@rule("missing-setting", Severity.WARNING, sources=[_EXPAND])
def missing_setting(blueprint: Blueprint) -> Problems:
    """A module needs a value for each input that has no default.

    gcluster refuses the blueprint, unless `--vars` or a deployment file gives a variable of that
    name. An input that another module supplies is `missing-use`.
    """
    for module, interface in _with_interfaces(blueprint):
        for name in interface.required:
            if name not in module.settings and name not in (*_SUPPLIED, *PROVIDERS):
                remedy = f"Set {name}, or pass --vars {name}=VALUE."
                yield Problem(module.at, f"{module.id} gets no {name}", remedy, root=name)


@rule("wrong-type", Severity.ERROR, sources=[_EXPAND])
def wrong_type(blueprint: Blueprint) -> Problems:
    """A setting must have a value that Terraform can convert to its input's type.

    Text converts to a number or to true or false only if it spells one. An object needs each of its
    attributes that is not optional.
    """
    for module, interface in _with_interfaces(blueprint):
        for name, setting in module.settings.items():
            if setting.origin in (Origin.FILE, Origin.VARIABLE) and interface.takes(name):
                wanted = interface.type_of(name)
                for path, value, fault in _type_faults(name, setting.value, wanted):
                    message = f"{path} of {module.id} {fault}"
                    remedy = f"The type of {name} is {wanted!s:.200}."
                    root = (value.at, fault)
                    yield Problem(
                        value.at, message, remedy, warning_only=not module.is_exact, root=root
                    )


def _with_interfaces(blueprint: Blueprint) -> list[tuple[Module, Interface]]:
    modules = blueprint.modules.values()
    return [(each, each.interface) for each in modules if each.interface and not each.missing]


def _releases_with(module: Module, interface: Interface, name: str) -> str | None:
    stored_as = module_name(interface.source)
    found = ((each.name, each.find(stored_as)) for each in known_releases() if module.release)
    having = [release for release, other in found if other and other.takes(name)]
    return f"It is in {having[0]} to {having[-1]}. {_OTHER_RELEASE}" if having else None


def _type_faults(path: str, value: Value, wanted: Type) -> Iterator[tuple[str, Value, str]]:
    if value.is_null or value.is_unknown or wanted.kind == "any":
        return
    if expected := _expected_instead(value, wanted.kind):
        yield path, value, f"is {value.partial_text:.100}, but must be {expected}"
    elif wanted.item:
        for child in value.items or value.entries.values():
            yield from _type_faults(path, child, wanted.item)
    elif wanted.kind == "object":
        required = (key for key, each in wanted.attributes.items() if not each.optional)
        if lacking := [key for key in required if key not in value.entries]:
            yield path, value, f"lacks {listed(lacking, 'and')}"
        for key in wanted.attributes.keys() & value.entries.keys():
            yield from _type_faults(f"{path}.{key}", value[key], wanted.attributes[key])


def _expected_instead(value: Value, kind: str) -> str | None:
    match kind:
        case "list" | "set" | "tuple":
            return None if isinstance(value.data, list) else "a list"
        case "map" | "object":
            return None if isinstance(value.data, dict) else "keys and values"
        case "bool":
            fits = value.flag is not None or value.data in ("0", "1")
        case "number":
            fits = re.fullmatch(_NUMBER, value.text or "") is not None
        case _:
            fits = value.text is not None
    return None if fits else _KINDS[kind]
