"""Checks of a machine's NICs and their MTU against its machine type."""

from collections.abc import Iterator

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.gke import uses_dranet
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Network, Nic, NodeGroup, Role
from blueprintgen.catalog import Fabric, Machine
from blueprintgen.cloud import series
from blueprintgen.cloud.ranges import MTUS
from blueprintgen.findings import Severity
from blueprintgen.prose import brief
from blueprintgen.records import replace
from blueprintgen.rules.queries import (
    fabric_nics,
    groups_of,
    inputs_of,
    is_rdma,
    nics_place,
    on_rdma_network,
)
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule, toolkit_file

_VM_NETWORK = ("network_self_link", "subnetwork_self_link")
_KINDS_WITHOUT_NICS = (ModuleKind.FIREWALL_RULES, ModuleKind.GKE_CLUSTER, ModuleKind.KUBECTL_APPLY)
_STACKS = {"IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"}
_LEAST_JUMBO_MTU = 4200  # RoCE's 4,096-byte packets and their headers


@rule(
    "nic-count",
    Severity.ERROR,
    sources=[
        toolkit_file("modules/compute/gke-node-pool/gpu_direct.tf"),
        google_doc("compute/docs/gpus/gpu-network-bandwidth"),
    ],
)
def nic_count(blueprint: Blueprint) -> Problems:
    """A machine needs as many NICs as its type is built for.

    Counting host and GPU NICs, A3 High has 1 + 4, A3 Mega 1 + 8, A3 Ultra and A4 2 + 8, and A4X
    2 + 4. With fewer it is refused, or boots and runs NCCL over the host network. Going without the
    fabric or the second host NIC is a warning, unless the blueprint builds that network and
    attaches it to nothing.
    """
    unattached = _unattached_networks(blueprint)
    for group in blueprint.node_groups:
        machine, count = group.machine, len(group.nics)
        if not group.nics_known or uses_dranet(group) is not False:
            continue
        if machine and machine.nics.gpu:
            yield from _fabric_count_faults(group, machine, unattached)
        elif machine and machine.is_tpu:
            yield from _host_count_faults(group, machine, count, unattached)
        elif count > (most := _most_nics(group)):
            message = f"{group} has {count} NICs, but {group.machine_type} takes at most {most}"
            yield Problem(nics_place(group), message, "Attach fewer networks.")


@rule("nic-type", Severity.ERROR, sources=[google_doc("vpc/docs/rdma-network-profiles")])
def nic_type(blueprint: Blueprint) -> Problems:
    """A NIC's type must suit both its network and its machine.

    An RDMA network takes only RDMA NICs, and they join no other. Only the RoCE machines have MRDMA
    NICs. The host NICs of machines with a GPU fabric are GVNIC, or IDPF on bare metal.
    """
    for group in blueprint.node_groups:
        for problem in filter(None, (_type_fault(group, nic) for nic in group.nics)):
            yield replace(problem, root=group.module.id)


@rule("nic-order", Severity.ERROR, sources=[google_doc("vpc/docs/rdma-network-profiles")])
def nic_order(blueprint: Blueprint) -> Problems:
    """The host NICs come before the RDMA NICs.

    The first NIC carries the default route, and cannot be on an RDMA network. A later host NIC
    after an RDMA one is a warning: Google's images and NCCL settings assume the usual order.
    """
    for group in blueprint.node_groups:
        rdma = [is_rdma(nic) for nic in group.nics]
        if not group.nics_known or not any(rdma):
            continue
        if rdma[0]:
            message = (
                f"the first NIC of {group} is on the RDMA network {_network_label(group.nics[0])}"
            )
            yield Problem(group.nics[0].at, message, "Put the host network first.")
        elif rdma != sorted(rdma):
            late = group.nics[rdma.index(False, rdma.index(True))]
            message = f"{group} has its host NIC on {_network_label(late)} after an RDMA NIC"
            yield Problem(late.at, message, "List the host networks first.", warning_only=True)


@rule("nic-repeated", Severity.ERROR, sources=[google_doc("vpc/docs/multiple-interfaces-concepts")])
def nic_repeated(blueprint: Blueprint) -> Problems:
    """Each NIC of a machine needs a subnet of its own.

    Host and GPUDirect NICs also need a VPC each, unless it is that of the first NIC. Only the RDMA
    NICs of a bare-metal machine share one subnet.
    """
    for group in blueprint.node_groups:
        for nic, shared in _repeated_networks(group):
            message = f"{group} has more than one NIC in the {shared}"
            remedy = "Give each NIC its own network, or RDMA subnet."
            yield Problem(nic.at, message, remedy, root=group.module.id)


