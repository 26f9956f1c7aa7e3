"""The cluster and its node pools."""

import re
from ipaddress import IPv4Network
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blueprintgen import catalog, rules
from blueprintgen.blueprint.model import Role
from blueprintgen.catalog.gke import facts_of
from blueprintgen.plan.targets.gke.node_pools import parts_of
from blueprintgen.records import replace
from blueprintgen.spec.model import Pool
from tests.support import FILLED, make

PRESETS = [preset for preset in catalog.all_presets() if preset.target.id == "gke"]
RDMA = ["GVNIC", *["MRDMA"] * 8]
TCPX = ["nccl-tcpx-installer", "nccl-configmap", "device-injector"]
# The VPCs, the NICs after the first, the nodes, and the manifests.
FACTS = {
    "a2": (1, [], 2, []),
    "a3-edge": (5, ["GVNIC"] * 4, 2, TCPX),
    "a3-high": (5, ["GVNIC"] * 4, 2, TCPX),
    "a3-mega": (9, ["GVNIC"] * 8, 2, ["nccl-tcpxo-installer", "device-injector"]),
    "a3-ultra": (3, RDMA, 2, ["nccl-rdma-installer"]),
    "a4": (3, RDMA, 2, ["nccl-rdma-installer"]),
    "a4x": (3, RDMA[:5], 18, ["nccl-rdma-installer", "dra-quota"]),
    "a4x-max": (3, ["IDPF", *RDMA[1:]], 18, ["asapd-lite", "dra-quota"]),
    "g2": (1, [], 2, []),
    "g4": (1, [], 2, []),
    "n1-t4": (1, [], 2, []),
    "n1-v100": (1, [], 2, []),
    "tpu-7x": (2, ["GVNIC"], 2, []),
    "tpu-v3": (1, [], 4, []),
    "tpu-v4": (1, [], 2, []),
    "tpu-v5e": (1, [], 4, []),
    "tpu-v5p": (1, [], 2, []),
    "tpu-v6e": (2, ["GVNIC"], 4, []),
}
SHARED_VPC = {
    "project": "acme-net",
    "vpc": "corp",
    "subnet": "ml",
    "range": "10.200.0.0/20",
    "pods": {"name": "ml-pods", "range": "10.208.0.0/14"},
    "services": {"name": "ml-services", "range": "10.200.16.0/20"},
}


def clean(folder, accelerator, settings=None):
    """A cluster in which the rules find nothing."""
    cluster = make(folder, f"{accelerator}-gke", FILLED | (settings or {}))
    assert list(map(str, rules.check(cluster.built, ()))) == []
    return cluster


def node_pools(cluster):
    modules = cluster.modules.values()
    return {m["id"]: m["settings"] for m in modules if m["source"].endswith("/gke-node-pool")}


def manifests(cluster):
    return {each["name"]: each for each in cluster.settings("add_ons").get("apply_manifests", [])}


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
def test_each_preset_builds_its_fabric(tmp_path, preset):
    vpcs, nics, nodes, installed = FACTS[preset.accelerator.id]
    cluster = clean(tmp_path, preset.accelerator.id)
    built = cluster.built
    (pool,) = [group for group in built.node_groups if group.role is Role.GKE_POOL]
    assert len(built.networks) == vpcs
    assert [nic.type for nic in pool.nics[1:]] == nics
    assert (pool.min_nodes, pool.max_nodes) == (nodes, nodes)
    assert list(manifests(cluster)) == installed
    assert cluster.settings("main_pool_0")["threads_per_core"] is None


def test_every_fabric_has_its_software_pinned():
    for preset in PRESETS:
        for machine in preset.accelerator.machines.values():
            fabric = facts_of(machine).fabric
            assert bool(fabric) == (machine.nics.gpu > 0)
            if fabric:
                assert all(re.search("/[0-9a-f]{40}/", url) for url in fabric.manifests.values())
                assert re.search(r":v[.0-9]+$", fabric.nccl_image)
                assert bool(fabric.receiver_image) != machine.nics.fabric.rdma


def test_new_writes_down_what_shapes_the_cluster(tmp_path):
    spec = make(tmp_path, "a4-gke").text("cluster.yaml")
    for line in ('version: "1.35"', "release_channel: regular", "max_pods_per_node: 32"):
        assert f"\n  {line}" in spec


@pytest.mark.parametrize(
    ("typed", "setting", "value"),
    [
        ("1.30", "version_prefix", "1.30."),
        ("1.34.", "version_prefix", "1.34."),
        ("1.34.1", "version_prefix", "1.34.1-"),
        ("1.34.1-gke.2037000", "min_master_version", "1.34.1-gke.2037000"),
    ],
)
def test_a_version_is_read_as_typed(tmp_path, typed, setting, value):
    cluster = make(tmp_path, "g2-gke").edit('"1.35"', typed)
    cluster.generate()
    assert cluster.settings("gke_cluster")[setting] == value


