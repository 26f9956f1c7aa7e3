"""The preset and the pools that the source's machines call for."""

import re
from collections.abc import Iterator

from blueprintgen import catalog
from blueprintgen.blueprint.gke import slice_nodes
from blueprintgen.blueprint.model import Blueprint, NodeGroup, Role
from blueprintgen.blueprint.module import Module
from blueprintgen.catalog import Accelerator, Capacity
from blueprintgen.catalog.targets import TargetId
from blueprintgen.importing.proposal import (
    WHOLE,
    Outcome,
    Proposal,
    module_id,
    settings_of,
    unique_name,
)
from blueprintgen.importing.refusals import no_preset
from blueprintgen.plan.targets.gke.node_pools import TAINT_EFFECTS
from blueprintgen.records import Record, replace
from blueprintgen.spec.model import MAIN

# In the order in which they decide the target, each with the ending of its module's id.
_TARGETS = {
    Role.NODESET: (TargetId.SLURM, "nodes"),
    Role.GKE_POOL: (TargetId.GKE, "pool_0"),
    Role.MIG: (TargetId.MIG, "group"),
    Role.VM: (TargetId.VM, "vms"),
}
_COUNTS = (
    *("node_count_static", "node_count_dynamic_max", "instance_count", "max_instance_count"),
    *("static_node_count", "initial_node_count", "num_slices", "num_node_pools"),
    *("autoscaling_min_node_count", "autoscaling_max_node_count"),
    *("autoscaling_total_min_nodes", "autoscaling_total_max_nodes"),
)
_CAPACITY = (
    *("reservation_name", "future_reservation", "dws_flex", "enable_spot_vm", "preemptible"),
    *("reservation_affinity", "is_reservation_active", "enable_flex_start", "spot"),
    *("enable_queued_provisioning", "provisioning_model"),
)
_RESERVATIONS = ("reservation_name", "future_reservation", "reservation_affinity")
_EFFECTS = {in_gke: in_spec for in_spec, in_gke in TAINT_EFFECTS.items()}
_GENERATED_KEYS = r"blueprintgen|cloud\.google\.com/|nvidia\.com/|google\.com/"
_NOT_POOL_NAMES = (MAIN, "controller", "default", "login")
_KEYS_WITHOUT_BLANKS = ("machine_type", "topology", "nodes", "slices")  # ranges depend on them

# Each key's value, or None, and the settings that it comes from.
_PoolKeys = dict[str, tuple[object, tuple[str, ...]]]


class ImportedPool(Record):
    name: str
    family: Accelerator | None
    groups: list[NodeGroup]  # several, where the source has a module for each slice or zone


def import_pools(proposal: Proposal) -> tuple[TargetId, list[ImportedPool]]:
    source = proposal.source
    for role, (target, suffix) in _TARGETS.items():
        groups = [group for group in source.node_groups if group.role is role]
        pools = _pools(source, groups, target)
        if not pools:
            continue
        assert pools[0].family
        proposal.put("preset", f"{pools[0].family.id}-{target}", None)
        zone = cluster_zone(source, pools[0].groups[0].module)
        for pool in pools:
            _import_pool(proposal, pool, target, zone)
            proposal.counterparts |= {
                group.module.id: module_id(pool.name, suffix) for group in pool.groups
            }
        return target, pools
    if any(service.gpu_type for service in source.cloud_run_services):
        return TargetId.CLOUD_RUN, []
    raise no_preset(source)


def _pools(source: Blueprint, groups: list[NodeGroup], target: TargetId) -> list[ImportedPool]:
    """The pool `main` is the first. There are none unless some pool has a preset."""
    alike: dict[tuple[object, ...], list[NodeGroup]] = {}
    for group in groups:
        name = group.module.id if group.role is Role.NODESET else _base_name(source, group)
        alike.setdefault((name, group.topology, *_traits(group.module)), []).append(group)
    found = [
        ImportedPool(_base_name(source, parts[0]), _family(source, parts[0]), parts)
        for parts in alike.values()
    ]
    able = [pool for pool in found if pool.family and target in pool.family.targets]
    if not able:
        return []
    main = max(able, key=lambda pool: (pool.name == MAIN, _weight(pool.groups[0])))
    pools = [replace(main, name=MAIN)]
    for pool in found:
        if pool is not main:
            taken = (*_NOT_POOL_NAMES, *(each.name for each in pools))
            pools.append(replace(pool, name=unique_name(pool.name, taken, 14)))
    return pools


def _traits(module: Module) -> Iterator[tuple[str, str]]:
    """What two modules must have in common to be parts of one pool."""
    for name in sorted({*settings_of(module), "startup_script", "service_account_email"}):
        if name not in (*_COUNTS, "name", "name_prefix", "zones"):
            yield name, module.value(name).partial_text


def cluster_zone(source: Blueprint, main: Module) -> str | None:
    zones = [zone for each in source.node_groups if each.module is main for zone in each.zones]
    zone = source.variable("zone")
    return zones[0] if zones and zone not in zones else zone


def _weight(group: NodeGroup) -> tuple[int, int]:
    """The machine with the most NICs decides the networks, so it leads."""
    machine = group.machine
    return (len(machine.nics.types), machine.devices) if machine else (0, 0)


def _base_name(source: Blueprint, group: NodeGroup) -> str:
    """Without the cluster's name, a word such as `nodeset`, and the number or zone of a part."""
    module = group.module
    given = next((key for key in ("name", "name_prefix") if module.is_given(key)), None)
    name = (given and module.value(given).text) or module.id
    name = name.removeprefix(f"{source.variable('deployment_name')}-")
    if group.role is not Role.NODESET:
        zones = "|".join(re.escape(zone.rpartition("-")[2]) for zone in group.zones)
        name = re.sub(rf"(-({zones}))?-d?[0-9]+$", "", name)
    return re.sub("[-_]?(node[-_]?set|(node[-_]?)?pool|nodes)$", "", name) or name


