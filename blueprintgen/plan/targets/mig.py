"""Managed instance groups: one for each pool, or for each NVLink domain of it."""

from collections.abc import Iterator

from blueprintgen import catalog
from blueprintgen.cloud import instances
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.access import LoginGrant, access_steps
from blueprintgen.plan.images import image_grant
from blueprintgen.plan.model import Site, Workload
from blueprintgen.plan.networks import concat
from blueprintgen.plan.targets import compute
from blueprintgen.plan.targets.compute import RESERVATION_BOUND, Fleet
from blueprintgen.plan.values import Expression, Step
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec

_CREATOR = "`PROJECT_NUMBER@cloudservices.gserviceaccount.com` of the cluster's project"


class Groups(Record):
    fleet: Fleet
    autoscaled: bool
    queued: bool  # its VMs are created by a resize request
    repairs: bool
    workload_policy: dict[str, str] | None
    attaches_gpus: bool
    dual_stack: bool
    extra_nics: Expression | None


class MigPlan(Record):
    pools: list[Groups]
    access: list[LoginGrant]


def plan(site: Site) -> Workload[MigPlan]:
    spec = site.spec
    fleets = [compute.plan_fleet(site, pool, "group") for pool in spec.pools.values()]
    cluster = [_groups(site, fleet) for fleet in fleets]
    refuse_any([*(f for each in cluster for f in _faults(each)), *compute.faults(spec, fleets)])
    return Workload(
        cluster=MigPlan(cluster, compute.access(site, fleets)),
        files=compute.files(spec, fleets),
        accounts=(site.images.node_account,),
        variables=tuple(fleet.reservation for fleet in fleets if fleet.reservation),
        first_run=tuple(step for each in cluster for step in _first_run(spec, each)),
        manual_steps=(
            *access_steps(spec, [site.images.node_account]),
            *compute.manual_steps(fleets),
            *_manual_steps(spec, cluster),
        ),
        shared_vpc_grants=(
            f"`roles/compute.networkUser` on the subnet, for {_CREATOR}, "
            "which creates a group's VMs",
        ),
    )


def _groups(site: Site, fleet: Fleet) -> Groups:
    pool, machine = fleet.pool, fleet.pool.machine
    # The API's own bulk mode is for TPUs only, so GPUs get all or nothing from a resize request.
    queued = pool.bulk or pool.capacity.flex
    return Groups(
        fleet=fleet,
        autoscaled=pool.max_nodes > pool.nodes,
        queued=queued,
        # Google's guides turn repairs off for dense machines, except in NVLink domains.
        repairs=not queued and (not compute.is_dense(pool) or _has_domains(pool)),
        workload_policy=_workload_policy(fleet),
        attaches_gpus=bool(machine and catalog.accelerator(machine.accelerator).attach),
        dual_stack=site.networks.host.dual_stack and pool.nics.host > 1,
        extra_nics=concat(site.networks.extra_nics(pool)),
    )


def _has_domains(pool: Pool) -> bool:
    return bool(pool.machine and pool.machine.domain_nodes)


def _workload_policy(fleet: Fleet) -> dict[str, str] | None:
    pool, policy = fleet.pool, {"type": "HIGH_THROUGHPUT"}
    if pool.machine and pool.machine.domain_topology:
        return policy | {"accelerator_topology": pool.machine.domain_topology}
    if pool.placement is False:
        return None
    if not compute.is_dense(pool) or (pool.reservation and pool.reservation.block):
        return None
    allowed = pool.fabric.rdma or fleet.provisioning_model in ("SPOT", RESERVATION_BOUND)
    return policy if allowed else None