@rule("nic-stack", Severity.ERROR, sources=[google_doc("vpc/docs/create-use-multiple-interfaces")])
def nic_stack(blueprint: Blueprint) -> Problems:
    """A NIC can have only the IP versions that its subnet has.

    The subnet of a bare-metal RDMA network has only IPv6. Other subnets have only IPv4, unless they
    set `stack_type`.
    """
    for group in blueprint.node_groups:
        for nic in group.nics:
            if not (nic.subnet and nic.network) or nic.network.existing or group.on_gke:
                continue
            stack, subnet_stack = nic.stack_type, nic.subnet.stack_type or "IPV4_ONLY"
            both_known = stack in _STACKS and subnet_stack in _STACKS
            if both_known and subnet_stack not in (stack, "IPV4_IPV6"):
                message = f"{group} has an {stack} NIC in the {subnet_stack} {nic.subnet.range}"
                remedy = f"Set its stack_type to {subnet_stack}."
                yield Problem(nic.at, message, remedy, root=group.module.id)


@rule("vm-nics", Severity.ERROR, sources=[toolkit_file("modules/compute/vm-instance/main.tf")])
def vm_nics(blueprint: Blueprint) -> Problems:
    """vm-instance takes its NICs either from `use` or from `network_interfaces`.

    Its preconditions refuse both and neither. With several VMs they also refuse any `network_ip`,
    even the empty one that a multivpc module puts in its NICs.
    """
    for group in groups_of(blueprint, Role.VM):
        module = group.module
        interfaces = module.value("network_interfaces")
        single = [name for name in _VM_NETWORK if not module.value(name).is_null]
        if interfaces.items and interfaces.is_countable and any(map(module.is_given, single)):
            message = f"{group} has network_interfaces, and also a network from `use` or a setting"
            yield Problem(nics_place(group), message, "Take the network out of its `use`.")
        elif interfaces.data == [] and not single:
            yield Problem(module.at, f"{group} has no network", "Add a vpc module to its `use`.")
        fixed = any(item["network_ip"].text is not None for item in interfaces.items)
        if fixed and (group.max_nodes or 0) > 1:
            message = f"{group} has {group.max_nodes} VMs, and a NIC whose network_ip is not null"
            remedy = "Set network_ip to null, as in merge(NIC, {network_ip = null})."
            yield Problem(nics_place(group), message, remedy)


@rule("illegal-mtu", Severity.ERROR, sources=[google_doc("vpc/docs/mtu")])
def illegal_mtu(blueprint: Blueprint) -> Problems:
    """A VPC's MTU is between 1300 and 8896.

    The 9000 that is usual elsewhere is refused.
    """
    for network in blueprint.networks:
        if network.mtu and network.mtu not in MTUS:
            message = f"the MTU of {network.module.id} is {network.mtu}"
            remedy = f"Use {MTUS[0]} to {MTUS[-1]}."
            yield Problem(network.module.value("mtu").at, message, remedy)


@rule("small-mtu", Severity.ERROR, sources=[google_doc("compute/docs/gpus/gpudirect")])
def small_mtu(blueprint: Blueprint) -> Problems:
    """The networks of a GPU fabric need jumbo frames.

    Google advises 8244 for GPUDirect-TCPX and TCPXO, and 8896 for RoCE. Ordinary frames cost much
    of the bandwidth without any message. Any other jumbo size than the advised one is a warning.
    """
    for group in blueprint.node_groups:
        advised = group.machine.nics.mtu if group.machine else 0
        for network in (nic.network for nic in fabric_nics(group) if nic.network):
            module, mtu = network.module, network.mtu or advised
            if mtu in MTUS and mtu != advised:
                message = f"{module.id} carries the GPU traffic of {group} with an MTU of {mtu}"
                at, remedy = module.value("mtu").at, f"Set mtu: {advised}."
                is_jumbo = mtu >= _LEAST_JUMBO_MTU
                yield Problem(at, message, remedy, warning_only=is_jumbo, root=module.id)


def _most_nics(group: NodeGroup) -> int:
    vcpus = series.vcpus(group.machine_type or "")
    if series.series_of(group.machine_type or "") not in series.GENERAL_SERIES or not vcpus:
        return len(group.nics)
    return max(2, min(vcpus, series.MOST_NICS))


def _unattached_networks(blueprint: Blueprint) -> list[Network]:
    """The networks that the blueprint creates and that certainly have no NIC attached."""
    if not all(group.nics_known for group in blueprint.machines):
        return []
    attached = {nic.network_name for group in blueprint.machines for nic in group.nics}
    attached |= {
        service.nic.network_name for service in blueprint.cloud_run_services if service.nic
    }
    modelled = {group.module.id for group in blueprint.machines}
    serving = {
        name
        for module in blueprint.modules.values()
        if module.id not in modelled and module.kind not in _KINDS_WITHOUT_NICS
        for name in inputs_of(module)
    }
    built = (each for each in blueprint.networks if not each.existing)
    return [each for each in built if each.name not in attached and each.module.id not in serving]


