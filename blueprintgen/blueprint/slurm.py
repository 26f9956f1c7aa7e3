"""Slurm's clusters, partitions and node groups."""

import re
from collections.abc import Iterator

from blueprintgen.blueprint import nodes
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import NodeGroup, Partition, Role, SlurmCluster
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.nics import NetworkIndex, has_items, text_or_empty
from blueprintgen.blueprint.values import Value
from blueprintgen.catalog import Capacity
from blueprintgen.records import replace

# The modules cut names to these lengths without a word.
NODESET_NAME_LENGTH = 14
CLUSTER_NAME_LENGTH = 10


def slurm_cluster(controller: Module, modules: dict[str, Module]) -> SlurmCluster:
    wired = (modules[name] for name in controller.wired_to("partitions") if name in modules)
    return SlurmCluster(
        module=controller,
        name=controller.value("slurm_cluster_name").name or _default_cluster_name(controller),
        partitions=tuple(
            partition(module) for module in wired if module.kind == ModuleKind.PARTITION
        ),
        logins=controller.wired_to("login_nodes"),
        native_auth=controller.value("enable_slurm_auth").flag,
    )


def partition(module: Module) -> Partition:
    return Partition(
        module=module,
        name=module.value("partition_name").name,
        nodesets=(*module.wired_to("nodeset"), *module.wired_to("nodeset_tpu")),
        exclusive=module.value("exclusive").flag,
        is_default=module.value("is_default").flag,
    )


def slurm_groups(
    modules: dict[str, Module], clusters: list[SlurmCluster], index: NetworkIndex
) -> Iterator[NodeGroup]:
    owners = {member: cluster for cluster in clusters for member in _members(cluster)}
    for module in modules.values():
        if build := _BUILDERS.get(module.kind):
            group = build(module, index)
            if cluster := owners.get(module.id):
                group = replace(group, cluster=cluster.module.id, tags=(cluster.name, *group.tags))
            yield group


def uses_flex_start(module: Module) -> bool | None:
    """A `dws_flex` block is on unless it says otherwise."""
    flex = module.value("dws_flex")
    return not flex.is_null and (flex["enabled"].is_null or flex["enabled"].flag)


def _members(cluster: SlurmCluster) -> list[str]:
    nodesets = [name for partition in cluster.partitions for name in partition.nodesets]
    return [cluster.module.id, *cluster.logins, *nodesets]


def _default_cluster_name(controller: Module) -> str:
    deployment = controller.value("deployment_name").text
    if deployment is None:
        return "$(the start of vars.deployment_name)"
    return re.sub("^[^a-z]*|[^a-z0-9]", "", deployment.lower())[:CLUSTER_NAME_LENGTH]


def _nodeset_name(name: Value) -> str:
    return re.sub("[^a-z0-9]", "", name.text)[:NODESET_NAME_LENGTH] if name.text else name.name


def _group(module: Module, role: Role, name: str, index: NetworkIndex, public: str) -> NodeGroup:
    external_ip = has_items(module.value("access_config")) or module.value(public).flag
    first = index.first_nic(module, nodes.first_nic_type(module), external_ip)
    nics = [first, *index.listed_nics(module, "additional_networks")]
    return nodes.node_group(module, role, name, nics)


def _nodeset(module: Module, index: NetworkIndex) -> NodeGroup:
    role = Role.NODESET if module.kind == ModuleKind.NODESET else Role.TPU_NODESET
    group = _group(module, role, _nodeset_name(module.value("name")), index, "enable_public_ips")
    static, dynamic = (
        module.value(f"node_count_{kind}").number for kind in ("static", "dynamic_max")
    )
    current, future = module.value("reservation_name"), module.value("future_reservation")
    awaited = nodes.reservation_in(future)
    # The way to name a reservation before the module had a setting for it.
    bulk_insert = module.value("instance_properties")["reservationAffinity"]
    return replace(
        group,
        min_nodes=static,
        max_nodes=None if static is None or dynamic is None else static + dynamic,
        capacity=nodes.choose_capacity(
            (Capacity.RESERVATION, nodes.switched_on(current)),
            (Capacity.RESERVATION, nodes.switched_on(bulk_insert)),
            (Capacity.FUTURE_RESERVATION, nodes.switched_on(future)),
            (Capacity.FLEX_START, uses_flex_start(module)),
            (Capacity.SPOT, nodes.switched_on(module.value("enable_spot_vm"))),
            (Capacity.SPOT, nodes.switched_on(module.value("preemptible"))),
        ),
        reservation=nodes.reservation_in(current) or (awaited and replace(awaited, future=True)),
        topology=text_or_empty(module.value("accelerator_topology")),
    )


def _login(module: Module, index: NetworkIndex) -> NodeGroup:
    prefix = module.value("name_prefix")
    name = (
        re.sub("[^-a-z0-9]", "", prefix.text.lower().replace("_", "-"))
        if prefix.text
        else prefix.name
    )
    count = module.value("num_instances").number
    group = _group(module, Role.LOGIN, name, index, "enable_login_public_ips")
    return replace(group, min_nodes=count, max_nodes=count)


def _controller(module: Module, index: NetworkIndex) -> NodeGroup:
    count = 2 if module.value("enable_backup_controller").flag else 1
    group = _group(module, Role.CONTROLLER, "controller", index, "enable_controller_public_ips")
    attached = not module.value("controller_network_attachment").is_null  # a NIC in another VPC
    return replace(
        group, min_nodes=count, max_nodes=count, nics_known=group.nics_known and not attached
    )


_BUILDERS = {
    ModuleKind.NODESET: _nodeset,
    ModuleKind.NODESET_TPU: _nodeset,
    ModuleKind.LOGIN: _login,
    ModuleKind.CONTROLLER: _controller,
}
