"""Chooses each CIDR range: the one in the spec, else the locked one, else the lowest free one."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Network
from typing import NamedTuple

from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import ranges
from blueprintgen.findings import Finding, InputError, refuse_any
from blueprintgen.plan.needs import Need, default_room, needs_of
from blueprintgen.plan.space import Space, TakenRange, claim
from blueprintgen.prose import counted, did_you_mean, listed
from blueprintgen.records import Record
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Pool, Spec
from blueprintgen.spec.neighbours import Neighbour


class Addresses(Record):
    room_for: int
    ranges: dict[str, IPv4Network]
    moved: dict[str, str]  # a locked range that cannot stay → why
    to_keep: dict[str, str]  # one of those that is outgrown → the step after which it would stay


class OverriddenRanges(NamedTuple):
    """Ranges that overrides and extra modules write. They are kept, whatever their size."""

    replaced: dict[str, IPv4Network]  # by the name of the range that would have been planned
    added: dict[str, IPv4Network]  # by MODULE/NAME


def plan_addresses(
    spec: Spec,
    lock: Lock | None,
    neighbours: list[Neighbour],
    overridden: OverriddenRanges | None = None,
    *,
    builders: int,
) -> Addresses:
    locked = lock.ranges if lock else {}
    overridden = overridden or OverriddenRanges(replaced={}, added={})
    planner = _Planner(spec, locked, neighbours, overridden, builders)
    room_for = _room_for(spec, lock)
    refuse_any(planner.pin_faults(room_for))
    addresses = planner.fit(room_for, spec.network.supernet)
    if not addresses:
        raise planner.no_room(room_for)
    return addresses


def existing_ranges(spec: Spec) -> dict[str, IPv4Network]:
    """The ranges of an existing VPC, under the names that our own ranges would have."""
    existing = spec.network.existing
    if not existing:
        return {}
    secondary = {"pods": existing.pods, "services": existing.services}
    return {"host": existing.range} | {name: s.range for name, s in secondary.items() if s}


def nodes_text(spec: Spec, nodes: int) -> str:
    return counted(max(nodes, 0), "instance" if spec.target == TargetId.CLOUD_RUN else "node")


def fewer_nodes(spec: Spec, pools: Collection[Pool], most: int) -> str:
    """What follows "lower" in a remedy."""
    names = listed((pool.name for pool in pools), "and")
    if len(pools) == 1:
        return f"the pool {names} to {nodes_text(spec, most)}"
    return f"the pools {names} to {nodes_text(spec, most)} in all"


def _room_for(spec: Spec, lock: Lock | None) -> int:
    """The node count to size the ranges for: `room_for`, or the pools' total if that is larger."""
    wanted = spec.network.room_for or (lock.room_for if lock else default_room(spec.max_nodes))
    return max(wanted, spec.max_nodes)


