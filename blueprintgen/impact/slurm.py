"""What changes do to a Slurm cluster.

Only the controller's module has resources; nodesets, partitions and logins are settings of it.
See community/modules/scheduler/schedmd-slurm-gcp-v6-controller: controller.tf, login.tf,
partition.tf, and `reconfigure_slurm` in modules/slurm_files/scripts/slurmsync.py. An instance
template cannot change, and compute_instance_from_template is replaced with its template.
"""

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.table import (
    FEWER_MACHINES,
    MORE_MACHINES,
    UNUSED,
    UPDATED,
    EffectTable,
    ModuleEdit,
    by_direction,
    by_size,
    if_set,
)

_RECONFIGURED = Effect(
    Impact.RESTART, "Slurm restarts its daemons to read the new configuration. Machines stay up."
)
_NEXT_NODES = Effect(
    Impact.RESTART,
    "Only new nodes get the change. Power the running ones down in Slurm to recreate them.",
)
_OTHER_NODES = Effect(
    Impact.REPLACE,
    "Running nodes no longer match their nodeset, and Slurm does not replace them by itself. "
    "Drain them and power them down first.",
)
_NODES_DELETED = Effect(Impact.REPLACE, "The nodes are deleted, and their jobs end.")
_DROPPED = Effect(Impact.REPLACE, "Machines that the controller no longer lists are deleted.")
_AT_CREATION = Effect(
    Impact.RESTART,
    "Slurm's machines read this only at their first boot, so running ones do not get the change.",
)
# `install_custom_scripts` in util.py, which slurmsync.py calls. It deletes nothing.
_JOB_SCRIPTS = Effect(
    Impact.RESTART,
    "Running nodes fetch a new or changed script within a minute, and keep one that is removed. "
    "Slurm drains a node that needs the cluster's first prolog or epilog before it has fetched it.",
)
NEW_LOGIN = Effect(
    Impact.REPLACE, "The login VMs are deleted, with their boot disks.", recreates=True
)
_NEW_CONTROLLER = Effect(
    Impact.REPLACE,
    "The controller's VM is recreated, and /opt/apps on its boot disk is lost.",
)
_HOME_LOST = Effect(Impact.DESTROY, "The controller is deleted, and /home is on its boot disk.")
_STATE_LOST = Effect(
    Impact.DESTROY,
    "The disk with Slurm's saved state is deleted, and the job queue with it. So are /home and the "
    "accounting, where they are on the controller.",
)
_OTHER_DATABASE = Effect(
    Impact.RESTART,
    "slurmdbd uses the other database once it restarts. Its accounts and history do not move: "
    "copy them with mysqldump first.",
)
# docs/slurm-native-auth-migration-guide.md
_NEW_KEYS = Effect(
    Impact.REPLACE,
    "Keys are created only when a machine is first set up, so an update leaves every Slurm daemon "
    "crashing. Destroy the controller's group, and deploy it again.",
)

# What goes into the instance template of every role.
_TEMPLATE = """
    additional_disks advanced_machine_features allow_automatic_updates can_ip_forward
    disk_auto_delete disk_encryption_key disk_encryption_key_service_account disk_labels
    disk_resource_manager_tags disk_size_gb disk_type enable_confidential_vm enable_oslogin
    enable_shielded_vm instance_image labels metadata min_cpu_platform on_host_maintenance
    resource_manager_tags service_account_email service_account_scopes shielded_instance_config tags
"""
_HARDWARE = """
    additional_networks bandwidth_tier guest_accelerator machine_type preemptible region
    subnetwork_self_link
"""


def new_controller(edited: ModuleEdit) -> Effect:
    """Unless told otherwise, the controller exports /home from its own boot disk."""
    module = edited.old.module
    mounts = module.value("network_storage")
    elsewhere = any(item["local_mount"].text == "/home" for item in mounts.items)
    if module.value("enable_default_mounts").flag and mounts.is_countable and not elsewhere:
        return _HOME_LOST
    return _STATE_LOST if module.value("controller_state_disk").is_null else _NEW_CONTROLLER


def replaces_controller(effect: Effect) -> bool:
    return effect in (_NEW_CONTROLLER, _HOME_LOST, _STATE_LOST)


def _new_keys(edited: ModuleEdit) -> Effect:
    return _HOME_LOST if new_controller(edited) is _HOME_LOST else _NEW_KEYS


