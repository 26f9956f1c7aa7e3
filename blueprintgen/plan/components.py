"""The pieces of node software, in the order in which they are installed and started.

Each is `templates/node/components/<name>.sh`. The versions are in presets/versions.yaml, and
an accelerator's `node.settings` names those that depend on the GPU.
"""

from collections.abc import Iterable

from blueprintgen.catalog.versions import entries, version
from blueprintgen.records import Record

Pairs = tuple[tuple[str, str], ...]

SECRET_METADATA_KEY = "tcpx-kernel-secret"


class Component(Record):
    name: str
    setup: bool = True  # its script has a step that installs it, once
    start: bool = False  # and one that runs at every boot
    needs: tuple[str, ...] = ()
    image_only: bool = False  # too invasive or too slow to install at first boot
    on_ready_image: bool = False  # `setup` is needed on Google's prebuilt image too
    downloads: str | None = None  # what `setup` takes from outside Google
    unit: str | None = None  # in templates/node/units/
    nccl: str | None = None  # the fabric's settings, in templates/node/nccl/
    settings: Pairs = ()


_SLURM_GCP = ("SLURM_GCP_COMMIT", version("slurm-gcp"))
_HOOKS = entries()["slurm-gcp"].sha256
_VGPU_DRIVERS = "gs://gce-nvidia-vgpu-drivers/G4_VGPU"


def _receive_daemon(hook: str) -> Pairs:
    return (("RXDM_HOOK", hook), ("RXDM_HOOK_SHA256", _HOOKS[hook]))


COMPONENTS = (
    Component("system", start=True, downloads="package lists from Ubuntu"),
    Component("security-updates", image_only=True),
    Component(
        "tcpx-kernel",
        start=True,
        image_only=True,
        needs=("stock-kernels",),
        settings=(("SECRET_METADATA_KEY", SECRET_METADATA_KEY),),
    ),
    Component(
        "driver",
        downloads="the GPU driver from Ubuntu",
        settings=(
            ("DRIVER_BRANCH", version("driver-branch")),
            ("DRIVER_MODULES", "open"),
            ("DRIVER_EXTRAS", ""),
        ),
    ),
    Component(
        "vgpu",
        start=True,
        downloads="a compiler for the vGPU driver from Ubuntu",
        settings=(
            (
                "VGPU_DRIVER",
                f"{_VGPU_DRIVERS}/NVIDIA-Linux-x86_64-{version('vgpu-driver')}-grid-gcp.run",
            ),
        ),
    ),
    Component("lustre", image_only=True),  # early, as the kernel may have no client
    Component(
        "cuda",
        start=True,
        downloads="CUDA and NCCL from NVIDIA",
        settings=(
            ("DCGM_VERSION", version("dcgm")),
            ("CUDA_KEYRING", version("cuda-keyring")),
            *(
                (f"CUDA_KEYRING_{system.upper()}", checksum)
                for system, checksum in entries()["cuda-keyring"].sha256.items()
            ),
        ),
    ),
    Component(
        "container-toolkit",
        downloads="the Container Toolkit from NVIDIA",
        settings=(("CONTAINER_TOOLKIT_VERSION", version("container-toolkit")),),
    ),
    Component("docker", needs=("container-toolkit",), downloads="Docker from Ubuntu"),
    Component("slurm", image_only=True, settings=(_SLURM_GCP, ("SLURM_VERSION", version("slurm")))),
    Component("storage", image_only=True),
    Component(
        "doca",
        image_only=True,
        needs=("asapd",),
        settings=(
            ("DOCA_VERSION", version("doca")),
            ("NIC_NAMING_COMMIT", version("nic-naming")),
            ("NIC_NAMING_SHA256", entries()["nic-naming"].sha256["gce-nic-naming"]),
        ),
    ),
    Component(
        "asapd",
        start=True,
        needs=("docker",),
        unit="blueprintgen-asapd.service",
        settings=(("ASAPD_IMAGE", version("asapd")),),
    ),
    Component("nics", setup=False, start=True),
    Component("local-ssd", setup=False, start=True),
    Component(
        "gib",
        start=True,
        needs=("docker",),
        downloads="the RDMA libraries from Ubuntu",
        nccl="over-gib.sh",
        settings=(("GIB_VERSION", version("gib")), ("GIB_IMAGE", "")),
    ),
    Component(
        "tcpx",
        setup=False,
        start=True,
        needs=("tcpx-kernel", "driver", "rxdm"),
        nccl="over-tcpx.sh",
        settings=_receive_daemon("receive-data-path-manager"),
    ),
    Component(
        "tcpxo",
        start=True,
        needs=("rxdm",),
        downloads="the dmabuf import module from GitHub",
        nccl="over-tcpxo.sh",
        settings=(
            ("IMPORT_HELPER_COMMIT", version("import-helper")),
            *_receive_daemon("receive-data-path-manager-mega"),
        ),
    ),
    Component(
        "rxdm",
        start=True,
        needs=("docker",),
        downloads="the receive daemon's hook from GitHub",
        unit="blueprintgen-rxdm.service",
        settings=(_SLURM_GCP,),
    ),
    Component(
        "imex-hooks",
        start=True,
        downloads="the IMEX hooks from GitHub",
        on_ready_image=True,
        settings=(
            ("IMEX_HOOKS_COMMIT", version("slurm-gcp")),
            ("IMEX_PROLOG_SHA256", _HOOKS["imex_prolog"]),
            ("IMEX_EPILOG_SHA256", _HOOKS["imex_epilog"]),
        ),
    ),
    Component("imex", setup=False, start=True),
    Component(
        "nccl-tests",
        downloads="the NCCL test from GitHub and Open MPI from Ubuntu",
        settings=(("NCCL_TESTS_COMMIT", version("nccl-tests")),),
    ),
    Component("perf", image_only=True),
    Component(
        "gdrcopy", start=True, image_only=True, settings=(("GDRCOPY_COMMIT", version("gdrcopy")),)
    ),
    Component("apptainer", image_only=True),
    Component("gpu-metrics", setup=False, start=True),
    Component("no-gpu", setup=False, start=True),
    Component("slurmd", setup=False, start=True, unit="blueprintgen-node.service"),
    Component("site", start=True),
    Component("automatic-updates", setup=False, start=True),
    Component("stock-kernels", image_only=True),
)


def resolve(names: Iterable[str]) -> tuple[Component, ...]:
    """The named components and all that they need, in working order."""
    by_name = {component.name: component for component in COMPONENTS}
    wanted = list(names)
    for name in wanted:
        wanted += [need for need in by_name[name].needs if need not in wanted]
    return tuple(component for component in COMPONENTS if component.name in wanted)
