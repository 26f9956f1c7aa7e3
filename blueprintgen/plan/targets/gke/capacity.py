"""How a node pool gets its machines: reservations, flex-start and Spot."""

from collections.abc import Iterator

from blueprintgen.catalog import Capacity
from blueprintgen.findings import Finding, warning
from blueprintgen.plan.model import reservation_variable
from blueprintgen.plan.targets.gke.scheduling import is_queued
from blueprintgen.plan.values import Variable
from blueprintgen.records import replace
from blueprintgen.spec.model import Pool, Spec


def variable_of(pool: Pool) -> Variable | None:
    """None also for a shared reservation, which gcluster would look for in the wrong project."""
    named = pool.reservation
    if not pool.capacity.reserved or (named and named.project):
        return None
    variable = reservation_variable(pool, named.with_blocks if named else None)
    if pool.capacity is Capacity.FUTURE_RESERVATION:  # The module cannot look one up.
        return replace(variable, about=f"the reservation made by {variable.about}")
    return variable


def settings(pool: Pool) -> dict[str, object]:
    """The settings of gke-node-pool for the pool's capacity."""
    if pool.capacity.reserved:
        affinity = {
            "consume_reservation_type": "SPECIFIC_RESERVATION",
            "specific_reservations": [_reservation(pool)],
        }
        waits = pool.capacity is Capacity.FUTURE_RESERVATION
        inactive = {"is_reservation_active": False} if waits else {}
        return {"reservation_affinity": affinity, **inactive}
    if pool.capacity.flex:
        flex: dict[str, object] = {"enable_flex_start": True, "auto_repair": False}
        if is_queued(pool):  # Each request for nodes says how long it is for.
            return flex | {"enable_queued_provisioning": True}
        return flex | {"max_run_duration": pool.max_run_seconds}
    return {"spot": True} if pool.capacity is Capacity.SPOT else {}


def warnings(spec: Spec) -> Iterator[Finding]:
    for pool in spec.pools.values():
        if pool.capacity.flex and 0 < pool.nodes < pool.max_nodes:
            key = "slices" if pool.slices else "nodes"
            message = f"flex-start keeps no node always on, so {pool.source} scales from zero"
            yield warning("spec-unsupported", (pool.source / key).at, message, f"Set {key} to 0.")
        if pool.reservation and pool.reservation.future:
            message = (
                "GKE cannot use a future reservation itself, "
                f"so the deploy looks for a reservation named {pool.reservation.name}"
            )
            remedy = "Give its `reservationName` instead, with `capacity: future-reservation`."
            yield warning("spec-unsupported", (pool.source / "reservation").at, message, remedy)


def _reservation(pool: Pool) -> dict[str, str | None]:
    """The module takes the text before the first slash as the name, so `project` is separate."""
    if variable := variable_of(pool):
        return {"name": variable.ref}
    assert pool.reservation
    return {"name": pool.reservation.with_blocks, "project": pool.reservation.project}
