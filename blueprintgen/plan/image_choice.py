"""Chooses the image that each Compute Engine pool boots, and the builds that make them."""

import hashlib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import PurePosixPath

from blueprintgen import catalog
from blueprintgen.catalog.node import BootImage, cpu_node, node_of
from blueprintgen.catalog.targets import TargetId
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan import security
from blueprintgen.plan.images import (
    NODE_ROLES,
    Boot,
    Images,
    PlannedBuild,
    is_prebuilt,
    prebuilt_image,
    script,
    vm_names,
)
from blueprintgen.plan.pins import NewDefault, Pins, image_purpose
from blueprintgen.plan.runners import HOME
from blueprintgen.plan.site_software import NO_SITE_SOFTWARE, SiteSoftware, site_software
from blueprintgen.plan.software import Build, Software, plan_software
from blueprintgen.plan.values import PROJECT, Variable
from blueprintgen.plan.versions import as_pin, from_pin, software_purpose
from blueprintgen.prose import listed
from blueprintgen.records import asdict, replace
from blueprintgen.spec.model import MAIN, Pool, Spec
from blueprintgen.spec.software import SoftwareSpec

_SLURM_FOLDERS = ("/slurm/scripts", "/usr/local/etc/slurm", "/var/spool/slurmd")
# The builder reports its result by changing its own metadata.
_BUILDER_ROLES = (
    "compute.instanceAdmin.v1",
    "logging.logWriter",
    "monitoring.metricWriter",
)
IMAGE_BY_NAME = NewDefault(
    "slurm-image-by-name",
    since=1,
    about="an image booted by name, so that a rebuild reaches the controller and the logins",
)
_BUILT = "built"  # in the lock, in place of a public image


def plan_images(spec: Spec, pins: Pins, locked_groups: Collection[str]) -> Images:
    refuse_any(_hidden_software(spec))
    # Slurm's controller keeps the cluster's image while the pool main tries another.
    lead = replace(spec.main, image=None) if spec.target == TargetId.SLURM else spec.main
    lead_software = _software(spec, lead, NO_SITE_SOFTWARE, pins, is_booted=lead == spec.main)
    in_image = lead_software.build.site if lead_software.build else NO_SITE_SOFTWARE
    planned = {
        name: lead_software if pool == lead else _software(spec, pool, in_image, pins)
        for name, pool in spec.pools.items()
    }
    builds = _builds(spec, planned | {MAIN: lead_software}, pins, locked_groups)
    refuse_any(_idle_keys(spec, [lead_software, *planned.values()]))

    def boot(pool: Pool, software: Software, control: Boot | None = None) -> Boot:
        shared = control if _shares_controller_image(spec, pool) else None
        if software.build:
            image = _built_image(builds[software.build])
        elif shared:
            image = shared.image
            software = replace(software, disk_gib=shared.software.disk_gib)
        else:
            image = _instance_image(_given_image(spec, pool) or software.image)
        startup = script(f"{pool.id}_startup", software.boot)
        signed = shared.software.is_signed if shared else software.is_signed
        shielding = security.shielding(spec, pool, secure_boot=signed)
        return Boot(image, _disk_gib(spec, pool, software), startup, software, shielding)

    control = boot(lead, lead_software)
    boots = {name: boot(pool, planned[name], control) for name, pool in spec.pools.items()}
    network = spec.network
    if builds and network.build_in_host and network.without_nat and not network.existing:
        message = "the build downloads its software, and the cluster's network has no NAT"
        remedy = "Remove `build_in_host`: the builder's own VPC has NAT, and reaches nothing else."
        raise (spec.source / "network" / "build_in_host").refusal(
            message, remedy, "spec-unsupported"
        )
    builder = security.account(spec, "builder", _BUILDER_ROLES)
    node_roles = sorted({role for each in boots.values() for role in each.software.roles})
    return Images(
        builds=tuple(builds.values()),
        boots=boots,
        control=control if spec.target == TargetId.SLURM else None,
        builder=builder if builds else None,
        node_account=security.account(spec, "node", (*NODE_ROLES, *node_roles), uses_buckets=True),
        # A build loads none of the modules that it installs.
        builder_shielding=security.shielding(spec, None, secure_boot=True),
    )


