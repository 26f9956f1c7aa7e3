"""What the Compute Engine nodes of one pool boot, install and run.

`plan_software(accelerator, machine, target, ...)` returns a `Software`; a template only places it.

- The image is the user's own, else that of `build`, else the public `image`. Pools whose `build`
  records are equal can share one image. Slurm's controller and login can boot any pool's image
  of their architecture, and so can a CPU pool (plan it with `own_image=True`).
- Each `Startup` is one `startup-script` module. A runner's `file`, like `Scheduler.hook`, is a path
  under templates/node/; `Software.files` lists all that the output folder needs.
- `plan_control` is for Slurm's controller and login. Of several pools' `Scheduler` records the
  controller takes `combined(...)`, CPU pools included; a partition takes its own pool's
  `resume_timeout`.
- The name of the TCPX kernel's secret is in no script: the builder reads it from its own metadata,
  under `Build.secret_metadata_key`, so the template can set that to a Toolkit variable.
"""

import shlex
from collections.abc import Collection, Mapping, Sequence

from blueprintgen.catalog import versions
from blueprintgen.catalog.machines import Accelerator, Fabric, Machine
from blueprintgen.catalog.node import BootImage, ImageBuilder, NodeFacts, cpu_node, node_of
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud.storage import StorageType
from blueprintgen.plan import acceptance
from blueprintgen.plan.components import SECRET_METADATA_KEY, Component, Pairs, resolve
from blueprintgen.plan.runners import HOME, Runner, Startup, node_runners, placed, variables
from blueprintgen.plan.security import is_all_signed
from blueprintgen.plan.site_software import NO_SITE_SOFTWARE, SiteSoftware
from blueprintgen.plan.versions import JOB_SETTINGS, excused, with_versions
from blueprintgen.records import Record, replace
from blueprintgen.spec.software import SoftwareSpec
from blueprintgen.spec.storage import StorageClient, client_of

IMEX_PARAMETERS = (
    ("prolog_flags", "Alloc,DeferBatch,NoHold"),
    ("switch_type", "switch/nvidia_imex"),
)
START_SECONDS = 900
INSTALL_SECONDS = 2400
CREATE_SECONDS = 300
NO_CHOICES = SoftwareSpec()
_CONTROL = ("system", "automatic-updates")
_TOOLS = ("perf", "gdrcopy", "apptainer")  # in an image for Slurm's GPU nodes
# The component that installs what each key under `software` chooses.
_INSTALLED_BY = {
    "slurm": "slurm",
    "container_toolkit": "container-toolkit",
    "cuda": "cuda",
    "nccl": "cuda",
    "dcgm": "cuda",
    "gib": "gib",
}


class Build(Record):
    """A Packer `custom-image` module, and the start-up script that it uses."""

    base: BootImage
    builder: ImageBuilder
    startup: Startup
    secret_metadata_key: str | None
    site: SiteSoftware
    components: frozenset[str]
    state_timeout: str = "45m"


class Scheduler(Record):
    """What Slurm's controller and the pool's partition must be told."""

    hook: str | None  # goes in both `prolog_scripts` and `epilog_scripts`
    cloud_parameters: Pairs
    long_prolog: bool  # the hook takes minutes
    has_gpu_metrics: bool  # its image may have DCGM
    startup_timeout: int  # `compute_startup_scripts_timeout`
    resume_timeout: int  # the partition's `ResumeTimeout`


class NcclTest(Record):
    where: str  # Markdown, to stand before the command
    command: str
    in_container: str | None = None  # the command for the same test in a container


class Software(Record):
    build: Build | None
    image: BootImage | None  # None with a build or the user's own image
    disk_gib: int  # the least for a boot disk
    boot: Startup  # for the pool's nodes
    roles: tuple[str, ...]  # beyond those of any node, without `roles/`
    scheduler: Scheduler | None
    nccl_test: NcclTest | None  # None without GPUs
    missing: tuple[str, ...]  # what a node without internet would fail to download
    is_signed: bool  # the kernel and every module that it needs are known to pass Secure Boot
    components: frozenset[str]  # of its image and of its boot
    job_settings: dict[str, str]  # the versions of CUDA, NCCL and gIB, where it has them
    takes: frozenset[str]  # the keys under `software` that have an effect on it

    @property
    def files(self) -> tuple[str, ...]:
        startups = (self.build.startup if self.build else None, self.boot)
        used = {runner.file for each in startups if each for runner in each.runners}
        used.add(self.scheduler.hook if self.scheduler else None)
        return tuple(sorted(file for file in used if file))


