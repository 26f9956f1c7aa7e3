"""The flags of xpk's parser, and what becomes of each (src/xpk/parser/cluster.py, storage.py).

The flags of gcloud that people pass through xpk's custom arguments are here too.
"""

from enum import Enum

from blueprintgen.importing.proposal import Outcome
from blueprintgen.records import Record


class Takes(Enum):
    NOTHING = 0
    ONE = 1
    SEVERAL = 2


class Flag(Record):
    takes: Takes
    outcome: Outcome
    about: str  # the key or override that it becomes, or else the reason
    is_direct: bool = False  # `about` is the whole path of the key, which gets the flag's value


def _direct(key: str, takes: Takes = Takes.ONE) -> Flag:
    outcome = Outcome.OVERRIDE if key.startswith("overrides.") else Outcome.KEY
    return Flag(takes, outcome, key, is_direct=True)


def _switch(setting: str) -> Flag:
    return _direct(f"overrides.gke_cluster.{setting}", Takes.NOTHING)


def _key(about: str, takes: Takes = Takes.ONE) -> Flag:
    return Flag(takes, Outcome.KEY, about)


def _same(outcome: Outcome, why: str, values: str = "", switches: str = "") -> dict[str, Flag]:
    return {name: Flag(Takes.ONE, outcome, why) for name in values.split()} | {
        name: Flag(Takes.NOTHING, outcome, why) for name in switches.split()
    }


_EVERY_COMMAND = _same(
    Outcome.PRESET,
    "it only steers xpk itself",
    "--project-number",
    "--dry-run --no-dry-run --skip-validation --no-skip-validation --quiet --no-quiet --force "
    "--sandbox-kubeconfig --no-sandbox-kubeconfig --dependency-auto-download "
    "--no-dependency-auto-download",
) | _same(Outcome.DROPPED, "the Toolkit has no such setting", "", "--enable-legacy-lustre-port")

CLUSTER = {
    "--cluster": _key("name"),
    "--project": _key("project"),
    "--zone": _key("zone"),
    **dict.fromkeys(
        ("--tpu-type", "--device-type"), _key("preset, pools.main.machine_type and topology")
    ),
    **dict.fromkeys(("--num-slices", "--num-cubes"), _key("pools.main.slices")),
    "--num-nodes": _key("pools.main.nodes"),
    **dict.fromkeys(
        ("--on-demand", "--spot", "--flex"), _key("pools.main.capacity", Takes.NOTHING)
    ),
    "--reservation": _key("pools.main.reservation"),
    "--enable-autoprovisioning": _key("a pool that scales from zero", Takes.NOTHING),
    "--autoprovisioning-min-chips": _key("pools.main.slices or nodes"),
    "--autoprovisioning-max-chips": _key("pools.main.max_slices or max_nodes"),
    "--gke-version": _direct("gke.version"),
    "--enable-pathways": _direct("gke.pathways", Takes.NOTHING),
    "--ray-version": _key("gke.ray, and a RayCluster in gke.manifests"),
    "--cluster-state-gcs-bucket": _direct("state_bucket"),
    "--authorized-networks": _key("network.admin_ranges", Takes.SEVERAL),
    **dict.fromkeys(
        ("--custom-cluster-arguments", "--custom-nodepool-arguments"),
        _key("each of gcloud's flags in it is taken like one of these"),
    ),
    "--custom-tpu-nodepool-arguments": _key(
        "each of gcloud's flags in it is taken like one of these"
    ),
    **dict.fromkeys(
        ("--default-pool-cpu-machine-type", "--cluster-cpu-machine-type"),
        _direct("overrides.gke_cluster.system_node_pool_machine_type"),
    ),
    "--default-pool-cpu-num-nodes": Flag(
        Takes.ONE, Outcome.OVERRIDE, "overrides.gke_cluster.system_node_pool_node_count"
    ),
    "--host-maintenance-interval": _direct("overrides.main_pool_*.host_maintenance_interval"),
    "--enable-private-endpoint": _key("network.admin_ranges, if all are private", Takes.NOTHING),
    "--enable-master-global-access": _switch("enable_master_global_access"),
    "--enable-gcsfuse-csi-driver": _switch("enable_gcsfuse_csi"),
    "--enable-gcpfilestore-csi-driver": _switch("enable_filestore_csi"),
    "--enable-parallelstore-csi-driver": _switch("enable_parallelstore_csi"),
    "--enable-pd-csi-driver": _switch("enable_persistent_disk_csi"),
    "--enable-lustre-csi-driver": _switch("enable_managed_lustre_csi"),
    **_same(Outcome.PRESET, "the nodes are always private", "", "--private"),
    **_same(Outcome.PRESET, "Workload Identity is always on", "", "--enable-workload-identity"),
    **_EVERY_COMMAND,
    **_same(
        Outcome.DROPPED,
        "a node pool that fails stops the deployment: deploy again to finish it",
        switches="--ignore-nodepool-creation-errors",
    ),
    **_same(
        Outcome.DROPPED,
        "the Toolkit ties it to a Kubernetes account of its own: turn it on with gcloud afterwards",
        switches="--managed-mldiagnostics",
    ),
    **_same(Outcome.DROPPED, "a spec creates its own GKE cluster", "", "--adapt-from-ct"),
    **_same(
        Outcome.DROPPED,
        "the Toolkit's pool for Pathways always has n4-standard-64",
        "--pathways-gce-machine-type",
    ),
    **_same(
        Outcome.DROPPED,
        "the control plane gets a range of its own: see network.ranges",
        "--private-endpoint-subnetwork",
    ),
    **_same(
        Outcome.DROPPED,
        "the Toolkit has no module for Vertex AI TensorBoard: keep the instance that you have",
        "--tensorboard-region --tensorboard-name",
        "--create-vertex-tensorboard",
    ),
    **_same(
        Outcome.DROPPED,
        "the Toolkit's cluster has no multi-tier checkpointing: turn it on with gcloud afterwards",
        "--mtc-ramdisk-size --mtc-gcs-bucket --mtc-toleration-key",
        "--enable-mtc",
    ),
    **_same(
        Outcome.DROPPED,
        "the queues take their quota from the size of the pools",
        "--cpu-limit --memory-limit",
    ),
    **_same(
        Outcome.DROPPED,
        "a job takes whole slices of the pool's topology: add a pool for each other shape",
        switches="--sub-slicing --super-slicing",
    ),
}

