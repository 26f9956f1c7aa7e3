"""What changes do to a GKE cluster, its pools and what is installed in it.

Which updates recreate nodes is from docs.cloud.google.com/kubernetes-engine/docs/concepts/
managing-clusters.
"""

from blueprintgen.blueprint.gke import dataplane_v2
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.edits import canonical_json
from blueprintgen.impact.manifests import releases_of
from blueprintgen.impact.networks import LOOKUP
from blueprintgen.impact.table import (
    COUNT_NOT_KNOWN,
    FEWER_MACHINES,
    MORE_MACHINES,
    NOT_KNOWN,
    PASSED_ON,
    UNUSED,
    UPDATED,
    EffectRule,
    EffectTable,
    ModuleEdit,
    apply,
    by_devices,
    by_direction,
    by_size,
    if_set,
    protection,
)
from blueprintgen.records import replace

NEW_CLUSTER = Effect(
    Impact.DESTROY,
    "The GKE cluster is deleted, with its node pools and every Kubernetes object stored in it.",
    changes_outputs=True,
    recreates=True,
)
_NEW_POOL = Effect(Impact.REPLACE, "The node pool is deleted, and its pods end.", recreates=True)
# A pool that the cluster's own module builds.
_NEW_SYSTEM_POOL = replace(_NEW_POOL, recreates=False)
_RENAMED_POOL = Effect(
    Impact.REPLACE,
    "The module numbers its pools only when it has several, so the pool is renamed.",
    recreates=True,
)
_NAMESPACE_GONE = Effect(Impact.DESTROY, "The old namespace is deleted, with every object in it.")
_NODES_RECREATED = Effect(Impact.RESTART, "GKE keeps the pool, and recreates its nodes in turn.")
_OTHER_ZONES = Effect(Impact.REPLACE, "GKE deletes the nodes in the zones that are dropped.")
_IGNORED = Effect(
    Impact.UNKNOWN,
    "The module ignores this change, so the deploy does not make it. Only what is created later "
    "has the new value.",
)
_SAME_LABELS = Effect(
    Impact.UNKNOWN,
    "The module ignores this change, so the nodes keep their labels, and a pod that selects a new "
    "one never runs. Set them all with `gcloud container node-pools update --node-labels`.",
)
_SAME_VERSION = Effect(
    Impact.UNKNOWN,
    "The module ignores this change, so the cluster keeps its version. Upgrade it with `gcloud "
    "container clusters upgrade --master`.",
)
_SAME_SLICE = Effect(
    Impact.REPLACE,
    "Terraform plans an update, but GKE cannot reshape a slice. Before you deploy, delete each "
    "node pool with `gcloud container node-pools delete NODE_POOL --cluster CLUSTER --location "
    "LOCATION --project PROJECT`, which ends its pods. The deploy then creates it again.",
    recreates=True,
)
_BY_OBJECT = Effect(
    Impact.IN_PLACE, "Helm applies the manifests. Each object that changes is listed separately."
)
_INSTALLED = Effect(Impact.IN_PLACE, "Helm installs the add-on, and nothing stops.")
UPGRADED = Effect(Impact.RESTART, "Helm upgrades the release, and pods that change are restarted.")
UNINSTALLED = Effect(Impact.REPLACE, "Helm uninstalls the release, and deletes its objects.")
_RENAMED_RELEASE = Effect(
    Impact.REPLACE,
    "Helm uninstalls the old release, and deletes its objects. A manifest without a name is a new "
    "release whenever its entry changes.",
)
_NEW_VOLUME = Effect(
    Impact.UNKNOWN, "Kubernetes refuses most changes to a bound volume. The files are not touched."
)
_VOLUME_GONE = Effect(Impact.REPLACE, "The volume and its claim are deleted. The files stay.")
_OWN_PROVIDER = (
    "The module configures its own provider, so Terraform refuses to plan without it: first run "
    "`terraform destroy -target=module.ID` in its group's folder."
)
ALL_UNINSTALLED = replace(UNINSTALLED, why=f"{UNINSTALLED.why} {_OWN_PROVIDER}")
_GATEWAY_GONE = Effect(
    Impact.REPLACE, "Helm uninstalls the gateway's CRDs, which deletes every InferencePool."
)
_NETWORKS_RENAMED = Effect(
    Impact.REPLACE, "The Network objects are replaced, so pods must name the new ones."
)
_ACCESS_ENDS = Effect(Impact.REPLACE, "Terraform revokes a grant on the bucket.")


def _pool_count(edited: ModuleEdit) -> Effect:
    old, new = (built.groups[0].pools for built in (edited.old, edited.new))
    if old is None or new is None:
        return COUNT_NOT_KNOWN
    if new < old:
        return FEWER_MACHINES
    return _RENAMED_POOL if (old == 1 and new > 1) else MORE_MACHINES


