"""File systems, buckets and databases."""

from blueprintgen.blueprint import links
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import AddressRange, RangeKind, Storage, StorageKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.networks import written_range
from blueprintgen.records import replace

_KINDS = {
    ModuleKind.FILESTORE: StorageKind.FILESTORE,
    ModuleKind.MANAGED_LUSTRE: StorageKind.LUSTRE,
    ModuleKind.CLOUD_STORAGE_BUCKET: StorageKind.BUCKET,
    ModuleKind.PRE_EXISTING_NETWORK_STORAGE: StorageKind.EXISTING,
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: StorageKind.DATABASE,
    ModuleKind.NETAPP_VOLUME: StorageKind.OTHER,
    ModuleKind.NFS_SERVER: StorageKind.OTHER,
    ModuleKind.PARALLELSTORE: StorageKind.OTHER,
}


def storage_of(module: Module, private_services: dict[str, AddressRange]) -> Storage | None:
    """`private_services` holds the ranges by the id of their module."""
    kind = _KINDS.get(module.kind)
    if not kind:
        return None
    peers = (
        *module.wired_to("reserved_ip_range"),
        *module.wired_to("private_vpc_connection_peering"),
    )
    sizes = (
        module.value(name).number for name in ("size_gb", "size_gib", "capacity_gib", "disk_size")
    )
    store = Storage(
        module=module,
        kind=kind,
        name=_name(module, kind),
        mount=module.value("local_mount").text,
        size_gib=next((size for size in sizes if size is not None), None),
        zone=module.value("zone").text,
        network_name=links.name_in(module.value("network_id"), "networks"),
        range=next((private_services[name] for name in peers if name in private_services), None),
    )
    if kind is StorageKind.DATABASE:
        return replace(
            store,
            name=module.value("sql_instance_name").name,
            mount="",
            tier=module.value("tier").text,
            deletion_protection=module.value("deletion_protection").flag,
        )
    if kind is StorageKind.LUSTRE:
        return replace(
            store,
            tier=module.value("per_unit_storage_throughput").text,
            deletion_protection=module.value("deletion_protection").flag or False,
        )
    return _filestore(store) if kind is StorageKind.FILESTORE else store


def random_suffix(module: Module) -> str:
    return f"$(the random suffix of {module.id})"


def _filestore(store: Storage) -> Storage:
    module = store.module
    reserved, protected = (
        module.value("reserved_ip_range"),
        module.value("deletion_protection")["enabled"],
    )
    if module.value("connect_mode").text == "DIRECT_PEERING":
        own = written_range(RangeKind.FILESTORE, module.id, module, store.network_name, reserved)
        store = replace(store, range=own)
    return replace(
        store,
        tier=module.value("filestore_tier").text,
        deletion_protection=False if protected.is_null else protected.flag,
    )


def _name(module: Module, kind: StorageKind) -> str:
    deployment, suffix = module.value("deployment_name").name, random_suffix(module)
    if kind is StorageKind.EXISTING:
        parts = [module.value(key).name for key in ("server_ip", "remote_mount")]
        return ":".join(filter(None, parts))
    if kind is StorageKind.BUCKET:
        optional = {"use_deployment_name_in_bucket_name": deployment, "random_suffix": suffix}
        parts = [
            part for switch, part in optional.items() if module.value(switch).flag is not False
        ]
        return "-".join(filter(None, (module.value("name_prefix").name, *parts)))
    return module.value("name").name or module.value("volume_name").name or f"{deployment}-{suffix}"
