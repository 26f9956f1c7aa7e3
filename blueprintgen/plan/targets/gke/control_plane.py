"""The gke-cluster module: version, ranges, access and drivers."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from blueprintgen.catalog.gke import facts_of
from blueprintgen.cloud import ranges
from blueprintgen.findings import Finding, warning
from blueprintgen.plan import security
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import gateway, nics
from blueprintgen.plan.targets.gke.teams import security_group_variable
from blueprintgen.plan.targets.gke.versions import channel_of, version_setting
from blueprintgen.plan.values import Account, Expression, Variable
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.schema.gke import GKE
from blueprintgen.spec.schema.keys import defaults_of
from blueprintgen.spec.storage import client_of

_NODE_ROLES = ("artifactregistry.reader", "container.defaultNodeServiceAccount")
_FEWEST_USEFUL_PODS = 15  # the fewest that Google's XPK gives a node


class ControlPlane(Record):
    version: dict[str, str]  # the module's setting for it
    channel: str | None
    range: IPv4Network
    pods_range_name: str
    services_range_name: str
    private_endpoint: bool
    admin_ranges: tuple[IPv4Network | Expression, ...]
    multi_networking: bool
    extra_networks: Expression | None
    network_names: dict[str, str] | None
    security_group: str | None
    inference_gateway: bool
    shielded: bool
    beta_apis: list[str]
    csi_drivers: list[str]  # the module's settings for them
    boot_disk_key: str | None
    deletion_protection: bool


def node_account(spec: Spec) -> Account:
    """A pod with hostNetwork acts as it, so it may use the buckets, unless they are a team's."""
    return security.account(spec, "node", _NODE_ROLES, uses_buckets=not spec.gke.teams)


def plan_control_plane(site: Site) -> ControlPlane:
    spec, channel = site.spec, channel_of(site.spec)
    facts = [facts_of(pool.machine) for pool in spec.pools.values()]
    (pods, _), (services, _) = site.networks.host.subnets[0].secondary
    blank, group = admin_variable(spec), security_group_variable(spec)
    clients = map(client_of, sorted({store.type for store in spec.storage.values()}))
    return ControlPlane(
        version=version_setting(spec),
        channel=None if channel == "none" else channel.upper(),
        range=site.addresses.ranges["control-plane"],
        pods_range_name=pods,
        services_range_name=services,
        private_endpoint=has_private_endpoint(spec),
        admin_ranges=(blank.ref,) if blank else spec.network.admin_ranges,
        multi_networking=nics.uses_network_objects(spec),
        extra_networks=nics.cluster_networks(site),
        network_names=nics.network_names(site),
        security_group=group.ref if group else spec.gke.security_group,
        inference_gateway=gateway.is_by_module(site),
        shielded=not any(each.bare_metal for each in facts),
        beta_apis=sorted({api for each in facts for api in each.beta_apis}),
        csi_drivers=[client.csi_driver for client in clients if client.csi_driver],
        boot_disk_key=spec.security.kms_key if spec.toolkit.since("v1.96.0") else None,
        deletion_protection=spec.security.deletion_protection is not False,
    )


def pod_warnings(spec: Spec) -> Iterator[Finding]:
    if (pods := spec.gke.max_pods_per_node) < _FEWEST_USEFUL_PODS:
        message = f"GKE's own DaemonSets may take all {pods} pods of a node, leaving none for jobs"
        at = (spec.source / "gke" / "max_pods_per_node").at
        remedy = f"Use {defaults_of(GKE)['max_pods_per_node']}, the default."
        yield warning("spec-unsupported", at, message, remedy)


def admin_variable(spec: Spec) -> Variable | None:
    if spec.network.admin_ranges:
        return None
    about = "the public range that you deploy from, such as 203.0.113.7/32"
    return Variable("admin_range", None, about, ("network", "admin_ranges"))


def has_private_endpoint(spec: Spec) -> bool:
    """A public endpoint is not needed when every admin range is private."""
    admins = spec.network.admin_ranges
    return bool(admins) and all(map(ranges.is_rfc_1918, admins))
