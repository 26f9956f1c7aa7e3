"""A pool's size and capacity."""

from typing import Any

from blueprintgen.catalog import Accelerator, Capacity, Machine, Preset, Target, all_accelerators
from blueprintgen.catalog.node import BootImage
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import tpu
from blueprintgen.cloud.instances import FLEX_START_SECONDS
from blueprintgen.cloud.reservations import Reservation, parse_reservation
from blueprintgen.prose import listed
from blueprintgen.spec import machines
from blueprintgen.spec.model import MAIN, Pool, PrebuiltImage, Slices, Taint, arch_of
from blueprintgen.spec.presets import pair
from blueprintgen.spec.schema.keys import defaults_of
from blueprintgen.spec.schema.pools import POOL
from blueprintgen.spec.source import Source

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_NO_THREAD_CHOICE = ("t2d-", "h3-", "h4d-")  # compute/docs/instances/set-threads-per-core
_NODE_KEYS = ("nodes", "max_nodes")
_SLICE_KEYS = ("slices", "max_slices")


def resolve_pool(
    name: str, data: dict[str, Any], preset: Preset, zone: str, source: Source
) -> Pool:
    family = machines.family_of(name, data, preset, source)
    offer = pair(family, preset.target, source) if family else None
    machine = machines.machine_of(family, data, source) if family else None
    machine_type = machine.type if machine else data["machine_type"]
    if not machine and "gpus" in data:
        attached = listed(each.id for each in all_accelerators() if each.attach)
        remedy = f"Set accelerator to {attached}, or remove `gpus`."
        raise (source / "gpus").refusal(f"{source} does not say which GPUs to attach", remedy)
    if family and machine and machine.is_tpu:
        slices = _slices(family, machine, data, source)
        nodes, max_nodes = slices.always_on * slices.nodes_each, slices.most * slices.nodes_each
    else:
        _refuse_keys(data, ("topology", *_SLICE_KEYS), "is for TPUs", _NODE_KEYS, source)
        usual = family.defaults["pools"][MAIN]["nodes"] if family else 1
        slices = None
        if name == MAIN and data.get("nodes", usual) < preset.target.scales_to:
            data = {"max_nodes": preset.target.scales_to} | data
        if (
            preset.target.id == TargetId.SLURM
            and data.get("nodes") == data.get("max_nodes", 0) == 0
        ):
            nodes = max_nodes = 0  # parked
        else:
            nodes, max_nodes = _counts(data, _NODE_KEYS, usual if name == MAIN else None, source)
    reservation = _reservation(data, zone, source / "reservation")
    capacity = _capacity(data, reservation, offer, machine, machine_type, preset.target, source)
    return Pool(
        name=name,
        source=source,
        machine_type=machine_type,
        machine=machine,
        nodes=nodes,
        max_nodes=max_nodes,
        capacity=capacity,
        reservation=reservation,
        max_run_seconds=_run_seconds(data, capacity, source / "max_run_duration"),
        slices=slices,
        disk_gib=data.get("disk_gib"),
        bulk=data.get("bulk", False),
        placement=_placement(data, machine, capacity, source / "placement"),
        threads_per_core=_threads(data, machine, machine_type, source / "threads_per_core"),
        image=resolve_image(data.get("image"), source / "image"),
        zones=tuple(sorted(set(data.get("zones") or [zone]))),
        labels=data.get("labels", {}),
        taints=tuple(map(_taint, data.get("taints", ()))),
    )


def resolve_image(data: dict[str, Any] | None, source: Source) -> BootImage | PrebuiltImage | None:
    named = {key: value for key, value in (data or {}).items() if key != "prebuilt"}
    if data and data.get("prebuilt"):
        if named:
            message = "a prebuilt image is Google's choice, so it has no project, family or name"
            raise source.refusal(message, f"Remove {listed(named, 'and')}, or `prebuilt`.")
        return PrebuiltImage()
    if data is None or (data and not named):
        return None
    if "project" not in named:
        raise source.refusal(f"{source / 'project'} is missing", "Name the project that holds it.")
    if ("family" in named) == ("name" in named):
        raise source.refusal("image needs a family or a name", "Give exactly one of the two.")
    return BootImage(**named)


def seconds_in(duration: str) -> int:
    return int(duration.rstrip("smhd")) * _SECONDS.get(duration[-1], 1)


def _taint(text: str) -> Taint:
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    return Taint(key, value, effect)


def _placement(
    data: dict[str, Any], machine: Machine | None, capacity: Capacity, source: Source
) -> bool | None:
    placement: bool | None = data.get("placement")
    if placement is False and machine and machine.domain_nodes:
        message = f"{machine.type} comes only in NVLink domains, which are a placement policy"
        raise source.refusal(message, "Remove `placement`.", "spec-unsupported")
    if placement and (capacity.flex or capacity is Capacity.FUTURE_RESERVATION):
        message = f"the Toolkit takes no placement policy for {capacity} machines"
        raise source.refusal(message, "Remove `placement`.", "spec-unsupported")
    return placement


