"""Plans a whole cluster."""

from collections.abc import Iterator

from blueprintgen.cloud import gke
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.addresses import (
    OverriddenRanges,
    existing_ranges,
    fewer_nodes,
    nodes_text,
    plan_addresses,
)
from blueprintgen.plan.images import Images, node_files
from blueprintgen.plan.model import Plan, Site
from blueprintgen.plan.needs import nodes_in_subnet
from blueprintgen.plan.networks import plan_networks
from blueprintgen.plan.pins import Pins
from blueprintgen.plan.state import plan_state
from blueprintgen.plan.storage import plan_storage
from blueprintgen.plan.targets import plan_workload
from blueprintgen.plan.values import Variable
from blueprintgen.prose import listed
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Spec
from blueprintgen.spec.neighbours import Neighbour

# Controller and login, or the two system nodes of GKE and one for an upgrade.
_LEAST_SPARE_NODES = 3


def make_plan(
    spec: Spec,
    lock: Lock | None,
    neighbours: list[Neighbour],
    pins: Pins,
    overridden: OverriddenRanges | None = None,
) -> Plan:
    refuse_any(
        [*_name_clashes(spec, neighbours), *_host_nic_clashes(spec), *_existing_faults(spec)]
    )
    images = _images(spec, pins, lock)
    addresses = plan_addresses(spec, lock, neighbours, overridden, builders=len(images.builds))
    blocks = existing_ranges(spec) | addresses.ranges
    networks = plan_networks(spec, blocks, lock.nat_addresses if lock else 0)
    state = plan_state(spec, lock)
    site = Site(spec, addresses, networks, plan_storage(spec, blocks), images, pins, state)
    workload = plan_workload(site)

    project = Variable("project_id", spec.project, "the project to deploy in", ("project",))
    secrets = {build.secret for build in images.builds if build.secret}
    files = [*node_files(spec, images.files), *workload.files]
    blanks = (volume.blank for volume in site.storage.volumes if volume.blank)
    variables = (project, *workload.variables, *secrets, *blanks, *filter(None, [state.blank]))
    groups = _deployment_groups(site)
    return Plan(site, workload, variables, groups, tuple(files), _alerts(site))


def _images(spec: Spec, pins: Pins, lock: Lock | None) -> Images:
    if not spec.target.boots_images:
        return Images()
    from blueprintgen.plan.image_choice import plan_images

    return plan_images(spec, pins, lock.identity.groups if lock else ())


def _alerts(site: Site) -> dict[str, object]:
    if not site.spec.alerts:
        return {}
    from blueprintgen.plan.alerts import plan_alerts

    return plan_alerts(site)


def _deployment_groups(site: Site) -> tuple[str, ...]:
    spec, builds = site.spec, site.images.builds
    building = ["image-env", *(build.group for build in builds)] if builds else []
    groups = ["network", *building] if spec.network.build_in_host else [*building, "network"]
    if spec.storage or spec.slurm.has_database:
        groups.append("storage")
    return (*groups, "cluster")


def _name_clashes(spec: Spec, neighbours: list[Neighbour]) -> Iterator[Finding]:
    for path, lock in neighbours:
        if lock.identity.name == spec.name:
            message = f"the cluster of {path} is also named {spec.name}"
            yield (spec.source / "name").error(message, "Give this one another name.", "name-taken")


def _host_nic_clashes(spec: Spec) -> Iterator[Finding]:
    """The host networks are built for the NICs of the pool main."""
    for pool in spec.pools.values():
        if pool.nics.gpu and pool.nics.host_type != spec.main.nics.host_type:
            message = f"{pool.machine_type} and the pool main need different types of host NIC"
            yield pool.source.error(message, "Give it a cluster of its own.", "spec-unsupported")


def _existing_faults(spec: Spec) -> Iterator[Finding]:
    """An existing range is not ours to size, so it need only hold the pools as they are."""
    existing, source = spec.network.existing, spec.source / "network" / "existing"
    if not existing:
        return
    nodes, others = spec.max_nodes, spec.other_nodes + _LEAST_SPARE_NODES

    def to_fit(most: int, *ways: str) -> str:
        lower = [f"lower {fewer_nodes(spec, spec.pools.values(), most)}"] if most > 0 else []
        return f"To make it fit, {listed([*lower, *ways])}."

    if (held := nodes_in_subnet(spec, existing.range, others)) < nodes:
        message = f"{existing.range} has room for {nodes_text(spec, held)}, not {nodes:,}"
        remedy = to_fit(held, "ask for a larger subnet")
        yield (source / "range").error(message, remedy, "address-plan")
    pods = spec.gke.max_pods_per_node
    if (
        existing.pods
        and (held := gke.nodes_in_pod_range(existing.pods.range, pods) - others) < nodes
    ):
        room = f"{nodes_text(spec, held)} of {pods} pods"
        message = f"{existing.pods.range} has room for {room}, not {nodes:,}"
        remedy = to_fit(held, "lower gke.max_pods_per_node", "ask for a larger range")
        yield (source / "pods" / "range").error(message, remedy, "address-plan")
    blocks = list(existing_ranges(spec).items())
    for index, (name, block) in enumerate(blocks):
        for other_name, other in blocks[:index]:
            if block.overlaps(other):
                message = f"the {name} range {block} overlaps the {other_name} range {other}"
                remedy = "Copy the ranges from the subnet, where they cannot overlap."
                yield (source / name / "range").error(message, remedy, "address-plan")
