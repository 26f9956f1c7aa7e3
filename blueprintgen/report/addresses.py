"""How full each address range is when every node group is at its largest."""

from collections.abc import Iterator

from blueprintgen.blueprint.gke import pod_addresses
from blueprintgen.blueprint.model import (
    AddressRange,
    Blueprint,
    RangeKind,
    Role,
    Storage,
    StorageKind,
)
from blueprintgen.cloud import run
from blueprintgen.cloud.ranges import usable_addresses
from blueprintgen.cloud.storage import FILESTORE_TIERS, LUSTRE_PREFIX
from blueprintgen.records import Record


class _RangeUse(Record):
    block: AddressRange
    amount: int | None
    per_node: int = 0
    exact: bool = True


class Room(Record):
    """A range's address counts. A count is None if the range is unknown or its use untracked."""

    block: AddressRange
    usable: int | None
    used: int | None
    exact: bool  # otherwise `used` is a lower bound
    per_node: int  # the most that one more node would take; 0 where nodes take none

    @property
    def left(self) -> int | None:
        """Negative when the range is too small."""
        return None if self.usable is None or self.used is None else self.usable - self.used

    @property
    def nodes_left(self) -> int | None:
        if self.left is None or not self.per_node:
            return None
        return max(0, self.left) // self.per_node


def rooms(blueprint: Blueprint) -> list[Room]:
    """Every range, lowest first, and then those that are not known."""
    claims: dict[int, list[_RangeUse]] = {}
    for claim in (*_nic_claims(blueprint), *_pod_claims(blueprint), *_other_claims(blueprint)):
        claims.setdefault(id(claim.block), []).append(claim)
    blocks = sorted(
        blueprint.ranges, key=lambda block: int(block.cidr[0]) if block.cidr else 1 << 32
    )
    return [_room(block, claims.get(id(block), [])) for block in blocks]


def _room(block: AddressRange, claims: list[_RangeUse]) -> Room:
    is_subnet = block.kind is RangeKind.SUBNET
    usable = None
    if block.cidr:
        usable = usable_addresses(block.cidr) if is_subnet else block.cidr.num_addresses
    used = sum(claim.amount or 0 for claim in claims) if claims or is_subnet else None
    exact = all(claim.exact and claim.amount is not None for claim in claims)
    return Room(block, usable, used, exact, max((claim.per_node for claim in claims), default=0))


def _times(nodes: int | None, each: int) -> int | None:
    return None if nodes is None else nodes * each


def _nic_claims(blueprint: Blueprint) -> Iterator[_RangeUse]:
    for group in blueprint.machines:
        blocks = [nic.subnet.range for nic in group.nics if nic.subnet]
        for block in {id(block): block for block in blocks}.values():
            each = sum(other is block for other in blocks)
            grows = group.role not in (Role.BUILDER, Role.CONTROLLER, Role.LOGIN)
            yield _RangeUse(block, _times(group.max_nodes, each), each if grows else 0)


def _pod_claims(blueprint: Blueprint) -> Iterator[_RangeUse]:
    clusters = {cluster.module.id: cluster for cluster in blueprint.gke_clusters}
    for pool in blueprint.node_groups:
        if (cluster := clusters.get(pool.cluster)) and cluster.pods:
            each = pod_addresses(pool, cluster)
            yield _RangeUse(cluster.pods, _times(pool.max_nodes, each) if each else None, each)


def _other_claims(blueprint: Blueprint) -> Iterator[_RangeUse]:
    for store in blueprint.storage:
        if store.range and store.range.kind is RangeKind.PRIVATE_SERVICES:
            prefix = _least_prefix(store)
            addresses = 2 ** (32 - prefix) if prefix else None
            yield _RangeUse(store.range, addresses, exact=False)
    for service in blueprint.cloud_run_services:
        if service.nic and service.nic.subnet:
            addresses = service.max_instances and run.addresses_for(service.max_instances)
            yield _RangeUse(service.nic.subnet.range, addresses, exact=False)


def _least_prefix(store: Storage) -> int | None:
    if store.kind is StorageKind.LUSTRE:
        return LUSTRE_PREFIX
    tier = FILESTORE_TIERS.get(store.tier or "")
    return tier.prefix if tier else None
