"""What changes do to file systems, buckets and databases."""

from blueprintgen.blueprint.controls import is_protected
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.values import Value
from blueprintgen.cloud.storage import FILESTORE_TIERS
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.edits import canonical
from blueprintgen.impact.networks import LOOKUP
from blueprintgen.impact.table import (
    COUNT_NOT_KNOWN,
    UNPROTECTED,
    UNUSED,
    UPDATED,
    EffectTable,
    ModuleEdit,
    by_direction,
    if_set,
    protection,
)
from blueprintgen.records import replace

_FILES_LOST = Effect(
    Impact.DESTROY,
    "The file system is deleted, with every file.",
    changes_outputs=True,
    recreates=True,
)
_PROTECTED = replace(
    _FILES_LOST,
    why=f"{_FILES_LOST.why} While its deletion protection is on, the deploy fails instead.",
)
_OBJECTS_LOST = Effect(
    Impact.DESTROY,
    "The bucket is deleted. If it has objects, the deploy fails until you empty it, unless "
    "`force_destroy` is on: then the objects are deleted too.",
    changes_outputs=True,
    recreates=True,
)
_DATA_LOST = Effect(
    Impact.DESTROY,
    "The resource is deleted, with the data that it holds.",
    changes_outputs=True,
    recreates=True,
)
NO_BACKUPS = Effect(
    Impact.IN_PLACE, "No more backups are made, so what is written from now on cannot be restored."
)
_DATABASE_RESTARTS = Effect(Impact.RESTART, "Cloud SQL restarts the database, and keeps its data.")
_GROWS = Effect(Impact.IN_PLACE, "The file system is resized while it is mounted.")
_SHRINKS = Effect(
    Impact.IN_PLACE,
    "The file system is resized while it is mounted. The deploy fails if the files do not fit.",
)
_CANNOT_SHRINK = Effect(
    Impact.DESTROY,
    "This kind of file system cannot shrink, so the deploy fails until you delete it, with every "
    "file. Copy the files elsewhere first.",
    recreates=True,
)
_OTHER_CAPACITY_RANGE = Effect(
    Impact.DESTROY,
    "The new size is in the tier's other capacity range, so the deploy fails until you delete the "
    "file system, with every file. Copy the files elsewhere first.",
    recreates=True,
)
_EXPORTS = Effect(Impact.IN_PLACE, "The export rules are updated. Check whom they now admit.")
_OBJECTS_EXPIRE = Effect(
    Impact.DESTROY, "A lifecycle rule will delete objects that the bucket has kept until now."
)
_OBJECTS_MAY_EXPIRE = Effect(
    Impact.UNKNOWN, "The lifecycle rules are not known before the deploy, and may delete objects."
)
NEW_MOUNT = Effect(Impact.IN_PLACE, "The storage stays as it is. Only the way to mount it changes.")
_MOUNT = "local_mount mount_options"
# The conditions of a lifecycle rule that match fewer objects as they rise.
_MINIMUMS = ("age", "num_newer_versions", "days_since_custom_time", "days_since_noncurrent_time")
# Other modules that hold data, each with the settings that recreate it.
_OTHER_STORES = {
    ModuleKind.ARTIFACT_REGISTRY: "project_id region format",
    ModuleKind.BIGQUERY_DATASET: "project_id dataset_id",
    ModuleKind.BIGQUERY_TABLE: "project_id dataset_id table_id",
    ModuleKind.GKE_STORAGE: "",
    ModuleKind.NETAPP_STORAGE_POOL: "project_id region pool_name network_id service_level",
    ModuleKind.NETAPP_VOLUME: "project_id region volume_name protocols",
    ModuleKind.NFS_SERVER: "project_id zone name",
    ModuleKind.PARALLELSTORE: "project_id zone name network_id size_gb",
    ModuleKind.REDIS: "project_id region network_self_link tier",
    ModuleKind.SPANNER: "project_id instance_name",
}


def _files_lost(edited: ModuleEdit) -> Effect:
    return _PROTECTED if is_protected(edited.old.module) else _FILES_LOST


def _filestore_resize(edited: ModuleEdit) -> Effect:
    """An instance stays in the capacity range that it was created in. A basic one only grows."""
    tier_name = edited.old.module.value("filestore_tier").name
    old, new = (built.module.value("size_gb").number for built in (edited.old, edited.new))
    if old is None or new is None:
        return COUNT_NOT_KNOWN
    tier = FILESTORE_TIERS.get(tier_name)
    if tier and any((old < sizes.start) != (new < sizes.start) for sizes in tier.sizes[1:]):
        return _OTHER_CAPACITY_RANGE
    if new >= old:
        return _GROWS
    return _SHRINKS if tier and not tier_name.startswith("BASIC") else _CANNOT_SHRINK


