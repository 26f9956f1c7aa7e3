"""Slurm: a nodeset for each pool, partitions, login nodes and a controller."""

from collections.abc import Iterator
from ipaddress import IPv4Address

from blueprintgen.catalog import Capacity
from blueprintgen.findings import Finding, refuse_any, warning
from blueprintgen.plan import firewall, security
from blueprintgen.plan.access import (
    LoginGrant,
    Reach,
    access_steps,
    plan_access,
    with_writable_storage,
)
from blueprintgen.plan.additions import extended
from blueprintgen.plan.images import NODE_ROLES, Boot, Script, node_file, node_files, script
from blueprintgen.plan.model import Site, Workload
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.runners import Startup
from blueprintgen.plan.site_software import NO_SITE_SOFTWARE, SiteSoftware, site_software
from blueprintgen.plan.software import INSTALL_SECONDS, Scheduler, combined, plan_control
from blueprintgen.plan.targets.slurm import accounts, control, dashboard, health, nodesets, steps
from blueprintgen.plan.targets.slurm.checks import check_settings
from blueprintgen.plan.targets.slurm.conf import SlurmConf, plan_conf
from blueprintgen.plan.targets.slurm.control import ControlMachine
from blueprintgen.plan.targets.slurm.nodesets import Nodeset
from blueprintgen.plan.targets.slurm.partitions import (
    PartitionModule,
    partition_faults,
    plan_partitions,
)
from blueprintgen.plan.values import Account, Expression, Step, staged
from blueprintgen.records import Record, replace
from blueprintgen.spec.model import Spec
from blueprintgen.spec.mounts import is_inside
from blueprintgen.spec.site import CONTROLLER, LOGIN

# It takes new nodes, and Slurm drains one that runs a job before it has fetched a new prolog.
USERS_APART = NewDefault(
    "users-apart", 1, "private folders on Slurm's nodes, and SSH to them only with a job"
)
_JOB_HOOK, _JOB_FOLDERS = "job-hook.sh", "slurm/job-folders.sh"
_CONTROLLER_ROLES = ("compute.instanceAdmin.v1", *NODE_ROLES)
_CONTROLLER_EXPORTS = ("/home", "/opt/apps")  # unless other storage is mounted there


class SlurmPlan(Record):
    nodesets: tuple[Nodeset, ...]
    partitions: list[PartitionModule]
    controller: ControlMachine
    login: ControlMachine
    controller_uses: list[str]
    login_uses: list[str]
    control_boot: Boot  # the main pool's, for its image and disk
    control_shielding: dict[str, bool] | None
    control_script: Script
    login_script: Script | None  # None when it is the same as the controller's
    control_timeout: int | None  # for both scripts, when they have the spec's software or accounts
    static_ips: list[IPv4Address]  # set only with a backup controller
    reserves_address: bool  # for a single controller
    database_name: str  # of the Cloud SQL instance, if there is one
    regional_secret: bool  # for the accounting database's password
    health_check: dict[str, object]  # of two controllers
    takes_snapshots: bool
    global_dns: bool
    idle_networks: list[Expression]
    widgets: list[str]  # of the dashboard
    management_subnet: Expression | None
    management_tag: str
    scheduler: Scheduler
    conf: SlurmConf
    tolerated: tuple[str, ...]  # rules whose faults a stored cluster is only warned of
    prolog: list[dict[str, str]]
    epilog: list[dict[str, str]]
    task_hooks: list[dict[str, str]]
    access: list[LoginGrant]


