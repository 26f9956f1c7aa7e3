"""From the text of a spec to a `Spec`: layers, shape, then meaning."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from blueprintgen.cloud import names
from blueprintgen.findings import Finding, InputError, error, refuse_any, warning
from blueprintgen.prose import did_you_mean
from blueprintgen.records import replace
from blueprintgen.spec import layers, model, schema, validation
from blueprintgen.spec.access import resolve_access
from blueprintgen.spec.alerts import resolve_alerts
from blueprintgen.spec.gke import resolve_gke
from blueprintgen.spec.model import MAIN, Spec
from blueprintgen.spec.mounts import in_mount_order, mount_faults
from blueprintgen.spec.network import resolve_network
from blueprintgen.spec.overrides import overrides_of
from blueprintgen.spec.pools import resolve_image, resolve_pool
from blueprintgen.spec.presets import find_preset
from blueprintgen.spec.schema.keys import BLANK, MOST_NODES, KeySchema, defaults_of
from blueprintgen.spec.site import resolve_script
from blueprintgen.spec.slurm import STATE_DEFAULTS, STATE_STORE, resolve_slurm
from blueprintgen.spec.software import resolve_software, vulnerabilities, without_build_keys
from blueprintgen.spec.source import Source
from blueprintgen.spec.storage import bucket_name, resolve_store
from blueprintgen.spec.toolkit import resolve_toolkit
from blueprintgen.yamlfile import Mapping, Node, Scalar

_Part = TypeVar("_Part")


def load_spec(root: Node, path: Path) -> Spec:
    """`root` is the content of the spec at `path`, which need not exist yet."""
    *inherited, own = layers.layers_of(root, path)
    written = layers.merge([*inherited, own])
    source = Source(written, own.at, own.at, (), frozenset(layer.at.file for layer in inherited))
    chosen = (source / "preset").node
    if not isinstance(chosen, Scalar):
        validation.validate(written, source)
    assert isinstance(chosen, Scalar)  # or the schema would have refused it
    preset = find_preset(chosen.text, source / "preset")
    target = preset.target.id

    defaults = layers.node_of(preset.target.defaults, chosen.at)
    assert isinstance(defaults, Mapping)
    beneath = [defaults, *(_for_target(layer, schema.SPEC, target) for layer in inherited)]
    merged = layers.merge([*beneath, own])
    data = validation.validate(merged, replace(source, node=merged))
    if data.get("slurm", {}).get("backup_controller"):
        tier = {} if "kms_key" in data.get("security", {}) else {"tier": "BASIC_HDD"}
        state = layers.node_of({"storage": {STATE_STORE: STATE_DEFAULTS | tier}}, chosen.at)
        assert isinstance(state, Mapping)
        beneath.insert(1, state)
        merged = layers.merge([*beneath, own])
        data = validation.validate(merged, replace(source, node=merged))
    source = replace(source, node=merged)
    refuse_any(validation.unsupported(data, schema.SPEC, source, target))

    faults = [*_label_faults(data, source / "labels")]
    faults += _main_removed([*inherited, own])
    zone = data.get("zone", preset.accelerator.defaults["zone"])
    project = data.get("project")
    local_state = data.get("state_bucket") is False
    security = model.Security(**data.get("security", {}))
    pools = _each(
        {MAIN: {}} | data.get("pools", {}),
        lambda name, pool: resolve_pool(name, pool, preset, zone, source / "pools" / name),
        faults,
    )
    storage = _each(
        data.get("storage", {}),
        lambda name, store: resolve_store(
            name, store, source / "storage" / name, encrypted=bool(security.kms_key)
        ),
        faults,
    )
    network = _each(
        {"network": data.get("network", {})},
        lambda key, section: resolve_network(section, project, preset.target.id, source / key),
        faults,
    )
    pool_names = (MAIN, *sorted(data.get("pools", {}).keys() - {MAIN}))
    scripts = _each(
        data.get("scripts", {}),
        lambda name, script: resolve_script(
            name, script, pool_names, preset.target.id, source / "scripts" / name
        ),
        faults,
    )
    refuse_any([*faults, *mount_faults(storage)])
    software = resolve_software(data)
    spec = Spec(
        source=source,
        preset=preset,
        name=data.get("name", preset.name),
        project=project,
        zone=zone,
        state_bucket=None if local_state else bucket_name(data.get("state_bucket")),
        local_state=local_state,
        toolkit=resolve_toolkit(data.get("toolkit", {}), source / "toolkit"),
        labels=data.get("labels", {}),
        pools={name: pools[name] for name in pool_names},
        storage=in_mount_order(storage),
        network=network["network"],
        image=resolve_image(without_build_keys(data.get("image")), source / "image"),
        software=software,
        packages=tuple(dict.fromkeys(data.get("packages", ()))),
        scripts=tuple(filter(None, scripts.values())),
        slurm=resolve_slurm(data.get("slurm", {}), pool_names, source / "slurm"),
        gke=resolve_gke(data.get("gke", {}), storage, source / "gke"),
        cloudrun=model.CloudRunSpec(
            **defaults_of(schema.SPEC["schema"]["cloudrun"]) | data.get("cloudrun", {})
        ),
        overrides=overrides_of([*inherited, own]),
        security=security,
        access=resolve_access(data.get("access", {})),
        alerts=resolve_alerts(data.get("alerts", {}), source / "alerts"),
        ignore=tuple(data.get("ignore", ())),
        enforce=tuple(data.get("enforce", ())),
        prices=data.get("prices", {}),
        warnings=(
            *_empty_entries(own, layers.merge(beneath)),
            *vulnerabilities(software, source / "software"),
        ),
    )
    refuse_any(_whole_faults(spec))
    return spec


def _for_target(section: Mapping, rule: KeySchema, target: str) -> Mapping:
    """An inherited section without the keys that are for other targets."""
    entries = {}
    for key, node in section.entries.items():
        child = schema.child_rule(rule, key) if rule["type"] == "dict" else None
        if child is None or child["meta"].suits(target):
            entries[key] = (
                _for_target(node, child, target) if child and isinstance(node, Mapping) else node
            )
    return replace(section, entries=entries)


def _empty_entries(own: Mapping, beneath: Mapping) -> Iterator[Finding]:
    """A pool or file system that is null and removes nothing was misspelt, or left unfinished."""
    for key in ("pools", "storage"):
        section, below = own.entries.get(key), beneath.entries.get(key)
        if not isinstance(section, Mapping):
            continue
        inherited = list(below.entries) if isinstance(below, Mapping) else []
        for name, node in section.entries.items():
            if layers.is_null(node) and name not in inherited and (key, name) != ("pools", MAIN):
                message = f"{key}.{name} is empty, so it neither adds nor removes anything"
                remedy = did_you_mean(name, inherited, "Fill it in, or remove it.")
                yield warning("spec-value", section.keys[name], message, remedy)


def _main_removed(files: list[Mapping]) -> Iterator[Finding]:
    """A bare `main:` with nothing to remove is only an empty section, and takes the defaults."""
    sections = [file.entries.get("pools") for file in files]
    written = [s for s in sections if isinstance(s, Mapping) and MAIN in s.entries]
    node = written[-1].entries[MAIN] if written else None
    if isinstance(node, Scalar) and layers.is_null(node) and (node.text or len(written) > 1):
        message = (
            "pools.main cannot be removed: every cluster has it, with the preset's accelerator"
        )
        remedy = "Give `main` the settings of one of your pools, and choose the preset to match."
        yield error("spec-value", written[-1].keys[MAIN], message, remedy)


def _each(
    sections: dict[str, Any], resolve: Callable[[str, Any], _Part], faults: list[Finding]
) -> dict[str, _Part]:
    """Resolve every section, so that one run reports the faults of all."""
    resolved = {}
    for name, section in sections.items():
        try:
            resolved[name] = resolve(name, section)
        except InputError as refused:
            faults += refused.findings
    return resolved


def _label_faults(data: dict[str, Any], source: Source) -> Iterator[Finding]:
    remedy = "Use at most 63 lower-case letters, digits, - and _. A key starts with a letter."
    for key, value in data.get("labels", {}).items():
        if not names.is_label_key(key) or not names.is_label_value(value):
            yield (source / key).error(f"Google Cloud refuses the label {key}: {value!r}", remedy)


def _whole_faults(spec: Spec) -> Iterator[Finding]:
    if names.is_reserved_for_google(spec.name):
        message = f"{spec.name} starts the names of buckets, which may not resemble `google`"
        yield (spec.source / "name").error(message, "Choose another name.")
    if (key := spec.security.kms_key) and (location := key.split("/")[3]) != spec.region:
        message = f"the key is in {location}, but storage takes only one in its own region"
        remedy = f"Use a key in {spec.region}, or a zone in the key's region."
        yield (spec.source / "security" / "kms_key").error(message, remedy)
    for store in () if spec.network.existing else spec.storage.values():
        if store.ingress and store.server == BLANK:
            message = "a new VPC needs the server's address, for its firewall rule"
            yield (store.source / "server").error(message, "Give the address.")
    if spec.max_nodes > MOST_NODES:
        message = f"the pools add up to {spec.max_nodes} nodes"
        remedy = f"A cluster has at most {MOST_NODES}."
        yield (spec.source / "pools").error(message, remedy, "input-limit")
