"""Checks of disks, GPUs and host maintenance against the machine type."""

import re
from collections.abc import Sequence

from blueprintgen import catalog
from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.model import Gpus, NodeGroup, Role
from blueprintgen.blueprint.module import Origin
from blueprintgen.cloud import instances, series
from blueprintgen.findings import Severity
from blueprintgen.prose import did_you_mean, listed
from blueprintgen.rules.queries import groups_of
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule

_ACCELERATOR_TYPE = r"(a\dx?|g\d|ct\d[a-z]*|tpu\w+)-(?!custom)"
_DISK_TYPE = r"pd-(standard|balanced|ssd|extreme)|hyperdisk-[-a-z]+"


@rule("unknown-machine", Severity.WARNING)
def unknown_machine(blueprint: Blueprint) -> Problems:
    """A machine type that looks like an accelerator's should be one that exists.

    It is misspelt, or newer than this release. Its NICs, disks and GPUs go unchecked.
    """
    for group in blueprint.machines:
        name = group.machine_type or ""
        if not group.machine and re.match(_ACCELERATOR_TYPE, name):
            known = [machine.type for machine in catalog.all_machines()]
            message = f"{group} has the machine type {name}, which blueprintgen does not know"
            yield Problem(group.module.value("machine_type").at, message, did_you_mean(name, known))


@rule("disk-type", Severity.ERROR, sources=[google_doc("compute/docs/disks/hyperdisks")])
def disk_type(blueprint: Blueprint) -> Problems:
    """A machine's disks must be of a type that it can attach.

    Nodesets and VMs default to pd-standard, and the controller's state disk to pd-ssd, while the
    newer machines take only Hyperdisk. Under Slurm the deployment succeeds, and no node starts.
    A type that Google lists as unsupported but is known to attach is a warning: Hyperdisk Balanced
    on an older series, Extreme Persistent Disk wherever others attach, and pd-standard on G2.
    """
    for group in blueprint.machines:
        module, name = group.module, group.machine_type or ""
        allowed = group.machine.disk_types if group.machine else series.boot_disk_types(name)
        boot = "system_node_pool_disk_type" if group.role is Role.GKE_SYSTEM_POOL else "disk_type"
        state = module.value("controller_state_disk")["type"].text
        if not allowed and group.disk_type and not re.fullmatch(_DISK_TYPE, group.disk_type):
            message = f"{group} has the disk type {group.disk_type}, which is unknown"
            yield Problem(module.value(boot).at, message, "Check its spelling.", warning_only=True)
        for setting, given in ((boot, group.disk_type), ("controller_state_disk", state)):
            if not allowed or not given or given in allowed:
                continue
            # A data disk may be of more Hyperdisk types than a boot disk.
            if setting != boot and "pd-" not in given:
                continue
            whose = "its" if module.is_given(setting) else "the default"
            message = f"{name} of {group} cannot use {given}, {whose} {setting}"
            key = setting if setting == boot else f"the type in {setting}"
            remedy = f"Set {key} to {listed(allowed[:2])}."
            may_attach = _may_attach(group, given, allowed)
            yield Problem(module.value(setting).at, message, remedy, warning_only=may_attach)


@rule("gpu-mismatch", Severity.ERROR, sources=[google_doc("compute/docs/gpus")])
def gpu_mismatch(blueprint: Blueprint) -> Problems:
    """The GPUs that a module asks for must be ones that its machine type has.

    The A and G series come with a fixed type and number. Only N1 takes others, in set numbers and
    up to a number of vCPUs for each.
    """
    for group in blueprint.machines:
        gpus, machine = group.gpus, group.machine
        if not gpus or (gpus.per_node == 0 and not group.on_gke):
            continue
        if not machine:
            yield from _attachment_faults(group, gpus)
            continue
        has = "no GPUs" if machine.is_tpu else f"{machine.devices} of {machine.device.type}"
        wrong_type = gpus.type and gpus.type.removesuffix("-vws") != machine.device.type
        if wrong_type or (gpus.per_node and gpus.per_node != machine.devices):
            asked = f"{gpus.per_node or 'some'} of {gpus.type or 'its GPUs'}"
            message = f"{group} asks for {asked}, but {machine.type} has {has}"
            at = gpus.at if wrong_type else gpus.count_at
            yield Problem(at, message, "Correct the accelerator or the machine type.")


