"""Firewall rules that are missing, malformed or out of place."""

from collections.abc import Iterator
from ipaddress import IPv4Network, ip_network

from blueprintgen.blueprint import Blueprint, cidrs, is_known
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Network, Nic, NodeGroup, Role, StorageKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.cloud.storage import LUSTRE_PORTS
from blueprintgen.findings import Severity
from blueprintgen.prose import brief, did_you_mean
from blueprintgen.records import Record
from blueprintgen.rules.mounts import mounts
from blueprintgen.rules.queries import (
    extended_by_third_parties,
    fabric_nics,
    groups_of,
    subnet_range,
)
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule, toolkit_file
from blueprintgen.rules.traffic import (
    SSH_PORT,
    FirewallVerdict,
    admits,
    blocks_egress,
    covers_port,
    port_span,
    ranges_of,
)

_SLURMD_PORT = 6818
_SLURMCTLD_PORT = 6820
_EPHEMERAL_PORT = 45_000  # stands for the ones that NCCL and MPI pick
_NFS_PORT = 2049
_STORAGE_PORTS = {StorageKind.FILESTORE: _NFS_PORT, StorageKind.LUSTRE: LUSTRE_PORTS[0]}
_WIDEST_REFUSED_SSH_PREFIX = 27
_PROTOCOLS_WITH_PORTS = ("tcp", "udp", "sctp", "6", "17", "132")
_PROTOCOLS = ("tcp", "udp", "icmp", "esp", "ah", "ipip", "sctp", "all")
_PRIORITIES = range(1 << 16)
_SOURCES = ("ranges", "source_ranges", "source_tags", "source_service_accounts")


class _Flow(Record):
    """A connection that the cluster makes."""

    source: NodeGroup
    source_nic: Nic
    target: NodeGroup
    port: int
    required: bool  # whether the cluster cannot work without it

    @property
    def target_range(self) -> IPv4Network | None:
        return subnet_range(self.source_nic if self.target is self.source else self.target.nics[0])


@rule("firewall-gap", Severity.ERROR, sources=[google_doc("firewall/docs/firewalls")])
def firewall_gap(blueprint: Blueprint) -> Problems:
    """The firewall must let a cluster's nodes reach each other.

    The vpc module's internal rule admits `network_address_range`, by default 10.0.0.0/9, and not
    the subnets that you list. It is an error when Slurm's daemons or a GPUDirect network are cut
    off, and a warning for other traffic or when a rule admits only part of the subnet.
    """
    extended = extended_by_third_parties(blueprint)
    for flow in sorted(_flows(blueprint), key=lambda flow: not flow.required):
        network, subnet = flow.source_nic.network, flow.source_nic.subnet
        if not (network and subnet and subnet.range.cidr) or network.profile:
            continue
        # A source tag matches a machine's first NIC only.
        tags = flow.source.tags if flow.source_nic is flow.source.nics[0] else ()
        verdict = admits(network, subnet.range.cidr, flow.port, tags, flow.target.tags)
        if verdict is FirewallVerdict.OPEN or _has_unknown_tags(network, flow):
            continue
        source = (
            f"all of {subnet.range}" if verdict is FirewallVerdict.PARTLY_OPEN else subnet.range
        )
        port = f"port {flow.port}" if flow.port != _EPHEMERAL_PORT else "on high ports"
        message = f"no firewall rule lets TCP {port} from {source} reach {flow.target}"
        current = _describe_ingress(network, subnet.range.cidr)
        remedy = f"Allow TCP, UDP and ICMP from {subnet.range.cidr}{current}."
        fatal = (
            flow.required
            and verdict is FirewallVerdict.CLOSED
            and network.module.id not in extended
        )
        yield Problem(
            subnet.range.at, message, remedy, warning_only=not fatal, root=subnet.range.at
        )


@rule(
    "egress-denied",
    Severity.ERROR,
    sources=[
        google_doc("firewall/docs/firewalls"),
        google_doc("filestore/docs/configuring-firewall"),
    ],
)
def egress_denied(blueprint: Blueprint) -> Problems:
    """An egress rule must not keep a cluster's nodes from each other or from their storage.

    A rule that denies all egress holds inside the VPC too. Allow the cluster's own ranges at a
    lower priority number.
    """
    extended = extended_by_third_parties(blueprint)
    for group, nic, block, port, target in _destinations(blueprint):
        if not (nic.network and block and all(map(is_known, group.tags))):
            continue
        if denial := blocks_egress(nic.network, block, port, group.tags):
            message = f"the firewall rule {denial.name} keeps {group} from reaching {target}"
            remedy = f"Allow egress to {block} at a priority below {denial.priority}."
            warning_only = nic.network.module.id in extended
            yield Problem(
                denial.at, message, remedy, warning_only=warning_only, root=(denial.at, block)
            )