def plan_software(
    accelerator: Accelerator | None,
    machine: Machine | None,
    target: TargetId,
    *,
    own_image: bool = False,
    internet: bool = True,
    storage: Collection[StorageType] = (),
    partition: str = "main",
    nodes: int = 2,
    vm_names: Sequence[Sequence[str]] = (),
    cpu_arch: str = "x86_64",
    prebuilt: bool = False,
    site: SiteSoftware = NO_SITE_SOFTWARE,
    chosen: SoftwareSpec = NO_CHOICES,
    kept: Mapping[str, str] | None = None,
) -> Software:
    """A CPU pool has no accelerator and no machine; an N1's `machine.devices` counts its GPUs.

    `storage` holds the types of the mounted storage, and `nodes` is the pool's maximum size.
    `vm_names` is for `vm`: the pool's VMs, as one list for each NVLink domain, or just one list.
    On `mig`, each group must be one NVLink domain. `prebuilt` marks an `own_image` as Google's.
    `kept` are the `job_settings` of the pool's running nodes.
    """
    node = node_of(accelerator, machine) if accelerator and machine else cpu_node(cpu_arch)
    if chosen.base_image:
        node = _on_image(node, chosen.base_image, has_gpus=machine is not None)
    clients = [client_of(kind) for kind in StorageType if kind in storage]
    built_clients = {client.component for client in clients if client.component}
    components = _components(node, machine, target)
    public = node.slurm_image if target == TargetId.SLURM else node.image
    needs_image = bool(built_clients) or any(each.image_only for each in components)
    needs_image |= _asks_for_build(chosen, machine, target)
    # A CPU node on Slurm's public image has all that it needs.
    installs = (
        machine is not None or (target != TargetId.SLURM and bool(storage)) or bool(site.packages)
    )
    build = None
    if not own_image and (public is None or needs_image or (installs and not internet)):
        build = _build(node, machine, components, target, built_clients, site.for_image, chosen)
        site = site.without(build.site)
    if own_image:
        components = tuple(each for each in components if not each.image_only)
    setup = [each for each in components if each.setup and machine and not build]
    setup = [each for each in setup if each.on_ready_image or not prebuilt]
    if target == TargetId.SLURM and (build or own_image):  # Only these images may have DCGM.
        metrics = "gpu-metrics" if machine else "no-gpu"
        tools = _TOOLS if machine else ()
        components = resolve([*(each.name for each in components), metrics, *tools])
        components = tuple(each for each in components if build or not each.image_only)
    has_dkms_driver = (
        target == TargetId.SLURM and machine and not build
    )  # as Slurm's public image has
    # A prebuilt image lacks our NCCL test, but Slurm can run one in a container.
    has_test = target == TargetId.SLURM or not prebuilt
    names = {each.name for each in components}
    scheduler = nccl_test = None
    if target == TargetId.SLURM:
        scheduler = _scheduler(node, names, site, installs=bool(setup))
    if machine and has_test:
        nccl_test = _nccl_test(machine, target, partition, nodes, vm_names, prebuilt=prebuilt)
    # Slurm's public image has an older driver, and the spec's own image may.
    has_new_driver = "driver" in names or bool(build) or not (own_image or target == TargetId.SLURM)
    # What a boot installs or starts, which on a built image is little.
    in_use = [*setup, *(each for each in components if each.start)]
    settings = with_versions(_settings(node, in_use), chosen, has_new_driver=has_new_driver)
    settings |= kept or {}
    installed = build.components if build else {each.name for each in setup}
    takes = {key for key, name in _INSTALLED_BY.items() if name in installed}
    return Software(
        build=build,
        image=None if own_image or build else public,
        disk_gib=node.builder.disk_gib,
        boot=_boot(node, machine, components, setup, target, vm_names, site, settings),
        roles=("compute.viewer",) if _lists_instances(machine, target, names) else (),
        scheduler=scheduler,
        nccl_test=nccl_test,
        is_signed=not own_image and not has_dkms_driver and is_all_signed({*names, *built_clients}),
        missing=() if internet or build else _missing(setup, target, clients, site),
        components=frozenset({*names, *installed}),
        job_settings={key: settings[key] for key in JOB_SETTINGS if key in settings},
        takes=frozenset(
            takes - (set() if build else {"dcgm", "container_toolkit"})
            | (set() if own_image else {"base_image"})
        ),
    )


def plan_control(site: SiteSoftware) -> Startup:
    """What Slurm's controller or login node runs. `site` is what their image does not hold."""
    jobs = ("nccl/nccl-test.sbatch", "nccl/nccl-container.sbatch", acceptance.BATCH_SCRIPT)
    files = [*map(placed, jobs), *site.runners]
    if site.is_empty:
        return Startup(node_runners((), resolve(_CONTROL), {"STAGE": "boot"}, files))
    files.append(placed("units/blueprintgen-node.service"))
    settings = {"STAGE": "boot"} | site.settings
    return Startup(node_runners((), resolve([*_CONTROL, "site"]), settings, files))


