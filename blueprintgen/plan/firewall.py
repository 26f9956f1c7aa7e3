"""The firewall: open within the cluster's own ranges, and no wider."""

from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network

from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import ranges
from blueprintgen.plan.needs import own_range_name
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.schema.keys import BLANK
from blueprintgen.spec.storage import Ingress


class PlannedTraffic(Record):
    protocol: str
    ports: tuple[str, ...] = ()  # none means all

    def __str__(self) -> str:
        return f"{self.protocol} {', '.join(self.ports)}".strip()


class Firewall(Record):
    name: str
    why: str
    peers: tuple[IPv4Network, ...]  # the sources, or for egress the destinations
    traffic: tuple[PlannedTraffic, ...]
    target_tags: tuple[str, ...] = ()
    allow: bool = True
    egress: bool = False
    priority: int | None = None
    destinations: tuple[IPv4Network, ...] = ()  # limits an ingress rule to these addresses


ALL_TRAFFIC = (PlannedTraffic("all"),)
_SSH = (PlannedTraffic("tcp", ("22",)),)
_SLURMD = (PlannedTraffic("tcp", ("6818",)),)  # the port that the controller's module probes
# The kubelet, and the ports that the webhooks of Kueue, JobSet and most others listen on.
_FROM_CONTROL_PLANE = (PlannedTraffic("tcp", ("443", "8443", "9443", "10250")),)
_UDP_AND_ICMP = (PlannedTraffic("udp"), PlannedTraffic("icmp"))
_EVERYTHING = (PlannedTraffic("tcp"), *_UDP_AND_ICMP)
_ALL_BUT_SSH = (PlannedTraffic("tcp", ("0-21", "23-65535")), *_UDP_AND_ICMP)


def management_tag(spec: Spec) -> str:
    return f"{spec.name}-management"


def between_nodes(spec: Spec, network: str, sources: Iterable[IPv4Network]) -> Firewall:
    """NCCL and Slurm use any port. sshd listens on every NIC, so isolation covers each VPC."""
    if spec.network.isolate_management:
        return Firewall(
            f"{network}-internal", "Between nodes, but for SSH", (*sources,), _ALL_BUT_SSH
        )
    return Firewall(f"{network}-internal", "Between nodes", (*sources,), _EVERYTHING)


def from_iap(network: str, tags: tuple[str, ...] = ()) -> Firewall:
    return Firewall(f"{network}-iap-ssh", "SSH through IAP", (ranges.IAP,), _SSH, tags)


def host_rules(spec: Spec, network: str, blocks: dict[str, IPv4Network]) -> Iterator[Firewall]:
    if spec.target == TargetId.CLOUD_RUN:
        return
    yield between_nodes(spec, network, (blocks[n] for n in ("host", "pods") if n in blocks))
    if control_plane := blocks.get("control-plane"):
        why = "From GKE's control plane"
        yield Firewall(f"{network}-control-plane", why, (control_plane,), _FROM_CONTROL_PLANE)
    tags: tuple[str, ...] = ()
    if spec.network.isolate_management:
        tags = (management_tag(spec),)
        why = (
            "From the controller and the login node"
            if spec.target == TargetId.SLURM
            else "From the management subnet"
        )
        yield Firewall(f"{network}-management", why, (blocks["management"],), _EVERYTHING)
        if spec.target == TargetId.GKE:  # GKE's own rules admit SSH from every node and pod.
            yield Firewall(
                f"{network}-no-ssh",
                "No SSH to the nodes from nodes or pods",
                (blocks["host"], blocks["pods"]),
                _SSH,
                allow=False,
                priority=900,
                destinations=(blocks["host"],),
            )
    if proxies := blocks.get("proxy"):
        why = "From Inference Gateway's proxies and health checks"
        yield Firewall(
            f"{network}-gateway", why, (proxies, *ranges.HEALTH_CHECKS), (PlannedTraffic("tcp"),)
        )
    yield from_iap(network, tags)
    if spec.network.admin_ranges and spec.target != TargetId.GKE:
        why = "SSH from network.admin_ranges"
        yield Firewall(f"{network}-admin-ssh", why, spec.network.admin_ranges, _SSH, tags)
    if spec.slurm.backup_controller and spec.toolkit.since("v1.98.0"):
        why, controllers = "Health checks of the controllers", (f"{spec.name}-controller",)
        yield Firewall(f"{network}-health-checks", why, ranges.HEALTH_CHECKS, _SLURMD, controllers)
    yield from _storage_rules(spec, network, blocks)


def _storage_rules(spec: Spec, network: str, blocks: dict[str, IPv4Network]) -> Iterator[Firewall]:
    servers: dict[Ingress, list[IPv4Network]] = {}
    for store in sorted(spec.storage.values(), key=lambda store: store.type):
        if not store.ingress or store.server == BLANK:
            continue
        if store.server:  # An instance's other servers are in its range.
            block = IPv4Network(store.server).supernet(new_prefix=store.server_prefix)
        else:
            block = blocks.get(own_range_name(store)) or blocks["private-services"]
        servers.setdefault(store.ingress, []).append(block)
    for ingress, sources in servers.items():
        traffic = tuple(PlannedTraffic(protocol, ingress.ports) for protocol in ingress.protocols)
        yield Firewall(
            f"{network}-{ingress.name}", ingress.why, (*dict.fromkeys(sources),), traffic
        )