@rule("lustre-firewall", Severity.WARNING)
def lustre_firewall(blueprint: Blueprint) -> Problems:
    """Managed Lustre's servers must be able to connect back to their clients.

    Google asks for ingress on TCP 988 and 6988 from the private services range.
    """
    for group, store in mounts(blueprint):
        network = group.nics[0].network if group.nics else None
        block = store.range.cidr if store.kind is StorageKind.LUSTRE and store.range else None
        if not (network and block):
            continue
        if admits(network, block, LUSTRE_PORTS[0], (), group.tags) is FirewallVerdict.CLOSED:
            message = f"no firewall rule lets {store.module.id} ({block}) reach {group}"
            remedy = f"Allow TCP {brief(LUSTRE_PORTS)} from {block} on {network.module.id}."
            yield Problem(store.module.at, message, remedy, root=store.module.id)


@rule("storage-firewall", Severity.WARNING)
def storage_firewall(blueprint: Blueprint) -> Problems:
    """The firewall must admit the traffic of an NFS server and of Parallelstore.

    The nfs-server module is a VM in the VPC, which its clients reach on TCP 2049. Parallelstore's
    servers open connections to their clients, on any port.
    """
    for group, store in mounts(blueprint):
        nic = group.nics[0] if group.nics else None
        source, port = None, _EPHEMERAL_PORT
        if nic and store.module.kind == ModuleKind.NFS_SERVER:
            source, port = subnet_range(nic), _NFS_PORT
        elif store.module.kind == ModuleKind.PARALLELSTORE and store.range:
            source = store.range.cidr
        network = nic.network if nic else None
        if (
            network
            and source
            and admits(network, source, port, group.tags, group.tags) is FirewallVerdict.CLOSED
        ):
            message = f"no firewall rule lets {group} and {store.module.id} reach each other"
            remedy = f"Allow TCP from {source} on {network.module.id}."
            yield Problem(store.module.at, message, remedy, root=store.module.id)
    yield from _provisioned_parallelstore(blueprint)


def _provisioned_parallelstore(blueprint: Blueprint) -> Problems:
    """GKE creates the instance for a gke-storage module, in the peering that the module uses."""
    peerings = {block.module.id: block for block in blueprint.private_services}
    clusters = {each.module.id: each.nic for each in blueprint.gke_clusters}
    for module in blueprint.modules_of(ModuleKind.GKE_STORAGE):
        nic = next(map(clusters.get, module.wired_to("cluster_id")), None)
        peering = next(map(peerings.get, module.wired_to("private_vpc_connection_peering")), None)
        is_parallelstore = module.value("storage_type").name.lower() == "parallelstore"
        if not (is_parallelstore and nic and nic.network and peering and peering.cidr):
            continue
        by_tag = any(each.target_tags for each in nic.network.firewall)  # GKE's are not known
        verdict = admits(nic.network, peering.cidr, _EPHEMERAL_PORT)
        if verdict is FirewallVerdict.CLOSED and not by_tag:
            message = f"no firewall rule lets the Parallelstore servers of {module.id} reach a node"
            remedy = f"Allow TCP from {peering.cidr} on {nic.network.module.id}."
            yield Problem(module.at, message, remedy)


@rule("no-ssh", Severity.WARNING)
def no_ssh(blueprint: Blueprint) -> Problems:
    """Slurm's login nodes should be open to SSH from somewhere outside their own VPC.

    With `enable_iap_ssh_ingress` off, and no rule that admits SSH from beyond the VPC's subnets,
    the cluster is built and nobody can log in. A bastion or a firewall policy may be your way in.
    """
    extended = extended_by_third_parties(blueprint)
    for group in groups_of(blueprint, Role.LOGIN):
        network = group.nics[0].network
        if network and network.module.id not in extended and not _admits_ssh(network):
            module = network.module
            message = f"no firewall rule of {module.id} admits SSH to {group} from outside"
            remedy = f"Set enable_iap_ssh_ingress: true, or allow TCP {SSH_PORT} from your range."
            yield Problem(module.place("enable_iap_ssh_ingress"), message, remedy, root=module.id)


@rule(
    "roce-firewall",
    Severity.ERROR,
    sources=[
        toolkit_file("modules/network/vpc/main.tf"),
        google_doc("vpc/docs/rdma-network-profiles"),
    ],
)
def roce_firewall(blueprint: Blueprint) -> Problems:
    """An RDMA network, whether RoCE or Falcon, takes no firewall rules, router or NAT.

    It allows all traffic by itself. Older examples had a rule there, which gpu-rdma-vpc now
    refuses, and a plain vpc module adds rules and NAT unless they are switched off. On a Falcon
    network a rule of your own is a warning: Google's tested examples keep the module's own there.
    """
    for network in blueprint.networks:
        module = network.module
        is_rdma_vpc = module.kind == ModuleKind.GPU_RDMA_VPC
        retired = module.interface.removed if module.interface and is_rdma_vpc else []
        for name in retired:
            if not module.value(name).is_null and module.value(name).is_countable:
                message = f"{module.id} is an RDMA network, and takes no {name}"
                yield Problem(module.place(name), message, "Remove it: all traffic is allowed.")
        if network.profile:
            yield from _rdma_faults(network)