STORAGE = {
    "--type": _key("storage.NAME.type"),
    "--mount-point": _key("storage.NAME.mount"),
    "--readonly": _key("storage.NAME.read_only"),
    "--bucket": _key("storage.NAME.bucket"),
    "--vol": _key("storage.NAME.export, for an instance that exists"),
    "--instance": _key("storage.NAME.server, which is left blank"),
    "--size": _key("storage.NAME.size_gib, for a new instance"),
    "--tier": _key("storage.NAME.tier"),
    "--manifest": _key("the bucket or server that it names, or else gke.manifests"),
    "--mount-options": Flag(Takes.ONE, Outcome.OVERRIDE, "overrides.NAME_storage.mount_options"),
    **_same(Outcome.PRESET, "the storage goes with the new cluster", "--cluster --project --zone"),
    **_same(Outcome.PRESET, "many nodes may mount a claim", "--access-mode"),
    **_same(
        Outcome.DROPPED,
        "nothing is mounted unasked: give the job --mount",
        "--auto-mount",
    ),
    **_same(
        Outcome.DROPPED,
        "storage.NAME.profile decides what is cached",
        switches="--prefetch-metadata --no-prefetch-metadata",
    ),
    **_EVERY_COMMAND,
}

_OWN_NETWORKS = "the preset plans the networks and their ranges"

GCLOUD_CLUSTER = {
    **dict.fromkeys(("--network", "--subnetwork"), _key("network.existing")),
    "--cluster-secondary-range-name": _key("network.existing.pods"),
    "--services-secondary-range-name": _key("network.existing.services"),
    "--master-authorized-networks": _key("network.admin_ranges"),
    "--labels": _key("labels"),
    "--release-channel": _direct("gke.release_channel"),
    "--cluster-version": _direct("gke.version"),
    "--default-max-pods-per-node": _direct("gke.max_pods_per_node"),
    "--security-group": _direct("gke.security_group"),
    "--enable-dns-access": _direct("gke.dns_endpoint", Takes.NOTHING),
    "--service-account": _direct("security.accounts.node"),
    "--boot-disk-kms-key": _direct("security.kms_key"),
    "--shielded-secure-boot": _direct("security.shielded", Takes.NOTHING),
    "--enable-image-streaming": _switch("enable_gcfs"),
    "--enable-shielded-nodes": _switch("enable_shielded_nodes"),
    "--enable-private-endpoint": _key("network.admin_ranges, if all are private", Takes.NOTHING),
    "--enable-master-global-access": _switch("enable_master_global_access"),
    **_same(
        Outcome.PRESET,
        _OWN_NETWORKS,
        "--master-ipv4-cidr --cluster-ipv4-cidr --services-ipv4-cidr",
        "--enable-ip-alias --enable-dataplane-v2 --enable-multi-networking --enable-private-nodes "
        "--enable-master-authorized-networks",
    ),
    **_same(Outcome.PRESET, "Workload Identity is always on", "--workload-pool"),
    **_same(Outcome.PRESET, "the accounts' roles decide what may be reached", "--scopes"),
}

GCLOUD_POOL = {
    "--node-labels": _key("pools.main.labels"),
    "--node-taints": _key("pools.main.taints"),
    "--disk-size": _key("pools.main.disk_gib"),
    "--max-run-duration": _direct("pools.main.max_run_duration"),
    "--disk-type": _direct("overrides.main_pool_*.disk_type"),
    "--image-type": _direct("overrides.main_pool_*.image_type"),
    "--max-pods-per-node": _direct("gke.max_pods_per_node"),
    "--enable-image-streaming": _direct("overrides.main_pool_*.enable_gcfs", Takes.NOTHING),
    **{
        name: GCLOUD_CLUSTER[name]
        for name in (
            "--service-account",
            "--boot-disk-kms-key",
            "--shielded-secure-boot",
            "--scopes",
        )
    },
    **_same(Outcome.PRESET, _OWN_NETWORKS, "--additional-node-network", "--enable-gvnic"),
    **_same(Outcome.PRESET, "Workload Identity is always on", "--workload-metadata"),
}
