"""The security controls on what a blueprint builds: shielding, keys, logs and protection.

As in `model.py`, None stands for unknown. Each record names the `setting` that turns its control
on, which is empty when the module has no such input in its release.
"""

from collections.abc import Iterator

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Blueprint, Network, NodeGroup, Role, Subnet
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.records import Record, replace


class Shielding(Record):
    """The Shielded VM options of a node group. Left alone, the last two depend on the image."""

    group: NodeGroup
    setting: str
    secure_boot: bool | None
    vtpm: bool | None = None
    integrity_monitoring: bool | None = None


class Encryption(Record):
    """Something that holds data at rest."""

    module: Module
    resource: str  # such as "boot disks"
    # As the policy gcp.restrictNonCmekServices names it, such as `compute.googleapis.com`.
    # Empty for what the policy does not apply to, and for what the blueprint only looks up.
    service: str
    setting: str
    key: str | None  # the Cloud KMS key; empty for one that Google manages


class FlowLogs(Record):
    network: Network
    subnet: Subnet
    setting: str
    enabled: bool | None


class Protection(Record):
    """One safeguard of one resource."""

    module: Module
    resource: str
    setting: str
    enabled: bool | None


_SCRIPT_BUCKET = "script bucket"
# For each kind of module: the resource, its service, and the setting for its key.
_ENCRYPTED = {
    ModuleKind.FILESTORE_BACKUPS: ("backup vault", "backupdr", "kms_key"),
    ModuleKind.NODESET: ("boot disks", "compute", "disk_encryption_key"),
    ModuleKind.NODESET_DYNAMIC: ("boot disks", "compute", ""),
    ModuleKind.LOGIN: ("boot disks", "compute", "disk_encryption_key"),
    ModuleKind.CONTROLLER: ("boot and state disks", "compute", "disk_encryption_key"),
    ModuleKind.VM_INSTANCE: ("boot disks", "compute", "kms_key"),
    ModuleKind.GPU_MIG: ("boot disks", "compute", "kms_key"),
    ModuleKind.NFS_SERVER: ("disks", "compute", ""),
    ModuleKind.CUSTOM_IMAGE: ("image and builder's disk", "compute", "kms_key"),
    ModuleKind.GKE_NODE_POOL: ("boot disks", "container", "boot_disk_kms_key"),
    ModuleKind.GKE_STORAGE: ("volumes", "compute", "disk_encryption_kms_key"),
    ModuleKind.GPU_CLOUD_RUN: ("container instances", "run", "kms_key"),
    ModuleKind.CLOUD_RUN: ("container instances", "run", ""),
    ModuleKind.FILESTORE: ("file system", "file", "kms_key"),
    ModuleKind.MANAGED_LUSTRE: ("file system", "lustre", "kms_key"),
    ModuleKind.PARALLELSTORE: ("file system", "", ""),
    ModuleKind.CLOUD_STORAGE_BUCKET: ("bucket", "storage", "kms_key"),
    ModuleKind.CONFIG_BUCKET: ("bucket", "storage", "kms_key"),
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: ("database", "sqladmin", "kms_key"),
    ModuleKind.ARTIFACT_REGISTRY: ("repository", "artifactregistry", ""),
    ModuleKind.BIGQUERY_DATASET: ("dataset", "bigquery", ""),
    ModuleKind.REDIS: ("database", "redis", ""),
    ModuleKind.SPANNER: ("database", "spanner", ""),
}
# For each kind of module that holds data or serves users: the resource.
_DELETABLE = {
    ModuleKind.CONTROLLER: "controller",
    ModuleKind.GKE_CLUSTER: "cluster",
    ModuleKind.GPU_CLOUD_RUN: "service",
    ModuleKind.CLOUD_RUN: "service",
    ModuleKind.FILESTORE: "file system",
    ModuleKind.MANAGED_LUSTRE: "file system",
    ModuleKind.PARALLELSTORE: "file system",
    ModuleKind.NETAPP_VOLUME: "file system",
    ModuleKind.NFS_SERVER: "file system",
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: "database",
}


def shielding(blueprint: Blueprint) -> list[Shielding]:
    """Of each node group and image builder."""
    return [_shielding(group, blueprint) for group in blueprint.machines]


def encryption(blueprint: Blueprint) -> list[Encryption]:
    """Local SSDs are left out: they take no key of the customer's."""
    return [each for module in blueprint.modules.values() for each in _encrypted_parts(module)]


def flow_logs(blueprint: Blueprint) -> list[FlowLogs]:
    """Of each subnet, but for those reserved for a purpose such as proxies, which have none."""
    found = []
    for network in blueprint.networks:
        written = {
            item["subnet_name"].name: item for item in network.module.value("subnetworks").items
        }
        setting = _input(network.module, "subnetworks")
        for subnet in network.subnets:
            entry = written.get(subnet.name, network.module.value("subnetworks"))
            if entry["purpose"].name in ("", "PRIVATE"):
                enabled = None if network.existing else _is_on(entry["subnet_flow_logs"])
                found.append(FlowLogs(network, subnet, setting, enabled))
    return found


