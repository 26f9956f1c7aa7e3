"""GKE clusters and their node pools."""

import re
from collections.abc import Iterator
from math import prod

from blueprintgen.blueprint import nodes
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import AddressRange, GkeCluster, Nic, NodeGroup, RangeKind, Role
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.networks import written_range
from blueprintgen.blueprint.nics import NetworkIndex, has_items, text_or_empty
from blueprintgen.catalog import Capacity
from blueprintgen.cloud import tpu
from blueprintgen.cloud.gke import DEFAULT_PODS_PER_NODE, pod_addresses_per_node
from blueprintgen.cloud.reservations import Reservation
from blueprintgen.records import replace

_REGIONAL_ZONES = 3  # that GKE picks for a regional cluster
_PATHWAYS_POOL = ("cpu-np", "n4-standard-64", 100)


def gke_cluster(module: Module, index: NetworkIndex) -> GkeCluster:
    if module.kind != ModuleKind.GKE_CLUSTER:
        return GkeCluster(module, module.value("cluster_name").name, existing=True)
    private = module.value("enable_private_nodes").flag
    nic = index.first_nic(module, "GVNIC", None if private is None else not private)
    prefixed = module.value("prefix_with_deployment_name").flag is not False
    prefix = module.value("deployment_name").name if prefixed else ""
    parts = (prefix, module.value("name_suffix").name)
    exact, block = module.value("min_master_version"), module.value("master_ipv4_cidr_block")
    control_plane = written_range(
        RangeKind.CONTROL_PLANE, module.id, module, nic.network_name, block
    )
    max_pods = module.value("default_max_pods_per_node")
    zones = module.value("system_node_pool_zones").items
    if not zones and module.value("cluster_availability_type").text == "ZONAL":
        zones = [module.value("zone")]
    return GkeCluster(
        module=module,
        name="-".join(filter(None, parts)),
        existing=False,
        nic=nic,
        version=(module.value("version_prefix") if exact.is_null else exact).text,
        release_channel=module.value("release_channel").text,
        pods=_secondary_range(nic, module.value("pods_ip_range_name").name),
        services=_secondary_range(nic, module.value("services_ip_range_name").name),
        control_plane=None if block.is_null else control_plane,
        max_pods=DEFAULT_PODS_PER_NODE if max_pods.is_null else max_pods.number,
        dataplane_v2=dataplane_v2(module),
        zones=nodes.known_texts(*zones),
    )


def multi_networking(cluster: Module) -> bool | None:
    chosen = cluster.value("enable_multi_networking")
    return has_items(cluster.value("additional_networks")) if chosen.is_null else chosen.flag


def dataplane_v2(cluster: Module) -> bool | None:
    chosen = cluster.value("enable_dataplane_v2")
    return multi_networking(cluster) if chosen.is_null else chosen.flag


def pod_addresses(pool: NodeGroup, cluster: GkeCluster) -> int:
    """What each of the pool's nodes takes of the pod range; 0 when that is unknown."""
    own = pool.module.value("max_pods_per_node")
    pods = cluster.max_pods if own.is_null else own.number
    return pod_addresses_per_node(pods) if pods else 0


def system_pools(cluster: GkeCluster) -> Iterator[NodeGroup]:
    module = cluster.module
    if not cluster.nic:
        return
    name, counts = (
        module.value("system_node_pool_name").name,
        module.value("system_node_pool_node_count"),
    )
    pool = nodes.node_group(module, Role.GKE_SYSTEM_POOL, name, [cluster.nic], "system_node_pool_")
    pool = replace(pool, zones=cluster.zones, nics_known=True, cluster=module.id)
    if module.value("system_node_pool_enabled").flag is not False:
        least, most = counts["total_min_nodes"].number, counts["total_max_nodes"].number
        yield replace(pool, min_nodes=least, max_nodes=most)
    if module.value("enable_pathways_for_tpus").flag:
        name, machine_type, most = _PATHWAYS_POOL
        pool = replace(pool, name=name, machine_type=machine_type, machine=None, disk_type="")
        yield replace(pool, min_nodes=0, max_nodes=most)