def plan(site: Site) -> Workload[SlurmPlan]:
    spec, boots, control_boot = site.spec, site.images.boots, site.images.control
    assert control_boot
    refuse_any([*nodesets.faults(spec), *control.faults(spec), *partition_faults(spec)])
    controller, login = control.machines(spec)
    apart = site.pins.adopts(USERS_APART)
    pools = nodesets.live_pools(spec)
    node_startups = [_node_startup(spec, boots[pool.name], apart=apart) for pool in pools]
    extras = _control_software(spec, control_boot)
    control_startup, login_startup = (_control_startup(spec, e, apart=apart) for e in extras)
    is_slow = spec.slurm.accounts or not all(each.is_empty for each in extras)
    control_timeout = INSTALL_SECONDS if is_slow else None
    scheduler = combined([b.software.scheduler for b in boots.values() if b.software.scheduler])
    hooks = [_JOB_HOOK] if apart or scheduler.hook else []
    task_hooks = [_JOB_FOLDERS] if apart else []
    partitions = plan_partitions(site)
    checks = health.plan_health(site, scheduler, has_hook=bool(hooks))
    conf = plan_conf(spec, scheduler, partitions, checks, contain=apart)
    checked = check_settings(site, conf, partitions)
    live = [partition for partition in partitions if partition.nodesets]
    controller_account, node_account = _controller_account(spec), site.images.node_account
    network = [] if spec.network.isolate_management else [site.networks.host.id]
    volumes = [volume.id for volume in site.storage.volumes]
    database = ["accounting"] if spec.slurm.has_database else []
    members = [*(["login"] if spec.slurm.logins else []), *(partition.id for partition in live)]
    startups = (control_startup, login_startup, *node_startups)
    used = (runner.file for startup in startups for runner in startup.runners if runner.file)
    same_script = login_startup == control_startup
    cluster = SlurmPlan(
        partitions=live,
        nodesets=tuple(
            nodesets.plan_nodeset(site, pool, script(boots[pool.name].script.id, startup))
            for pool, startup in zip(pools, node_startups, strict=True)
        ),
        controller=controller,
        login=login,
        controller_uses=[*network, controller_account.id, *members, *volumes, *database],
        login_uses=[*network, node_account.id],
        control_boot=control_boot,
        control_shielding=security.shielding(
            spec, None, secure_boot=control_boot.software.is_signed
        ),
        control_script=script("control_script", control_startup),
        login_script=None if same_script else script("login_script", login_startup),
        control_timeout=control_timeout,
        static_ips=control.pair_addresses(site),
        reserves_address=control.reserves_address(site),
        database_name=control.database_name(spec),
        regional_secret=control.has_regional_secret(site),
        health_check=control.health_check(spec, control_timeout),
        takes_snapshots=control.takes_snapshots(spec),
        idle_networks=nodesets.idle_networks(site),
        global_dns=nodesets.spans_zones(spec),
        widgets=dashboard.widgets(spec.name) if scheduler.has_gpu_metrics else [],
        management_subnet=control.management_subnet(site),
        management_tag=firewall.management_tag(spec),
        scheduler=scheduler,
        conf=conf,
        tolerated=checked.tolerated,
        prolog=[*map(_hook, (*hooks, *checks.prolog))],
        epilog=[*map(_hook, (*hooks, *checks.epilog))],
        task_hooks=[*map(_hook, task_hooks)],
        access=_access(spec, controller_account, node_account),
    )
    return Workload(
        cluster=cluster,
        accounts=(controller_account, node_account),
        act_as=(security.ActAs(controller_account, node_account),),
        variables=tuple(filter(None, map(nodesets.reservation, pools))),
        files=(*node_files(spec, (*used, *hooks, *task_hooks, *checks.epilog)), conf.template),
        first_run=(
            *steps.first_run(site),
            *health.acceptance_steps(spec),
            *steps.after_tests(spec),
        ),
        manual_steps=(
            *access_steps(spec, (node_account, controller_account)),
            *health.steps(spec, checks),
            *_manual_steps(site, apart=apart),
        ),
        shared_vpc_grants=(
            f"`roles/compute.networkUser` on the subnet, for the service account "
            f"`{security.account_name(spec, 'controller')}`, which creates the nodes",
        ),
        settled=(
            (("slurm", "controller_machine_type"), control.controller_for_room(site)),
            (("slurm", "login_machine_type"), login.type),
        ),
        warnings=(*_nested_mounts(spec), *checked.warnings, *control.warnings(site)),
    )