@rule(
    "host-maintenance",
    Severity.ERROR,
    sources=[google_doc("compute/docs/gpus/gpu-host-maintenance")],
)
def host_maintenance(blueprint: Blueprint) -> Problems:
    """A VM's host maintenance policy must be one that its machine type supports.

    A VM with GPUs cannot migrate, and a Spot VM cannot restart by itself either. Slurm's login and
    controller default to MIGRATE unless they list their GPUs, as does an image builder other than
    A2 or G2. An E2 must migrate unless it is Spot, and a nodeset defaults to TERMINATE. MIGRATE on
    H3, H4D or bare metal is a warning.
    """
    for group in blueprint.machines:
        policy, restart = map(group.module.value, ("on_host_maintenance", "automatic_restart"))
        spot = group.capacity is catalog.Capacity.SPOT
        has_gpus = group.machine or (group.gpus and group.gpus.per_node)
        if (has_gpus or spot) and _migrates(group):
            message = f"{group} is set to MIGRATE, but {'has GPUs' if has_gpus else 'is Spot'}"
            yield Problem(policy.at, message, "Set on_host_maintenance: TERMINATE.")
        if not (has_gpus or spot or group.module.value("preemptible").flag):
            yield from _maintenance_faults(group)
        if spot and restart.flag:
            yield Problem(restart.at, f"{group} is Spot with automatic_restart", "Set it to false.")


@rule("smt-off", Severity.WARNING)
def smt_off(blueprint: Blueprint) -> Problems:
    """A nodeset of machines with a GPU fabric should keep simultaneous multithreading on.

    The nodeset's default turns it off, which halves the vCPUs that Slurm and NCCL are tuned for.
    Google's own blueprints all turn it back on.
    """
    for group in groups_of(blueprint, Role.NODESET):
        features = group.module.settings.get("advanced_machine_features")
        default = features.value if features and features.origin is Origin.DEFAULT else None
        if not (default and default["threads_per_core"].number == 1):
            continue
        if group.machine and group.machine.nics.gpu and group.machine.threads_per_core > 1:
            message = f"{group} runs {group.machine_type} with one thread a core, by default"
            remedy = "Set advanced_machine_features: {threads_per_core: null}."
            yield Problem(group.module.at, message, remedy)


def _migrates(group: NodeGroup) -> bool:
    """Whether the effective policy is MIGRATE. Some modules force TERMINATE for known GPUs."""
    policy = group.module.value("on_host_maintenance")
    if group.role is Role.BUILDER and policy.is_null:
        return not group.gpus and series.series_of(group.machine_type or "") not in ("a2", "g2")
    overruled = group.role is Role.NODESET or (
        group.role in (Role.LOGIN, Role.CONTROLLER) and group.gpus
    )
    return policy.text == "MIGRATE" and not overruled


def _maintenance_faults(group: NodeGroup) -> Problems:
    """Host maintenance problems of a machine that has no GPUs and is not Spot."""
    policy, name = group.module.value("on_host_maintenance"), group.machine_type or ""
    if policy.text == "TERMINATE" and group.capacity and instances.must_migrate(name):
        message = f"{group} is set to TERMINATE, which {name} takes only as Spot"
        yield Problem(policy.at, message, "Set on_host_maintenance: MIGRATE.")
    elif policy.text == "MIGRATE" and instances.cannot_migrate(name):
        message = f"{group} is set to MIGRATE, which {name} cannot do"
        yield Problem(policy.at, message, "Set on_host_maintenance: TERMINATE.", warning_only=True)


def _attachment_faults(group: NodeGroup, gpus: Gpus) -> Problems:
    name = group.machine_type or ""
    if not gpus.type or series.series_of(name) not in series.GENERAL_SERIES:
        return
    family, vcpus = catalog.find_attached(gpus.type.removesuffix("-vws")), series.vcpus(name)
    subject = f"{group} attaches {gpus.per_node or 'some'} of {gpus.type} to {name}"
    if series.series_of(name) != "n1":
        yield Problem(gpus.at, f"{subject}, which takes no GPUs", "Use an N1, A or G machine type.")
    elif family and gpus.per_node and gpus.per_node not in family.attach:
        yield Problem(gpus.count_at, subject, f"Attach {listed(family.attach)}.")
    elif family and gpus.per_node and vcpus and vcpus > (most := family.attach[gpus.per_node]):
        yield Problem(gpus.at, subject, f"Attach more, or use a machine of at most {most} vCPUs.")
    elif not family and (owner := _machine_type_with_gpu(gpus.type)):
        yield Problem(gpus.at, subject, f"That GPU comes only with machine types such as {owner}.")


def _machine_type_with_gpu(gpu_type: str) -> str | None:
    machines = catalog.all_machines()
    return next((machine.type for machine in machines if machine.device.type == gpu_type), None)


def _may_attach(group: NodeGroup, disk_type: str, supported: Sequence[str]) -> bool:
    if disk_type == "pd-extreme":
        return any(each.startswith("pd-") for each in supported)
    if group.machine:
        return disk_type in group.machine.unlisted_disk_types
    return disk_type.startswith("hyperdisk-balanced")
