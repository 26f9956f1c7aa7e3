"""The quota that a blueprint takes at its largest.

The metrics are those of docs.cloud.google.com/compute/resource-usage.
"""

from collections.abc import Iterator
from enum import StrEnum

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import (
    Blueprint,
    CloudRunService,
    Network,
    NodeGroup,
    Storage,
    StorageKind,
)
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.networks import nat_address_prefix, router_name
from blueprintgen.catalog import Capacity, find_attached
from blueprintgen.catalog.machines import Device
from blueprintgen.cloud import quotas as names
from blueprintgen.cloud.names import region_of
from blueprintgen.cloud.series import vcpus
from blueprintgen.records import Record

GLOBAL = "global"
UNKNOWN_REGION = "$(region)"


class Metric(Record):
    name: str
    title: str
    otherwise: str = ""  # the metric that counts until the project is granted this one
    service: str = "compute"


class Resource(StrEnum):
    NETWORK = "network"
    SUBNET = "subnet"
    FIREWALL = "firewall rule"
    ROUTER = "router"
    ADDRESS = "address"
    NODES = "nodes"
    FILE_SYSTEM = "file system"
    SERVICE = "service"
    OTHER = "resource"


class QuotaPart(Record):
    """What one named resource takes of a quota."""

    kind: Resource
    name: str
    amount: int | None  # None when it cannot be told
    owner: Network | NodeGroup | Storage | CloudRunService | Module
    each: int = 1  # what one of a group's nodes takes
    region: str = ""  # of a router

    @property
    def project(self) -> str | None:
        if isinstance(self.owner, Network | NodeGroup):
            return self.owner.project
        module = self.owner if isinstance(self.owner, Module) else self.owner.module
        return module.value("project_id").text


class Quota(Record):
    metric: str
    title: str
    project: str | None
    scope: str  # `GLOBAL`, a region or `UNKNOWN_REGION`
    parts: tuple[QuotaPart, ...]
    otherwise: str = ""  # see `Metric`
    service: str = "compute"

    @property
    def amount(self) -> int:
        return sum(part.amount or 0 for part in self.parts)

    @property
    def exact(self) -> bool:
        """Otherwise the blueprint takes `amount` or more."""
        return all(part.amount is not None for part in self.parts)


_NETWORKS = Metric("NETWORKS", "VPC networks")
_SUBNETS = Metric("SUBNETWORKS", "subnets")
_FIREWALLS = Metric("FIREWALLS", "firewall rules")
_ROUTERS = Metric("ROUTERS", "Cloud Routers")
_STATIC = Metric("STATIC_ADDRESSES", "static external addresses")
_IN_USE = Metric("IN_USE_ADDRESSES", "external addresses in use")
_ALL_GPUS = Metric("GPUS_ALL_REGIONS", "GPUs in all regions")
_ALL_CPUS = Metric("CPUS_ALL_REGIONS", "vCPUs in all regions")
_POLICIES = Metric("RESOURCE_POLICIES", "resource policies")
# By a module's kind: the regional quota of which it takes one.
_ONE_EACH = {
    ModuleKind.INTERNAL_ADDRESS: Metric("INTERNAL_ADDRESSES", "static internal addresses"),
    ModuleKind.DISK_SNAPSHOTS: _POLICIES,
    ModuleKind.RESOURCE_POLICY: _POLICIES,
}

_Use = tuple[Metric, str, QuotaPart]  # the text is the scope


def needed(blueprint: Blueprint) -> list[Quota]:
    """A quota for each metric, project and scope: networks, machines, and then the rest.

    Image builders are left out, as they are gone before the first node starts.
    """
    built = [network for network in blueprint.networks if not network.existing]
    uses = [
        *(use for network in built for use in _network_uses(network)),
        *(use for network in built for use in _nat_uses(network)),
        *(use for network in blueprint.networks for use in _firewall_uses(network)),
        *(use for group in blueprint.node_groups for use in _address_uses(group)),
        *(use for group in blueprint.node_groups for use in _device_uses(group)),
        *(use for group in blueprint.node_groups for use in _cpu_uses(group)),
        *(use for group in blueprint.node_groups for use in _disk_uses(group)),
        *(use for module in blueprint.modules.values() for use in _own_uses(module)),
        *(use for store in blueprint.storage for use in _filestore_uses(store)),
        *(use for service in blueprint.cloud_run_services for use in _cloud_run_uses(service)),
    ]
    parts: dict[tuple[Metric, str | None, str], list[QuotaPart]] = {}
    for metric, scope, part in uses:
        if part.amount != 0:
            # A module without a project of its own builds in the blueprint's.
            has_none = isinstance(part.owner, Module) and part.owner.value("project_id").is_null
            project = blueprint.variable("project_id") if has_none else part.project
            parts.setdefault((metric, project, scope), []).append(part)
    return [
        Quota(
            metric.name,
            metric.title,
            project,
            scope,
            tuple(taken),
            metric.otherwise,
            metric.service,
        )
        for (metric, project, scope), taken in parts.items()
    ]


def devices_of(group: NodeGroup) -> tuple[str | None, int | None]:
    """The type of a node's GPUs or TPU chips, and how many it has: 0 for a CPU machine."""
    if group.machine:
        return group.machine.device.type, group.machine.devices
    return (group.gpus.type, group.gpus.per_node) if group.gpus else (None, 0)