def combined(schedulers: Sequence[Scheduler]) -> Scheduler:
    """What one controller needs in order to serve all of these pools."""
    return Scheduler(
        hook=next((each.hook for each in schedulers if each.hook), None),
        cloud_parameters=tuple(sorted({p for each in schedulers for p in each.cloud_parameters})),
        long_prolog=any(each.long_prolog for each in schedulers),
        has_gpu_metrics=any(each.has_gpu_metrics for each in schedulers),
        startup_timeout=max(each.startup_timeout for each in schedulers),
        resume_timeout=max(each.resume_timeout for each in schedulers),
    )


def _asks_for_build(chosen: SoftwareSpec, machine: Machine | None, target: TargetId) -> bool:
    """Whether the spec wants what no first boot gives."""
    keys = {*chosen.versions, *(["base_image"] if chosen.base_image else [])}
    return (
        chosen.build
        or chosen.revision > 1
        or (target == TargetId.SLURM and not keys.isdisjoint({"slurm", "base_image"}))
        or (machine is not None and not keys.isdisjoint({"container_toolkit", "dcgm"}))
    )


def _has_new_driver(image: BootImage) -> bool:
    """Whether its name says that it has the branch that we would install, or a later one."""
    branch = (image.name or image.family or "").partition("-with-nvidia-")[2]
    return versions.numbers(branch) >= versions.numbers(versions.version("driver-branch"))


def _on_image(node: NodeFacts, image: BootImage, *, has_gpus: bool) -> NodeFacts:
    """The component `driver` leaves a driver alone if it suits."""
    more = ("driver",) if has_gpus and not _has_new_driver(image) else ()
    return replace(node, image=image, components=(*node.components, *more))


def _components(
    node: NodeFacts, machine: Machine | None, target: TargetId
) -> tuple[Component, ...]:
    names = {"system", "local-ssd", *node.components}
    if machine:
        names |= {"cuda", "nccl-tests"}
        # Bare metal's RDMA interfaces have no IPv4 address to wait for.
        if machine.nics.gpu and machine.nics.fabric is not Fabric.ROCE_METAL:
            names.add("nics")
        if machine.fraction < 1:
            names = names - {"driver"} | {"vgpu"}
    if target == TargetId.SLURM:
        names.add("slurmd")
        if "imex" in names:
            names = names - {"imex"} | {"imex-hooks"}
    return resolve(names)


def _settings(node: NodeFacts, components: Sequence[Component]) -> dict[str, str]:
    return {key: value for each in components for key, value in each.settings} | node.settings


def _build(
    node: NodeFacts,
    machine: Machine | None,
    components: Sequence[Component],
    target: TargetId,
    clients: set[str],
    site: SiteSoftware,
    chosen: SoftwareSpec,
) -> Build:
    """Leaves out the machine's size and the pool's, so that similar pools share a build."""
    slurm = target == TargetId.SLURM
    names = {"security-updates", "storage", *clients, *(each.name for each in components)}
    if slurm:
        names |= {"slurm", *(_TOOLS if machine else ())}
    if machine and (slurm or "container_toolkit" in chosen.versions):  # enroot uses it
        names.add("container-toolkit")
    baked = resolve(names if site.is_empty else {*names, "site"})
    settings = with_versions(_settings(node, baked), chosen, has_new_driver=True)
    settings = {"STAGE": "build", **settings, "EXCUSED": excused(settings, chosen, names)}
    settings |= site.settings
    if chosen.revision > 1:
        settings["IMAGE_REVISION"] = str(chosen.revision)
    if not site.is_empty:  # So that an edit of a script gives an image of another name.
        settings["SITE_CHECKSUM"] = site.checksum
    if machine and "doca" in names:
        settings["RDMA_MTU"] = str(machine.nics.mtu)
    # The second keeps start-up scripts from running while the many NICs still come up.
    switches = {"install_ansible": slurm, "enable_gpu_network_wait_online": "nics" in names}
    secret = "tcpx-kernel" in names
    return Build(
        base=node.image,
        builder=node.builder,
        startup=Startup(
            node_runners([each for each in baked if each.setup], (), settings, site.runners),
            tuple((name, True) for name, wanted in switches.items() if wanted),
        ),
        secret_metadata_key=SECRET_METADATA_KEY if secret else None,
        site=site,
        components=frozenset(each.name for each in baked if each.setup),
    )