def _lifecycle_rules(edited: ModuleEdit) -> Effect:
    old, new = (built.module.value("lifecycle_rules") for built in (edited.old, edited.new))
    for condition in _delete_conditions(new):
        if not any(_is_within(condition, earlier) for earlier in _delete_conditions(old)):
            return _OBJECTS_EXPIRE
    return UPDATED if new.is_settled else _OBJECTS_MAY_EXPIRE


def _delete_conditions(rules: Value) -> list[Value]:
    return [rule["condition"] for rule in rules.items if rule["action"]["type"].text == "Delete"]


def _is_within(condition: Value, earlier: Value) -> bool:
    """Whether a condition matches only objects that the earlier one matched too."""
    for key, before in earlier.entries.items():
        after = condition[key]
        if key in _MINIMUMS and before.number and after.number:
            if after.number < before.number:
                return False
        elif not before.is_null and canonical(after.plain()) != canonical(before.plain()):
            return False
    return True


def _filestore_location(edited: ModuleEdit) -> Effect:
    """A regional tier goes by the region, and any other by the zone."""
    tier = FILESTORE_TIERS.get(edited.old.module.value("filestore_tier").name)
    location_setting = "region" if tier and tier.regional else "zone"
    return _files_lost(edited) if edited.edit.keys[0] == location_setting else UNUSED


TABLES = {
    # modules/file-system/filestore; filestore_instance.
    ModuleKind.FILESTORE: EffectTable(
        {
            """project_id name filestore_tier filestore_share_name protocol network_id connect_mode
            reserved_ip_range kms_key""": _files_lost,
            "zone region": _filestore_location,
            "deployment_name": if_set("name", UNUSED, _files_lost),
            "size_gb": _filestore_resize,
            "nfs_export_options": _EXPORTS,
            "labels description": UPDATED,
            "deletion_protection": protection,
            _MOUNT: NEW_MOUNT,
        },
        removed=_files_lost,
        new_code=UPDATED,
    ),
    # modules/file-system/managed-lustre; lustre_instance.
    ModuleKind.MANAGED_LUSTRE: EffectTable(
        {
            """project_id zone name remote_mount network_id per_unit_storage_throughput kms_key
            private_vpc_connection_peering enable_dynamic_tier gke_support_enabled""": _files_lost,
            "size_gib": by_direction(_GROWS, _CANNOT_SHRINK),
            "labels description": UPDATED,
            "deletion_protection": protection,
            "deployment_name": if_set("name", UNUSED, _files_lost),
            "network_self_link import_gcs_bucket_uri": UNUSED,
            _MOUNT: NEW_MOUNT,
        },
        removed=_files_lost,
        new_code=UPDATED,
    ),
    # modules/file-system/cloud-storage-bucket; storage_bucket.
    ModuleKind.CLOUD_STORAGE_BUCKET: EffectTable(
        {
            """project_id region name_prefix random_suffix use_deployment_name_in_bucket_name
            enable_hierarchical_namespace enable_object_retention placement_zones""": _OBJECTS_LOST,
            "deployment_name": if_set("use_deployment_name_in_bucket_name", _OBJECTS_LOST, UNUSED),
            "force_destroy": if_set("force_destroy", UPDATED, UNPROTECTED),
            """labels viewers uniform_bucket_level_access storage_class autoclass
            public_access_prevention soft_delete_retention_duration enable_versioning
            retention_policy_period anywhere_cache anywhere_cache_create_timeout
            kms_key""": UPDATED,
            "lifecycle_rules": _lifecycle_rules,
            _MOUNT: NEW_MOUNT,
        },
        removed=_OBJECTS_LOST,
        new_code=UPDATED,
    ),
    # community/modules/database/slurm-cloudsql-federation; sql_database_instance.
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: EffectTable(
        {
            "project_id region sql_instance_name kms_key": _DATA_LOST,
            "tier edition database_flags database_version network_id": _DATABASE_RESTARTS,
            "user_managed_replication": Effect(
                Impact.IN_PLACE, "The secret with the database's password is created again."
            ),
            "labels query_insights disk_autoresize": UPDATED,
            "deletion_protection": protection,
            "enable_backups": if_set("enable_backups", NO_BACKUPS, UPDATED),
            "deployment_name private_vpc_connection_peering subnetwork_self_link": UNUSED,
        },
        removed=_DATA_LOST,
        new_code=UPDATED,
    ),
    ModuleKind.PRE_EXISTING_NETWORK_STORAGE: replace(LOOKUP, otherwise=NEW_MOUNT),
    **{
        kind: EffectTable({settings: _DATA_LOST}, removed=_DATA_LOST)
        for kind, settings in _OTHER_STORES.items()
    },
}