def _family(source: Blueprint, group: NodeGroup) -> Accelerator | None:
    if group.machine:
        return catalog.accelerator(group.machine.accelerator)
    device = group.gpus.type if group.gpus else None
    if group.machine_type:
        return catalog.find_attached(device) if device else None
    # The machine type is blank, but the accelerator may be named.
    named = {device or source.variable("accelerator_type")}
    families = catalog.all_accelerators()
    return next((each for each in families if each.default_machine.device.type in named), None)


def _import_pool(
    proposal: Proposal, pool: ImportedPool, target: TargetId, zone: str | None
) -> None:
    keys = _machine_keys(pool) | _options(pool, target, zone)
    for group in pool.groups:
        proposal.note(Outcome.KEY, f"pools.{pool.name}", group.module, WHOLE)
        for key, (value, settings) in keys.items():
            proposal.put(("pools", pool.name, key), value, group.module, *settings)
            if value is None and key in _KEYS_WITHOUT_BLANKS:
                why = f"it is blank, so a default stands in: set pools.{pool.name}.{key}"
                blank = [name for name in settings if not group.module.value(name).is_settled]
                proposal.note(Outcome.DROPPED, why, group.module, *blank)
    if pool.name != MAIN and keys.get("nodes") == (None, _COUNTS):
        proposal.put(("pools", pool.name, "nodes"), 1, None)


def _machine_keys(pool: ImportedPool) -> _PoolKeys:
    first, family = pool.groups[0], pool.family
    keys: _PoolKeys = {"machine_type": (first.machine_type, ("machine_type",))}
    if family and pool.name != MAIN and not first.machine:
        keys["accelerator"] = family.id, ()
    if family and family.attach and first.gpus:
        keys["gpus"] = first.gpus.per_node, ("guest_accelerator",)
    is_tpu = bool(family and family.default_machine.is_tpu)
    if is_tpu:
        keys["topology"] = first.topology, ("placement_policy",)
    return keys | {key: (count, _COUNTS) for key, count in _sizes(pool, is_tpu=is_tpu).items()}


def _sizes(pool: ImportedPool, *, is_tpu: bool) -> dict[str, int | None]:
    key, each = ("slices", slice_nodes(pool.groups[0]) or 1) if is_tpu else ("nodes", 1)
    counts = [(group.min_nodes, group.max_nodes) for group in pool.groups]
    if is_tpu and not slice_nodes(pool.groups[0]):
        return {key: pool.groups[0].pools}
    if any(None in pair for pair in counts):
        return {key: None}
    least, most = (sum(pair[end] or 0 for pair in counts) // each for end in (0, 1))
    return {key: least} if least == most else {key: least, f"max_{key}": most}


def _options(pool: ImportedPool, target: TargetId, zone: str | None) -> _PoolKeys:
    group = pool.groups[0]
    module = group.module
    capacity = group.capacity
    if not capacity and any(module.value(name).is_unknown for name in _RESERVATIONS):
        capacity = Capacity.RESERVATION
    if capacity is Capacity.ON_DEMAND and group.machine and capacity not in group.machine.capacity:
        capacity = None  # The source leaves the choice open, as Google's examples do.
    flex = module.value("dws_flex")["max_run_duration"].number
    seconds = (flex or module.value("max_run_duration").number) if capacity else None
    options: _PoolKeys = {
        "capacity": (capacity and str(capacity), _CAPACITY),
        "reservation": (group.reservation and group.reservation.path, _RESERVATIONS),
        "max_run_duration": (
            f"{seconds}s" if seconds and capacity and capacity.flex else None,
            ("max_run_duration",),
        ),
        "disk_gib": (
            group.disk_gib if module.is_given("disk_size_gb") else None,
            ("disk_size_gb",),
        ),
        "threads_per_core": (
            _threads(group),
            ("threads_per_core",),
        ),
    }
    if target == TargetId.SLURM and module.is_given("enable_placement"):
        options["placement"] = module.value("enable_placement").flag, ("enable_placement",)
    if target == TargetId.MIG and module.value("resize_request").flag:
        options["bulk"] = (None if capacity and capacity.flex else True), ("resize_request",)
    if target == TargetId.GKE or (target == TargetId.SLURM and module.is_given("zones")):
        zones = sorted({name for each in pool.groups for name in each.zones})
        options["zones"] = None if zones in ([], [zone]) else zones, ("zones",)
    if target == TargetId.GKE:
        options["labels"] = _labels(group) or None, ("kubernetes_labels",)
        options["taints"] = _taints(group) or None, ("taints",)
    return options


def _threads(group: NodeGroup) -> int | None:
    """The modules turn half of the vCPUs off by default. Beside GPUs that is seldom a choice."""
    module = group.module
    is_nodeset = group.role is Role.NODESET
    setting = "advanced_machine_features" if is_nodeset else "threads_per_core"
    if (group.machine or group.gpus or not group.machine_type) and not module.is_given(setting):
        return None
    value = module.value(setting)
    return (value["threads_per_core"] if is_nodeset else value).number or None


def _labels(group: NodeGroup) -> dict[str, str]:
    labels = group.module.value("kubernetes_labels").entries
    return {key: value.name for key, value in labels.items() if not re.match(_GENERATED_KEYS, key)}


def _taints(group: NodeGroup) -> list[str]:
    taints = group.module.value("taints").items if group.module.is_given("taints") else []
    return [
        f"{each['key'].name}={each['value'].name}:{_EFFECTS.get(each['effect'].name)}"
        for each in taints
        if not re.match(_GENERATED_KEYS, each["key"].name)
    ]