def is_protected(module: Module) -> bool | None:
    value = module.value("deletion_protection")
    return _is_on(value["enabled"] if value.entries else value)


def deletion_protection(blueprint: Blueprint) -> Iterator[Protection]:
    """A bucket counts as protected if Terraform may not delete its objects."""
    for module in blueprint.modules.values():
        if resource := _DELETABLE.get(module.kind):
            yield Protection(
                module, resource, _input(module, "deletion_protection"), is_protected(module)
            )
        elif module.kind == ModuleKind.CLOUD_STORAGE_BUCKET:
            forced = _is_on(module.value("force_destroy"))
            enabled = None if forced is None else not forced
            yield Protection(module, "bucket", "force_destroy", enabled)


def public_access_prevention(blueprint: Blueprint) -> Iterator[Protection]:
    """Of each bucket that the blueprint creates."""
    for each in encryption(blueprint):
        if each.service == "storage.googleapis.com":
            value = each.module.value("public_access_prevention")
            enabled = None if value.is_unknown else value.text == "enforced"
            setting = _input(each.module, "public_access_prevention")
            yield Protection(each.module, each.resource, setting, enabled)


def _input(module: Module, name: str) -> str:
    return name if module.interface and module.interface.takes(name) else ""


def _is_on(switch: Value) -> bool | None:
    return False if switch.is_null else switch.flag


def _shielding(group: NodeGroup, blueprint: Blueprint) -> Shielding:
    module = group.module
    if group.on_gke:
        prefix = "system_node_pool_" if group.role is Role.GKE_SYSTEM_POOL else ""
        cluster = blueprint.modules.get(group.cluster)
        if cluster and cluster.value("enable_shielded_nodes").flag is False:
            return Shielding(group, "", secure_boot=False)
        setting = f"{prefix}enable_secure_boot"
        return Shielding(
            group, setting, module.value(setting).flag, vtpm=True, integrity_monitoring=True
        )
    if module.kind in (
        ModuleKind.MIG,
        ModuleKind.NODESET_TPU,
    ):  # Their machines are defined elsewhere.
        return Shielding(group, "", None)
    if not (enabled := _is_on(module.value("enable_shielded_vm"))):
        return Shielding(group, _input(module, "enable_shielded_vm"), enabled)
    options = module.value("shielded_instance_config")
    names = ("secure_boot", "vtpm", "integrity_monitoring")
    flags = (options[f"enable_{name}"].flag for name in names)
    return Shielding(group, "shielded_instance_config", *flags)


def _encrypted_parts(module: Module) -> Iterator[Encryption]:
    if part := _ENCRYPTED.get(module.kind):
        yield _part(module, *part)
    match module.kind:
        case ModuleKind.CONTROLLER if module.value("create_bucket").flag is not False:
            yield _part(module, "Slurm bucket", "storage", "slurm_bucket_kms_key")
        case ModuleKind.STARTUP_SCRIPT if module.value("gcs_bucket_path").is_null:
            yield _part(module, _SCRIPT_BUCKET, "storage")
        case ModuleKind.VM_INSTANCE if module.release:  # The Toolkit's has a startup-script inside.
            yield _part(module, _SCRIPT_BUCKET, "storage")
        case ModuleKind.SLURM_CLOUDSQL_FEDERATION:
            yield _database_secret(module)
        case ModuleKind.GKE_CLUSTER:
            yield from _gke_parts(module)
        case ModuleKind.PRE_EXISTING_NETWORK_STORAGE:
            yield Encryption(module, "existing storage", "", "", None)


def _part(module: Module, resource: str, service: str, setting: str = "") -> Encryption:
    api = f"{service}.googleapis.com" if service else ""
    return Encryption(module, resource, api, _input(module, setting), _key(module.value(setting)))


def _key(value: Value) -> str | None:
    return "" if value.is_null else value.text


def _database_secret(module: Module) -> Encryption:
    """The controller keeps the password in Secret Manager, replicated as this module says."""
    part = _part(module, "password secret", "secretmanager", "user_managed_replication")
    if not module.release:  # Ours passes its own key on.
        return _part(module, "password secret", "secretmanager", "kms_key")
    replicas = module.value(part.setting)
    keys = {_key(replica["kms_key_name"]) for replica in replicas.items or [replicas]}
    return replace(part, key="" if "" in keys else None if None in keys else min(map(str, keys)))


def _gke_parts(cluster: Module) -> Iterator[Encryption]:
    if cluster.value("system_node_pool_enabled").flag is not False:
        yield _part(cluster, "system pool's boot disks", "container", "boot_disk_kms_key")
    if cluster.value("enable_pathways_for_tpus").flag:
        yield _part(cluster, "Pathways pool's boot disks", "container")
    if cluster.value("cluster_autoscaling").is_set:
        yield _part(cluster, "auto-provisioned pools' boot disks", "container")
    yield _part(cluster, "Kubernetes Secrets", "")
