"""Whether subnets, pod ranges and NAT have room for the nodes, and whether nodes have egress."""

from collections.abc import Iterable

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.gke import pod_addresses
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import AddressRange, Network, NodeGroup, Role, Subnet
from blueprintgen.cloud import nat, ranges, run
from blueprintgen.findings import Severity
from blueprintgen.prose import brief, listed
from blueprintgen.records import Record
from blueprintgen.rules.queries import extended_by_third_parties, is_default_subnet
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule, toolkit_file

_POOL_LIMITS = ("static_node_count", "autoscaling_total_max_nodes", "autoscaling_max_node_count")


class _Load(Record):
    """A node group, and how many addresses or NAT ports each of its nodes takes."""

    group: NodeGroup
    each: int = 1


class _Shortage(Record):
    need: int  # at full size
    nodes: str  # for messages, such as "the 20 nodes of a and b"
    only_at_full_size: bool


@rule("subnet-too-small", Severity.ERROR, sources=[google_doc("vpc/docs/subnets")])
def subnet_too_small(blueprint: Blueprint) -> Problems:
    """A subnet needs an address for every NIC in it, beyond the four that Google keeps.

    The vpc module's default subnet is a /24, for 252 machines. It is an error when the nodes that
    are always on do not fit, and a warning when the cluster only cannot grow to its maximum.
    """
    subnets: dict[int, tuple[AddressRange, list[_Load]]] = {}
    for group in blueprint.node_groups:
        for subnet in (nic.subnet for nic in group.nics if nic.subnet):
            subnets.setdefault(id(subnet), (subnet.range, []))[1].append(_Load(group))
    for block, loads in subnets.values():
        if not block.cidr or ranges.why_illegal(block.cidr):
            continue
        room = ranges.usable_addresses(block.cidr)
        if short := _shortage(loads, room):
            message = f"{block} has {room} usable addresses, too few for {short.nodes}"
            remedy = f"Make each such subnet a /{ranges.subnet_prefix_for(short.need)} or wider."
            if is_default_subnet(block):
                remedy += " A lower default_primary_subnetwork_size widens it."
            yield Problem(
                block.at, message, remedy, warning_only=short.only_at_full_size, root=block.at
            )


@rule(
    "pod-range-too-small",
    Severity.ERROR,
    sources=[google_doc("kubernetes-engine/docs/concepts/alias-ips")],
)
def pod_range_too_small(blueprint: Blueprint) -> Problems:
    """GKE's pod range needs a block for every node, the system pool's too.

    A node takes addresses for twice its maximum pods: a /24 at the default of 110. The range cannot
    grow later. It is a warning when only the autoscaler's maximum does not fit.
    """
    pools: dict[str, list[NodeGroup]] = {}
    for group in blueprint.node_groups:
        pools.setdefault(group.cluster, []).append(group)
    for cluster in blueprint.gke_clusters:
        pods = cluster.pods
        if not (pods and pods.cidr):
            continue
        own = pools.get(cluster.module.id, [])
        loads = [_Load(pool, each) for pool in own if (each := pod_addresses(pool, cluster))]
        if short := _shortage(loads, pods.cidr.num_addresses):
            remedy = f"Use a /{ranges.prefix_for(short.need)} or wider, or allow fewer pods a node."
            message = f"{pods} is too small for the pods of {short.nodes}"
            yield Problem(pods.at, message, remedy, warning_only=short.only_at_full_size)


@rule(
    "cloud-run-subnet", Severity.ERROR, sources=[google_doc("run/docs/configuring/vpc-direct-vpc")]
)
def cloud_run_subnet(blueprint: Blueprint) -> Problems:
    """Cloud Run's Direct VPC egress needs a private subnet, a /26 or wider.

    A rollout takes four addresses for each instance. Too few for the maximum is a warning.
    """
    for service in blueprint.cloud_run_services:
        block = service.nic.subnet.range if service.nic and service.nic.subnet else None
        if not (block and block.cidr):
            continue
        name, most = service.module.id, service.max_instances or 0
        prefix = min(run.SMALLEST_PREFIX, ranges.subnet_prefix_for(run.addresses_for(most)))
        if not any(map(block.cidr.subnet_of, run.SPACES)):
            remedy = f"Use a part of {listed(run.SPACES)}."
            yield Problem(block.at, f"the service {name} cannot use {block}", remedy)
        elif block.cidr.prefixlen > prefix:
            message = f"{block} is too small for the {most} instances of the service {name}"
            legal = block.cidr.prefixlen <= run.SMALLEST_PREFIX
            yield Problem(block.at, message, f"Use a /{prefix} or wider.", warning_only=legal)