def _node_startup(spec: Spec, boot: Boot, *, apart: bool) -> Startup:
    startup = boot.software.boot
    if not apart:
        return startup
    return _with_job_ssh(spec, extended(startup, files=("slurm/users.sh", _JOB_FOLDERS)))


def _with_job_ssh(spec: Spec, startup: Startup) -> Startup:
    return extended(startup, step="slurm/job-ssh.sh", settings={"CLUSTER": spec.name})


def _control_software(spec: Spec, boot: Boot) -> list[SiteSoftware]:
    """What the controller and the login VMs need beyond their image."""
    in_image = boot.software.build.site if boot.software.build else NO_SITE_SOFTWARE
    controller, login = (site_software(spec, name) for name in (CONTROLLER, LOGIN))
    if not spec.slurm.logins:  # The controller is both.
        scripts = tuple(s for s in spec.scripts if s in controller.scripts + login.scripts)
        needs_ansible = controller.needs_ansible or login.needs_ansible
        controller = login = replace(controller, scripts=scripts, needs_ansible=needs_ansible)
    return [controller.without(in_image), login.without(in_image)]


def _control_startup(spec: Spec, software: SiteSoftware, *, apart: bool) -> Startup:
    startup = plan_control(software)
    if apart:
        startup = _with_job_ssh(spec, startup)
    startup = extended(startup, step="slurm/controller.sh", files=("slurm/accounts.py",))
    return with_writable_storage(spec, startup)


def _hook(file: str) -> dict[str, str]:
    return {"filename": file.rpartition("/")[2], "source": staged(node_file(file))}


def _access(spec: Spec, controller: Account, node: Account) -> list[LoginGrant]:
    """Users cannot act as the controller's account, so it knows them and does not admit them."""
    nodes = (f"{spec.name}-{name.replace('-', '')}-" for name in spec.pools)
    prefixes = [f"{spec.name}-controller", f"{spec.name}-login-", *nodes]
    names = control.login_names(spec)
    created = [Expression("$(controller.slurm_login_instances)")]
    everything = Reach(
        (node, controller),
        # An instance group creates the two controllers.
        None if spec.slurm.backup_controller else sorted({control.controller_name(spec), *names}),
        [Expression("$(controller.slurm_controller_instance)"), *created],
    )
    logins = Reach((node,), names, created) if spec.slurm.logins else everything
    return plan_access(spec, prefixes, users=logins, admins=everything)


def _manual_steps(site: Site, *, apart: bool) -> Iterator[Step]:
    spec = site.spec
    yield from steps.grants(spec)
    yield from steps.reserved_addresses(site)
    yield from steps.parked(spec)
    yield from accounts.steps(spec.slurm)
    if apart:
        yield steps.users_apart()
    keeps_address = control.FIXED_ADDRESS.name not in site.pins.postponed
    yield from steps.rollout(site, keeps_address=keeps_address)
    yield from steps.restore(spec)


def _nested_mounts(spec: Spec) -> Iterator[Finding]:
    """Slurm's set-up script makes every mount point first, and then mounts them all at once."""
    mounts = [*_CONTROLLER_EXPORTS, *(store.mount for store in spec.storage.values())]
    for store in spec.storage.values():
        if outer := next((each for each in mounts if is_inside(store.mount, each)), None):
            message = (
                f"Slurm mounts {outer} and {store.mount} at the same time, "
                f"so {store.name} may be hidden, or keep a node from starting"
            )
            remedy = f"Mount it outside {outer}, and link to it from there."
            yield warning("spec-unsupported", (store.source / "mount").at, message, remedy)


def _controller_account(spec: Spec) -> Account:
    waits = any(pool.capacity is Capacity.FUTURE_RESERVATION for pool in spec.pools.values())
    extra = ("compute.futureReservationViewer",) if waits else ()
    return security.account(spec, "controller", (*_CONTROLLER_ROLES, *extra), uses_buckets=True)