class _Planner:
    def __init__(
        self,
        spec: Spec,
        locked: dict[str, IPv4Network],
        neighbours: list[Neighbour],
        overridden: OverriddenRanges,
        builders: int,
    ) -> None:
        self._spec = spec
        self._locked = locked
        self._builders = builders
        self._overridden = overridden
        self._source = spec.source / "network"
        self._taken = list(_taken(spec, neighbours))
        self._servers = list(_file_servers(spec))

    def pin_faults(self, room_for: int) -> Iterator[Finding]:
        needs = {need.name: need for need in self._needs(room_for)}
        space = Space(self._taken)
        # A pin may lie outside a supernet that the user did not choose.
        supernet = self._spec.network.supernet if (self._source / "supernet").node else None
        for name, block in self._spec.network.pins.items():
            source = self._source / "ranges" / name
            if name not in needs:
                message = f"this cluster has no range named {name}"
                yield source.error(message, did_you_mean(name, needs), "address-plan")
            elif why := self._why_unusable(block, needs[name], room_for, space, supernet):
                free = space.first_free(needs[name].prefix, self._spec.network.supernet)
                other = f"use {free or f'a free /{needs[name].prefix}'}"
                remedy = f"Remove it from network.ranges, or {other}."
                step = self._to_keep(needs.values(), room_for).get(name)
                if step and block == self._locked.get(name):
                    remedy = f"To keep it, {step}. Otherwise remove it here, or {other}."
                yield source.error(f"{name} is set to {block}, which {why}", remedy, "address-plan")
            else:
                space.take(block, f"the range {name}")

    def fit(self, room_for: int, supernet: IPv4Network) -> Addresses | None:
        chosen = self._spec.network.pins | self._overridden.replaced
        moved = {}
        space = Space([*self._taken, *(claim(b, f"the range {n}") for n, b in chosen.items())])
        needs = self._needs(room_for)
        for need in needs:
            old = self._locked.get(need.name)
            if old is None or chosen.get(need.name) == old:
                continue
            why = self._chosen_elsewhere(need) or self._why_unusable(
                old, need, room_for, space, supernet
            )
            if why:
                moved[need.name] = why
            else:
                chosen[need.name] = old
                space.take(old, f"the range {need.name}")
        # A range that is given up stays in use until Terraform has removed its subnet.
        for name, old in self._locked.items():
            if name not in moved and name not in chosen:
                space.take(old, "")
        added = [(cidr, name) for name, cidr in self._overridden.added.items()]
        for cidr, owner in (*self._servers, *added):
            space.take(cidr, owner)
        for need in sorted(needs, key=lambda need: (need.prefix, need.name)):
            if need.name not in chosen:
                if not (block := space.first_free(need.prefix, supernet)):
                    return None
                chosen[need.name] = block
                space.take(block, f"the range {need.name}")
        blocks = {need.name: chosen[need.name] for need in needs}
        return Addresses(room_for, blocks, moved, self._to_keep(needs, room_for))

    def no_room(self, room_for: int) -> InputError:
        supernet = self._spec.network.supernet
        needs = self._needs(room_for)
        largest_first = sorted(needs, key=lambda need: need.prefix)
        sizes = listed((f"a /{need.prefix} for {need.name}" for need in largest_first), "and")
        message = f"{supernet} has no room for {room_for} nodes, which need {sizes}"
        ways = []
        if steps := dict.fromkeys(self._to_keep(needs, room_for).values()):
            ways.append(listed(steps, "and"))
        elif smaller := self._largest_room_for(room_for, supernet):
            ways.append(f"set network.room_for to {smaller}")
        wider = (supernet.supernet(new_prefix=p) for p in range(supernet.prefixlen - 1, 7, -1))
        larger = next((n for n in wider if ranges.is_private(n) and self.fit(room_for, n)), None)
        ways.append(f"set network.supernet to {larger or 'a larger or emptier private range'}")
        remedy = f"To make it fit, {listed(ways)}."
        return (self._source / "supernet").refusal(message, remedy, "address-plan")

    def _largest_room_for(self, too_many: int, supernet: IPv4Network) -> int | None:
        fits = self._spec.max_nodes
        if not self.fit(fits, supernet):
            return None
        while too_many - fits > 1:
            middle = (fits + too_many) // 2
            if self.fit(middle, supernet):
                fits = middle
            else:
                too_many = middle
        return fits

    def _chosen_elsewhere(self, need: Need) -> str | None:
        if need.name in self._overridden.replaced:
            return "is not the range that an override gives"
        if need.name in self._spec.network.pins:
            return "is not the range that network.ranges sets"
        return None

    def _why_unusable(
        self,
        block: IPv4Network,
        need: Need,
        room_for: int,
        space: Space,
        within: IPv4Network | None,
    ) -> str | None:
        """Why the block cannot be used, as the end of a sentence about it."""
        # A file server may be in a range that NIC 0 reaches. Any other would capture its traffic.
        if not need.may_hold_servers:
            for server, owner in self._servers:
                if server.overlaps(block):
                    return f"holds {owner} ({server.network_address})"
        if need.exact and block.prefixlen != need.prefix:
            return f"is not the /{need.prefix} that it must be"
        if need.nodes_in and block == self._locked.get(need.name):
            # Only a new range must have room to spare.
            held, wanted = need.nodes_in(block), max(need.nodes, self._asked(room_for))
            if held < wanted:
                return f"has room for {nodes_text(self._spec, held)}, not {wanted:,}"
        elif block.prefixlen > need.prefix:
            return f"is too small, as room_for and the pools call for a /{need.prefix}"
        if within and not block.subnet_of(within):
            return f"lies outside the supernet {within}"
        if obstacle := space.obstacle(block):
            return f"overlaps {obstacle}"
        return ranges.why_illegal(block)

    def _asked(self, room_for: int) -> int:
        """As much of `room_for` as the spec itself asks for."""
        return min(self._spec.network.room_for or 0, room_for)

    def _to_keep(self, needs: Iterable[Need], room_for: int) -> dict[str, str]:
        """For each locked range that is outgrown, what to lower so that it holds the nodes."""
        limits = [
            (need, need.nodes_in(self._locked[need.name]))
            for need in needs
            if need.nodes_in and need.name in self._locked.keys() - self._overridden.replaced
        ]
        steps, asked = {}, self._asked(room_for)
        for need, held in limits:
            # The count must also fit the other ranges that these pools fill, beside their own.
            shares = (
                limit - (other.nodes - need.nodes)
                for other, limit in limits
                if all(pool in other.pools for pool in need.pools)
            )
            most = min([held, *(share for share in shares if share > 0)])
            lower = [fewer_nodes(self._spec, need.pools, most)] if need.nodes > most else []
            if asked > (room := min(limit for _, limit in limits)):
                lower.append(f"network.room_for to {room}")
            if most > 0 and held < max(need.nodes, asked):
                steps[need.name] = f"lower {listed(lower, 'and')}"
        return steps

    def _needs(self, room_for: int) -> list[Need]:
        return needs_of(self._spec, room_for, self._builders)


def taken_space(spec: Spec, neighbours: list[Neighbour]) -> Space:
    """What no range of this cluster may overlap."""
    return Space(list(_taken(spec, neighbours)))


def _taken(spec: Spec, neighbours: list[Neighbour]) -> Iterator[TakenRange]:
    yield claim(ranges.DOCKER_BRIDGE, "Docker's default bridge")
    yield from (claim(block, "a prohibited block") for block in ranges.PROHIBITED)
    yield from (claim(block, "network.avoid") for block in spec.network.avoid)
    for name, block in existing_ranges(spec).items():
        yield claim(block, f"the existing {name} range")
    if spec.network.existing and spec.network.existing.vpc == "default":
        yield claim(ranges.AUTO_MODE, "the default network")
    for each in neighbours:
        for name, block in (*each.lock.ranges.items(), *each.lock.existing_ranges.items()):
            yield claim(block, f"{name} in {each.path}")


def _file_servers(spec: Spec) -> Iterator[tuple[IPv4Network, str]]:
    for store in spec.storage.values():
        with suppress(ValueError):  # It has a host name, or the cluster creates it.
            yield IPv4Network(store.server or ""), f"the server of {store.source}"
