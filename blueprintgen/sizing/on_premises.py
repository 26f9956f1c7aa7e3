"""The links and switches that the same job would take in one's own data centre."""

from fractions import Fraction
from math import ceil
from typing import NamedTuple

from blueprintgen.records import Record
from blueprintgen.sizing.workload import TrainingJob


class Switches(NamedTuple):
    """A non-blocking fabric: half of a leaf's ports face servers, and half face spines."""

    leaves: int
    spines: int = 0
    cores: int = 0  # a third tier, above pods of leaves and spines


class OnPremises(Record):
    link_gbps: Fraction
    links_per_node: int
    server_ports: int
    headroom: Fraction | None  # None when there is no traffic
    switch_ports: int | None
    switches: Switches | None  # None without `switch_ports`, or when three tiers are too few


def on_premises(workload: TrainingJob, link_gbps: Fraction, switch_ports: int | None) -> OnPremises:
    links = ceil(workload.required_gbps / link_gbps)
    server_ports = links * workload.nodes
    headroom = links * link_gbps / workload.required_gbps - 1 if links else None
    fabric = switches(server_ports, switch_ports) if switch_ports else None
    return OnPremises(link_gbps, links, server_ports, headroom, switch_ports, fabric)


def switches(server_ports: int, ports: int) -> Switches | None:
    """The fewest tiers that join so many server ports with switches of this size."""
    if server_ports <= ports:
        return Switches(min(server_ports, 1))
    half = ports // 2
    leaves = -(-server_ports // half)
    if leaves <= ports:
        return Switches(leaves, _tier_above(leaves, ports))
    pods = -(-leaves // half)
    if pods <= ports:
        # The n-th spines of all pods share one group of cores.
        return Switches(leaves, pods * half, half * _tier_above(pods, ports))
    return None


def _tier_above(below: int, ports: int) -> int:
    """How many switches the next tier needs, with equally many links to each switch below."""
    return -(-(ports // 2) // (ports // below))
