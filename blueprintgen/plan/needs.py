"""The address ranges that a cluster needs, and how large each must be."""

from collections.abc import Callable, Iterator, Sequence
from ipaddress import IPv4Network

from blueprintgen.catalog import Fabric
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import gke, run, storage
from blueprintgen.cloud.ranges import (
    RESERVED_PER_SUBNET,
    prefix_for,
    subnet_prefix_for,
    usable_addresses,
)
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec
from blueprintgen.spec.storage import Store

# A new range has room for this many machines beside the pools, such as logins or system nodes.
SPARE_NODES = 32
# Every RoCE range has room for the widest machine, so that a new pool moves nothing.
RDMA_SUBNETS = 8
SMALL_SUBNET = run.SMALLEST_PREFIX
SERVICES_PREFIX = 22
_PROXY_PREFIX = 23  # as load-balancing/docs/proxy-only-subnets advises
_ENDPOINT_PREFIX = 29
_CLOUD_SQL_PREFIX = 24  # sql/docs/mysql/private-ip


class Need(Record):
    name: str  # in the lock, in `network.ranges` and for `--replace`
    prefix: int
    exact: bool = False  # otherwise a wider range is accepted too
    may_hold_servers: bool = False  # NIC 0 reaches it, so a file server's address may lie in it
    # For a range that fills as pools grow: those pools, and how many of their nodes a block holds.
    pools: Sequence[Pool] = ()
    nodes_in: Callable[[IPv4Network], int] | None = None

    @property
    def nodes(self) -> int:
        return sum(pool.max_nodes for pool in self.pools)


def default_room(max_nodes: int) -> int:
    return min(max(4 * max_nodes, 256), max_nodes + 1024)


def wired_pools(spec: Spec) -> list[Pool]:
    """The pools whose extra networks the blueprint builds. With DRANET, GKE builds them."""
    return [] if spec.gke.dranet else list(spec.pools.values())


def own_range_name(store: Store) -> str:
    """The name of the range of a file system that peers directly with the VPC."""
    return f"{store.type}-{store.name}"


def needs_of(spec: Spec, room_for: int, builders: int) -> list[Need]:
    per_nic = subnet_prefix_for(room_for + SPARE_NODES)
    needs = [
        *_host_needs(spec, room_for, builders),
        *_extra_needs(spec, per_nic),
        *_storage_needs(spec),
    ]
    if spec.target == TargetId.GKE:
        needs.append(Need("control-plane", gke.CONTROL_PLANE_PREFIX, exact=True))
    if spec.gke.inference_gateway:
        needs.append(Need("proxy", _PROXY_PREFIX))
    if spec.network.restricted:  # The endpoint takes one address, outside every subnet.
        needs.append(Need("google-apis", _ENDPOINT_PREFIX))
    if builders and not spec.network.build_in_host:
        needs.append(Need("build", SMALL_SUBNET, may_hold_servers=True))
    return needs


def _host_needs(spec: Spec, room_for: int, builders: int) -> Iterator[Need]:
    if spec.network.isolate_management:
        yield Need("management", SMALL_SUBNET, may_hold_servers=True)
    if spec.network.existing:
        return
    pools, others = [*spec.pools.values()], machines_beside_pools(spec, builders)
    addresses = max(_host_addresses(spec, room_for), spec.max_nodes + others)
    # A range that was sized for `room_for` is never too small for it, however many logins there
    # are. Whether they really fit is for the rule subnet-too-small to say.
    others = min(others, spec.other_nodes + SPARE_NODES)
    yield Need(
        "host",
        min(subnet_prefix_for(addresses), SMALL_SUBNET),
        may_hold_servers=True,
        pools=pools,
        nodes_in=lambda block: nodes_in_subnet(spec, block, others),
    )
    if spec.target == TargetId.GKE:
        pods = spec.gke.max_pods_per_node
        yield Need(
            "pods",
            min(prefix_for(addresses * gke.pod_addresses_per_node(pods)), gke.SMALLEST_POD_PREFIX),
            pools=pools,
            nodes_in=lambda block: gke.nodes_in_pod_range(block, pods) - others,
        )
        yield Need("services", SERVICES_PREFIX)


def nodes_in_subnet(spec: Spec, subnet: IPv4Network, other_machines: int) -> int:
    """How many of the pools' nodes the subnet of NIC 0 holds."""
    if spec.target == TargetId.CLOUD_RUN:
        return run.instances_in(subnet)
    return usable_addresses(subnet) - other_machines


def machines_beside_pools(spec: Spec, builders: int) -> int:
    """In the host subnet. An upgrade adds none: neither GKE's pools nor a MIG is set to surge."""
    machines = builders if spec.network.build_in_host else 0
    if spec.target == TargetId.GKE:
        machines += gke.SYSTEM_NODES + spec.other_nodes
    elif spec.target == TargetId.SLURM and not spec.network.isolate_management:
        machines += (2 if spec.slurm.backup_controller else 1) + spec.slurm.logins
    return machines


def _host_addresses(spec: Spec, nodes: int) -> int:
    if spec.target == TargetId.CLOUD_RUN:
        return run.addresses_for(nodes)
    return nodes + spec.other_nodes + SPARE_NODES


def _extra_needs(spec: Spec, per_nic: int) -> Iterator[Need]:
    pools = wired_pools(spec)
    if joined := [pool for pool in pools if pool.nics.host > 1]:
        yield _subnets("host-2", 1, per_nic, joined)
    for fabric, count in {pool.fabric: pool.nics.gpu for pool in pools}.items():
        joined = [pool for pool in pools if pool.fabric is fabric]
        if fabric is Fabric.ROCE:
            yield _subnets("rdma", RDMA_SUBNETS, per_nic, joined)
        elif fabric in (Fabric.TCPX, Fabric.TCPXO):
            yield _subnets(str(fabric), count, per_nic, joined)


def _subnets(name: str, count: int, prefix: int, pools: list[Pool]) -> Need:
    """A range that is cut into `count` subnets, in each of which a node has one address."""
    bits = (count - 1).bit_length()
    return Need(
        name,
        prefix - bits,
        pools=pools,
        nodes_in=lambda block: (block.num_addresses >> bits) - RESERVED_PER_SUBNET,
    )


def _storage_needs(spec: Spec) -> Iterator[Need]:
    existing = spec.network.existing
    shared_vpc = existing is not None and existing.host_project is not None  # which cannot peer
    service_addresses = 2 ** (32 - _CLOUD_SQL_PREFIX) if spec.slurm.has_database else 0
    for store in spec.storage.values():
        if store.prefix is None:
            continue
        if store.can_peer and not shared_vpc:
            yield Need(own_range_name(store), store.prefix, exact=True, may_hold_servers=True)
        else:
            service_addresses += 2 ** (32 - store.prefix)
    if service_addresses:
        prefix = min(prefix_for(service_addresses), storage.LUSTRE_ADVISED_PREFIX)
        yield Need("private-services", prefix, may_hold_servers=True)