def test_without_a_channel_nothing_upgrades(tmp_path):
    cluster = clean(tmp_path, "g2", {"gke.release_channel": "none"})
    assert cluster.settings("gke_cluster")["release_channel"] == "UNSPECIFIED"
    assert "maintenance_exclusions" not in cluster.settings("gke_cluster")
    assert "auto_upgrade" not in cluster.settings("main_pool_0")


def test_1500_nodes_have_pools_pods_and_nat(tmp_path):
    cluster = clean(tmp_path, "a3-mega", {"pools.main.nodes": 1500})
    assert [pool["static_node_count"] for pool in node_pools(cluster).values()] == [1000, 500]
    assert cluster.settings("host_net")["ips_per_nat"] * 63 >= 1510
    assert IPv4Network(cluster.lock["ranges"]["pods"]).num_addresses >= 1510 * 64
    assert not any(pool["install_gpu_direct_manifests"] for pool in node_pools(cluster).values())
    assert "kube-dns-autoscaler" in cluster.text("README.md")


@given(
    nodes=st.integers(0, 3000), more=st.integers(1, 3000), machine=st.sampled_from(["a4x", "g2"])
)
def test_parts_add_up_and_keep_their_names(nodes, more, machine):
    empty = replace(
        Pool(*[None] * len(Pool.__struct_fields__)),
        name="main",
        machine=catalog.accelerator(machine).default_machine,
        capacity=catalog.Capacity.RESERVATION,
        nodes=nodes,
        zones=("us-central1-a",),
    )
    spec = SimpleNamespace(zone="us-central1-a")
    before = parts_of(spec, replace(empty, max_nodes=nodes))
    after = parts_of(spec, replace(empty, max_nodes=nodes + more))
    assert sum(part.least for part in after) == nodes
    assert sum(part.most for part in after) == nodes + more
    assert all(part.least <= part.most <= (18 if machine == "a4x" else 1000) for part in after)
    assert [part.name for part in after[: len(before)]] == [part.name for part in before]


def test_a4x_grows_by_domains_and_the_first_is_untouched(tmp_path):
    cluster = clean(tmp_path, "a4x")
    before = cluster.modules
    cluster.edit("nodes: 18", "nodes: 54").generate()
    after = cluster.modules
    for name in ("gke_cluster", "main_pool_0", "main_policy_0"):
        assert after[name] == before[name]
    assert [pool["name"] for pool in node_pools(cluster).values()] == ["main-0", "main-1", "main-2"]
    assert "main_policy_2" in after["main_pool_2"]["use"]
    assert after["main_policy_2"]["settings"]["workload_policy"]["accelerator_topology"] == "1x72"
    assert 'pods: "110"' in cluster.text("files/dra-quota.yaml")


def test_bare_metal_claims_its_nics_through_dra(tmp_path):
    cluster = clean(tmp_path, "a4x-max")
    control, pool = cluster.settings("gke_cluster"), cluster.settings("main_pool_0")
    assert not control.keys() & {"additional_networks", "enable_multi_networking"}
    assert control["enable_shielded_nodes"] is False
    assert pool["kubernetes_labels"]["cloud.google.com/gke-networking-dra-driver"] == "true"
    assert pool["linux_node_config"]["hugepages_config"] == {"hugepage_size_2m": 4096}
    assert cluster.settings("add_ons")["nvidia_dra_driver"]["accelerator_type"] == "nvidia-gb300"


@pytest.mark.parametrize("accelerator", [name for name in FACTS if name.startswith("tpu")])
def test_each_slice_is_a_node_pool(tmp_path, accelerator):
    cluster = clean(tmp_path, accelerator, {"pools.main.slices": 2})
    pools = node_pools(cluster)
    assert [pool["static_node_count"] for pool in pools.values()] == [FACTS[accelerator][2]] * 2
    by_policy = accelerator == "tpu-7x"
    assert ("main_policy_1" in cluster.modules) == by_policy
    assert ("placement_policy" in pools["main_pool_1"]) != by_policy


def test_a_slice_beyond_those_always_on_scales_from_zero(tmp_path):
    settings = {"pools.main.capacity": "spot", "pools.main.max_slices": 2}
    fixed, scaling = node_pools(clean(tmp_path, "tpu-v6e", settings)).values()
    assert (fixed["static_node_count"], fixed["spot"]) == (4, True)
    assert scaling["static_node_count"] is None
    assert (scaling["autoscaling_min_node_count"], scaling["autoscaling_max_node_count"]) == (0, 4)