def _threads(
    data: dict[str, Any], machine: Machine | None, machine_type: str, source: Source
) -> int | None:
    threads: int | None = data.get("threads_per_core")
    is_fixed = arch_of(machine_type) == "arm64" or machine_type.startswith(_NO_THREAD_CHOICE)
    if threads and (is_fixed or (machine and (machine.threads_per_core == 1 or machine.is_tpu))):
        message = f"{machine_type} has no choice of threads per core"
        raise source.refusal(message, "Remove `threads_per_core`.", "spec-unsupported")
    return threads


def _refuse_keys(
    data: dict[str, Any], keys: tuple[str, ...], why: str, instead: tuple[str, ...], source: Source
) -> None:
    for key in keys:
        if key in data:
            remedy = f"Size this pool with {listed(instead, 'and')}."
            raise (source / key).refusal(f"{source / key} {why}", remedy, "spec-unsupported")


def _slices(family: Accelerator, machine: Machine, data: dict[str, Any], source: Source) -> Slices:
    _refuse_keys(data, (*_NODE_KEYS, "gpus"), "is not for TPUs", ("topology", "slices"), source)
    topology = data.get("topology") or machines.default_topology(family, machine)
    nodes_each = tpu.chips(topology) // machine.devices
    return Slices(topology, nodes_each, *_counts(data, _SLICE_KEYS, 1, source))


def _counts(
    data: dict[str, Any], keys: tuple[str, str], usual: int | None, source: Source
) -> tuple[int, int]:
    """How many are always on, and the most. Only the main pool has a `usual` count of nodes."""
    least_key, most_key = keys
    if usual is None and not data.keys() & keys:
        remedy = f"Give it {least_key}, {most_key}, or both."
        raise source.refusal(f"{source} does not say how large it is", remedy)
    least = data.get(least_key, min(usual or 0, data.get(most_key, usual or 0)))
    most = data.get(most_key, least)
    if most < max(least, 1):
        message = f"{source} has {least_key} {least} and {most_key} {most}"
        remedy = f"Set {most_key} to {max(least, 1)} or more."
        raise (source / (most_key if most_key in data else least_key)).refusal(message, remedy)
    return least, most


def _reservation(data: dict[str, Any], zone: str, source: Source) -> Reservation | None:
    if "reservation" not in data:
        return None
    reservation = parse_reservation(data["reservation"].strip())
    if not reservation:
        remedy = (
            "Write NAME or projects/PROJECT/reservations/NAME; either may end in "
            "/reservationBlocks/BLOCK and /reservationSubBlocks/SUB-BLOCK."
        )
        raise source.refusal(f"{data['reservation']!r} does not name a reservation", remedy)
    if reservation.zone not in (None, zone):
        message = f"the reservation is in {reservation.zone}, but the cluster is in {zone}"
        raise source.refusal(message, f"Set zone to {reservation.zone}.")
    return reservation


def _for_cpus(target: Target) -> tuple[Capacity, ...]:
    """Flex-start is for accelerators."""
    return tuple(model for model in Capacity if not model.flex and not target.capacity[model])


def _capacity(
    data: dict[str, Any],
    reservation: Reservation | None,
    offer: Preset | None,
    machine: Machine | None,
    machine_type: str,
    target: Target,
    source: Source,
) -> Capacity:
    offered = offer.capacity(machine) if offer else _for_cpus(target)
    implied = Capacity.FUTURE_RESERVATION if reservation and reservation.future else None
    implied = implied or (Capacity.RESERVATION if reservation else None)
    capacity = Capacity(data.get("capacity") or implied or offered[0])
    place = source / ("capacity" if "capacity" in data else "reservation")
    if reservation and not capacity.reserved:
        message = f"{capacity} machines cannot use a reservation"
        raise place.refusal(message, "Remove `reservation`, or set capacity to reservation.")
    if implied is Capacity.FUTURE_RESERVATION and capacity is not implied:
        message = "`reservation` names a future reservation"
        raise place.refusal(message, "Set capacity to future-reservation.")
    if capacity is Capacity.FUTURE_RESERVATION and reservation and reservation.block:
        message = "a future reservation has no blocks yet"
        raise place.refusal(message, "Remove the block, or set capacity to reservation.")
    if capacity not in offered:
        why = offer.why_not(capacity) if offer else target.capacity[capacity]
        why = why or "Google does not offer it"
        message = f"{machine_type} on {target.title} cannot use {capacity}: {why}"
        raise place.refusal(message, f"Set capacity to {listed(offered)}.", "spec-unsupported")
    return capacity


def _run_seconds(data: dict[str, Any], capacity: Capacity, source: Source) -> int | None:
    text = data.get("max_run_duration")
    if text is None:
        return seconds_in(defaults_of(POOL)["max_run_duration"]) if capacity.flex else None
    if not capacity.flex:
        remedy = "Remove it, or set capacity to flex-start."
        raise source.refusal(f"{capacity} machines have no max_run_duration", remedy)
    seconds = seconds_in(text)
    if seconds not in FLEX_START_SECONDS:
        raise source.refusal(f"flex-start cannot run for {text}", "Use 10m to 7d.")
    return seconds
