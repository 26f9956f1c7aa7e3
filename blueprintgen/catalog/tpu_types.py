"""TPU accelerator types such as `v6e-256`, as gcloud and xpk spell them."""

import re
from collections.abc import Iterator
from math import log

from blueprintgen import catalog
from blueprintgen.catalog import Accelerator, Machine
from blueprintgen.cloud import tpu
from blueprintgen.findings import Position, refusal
from blueprintgen.prose import listed
from blueprintgen.records import Record


class TpuType(Record):
    family: Accelerator
    machine: Machine
    topology: str

    @property
    def preset(self) -> str:
        return f"{self.family.id}-gke"


def tpu_type(name: str, at: Position) -> TpuType:
    """What the type stands for, or a refusal that names the nearest one."""
    prefix, _, size = name.strip().lower().partition("-")
    namings = {each.id: each.type_names for each in _families() if each.type_names}
    found = next((key for key, each in namings.items() if prefix in each.prefixes), None)
    if not found:
        prefixes = listed(f"{each.prefixes[0]}-" for each in namings.values())
        remedy = f"Give a type such as v6e-16 or tpu7x-4x4x4. Those with a preset start {prefixes}."
        raise refusal("unknown-preset", at, f"no preset has the TPU type {name}", remedy)
    family, naming = catalog.accelerator(found), namings[found]
    # Where two machine types form a slice, xpk takes the one with four chips, as our presets do.
    machines = (family.default_machine, *family.machines.values())
    shapes = {each: each.topologies for each in machines if each.topologies}
    sizes = naming.topologies(each for legal in shapes.values() for each in legal.each())
    number = int(size) if re.fullmatch("[0-9]{1,9}", size) else 0
    topology = sizes.get(number, size)
    for machine, legal in shapes.items():
        if legal.allows(topology):
            return TpuType(family, machine, topology)
    wanted = number or tpu.chips(size) * naming.per_chip or 1
    near = min(sizes, key=lambda each: abs(log(each / wanted)))
    counts = "chips" if naming.per_chip == 1 else f"cores, of which a chip has {naming.per_chip}"
    remedy = f"The nearest is {prefix}-{near} ({sizes[near]}). The number counts {counts}."
    raise refusal("unknown-preset", at, f"no preset has the TPU type {name}", remedy)


def _families() -> Iterator[Accelerator]:
    names = (name for name in catalog.accelerator_ids() if name.startswith("tpu-"))
    return map(catalog.accelerator, names)
