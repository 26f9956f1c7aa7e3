"""The `node:` block of an accelerator: what its Compute Engine nodes boot and install."""

from typing import Any

from blueprintgen.catalog import versions
from blueprintgen.catalog.machines import Accelerator, Fabric, Machine
from blueprintgen.cloud.instances import BOOT_DISK_GIB
from blueprintgen.records import Record


class BootImage(Record):
    """A public image, by exactly one of `name` and `family`."""

    project: str
    name: str | None = None
    family: str | None = None

    @classmethod
    def at(cls, path: str) -> "BootImage":
        """From PROJECT/NAME or PROJECT/family/FAMILY."""
        project, _, name = path.partition("/")
        if name.startswith("family/"):
            return cls(project, family=name.removeprefix("family/"))
        return cls(project, name=name)

    @property
    def path(self) -> str:
        return f"{self.project}/{self.name or f'family/{self.family}'}"


class ImageBuilder(Record):
    """The VM that builds an image. It has the nodes' architecture, and needs no GPU."""

    machine_type: str
    disk_type: str = "pd-balanced"
    disk_gib: int = BOOT_DISK_GIB  # also the default, and the least, for the nodes


class NodeFacts(Record):
    image: BootImage  # what plain VMs boot, and what every build starts from
    builder: ImageBuilder
    components: tuple[str, ...]  # names from plan/components.py, in any order
    settings: dict[str, str]  # for the scripts, over the components' own
    nccl: dict[str, str]  # variables for NCCL, over the fabric's own
    slurm_image: BootImage | None  # a public image with Slurm that can stand in for a build
    prebuilt_image: BootImage | None  # Google's ready image, with Slurm, CUDA and the fabric
    resume_timeout: int  # seconds for a Slurm node to be created and to boot


_CPU_BLOCKS: dict[str, dict[str, Any]] = {
    "x86_64": {
        "image": "${plain-image}",
        "slurm_image": "${slurm-image}",
        "builder": {"machine_type": "n2-standard-16"},
    },
    "arm64": {
        "image": "${arm-plain-image}",
        "builder": {"machine_type": "c4a-highcpu-16", "disk_type": "hyperdisk-balanced"},
    },
}


def node_of(accelerator: Accelerator, machine: Machine) -> NodeFacts:
    """A family whose small machines lack its fabric has a second block for them."""
    block = accelerator.blocks["node"]
    if machine.nics.fabric is Fabric.NONE:
        block = block.get("without_fabric", block)
    return _node(block)


def cpu_node(arch: str) -> NodeFacts:
    """What a pool without GPUs boots."""
    return _node(_CPU_BLOCKS[arch])


def _node(block: dict[str, Any]) -> NodeFacts:
    block = versions.filled(block)
    return NodeFacts(
        image=BootImage.at(block["image"]),
        builder=ImageBuilder(**block["builder"]),
        components=tuple(block.get("components", ())),
        settings={key: str(value) for key, value in block.get("settings", {}).items()},
        nccl={key: str(value) for key, value in block.get("nccl", {}).items()},
        slurm_image=BootImage.at(block["slurm_image"]) if "slurm_image" in block else None,
        prebuilt_image=BootImage.at(block["prebuilt_image"]) if "prebuilt_image" in block else None,
        resume_timeout=block.get("resume_timeout", 1200),
    )
