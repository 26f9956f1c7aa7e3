"""The controller and the login VMs: their machines, their addresses and the state disk."""

from collections.abc import Iterator
from ipaddress import IPv4Address

from blueprintgen.catalog import find_machine
from blueprintgen.cloud.instances import cannot_migrate
from blueprintgen.findings import Finding, warning
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record
from blueprintgen.spec.layers import is_null
from blueprintgen.spec.model import Spec, arch_of, disk_type_of
from blueprintgen.spec.schema.keys import MOST_NODES
from blueprintgen.spec.schema.slurm import CONTROL_SERIES, CONTROL_VCPUS
from blueprintgen.spec.slurm import STATE_DEFAULTS

FIXED_ADDRESS = NewDefault(
    "controller-address", 1, "an address that Slurm's controller keeps when it is replaced"
)
REGIONAL_SECRET = NewDefault(
    "regional-secret", 1, "the accounting database's password in the cluster's region only"
)
# What `new` writes down: the controller's vCPUs, for up to so many nodes.
_SIZES = ((256, 8), (512, 16), (2048, 32), (2 * MOST_NODES, 64))
_SET_UP_SECONDS = 900  # what the module allows a controller for all but its scripts


class ControlMachine(Record):
    type: str
    disk_type: str
    stops_for_maintenance: bool


def machines(spec: Spec) -> list[ControlMachine]:
    """The controller and the login node boot the main pool's image, so share its architecture."""
    usual = f"{CONTROL_SERIES[spec.main.arch]}-{CONTROL_VCPUS}"
    types = (spec.slurm.controller_machine_type or usual, spec.slurm.login_machine_type or usual)
    return [*map(_machine, types)]


def controller_for_room(site: Site) -> str:
    vcpus = next(vcpus for most, vcpus in _SIZES if site.addresses.room_for <= most)
    return f"{CONTROL_SERIES[site.spec.main.arch]}-{vcpus}"


def controller_name(spec: Spec) -> str:
    """Of the VM, or of the first of two."""
    return f"{spec.name}-controller{'-0' if spec.slurm.backup_controller else ''}"


def database_name(spec: Spec) -> str:
    """Of the Cloud SQL instance. The module adds no suffix to a name that it is given."""
    return f"{spec.name}-accounting"


def login_names(spec: Spec) -> list[str]:
    """The VMs that users log in to."""
    names = [f"{spec.name}-login-{index + 1:03}" for index in range(spec.slurm.logins)]
    return names or [controller_name(spec)]


def pair_addresses(site: Site) -> list[IPv4Address]:
    """For two controllers: the last usable addresses of their subnet."""
    block = site.networks.host.subnets[-1].range
    return [block[-4], block[-3]] if site.spec.slurm.backup_controller else []


def reserves_address(site: Site) -> bool:
    """Each node stores the controller's address at its first boot."""
    is_given = site.spec.slurm.backup_controller or _is_overridden(site.spec, "static_ips")
    return not is_given and site.pins.adopts(FIXED_ADDRESS)


def has_regional_secret(site: Site) -> bool:
    """A secret's replication cannot change. With a key, our own module has always set it."""
    spec = site.spec
    needs_it = spec.slurm.has_database and not spec.security.kms_key
    return needs_it and site.pins.adopts(REGIONAL_SECRET)


def has_state_disk(spec: Spec) -> bool:
    return not spec.slurm.backup_controller and not _is_overridden(spec, "enable_backup_controller")


def takes_snapshots(spec: Spec) -> bool:
    removed = any(
        each.matches("controller") and each.key == "controller_state_disk" and is_null(each.value)
        for each in spec.overrides
    )
    return has_state_disk(spec) and not removed


def health_check(spec: Spec, script_seconds: int | None) -> dict[str, object]:
    """Autohealing must not recreate a controller whose scripts are still running."""
    if not spec.slurm.backup_controller or not spec.toolkit.since("v1.98.0"):
        return {}
    settings: dict[str, object] = {"create_firewall_rule": False}  # The network has the rule.
    if script_seconds:
        settings["initial_delay_sec"] = _SET_UP_SECONDS + script_seconds
    return settings


def management_subnet(site: Site) -> Expression | None:
    spec, host = site.spec, site.networks.host
    if not spec.network.isolate_management:
        return None
    if host.existing:
        return Expression("$(management_net.subnetwork_self_link)")
    return Expression(f'$({host.id}.subnetworks["{spec.region}/{host.subnets[1].name}"].self_link)')


def faults(spec: Spec) -> Iterator[Finding]:
    if spec.slurm.backup_controller:
        source = spec.source / "slurm" / "backup_controller"
        mounts = [store.mount for store in spec.storage.values()]
        for mount in ("/home", STATE_DEFAULTS["mount"]):
            if mount not in mounts:
                message = f"two controllers need {mount} on a file system that outlives either"
                yield source.error(message, "Mount a Filestore there, as is the default.")
        if spec.network.existing and spec.network.existing.is_default:
            message = "two controllers need fixed addresses, and the subnet's range is not known"
            yield source.error(message, "Set network.existing.range.")
    for key in ("controller_machine_type", "login_machine_type"):
        machine_type = getattr(spec.slurm, key)
        if machine_type and arch_of(machine_type) != spec.main.arch:
            message = f"{machine_type} cannot boot the {spec.main.arch} image of the pool main"
            remedy = f"Use a machine such as {CONTROL_SERIES[spec.main.arch]}-{CONTROL_VCPUS}."
            yield (spec.source / "slurm" / key).error(message, remedy)


def warnings(site: Site) -> Iterator[Finding]:
    spec, source = site.spec, site.spec.source / "slurm"
    if not spec.slurm.logins and spec.access.users:
        message = "users who log in to the controller can use its account, which manages VMs"
        remedy = "List them under access.admins if you trust them so far, or add a login VM."
        yield warning("spec-value", (source / "logins").at, message, remedy)
    # Only a cluster from before that default can have a controller without our step.
    if (spec.slurm.accounts or spec.slurm.qos) and site.pins.postponed:
        yield warning(
            "slurm-accounts",
            (source / ("accounts" if spec.slurm.accounts else "qos")).at,
            "a controller that an earlier blueprintgen set up does not apply accounts and QOS",
            "If this is one, run this on it once, a minute after the deploy: "
            "`sudo /slurm/custom_scripts/controller.d/ghpc_startup.sh && "
            "sudo systemctl restart slurmctld`.",
        )


def _machine(machine_type: str) -> ControlMachine:
    if machine := find_machine(machine_type):
        return ControlMachine(machine_type, machine.disk_types[0], stops_for_maintenance=True)
    return ControlMachine(machine_type, disk_type_of(machine_type), cannot_migrate(machine_type))


def _is_overridden(spec: Spec, setting: str) -> bool:
    return any(each.matches("controller") and each.key == setting for each in spec.overrides)
