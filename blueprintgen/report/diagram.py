"""A Mermaid flowchart: machines on the left, their VPCs in the middle, storage on the right.

Similar things share a box, so that eight rails or sixty slices take the space of one.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from ipaddress import collapse_addresses

from blueprintgen.blueprint.model import (
    Blueprint,
    Network,
    Nic,
    NodeGroup,
    Role,
    Storage,
    StorageKind,
    Subnet,
)
from blueprintgen.records import Record
from blueprintgen.report import words
from blueprintgen.report.words import TIMES, UNKNOWN, joined

# Mermaid's own width would break names in two.
_HEADER = "---\nconfig:\n  flowchart: {wrappingWidth: 320, rankSpacing: 40}\n---\nflowchart LR"
_MOST_BOXES = 8  # of machines; beyond that, different machine types share a box
# Each sets its text's colour too, to read the same on a light and a dark page.
_STYLES = {
    "accelerated": "fill:#ceead6,stroke:#188038,color:#202124",
    "plain": "fill:#f1f3f4,stroke:#5f6368,color:#202124",
    "subnet": "fill:#d2e3fc,stroke:#1967d2,color:#202124",
    "storage": "fill:#feefc3,stroke:#b06000,color:#202124",
    "vpc": "fill:none,stroke:#4285f4,stroke-dasharray:4 3",
}
# Mermaid reads `direction LR` even inside a label, and makes a link of `www.`.
_SPECIAL = rf"[^A-Za-z0-9 ,./(){{}}{TIMES}-]|(?<=direction) |(?<=www)\."
# `:fa-`, `$$` and `\n` make an icon, a formula and a line break even when escaped, unless split.
_SPLIT_POINTS = r"(?<=:)(?=fa-)|(?<=\$)(?=\$)|(?<=\\)(?=n)"


class _Member(Record):
    """A box that has NICs."""

    title: str
    lines: Sequence[str]
    style: str
    nics: Sequence[Nic]


def mermaid(blueprint: Blueprint) -> str:
    """Empty when there is nothing to draw."""
    chart = _Chart()
    members = [*_machines(blueprint), *_services(blueprint)]
    chart.add_networks(blueprint, members)
    for member in members:
        chart.add_member(member)
    chart.add_storage(blueprint)
    if not chart.lines:
        return ""
    styles = [f"classDef {name} {style}" for name, style in _STYLES.items()]
    return "\n  ".join([_HEADER, *chart.lines, *styles])


def escape(text: str) -> str:
    """Text that Mermaid shows as it is, inside a quoted label."""
    shown = "".join(character if character.isprintable() else " " for character in text)
    split_up = re.sub(_SPLIT_POINTS, "\N{ZERO WIDTH SPACE}", shown)
    return re.sub(_SPECIAL, lambda found: f"#{ord(found[0])};", split_up)


class _Chart:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._subnets: dict[Hashable, str] = {}  # boxes, by `_attachment_key`
        self._networks: dict[str, str] = {}  # each network's first box, by name

    def add_networks(self, blueprint: Blueprint, members: list[_Member]) -> None:
        users: dict[Hashable, list[Hashable]] = {}
        for index, member in enumerate(members):
            for nic in member.nics:
                users.setdefault(_attachment_key(nic), []).append((index, nic.type))
        with_storage = {store.network_name for store in blueprint.storage}
        built = {network.name for network in blueprint.networks if not network.existing}

        def subnet_key(subnet: Subnet) -> Hashable:
            size = subnet.range.cidr and subnet.range.cidr.prefixlen
            own = id(subnet) if subnet.secondary else None
            return words.stem(subnet.name), size, subnet.region, own, *users.get(id(subnet), ())

        def network_key(network: Network) -> Hashable:
            name = network.name if network.name in with_storage else words.stem(network.name)
            return name, _features(network), *map(subnet_key, network.subnets)

        drawn = (
            network
            for network in blueprint.networks
            if not (network.existing and network.name in built)
            or any(id(subnet) in users for subnet in network.subnets)
        )
        for similar in words.alike(drawn, network_key):
            subnets = (subnet for network in similar for subnet in network.subnets)
            self._add_vpc(similar, words.alike(subnets, subnet_key))

    def _add_vpc(self, networks: list[Network], subnets: list[list[Subnet]]) -> None:
        frame, first = f"v{len(self.lines)}", networks[0]
        kind = "VPC" if len(networks) == 1 else f"{len(networks)} VPCs"
        self.lines.append(f'subgraph {frame}["{escape(joined(kind, _features(first)))}"]')
        title = words.names(network.name for network in networks)
        for similar in subnets or [[]]:
            box = self._box(title, [*_subnet_lines(similar, networks)], "subnet")
            self._subnets.update(dict.fromkeys(map(id, similar), box))
            for network in networks:
                self._networks.setdefault(network.name, box)
        self.lines += ["end", f"class {frame} vpc"]

    def add_member(self, member: _Member) -> None:
        box = self._box(member.title, member.lines, member.style)
        ends = [self._subnet_box(nic) for nic in member.nics]
        for similar in words.alike(
            enumerate(member.nics), lambda pair: (ends[pair[0]], pair[1].type)
        ):
            (first, nic), numbers = similar[0], [number for number, _ in similar]
            label = joined(
                f"NIC {words.spans(numbers)}", nic.type, nic.external_ip and "external IP"
            )
            self._link(box, "===" if len(similar) > 1 else "---", label, ends[first])

    def _subnet_box(self, nic: Nic) -> str:
        if _attachment_key(nic) not in self._subnets:
            title = nic.network_name or nic.subnet_name or "unknown network"
            self._subnets[_attachment_key(nic)] = self._box(title, ["not described here"], "subnet")
        return self._subnets[_attachment_key(nic)]

    def add_storage(self, blueprint: Blueprint) -> None:
        hosts = {nic.network_name for group in blueprint.node_groups for nic in group.nics[:1]}
        host = hosts.pop() if len(hosts) == 1 else ""
        for store in blueprint.storage:
            lines = [f"{store.kind} {words.size(store)}".strip(), words.tier(store)]
            box = self._box(store.mount or store.module.id, lines, "storage", "[({})]")
            if start := self._networks.get(store.network_name or host):
                self._link(
                    start, "---" if store.network_name else "-.-", _storage_link_label(store), box
                )

    def _box(self, title: str, lines: Sequence[str], style: str, outline: str = "[{}]") -> str:
        name = f"n{len(self.lines)}"
        label = "<br>".join([f"<b>{escape(title)}</b>", *map(escape, filter(None, lines))])
        self.lines.append(name + outline.format(f'"{label}"') + f":::{style}")
        return name

    def _link(self, start: str, line: str, label: str, end: str) -> None:
        self.lines.append(f"{start} {line}" + (f'|"{escape(label)}"|' if label else "") + f" {end}")


def _attachment_key(nic: Nic) -> Hashable:
    return id(nic.subnet) if nic.subnet else (nic.network_name, nic.subnet_name)


def _features(network: Network) -> str:
    fabric = network.profile and ("RoCE" if "roce" in network.profile else "profile")
    mtu = network.mtu and f"MTU {network.mtu}"
    return joined(network.existing and "existing", fabric, mtu, network.nat_addresses and "NAT")


def _subnet_lines(subnets: list[Subnet], networks: list[Network]) -> Iterator[str]:
    if not subnets:
        yield "subnets unknown"
        return
    first, blocks = subnets[0], [subnet.range.cidr for subnet in subnets if subnet.range.cidr]
    if len(subnets) > 1:
        size = f" of /{blocks[0].prefixlen}" if blocks else ""
        yield f"{len(subnets)} subnets{size}"
    elif len(networks[0].subnets) > 1 or not blocks:
        yield f"subnet {first.name}"
    yield words.names(map(str, collapse_addresses(blocks)))
    if first.stack_type == "IPV6_ONLY":
        yield "IPv6 only"
    for block in first.secondary:
        yield f"{block.name.removeprefix(f'{first.network_name}-')} {block.cidr or UNKNOWN}"


def _storage_link_label(store: Storage) -> str:
    if store.range:
        return str(store.range.cidr or "peering")
    return "Google APIs" if store.kind is StorageKind.BUCKET else ""


def _machines(blueprint: Blueprint) -> Iterator[_Member]:
    def wiring(group: NodeGroup) -> Hashable:
        return group.role, *(
            (_attachment_key(nic), nic.type, nic.external_ip) for nic in group.nics
        )

    grouped = words.alike(blueprint.machines, lambda group: (wiring(group), _hardware(group)))
    if len(grouped) > _MOST_BOXES:
        grouped = words.alike(blueprint.machines, wiring)
    for similar in grouped:
        first, nodes = similar[0], words.node_count(similar)
        title = words.names(map(_name, similar))
        if len(set(map(_hardware, similar))) == 1:
            count = "" if nodes == UNKNOWN else f"{nodes} {TIMES} "
            machine = count + (first.machine_type or "unknown machine type")
            devices = words.devices(first)
            lines = [machine, devices and f"{devices} each", words.shape(similar)]
        else:
            types = words.names(group.machine_type or UNKNOWN for group in similar)
            lines = [f"{nodes} nodes in {len(similar)} groups", types]
        style = "accelerated" if any(map(words.devices, similar)) else "plain"
        yield _Member(title, lines, style, first.nics)


def _name(group: NodeGroup) -> str:
    if group.role is Role.GKE_SYSTEM_POOL:
        return f"{group.name} pool"
    return "image builder" if group.role is Role.BUILDER else group.module.id


def _hardware(group: NodeGroup) -> Hashable:
    return group.machine_type, words.devices(group), group.topology


def _services(blueprint: Blueprint) -> Iterator[_Member]:
    for service in blueprint.cloud_run_services:
        style = "accelerated" if service.gpu_type else "plain"
        lines = ["Cloud Run", service.gpu_type or ""]
        yield _Member(service.module.id, lines, style, [service.nic] if service.nic else [])