def region_of_group(group: NodeGroup) -> str:
    regions = (
        *map(region_of, group.zones),
        *(nic.subnet.region for nic in group.nics if nic.subnet),
        group.module.value("region").text,
    )
    return next(filter(None, regions), UNKNOWN_REGION)


def _network_uses(network: Network) -> Iterator[_Use]:
    yield _NETWORKS, GLOBAL, QuotaPart(Resource.NETWORK, network.name, 1, network)
    countable = network.module.value("subnetworks").is_countable
    for subnet in network.subnets:
        yield (
            _SUBNETS,
            GLOBAL,
            QuotaPart(Resource.SUBNET, subnet.name, 1 if countable else None, network),
        )


def _nat_uses(network: Network) -> Iterator[_Use]:
    routers = None if network.router is None else int(network.router)
    for region in network.regions or [UNKNOWN_REGION]:
        router = QuotaPart(Resource.ROUTER, router_name(network), routers, network, region=region)
        yield _ROUTERS, GLOBAL, router
        prefix = nat_address_prefix(network, region)
        for metric in (_STATIC, _IN_USE):
            yield (
                metric,
                region,
                QuotaPart(Resource.ADDRESS, prefix, network.nat_addresses, network),
            )


def _firewall_uses(network: Network) -> Iterator[_Use]:
    for rule in network.firewall:
        yield _FIREWALLS, GLOBAL, QuotaPart(Resource.FIREWALL, rule.name, 1, network)
    if not (network.firewall_known or network.existing):
        yield _FIREWALLS, GLOBAL, QuotaPart(Resource.FIREWALL, "$(other rules)", None, network)


def _address_uses(group: NodeGroup) -> Iterator[_Use]:
    # A GKE pool takes an `access_config` for its further NICs, and makes no use of it.
    nics = group.nics[:1] if group.on_gke else group.nics
    if public := sum(bool(nic.external_ip) for nic in nics):
        yield _IN_USE, region_of_group(group), _nodes(group, public)


def _device_uses(group: NodeGroup) -> Iterator[_Use]:
    """A GPU that no preset describes counts only towards the quota for all GPUs."""
    name, count = devices_of(group)
    if count == 0 or not name or not _takes_quota(group):
        return
    family = None if group.machine else find_attached(name)
    machine = family.default_machine if family else group.machine
    metric = _device_metric(group, machine.device) if machine else None
    if metric:
        yield metric, region_of_group(group), _nodes(group, count)
    if not machine or (metric and not machine.is_tpu):
        yield _ALL_GPUS, GLOBAL, _nodes(group, count)


def _cpu_uses(group: NodeGroup) -> Iterator[_Use]:
    """A machine that comes with accelerators takes their quota alone."""
    if group.machine or not group.machine_type or not group.capacity or group.capacity.reserved:
        return
    if count := vcpus(group.machine_type):
        name, title = names.cpu_metric(group.machine_type)
        metric = Metric(name, title)
        if group.capacity is not Capacity.ON_DEMAND:
            metric = Metric("PREEMPTIBLE_CPUS", f"preemptible {title}", name)
        yield metric, region_of_group(group), _nodes(group, count)
        yield _ALL_CPUS, GLOBAL, _nodes(group, count)


def _disk_uses(group: NodeGroup) -> Iterator[_Use]:
    if named := names.DISKS.get(group.disk_type or ""):
        yield Metric(*named), region_of_group(group), _nodes(group, group.disk_gib)


def _own_uses(module: Module) -> Iterator[_Use]:
    if metric := _ONE_EACH.get(module.kind):
        region = module.value("region").text or region_of(module.value("zone").text or "")
        yield metric, region or UNKNOWN_REGION, QuotaPart(Resource.OTHER, module.id, 1, module)


def _filestore_uses(store: Storage) -> Iterator[_Use]:
    if store.kind is StorageKind.FILESTORE and store.tier:
        name = names.filestore_metric(store.tier, store.size_gib or 0)
        region = region_of(store.zone) if store.zone else store.module.value("region").text
        part = QuotaPart(Resource.FILE_SYSTEM, store.name, store.size_gib, store)
        yield Metric(name, "GiB of Filestore", service="file"), region or UNKNOWN_REGION, part


def _cloud_run_uses(service: CloudRunService) -> Iterator[_Use]:
    if service.gpu_type:
        redundant = bool(service.module.value("gpu_zonal_redundancy").flag)
        name = names.cloud_run_metric(service.gpu_type, zonal_redundancy=redundant)
        part = QuotaPart(Resource.SERVICE, service.name, service.max_instances, service)
        yield (
            Metric(name, "GPUs on Cloud Run", service="run"),
            service.region or UNKNOWN_REGION,
            part,
        )


def _takes_quota(group: NodeGroup) -> bool:
    """A reservation took its quota when it was made, but in the project that owns it."""
    shared = group.reservation and group.reservation.project not in (None, group.project)
    return group.capacity is not None and bool(shared or not group.capacity.reserved)


def _device_metric(group: NodeGroup, device: Device) -> Metric | None:
    is_preemptible = group.capacity and (group.capacity.flex or group.capacity is Capacity.SPOT)
    if is_preemptible and device.spot_quota:
        return Metric(device.spot_quota, f"preemptible {device.title}", device.quota)
    return Metric(device.quota, device.title) if device.quota else None


def _nodes(group: NodeGroup, each: int | None) -> QuotaPart:
    amount = None if each is None or group.max_nodes is None else each * group.max_nodes
    return QuotaPart(Resource.NODES, group.module.id, amount, group, each or 0)
