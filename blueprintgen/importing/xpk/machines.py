"""xpk's accelerator type, counts and capacity as the preset and the pool `main`."""

import re

from blueprintgen import catalog
from blueprintgen.catalog import Capacity, Machine
from blueprintgen.catalog.tpu_types import tpu_type
from blueprintgen.cloud import tpu
from blueprintgen.cloud.reservations import parse_reservation
from blueprintgen.findings import refusal
from blueprintgen.importing.proposal import Outcome
from blueprintgen.importing.xpk.arguments import Arguments
from blueprintgen.prose import did_you_mean, listed

_TYPE_FLAGS = ("--tpu-type", "--device-type")
_SLICE_FLAGS = ("--num-slices", "--num-cubes")
_CAPACITY = {
    "--on-demand": Capacity.ON_DEMAND,
    "--spot": Capacity.SPOT,
    "--flex": Capacity.FLEX_START,
    "--reservation": Capacity.RESERVATION,
}
_GPU_NODES = 2  # xpk's default


def import_machines(cluster: Arguments) -> Machine:
    flag = _one_of(cluster, _TYPE_FLAGS)
    if not flag:
        message = "the command does not say which accelerators it wants"
        raise refusal("cannot-import", cluster.at, message, f"Add {listed(_TYPE_FLAGS)}.")
    machine, topology = _machine(cluster, flag)
    cluster.require("preset", f"{machine.accelerator}-gke", flag)
    cluster.require("pools.main.machine_type", machine.type, flag)
    cluster.require("pools.main.topology", topology, flag)
    count = _import_size(cluster, machine, topology)
    _import_capacity(cluster, machine)
    is_pool_per_slice = bool(topology and tpu.chips(topology) > machine.devices)
    _import_reservations(cluster, count if is_pool_per_slice else 1)
    return machine


def _one_of(cluster: Arguments, flags: tuple[str, ...]) -> str | None:
    given = [flag for flag in flags if flag in cluster]
    if len(given) > 1:
        message = f"{listed(given, 'and')} exclude each other"
        raise refusal("cannot-import", cluster.place(given[1]), message, "Keep one of them.")
    return given[0] if given else None


def _machine(cluster: Arguments, flag: str) -> tuple[Machine, str | None]:
    name, at = (cluster.text(flag) or "").strip().lower(), cluster.place(flag)
    known = {each.xpk_type: each for each in catalog.all_machines() if each.xpk_type}
    if machine := known.get(name):
        return machine, None
    if flag == "--tpu-type" or re.match("v[0-9]|tpu|[0-9]", name):
        meant = tpu_type(name, at)
        return meant.machine, meant.topology
    remedy = did_you_mean(name, known, f"A preset needs a TPU type, or {listed(known)}.")
    raise refusal("cannot-import", at, f"no preset has the device type {name}", remedy)


def _import_size(cluster: Arguments, machine: Machine, topology: str | None) -> int:
    """Returns the most slices or nodes."""
    key, flags = ("slices", _SLICE_FLAGS) if topology else ("nodes", ("--num-nodes",))
    counts = {number for flag in flags if (number := cluster.number(flag)) is not None}
    if len(counts) > 1:
        _one_of(cluster, flags)
    count = counts.pop() if counts else 1 if topology else _GPU_NODES
    if "--enable-autoprovisioning" not in cluster:
        cluster.require(f"pools.main.{key}", count, *flags)
        return count
    chips = tpu.chips(topology) if topology else machine.devices
    low, high = "--autoprovisioning-min-chips", "--autoprovisioning-max-chips"
    least, most = cluster.number(low) or 0, cluster.number(high) or count * chips
    cluster.require(f"pools.main.{key}", -(-least // chips), low, "--enable-autoprovisioning")
    cluster.require(f"pools.main.max_{key}", most // chips, high, *flags)
    why = "the pool scales, but GKE adds none of another shape: see gke.auto_provision"
    cluster.note(Outcome.DROPPED, why, "--enable-autoprovisioning")
    return most // chips


def _import_capacity(cluster: Arguments, machine: Machine) -> None:
    flag = _one_of(cluster, tuple(_CAPACITY))
    if not flag:
        cluster.proposal.checks.append("No flag chooses the capacity: see pools.main.capacity.")
        return
    capacity = _CAPACITY[flag]
    if capacity.flex and not machine.is_tpu and (cluster.number("--num-slices") or 1) == 1:
        capacity = Capacity.FLEX_START_QUEUED  # xpk has Kueue ask for all of a job's GPUs at once.
    cluster.require("pools.main.capacity", str(capacity), flag)


def _import_reservations(cluster: Arguments, node_pools: int) -> None:
    """Of several reservations, xpk gives one to each node pool."""
    flag = "--reservation"
    first, *others = [each.strip() for each in (cluster.text_or_blank(flag) or "").split(",")]
    cluster.require("pools.main.reservation", first, flag)
    for index, name in enumerate(filter(None, others), start=1):
        reservation = parse_reservation(name)
        if not reservation or len(others) + 1 != node_pools:
            why = f"a pool has one reservation, {first}: add a pool for {name}"
            cluster.note(Outcome.DROPPED, why, flag)
            continue
        entry = {"name": reservation.with_blocks}
        entry |= {"project": reservation.project} if reservation.project else {}
        affinity = {
            "consume_reservation_type": "SPECIFIC_RESERVATION",
            "specific_reservations": [entry],
        }
        cluster.put(f"overrides.main_pool_{index}.reservation_affinity", affinity, flag)
