"""Whether the ranges that the blueprint adds to a live VPC are free in it.

The rules are those of docs.cloud.google.com/vpc/docs/subnets.
"""

from collections.abc import Iterator
from functools import partial
from ipaddress import IPv4Network

from google.cloud import compute_v1 as api

from blueprintgen.blueprint.cidrs import parse_cidr
from blueprintgen.blueprint.model import AddressRange, Network, RangeKind
from blueprintgen.blueprint.quota import UNKNOWN_REGION
from blueprintgen.preflight import existing
from blueprintgen.preflight.compute import Project, last_part
from blueprintgen.preflight.deployment import Deployment
from blueprintgen.preflight.results import Check, CheckError, known, not_given
from blueprintgen.records import Record

# How Google's services name the peering or subnet that they make for a range of each kind.
_MADE_FOR = {RangeKind.FILESTORE: "filestore-peer", RangeKind.CONTROL_PLANE: "gke-"}
_SETTINGS = ("reserved_ip_range", "address", "master_ipv4_cidr_block")


class Taken(Record):
    """A range that is in use in a live network."""

    cidr: IPv4Network | None
    what: str
    name: str  # of the subnet, allocation, peering or route
    is_route: bool = False  # a route may be wider than a subnet, but not within one

    def blocks(self, block: IPv4Network) -> bool:
        if not self.cidr:
            return False
        return self.cidr.subnet_of(block) if self.is_route else self.cidr.overlaps(block)


def checks(deployment: Deployment) -> Iterator[Check]:
    blueprint = deployment.blueprint
    added: dict[str, list[AddressRange]] = {}
    for block in blueprint.ranges:
        if block.cidr or _is_unsettled(block):
            added.setdefault(block.network_name, []).append(block)
    networks = {
        each.name: each for each in (*existing.looked_up(deployment), *deployment.built_networks)
    }
    for name, network in networks.items():
        if name in added:
            yield Check(
                "range", f"network {name}", partial(_ranges, deployment, network, added[name])
            )
    for block in blueprint.private_services:
        if (host := networks.get(block.network_name)) and host.existing:
            subject = f"{block.module.id} on {host.name}"
            yield Check("peering", subject, partial(_peering, deployment, host, block))


def _is_unsettled(block: AddressRange) -> bool:
    return any(block.module.value(setting).is_unknown for setting in _SETTINGS)


def _ranges(deployment: Deployment, network: Network, blocks: list[AddressRange]) -> str:
    if not network.existing and not deployment.owns(network):
        return "The network is new, so nothing in the project can overlap its ranges."
    live = existing.live_network(deployment, network)
    taken = list(_taken(deployment, network, live))
    clashes = [
        f"{block} overlaps {other.what} {other.name} ({other.cidr})"
        for block in blocks
        for other in taken
        if block.cidr and other.blocks(block.cidr) and not _is_own(deployment, block, other)
    ]
    if clashes:
        raise CheckError(
            f"The {'; '.join(dict.fromkeys(clashes))}. "
            "Move the blueprint's range: in a spec, list the other under network.avoid."
        )
    if not all(block.cidr for block in blocks):
        raise not_given("ranges")
    return "The blueprint's ranges overlap no other subnet, peer, allocation or route."


def _is_own(deployment: Deployment, block: AddressRange, other: Taken) -> bool:
    if block.kind in (RangeKind.SUBNET, RangeKind.SECONDARY):
        return (other.what, other.name) == (block.kind, block.name)
    # Compute Engine does not say whose Filestore or control plane lies behind a peering.
    prefix = _MADE_FOR.get(block.kind)
    same = prefix is not None and other.name.startswith(prefix) and other.cidr == block.cidr
    return same and deployment.has_begun()


def _taken(deployment: Deployment, network: Network, live: api.Network) -> Iterator[Taken]:
    project = deployment.project(network.project)
    regions = [url.partition("/regions/")[2].partition("/")[0] for url in live.subnetworks]
    for subnet in project.subnets([*regions, *network.regions]):
        if last_part(subnet.network) == live.name:
            yield Taken(parse_cidr(subnet.ip_cidr_range), RangeKind.SUBNET, subnet.name)
            for each in subnet.secondary_ip_ranges:
                yield Taken(parse_cidr(each.ip_cidr_range), RangeKind.SECONDARY, each.range_name)
    own = []
    for address in _allocations(project, live):
        block = parse_cidr(f"{address.address}/{address.prefix_length}")
        if not deployment.labelled(address):
            yield Taken(block, RangeKind.PRIVATE_SERVICES, address.name)
        elif block:
            own.append(block)
    # The services in the deployment's own allocation show up as a peer's subnets.
    for route in _routes(project, live, next(iter(network.regions), UNKNOWN_REGION)):
        if route.cidr and not any(map(route.cidr.subnet_of, own)):
            yield route


def _routes(project: Project, live: api.Network, region: str) -> Iterator[Taken]:
    for peering in live.peerings:
        if peering.state != "INACTIVE":
            for imported in project.imported_routes(
                live.name, peering.name, known(region, "region")
            ):
                is_route = imported.type_ in ("STATIC_PEERING_ROUTE", "DYNAMIC_PEERING_ROUTE")
                yield Taken(
                    parse_cidr(imported.dest_range), "peering", peering.name, is_route=is_route
                )
    for route in project.routes():
        automatic = route.next_hop_network or route.next_hop_peering
        if last_part(route.network) == live.name and not automatic:
            yield Taken(parse_cidr(route.dest_range), "route", route.name, is_route=True)


def _allocations(project: Project, live: api.Network) -> list[api.Address]:
    return [
        address
        for address in project.global_addresses()
        if address.purpose == "VPC_PEERING" and last_part(address.network) == live.name
    ]


def _peering(deployment: Deployment, network: Network, block: AddressRange) -> str:
    """A VPC has one connection to each service, and the Toolkit's module always creates it."""
    live = existing.live_network(deployment, network)
    name = known(block.module.value("service_name").name, "service").replace(".", "-")
    if all(peering.name != name for peering in live.peerings):
        return f"The network has no peering {name} yet."
    if any(map(deployment.labelled, _allocations(deployment.project(network.project), live))):
        return "It is this deployment's own."
    raise CheckError(
        f"The network has the peering {name} already, and the module would try to create it "
        "with only its own range. Leave the module out, and use the network's allocation."
    )
