"""What changes do to the modules that blueprintgen puts in terraform/, beside a blueprint.

A later blueprintgen may change their code, but never so that a group or a service is replaced.
"""

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.impact import gke, storage
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.table import (
    FEWER_MACHINES,
    MORE_MACHINES,
    PASSED_ON,
    UNUSED,
    UPDATED,
    EffectTable,
    by_direction,
    by_size,
    if_set,
    protection,
)
from blueprintgen.records import replace

_NEW_GROUP = Effect(Impact.REPLACE, "The instance group is deleted, with its VMs.", recreates=True)
_NEW_POLICY = Effect(
    Impact.REPLACE, "A workload policy cannot be added, changed or deleted while the group has VMs."
)
_NEW_TEMPLATE = Effect(
    Impact.RESTART,
    "The group gets a new template, and leaves its VMs alone. Recreate them to apply the change.",
)
_NEVER_SHRINKS = Effect(
    Impact.IN_PLACE,
    "A group that queues for its VMs never shrinks. Delete the spare ones yourself.",
)
_NEW_SERVICE = Effect(
    Impact.REPLACE, "The Cloud Run service is deleted, and its URL with it.", recreates=True
)
_NEW_REVISION = Effect(Impact.RESTART, "Cloud Run moves the traffic to a new revision's instances.")
_NEW_ENDPOINT = Effect(
    Impact.REPLACE,
    "The private endpoint is deleted, and Google's APIs cannot be reached through it.",
)
_NEW_ADDRESS = Effect(
    Impact.REPLACE, "Another address is reserved, so its VM is replaced.", changes_outputs=True
)
_FEWER_BACKUPS = Effect(Impact.IN_PLACE, "Backups are kept for fewer days.")
_NO_ALERTS = Effect(
    Impact.IN_PLACE, "The alerting policies are deleted, so no more alerts are sent."
)
_REMOVED = Effect(
    Impact.IN_PLACE,
    "Terraform deletes what the module built. No machine stops, and no data is lost.",
)
_HARMLESS = EffectTable({}, removed=_REMOVED, otherwise=UPDATED, new_code=UPDATED)

TABLES = {
    # terraform/mig, whose updates are opportunistic; compute_instance_group_manager.
    ModuleKind.GPU_MIG: EffectTable(
        {
            "project_id region zone name resize_request": _NEW_GROUP,
            "workload_policy": _NEW_POLICY,
            "instance_count max_instance_count": by_size(
                MORE_MACHINES, if_set("resize_request", _NEVER_SHRINKS, FEWER_MACHINES)
            ),
            "autoscaling_cpu_target repair": UPDATED,
            """labels provisioning_model reservation_name max_run_duration machine_type
            guest_accelerator on_host_maintenance instance_image disk_type disk_size_gb
            subnetwork_self_link nic_type stack_type enable_public_ips additional_networks tags
            service_account_email startup_script metadata threads_per_core
            enable_shielded_vm shielded_instance_config kms_key""": _NEW_TEMPLATE,
        },
        removed=_NEW_GROUP,
        new_code=_NEW_TEMPLATE,
    ),
    # terraform/cloud-run; cloud_run_v2_service.
    ModuleKind.GPU_CLOUD_RUN: EffectTable(
        {
            "project_id region service_name": _NEW_SERVICE,
            "ingress invokers allow_unauthenticated": UPDATED,
            "deletion_protection": protection,
            """labels image container_port env_vars gpu_type gpu_zonal_redundancy cpu memory_gib
            min_instances max_instances concurrency timeout_seconds network_id subnetwork_self_link
            vpc_egress network_storage service_account_email kms_key""": _NEW_REVISION,
        },
        removed=_NEW_SERVICE,
        new_code=_NEW_REVISION,
    ),
    # These hold only grants and look-ups.
    **dict.fromkeys(
        (
            ModuleKind.ACT_AS,
            ModuleKind.LOGIN_ACCESS,
            ModuleKind.SECRET_ACCESS,
            ModuleKind.BUILT_IMAGES,
        ),
        _HARMLESS,
    ),
    ModuleKind.BUCKET_ACCESS: replace(
        _HARMLESS, rules={"members readers": gke.grants("members", "readers")}
    ),
    # Its vault is left in place, with the backups.
    ModuleKind.FILESTORE_BACKUPS: replace(
        _HARMLESS,
        rules={"retention_days": by_direction(UPDATED, _FEWER_BACKUPS)},
        removed=storage.NO_BACKUPS,
    ),
    ModuleKind.DATABASE_PROTECTION: replace(_HARMLESS, rules={"deletion_protection": protection}),
    ModuleKind.ALERTS: replace(_HARMLESS, removed=_NO_ALERTS),
    # The snapshots stay, whatever happens to their schedule.
    ModuleKind.DISK_SNAPSHOTS: replace(_HARMLESS, removed=storage.NO_BACKUPS),
    # terraform/internal-address; compute_address, all of whose fields force a new one.
    ModuleKind.INTERNAL_ADDRESS: EffectTable(
        {}, removed=UNUSED, otherwise=_NEW_ADDRESS, new_code=UPDATED
    ),
    **dict.fromkeys(
        (ModuleKind.EXISTING_ACCOUNT, ModuleKind.IDLE_NETWORKS),
        EffectTable({}, removed=UNUSED, otherwise=PASSED_ON, has_state=False, new_code=UNUSED),
    ),
    # Terraform writes all that it holds again.
    ModuleKind.CONFIG_BUCKET: _HARMLESS,
    # terraform/private-endpoint; compute_global_forwarding_rule and dns_managed_zone.
    ModuleKind.PRIVATE_ENDPOINT: EffectTable(
        {"labels domains": UPDATED},
        removed=_NEW_ENDPOINT,
        otherwise=_NEW_ENDPOINT,
        new_code=UPDATED,
    ),
    ModuleKind.MIRRORED_ADD_ONS: EffectTable(
        {"cluster_endpoint cluster_ca_certificate system_node_pool_id": UNUSED},
        removed=gke.ALL_UNINSTALLED,
        otherwise=gke.UPGRADED,
        new_code=gke.UPGRADED,
    ),
}
