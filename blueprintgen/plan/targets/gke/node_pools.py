"""Cuts each pool into GKE node pools: one for each TPU slice, NVLink domain or thousand nodes."""

from collections.abc import Iterator

from blueprintgen.catalog import Capacity
from blueprintgen.catalog.gke import GkeFacts, facts_of
from blueprintgen.plan.model import Site
from blueprintgen.plan.networks import concat
from blueprintgen.plan.targets.gke import capacity, nics, scheduling
from blueprintgen.plan.targets.gke.scheduling import CLASS_LABEL, FALLBACK
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record, asdict
from blueprintgen.spec.model import Pool, Spec

MOST_NODES_IN_A_POOL = 1000  # in one zone: kubernetes-engine/quotas
TAINT_EFFECTS = {
    "NoSchedule": "NO_SCHEDULE",
    "PreferNoSchedule": "PREFER_NO_SCHEDULE",
    "NoExecute": "NO_EXECUTE",
}


class PoolPart(Record):
    """One GKE node pool. Even the first is numbered, so that a second renames nothing."""

    name: str
    least: int
    most: int
    zone: str


class Policy(Record):
    id: str
    name: str
    topology: str


class NodePool(Record):
    """A gke-node-pool module."""

    id: str
    name: str
    zone: str | None  # None for the cluster's own
    copies: int
    pool: Pool
    facts: GkeFacts
    policy: Policy | None
    placement: dict[str, str | None] | None
    size: dict[str, int | None]  # the module's settings for it
    capacity: dict[str, object]
    labels: dict[str, str]
    taints: list[dict[str, str]]
    dranet_class: str | None
    extra_nics: Expression | None


def plan_node_pools(site: Site) -> tuple[NodePool, ...]:
    return tuple(each for pool in built_pools(site.spec) for each in _modules(site, pool))


def built_pools(spec: Spec) -> list[Pool]:
    return [pool for pool in spec.pools.values() if not scheduling.is_auto_provisioned(spec, pool)]


def is_multi_host(pool: Pool) -> bool:
    return pool.slices is not None and pool.slices.nodes_each > 1


def nodes_per_part(pool: Pool) -> int:
    if pool.slices and is_multi_host(pool):
        return pool.slices.nodes_each
    return (pool.machine and pool.machine.domain_nodes) or MOST_NODES_IN_A_POOL


def parts_of(spec: Spec, pool: Pool) -> list[PoolPart]:
    """Each zone has node pools of its own, as the module's counts are for one zone or for none."""
    step, parts = nodes_per_part(pool), []
    for index, zone in enumerate(pool.zones):
        least = _share_of_zone(scheduling.always_on(pool), index, len(pool.zones))
        most = _share_of_zone(pool.max_nodes, index, len(pool.zones))
        prefix = pool.name
        if zone != spec.zone:
            prefix += "-" + zone.removeprefix(f"{spec.region}-")
        for number, first in enumerate(range(0, most, step)):
            part_least = max(0, min(step, least - first))
            part_most = min(step, most - first)
            parts.append(PoolPart(f"{prefix}-{number}", part_least, part_most, zone))
    return parts


def _share_of_zone(nodes: int, index: int, zones: int) -> int:
    """Nodes are spread evenly, and the first zones take the remainder."""
    each, remainder = divmod(nodes, zones)
    return each + 1 if index < remainder else each


def policy_topology(pool: Pool) -> str | None:
    """The topology of a pool that needs a workload policy."""
    if pool.slices and is_multi_host(pool) and facts_of(pool.machine).workload_policy:
        return pool.slices.topology
    return pool.machine.domain_topology if pool.machine else None


def _modules(site: Site, pool: Pool) -> Iterator[NodePool]:
    spec, parts, topology = site.spec, parts_of(site.spec, pool), policy_topology(pool)
    dranet = nics.uses_dranet(spec, pool)
    # Each module with DRANET installs the same Helm release, so one module makes all the parts.
    # It numbers its copies as we do, and the first keeps its name.
    copies = len(parts) if dranet else 1
    class_taint = {"key": CLASS_LABEL, "value": FALLBACK, "effect": "NO_SCHEDULE"}
    class_taints = [class_taint] if scheduling.class_hardware(site, pool) else []
    for part in parts[:1] if dranet else parts:
        suffix = part.name.removeprefix(pool.name).replace("-", "_")
        policy_id = f"{pool.id}_policy{suffix}"
        yield NodePool(
            id=f"{pool.id}_pool{suffix}",
            zone=None if part.zone == spec.zone else part.zone,
            name=part.name if copies == 1 else pool.name,
            copies=copies,
            pool=pool,
            facts=facts_of(pool.machine),
            policy=Policy(policy_id, f"{spec.name}-{part.name}", topology) if topology else None,
            placement=None if topology else _placement(pool),
            size=_size(pool, part),
            capacity=capacity.settings(pool),
            labels=_labels(site, pool),
            taints=class_taints + _taints(pool),
            dranet_class=nics.device_class(spec, pool) if dranet else None,
            extra_nics=concat(site.networks.extra_nics(pool, by_name=True)),
        )


def _taints(pool: Pool) -> list[dict[str, str]]:
    return [asdict(taint) | {"effect": TAINT_EFFECTS[taint.effect]} for taint in pool.taints]


def _placement(pool: Pool) -> dict[str, str | None] | None:
    """A single host takes no placement, but the module labels its nodes from this topology."""
    if not pool.slices:
        return None
    kind = "COMPACT" if is_multi_host(pool) else None
    return {"type": kind, "tpu_topology": pool.slices.topology}


def _size(pool: Pool, part: PoolPart) -> dict[str, int | None]:
    if pool.capacity is Capacity.FUTURE_RESERVATION:
        return {"static_node_count": 0}
    if part.least == part.most:
        return {"static_node_count": part.most}
    # Without the null, gcluster gives a TPU pool the fixed size of its topology.
    size: dict[str, int | None] = {"static_node_count": None} if pool.slices else {}
    if pool.slices and not part.least:  # The provider mishandles totals for TPUs.
        return size | {"autoscaling_min_node_count": 0, "autoscaling_max_node_count": part.most}
    size |= {"autoscaling_total_min_nodes": part.least, "autoscaling_total_max_nodes": part.most}
    # The autoscaler does not grow a new pool to its minimum.
    return size | ({"initial_node_count": part.least} if part.least else {})


def _labels(site: Site, pool: Pool) -> dict[str, str]:
    labels = (
        pool.labels | scheduling.selector(site, pool) | (facts_of(pool.machine).node_labels or {})
    )
    return labels | ({nics.DRA_LABEL: "true"} if nics.device_class(site.spec, pool) else {})
