"""`presets/` as typed objects. A file is parsed only when it is asked for."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.catalog.machines import (
    Accelerator,
    Capacity,
    Fabric,
    Machine,
    Nics,
    accelerator_from,
)
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud.series import series_of
from blueprintgen.records import Record
from blueprintgen.resources import PRESETS

__all__ = ["Accelerator", "Capacity", "Fabric", "Machine", "Nics", "Preset", "Target"]


class Target(Record):
    id: TargetId
    title: str
    capacity: dict[Capacity, str | None]  # None where the target can do it, else why it cannot
    limited_to: str  # why an accelerator that does not list this target cannot use it
    defaults: dict[str, Any]  # a partial spec
    scales_to: int  # the main pool's `max_nodes` by default, unless `nodes` is more


class Preset(Record):
    accelerator: Accelerator
    target: Target

    @property
    def name(self) -> str:
        return f"{self.accelerator.id}-{self.target.id}"

    @property
    def caveat(self) -> str | None:
        return self.accelerator.targets[self.target.id].caveat

    def capacity(self, machine: Machine | None = None) -> tuple[Capacity, ...]:
        """The ways to get this machine, or the preset's default one, on the target."""
        offered = (machine or self.accelerator.default_machine).capacity
        return tuple(model for model in offered if not self.why_not(model))

    def why_not(self, model: Capacity) -> str | None:
        """Why the target cannot get this family's machines in that way, whatever Google offers."""
        own = self.accelerator.targets[self.target.id].cannot
        return self.target.capacity[model] or own.get(model)


def accelerator_ids() -> list[str]:
    return sorted(path.stem for path in (PRESETS / "accelerators").glob("*.yaml"))


def target_ids() -> list[str]:
    return sorted(path.stem for path in (PRESETS / "targets").glob("*.yaml"))


@cache
def accelerator(name: str) -> Accelerator:
    return accelerator_from(name, yamlfile.load(PRESETS / "accelerators" / f"{name}.yaml"))


@cache
def target(name: str) -> Target:
    data = yamlfile.load(PRESETS / "targets" / f"{name}.yaml")
    capacity = {model: data["cannot"].get(model) for model in Capacity}
    scales_to = data.get("scales_to", 0)
    return Target(
        TargetId(name), data["title"], capacity, data["limited_to"], data["defaults"], scales_to
    )


def all_accelerators() -> list[Accelerator]:
    return [accelerator(name) for name in accelerator_ids()]


def all_machines() -> list[Machine]:
    return [machine for family in all_accelerators() for machine in family.machines.values()]


def all_presets() -> list[Preset]:
    return [
        Preset(family, target(name)) for family in all_accelerators() for name in family.targets
    ]


@cache
def find_machine(machine_type: str) -> Machine | None:
    """The machine type, if it comes with accelerators. An N1 does not: see `find_attached`."""
    for family in _families_of(machine_type):
        if machine_type in family.machines and not family.attach:
            return family.machines[machine_type]
    return None


@cache
def find_attached(device_type: str) -> Accelerator | None:
    """The family of a GPU that is attached to a general machine, such as `nvidia-tesla-t4`."""
    for family in _families_of("n1"):
        if family.attach and family.default_machine.device.type == device_type:
            return family
    return None


def machines_of_series(series: str) -> list[str]:
    """The machine types of a series that always has accelerators, such as `a3`."""
    families = [family for family in _families_of(series) if not family.attach]
    return [name for f in families for name in f.machines if name.startswith(f"{series}-")]


def _families_of(machine_type: str) -> Iterator[Accelerator]:
    """The families of a machine type's series, the likeliest first, each parsed when it is reached.

    A family's id starts with its series, and a TPU's with `tpu-` and its version.
    """
    series = series_of(machine_type)
    tpu = re.match("(?:ct|tpu)([0-9]+)", series)
    prefixes = (f"tpu-v{tpu[1]}", f"tpu-{tpu[1]}") if tpu else (f"{series}-",)
    names = [name for name in accelerator_ids() if f"{name}-".startswith(prefixes)]
    return map(accelerator, sorted(names, key=lambda name: not machine_type.startswith(name)))
