"""Puts the resolved modules together into a `Blueprint`."""

from collections.abc import Iterator

from blueprintgen.blueprint import firewall, gke, nodes, slurm
from blueprintgen.blueprint.document import Outline
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import (
    Blueprint,
    CloudRunService,
    GkeCluster,
    Group,
    Network,
    NodeGroup,
)
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.networks import networks_of, private_services_range
from blueprintgen.blueprint.nics import NetworkIndex
from blueprintgen.blueprint.resolver import Resolver
from blueprintgen.blueprint.sources import Sources
from blueprintgen.blueprint.storage import storage_of
from blueprintgen.findings import Position
from blueprintgen.records import replace


def assemble(
    outline: Outline, sources: Sources, ignored: frozenset[tuple[Position, str]]
) -> Blueprint:
    resolver = Resolver(outline, sources)
    variables, modules = resolver.variables(), resolver.modules()
    groups = _groups(outline, modules, resolver)
    for inputs in outline.validator_inputs:  # They may be the only ones to read a variable.
        resolver.evaluate(inputs)

    def of(*kinds: ModuleKind) -> list[Module]:
        return [module for module in modules.values() if module.kind in kinds]

    networks = [network for module in modules.values() for network in networks_of(module)]
    networks = _with_added_rules(networks, of(ModuleKind.FIREWALL_RULES))
    index = NetworkIndex(networks)
    peerings = {
        module.id: private_services_range(module)
        for module in of(ModuleKind.PRIVATE_SERVICE_ACCESS)
    }
    clusters = {
        module.id: gke.gke_cluster(module, index)
        for module in of(ModuleKind.GKE_CLUSTER, ModuleKind.PRE_EXISTING_GKE_CLUSTER)
    }
    slurm_clusters = [slurm.slurm_cluster(module, modules) for module in of(ModuleKind.CONTROLLER)]
    node_groups = [
        *slurm.slurm_groups(modules, slurm_clusters, index),
        *(group for module in modules.values() for group in _node_groups(module, clusters, index)),
    ]
    order = {name: position for position, name in enumerate(modules)}
    return Blueprint(
        name=outline.name,
        at=outline.at,
        variables=variables,
        variable_keys=outline.variable_keys,
        release=sources.release,
        toolchain={key: resolver.evaluate(node) for key, node in outline.toolchain.items()},
        groups=groups,
        modules=modules,
        networks=tuple(networks),
        private_services=tuple(peerings.values()),
        storage=tuple(filter(None, (storage_of(module, peerings) for module in modules.values()))),
        node_groups=tuple(sorted(node_groups, key=lambda group: order[group.module.id])),
        image_builds=tuple(
            nodes.image_build(module, index) for module in of(ModuleKind.CUSTOM_IMAGE)
        ),
        gke_clusters=tuple(clusters.values()),
        slurm_clusters=tuple(slurm_clusters),
        cloud_run_services=tuple(
            _service(module, index) for module in of(ModuleKind.CLOUD_RUN, ModuleKind.GPU_CLOUD_RUN)
        ),
        mentions=tuple(resolver.mentions),
        unreadable=tuple(resolver.unreadable),
        prices=outline.prices,
        stray_keys=tuple(outline.stray_keys),
        skipped_validators=outline.skipped_validators,
        ignored=ignored,
        folder=sources.folder,
    )


def _groups(outline: Outline, modules: dict[str, Module], resolver: Resolver) -> tuple[Group, ...]:
    members: list[list[Module]] = [[] for _ in outline.groups]
    for declared in outline.modules.values():
        members[declared.group].append(modules[declared.id])
    return tuple(
        Group(
            group.name, tuple(inside), group.backend and resolver.evaluate(group.backend), group.at
        )
        for group, inside in zip(outline.groups, members, strict=True)
    )


def _with_added_rules(networks: list[Network], rule_modules: list[Module]) -> list[Network]:
    """Give each network the rules that firewall-rules modules put on it."""
    index = NetworkIndex(networks)
    added: dict[str | None, list[Module]] = {}
    for module in rule_modules:
        network = index.first_nic(module, "", external_ip=False).network
        added.setdefault(network.name if network else None, []).append(module)
    return [
        replace(
            network,
            firewall=(
                *network.firewall,
                *(rule for module in extra for rule in firewall.added_rules(module)),
            ),
            # Rules for a network that cannot be told may be for this one.
            firewall_known=network.firewall_known
            and None not in added
            and all(map(firewall.all_rules_known, extra)),
        )
        for network in networks
        for extra in [added.get(network.name, [])]
    ]


def _node_groups(
    module: Module, clusters: dict[str, GkeCluster], index: NetworkIndex
) -> Iterator[NodeGroup]:
    if module.kind == ModuleKind.VM_INSTANCE:
        yield nodes.vm_group(module, index)
    elif module.kind == ModuleKind.GPU_MIG:
        yield nodes.gpu_mig(module, index)
    elif module.kind == ModuleKind.MIG:
        yield nodes.toolkit_mig(module)
    elif module.kind == ModuleKind.GKE_NODE_POOL:
        yield gke.node_pool(module, clusters, index)
    elif module.id in clusters:
        yield from gke.system_pools(clusters[module.id])


def _service(module: Module, index: NetworkIndex) -> CloudRunService:
    """The Toolkit's module has no GPU, scaling or VPC; ours, templates/terraform/cloud-run, has."""
    own = module.kind == ModuleKind.GPU_CLOUD_RUN
    return CloudRunService(
        module=module,
        name=module.value("service_name").name,
        region=module.value("region").text,
        container=module.value("image").name,
        gpu_type=module.value("gpu_type").text if own else "",
        min_instances=module.value("min_instances").number if own else 0,
        max_instances=module.value("max_instances").number,
        nic=index.first_nic(module, "", external_ip=False) if own else None,
    )
