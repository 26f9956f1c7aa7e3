"""The `cloudrun:` block of an accelerator: where Cloud Run offers it, and in which sizes."""

from blueprintgen.catalog.machines import Accelerator
from blueprintgen.records import Record

_MOST_GIB_PER_CPU = 4


class GpuOffer(Record):
    regions: tuple[str, ...]
    by_invitation: tuple[str, ...]  # more regions
    cpus: range
    advised_cpu: int
    least_memory_gib: int

    def memory_gib(self, cpu: int) -> range:
        """What an instance with this many vCPUs may have. Google advises the most."""
        return range(self.least_memory_gib, cpu * _MOST_GIB_PER_CPU + 1)


def offer_of(accelerator: Accelerator) -> GpuOffer:
    block = accelerator.blocks["cloudrun"]
    cpus = block["cpus"]
    return GpuOffer(
        regions=tuple(block["regions"]),
        by_invitation=tuple(block.get("by_invitation", ())),
        cpus=range(cpus["least"], cpus["most"] + 1, cpus.get("step", 1)),
        advised_cpu=cpus["advised"],
        least_memory_gib=block["least_memory_gib"],
    )
