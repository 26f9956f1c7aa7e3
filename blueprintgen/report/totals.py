"""A blueprint's size and cost at its largest. The prices are the user's: we ship none."""

from collections.abc import Iterator

from blueprintgen.blueprint import quota
from blueprintgen.blueprint.model import Blueprint, Role, StorageKind

HOURS_A_MONTH = 730
NEVER_PRICED = "disks, networking and licences"
_WORKERS = (Role.NODESET, Role.TPU_NODESET, Role.VM, Role.MIG, Role.GKE_POOL)


def totals(blueprint: Blueprint) -> dict[str, float | None]:
    """Total nodes, accelerators, storage and cost. Unknown counts are left out of the sums."""
    groups = [group for group in blueprint.node_groups if group.role in _WORKERS]
    instances = sum(service.max_instances or 0 for service in blueprint.cloud_run_services)
    devices = sum((group.max_nodes or 0) * (quota.devices_of(group)[1] or 0) for group in groups)
    gpu_services = (service for service in blueprint.cloud_run_services if service.gpu_type)
    devices += sum(service.max_instances or 0 for service in gpu_services)
    priced, _ = costs(blueprint)
    return {
        "nodes": sum(group.max_nodes or 0 for group in groups) + instances,
        "accelerators": devices,
        "storage_gib": sum(store.size_gib or 0 for store in blueprint.storage),
        "monthly_cost": monthly_cost(blueprint, priced),
    }


def cost_fields(blueprint: Blueprint) -> dict[str, object]:
    priced, not_priced = costs(blueprint)
    return {"monthly_cost": monthly_cost(blueprint, priced), "not_priced": not_priced}


def costs(blueprint: Blueprint) -> tuple[dict[str, float], list[str]]:
    """The monthly cost by price name, and the names that lack a price or a known amount."""
    if not blueprint.prices:
        return {}, []
    prices = {name.lower(): price for name, price in blueprint.prices.items()}
    priced: dict[str, float] = {}
    left_out: dict[str, None] = {}
    for name, amount in _amounts(blueprint):
        if amount is None or name.lower() not in prices:
            left_out[name] = None
        else:
            priced[name] = priced.get(name, 0) + amount * prices[name.lower()]
    return priced, list(left_out)


def monthly_cost(blueprint: Blueprint, priced: dict[str, float]) -> float | None:
    """None without the price of any machine that runs jobs, as the total would be far too low."""
    names = [group.machine_type for group in blueprint.node_groups if group.role in _WORKERS]
    names += [service.gpu_type or service.module.id for service in blueprint.cloud_run_services]
    has_total = any(name in priced for name in names) if names else bool(priced)
    return round(sum(priced.values()), 2) if has_total else None


def _amounts(blueprint: Blueprint) -> Iterator[tuple[str, int | None]]:
    """Hours of machines, and GiB-months of storage."""
    for group in blueprint.node_groups:
        hours = None if group.max_nodes is None else group.max_nodes * HOURS_A_MONTH
        yield group.machine_type or group.module.id, hours
    for service in blueprint.cloud_run_services:
        hours = None if service.max_instances is None else service.max_instances * HOURS_A_MONTH
        yield service.gpu_type or service.module.id, hours
    for store in blueprint.storage:
        if store.kind is StorageKind.LUSTRE:
            yield f"lustre-{store.tier}", store.size_gib
        elif store.kind is not StorageKind.EXISTING:
            yield store.tier or f"the {store.kind} {store.module.id}", store.size_gib
