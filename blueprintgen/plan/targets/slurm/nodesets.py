"""A nodeset for each pool that has nodes."""

from collections.abc import Iterator

from blueprintgen.catalog import Capacity, Fabric
from blueprintgen.cloud.instances import must_migrate
from blueprintgen.cloud.names import region_of
from blueprintgen.findings import Finding
from blueprintgen.plan.images import Boot, Script
from blueprintgen.plan.model import Site, reservation_variable
from blueprintgen.plan.networks import concat
from blueprintgen.plan.values import Expression, Variable
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec

_TAKEN_NAMES = ("controller", "default", "login")


class Nodeset(Record):
    pool: Pool
    boot: Boot
    script: Script
    dynamic_nodes: int
    capacity: dict[str, object]  # the module's settings for it
    zones: dict[str, object]  # the same; empty for the cluster's zone alone
    placement: bool
    on_host_maintenance: str
    node_conf: dict[str, int]
    extra_nics: Expression | None


def live_pools(spec: Spec) -> list[Pool]:
    """A parked pool has no nodeset, so nothing looks up its reservation, which may be gone."""
    return [pool for pool in spec.pools.values() if pool.max_nodes]


def idle_networks(site: Site) -> list[Expression]:
    """Those that only parked pools are on. They cost nothing, and the pool needs them again."""
    networks, live = site.networks, live_pools(site.spec)
    used = {vpc.id for pool in live for vpc in networks.extra_of(pool)}
    ids = [vpc.id for vpc in networks.extra if vpc.id not in used]
    fabrics = {pool.fabric for pool in live}
    ids += [rdma.id for fabric, rdma in networks.rdma.items() if fabric not in fabrics]
    return [Expression(f"$({each}.network_name)") for each in ids]


def spans_zones(spec: Spec) -> bool:
    """Parked pools count, as the DNS setting that follows from this replaces the controller."""
    return any(pool.zones != (spec.zone,) for pool in spec.pools.values())


def plan_nodeset(site: Site, pool: Pool, script: Script) -> Nodeset:
    machine = pool.machine
    node_conf = {}
    if machine and machine.sockets:  # Slurm's guess is one socket for A4, two for any A3.
        node_conf = {
            "SocketsPerBoard": machine.sockets,
            "CoresPerSocket": machine.vcpus // machine.sockets // machine.threads_per_core,
            "ThreadsPerCore": pool.threads_per_core or machine.threads_per_core,
        }
    return Nodeset(
        pool=pool,
        boot=site.images.boots[pool.name],
        script=script,
        dynamic_nodes=pool.max_nodes - pool.nodes,
        capacity=_capacity(site.spec, pool),
        zones=_zones(site.spec, pool),
        placement=_wants_placement(pool),
        on_host_maintenance="MIGRATE" if _migrates(pool) else "TERMINATE",
        node_conf=node_conf,
        extra_nics=concat(site.networks.extra_nics(pool)),
    )


def reservation(pool: Pool) -> Variable | None:
    """None also for a shared future reservation, whose path gcluster cannot look up."""
    named = pool.reservation
    if not pool.capacity.reserved:
        return None
    if named and named.project and pool.capacity is Capacity.FUTURE_RESERVATION:
        return None
    return reservation_variable(pool, named.path if named else None)


def faults(spec: Spec) -> Iterator[Finding]:
    names: dict[str, str] = {}
    for pool in spec.pools.values():
        if pool.name in _TAKEN_NAMES:
            yield pool.source.error(f"Slurm has its own use for {pool.name}", "Rename the pool.")
        if (other := names.setdefault(pool.name.replace("-", ""), pool.name)) != pool.name:
            message = f"Slurm drops hyphens, so {other} and {pool.name} are the same nodeset"
            yield pool.source.error(message, "Rename one of the pools.")
        if pool.zones != (spec.zone,):
            yield from _zone_faults(spec, pool)


def _zone_faults(spec: Spec, pool: Pool) -> Iterator[Finding]:
    source = pool.source / "zones"
    if outside := [zone for zone in pool.zones if region_of(zone) != spec.region]:
        message = f"{outside[0]} is outside {spec.region}, where the cluster's subnet is"
        yield source.error(message, f"Use zones of {spec.region}.")
    elif pool.fabric is not Fabric.NONE:
        message = f"the fabric of {pool.machine_type} is built in the cluster's zone"
        yield source.error(message, "Remove `zones`, or set `zone`.", "spec-unsupported")
    elif pool.capacity.reserved or pool.capacity.flex:
        message = f"Slurm takes {pool.capacity} machines from the cluster's zone only"
        remedy = "Remove `zones`, or set capacity to spot or on-demand."
        yield source.error(message, remedy, "spec-unsupported")


def _zones(spec: Spec, pool: Pool) -> dict[str, object]:
    """The module adds its `zone` to its `zones`."""
    first = spec.zone if spec.zone in pool.zones else pool.zones[0]
    settings: dict[str, object] = {} if first == spec.zone else {"zone": first}
    if others := [zone for zone in pool.zones if zone != first]:
        settings["zones"] = others
    return settings


def _wants_placement(pool: Pool) -> bool:
    """RoCE is already dense. The module takes no policy with flex-start or future reservations."""
    if pool.placement is not None:
        return pool.placement
    if pool.machine and pool.machine.domain_nodes:
        return True
    refused = pool.capacity.flex or pool.capacity is Capacity.FUTURE_RESERVATION
    return pool.fabric in (Fabric.TCPX, Fabric.TCPXO) and not refused


def _migrates(pool: Pool) -> bool:
    return must_migrate(pool.machine_type) and pool.capacity is not Capacity.SPOT


def _capacity(spec: Spec, pool: Pool) -> dict[str, object]:
    variable, named = reservation(pool), pool.reservation
    if pool.capacity is Capacity.RESERVATION and variable:
        return {"reservation_name": variable.ref}
    if variable:
        return {"future_reservation": variable.ref}
    if named:
        path = f"projects/{named.project}/zones/{spec.zone}/futureReservations/{named.name}"
        return {"future_reservation": path}
    if pool.capacity.flex:
        return {"dws_flex": {"enabled": True, "max_run_duration": pool.max_run_seconds}}
    return {"enable_spot_vm": True} if pool.capacity is Capacity.SPOT else {}