def _pool_size(edited: ModuleEdit) -> Effect:
    """One of a module's pools can shrink while their total does not."""
    own = apply(by_direction(MORE_MACHINES, FEWER_MACHINES), edited)
    # A default limit that no longer applies, as with a fixed size, says nothing by itself.
    written = all(built.module.is_given(edited.edit.keys[0]) for built in (edited.old, edited.new))
    return own if written and own is not COUNT_NOT_KNOWN else apply(by_size(MORE_MACHINES), edited)


def _beta_apis(edited: ModuleEdit) -> Effect:
    """An API can be added, but not taken away."""
    old, new = (built.module.value(edited.edit.keys[0]) for built in (edited.old, edited.new))
    if not (old.is_countable and new.is_countable):
        return NOT_KNOWN
    return UPDATED if set(old.names) <= set(new.names) else NEW_CLUSTER


def _namespace(edited: ModuleEdit) -> Effect:
    """The module creates any namespace but `default`."""
    return NOT_KNOWN if edited.old.module.value("namespace").name == "default" else _NAMESPACE_GONE


def _queues(edited: ModuleEdit) -> Effect:
    return UNINSTALLED if edited.edit.old and not edited.edit.new else _BY_OBJECT


def _zones(edited: ModuleEdit) -> Effect:
    old, new = (
        {z for group in built.groups for z in group.zones} for built in (edited.old, edited.new)
    )
    if not (old and new):
        return NOT_KNOWN
    return MORE_MACHINES if old <= new else _OTHER_ZONES


def _cluster_location(edited: ModuleEdit) -> Effect:
    zonal = edited.old.module.value("cluster_availability_type").text == "ZONAL"
    return NEW_CLUSTER if edited.edit.keys[0] == ("zone" if zonal else "region") else UNUSED


def _cluster_networks(edited: ModuleEdit) -> Effect:
    """A first extra network switches Dataplane V2 on, unless the blueprint has chosen."""
    switched = {dataplane_v2(built.module) for built in (edited.old, edited.new)} == {True, False}
    return NEW_CLUSTER if switched else NOT_KNOWN


def _manifests(edited: ModuleEdit) -> Effect:
    """What happens to the objects is in manifests.py, unless they come from a URL."""
    old, new = (
        {key: each for key, each in releases_of(built.module).items() if "/" in key}
        for built in (edited.old, edited.new)
    )
    if not old.keys() <= new.keys():
        return _RENAMED_RELEASE
    changed = [new[key] for key, release in old.items() if release.inputs != new[key].inputs]
    if not all(each.is_local for each in changed):
        return UPGRADED
    lists = (built.module.value("apply_manifests") for built in (edited.old, edited.new))
    return _BY_OBJECT if all(each.is_countable for each in lists) else NOT_KNOWN


def grants(*settings: str) -> EffectRule:
    """The effect of a change to any of these lists of who may use a bucket."""

    def rule(edited: ModuleEdit) -> Effect:
        old, new = (
            {canonical_json(each.plain()) for s in settings for each in built.module.value(s).items}
            for built in (edited.old, edited.new)
        )
        return UPDATED if old <= new else _ACCESS_ENDS

    return rule


def _add_on(edited: ModuleEdit) -> Effect:
    old, new = (
        built.module.value(edited.edit.keys[0])["install"] for built in (edited.old, edited.new)
    )
    if not old.is_set:
        return _INSTALLED if new.is_set else UNUSED
    return UPGRADED if new.is_set else UNINSTALLED


