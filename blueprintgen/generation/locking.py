"""What the lock records of a blueprint."""

from ipaddress import IPv4Network

from blueprintgen.blueprint import Blueprint
from blueprintgen.generation.draft import Draft
from blueprintgen.plan.addresses import existing_ranges
from blueprintgen.records import replace
from blueprintgen.report.totals import totals
from blueprintgen.spec.lock import FileSystem, Identity, Lock
from blueprintgen.spec.model import Spec


def lock_of(
    draft: Draft,
    ranges: dict[str, IPv4Network],
    unplanned: dict[str, IPv4Network],
    files: dict[str, str],
    users_files: tuple[str, ...],
) -> Lock:
    """`unplanned` are the ranges that overrides and extra modules add."""
    site, built = draft.plan.site, draft.built
    spec, existing = site.spec, site.spec.network.existing
    identity = Identity(
        name=spec.name,
        target=spec.target,
        project=spec.project,
        zone=spec.zone,
        backend=spec.state_bucket,
        network=existing.path if existing else None,
        groups=draft.plan.groups,
        storage=_storage_after_overrides(spec, built),
    )
    hosts = (each for each in built.networks if each.module.id == site.networks.host.id)
    return Lock(
        identity=identity,
        room_for=site.addresses.room_for,
        ranges=ranges,
        existing_ranges=existing_ranges(spec) | unplanned,
        nat_addresses=next((host.nat_addresses or 0 for host in hosts), 0),
        files=files,
        pins=site.pins.kept,
        defaults=site.pins.defaults,
        state_path=site.state.path,
        modules=tuple(built.modules),
        users_files=users_files,
        totals=totals(built),
    )


def planned_storage(spec: Spec) -> dict[str, FileSystem]:
    return {
        store.name: FileSystem(
            store.type,
            str(store.mbps_per_tib) if store.mbps_per_tib else store.tier,
            store.size_gib,
        )
        for store in spec.storage.values()
        if store.is_ours
    }


def storage_module(store_name: str) -> str:
    return f"{store_name.replace('-', '_')}_storage"


def _storage_after_overrides(spec: Spec, built: Blueprint) -> dict[str, FileSystem]:
    by_module = {each.module.id: each for each in built.storage}
    return {
        name: replace(
            planned, tier=final.tier or planned.tier, size_gib=final.size_gib or planned.size_gib
        )
        for name, planned in sorted(planned_storage(spec).items())
        if (final := by_module.get(storage_module(name)))
    }