def _rdma_faults(network: Network) -> Problems:
    is_roce, module = "roce" in network.profile, network.module
    kind = "a RoCE network" if is_roce else "an RDMA network"
    if rules := [each for each in network.firewall if is_roce or not each.implicit]:
        message = f"{rules[0].module.id} puts the firewall rule {rules[0].name} on {kind}"
        remedy = "Use a gpu-rdma-vpc module, with no rules." if is_roce else "Remove it."
        yield Problem(rules[0].at, message, remedy, warning_only=not is_roce)
    if network.router:
        off = "Set enable_cloud_router and enable_cloud_nat to false."
        remedy = "Use a gpu-rdma-vpc module." if is_roce else off
        yield Problem(module.at, f"{module.id} puts a router and NAT on {kind}", remedy)


@rule(
    "bad-firewall-rule",
    Severity.ERROR,
    sources=[
        toolkit_file("modules/network/vpc/variables.tf"),
        google_doc("firewall/docs/firewalls"),
    ],
)
def bad_firewall_rule(blueprint: Blueprint) -> Problems:
    """A firewall rule must be well formed, and mean what it seems to.

    Terraform drops keys that it does not expect, so `ports` beside `allow`, not inside it, opens
    every port: that is a warning. The vpc module refuses a /27 or narrower in
    `allowed_ssh_ip_ranges`.
    """
    for module in blueprint.modules_of(
        ModuleKind.VPC, ModuleKind.MULTIVPC, ModuleKind.FIREWALL_RULES
    ):
        for setting in ("firewall_rules", "ingress_rules", "egress_rules"):
            for item in module.value(setting).items:
                if item.entries:
                    yield from _rule_faults(module, setting, item)
        for source in module.value("allowed_ssh_ip_ranges").items:
            block = cidrs.parse_cidr(source.text)
            if block:
                refused = block.prefixlen >= _WIDEST_REFUSED_SSH_PREFIX
            else:
                refused = ":" not in source.partial_text  # malformed, unless it is IPv6
            if source.text and refused:
                message = f"{module.id} refuses {source.text} in allowed_ssh_ip_ranges"
                remedy = "It takes a /26 or wider. Admit a narrower range in firewall_rules."
                yield Problem(source.at, message, remedy)


def _flows(blueprint: Blueprint) -> Iterator[_Flow]:
    controllers = {
        group.module.id: group for group in blueprint.node_groups if group.role is Role.CONTROLLER
    }
    for group in blueprint.node_groups:
        controller = controllers.get(group.cluster)
        if controller and controller is not group and _share_a_network(group, controller):
            yield _Flow(group, group.nics[0], controller, _SLURMCTLD_PORT, required=True)
            if group.role is not Role.LOGIN:
                yield _Flow(controller, controller.nics[0], group, _SLURMD_PORT, required=True)
        if group.max_nodes in (0, 1) or group.role in (Role.LOGIN, Role.CONTROLLER):
            continue
        fabric = {id(nic) for nic in fabric_nics(group)}
        # NCCL starts up over the first NIC. GKE opens that network by itself.
        nics = group.nics[1:] if group.on_gke else group.nics
        for nic in nics:
            required = id(nic) in fabric or bool(fabric and nic is group.nics[0])
            yield _Flow(group, nic, group, _EPHEMERAL_PORT, required=required)


def _destinations(
    blueprint: Blueprint,
) -> Iterator[tuple[NodeGroup, Nic, IPv4Network | None, int, str]]:
    """Each required connection: the source group and NIC, and the target's range, port and name."""
    for flow in _flows(blueprint):
        if flow.required:
            yield flow.source, flow.source_nic, flow.target_range, flow.port, str(flow.target)
    for group, store in mounts(blueprint):
        if group.nics and store.range and (port := _STORAGE_PORTS.get(store.kind)):
            yield group, group.nics[0], store.range.cidr, port, store.module.id


def _admits_ssh(network: Network) -> bool:
    """Whether SSH is allowed from outside the network's subnets. True if a rule is unknown."""
    own = [subnet.range.cidr for subnet in network.subnets if subnet.range.cidr]
    allowing = [each for each in network.firewall if each.ingress and each.allow]
    return (
        not (network.firewall_known and all(each.known for each in allowing))
        or any(":" in text for each in allowing for text in each.ranges)  # IPv6
        or any(
            covers_port(each, SSH_PORT) and not any(map(block.subnet_of, own))
            for each in allowing
            for block in ranges_of(each)
        )
    )