def _fabric_count_faults(group: NodeGroup, machine: Machine, unattached: list[Network]) -> Problems:
    wanted, fabric = machine.nics, fabric_nics(group)
    at, noun = nics_place(group), "RDMA NICs" if wanted.fabric.rdma else "GPU NICs"
    if any(nic.type is None and not nic.network for nic in group.nics[1:]):
        return
    if fabric and len(fabric) != wanted.gpu:
        message = f"{group} has {len(fabric)} {noun} on {brief(map(_network_label, fabric))}"
        remedy = f"Give it {wanted.gpu}, each in its own subnet."
        yield Problem(at, f"{message}, but {machine.type} has {wanted.gpu}", remedy)
    elif not fabric:
        unused = [each.module.id for each in unattached if bool(each.profile) == wanted.fabric.rdma]
        needs_no_fabric = group.max_nodes is not None and group.max_nodes <= (
            machine.domain_nodes or 1
        )
        if unused or not needs_no_fabric:
            message = f"{group} has none of the {wanted.gpu} {noun} of {machine.type}"
            yield Problem(
                at, message, _attach_remedy(group, wanted.fabric, unused), warning_only=not unused
            )
    if fabric and wanted.fabric.rdma:
        yield from _host_count_faults(group, machine, len(group.nics) - len(fabric), unattached)


def _host_count_faults(
    group: NodeGroup, machine: Machine, hosts: int, unattached: list[Network]
) -> Problems:
    """Check the number of host NICs. A TPU node may have fewer, unless a network is unused."""
    wanted = machine.nics.host
    unused = [each.module.id for each in unattached if not each.profile and hosts < wanted]
    if hosts != wanted and (unused or not machine.is_tpu):
        message = f"{machine.type} has {wanted} host NICs, but {group} has {hosts}"
        remedy = f"Attach {brief(unused)}." if unused else f"Attach {wanted} host networks."
        yield Problem(
            nics_place(group), message, remedy, warning_only=hosts < wanted and not unused
        )


def _attach_remedy(group: NodeGroup, fabric: Fabric, unused: list[str]) -> str:
    setting = "network_interfaces" if group.role is Role.VM else "additional_networks"
    if fabric is Fabric.ROCE_METAL:
        return f"Put subnetwork_interfaces_gke in {setting}: subnetwork_interfaces is empty here."
    if unused:
        return f"Add the NICs of {brief(unused)}, which nothing attaches, to {setting}."
    return (
        f"Add a {'gpu-rdma-vpc' if fabric.rdma else 'multivpc'} module, and its NICs to {setting}."
    )


def _network_label(nic: Nic) -> str:
    return nic.network.module.id if nic.network else nic.network_name or nic.subnet_name


def _type_fault(group: NodeGroup, nic: Nic) -> Problem | None:
    machine, network = group.machine, nic.network
    subject = f"{group} has a NIC of type {nic.type} on {_network_label(nic)}"
    if nic.type in ("MRDMA", "IRDMA") and network and not (network.existing or network.profile):
        remedy = "Use a gpu-rdma-vpc module for it, or make it GVNIC."
        return Problem(nic.at, f"{subject}, which has no RDMA profile", remedy)
    if on_rdma_network(nic) and nic.type in ("GVNIC", "VIRTIO_NET", "IDPF"):
        return Problem(nic.at, f"{subject}, an RDMA network", "Set nic_type: MRDMA.")
    general = series.series_of(group.machine_type or "") in series.GENERAL_SERIES
    if nic.type == "MRDMA" and (not machine.nics.fabric.rdma if machine else general):
        remedy = "Attach plain VPCs, or choose a machine type with RoCE."
        return Problem(nic.at, f"{subject}, which {group.machine_type} lacks", remedy)
    # GKE picks the type of a node's NICs by itself.
    if machine and machine.nics.gpu and nic.type and not group.on_gke:
        wanted = "MRDMA" if is_rdma(nic) else machine.nics.host_type
        if nic.type != wanted:
            remedy = f"Set nic_type: {wanted}. For the first NIC, bandwidth_tier decides."
            return Problem(nic.at, f"{subject}, where {machine.type} has {wanted}", remedy)
    return None


def _repeated_networks(group: NodeGroup) -> Iterator[tuple[Nic, str]]:
    metal = not group.machine or group.machine.nics.fabric is Fabric.ROCE_METAL
    subnets, networks = set(), set()
    for nic in group.nics:
        if (
            nic.subnet_name
            and (nic.network_name, nic.subnet_name) in subnets
            and not (metal and is_rdma(nic))
        ):
            yield nic, f"subnet {nic.subnet_name} of {_network_label(nic)}"
        subnets.add((nic.network_name, nic.subnet_name))
        if nic.network and not is_rdma(nic) and nic.network_name != group.nics[0].network_name:
            if nic.network_name in networks:
                yield nic, f"network {nic.network_name} of {_network_label(nic)}"
            networks.add(nic.network_name)