def _members(edited: ModuleEdit) -> Effect:
    """The controller makes what its partitions and logins list, so losing one deletes machines."""
    old, new = (
        side if isinstance(side, list) else [] for side in (edited.edit.old, edited.edit.new)
    )
    return _RECONFIGURED if set(map(str, old)) <= set(map(str, new)) else _DROPPED


TABLES = {
    ModuleKind.NODESET: EffectTable(
        {
            "node_count_static node_count_dynamic_max": by_size(_RECONFIGURED),
            "name": _NODES_DELETED,
            "node_conf": _RECONFIGURED,
            _TEMPLATE: _NEXT_NODES,
            """startup_script network_storage access_config enable_public_ips enable_placement
            placement_max_distance maintenance_interval instance_properties zone_target_shape
            enable_maintenance_reservation enable_opportunistic_maintenance spot_instance_config
            confidential_instance_type zones""": _NEXT_NODES,
            _HARDWARE: _OTHER_NODES,
            """project_id zone reservation_name future_reservation enable_spot_vm dws_flex
            accelerator_topology""": _OTHER_NODES,
            "dws_flex.max_run_duration": _NEXT_NODES,
            "instance_image_custom": UNUSED,
        },
        removed=_NODES_DELETED,
        has_state=False,
    ),
    ModuleKind.NODESET_TPU: EffectTable(
        {
            "node_count_static node_count_dynamic_max": by_size(_RECONFIGURED),
            "name zone": _NODES_DELETED,
        },
        removed=_NODES_DELETED,
        has_state=False,
    ),
    ModuleKind.PARTITION: EffectTable(
        {"nodeset nodeset_tpu nodeset_dyn": _members},
        removed=_RECONFIGURED,
        otherwise=_RECONFIGURED,
        has_state=False,
    ),
    ModuleKind.LOGIN: EffectTable(
        {
            f"{_TEMPLATE} {_HARDWARE} project_id zone name_prefix static_ips": NEW_LOGIN,
            "num_instances": by_direction(MORE_MACHINES, FEWER_MACHINES),
            "enable_login_public_ips": UPDATED,
            "instance_image_custom": UNUSED,
        },
        removed=NEW_LOGIN,
        has_state=False,
    ),
    ModuleKind.CONTROLLER: EffectTable(
        {
            """project_id controller_project_id zone slurm_cluster_name disk_encryption_key
            controller_state_disk.type""": _STATE_LOST,
            "deployment_name": if_set("slurm_cluster_name", UNUSED, _STATE_LOST),
            "controller_state_disk.size": by_direction(UPDATED, _STATE_LOST),
            "controller_state_disk": _STATE_LOST,
            f"{_TEMPLATE} {_HARDWARE}": new_controller,
            """static_ips enable_backup_controller create_bucket bucket_name bucket_dir
            controller_network_attachment universe_domain""": new_controller,
            "enable_slurm_auth": _new_keys,
            "cloudsql": _OTHER_DATABASE,
            "health_check slurm_bucket_kms_key": UPDATED,
            "partitions nodeset nodeset_tpu nodeset_dyn login_nodes": _members,
            """cloud_parameters slurm_conf_tpl slurm_conf_template slurmdbd_conf_tpl cgroup_conf_tpl
            enable_debug_logging extra_logging_flags enable_bigquery_load
            controller_startup_scripts_timeout login_startup_scripts_timeout
            compute_startup_scripts_timeout""": _RECONFIGURED,
            """network_storage login_network_storage enable_default_mounts controller_startup_script
            login_startup_script enable_external_prolog_epilog""": _AT_CREATION,
            """prolog_scripts epilog_scripts task_prolog_scripts task_epilog_scripts
            enable_chs_gpu_health_check_prolog enable_chs_gpu_health_check_epilog""": _JOB_SCRIPTS,
            # The triggers of modules/cleanup_compute, whose script deletes every node.
            "endpoint_versions gcloud_path_override": if_set(
                "enable_cleanup_compute", _NODES_DELETED, _RECONFIGURED
            ),
            "enable_controller_public_ips": UPDATED,
            "instance_image_custom": UNUSED,
        },
        removed=_STATE_LOST,
        filled_together=("partitions", "nodeset", "nodeset_tpu", "nodeset_dyn"),
    ),
}
