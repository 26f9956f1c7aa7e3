"""What plain VMs and instance groups share: a pool's modules, provisioning and SSH access."""

import shlex
from collections.abc import Iterator

from blueprintgen.catalog import Capacity, Fabric
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import instances
from blueprintgen.findings import Finding
from blueprintgen.plan.access import (
    LoginGrant,
    Reach,
    plan_access,
    who_may_log_in,
    with_writable_storage,
)
from blueprintgen.plan.firewall import management_tag
from blueprintgen.plan.images import Boot, node_files, script, vm_names
from blueprintgen.plan.model import Site, reservation_variable
from blueprintgen.plan.security import account_name
from blueprintgen.plan.values import Expression, File, Stage, Step, Variable
from blueprintgen.records import Record, replace
from blueprintgen.spec.model import Pool, Spec

RESERVATION_BOUND = "RESERVATION_BOUND"
_MODELS = {Capacity.SPOT: "SPOT", Capacity.FLEX_START: "FLEX_START"}


class Batch(Record):
    """The VMs of one module: a whole pool, or one NVLink domain of it."""

    id: str
    name: str  # the prefix of its VMs' names
    size: int


class Fleet(Record):
    """The VMs of one pool."""

    pool: Pool
    boot: Boot
    mounts: list[Expression]  # runners, to go before those of `boot`
    batches: list[Batch]
    provisioning_model: str
    reservation: Variable | None
    on_host_maintenance: str


def plan_fleet(site: Site, pool: Pool, id_suffix: str) -> Fleet:
    spec = site.spec
    batches = [
        Batch(_module_id(spec, prefix, id_suffix), prefix, len(names))
        for prefix, names in vm_names(spec, pool).items()
    ]
    named = pool.reservation.path if pool.reservation else None
    boot = site.images.boots[pool.name]
    startup = with_writable_storage(spec, boot.software.boot)
    software = replace(boot.software, boot=startup)
    return Fleet(
        pool=pool,
        boot=replace(boot, software=software, script=script(boot.script.id, startup)),
        mounts=list(_mount_runners(site)),
        batches=batches,
        provisioning_model=_provisioning_model(pool),
        reservation=reservation_variable(pool, named) if pool.capacity.reserved else None,
        on_host_maintenance="MIGRATE" if _migrates(pool) else "TERMINATE",
    )


def files(spec: Spec, fleets: list[Fleet]) -> tuple[File, ...]:
    return tuple(node_files(spec, (file for each in fleets for file in each.boot.software.files)))


def access(site: Site, fleets: list[Fleet]) -> list[LoginGrant]:
    spec, accounts = site.spec, [site.images.node_account]
    prefixes = [f"{spec.name}-{fleet.pool.name}-" for fleet in fleets]
    reach = Reach(accounts, None)
    if spec.network.isolate_management:  # The way in is a VM that the user creates.
        prefixes.append(f"{spec.name}-bastion")
    elif spec.target == TargetId.VM:
        batches = [batch for fleet in fleets for batch in fleet.batches]
        names = [f"{batch.name}-{index}" for batch in batches for index in range(batch.size)]
        reach = Reach(accounts, names, [Expression(f"$({b.id}.internal_ip)") for b in batches])
    return plan_access(spec, prefixes, users=reach, admins=reach)


def is_dense(pool: Pool) -> bool:
    """Whether Google can supply its machines side by side, in blocks."""
    return bool(pool.fabric is not Fabric.NONE and pool.machine and pool.machine.workload_policies)


def can_be_bound(pool: Pool) -> bool:
    """Whether Google offers its machines as RESERVATION_BOUND."""
    return pool.fabric is not Fabric.NONE


def _module_id(spec: Spec, prefix: str, suffix: str) -> str:
    return f"{prefix.removeprefix(f'{spec.name}-').replace('-', '_')}_{suffix}"


def _migrates(pool: Pool) -> bool:
    if pool.machine or pool.capacity is Capacity.SPOT or pool.placement:
        return False
    return not instances.cannot_migrate(pool.machine_type)


