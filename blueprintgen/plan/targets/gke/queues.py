"""Kueue: a queue for each pool, and one for the fallback's pools. Each team has its own."""

import hashlib
import json

from blueprintgen.catalog import Fabric
from blueprintgen.catalog.gke import facts_of
from blueprintgen.cloud import gke, series
from blueprintgen.kubernetes import field
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.targets.gke import as_built, scheduling, teams
from blueprintgen.plan.targets.gke.claims import VolumeClaim
from blueprintgen.plan.targets.gke.scheduling import FALLBACK, POOL_LABEL
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record
from blueprintgen.spec.lock import Pin
from blueprintgen.spec.model import Pool, Spec

# A job that asks for a resource without a quota is never admitted. These are beyond any cluster.
_ANY_BYTES = "100Pi"
_ANY_CPUS = 100_000_000
_PATHWAYS = "pathways.cpu"  # No pool's name has a dot.

# As xpk and `gcluster job submit` name and rank them.
PRIORITIES = {"very-low": 100, "low": 250, "medium": 500, "high": 750, "very-high": 1000}
DEFAULT_PRIORITY = "medium"
# The jobs that run without a class have priority 0, so every later job could preempt them.
_PREEMPTION = NewDefault(
    "gke-preemption", 1, f"the default priority {DEFAULT_PRIORITY}, and preemption in every queue"
)

QueueQuota = dict[str, int | str]


class Flavor(Record):
    name: str
    labels: dict[str, str]
    tolerations: list[dict[str, str]]
    by_topology: bool
    pools: list[Pool]  # none for the nodes of Pathways' own pool


class ClusterQueue(Record):
    name: str
    namespace: str
    is_team: bool  # it serves only its namespace, and lends to the other teams
    quotas: dict[str, QueueQuota]  # by flavor, in the order that Kueue tries them


class Queue(Record):
    """What a job names in its label, in whichever namespace it runs."""

    name: str
    flavors: list[Flavor]
    cluster_queues: list[ClusterQueue]
    resource: str | None
    queued_seconds: int | None  # how long the nodes that it asks for may run


class Queues(Record):
    queues: list[Queue]
    pathways: Flavor | None  # shared by all the queues of TPUs
    namespaces: list[teams.Namespace]
    limits: teams.Limits | None
    priorities: dict[str, int]
    default_priority: str | None
    preempts: bool

    @property
    def variables(self) -> dict[str, Expression]:
        claims = (claim for namespace in self.namespaces for claim in namespace.claims)
        return {name: value for claim in claims for name, value in claim.variables.items()}


def plan_queues(site: Site, claims: list[VolumeClaim]) -> Queues:
    """`claims` are those that belong to the same Helm release."""
    spec = site.spec
    pathways = Flavor(_PATHWAYS, scheduling.PATHWAYS_SELECTOR, [], by_topology=False, pools=[])
    alone = [pool for pool in spec.pools.values() if not scheduling.in_fallback(spec, pool)]
    queues = [_queue(spec, pool.name, [_own_flavor(site, pool)]) for pool in alone]
    if spec.gke.fallback:
        queues.append(_queue(spec, FALLBACK, _fallback_flavors(site)))
    theirs = _site_priority_classes(spec)
    return Queues(
        queues=queues,
        pathways=pathways if spec.gke.pathways else None,
        namespaces=teams.plan_namespaces(spec, claims),
        limits=teams.plan_limits(spec),
        priorities={name: value for name, value in PRIORITIES.items() if name not in theirs},
        default_priority=default_priority(site),
        preempts=preempts(site),
    )


def preempts(site: Site) -> bool:
    return bool(site.spec.gke.teams) or site.pins.adopts(_PREEMPTION)


def default_priority(site: Site) -> str | None:
    """A cluster has at most one default class, and the site's own manifests come first."""
    theirs = _site_priority_classes(site.spec)
    is_free = DEFAULT_PRIORITY not in theirs and not any(theirs.values())
    return DEFAULT_PRIORITY if is_free and site.pins.adopts(_PREEMPTION) else None


def _site_priority_classes(spec: Spec) -> dict[str, bool]:
    return {name: on for each in spec.gke.manifests for name, on in each.priority_classes.items()}


def is_placed_by_topology(spec: Spec, pool: Pool) -> bool:
    """Kueue can place a job only on nodes that exist, and that have topology labels."""
    fixed = pool.capacity.reserved and pool.nodes == pool.max_nodes
    return fixed and pool.fabric is not Fabric.NONE and not scheduling.in_fallback(spec, pool)