def _share_a_network(one: NodeGroup, other: NodeGroup) -> bool:
    return bool(subnet_range(one.nics[0])) and one.nics[0].network is other.nics[0].network


def _has_unknown_tags(network: Network, flow: _Flow) -> bool:
    """Whether rules match by tag while some tags are unknown, such as those that GKE adds."""
    by_tag = any(each.source_tags or each.target_tags for each in network.firewall)
    tags = (*flow.source.tags, *flow.target.tags)
    return by_tag and (flow.source.on_gke or not all(map(is_known, tags)))


def _describe_ingress(network: Network, source: IPv4Network) -> str:
    """What the ingress rules allow, so that a remedy reveals a stale range or a missing port."""
    others = []
    for each in network.firewall:
        if each.ingress and each.allow and each.ranges and "-iap-" not in each.name:
            traffic = (" ".join((protocol, *ports)) for protocol, ports in each.traffic)
            in_range = any(map(source.subnet_of, ranges_of(each)))
            others.append(f"{each.name} admits {brief(traffic if in_range else each.ranges)}")
    return f" ({brief(others, 2)})" if others else ""


def _rule_faults(module: Module, setting: str, item: Value) -> Problems:
    subject = f"the firewall rule {item['name'].name} of {module.id}"
    actions = [item["allow"], item["deny"]]
    given = [action for action in actions if action.items]
    if all(action.is_countable for action in actions) and len(given) != 1:
        yield Problem(item.at, f"{subject} needs either allow or deny", "Give exactly one of them.")
    for entry in (entry for action in actions for entry in action.items):
        yield from _port_faults(subject, entry)
    in_vpc = setting == "firewall_rules"
    yield from _field_faults(subject, item, in_vpc=in_vpc)
    dropped = {"ports": "Move it into an entry of allow or deny."}
    if in_vpc:
        dropped |= dict.fromkeys(("source_ranges", "destination_ranges"), "Name it ranges.")
    else:
        dropped["ranges"] = "Name it source_ranges or destination_ranges."
    for key in (key for key in dropped if key in item.entries):
        yield Problem(
            item[key].at, f"Terraform drops {key} from {subject}", dropped[key], warning_only=True
        )
    ingress = item["direction"].name in ("", "INGRESS") and setting != "egress_rules"
    if ingress and not any(item[key].names or item[key].text for key in _SOURCES):
        remedy = "Name the ranges or tags to admit: it fails, or admits everyone."
        yield Problem(item.at, f"{subject} has no source", remedy, warning_only=True)


def _field_faults(subject: str, item: Value, *, in_vpc: bool) -> Problems:
    priority, direction = item["priority"], item["direction"]
    if priority.number is not None and priority.number not in _PRIORITIES:
        message = f"{subject} has the priority {priority.number}"
        yield Problem(priority.at, message, f"Use {_PRIORITIES[0]} to {_PRIORITIES[-1]}.")
    if in_vpc and direction.text and direction.text not in ("INGRESS", "EGRESS"):
        message = f"{subject} has the direction {direction.text}"
        yield Problem(direction.at, message, "Write INGRESS or EGRESS.")
    accepted = ("ranges",) if in_vpc else ("source_ranges", "destination_ranges")
    for key in ("ranges", "source_ranges", "destination_ranges"):
        if key in accepted and (text := item[key].text):
            yield Problem(item[key].at, f"the {key} of {subject} is no list", f"Write [{text}].")
        for block in item[key].items:
            if block.text and not _is_range(block.text):
                message = f"{subject} has '{block.text}', which is no range"
                yield Problem(block.at, message, "Write a range such as 10.0.0.0/16.")


def _port_faults(subject: str, entry: Value) -> Problems:
    protocol, ports = entry["protocol"].text, entry["ports"].items
    if protocol and protocol.lower() not in _PROTOCOLS and not protocol.isdecimal():
        message = f"{subject} has '{protocol}', which is no protocol"
        yield Problem(entry["protocol"].at, message, did_you_mean(protocol, _PROTOCOLS))
    elif protocol and ports and protocol.lower() not in _PROTOCOLS_WITH_PORTS:
        yield Problem(entry.at, f"{subject} gives ports for {protocol}", "Remove the ports.")
    for port in ports:
        if port.text is not None and not port_span(port.text):
            remedy = "Write one port, or a span such as 0-65535, in each item."
            yield Problem(port.at, f"{subject} has '{port.text}', which is no port", remedy)


def _is_range(text: str) -> bool:
    try:
        ip_network(text, strict=False)
    except ValueError:
        return False
    return True
