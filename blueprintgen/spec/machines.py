"""Which machine a pool asks for, and for a TPU which slices."""

import re
from typing import Any

from blueprintgen import catalog
from blueprintgen.catalog import Accelerator, Machine, Preset
from blueprintgen.cloud import tpu
from blueprintgen.cloud.series import series_of
from blueprintgen.prose import did_you_mean, listed
from blueprintgen.records import replace
from blueprintgen.spec.model import MAIN
from blueprintgen.spec.source import Source

_N1 = r"n1-(?:standard|highmem|highcpu)-(1|2|4|8|16|32|64|96)|n1-custom-(\d{1,2})-\d+"


def family_of(
    name: str, data: dict[str, Any], preset: Preset, source: Source
) -> Accelerator | None:
    """None for a pool of plain CPU machines."""
    named = data.get("accelerator")
    if name == MAIN:
        if named not in (None, preset.accelerator.id):
            message = f"the pool main is the preset's accelerator, {preset.accelerator.id}"
            remedy = f"Change the preset, or give {named} a pool with another name."
            raise (source / "accelerator").refusal(message, remedy)
        return preset.accelerator
    if named is None:
        return _family_by_machine(data.get("machine_type"), source)
    if named not in catalog.accelerator_ids():
        remedy = did_you_mean(named, catalog.accelerator_ids())
        raise (source / "accelerator").refusal(f"there is no accelerator {named}", remedy)
    return catalog.accelerator(named)


def machine_of(family: Accelerator, data: dict[str, Any], source: Source) -> Machine:
    if family.attach:
        return _with_attached_gpus(family, data, source)
    machine_type = data.get("machine_type")
    if machine_type is not None and machine_type not in family.machines:
        message = f"{machine_type} is not a machine type of {family.id}"
        raise (source / "machine_type").refusal(message, f"Use {listed(family.machines)}.")
    machine = family.machines[machine_type] if machine_type else family.default_machine
    if machine.is_tpu and "topology" in data:
        return _forming(data["topology"], family, machine, machine_type is not None, source)
    if data.get("gpus", machine.devices) != machine.devices:
        sizes = [m.type for m in family.machines.values() if m.devices == data["gpus"]]
        remedy = f"Remove `gpus`, and set machine_type to {listed(sizes or family.machines)}."
        message = f"{machine.type} comes with {machine.devices} of its accelerators built in"
        raise (source / "gpus").refusal(message, remedy)
    return machine


def default_topology(family: Accelerator, machine: Machine) -> str:
    assert machine.topologies
    usual: str = family.defaults["pools"][MAIN]["topology"]
    return usual if machine.topologies.allows(usual) else machine.topologies.named[0]


def _family_by_machine(machine_type: str | None, source: Source) -> Accelerator | None:
    if machine_type is None:
        remedy = "Give it a machine_type, an accelerator, or both."
        raise source.refusal(f"{source} does not say which machines it has", remedy)
    if machine := catalog.find_machine(machine_type):
        return catalog.accelerator(machine.accelerator)
    if kin := catalog.machines_of_series(series_of(machine_type)):
        remedy = did_you_mean(machine_type, kin)
        raise (source / "machine_type").refusal(f"there is no {machine_type}", remedy)
    return None


def _with_attached_gpus(family: Accelerator, data: dict[str, Any], source: Source) -> Machine:
    gpus = data.get("gpus", family.default_machine.devices)
    if gpus not in family.attach:
        message = f"an N1 cannot have {gpus} of {family.default_machine.device.type}"
        raise (source / "gpus").refusal(message, f"Use {listed(family.attach)}.")
    suited = next(machine for machine in family.machines.values() if machine.devices == gpus)
    machine_type = data.get("machine_type", suited.type)
    match = re.fullmatch(_N1, machine_type)
    vcpus = int(match[1] or match[2]) if match else 0
    if not 0 < vcpus <= family.attach[gpus]:
        message = (
            f"{gpus} of {suited.device.type} need an N1 with at most {family.attach[gpus]} vCPUs, "
            f"which {machine_type} is not"
        )
        raise (source / "machine_type").refusal(message, f"Use {suited.type}, or more GPUs.")
    return replace(suited, type=machine_type, vcpus=vcpus)


def _forming(
    topology: str, family: Accelerator, machine: Machine, chosen: bool, source: Source
) -> Machine:
    """The machine type that forms the slice; `chosen` if the user named `machine`."""
    if "-" in topology:
        from blueprintgen.catalog.tpu_types import tpu_type

        meant = tpu_type(topology, (source / "topology").at)
        other = "" if meant.family.id == family.id else f" That is a slice of {meant.family.id}."
        message = f"{topology} is an accelerator type, and not a topology"
        raise (source / "topology").refusal(message, f"Set topology to {meant.topology}.{other}")
    shapes = {m: m.topologies for m in (machine, *family.machines.values()) if m.topologies}
    able = [candidate for candidate, legal in shapes.items() if legal.allows(topology)]
    if not able:
        near = tpu.nearest(topology, [each for legal in shapes.values() for each in legal.each()])
        remedy = f"The nearest is {near}, with {tpu.chips(near)} chips."
        raise (source / "topology").refusal(f"{family.id} has no topology {topology}", remedy)
    if chosen and machine not in able:
        remedy = f"Set machine_type to {listed(candidate.type for candidate in able)}."
        raise (source / "topology").refusal(f"{machine.type} cannot form {topology}", remedy)
    return able[0]
