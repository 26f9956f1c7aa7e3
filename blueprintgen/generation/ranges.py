"""The address ranges as they are after overrides, which the plan and the lock must follow."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.model import AddressRange
from blueprintgen.findings import Finding, error, warning
from blueprintgen.generation.draft import Draft
from blueprintgen.generation.live import Live
from blueprintgen.plan.addresses import OverriddenRanges, taken_space
from blueprintgen.records import Record
from blueprintgen.spec.neighbours import Neighbour


class FinalRanges(Record):
    overridden: OverriddenRanges
    dropped: frozenset[str]  # planned, but no module is left that has them
    warnings: tuple[Finding, ...]
    errors: tuple[Finding, ...]


def final_ranges(draft: Draft, neighbours: list[Neighbour], live: Live | None) -> FinalRanges:
    """A range that is taken elsewhere is an error, unless the `live` blueprint has it already."""
    if draft.built is draft.plain:
        return FinalRanges(OverriddenRanges({}, {}), frozenset(), (), ())
    site = draft.plan.site
    before, after = _own_ranges(draft.plain), _own_ranges(draft.built)
    parts = {
        name: [each for each in before if each.cidr and each.cidr.subnet_of(block)]
        for name, block in site.addresses.ranges.items()
    }
    dropped = frozenset(
        name
        for name, planned in parts.items()
        if planned and not any(each.module.id in draft.built.modules for each in planned)
    )
    overridden = OverriddenRanges({}, {})
    warnings, errors = [], []
    space = taken_space(site.spec, neighbours)
    for found, cidr in _unplanned(before, after):
        if obstacle := space.obstacle(cidr):
            at = draft.lines[found.at.line - 1].origin or site.spec.source.at
            words = (at, f"the {found} overlaps {obstacle}", "Give it a range that is free.")
            if live and live.has_range(cidr):
                warnings.append(warning("address-plan", *words))
            else:
                errors.append(error("address-plan", *words))
        elif name := _replaced_name(found, parts, after):
            overridden.replaced[name] = cidr
        else:
            overridden.added[f"{found.module.id}/{found.name}"] = cidr
    return FinalRanges(overridden, dropped, tuple(warnings), tuple(errors))


def _own_ranges(blueprint: Blueprint) -> list[AddressRange]:
    looked_up = {network.module.id for network in blueprint.networks if network.existing}
    return [each for each in blueprint.ranges if each.module.id not in looked_up]


def _unplanned(
    before: list[AddressRange], after: list[AddressRange]
) -> Iterator[tuple[AddressRange, IPv4Network]]:
    planned = {(each.module.id, each.cidr) for each in before}
    for each in after:
        if each.cidr and (each.module.id, each.cidr) not in planned:
            yield each, each.cidr


def _replaced_name(
    found: AddressRange, parts: dict[str, list[AddressRange]], after: list[AddressRange]
) -> str | None:
    """The planned range whose place this one takes. One that is cut into subnets has none."""
    alike = [e for e in after if (e.module.id, e.kind) == (found.module.id, found.kind)]
    for name, planned in parts.items():
        if len(planned) != 1:
            continue
        [old] = planned
        same_place = (old.module.id, old.kind) == (found.module.id, found.kind)
        if same_place and (old.name == found.name or len(alike) == 1):
            return name
    return None