def test_single_hosts_share_one_node_pool_without_placement(tmp_path):
    settings = {"pools.main.topology": "2x2x1", "pools.main.slices": 3}
    cluster = clean(tmp_path, "tpu-7x", settings)
    (pool,) = node_pools(cluster).values()
    assert pool["static_node_count"] == 3
    assert pool["placement_policy"] == {"type": None, "tpu_topology": "2x2x1"}
    assert "main_policy_0" not in cluster.modules


@pytest.mark.parametrize(
    ("capacity", "expected"),
    [
        ("spot", {"spot": True, "static_node_count": 2}),
        ("future-reservation", {"is_reservation_active": False, "static_node_count": 0}),
        ("flex-start", {"max_run_duration": 604_800, "autoscaling_total_max_nodes": 2}),
        ("flex-start-queued", {"enable_queued_provisioning": True, "enable_flex_start": True}),
    ],
)
def test_each_capacity_works_with_the_default_size(tmp_path, capacity, expected):
    cluster = clean(tmp_path, "a4", {"pools.main.capacity": capacity})
    assert expected.items() <= cluster.settings("main_pool_0").items()


def test_flex_start_says_that_it_keeps_no_node_on(tmp_path):
    cluster = make(tmp_path, "g2-gke", FILLED | {"pools.main.capacity": "flex-start"})
    assert "flex-start" not in str(cluster.generate().warnings)
    warnings = cluster.edit("nodes: 2", "max_nodes: 8\n    nodes: 2").generate().warnings
    assert "pools.main scales from zero" in str(warnings)
    assert cluster.settings("main_pool_0")["autoscaling_total_min_nodes"] == 0


def test_a_future_reservation_goes_by_the_reservation_that_it_makes(tmp_path):
    cluster = make(tmp_path, "a4-gke", FILLED | {"pools.main.capacity": "future-reservation"})
    assert "the reservation made by the future reservation" in cluster.text("README.md")
    cluster.edit("# reservation: MAIN_RESERVATION", "reservation: autumn")
    assert "reservationName" not in str(cluster.generate().warnings)
    cluster.edit("reservation: autumn", "reservation: futureReservations/autumn")
    assert "looks for a reservation named autumn" in str(cluster.generate().warnings)


@pytest.mark.parametrize(("pods", "warned"), [(8, True), (15, False)])
def test_a_node_needs_room_beside_the_daemon_sets(tmp_path, pods, warned):
    cluster = make(tmp_path, "g2-gke", {"gke.max_pods_per_node": pods})
    assert ("DaemonSets" in str(cluster.generate().warnings)) == warned


def test_add_ons_wait_for_the_system_pool(tmp_path):
    cluster = clean(tmp_path, "g2", {"gke.fallback": ["main"]})
    assert "gke_cluster.system_node_pool_id" in cluster.settings("add_ons")["gke_cluster_exists"]
    assert "kubectl get crd computeclasses" in cluster.text("README.md")


@pytest.mark.parametrize("accelerator", ["a3-high", "a3-edge"])
def test_tcpx_has_the_settings_for_gke_1_34_and_on(tmp_path, accelerator):
    assert "/11c8319580ff" in manifests(clean(tmp_path, accelerator))["nccl-configmap"]["source"]


def test_a_shared_reservation_names_its_owner_apart(tmp_path):
    path = "projects/acme-capacity/reservations/big/reservationBlocks/b1"
    cluster = clean(tmp_path, "a4", {"pools.main.reservation": path})
    assert cluster.settings("main_pool_0")["reservation_affinity"]["specific_reservations"] == [
        {"name": "big/reservationBlocks/b1", "project": "acme-capacity"}
    ]


@pytest.mark.parametrize(
    ("accelerator", "device_class"),
    [("a4", "mrdma.google.com"), ("a4x", "mrdma.google.com"), ("tpu-v6e", "netdev.google.com")],
)
def test_dranet_leaves_the_extra_networks_to_gke(tmp_path, accelerator, device_class):
    cluster = clean(tmp_path, accelerator, {"gke.dranet": True})
    assert len(cluster.built.networks) == 1
    assert "additional_networks" not in cluster.text("blueprint.yaml")
    assert cluster.settings("main_pool_0")["dranet_device_class_name"] == device_class
    assert device_class in cluster.text("files/smoke-main.yaml")


