"""Plans a whole cluster."""

from collections.abc import Iterator

from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.addresses import OverriddenRanges, existing_ranges, plan_addresses
from blueprintgen.plan.existing import existing_faults
from blueprintgen.plan.images import Images, node_files
from blueprintgen.plan.model import Plan, Site
from blueprintgen.plan.networks import plan_networks
from blueprintgen.plan.pins import Pins
from blueprintgen.plan.state import plan_state
from blueprintgen.plan.storage import plan_storage
from blueprintgen.plan.targets import plan_workload
from blueprintgen.plan.values import Variable
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Spec
from blueprintgen.spec.neighbours import Neighbour


def make_plan(
    spec: Spec,
    lock: Lock | None,
    neighbours: list[Neighbour],
    pins: Pins,
    overridden: OverriddenRanges | None = None,
) -> Plan:
    refuse_any([*_name_clashes(spec, neighbours), *_host_nic_clashes(spec)])
    images = _images(spec, pins, lock)
    refuse_any(existing_faults(spec, len(images.builds)))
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
    for each in neighbours:
        if each.lock.identity.name == spec.name:
            message = f"the cluster of {each.path} is also named {spec.name}"
            yield (spec.source / "name").error(message, "Give this one another name.", "name-taken")


def _host_nic_clashes(spec: Spec) -> Iterator[Finding]:
    """The host networks are built for the NICs of the pool main."""
    for pool in spec.pools.values():
        if pool.nics.gpu and pool.nics.host_type != spec.main.nics.host_type:
            message = f"{pool.machine_type} and the pool main need different types of host NIC"
            yield pool.source.error(message, "Give it a cluster of its own.", "spec-unsupported")
