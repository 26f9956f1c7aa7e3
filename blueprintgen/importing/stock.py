"""The scripts of the Toolkit's GPU examples whose work the presets do.

The names say which scripts those are. Only a hash of the content says that a script is Google's.
"""

import hashlib
import json
import re
from functools import cache

from blueprintgen.blueprint import history
from blueprintgen.records import Record

HASHES = history.VERSIONS.with_name("scripts.txt")  # written by stock_update.py
HOW_IT_RUNS = ("type", "destination", "filename", "args")
ANY_VALUE = "*"  # of a variable that the examples leave blank, or work out
_PLACE_VARIABLES = ("project_id", "deployment_name", "region", "zone")

_RUNNERS = """
    000_nccl-gib.conf 20-mrdma.network 60-cloud-mrdma-init.yaml 99-unlimited.conf
    a3ultra-prod-slurm-image.yaml aperture_devices.yml apply_networkd_workaround.sh
    block-broken-nvidia-container cleanup_kernels.yml configure_cuda_dcgm.yml configure_gpu.yml
    configure_gpu_monitoring.yml configure_gpu_packages.yml configure_lnet_early.sh
    configure_lnet_image.sh configure_nccl_env.yml delay-a3.service disable_unattended_upgrades.sh
    enable_dcgm.yml enable_delay_a3.sh enable_nvidia_dcgm.yml enable_openibd.sh enroot.conf
    ensure_asapd_lite_running.sh ensure_etc_hostname_created.sh ensure_mnt_localssd_permissions.sh
    fix_enroot_env.sh gcsfuse.yml gpu_rxq_configuration.textproto hold-nvidia-packages.yml
    install-cuda-toolkit.sh install-nvidia.sh install_a4h_drivers.yml install_a4x_drivers.yml
    install_cuda_and_dcgm.yml install_dmabuf.yml install_gcc_12.yml install_gcloud.sh
    install_ibverbs_packages.yml install_ibverbs_utils.yml install_mellanox.sh
    install_mellanox_deps.yml install_mellanox_drivers.yml install_mofed.sh install_nccl.yml
    install_nccl_gib.yml install_nvidia_driver.sh install_nvidia_drivers.yml install_openmpi.sh
    install_openmpi.yml install_slurm.sh install_tcpx_kernel.yml install_vgpu_deps.yml
    nccl_plugin.yml prep-for-slurm-build.sh prevent_google_compute_upgrades.sh
    prevent_unintentional_upgrades.sh pyxis.conf remove_snap_gcloud.sh reset_enroot.sh
    restart_nfs.sh settings_nvidia_dcgm.yml setup_asapd_lite_service.sh
    setup_nvidia_cuda_environment.yml slurm_aperture.yml slurm_vars.json stage_scripts.sh
    stop_packer_early.sh update-gvnic.yml update_gce_nic_naming.sh update_ldconfig.yml
    update_settings.yml
""".split()  # noqa: SIM905
_BENCHMARKS = "/opt/apps/system_benchmarks/"
_JOB_HOOKS = r"([0-9]_)?imex_(pro|epi)log\.sh|set_hostname_for_enroot\.sh"
_MANIFESTS = (
    r"(nccl(-rdma|-tcpxo?)?-installer(-a4x)?|nccl-config|nri-device-injector|nvidia-dra-driver"
    r"|asapd-lite-installer[-\w]*"
    r"|kueue-configuration|(tpu-)?dws-queues|mglru-disable)\.yaml(\.tftpl)?"
)
PUBLIC_IMAGE_PROJECTS = (
    *("schedmd-slurm-public", "ubuntu-os-cloud", "ubuntu-os-accelerator-images", "debian-cloud"),
    *("cloud-hpc-image-public", "rocky-linux-cloud", "rocky-linux-accelerator-cloud"),
    *("deeplearning-platform-release", "ml-images"),
)
PREBUILT_IMAGE_PROJECT = "advanced-compute-images"


class Script(Record):
    text: str  # as it is written, with its expressions
    how: tuple[str, ...] = ()  # the values of `HOW_IT_RUNS`, for a runner or a hook

    @property
    def hash(self) -> str:
        return _hash(normalised(self.text), *self.how)

    @property
    def variables(self) -> list[str]:
        names = re.findall(r"\bvars\.(\w+)", " ".join((self.text, *self.how)))
        return [name for name in dict.fromkeys(names) if name not in _PLACE_VARIABLES]


def normalised(text: str) -> str:
    """Without what editors change: line endings, and white space at the ends."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def variable_hash(name: str, value: object) -> str:
    return _hash(name, value)


def is_known(digest: str) -> bool:
    return digest in _hashes()


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


@cache
def _hashes() -> frozenset[str]:
    return frozenset(HASHES.read_text("utf-8").split())


def is_runner(destination: str) -> bool:
    is_listed = destination.rpartition("/")[2] in _RUNNERS
    return is_listed or destination == "/etc/environment" or is_benchmark(destination)


def is_benchmark(destination: str) -> bool:
    return destination.startswith(_BENCHMARKS)


def is_job_hook(filename: str) -> bool:
    return bool(re.fullmatch(_JOB_HOOKS, filename))


def is_manifest(source: str) -> bool:
    return bool(re.fullmatch(_MANIFESTS, source.rstrip(")\"'").rpartition("/")[2]))
