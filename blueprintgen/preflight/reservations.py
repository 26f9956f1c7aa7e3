"""Whether a reservation is ready, is for these machines, and has room for them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from google.cloud import compute_v1 as api

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Role
from blueprintgen.catalog import Capacity
from blueprintgen.preflight.claims import (
    ReservationClaim,
    claims,
    require_consumable,
    require_machines,
    require_room,
)
from blueprintgen.preflight.compute import last_part
from blueprintgen.preflight.deployment import Deployment
from blueprintgen.preflight.results import Check, CheckError, UnknownError, not_given
from blueprintgen.prose import listed
from blueprintgen.records import replace

_APPROVED = ("APPROVED", "COMMITTED", "PROCURING", "PROVISIONING", "FULFILLED")
_PARTLY_FULFILLED = "FAILED_PARTIALLY_FULFILLED"
_WITHOUT_MACHINES = ("CANCELLED", "DECLINED", "DRAFTING", "FAILED")


def checks(deployment: Deployment) -> Iterator[Check]:
    groups = deployment.blueprint.node_groups
    for group in groups:
        reserved = (
            group.capacity.reserved if group.capacity else group.module.kind != ModuleKind.MIG
        )
        if reserved and not (group.reservation and group.zones):
            what = "zone" if group.reservation else "reservation"
            yield Check("reservation", str(group), partial(_unsettled, what))
    for claim in claims(groups):
        if claim.path.block:
            yield Check("reservation-block", str(claim), partial(_block, deployment, claim))
        elif claim.path.future or claim.groups[0].capacity is Capacity.FUTURE_RESERVATION:
            yield Check("future-reservation", str(claim), partial(_future, deployment, claim))
        else:
            yield Check("reservation", str(claim), partial(_reservation, deployment, claim))


def _unsettled(what: str) -> str:
    raise not_given(what)


def _reservation(deployment: Deployment, claim: ReservationClaim) -> str:
    _require_zone(claim)
    live = deployment.project(claim.path.project).reservation(claim.zone, claim.path.name)
    if not live:
        raise _not_found(deployment, claim)
    _require_ready(live.status, also="UPDATING")
    if "specific_reservation_required" in live and not live.specific_reservation_required:
        raise CheckError(
            "Any matching VM consumes it, so it cannot be named. Leave it out of the blueprint."
        )
    _require_shared(deployment, claim, live.share_settings)
    specific, chips = live.specific_reservation, live.aggregate_reservation
    require_machines(claim, specific.instance_properties, chips)
    require_consumable(claim, live)
    if chips:
        size, used = _chips(chips.reserved_resources), _chips(chips.in_use_resources)
    else:
        size = specific.assured_count if "assured_count" in specific else specific.count
        if live.delete_at_time and not size:
            return _before_its_start(deployment, claim, live)
        used = specific.in_use_count
    room = require_room(deployment, claim, size, used, in_chips=bool(chips))
    return f"{room} It ends at {live.delete_at_time}." if live.delete_at_time else room


def _before_its_start(
    deployment: Deployment, claim: ReservationClaim, live: api.Reservation
) -> str:
    """A calendar reservation exists from its approval, and holds no machines until it begins."""
    if _is_past(live.delete_at_time):
        raise CheckError(f"It ended at {live.delete_at_time}.")
    for group in claim.groups:
        if group.role is not Role.NODESET and group.min_nodes:
            raise CheckError(f"It has not begun, so {group} cannot start yet. Deploy once it has.")
    if size := live.specific_reservation.count:
        require_room(deployment, claim, size, used=0)
    return "It has not begun. The nodes can start once it has."


def _block(deployment: Deployment, claim: ReservationClaim) -> str:
    block = deployment.project(claim.path.project).block(claim.zone, claim.path)
    if not block and claim.groups[0].capacity is Capacity.FUTURE_RESERVATION:
        raise UnknownError("A future reservation has no blocks until it begins.")
    if not block:
        raise CheckError(
            "There is no such block. List them with "
            f"`gcloud compute reservations blocks list {claim.path.name} --zone {claim.zone}`."
        )
    _require_ready(block.status)
    # A block counts hosts, for TPUs too (tpu/docs/view-all-capacity-topology-tpus).
    room = require_room(deployment, claim, block.count, block.in_use_count)
    degraded = block.health_info.health_status == "DEGRADED"
    return f"{room} Some of its hosts are degraded." if degraded else room


def _future(deployment: Deployment, claim: ReservationClaim) -> str:
    _require_zone(claim)
    project, name = deployment.project(claim.path.project), claim.path.name
    # GKE names the reservation that a future one will become, and Slurm the future one itself.
    if not claim.path.future and project.reservation(claim.zone, name):
        return _reservation(deployment, claim)
    future = project.future_reservation(claim.zone, name)
    if not future and not claim.path.future:
        futures = project.future_reservations(claim.zone)
        future = next((each for each in futures if each.reservation_name == name), None)
    if not future:
        raise CheckError(
            f"Project {project.name} has no such future reservation in {claim.zone}. "
            "See `gcloud compute future-reservations list`."
        )
    if created := future.status.auto_created_reservations:
        begun = replace(claim.path, name=last_part(created[0]), future=False)
        if project.reservation(claim.zone, begun.name):
            return f"It has begun. {_reservation(deployment, replace(claim, path=begun))}"
    message = _pending_capacity(deployment, claim, future)
    if claim.groups[0].on_gke:
        raise CheckError(
            f"Google has approved it, but the reservation {name} does not exist yet, and the node "
            "pool's module reads it. Deploy the pool once it does."
        )
    return message


def _pending_capacity(
    deployment: Deployment, claim: ReservationClaim, future: api.FutureReservation
) -> str:
    status, window = future.status.procurement_status, future.time_window
    if status in _WITHOUT_MACHINES:
        raise CheckError(f"Its status is {status}, so it will give no machines.")
    if _is_past(window.end_time):
        raise CheckError(f"It ended at {window.end_time}.")
    _require_shared(deployment, claim, future.share_settings)
    specific, chips = future.specific_sku_properties, future.aggregate_reservation
    require_machines(claim, specific.instance_properties, chips)
    if chips:
        size = _chips(chips.reserved_resources)
    elif status == _PARTLY_FULFILLED:
        size = future.status.fulfilled_count
    else:
        size = specific.total_count
    room = require_room(deployment, claim, size, used=0, in_chips=bool(chips))
    if status not in (*_APPROVED, _PARTLY_FULFILLED):
        raise UnknownError(
            f"Google has not approved it yet: its status is {status or 'not given'}."
        )
    return f"{room} It begins at {window.start_time}." if window.start_time else room


def _require_zone(claim: ReservationClaim) -> None:
    if claim.path.zone not in (None, claim.zone):
        raise CheckError(f"It is in {claim.path.zone}, and the machines are in {claim.zone}.")


def _require_ready(status: str, also: str = "READY") -> None:
    if not status:
        raise UnknownError("The API does not say whether it is ready.")
    if status not in ("READY", also):
        raise CheckError(f"It is not ready: its status is {status}.")


def _require_shared(
    deployment: Deployment, claim: ReservationClaim, sharing: api.ShareSettings
) -> None:
    owner = claim.path.project or ""
    for user in dict.fromkeys(group.project for group in claim.groups if group.project != owner):
        if sharing.share_type not in ("LOCAL", "SPECIFIC_PROJECTS"):
            continue
        # The API lists projects by number, which only the default service account's name gives.
        live = deployment.project(user).itself()
        number = live.default_service_account.partition("-")[0] if live else ""
        if {user, number} & {owner, *sharing.project_map}:
            continue
        if not number.isdigit() and (sharing.project_map or owner.isdigit()):
            raise UnknownError(f"The API does not say whether {user} is among those who share it.")
        raise CheckError(f"Project {owner} does not share it with {user}. Ask its owner to.")


def _not_found(deployment: Deployment, claim: ReservationClaim) -> CheckError:
    project = deployment.project(claim.path.project)
    with suppress(UnknownError):
        if zones := project.zones_with_reservation(claim.path.name):
            where = listed(zones, "and")
            return CheckError(f"It is in {where}, and the machines are in {claim.zone}.")
    return CheckError(
        f"Project {project.name} has no such reservation in {claim.zone}. "
        "Write a shared one as projects/OWNER/reservations/NAME."
    )


def _chips(resources: Iterable[api.AllocationAggregateReservationReservedResourceInfo]) -> int:
    return sum(resource.accelerator.accelerator_count for resource in resources)


def _is_past(timestamp: str) -> bool:
    try:
        return datetime.fromisoformat(timestamp).astimezone(UTC) < datetime.now(UTC)
    except ValueError:
        return False