def _provisioning_model(pool: Pool) -> str:
    """A machine may have standard or bound reservations, so this can guess: see `manual_steps`."""
    if pool.capacity.reserved and can_be_bound(pool):
        has_blocks = pool.reservation is not None and pool.reservation.block is not None
        return RESERVATION_BOUND if pool.fabric.rdma or has_blocks or pool.bulk else "STANDARD"
    return _MODELS.get(pool.capacity, "STANDARD")


def _mount_runners(site: Site) -> Iterator[Expression]:
    for volume in site.storage.volumes:
        if volume.store.client.download:
            yield Expression(f"$({volume.id}.network_storage.client_install_runner)")
        yield Expression(f"$({volume.id}.network_storage.mount_runner)")


def faults(spec: Spec, fleets: list[Fleet]) -> Iterator[Finding]:
    owners: dict[str, str] = {}
    for fleet in fleets:
        pool = fleet.pool
        for batch in fleet.batches:
            if (other := owners.setdefault(batch.id, pool.name)) != pool.name:
                message = f"the VMs of {other} and {pool.name} would both be named {batch.name}"
                yield pool.source.error(message, "Rename one of the pools.")
    yield from _mount_clashes(spec)


def _mount_clashes(spec: Spec) -> Iterator[Finding]:
    scripts: dict[str, str] = {}
    for store in spec.storage.values():
        if (other := scripts.setdefault(store.mount.replace("/", "_"), store.mount)) != store.mount:
            message = f"the Toolkit gives the scripts that mount {other} and {store.mount} one name"
            yield (store.source / "mount").error(message, "Change one of the mounts.")


def gcloud(spec: Spec, *words: str) -> str:
    place = ("--zone", spec.zone, "--project", spec.project or "PROJECT_ID")
    return shlex.join(("gcloud", "compute", *words, *place))


def first_run(spec: Spec, fleet: Fleet, first_vm: str) -> Iterator[Step]:
    if spec.network.isolate_management:
        yield from _through_bastion(spec, fleet, first_vm)
        return
    ssh = gcloud(spec, "ssh", first_vm, "--tunnel-through-iap", "--ssh-flag=-A")
    yield Step(
        f"Log in to the pool `{fleet.pool.name}`. "
        f"{who_may_log_in(spec, account_name(spec, 'node'))} "
        "A VM is ready once `/run/blueprintgen-ready` exists.",
        (ssh,),
    )
    if test := fleet.boot.software.nccl_test:
        yield Step(f"{test.where}, run NCCL's all-reduce.", (test.command,))


def _through_bastion(spec: Spec, fleet: Fleet, first_vm: str) -> Iterator[Step]:
    """The NCCL test is left out: it starts its ranks over SSH, which the VMs deny each other."""
    name, bastion = management_tag(spec), f"{spec.name}-bastion"
    flags = ("--subnet", name, "--tags", name, "--no-address")
    yield Step(
        f"The pool `{fleet.pool.name}` admits SSH only from the management subnet. Create a VM "
        f"there, log in to it, and from there run `ssh {first_vm}`. "
        "`sudo bash /opt/blueprintgen/node.sh --self-test` then tests that VM.",
        (
            gcloud(spec, "instances", "create", bastion, *flags),
            gcloud(spec, "ssh", bastion, "--tunnel-through-iap", "--ssh-flag=-A"),
        ),
    )


def manual_steps(fleets: list[Fleet]) -> Iterator[Step]:
    for fleet in fleets:
        if (
            fleet.reservation
            and can_be_bound(fleet.pool)
            and fleet.provisioning_model == "STANDARD"
        ):
            override = f"{fleet.batches[0].id}: {{provisioning_model: {RESERVATION_BOUND}}}"
            yield Step(
                f"The pool `{fleet.pool.name}` is set up for a standard reservation. For one of "
                "capacity blocks or in calendar mode, put this in the spec before you deploy: "
                f"`overrides: {{{override}}}`.",
                stage=Stage.BEFORE,
            )
        if _has_partial_domain(fleet.pool):
            yield Step(
                f"The last NVLink domain of `{fleet.pool.name}` is not full. Google sets all of it "
                "aside even so. After adding VMs to it, run `sudo google_metadata_script_runner "
                "startup` on its older VMs, so that IMEX learns of the new ones."
            )


def _has_partial_domain(pool: Pool) -> bool:
    size = pool.machine.domain_nodes if pool.machine else None
    return bool(size and pool.nodes % size)