def _faults(groups: Groups) -> Iterator[Finding]:
    fleet, pool = groups.fleet, groups.fleet.pool
    if groups.autoscaled and (refused := _why_not_autoscaled(groups)):
        yield (pool.source / "max_nodes").error(*refused, "spec-unsupported")
    if pool.placement and not groups.workload_policy:
        message = f"Google has no workload policy for a group of these {pool.machine_type} VMs"
        yield (pool.source / "placement").error(message, "Remove it.", "spec-unsupported")
    if pool.bulk and (refused := _why_not_bulk(fleet)):
        yield (pool.source / "bulk").error(*refused, "spec-unsupported")
    if pool.reservation and pool.reservation.sub_block and len(fleet.batches) > 1:
        message = f"a sub-block is one NVLink domain, and {pool.name} has {len(fleet.batches)}"
        remedy = "Name the block, or give each sub-block a pool of its own."
        yield (pool.source / "reservation").error(message, remedy)
    placed = groups.workload_policy is not None
    most = instances.MOST_WITH_WORKLOAD_POLICY if placed else instances.MOST_IN_ZONAL_GROUP
    if pool.max_nodes > most and not _has_domains(pool):
        message = f"a group of {pool.machine_type} holds at most {most} VMs"
        place = pool.source / ("max_nodes" if groups.autoscaled else "nodes")
        yield place.error(message, "Spread them over several pools.")


def _why_not_autoscaled(groups: Groups) -> tuple[str, str] | None:
    pool, elsewhere = groups.fleet.pool, "Give only `nodes`, or use the slurm or gke target."
    if groups.queued:
        return "Google allows no autoscaler beside flex-start or `bulk`", elsewhere
    if _has_domains(pool):
        return "an autoscaler cannot add NVLink domains, as each is a group of its own", elsewhere
    if not groups.repairs:
        return f"an autoscaler needs repairs, and {pool.machine_type} may have none", elsewhere
    if not pool.nodes:
        message = "the autoscaler follows the VMs' CPU load, so it cannot start from none"
        return message, "Set nodes to 1 or more, or use the slurm or gke target."
    return None


def _why_not_bulk(fleet: Fleet) -> tuple[str, str] | None:
    pool = fleet.pool
    message = f"Google cannot create {pool.capacity} {pool.machine_type} VMs all at once"
    if _has_domains(pool):
        return message, "Remove `bulk`: each group has its whole NVLink domain set aside."
    if pool.capacity.flex or fleet.provisioning_model == RESERVATION_BOUND:
        return None
    if not pool.machine:
        return message, "Remove `bulk`."
    able = "flex-start or reservation" if compute.can_be_bound(pool) else "flex-start"
    return message, f"Remove `bulk`, or set capacity to {able}."


def _group_commands(spec: Spec, groups: Groups, action: str, *flags: str) -> tuple[str, ...]:
    """A gcloud command for each group. The module adds a suffix to a queued group's name."""
    suffix = "-queued" if groups.queued else ""
    names = (batch.name + suffix for batch in groups.fleet.batches)
    words = ("instance-groups", "managed", *action.split())
    return tuple(compute.gcloud(spec, *words, name, *flags) for name in names)


def _first_run(spec: Spec, groups: Groups) -> Iterator[Step]:
    name = groups.fleet.pool.name
    if groups.queued:
        text = f"The pool `{name}` has no VM until its request has `SUCCEEDED`."
        yield Step(text, _group_commands(spec, groups, "resize-requests list"))
    text = f"A deployment does not wait for VMs. List those of `{name}`, with any errors."
    yield Step(text, _group_commands(spec, groups, "list-instances"))
    yield from compute.first_run(spec, groups.fleet, "FIRST_VM")


def _manual_steps(spec: Spec, cluster: list[Groups]) -> Iterator[Step]:
    yield from image_grant(spec, _CREATOR)
    for groups in cluster:
        name = groups.fleet.pool.name
        if groups.queued:
            yield Step(
                f"Each deployment asks for the VMs that `{name}` lacks, expired ones too, and "
                "changes none that it has. To shrink it, lower `nodes` and delete VMs yourself.",
                _group_commands(spec, groups, "delete-instances", "--instances=VM"),
            )
            yield Step(
                "A lower `nodes` does not withdraw a request that still waits. Cancel it.",
                _group_commands(
                    spec, groups, "resize-requests cancel", "--resize-requests=REQUEST"
                ),
            )
            yield Step(
                f"Google updates no VM of `{name}`, and an update that changes the start-up script "
                "deletes the old one's files. Replace those VMs before they next boot."
            )
            continue
        flags = ("--all-instances", "--most-disruptive-allowed-action=refresh")
        yield Step(
            f"An update leaves the running VMs of `{name}` as they are. If it changed their "
            "start-up script, hand them the new one before they next boot. For a new image or "
            "machine, put `replace` for `refresh`.",
            _group_commands(spec, groups, "update-instances", *flags),
        )
