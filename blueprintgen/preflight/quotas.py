"""Whether the project has the quota left for what is not deployed yet."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from functools import partial

from google.cloud import compute_v1 as api

from blueprintgen.blueprint.model import Network, NodeGroup
from blueprintgen.blueprint.quota import GLOBAL, Quota, QuotaPart, Resource, needed
from blueprintgen.preflight.compute import last_part
from blueprintgen.preflight.deployment import Deployment, scaled
from blueprintgen.preflight.limits import limit_of
from blueprintgen.preflight.results import Check, CheckError, UnknownError, not_given
from blueprintgen.records import replace


def checks(deployment: Deployment) -> Iterator[Check]:
    quotas = needed(deployment.blueprint)
    for quota in quotas:
        subject = quota.metric if quota.scope == GLOBAL else f"{quota.metric} in {quota.scope}"
        same_scope = [q for q in quotas if (q.project, q.scope) == (quota.project, quota.scope)]
        yield Check("quota", subject, partial(_quota, deployment, quota, same_scope))


def _quota(deployment: Deployment, quota: Quota, same_scope: list[Quota]) -> str:
    """`same_scope` has all quotas of its project and scope, as two may share one limit."""
    limits = _limits(deployment, quota) if quota.service == "compute" else {}
    metric = _metric_in_force(quota, limits)
    if metric not in limits:
        return _within_limit(deployment, quota, metric)
    sharing = [other for other in same_scope if _metric_in_force(other, limits) == metric]
    parts = (part for other in sharing or [quota] for part in other.parts)
    quota = replace(quota, parts=tuple(parts))
    return _room(deployment, quota, limits[metric])


def _within_limit(deployment: Deployment, quota: Quota, metric: str) -> str:
    """The Cloud Quotas API gives a limit, and not how much of it is in use."""
    services = deployment.services(quota.project)
    limit = limit_of(services, quota, metric) if quota.scope != GLOBAL else None
    if limit == 0 and metric == quota.metric and quota.otherwise:
        return _quota(deployment, replace(quota, metric=quota.otherwise, otherwise=""), [])
    if limit is None:
        raise UnknownError(
            f"The API does not report {metric}. "
            f"Look for room for {quota.amount} {quota.title} at {_console(quota)}"
        )
    if limit < 0:
        return "It has no limit."
    message = f"The blueprint needs {quota.amount}, and the limit is {limit}."
    if quota.amount > limit:
        raise CheckError(f"{message} Ask for {quota.amount} {quota.title} at {_console(quota)}")
    if not quota.exact:
        raise not_given(f"number of {quota.title}")
    return f"{message} What others use of it is not known."


def _room(deployment: Deployment, quota: Quota, live: api.Quota) -> str:
    limit, usage = int(live.limit), int(live.usage)
    if limit < 0:
        return "It has no limit."
    free = max(0, limit - usage)
    own = 0
    if quota.amount > free and usage:
        # Beyond the limit it fails whatever is deployed, so a failed lookup does not matter.
        with suppress(UnknownError) if quota.amount > limit else nullcontext():
            own = min(usage, _deployed(deployment, quota))
    when = scaled(part.owner for part in quota.parts if isinstance(part.owner, NodeGroup))
    under = f" under {live.metric}" if live.metric != quota.metric else ""
    held = f", besides {own} that this deployment holds" if own else ""
    needs = f"The blueprint needs {quota.amount}{when}"
    message = f"{needs}, and {free} of {limit} are free{under}{held}."
    if quota.amount > free + own:
        least = usage + quota.amount - own
        raise CheckError(f"{message} Ask for a limit of {least} {quota.title} at {_console(quota)}")
    if not quota.exact:
        raise not_given(f"number of {quota.title}")
    return message


def _console(quota: Quota) -> str:
    return f"https://console.cloud.google.com/iam-admin/quotas?project={quota.project}"


def _limits(deployment: Deployment, quota: Quota) -> dict[str, api.Quota]:
    project = deployment.project(quota.project)
    holder = project.itself() if quota.scope == GLOBAL else project.region(quota.scope)
    if not holder:
        what = f"project {project.name}" if quota.scope == GLOBAL else f"region {quota.scope}"
        raise UnknownError(f"There is no {what} to look in.")
    return {limit.metric: limit for limit in holder.quotas if "limit" in limit}


def _metric_in_force(quota: Quota, limits: dict[str, api.Quota]) -> str:
    """Spot and flex-start machines take standard quota until preemptible quota is granted."""
    ungranted = quota.metric in limits and limits[quota.metric].limit == 0
    return quota.otherwise if quota.otherwise and ungranted else quota.metric


def _deployed(deployment: Deployment, quota: Quota) -> int:
    """How much of the quota's amount is in its usage already."""
    by_vm = {
        (vm.zone, vm.name): part.each
        for part in quota.parts
        if isinstance(part.owner, NodeGroup)
        for vm in deployment.running(part.owner)
    }
    by_networks = sum(
        min(part.amount or 0, _existing(deployment, part, part.owner, quota.scope))
        for part in quota.parts
        if isinstance(part.owner, Network)
    )
    others = sum(part.amount or 0 for part in quota.parts if part.kind is Resource.OTHER)
    # These are not looked up: they are assumed to exist once the cluster's networks do.
    built = (network for network in deployment.blueprint.networks if not network.existing)
    by_others = others if others and any(map(deployment.owns, built)) else 0
    return min(quota.amount, sum(by_vm.values()) + by_networks + by_others)


def _existing(deployment: Deployment, part: QuotaPart, network: Network, scope: str) -> int:
    if not (network.existing or deployment.owns(network)):
        return 0
    project = deployment.project(network.project)
    if part.kind is Resource.NETWORK:
        return 1
    if part.kind is Resource.ADDRESS:
        return len(deployment.nat_addresses(network, scope))
    found: list[api.Subnetwork] | list[api.Firewall] | list[api.Router]
    if part.kind is Resource.ROUTER:
        found = project.routers(part.region)
    elif part.kind is Resource.SUBNET:
        found = project.subnets(network.regions)
    else:
        found = project.firewalls()
    return sum((live.name, last_part(live.network)) == (part.name, network.name) for live in found)
