"""Plain VMs: a `vm-instance` module for each pool, or for each NVLink domain of it."""

from collections.abc import Iterator

from blueprintgen.catalog import Capacity, Fabric
from blueprintgen.cloud import instances
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.access import LoginGrant, access_steps
from blueprintgen.plan.model import Site, Workload
from blueprintgen.plan.networks import concat
from blueprintgen.plan.targets import compute
from blueprintgen.plan.targets.compute import Fleet
from blueprintgen.plan.values import Expression, Step
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool

_EXTERNAL_ADDRESS = "{nat_ip = null, public_ptr_domain_name = null, network_tier = null}"


class Vms(Record):
    fleet: Fleet
    nics: Expression | None  # None for a single NIC, which the module makes from its `use`
    placement: dict[str, str] | None
    local_ssds: int
    restarts: bool


class VmPlan(Record):
    pools: list[Vms]
    access: list[LoginGrant]


def plan(site: Site) -> Workload[VmPlan]:
    spec = site.spec
    fleets = [compute.plan_fleet(site, pool, "vms") for pool in spec.pools.values()]
    own_faults = (fault for pool in spec.pools.values() for fault in _faults(pool))
    refuse_any([*own_faults, *compute.faults(site.spec, fleets)])
    logins = (compute.first_run(spec, fleet, f"{fleet.batches[0].name}-0") for fleet in fleets)
    return Workload(
        cluster=VmPlan([_vms(site, fleet) for fleet in fleets], compute.access(site, fleets)),
        files=compute.files(spec, fleets),
        accounts=(site.images.node_account,),
        variables=tuple(fleet.reservation for fleet in fleets if fleet.reservation),
        first_run=tuple(step for steps in logins for step in steps),
        manual_steps=(
            *access_steps(spec, [site.images.node_account]),
            *compute.manual_steps(fleets),
            *_manual_steps(fleets),
        ),
    )


def _faults(pool: Pool) -> Iterator[Finding]:
    if pool.max_nodes > pool.nodes:
        remedy = "Give only `nodes`, or use the mig, slurm or gke target."
        message = f"nothing scales plain VMs from {pool.nodes} to {pool.max_nodes}"
        yield (pool.source / "max_nodes").error(message, remedy, "spec-unsupported")
    if pool.reservation and pool.reservation.block:
        message = "the Toolkit's vm-instance module cannot take a block of a reservation"
        remedy = "Name the whole reservation, or use the mig, slurm or gke target."
        yield (pool.source / "reservation").error(message, remedy, "spec-unsupported")


def _vms(site: Site, fleet: Fleet) -> Vms:
    pool = fleet.pool
    extra = site.networks.extra_nics(pool)
    return Vms(
        fleet=fleet,
        nics=concat([_first_nic(site, pool), *extra]) if extra else None,
        placement=_placement(pool),
        local_ssds=_local_ssds(pool),
        restarts=pool.capacity is not Capacity.SPOT,
    )


def _first_nic(site: Site, pool: Pool) -> str:
    """NIC 0 as a Terraform list. Only a VPC that we build has this output, with no external IP."""
    host, external = site.networks.host, site.spec.network.external_ips
    if not host.existing and not external:
        return f"{host.id}.instance_additional_networks"
    fields = {
        "subnetwork": f"{host.id}.subnetwork_self_link",
        "nic_type": f'"{pool.nics.host_type}"',
        "stack_type": '"IPV4_IPV6"' if host.dual_stack else "null",
        "access_config": f"[{_EXTERNAL_ADDRESS}]" if external else "[]",
        # The module's type has no optional field.
        **dict.fromkeys(("network", "subnetwork_project", "network_ip", "queue_count"), "null"),
        **dict.fromkeys(("ipv6_access_config", "alias_ip_range"), "[]"),
    }
    return f"[{{{', '.join(f'{key} = {value}' for key, value in fields.items())}}}]"


def _local_ssds(pool: Pool) -> int:
    """The module can declare only local SSDs of the standard size."""
    if pool.machine and not _has_other_local_ssds(pool):
        return pool.machine.local_ssd_gib // instances.LOCAL_SSD_GIB
    return 0


def _has_other_local_ssds(pool: Pool) -> bool:
    if pool.machine and pool.machine.local_ssd_each_gib != instances.LOCAL_SSD_GIB:
        return True
    return instances.has_uncounted_local_ssds(pool.machine_type)


def _placement(pool: Pool) -> dict[str, str] | None:
    """RoCE capacity is already dense, and a standard reservation brings its own policy."""
    if pool.machine and pool.machine.domain_topology:
        return {"collocation": "COLLOCATED", "gpu_topology": pool.machine.domain_topology}
    by_default = pool.fabric in (Fabric.TCPX, Fabric.TCPXO) and not pool.capacity.reserved
    wanted = by_default if pool.placement is None else pool.placement
    return {"collocation": "COLLOCATED"} if wanted else None


def _manual_steps(fleets: list[Fleet]) -> Iterator[Step]:
    for fleet in fleets:
        pool = fleet.pool
        if _has_other_local_ssds(pool):
            yield Step(
                "Read Terraform's plan before you accept an update. The blueprint cannot declare "
                f"the local SSDs of `{pool.machine_type}`, so it may offer to replace the VMs of "
                f"`{pool.name}` to be rid of them. The `mig` target does not have this fault."
            )
        if "family" in fleet.boot.image:
            yield Step(
                f"An update replaces the VMs of `{pool.name}` whenever the image family has a "
                "newer image. Give `image.name` to keep them."
            )