def _given_image(spec: Spec, pool: Pool) -> BootImage | None:
    """The image that the spec chooses for the pool, if it does."""
    if not is_prebuilt(spec, pool):
        return next(
            (each for each in (pool.image, spec.image) if isinstance(each, BootImage)), None
        )
    if image := prebuilt_image(pool):
        return image
    source = (pool.source if pool.image else spec.source) / "image" / "prebuilt"
    message = f"Google has no prebuilt image for {pool.machine_type} that we know of"
    raise source.refusal(message, "Remove `prebuilt`, and one is built.", "spec-unsupported")


def _shares_controller_image(spec: Spec, pool: Pool) -> bool:
    """On Slurm a CPU pool boots what the controller does, so both have the same Slurm."""
    is_alike = not pool.machine and not pool.image and pool.arch == spec.main.arch
    return spec.target == TargetId.SLURM and is_alike


def _builds(
    spec: Spec, planned: dict[str, Software], pins: Pins, locked_groups: Collection[str]
) -> dict[Build, PlannedBuild]:
    """Pools with equal recipes share an image, which is named after one of them.

    That is `main`, else the pool that it is named after already, else the first by name.
    """
    sharing: dict[Build, list[Pool]] = {}
    for name, software in planned.items():
        if software.build:
            sharing.setdefault(software.build, []).append(spec.pools[name])
    builds = {}
    for recipe, pools in sharing.items():
        preferred = [pool for pool in pools if pool.name == MAIN or _group(pool) in locked_groups]
        builds[recipe] = _build(spec, (preferred or pools)[0], recipe, pins)
    return builds


def _group(pool: Pool) -> str:
    return "image" if pool.name == MAIN else f"image-for-{pool.name}"


def _hidden_software(spec: Spec) -> Iterator[Finding]:
    folders = [HOME, "/usr/local/bin", "/usr/bin", "/usr/lib", "/var/lib", "/var/log"]
    if spec.target == TargetId.SLURM:
        folders += _SLURM_FOLDERS
    for store in spec.storage.values():
        for folder in folders:
            if PurePosixPath(folder).is_relative_to(store.mount):
                message = f"a mount at {store.mount} would hide {folder}, which the nodes need"
                remedy = "Set mount to a folder of its own, such as /data or /opt/site."
                yield (store.source / "mount").error(message, remedy)
                break


def _idle_keys(spec: Spec, planned: list[Software]) -> Iterator[Finding]:
    """A fix that reaches no machine must not seem to be taken. An inherited one is left out."""
    chosen = spec.software
    taken = {key for software in planned for key in software.takes}
    keys = [*chosen.versions, *(["base_image"] if chosen.base_image else [])]
    idle = [spec.source / "software" / key for key in keys if key not in taken]
    if not any(software.build for software in planned):
        asked = {"revision": chosen.revision > 1, "build": chosen.build}
        idle += [spec.source / "image" / key for key, is_asked in asked.items() if is_asked]
    for source in idle:
        if not source.is_inherited:
            has_image = spec.image or any(pool.image for pool in spec.pools.values())
            why = "an image that the spec names is booted as it is" if has_image else "none has it"
            message = f"{source} would change no machine of this cluster: {why}"
            yield source.error(message, f"Remove `{source.path[-1]}`.", "spec-unsupported")


def _software(
    spec: Spec, pool: Pool, in_main_image: SiteSoftware, pins: Pins, *, is_booted: bool = True
) -> Software:
    """The pool's software, with what the lock holds of it.

    `is_booted` is false for the image of a controller whose pool `main` has another.
    """
    chosen = _choices(spec, pool)
    plan = partial(_planned, spec, pool, in_main_image)
    software = plan(chosen)
    # Slurm's public image is not pinned: it follows the Toolkit's release.
    if software.image and spec.target.pins_image_name:
        newest = software.image.path if software.image.name else _BUILT
        base = f" from {chosen.base_image.path}" if chosen.base_image else ""
        kept = pins.keep(f"image/{pool.id}", newest, chosen_for=_purpose(spec, pool) + base)
        if kept == _BUILT:
            return plan(replace(chosen, build=True))
        software = replace(software, image=BootImage.at(kept))
    if is_booted and "cuda" in software.takes and not software.build:
        image = _given_image(spec, pool) or software.image
        assert image
        purpose = software_purpose(pool.machine_type, image.project) + chosen.summary
        newest = as_pin(software.job_settings)
        if (kept := pins.keep(f"software/{pool.id}", newest, chosen_for=purpose)) != newest:
            return replace(plan(chosen, from_pin(kept)), image=software.image)
    return software


