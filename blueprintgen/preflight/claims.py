"""What a blueprint asks of each reservation, block and sub-block."""

from collections.abc import Iterable, Iterator

from google.cloud import compute_v1 as api

from blueprintgen.blueprint.model import NodeGroup, Role
from blueprintgen.blueprint.quota import devices_of
from blueprintgen.cloud.reservations import Reservation
from blueprintgen.preflight.compute import last_part
from blueprintgen.preflight.deployment import Deployment, reservation_of, scaled
from blueprintgen.preflight.results import CheckError, UnknownError, known, not_given
from blueprintgen.records import Record, replace

_BOUND = "RESERVATION_BOUND"


class ReservationClaim(Record):
    path: Reservation  # with its owner filled in
    zone: str
    groups: list[NodeGroup]  # the groups that consume it

    def __str__(self) -> str:
        return f"{self.path.with_blocks} in {self.zone}"


def claims(groups: Iterable[NodeGroup]) -> list[ReservationClaim]:
    """A group in a sub-block consumes the block and the reservation too."""
    found: dict[tuple[Reservation, str], list[NodeGroup]] = {}
    for group in groups:
        for zone in group.zones:
            for path in _levels(group, zone):
                found.setdefault((path, zone), []).append(group)
    return [ReservationClaim(path, zone, drawing) for (path, zone), drawing in found.items()]


def require_machines(
    claim: ReservationClaim,
    reserved: api.AllocationSpecificSKUAllocationReservedInstanceProperties,
    chips: api.AllocationAggregateReservation,
) -> None:
    """A reservation is for one machine type with its GPUs, or for the chips of one TPU family."""
    held = last_part(reserved.machine_type) or chips.vm_family
    if not held:
        raise UnknownError("The API does not say which machines it is for.")
    for group in claim.groups:
        wanted = known(group.machine_type, "machine type")
        # A TPU family's name ends in its machine series: VM_FAMILY_CLOUD_TPU_POD_SLICE_CT5P.
        if wanted != held and not held.endswith(f"_{wanted.partition('-')[0].upper()}"):
            raise CheckError(f"It is for {held}, and {group} is {wanted}.")
        if not group.machine:
            _require_attached_gpus(group, reserved.guest_accelerators)


def require_consumable(claim: ReservationClaim, live: api.Reservation) -> None:
    """A VM must match a reservation's provisioning model, local SSDs and placement policy.

    Slurm takes the model and the policy from the reservation, and GKE the model.
    """
    bound = live.deployment_type == "DENSE"
    reserved_ssds = len(live.specific_reservation.instance_properties.local_ssds)
    policy = next(map(last_part, live.resource_policies.values()), "")
    for group in claim.groups:
        model = group.module.value("provisioning_model")
        plain_vms = group.role in (Role.VM, Role.MIG)
        if plain_vms and not model.is_unknown:
            if bound and model.text != _BOUND:
                raise CheckError(
                    f"It is a dense one, so {group} needs provisioning_model {_BOUND}."
                )
            # A calendar reservation, which has an end, is bound too.
            if model.text == _BOUND and not (bound or live.delete_at_time):
                raise CheckError(f"It is not a dense one, so {group} cannot use it as {_BOUND}.")
        ssds = _local_ssds(group)
        if ssds not in (None, reserved_ssds):
            raise CheckError(
                f"Its machines have {reserved_ssds} local SSDs, and those of {group} have {ssds}."
            )
        placement = group.module.value("placement_policy")
        if policy and group.role is not Role.NODESET and not placement.is_unknown:
            if placement["name"].text != policy:
                raise CheckError(
                    f"It has the placement policy {policy}, which {group} does not use. Name it "
                    "in the module's placement_policy if that takes a name, or use another "
                    "reservation."
                )
        elif group.role is Role.VM and placement.is_set and not bound:
            raise CheckError(f"It has no placement policy, and {group} has one. Turn that off.")


def _local_ssds(group: NodeGroup) -> int | None:
    """The number of local SSDs, or None if they come with the machine type or are not known."""
    if group.role is Role.NODESET or (group.machine and group.machine.local_ssd_gib):
        return None
    settings = (
        "local_ssd_count",
        "local_ssd_count_ephemeral_storage",
        "local_ssd_count_nvme_block",
    )
    values = [group.module.value(name) for name in settings]
    if "lssd" in (group.machine_type or "") or any(each.is_unknown for each in values):
        return None
    return sum(int(each.text or 0) for each in values if (each.text or "0").isdigit())


def require_room(
    deployment: Deployment, claim: ReservationClaim, size: int, used: int, *, in_chips: bool = False
) -> str:
    def units(group: NodeGroup) -> int:
        nodes = group.max_nodes
        each = _units_per_node(group, in_chips=in_chips)
        if nodes is None or not each:
            raise not_given(f"size of {group}")
        zones = len(group.zones)
        nodes_in_zone = (nodes + zones - 1) // zones
        return nodes_in_zone * each

    most = sum(units(group) for group in claim.groups)
    needs = f"The blueprint needs {most} {'chips' if in_chips else 'nodes'}{scaled(claim.groups)}"
    if most > size:
        raise CheckError(f"{needs}, and it has {size} usable in all.")
    free = max(0, size - used)
    own = 0 if most <= free else min(used, _already_held(deployment, claim, in_chips=in_chips))
    held = f", besides {own} that this deployment holds" if own else ""
    message = f"{needs}, and {free} of {size} are free{held}."
    if most > free + own:
        raise CheckError(f"{message} Free {most - free - own} more, or use fewer.")
    return message


def _levels(group: NodeGroup, zone: str) -> Iterator[Reservation]:
    if not group.reservation:
        return
    path = replace(
        group.reservation,
        project=group.reservation.project or group.project,
        zone=group.reservation.zone or zone,
    )
    whole, block = replace(path, block=None, sub_block=None), replace(path, sub_block=None)
    yield from dict.fromkeys((whole, block, path))


def _require_attached_gpus(group: NodeGroup, reserved: Iterable[api.AcceleratorConfig]) -> None:
    device, count = devices_of(group)
    if count is None or (count and not device):
        raise not_given(f"GPUs of {group}")
    wanted = f"{count} {device}" if count else "no GPU"
    cards = (f"{gpus.accelerator_count} {last_part(gpus.accelerator_type)}" for gpus in reserved)
    if (held := next(cards, "no GPU")) != wanted:
        raise CheckError(f"Its machines have {held}, and those of {group} have {wanted}.")


def _units_per_node(group: NodeGroup, *, in_chips: bool) -> int | None:
    if not in_chips:
        return 1
    _, chips = devices_of(group)
    return chips


def _already_held(deployment: Deployment, claim: ReservationClaim, *, in_chips: bool) -> int:
    """How much of the reservation the deployment's running VMs use."""
    held = {
        vm.name: _units_per_node(group, in_chips=in_chips) or 0
        for group in claim.groups
        for vm in deployment.running(group)
        if last_part(vm.zone) in ("", claim.zone) and _is_inside(reservation_of(vm), claim.path)
    }
    return sum(held.values())


def _is_inside(place: Reservation | None, path: Reservation) -> bool:
    return (
        place is not None
        and place.name == path.name
        and path.block in (None, place.block)
        and path.sub_block in (None, place.sub_block)
    )