def _boot(
    node: NodeFacts,
    machine: Machine | None,
    components: Sequence[Component],
    setup: Sequence[Component],
    target: TargetId,
    vm_names: Sequence[Sequence[str]],
    site: SiteSoftware,
    own_settings: Mapping[str, str],
) -> Startup:
    start = [each for each in components if each.start]
    if not site.is_empty:
        start += resolve(["site"])
    settings = {"STAGE": "boot", "TARGET": str(target), **own_settings, **site.settings}
    if machine is None:
        return Startup(node_runners(setup, start, settings, site.runners))
    fabric = next((each.nccl for each in components if each.nccl), None)
    settings |= {
        "GPUS": str(machine.devices),
        "NICS": str(len(machine.nics.types)),
        "GPU_NICS": str(machine.nics.gpu),
        "TEST_MAX_BYTES": acceptance.message_size(machine),
    }
    if target == TargetId.SLURM:
        settings["TEST_CONTAINER"] = versions.version("ngc-pytorch")
        settings["ACCEPTANCE"] = " ".join(acceptance.options(machine))
    if target == TargetId.VM and any(each.name == "imex" for each in start):
        settings["DOMAINS"] = " ".join(",".join(domain) for domain in vm_names)
    files = [*_nccl_files(node, fabric, target), *site.runners]
    return Startup(node_runners(setup, start, settings, files))


def _nccl_files(node: NodeFacts, fabric: str | None, target: TargetId) -> list[Runner]:
    files = [
        placed("nccl/nccl-env.sh"),
        placed(f"nccl/{fabric or 'over-sockets.sh'}", "nccl-fabric.sh"),
        placed("nccl/nccl-rank.sh"),
    ]
    if node.nccl:
        files.append(variables("nccl-machine.env", node.nccl, prefix="export "))
    if target != TargetId.SLURM:
        return [*files, placed("nccl/nccl-test.sh")]
    return [*files, placed("nccl/enroot-hook.sh"), *(placed(f, f) for f in acceptance.FILES)]


def _lists_instances(machine: Machine | None, target: TargetId, names: Collection[str]) -> bool:
    """slurm-gcp's sort_nodes.py orders a job's nodes by topology, and IMEX looks up its peers."""
    sorts = (
        target == TargetId.SLURM and machine is not None and machine.nics.fabric is not Fabric.NONE
    )
    return sorts or (target == TargetId.MIG and "imex" in names)


def _scheduler(
    node: NodeFacts, names: Collection[str], site: SiteSoftware, *, installs: bool
) -> Scheduler:
    is_slow = installs or "vgpu" in names or not site.is_empty
    startup_timeout = INSTALL_SECONDS if is_slow else START_SECONDS
    has_hook = "rxdm" in names or "imex-hooks" in names or site.has_job_hooks
    return Scheduler(
        hook="job-hook.sh" if has_hook else None,
        cloud_parameters=IMEX_PARAMETERS if "imex-hooks" in names else (),
        long_prolog="rxdm" in names,
        has_gpu_metrics="gpu-metrics" in names,
        startup_timeout=startup_timeout,
        resume_timeout=max(node.resume_timeout, CREATE_SECONDS + startup_timeout),
    )


def _nccl_test(
    machine: Machine,
    target: TargetId,
    partition: str,
    nodes: int,
    vm_names: Sequence[Sequence[str]],
    *,
    prebuilt: bool,
) -> NcclTest:
    count = 2 if nodes > 1 else 1
    if target == TargetId.SLURM:
        path, gpus = f"{HOME}/nccl-test.sbatch", machine.devices
        tasks = min(gpus, machine.vcpus)  # a task needs a CPU, and a small N1 has more GPUs
        sbatch = (
            f"sbatch --partition={shlex.quote(partition)} --nodes={count}"
            f" --gpus-per-node={gpus} --ntasks-per-node={tasks}"
        )
        in_container = f"{HOME}/nccl-container.sbatch"
        if prebuilt:
            where = "On the login node (the result lands in `nccl-container-JOB.out`)"
            return NcclTest(where, f"{sbatch} {in_container}")
        where = "On the login node (the result lands in `nccl-test-JOB.out`)"
        has_fabric = machine.nics.fabric is not Fabric.NONE
        return NcclTest(
            where, f"{sbatch} {path}", f"{sbatch} {in_container}" if has_fabric else None
        )
    path = f"{HOME}/nccl-test.sh"
    hosts = [name for domain in vm_names for name in domain] or ["FIRST_VM", "SECOND_VM"]
    return NcclTest(
        "On the first VM, reached with `ssh-add ~/.ssh/google_compute_engine` and"
        " `gcloud compute ssh --ssh-flag=-A`",
        shlex.join(["bash", path, *hosts[:count]]),
    )


def _missing(
    setup: Sequence[Component], target: TargetId, clients: list[StorageClient], site: SiteSoftware
) -> tuple[str, ...]:
    downloads: list[str | None] = [each.downloads for each in setup]
    if site.packages:
        downloads.append("the spec's packages")
    if target != TargetId.SLURM:
        downloads += [client.download for client in clients]
    return tuple(dict.fromkeys(each for each in downloads if each))