def _queue(spec: Spec, name: str, flavors: list[Flavor]) -> Queue:
    pools = [pool for flavor in flavors for pool in flavor.pools]
    first = pools[0]

    def quotas(nodes: dict[str, int], teams_sharing: int) -> dict[str, QueueQuota]:
        own = {flavor.name: _quota(flavor.pools, nodes) for flavor in flavors}
        if not (spec.gke.pathways and first.slices):
            return own
        # It comes first, or Kueue would send the head's pods to the TPUs. No TPU pod fits it.
        cpus = gke.PATHWAYS_NODES * gke.PATHWAYS_VCPUS // teams_sharing
        return {_PATHWAYS: _quota(pools, dict.fromkeys(nodes, 0)) | {"cpu": cpus}} | own

    shares = {pool.name: teams.shares_of(spec, pool) for pool in pools if spec.gke.teams}
    cluster_queues = [
        ClusterQueue(
            name=f"{team.name}.{name}",
            namespace=team.name,
            is_team=True,
            quotas=quotas(
                {pool: each[team.name] for pool, each in shares.items()}, len(spec.gke.teams)
            ),
        )
        for team in spec.gke.teams
    ]
    if not cluster_queues:
        whole = quotas({pool.name: pool.max_nodes for pool in pools}, 1)
        cluster_queues = [ClusterQueue(name, "default", is_team=False, quotas=whole)]
    seconds = first.max_run_seconds if scheduling.is_queued(first) else None
    return Queue(name, flavors, cluster_queues, scheduling.resource_of(first), seconds)


def _own_flavor(site: Site, pool: Pool) -> Flavor:
    labels, tolerations = scheduling.selector(site, pool), scheduling.tolerations(site, pool)
    by_topology = is_placed_by_topology(site.spec, pool)
    name = _topology_flavor(site, pool, _digest(labels, tolerations)) if by_topology else pool.name
    return Flavor(name, labels, tolerations, by_topology, [pool])


def _topology_flavor(site: Site, pool: Pool, digest: str) -> str:
    """A flavor with a topology cannot be changed, so other labels or taints need another name."""
    name, first = f"topology flavor of {pool.name}", f"{pool.name}.topology"

    def from_files() -> Pin | None:
        for each in as_built.earlier_documents(site, "files/queues.yaml") or ():
            if (field(each, "kind"), field(each, "metadata.name")) == ("ResourceFlavor", first):
                fixed = field(each, "spec.nodeLabels"), field(each, "spec.tolerations") or []
                return Pin(first, _digest(*fixed))
        return None

    pin = as_built.recall(site, name, from_files) or Pin(first, digest)
    if pin.chosen_for != digest:
        pin = Pin(f"{first}-{digest}", digest)
    return as_built.record(site, name, pin)


def _digest(labels: object, tolerations: object) -> str:
    text = json.dumps([labels, tolerations], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _fallback_flavors(site: Site) -> list[Flavor]:
    """Kueue picks the hardware, so that a job never mixes two. The class then picks the pool.

    A pool outside the class has a flavor to itself. So has one whose hardware label would also
    select a pool that has left the fallback.
    """
    spec = site.spec
    left = [pool for pool in spec.pools.values() if not scheduling.in_fallback(spec, pool)]
    ambiguous = {None, *(scheduling.class_hardware(site, pool) for pool in left)}
    alike: dict[str, list[Pool]] = {}
    for pool in scheduling.fallback_pools(spec):
        hardware = scheduling.class_hardware(site, pool)
        name = pool.name if hardware in ambiguous else f"{FALLBACK}.{hardware}"
        alike.setdefault(name, []).append(pool)
    return [
        _own_flavor(site, pools[0]) if name == pools[0].name else _class_flavor(site, name, pools)
        for name, pools in alike.items()
    ]


def _class_flavor(site: Site, name: str, pools: list[Pool]) -> Flavor:
    labels = scheduling.selector(site, pools[0])
    del labels[POOL_LABEL]
    tolerations = (each for pool in pools for each in scheduling.tolerations(site, pool))
    distinct = {(each["key"], each["effect"]): each for each in tolerations}
    return Flavor(name, labels, [*distinct.values()], by_topology=False, pools=pools)


def _quota(pools: list[Pool], nodes: dict[str, int]) -> QueueQuota:
    """`nodes` maps each pool's name to its node count."""
    quota: QueueQuota = {}
    if resource := scheduling.resource_of(pools[0]):
        quota[resource] = sum(nodes[p.name] * p.machine.devices for p in pools if p.machine)
    cpus = sum(_cpus(pool, nodes[pool.name]) for pool in pools)
    quota |= {"cpu": cpus, "memory": _ANY_BYTES, "ephemeral-storage": _ANY_BYTES}
    if facts_of(pools[0].machine).hugepages_2m:
        quota["hugepages-2Mi"] = _ANY_BYTES
    return quota


def _cpus(pool: Pool, nodes: int) -> int:
    each = pool.machine.vcpus if pool.machine else series.vcpus(pool.machine_type)
    if each and pool.threads_per_core == 1:
        each //= 2
    return each * nodes if each else _ANY_CPUS