def test_dranet_grows_in_one_module_whose_first_pool_keeps_its_name(tmp_path):
    cluster = clean(tmp_path, "a4x", {"gke.dranet": True})
    assert cluster.settings("main_pool_0")["name"] == "main-0"
    cluster.edit("nodes: 18", "nodes: 36").generate()
    (pool,) = node_pools(cluster).values()
    # The module appends -0 and -1 once it makes more than one.
    assert (pool["name"], pool["num_node_pools"], pool["static_node_count"]) == ("main", 2, 18)


def test_a_cpu_pool_has_one_nic_and_starts_at_its_minimum(tmp_path):
    cpu = {"machine_type": "n4-standard-32", "nodes": 1, "max_nodes": 20}
    pool = clean(tmp_path, "a4", {"pools.cpu": cpu}).settings("cpu_pool_0")
    assert not pool.keys() & {"additional_networks", "guest_accelerator"}
    assert (pool["initial_node_count"], pool["autoscaling_total_max_nodes"]) == (1, 20)
    assert pool["disk_type"] == "hyperdisk-balanced"


@pytest.mark.parametrize(
    ("admins", "private"), [(["10.1.0.0/16"], True), (["10.1.0.0/16", "203.0.113.0/24"], False)]
)
def test_admin_ranges_decide_the_endpoint(tmp_path, admins, private):
    cluster = make(tmp_path, "g2-gke", FILLED | {"network.admin_ranges": admins})
    assert [each.rule for each in cluster.findings] == ["unreachable-control-plane"] * private
    control = cluster.settings("gke_cluster")
    assert [each["cidr_block"] for each in control["master_authorized_networks"]] == admins
    assert control["enable_private_endpoint"] is private
    assert not cluster.blanks


def test_the_admin_range_is_never_invented(tmp_path):
    assert list(clean(tmp_path, "g2").blanks) == ["admin_range"]


def test_external_addresses_go_to_the_pools(tmp_path):
    cluster = make(tmp_path, "g2-gke", {"network.external_ips": True})
    assert cluster.settings("main_pool_0")["enable_private_nodes"] is False


def test_a_shared_vpc_has_every_nic_in_the_host_project(tmp_path):
    cluster = clean(tmp_path, "a4", {"network.existing": SHARED_VPC})
    for network in ("host_net", "host_2_net", "rdma_net"):
        assert cluster.settings(network)["project_id"] == "acme-net"
    assert "/projects/acme-net/" in cluster.settings("rdma_net")["network_profile"]
    assert cluster.settings("gke_cluster")["pods_ip_range_name"] == "ml-pods"
    page = cluster.text("README.md")
    assert "roles/container.hostServiceAgentUser" in page
    assert "builds `a4-gke-host-2` and `a4-gke-rdma` there" in page
    assert (
        f"From GKE's control plane | allow in | {cluster.lock['ranges']['control-plane']}" in page
    )


def test_google_only_has_no_nat_and_installs_only_from_google(tmp_path):
    settings = {"network.egress": "google-only", "gke.kueue": False, "gke.jobset": False}
    cluster = clean(tmp_path, "a4", settings)
    assert cluster.settings("host_net")["enable_cloud_nat"] is False
    assert list(cluster.settings("add_ons")) == ["gke_cluster_exists", "apply_manifests"]
    assert "kueue" not in cluster.text("files/smoke-main.yaml")


def test_storage_becomes_claims_with_their_drivers(tmp_path):
    storage = {
        "home": {"type": "filestore"},
        "scratch": {"type": "lustre"},
        "data": {"type": "bucket"},
        "apps": {"type": "nfs", "server": "10.96.0.5", "export": "/apps"},
    }
    cluster = clean(
        tmp_path,
        "a4",
        {"storage": storage, "labels": {"cost": "42", "team": "ml", "owner": "null"}},
    )
    for driver in ("filestore", "managed_lustre", "gcsfuse"):
        assert cluster.settings("gke_cluster")[f"enable_{driver}_csi"] is True
    for name in ("home", "scratch", "data"):
        assert cluster.settings(f"{name}_volume")["pvc_name"] == name
    assert cluster.settings("home_volume")["labels"] == {"cost": '"42"', "owner": '"null"'}
    assert [each["name"] for each in cluster.settings("volume_claims")["apply_manifests"]] == [
        "claims"
    ]
    assert "path: /apps" in cluster.text("files/claims.yaml")
    assert "allow_other" not in cluster.settings("data_storage")["mount_options"]
    assert cluster.settings("data_access")["members"] == [
        "$(node_account.service_account_iam_email)",  # for pods with hostNetwork
        "$(workload_account.service_account_iam_email)",
    ]
    assert cluster.settings("workload_account")["project_roles"] == []