TABLES = {
    # modules/scheduler/gke-cluster; container_cluster and container_node_pool.
    ModuleKind.GKE_CLUSTER: EffectTable(
        {
            """project_id name_suffix prefix_with_deployment_name cluster_availability_type
            network_id subnetwork_self_link pods_ip_range_name services_ip_range_name
            master_ipv4_cidr_block default_max_pods_per_node networking_mode""": NEW_CLUSTER,
            "deployment_name": if_set("prefix_with_deployment_name", NEW_CLUSTER, UNUSED),
            "region zone": _cluster_location,
            "enable_dataplane_v2 enable_multi_networking additional_networks": _cluster_networks,
            """system_node_pool_name system_node_pool_enable_secure_boot service_account_email
            service_account_scopes boot_disk_kms_key""": _NEW_SYSTEM_POOL,
            "system_node_pool_enabled": if_set(
                "system_node_pool_enabled", _NEW_SYSTEM_POOL, MORE_MACHINES
            ),
            "enable_pathways_for_tpus": if_set(
                "enable_pathways_for_tpus", _NEW_SYSTEM_POOL, MORE_MACHINES
            ),
            "system_node_pool_node_count": by_size(MORE_MACHINES),
            "system_node_pool_zones": _zones,
            "enable_k8s_beta_apis": _beta_apis,
            "enable_fqdn_network_policy": if_set(
                "enable_fqdn_network_policy", NEW_CLUSTER, NOT_KNOWN
            ),
            "namespace": _namespace,
            """labels system_node_pool_machine_type system_node_pool_disk_size_gb
            system_node_pool_disk_type system_node_pool_image_type enable_shielded_nodes
            network_policy enable_node_local_dns_cache enable_gcfs""": _NODES_RECREATED,
            "min_master_version version_prefix": _SAME_VERSION,
            "system_node_pool_taints": _IGNORED,
            "system_node_pool_kubernetes_labels": _SAME_LABELS,
            "k8s_network_names": _NETWORKS_RENAMED,
            "enable_inference_gateway": if_set("enable_inference_gateway", _GATEWAY_GONE, UPDATED),
            """master_authorized_networks gcp_public_cidrs_access_enabled enable_private_endpoint
            enable_master_global_access enable_external_dns_endpoint release_channel
            maintenance_start_time maintenance_exclusions upgrade_settings
            enable_dcgm_monitoring monitoring_components auto_monitoring_scope autoscaling_profile
            cluster_autoscaling enable_filestore_csi enable_gcsfuse_csi enable_persistent_disk_csi
            enable_ray_operator configure_workload_identity_sa
            enable_managed_lustre_csi authenticator_security_group""": UPDATED,
            "deletion_protection": protection,
            "timeout_create timeout_update": UNUSED,
        },
        removed=NEW_CLUSTER,
    ),
    ModuleKind.PRE_EXISTING_GKE_CLUSTER: replace(
        LOOKUP, rules={"project_id cluster_name region": replace(PASSED_ON, changes_outputs=True)}
    ),
    # modules/compute/gke-node-pool; container_node_pool and the provider's node_config.go.
    ModuleKind.GKE_NODE_POOL: EffectTable(
        {
            """cluster_id name guest_accelerator placement_policy additional_networks spot
            reservation_affinity enable_flex_start enable_queued_provisioning max_run_duration
            max_pods_per_node service_account_email service_account_scopes enable_secure_boot
            threads_per_core host_maintenance_interval enable_dranet
            boot_disk_kms_key""": _NEW_POOL,
            "placement_policy.tpu_topology": _SAME_SLICE,
            "internal_ghpc_module_id": if_set("name", UNUSED, _NEW_POOL),
            "machine_type": if_set("name", by_devices(_NODES_RECREATED, _NEW_POOL), _NEW_POOL),
            """labels disk_size_gb disk_type image_type enable_gcfs linux_node_config
            enable_numa_aware_scheduling""": _NODES_RECREATED,
            "static_node_count autoscaling_total_max_nodes autoscaling_max_node_count": _pool_size,
            "autoscaling_total_min_nodes autoscaling_min_node_count": by_size(MORE_MACHINES),
            "num_node_pools num_slices": _pool_count,
            "zones": _zones,
            "kubernetes_labels": _SAME_LABELS,
            "initial_node_count": UNUSED,
            """local_ssd_count_ephemeral_storage
            local_ssd_count_nvme_block""": _IGNORED,
            "taints auto_repair auto_upgrade upgrade_settings enable_private_nodes": UPDATED,
            "project_id gke_version timeout_create timeout_update run_workload_script": UNUSED,
        },
        removed=_NEW_POOL,
    ),
    # modules/management/kubectl-apply, which makes a Helm release of each entry.
    ModuleKind.KUBECTL_APPLY: EffectTable(
        {
            "cluster_id": UNINSTALLED,
            "apply_manifests": _manifests,
            "kueue.config_path": _queues,
            "kueue.config_template_vars": _BY_OBJECT,
            "kueue jobset cert_manager gpu_operator nvidia_dra_driver gib asapd_lite": _add_on,
            """project_id gke_cluster_exists system_node_pool_id cluster_endpoint
            cluster_ca_certificate access_token module_id enable_pathways_for_tpus""": UNUSED,
        },
        removed=ALL_UNINSTALLED,
    ),
    # modules/file-system/gke-persistent-volume.
    ModuleKind.GKE_PERSISTENT_VOLUME: EffectTable(
        {"labels": UPDATED, "cluster_id": _VOLUME_GONE},
        removed=replace(_VOLUME_GONE, why=f"{_VOLUME_GONE.why} {_OWN_PROVIDER}"),
        otherwise=_NEW_VOLUME,
    ),
    # terraform/pod-access, beside the blueprint.
    ModuleKind.POD_ACCESS: EffectTable(
        {"writers readers": grants("writers", "readers"), "bucket": _ACCESS_ENDS},
        removed=_ACCESS_ENDS,
        otherwise=UPDATED,
        new_code=UPDATED,
    ),
    # modules/compute/gke-job-template only writes a file.
    ModuleKind.GKE_JOB_TEMPLATE: EffectTable({}, removed=UNUSED, otherwise=UNUSED, has_state=False),
}
