"""GKE: a cluster, its node pools, what their fabric needs, queues, volumes and smoke jobs."""

from blueprintgen.findings import refuse_any
from blueprintgen.plan.model import Site, Workload
from blueprintgen.plan.targets.gke import capacity, health, steps, teams
from blueprintgen.plan.targets.gke.acceptance import plan_acceptance
from blueprintgen.plan.targets.gke.add_ons import AddOns, plan_add_ons
from blueprintgen.plan.targets.gke.claims import plan_claims
from blueprintgen.plan.targets.gke.compute_class import class_warnings
from blueprintgen.plan.targets.gke.control_plane import (
    ControlPlane,
    admin_variable,
    node_account,
    plan_control_plane,
    pod_warnings,
)
from blueprintgen.plan.targets.gke.examples import plan_pathways_job, plan_serving
from blueprintgen.plan.targets.gke.faults import faults
from blueprintgen.plan.targets.gke.node_pools import NodePool, plan_node_pools
from blueprintgen.plan.targets.gke.smoke import plan_bucket_job, plan_smoke_jobs
from blueprintgen.plan.targets.gke.versions import channel_of, version_of
from blueprintgen.plan.targets.gke.volumes import Volumes, bucket_warnings, plan_volumes
from blueprintgen.plan.values import Account
from blueprintgen.records import Record


class GkePlan(Record):
    control_plane: ControlPlane
    node_account: Account
    node_pools: tuple[NodePool, ...]
    add_ons: AddOns
    volumes: Volumes
    widgets: list[str]  # of the dashboard


def plan(site: Site) -> Workload[GkePlan]:
    spec = site.spec
    refuse_any(faults(spec))
    volumes, claims = plan_volumes(site), plan_claims(site)
    add_ons, account = plan_add_ons(site, claims), node_account(spec)
    smoke_jobs = plan_smoke_jobs(site, claims)
    samples = steps.Samples(
        smoke_jobs,
        plan_bucket_job(site, claims),
        plan_serving(site),
        plan_pathways_job(site),
        plan_acceptance(site, smoke_jobs),
    )
    variables = (
        admin_variable(spec),
        teams.security_group_variable(spec),
        *map(capacity.variable_of, spec.pools.values()),
    )
    return Workload(
        cluster=GkePlan(
            plan_control_plane(site),
            account,
            plan_node_pools(site),
            add_ons,
            volumes,
            health.widgets(spec),
        ),
        accounts=tuple(filter(None, (account, volumes.account))),
        variables=tuple(filter(None, variables)),
        files=(*add_ons.files, *samples.files),
        first_run=tuple(steps.first_run(site, samples)),
        manual_steps=(*steps.manual_steps(site, samples), *health.steps(spec)),
        notices=tuple(steps.notices(spec)),
        shared_vpc_grants=tuple(steps.shared_vpc_grants(site)),
        settled=(
            (("gke", "version"), version_of(spec)),
            (("gke", "release_channel"), channel_of(spec)),
            (("gke", "max_pods_per_node"), spec.gke.max_pods_per_node),
        ),
        warnings=(
            *capacity.warnings(spec),
            *pod_warnings(spec),
            *class_warnings(site),
            *bucket_warnings(site),
            *teams.share_warnings(spec),
        ),
    )