def node_pool(module: Module, clusters: dict[str, GkeCluster], index: NetworkIndex) -> NodeGroup:
    cluster = next(
        (clusters[name] for name in module.wired_to("cluster_id") if name in clusters), None
    )
    private = module.value("enable_private_nodes").flag
    first = cluster.nic if cluster and cluster.nic else index.first_nic(module, "GVNIC", None)
    first = replace(first, external_ip=None if private is None else not private, at=module.at)
    nics = [first, *index.listed_nics(module, "additional_networks")]
    group = replace(
        nodes.node_group(module, Role.GKE_POOL, _pool_name(module), nics),
        topology=text_or_empty(module.value("placement_policy")["tpu_topology"]),
        capacity=_capacity(module),
        reservation=_reservation(module),
        cluster=cluster.module.id if cluster else "",
    )
    if module.value("zones").is_null and cluster:
        group = replace(group, zones=cluster.zones)
    copies = [module.value(name).number for name in ("num_node_pools", "num_slices")]
    pools = None if None in copies else max(count or 0 for count in copies)
    least, most = _pool_size(group, _zone_count(module, cluster))
    return replace(
        group, pools=pools, min_nodes=_times(least, pools), max_nodes=_times(most, pools)
    )


def slice_nodes(pool: NodeGroup) -> int | None:
    """The nodes that make up the TPU slice which a pool asks for."""
    if not (pool.machine and pool.machine.is_tpu and pool.topology):
        return None
    return tpu.chips(pool.topology) // pool.machine.devices or None


def _pool_size(pool: NodeGroup, zones: int | None) -> tuple[int | None, int | None]:
    """The least and most nodes in each of the module's pools."""
    module = pool.module
    static = module.value("static_node_count")
    if not static.is_null:
        size = _times(static.number, zones)
        return size, size
    if is_sized_by_topology(pool):
        size = _times(slice_nodes(pool), zones)
        return size, size
    least, most = (module.value(f"autoscaling_{end}_node_count") for end in ("min", "max"))
    if least.is_null and most.is_null:
        least, most = (module.value(f"autoscaling_total_{end}_nodes") for end in ("min", "max"))
        return least.number, most.number
    return _times(0 if least.is_null else least.number, zones), _times(most.number, zones)


def uses_dranet(group: NodeGroup) -> bool | None:
    """Whether GKE adds the pool's other NICs by itself. None when the module is left to decide."""
    return group.role is Role.GKE_POOL and group.module.value("enable_dranet").flag


def is_sized_by_topology(pool: NodeGroup) -> bool:
    """Whether gcluster fills in `static_node_count`, as it does for a TPU pool that has none."""
    module = pool.module
    is_tpu = bool(pool.machine and pool.machine.is_tpu and pool.topology != "")
    return is_tpu and not (
        module.is_given("static_node_count") or module.value("enable_flex_start").flag
    )


def _zone_count(pool: Module, cluster: GkeCluster | None) -> int | None:
    zones = pool.value("zones")
    if zones.is_null and cluster and not cluster.existing:
        zones = cluster.module.value("system_node_pool_zones")
        if zones.is_null:
            spread = cluster.module.value("cluster_availability_type").name
            return {"ZONAL": 1, "REGIONAL": _REGIONAL_ZONES}.get(spread)
    return len(zones.items) or None


def _times(*factors: int | None) -> int | None:
    return None if None in factors else prod(factor or 0 for factor in factors)


def _pool_name(module: Module) -> str:
    suffix = re.sub("[^-a-z0-9]", "", module.id.lower())
    return module.value("name").name or f"{module.value('machine_type').name}-{suffix}"


def _capacity(module: Module) -> Capacity | None:
    affinity = module.value("reservation_affinity")["consume_reservation_type"]
    reserved = None if affinity.is_unknown else affinity.name not in ("", "NO_RESERVATION")
    active = module.value("is_reservation_active").flag is not False
    return nodes.choose_capacity(
        (Capacity.RESERVATION if active else Capacity.FUTURE_RESERVATION, reserved),
        (Capacity.FLEX_START_QUEUED, module.value("enable_queued_provisioning").flag),
        (Capacity.FLEX_START, module.value("enable_flex_start").flag),
        (Capacity.SPOT, module.value("spot").flag),
    )


def _reservation(module: Module) -> Reservation | None:
    for item in module.value("reservation_affinity")["specific_reservations"].items[:1]:
        if (named := nodes.reservation_in(item["name"])) and not item["project"].is_unknown:
            return replace(named, project=item["project"].text or named.project)
    return None


def _secondary_range(nic: Nic, name: str) -> AddressRange | None:
    ranges = nic.subnet.secondary if nic.subnet else ()
    return next((block for block in ranges if block.name == name), None)