@rule("nat-too-small", Severity.ERROR, sources=[google_doc("nat/docs/ports-and-addresses")])
def nat_too_small(blueprint: Blueprint) -> Problems:
    """Cloud NAT needs enough addresses for the nodes behind it.

    An address serves 1,008 VMs but only 63 GKE nodes, and the vpc module makes two. Further nodes
    get no internet access, so they cannot pull the fabric's installers. It is a warning when only
    the maximum size does not fit.
    """
    gateways: dict[tuple[str, str | None], tuple[Network, list[_Load]]] = {}
    for group, network, subnet in _private_groups(blueprint.node_groups):
        ports = nat.PORTS_PER_GKE_NODE if group.on_gke else nat.PORTS_PER_VM
        gateway = gateways.setdefault((network.name, subnet.region), (network, []))
        gateway[1].append(_Load(group, ports))
    for network, loads in gateways.values():
        addresses = network.nat_addresses
        if addresses and (short := _shortage(loads, addresses * nat.PORTS_PER_ADDRESS)):
            module = network.module
            message = f"ips_per_nat of {module.id} is {addresses}, too few for {short.nodes}"
            needed = -(-short.need // nat.PORTS_PER_ADDRESS)
            remedy = f"Set ips_per_nat: {needed} or more."
            yield Problem(
                module.place("ips_per_nat"), message, remedy, warning_only=short.only_at_full_size
            )


@rule("nat-and-router", Severity.ERROR, sources=[toolkit_file("modules/network/vpc/main.tf")])
def nat_and_router(blueprint: Blueprint) -> Problems:
    """A network's NAT and router must be switched on or off together.

    The vpc module refuses NAT without a router, and its router fails on the addresses of a NAT that
    is switched off.
    """
    switches = ("enable_cloud_nat", "enable_cloud_router")
    for module in blueprint.modules_of(ModuleKind.VPC, ModuleKind.MULTIVPC):
        states = {module.value(switch).flag: switch for switch in switches}
        if set(states) == {True, False} and not module.before("v1.45.0"):
            message = f"{module.id} has {states[False]} off and {states[True]} on"
            yield Problem(module.place(states[False]), message, "Give both the same value.")


@rule("no-egress", Severity.ERROR, sources=[google_doc("vpc/docs/configure-private-google-access")])
def no_egress(blueprint: Blueprint) -> Problems:
    """A machine without an external address needs NAT or Private Google Access.

    Slurm's nodes and image builders fetch their scripts from Cloud Storage, and never finish
    without. An entry in `subnetworks` has Private Google Access only if it says so. For plain VMs,
    which at least boot, it is a warning.
    """
    extended = extended_by_third_parties(blueprint)
    for group, network, subnet in _private_groups(blueprint.machines):
        cut_off = network.nat_addresses == 0 and subnet.private_access is False
        # GKE switches Private Google Access on by itself.
        if cut_off and not (group.on_gke or network.profile):
            message = f"{group} cannot reach Google's APIs from {subnet.range}"
            remedy = "Set subnet_private_access: true on the subnet, or switch on NAT."
            warning_only = group.role in (Role.VM, Role.MIG) or network.module.id in extended
            yield Problem(
                subnet.range.at,
                message,
                remedy,
                warning_only=warning_only,
                root=(subnet.name, warning_only),
            )


def _private_groups(groups: Iterable[NodeGroup]) -> list[tuple[NodeGroup, Network, Subnet]]:
    """The groups without an external address, each with its first NIC's network and subnet."""
    return [
        (group, nic.network, nic.subnet)
        for group in groups
        for nic in group.nics[:1]
        if nic.external_ip is False and nic.network and nic.subnet
    ]


def _most_nodes(group: NodeGroup) -> int:
    """The group's maximum size, ignoring a GKE pool's default limit of 1,000 nodes."""
    module = group.module
    limits = (module.value(name) for name in _POOL_LIMITS if module.is_given(name))
    default_limit = group.role is Role.GKE_POOL and all(limit.is_null for limit in limits)
    return max(group.min_nodes or 0, 0 if default_limit else group.max_nodes or 0)


def _shortage(loads: list[_Load], room: int) -> _Shortage | None:
    need = sum(_most_nodes(load.group) * load.each for load in loads)
    if need <= room:
        return None
    minimum_fits = sum((load.group.min_nodes or 0) * load.each for load in loads) <= room
    groups = [load.group for load in loads]
    counts = [
        (_most_nodes(group) if minimum_fits else group.min_nodes or 0, group.module.id)
        for group in groups
    ]
    owners = brief(name for count, name in sorted(counts, reverse=True) if count)
    nodes = f"the {sum(count for count, _ in counts)} nodes of {owners}"
    return _Shortage(need, nodes + (" at full size" if minimum_fits else ""), minimum_fits)