def _choices(spec: Spec, pool: Pool) -> SoftwareSpec:
    """`base_image` stands for the usual image of `main`, so other pools may keep theirs."""
    if spec.software.base_image and _usual_base(pool) != _usual_base(spec.main):
        return replace(spec.software, base_image=None)
    return spec.software


def _usual_base(pool: Pool) -> BootImage:
    if machine := pool.machine:
        return node_of(catalog.accelerator(machine.accelerator), machine).image
    return cpu_node(pool.arch).image


def _planned(
    spec: Spec,
    pool: Pool,
    in_main_image: SiteSoftware,
    chosen: SoftwareSpec,
    kept: dict[str, str] | None = None,
) -> Software:
    shares_image = _shares_controller_image(spec, pool)
    site = site_software(spec, pool.name)
    if isinstance(spec.image, BootImage) and not pool.image and pool.arch != spec.main.arch:
        message = f"one image cannot boot both {spec.main.arch} and the {pool.arch} of {pool.name}"
        remedy = "Remove `image`, so that each gets its own, or use one architecture."
        raise (spec.source / "image").refusal(message, remedy, "spec-unsupported")
    software = plan_software(
        catalog.accelerator(pool.machine.accelerator) if pool.machine else None,
        pool.machine,
        spec.target,
        own_image=shares_image or bool(_given_image(spec, pool)),
        prebuilt=is_prebuilt(spec, pool),
        site=site.without(in_main_image) if shares_image else site,
        internet=not spec.network.without_nat,
        storage={store.type for store in spec.storage.values()},
        partition=spec.slurm.partition_of(pool.name),
        nodes=pool.max_nodes,
        vm_names=list(vm_names(spec, pool).values()) if spec.target == TargetId.VM else (),
        cpu_arch=pool.arch,
        chosen=chosen,
        kept=kept,
    )
    if software.missing:
        lacking = listed(software.missing, "and")
        message = f"without internet, the nodes of {pool.name} would lack {lacking}"
        remedy = "Remove `image`, so that one is built with all of it, or set egress to nat."
        raise (spec.source / "network" / "egress").refusal(message, remedy, "spec-unsupported")
    return software


def _build(spec: Spec, pool: Pool, recipe: Build, pins: Pins) -> PlannedBuild:
    main = pool.name == MAIN
    module_id = "image" if main else f"{pool.id}_image"
    family = spec.name if main else f"{spec.name}-{pool.name}"
    secret = Variable(
        "tcpx_kernel_secret",
        spec.slurm.tcpx_kernel_secret,
        "the Secret Manager secret with the credentials for A3 High's kernel",
        ("slurm", "tcpx_kernel_secret"),
    )
    name = None
    if spec.target.pins_image_name or pins.adopts(IMAGE_BY_NAME):
        purpose = _purpose(spec, pool) + spec.software.summary
        if not recipe.site.is_empty:
            purpose += f" and the site software {recipe.site.checksum}"
        suffix = pins.keep(f"build/{module_id}", _fingerprint(recipe), chosen_for=purpose)
        name = f"{family}-{suffix}"
    return PlannedBuild(
        id=module_id,
        group=_group(pool),
        recipe=recipe,
        script=script(f"{module_id}_script", recipe.startup),
        family=family,
        name=name,
        secret=secret if recipe.secret_metadata_key else None,
    )


def _purpose(spec: Spec, pool: Pool) -> str:
    lustre = any(store.client.component for store in spec.storage.values())
    return image_purpose(pool.machine_type, lustre=lustre)


def _fingerprint(recipe: Build) -> str:
    """Changes with the base image and the pinned versions, which call for a new image."""
    parts = [recipe.base.path, *(runner.content or "" for runner in recipe.startup.runners)]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:8]


def _built_image(build: PlannedBuild) -> dict[str, str]:
    return _instance_image(
        BootImage(PROJECT, name=build.name, family=None if build.name else build.family)
    )


def _instance_image(image: BootImage | None) -> dict[str, str]:
    assert image
    return {key: value for key, value in asdict(image).items() if value}


def _disk_gib(spec: Spec, pool: Pool, software: Software) -> int:
    if pool.disk_gib and pool.disk_gib < software.disk_gib and not (spec.image or pool.image):
        message = f"the image and its software need a disk of {software.disk_gib} GiB"
        raise (pool.source / "disk_gib").refusal(message, f"Use {software.disk_gib} or more.")
    return pool.disk_gib or software.disk_gib
