"""Whether the ranges of an existing VPC hold the cluster. They are not ours to size."""

from collections.abc import Iterator

from blueprintgen.cloud import gke
from blueprintgen.findings import Finding, warning
from blueprintgen.plan.addresses import existing_ranges, fewer_nodes, nodes_text
from blueprintgen.plan.needs import machines_beside_pools, nodes_in_subnet
from blueprintgen.prose import listed
from blueprintgen.spec.model import Spec

# Controller and login, or the two system nodes of GKE and one for an upgrade.
_LEAST_SPARE_NODES = 3


def existing_faults(spec: Spec, builders: int) -> Iterator[Finding]:
    """Ranges that overlap, or that cannot hold the pools beside even the fewest other machines."""
    yield from _shortages(spec, spec.other_nodes + _LEAST_SPARE_NODES, builders, "address-plan")
    source, blocks = spec.source / "network" / "existing", list(existing_ranges(spec).items())
    for index, (name, block) in enumerate(blocks):
        for other_name, other in blocks[:index]:
            if block.overlaps(other):
                message = f"the {name} range {block} overlaps the {other_name} range {other}"
                remedy = "Copy the ranges from the subnet, where they cannot overlap."
                yield (source / name / "range").error(message, remedy, "address-plan")


def existing_warnings(spec: Spec, builders: int) -> Iterator[Finding]:
    """Ranges that cannot hold the pools beside all login VMs, or GKE's largest system pool."""
    others = machines_beside_pools(spec, builders)
    for each in _shortages(spec, others, builders, "subnet-too-small"):
        message = f"beside {others} other machines, {each.message}"
        yield warning(each.rule, each.at, message, each.remedy)


def _shortages(spec: Spec, others: int, builders: int, rule: str) -> Iterator[Finding]:
    existing, source = spec.network.existing, spec.source / "network" / "existing"
    if not existing:
        return
    nodes, pods = spec.max_nodes, spec.gke.max_pods_per_node
    pod_blocks = gke.nodes_in_pod_range(existing.pods.range, pods) if existing.pods else None

    # The advice is a count that every range holds, beside all the other machines.
    all_others = max(others, machines_beside_pools(spec, builders))
    most = nodes_in_subnet(spec, existing.range, all_others)
    if pod_blocks is not None:
        most = min(most, pod_blocks - all_others)
    lower = [f"lower {fewer_nodes(spec, spec.pools.values(), most)}"] if most > 0 else []

    if (held := nodes_in_subnet(spec, existing.range, others)) < nodes:
        message = f"{existing.range} has room for {nodes_text(spec, held)}, not {nodes:,}"
        remedy = f"To make it fit, {listed([*lower, 'ask for a larger subnet'])}."
        yield (source / "range").error(message, remedy, rule)
    if existing.pods and pod_blocks is not None and (held := pod_blocks - others) < nodes:
        room = f"{nodes_text(spec, held)} of {pods} pods"
        message = f"{existing.pods.range} has room for {room}, not {nodes:,}"
        ways = [*lower, "lower gke.max_pods_per_node", "ask for a larger range"]
        yield (source / "pods" / "range").error(message, f"To make it fit, {listed(ways)}.", rule)
