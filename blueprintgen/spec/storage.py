"""A record for each kind of storage: its keys, its defaults, and what it needs of the cluster.

The planners ask the record, and name no kind.
"""

import re
from ipaddress import IPv4Address
from typing import Any, ClassVar

from blueprintgen.cloud import storage as limits
from blueprintgen.cloud.names import region_of
from blueprintgen.cloud.storage import StorageType
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.schema.keys import BLANK, defaults_of
from blueprintgen.spec.schema.storage import STORE
from blueprintgen.spec.source import Source


class StorageClient(Record):
    """What it takes to mount a type of storage, whoever made it."""

    title: str
    download: str | None = None  # what the Toolkit's runner installs on a VM that lacks it
    component: str | None = None  # the node component with the client, always built into an image
    csi_driver: str | None = None  # gke-cluster's setting; None where we write the volume ourselves
    gke_version: str | None = None  # the oldest that can mount it
    on_cloud_run: bool = True


class Ingress(Record):
    """The connections that a file server opens to its clients."""

    name: str  # the suffix of the firewall rule's name
    why: str
    protocols: tuple[str, ...]
    ports: tuple[str, ...]


class Store:
    """A file system or a bucket. Each kind is a subclass."""

    type: ClassVar[StorageType]
    is_ours: ClassVar[bool]  # the cluster creates it, so its data goes when the cluster does
    mounted_as: ClassVar[StorageType]  # the type under which another cluster would mount it
    client: ClassVar[StorageClient]
    template: ClassVar[str]  # in templates/blueprint/storage/
    keys: ClassVar[tuple[str, ...]]  # beside `type`, `mount` and `read_only`
    noun: ClassVar[str]  # for a new file system: what its alert calls one
    ingress: ClassVar[Ingress | None] = None
    service_agent: ClassVar[str | None] = None  # which must be allowed to use `security.kms_key`
    server_prefix: ClassVar[int] = 32  # of the block that holds all servers of an existing one

    prefix: int | None = None  # the prefix length of the range that a new one needs
    can_peer = False  # with a range of its own, in place of private services access
    server: str | None = None  # the address or host name of an existing file system
    export = ""  # the path that a file system is exported at
    bucket: str | None = None  # the name of an existing bucket
    # What the lock records of a new file system.
    tier: str | None = None
    mbps_per_tib: int | None = None
    size_gib: int | None = None

    def __init__(self, name: str, data: dict[str, Any], source: Source) -> None:
        own = ("mount", "read_only", *self.keys)
        if key := next((key for key in data if key not in ("type", *own)), None):
            remedy = f"Remove it: {self.type} takes {listed(own, 'and')}."
            raise (source / key).refusal(f"{self.type} storage has no {key}", remedy, "spec-key")
        self.name, self.source = name, source
        self.id = name.replace("-", "_")
        self.mount: str = data.get("mount", f"/{name}").rstrip("/")
        self.read_only: bool = data.get("read_only", False)
        self.profile: str | None = data.get("profile")
        self.backup_days: int | None = data.get("backups")
        data = defaults_of(STORE) | data
        self.is_protected: bool = "deletion_protection" in self.keys and data["deletion_protection"]
        self._resolve(data)

    def _resolve(self, data: dict[str, Any]) -> None:
        """Reads the keys of its kind."""

    def lookup(self, cluster: str, zone: str) -> str:
        """For a new one: the command, less `--project`, that prints its address or its name."""
        raise NotImplementedError

    @staticmethod
    def percent_used(instances: str) -> str:
        """For new file systems whose names match this pattern: how full each is, in PromQL."""
        raise NotImplementedError

    def restore(
        self, instance: str, zone: str, project: str, network: str, kms_key: str | None
    ) -> list[str]:
        """For a kind with `backups`: the lines of the command that makes an instance from BACKUP.

        `network` is a VPC's name, or the path of a Shared VPC.
        """
        raise NotImplementedError

    @property
    def is_bucket(self) -> bool:
        return self.mounted_as is StorageType.BUCKET

    @property
    def settled(self) -> dict[str, object]:
        """The keys whose defaults `new` writes down, because they shape a resource."""
        shape = {"tier": self.tier, "size_gib": self.size_gib, "mbps_per_tib": self.mbps_per_tib}
        return {"type": str(self.type)} | {key: each for key, each in shape.items() if each}


_NFS_CLIENT = "the NFS client from Ubuntu"


class NewFilestore(Store):
    type = StorageType.FILESTORE
    is_ours = True
    mounted_as = StorageType.NFS
    client = StorageClient("Filestore", _NFS_CLIENT, csi_driver="enable_filestore_csi")
    template = "filestore"
    noun = "a Filestore"
    keys = ("tier", "size_gib", "deletion_protection", "backups")
    # NFS calls a client back on ports that the client picks at boot.
    ingress = Ingress("nfs-locks", "NFS file locks", ("tcp", "udp"), ("111", "1024-65535"))
    service_agent = "cloud-filer"
    export = "/nfsshare"
    tier: str

    def _resolve(self, data: dict[str, Any]) -> None:
        self.tier = data["tier"]
        facts = limits.FILESTORE_TIERS[self.tier]
        self.size_gib = _size(data, facts.sizes, f"Filestore {self.tier}", self.source)
        self.prefix = facts.prefix
        self.can_peer = facts.prefix in limits.TOOLKIT_FILESTORE_PREFIXES

    def location(self, zone: str) -> str:
        return region_of(zone) if limits.FILESTORE_TIERS[self.tier].regional else zone

    def lookup(self, cluster: str, zone: str) -> str:
        instance = f"{cluster}-{self.name} --location {self.location(zone)}"
        field = "networks[0].ipAddresses[0]"
        return f"gcloud filestore instances describe {instance} --format='value({field})'"

    @staticmethod
    def percent_used(instances: str) -> str:
        labels = f'monitored_resource="filestore_instance", instance_name=~"{instances}"'
        return f"file_googleapis_com:nfs_server_used_bytes_percent{{{labels}}}"

    def restore(
        self, instance: str, zone: str, project: str, network: str, kms_key: str | None
    ) -> list[str]:
        place = f"--location {self.location(zone)} --project {project}"
        mode = ",connect-mode=PRIVATE_SERVICE_ACCESS" if "/" in network else ""
        key = f" --kms-key {kms_key}" if kms_key else ""
        share = f"name={self.export.lstrip('/')},capacity={self.size_gib}GB"
        return [
            f"gcloud filestore instances create {instance} {place} \\",
            f"  --tier {self.tier} --network name={network}{mode}{key} \\",
            f"  --file-share {share},source-backupdr-backup=BACKUP",
        ]


class _Lustre(Store):
    type = mounted_as = StorageType.LUSTRE
    client = StorageClient(
        "Lustre",
        component="lustre",
        csi_driver="enable_managed_lustre_csi",
        # The first to use the port that every other client uses (managed-lustre/docs).
        gke_version="1.33.2-gke.4780000",
        on_cloud_run=False,
    )
    ingress = Ingress("lustre", "Lustre", ("tcp",), tuple(map(str, limits.LUSTRE_PORTS)))


class NewLustre(_Lustre):
    is_ours = True
    template = "lustre"
    noun = "a Lustre file system"
    keys = ("size_gib", "mbps_per_tib", "deletion_protection")
    service_agent = "gcp-sa-lustre"
    prefix = limits.LUSTRE_PREFIX

    def _resolve(self, data: dict[str, Any]) -> None:
        self.mbps_per_tib = speed = data["mbps_per_tib"]
        title = f"Lustre at {speed} MBps per TiB"
        self.size_gib = _size(data, limits.LUSTRE_SIZES[speed], title, self.source)
        self.export = f"/{self.name.replace('-', '')[: limits.LONGEST_LUSTRE_NAME]}"

    def lookup(self, cluster: str, zone: str) -> str:
        instance = f"{cluster}-{self.name} --location {zone}"
        field = 'mountPoint.split("@").slice(0)'  # Google gives ADDRESS@tcp:/NAME.
        return f"gcloud lustre instances describe {instance} --format='value({field})'"

    @staticmethod
    def percent_used(instances: str) -> str:
        free, size = (
            f"sum by (instance_id, location) (lustre_googleapis_com:instance_{kind}_bytes"
            f'{{instance_id=~"{instances}"}})'
            for kind in ("available", "capacity")
        )
        return f"100 * (1 - {free} / {size})"


class ExistingLustre(_Lustre):
    is_ours = False
    template = "existing-lustre"
    keys = ("server", "export")
    server_prefix = limits.LUSTRE_PREFIX

    def _resolve(self, data: dict[str, Any]) -> None:
        self.server, self.export = _lustre_address(data, self.source)


class _Bucket(Store):
    type = mounted_as = StorageType.BUCKET
    client = StorageClient(
        "Cloud Storage",
        "Cloud Storage FUSE, whose installer also reads Ubuntu's package lists",
        csi_driver="enable_gcsfuse_csi",
    )
    keys = ("bucket", "profile")


class NewBucket(_Bucket):
    is_ours = True
    template = "bucket"
    service_agent = "gs-project-accounts"

    def lookup(self, cluster: str, zone: str) -> str:
        named = f"--filter=name~^{self.name}-{cluster}-"
        return f"gcloud storage buckets list {named} --format='value(name)'"


class ExistingBucket(_Bucket):
    is_ours = False
    template = "existing-bucket"

    def _resolve(self, data: dict[str, Any]) -> None:
        self.bucket = bucket_name(data["bucket"])


class ExistingNfs(Store):
    type = mounted_as = StorageType.NFS
    is_ours = False
    client = StorageClient("NFS", _NFS_CLIENT)
    template = "existing-nfs"
    keys = ("server", "export")

    def _resolve(self, data: dict[str, Any]) -> None:
        self.server, self.export = _server_and_export(data, self.source)


KINDS = (NewFilestore, NewLustre, ExistingLustre, NewBucket, ExistingBucket, ExistingNfs)

_TIERS_WITH_KEYS = ("ZONAL", "REGIONAL", "ENTERPRISE")  # filestore/docs/cmek
_HOST_LABEL = "[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?"


def resolve_store(name: str, data: dict[str, Any], source: Source, *, encrypted: bool) -> Store:
    if encrypted and data["type"] == StorageType.FILESTORE:
        data = {"tier": _TIERS_WITH_KEYS[0]} | data
        if data["tier"] not in _TIERS_WITH_KEYS:
            message = f"Filestore {data['tier']} cannot take security.kms_key"
            raise (source / "tier").refusal(
                message, f"Use {listed(_TIERS_WITH_KEYS)}.", "spec-unsupported"
            )
    exists = bool(data.keys() & {"server", "export", "bucket"})
    of_type = (kind for kind in KINDS if kind.type == data["type"])
    return max(of_type, key=lambda kind: kind.is_ours != exists)(name, data, source)


def client_of(kind: StorageType) -> StorageClient:
    return next(each.client for each in KINDS if each.type is kind)


def bucket_name(text: str | None) -> str | None:
    return text and text.removeprefix("gs://").rstrip("/")


def _server_and_export(data: dict[str, Any], source: Source) -> tuple[str, str]:
    if missing := [key for key in ("server", "export") if key not in data]:
        remedy = "Give the server's address and the path that it exports."
        raise source.refusal(f"{source} lacks {listed(missing, 'and')}", remedy)
    if data["server"] != BLANK and not _is_host(data["server"]):
        message = f"{data['server']} is neither an IPv4 address nor a host name"
        remedy = "Write an address such as 10.96.4.3, or a name such as nfs.example.com."
        raise (source / "server").refusal(message, remedy)
    return data["server"], data["export"]


def _lustre_address(data: dict[str, Any], source: Source) -> tuple[str, str]:
    server, export = _server_and_export(data, source)
    if server != BLANK and not re.fullmatch("[0-9.]*[0-9]", server):
        raise (source / "server").refusal("Lustre takes no host name", "Give the server's address.")
    if not re.fullmatch(f"/[A-Za-z0-9]{{1,{limits.LONGEST_LUSTRE_NAME}}}/?", export):
        remedy = "Write a slash and the file system's name, such as /scratch."
        raise (source / "export").refusal(f"{export} is no Lustre file system", remedy)
    return server, export.rstrip("/")


def _is_host(text: str) -> bool:
    labels = text.removesuffix(".").split(".")
    if not labels[-1].isdigit():
        return all(re.fullmatch(_HOST_LABEL, label) for label in labels)
    try:
        IPv4Address(text)
    except ValueError:
        return False
    return True


def _size(data: dict[str, Any], sizes: limits.Sizes, title: str, source: Source) -> int:
    size: int = data.get("size_gib", sizes[0][0])
    if not limits.is_legal_size(size, sizes):
        near = limits.next_legal_size(size, sizes)
        remedy = f"Use {near}. It takes {limits.describe_sizes(sizes)}."
        raise (source / "size_gib").refusal(f"{title} cannot have {size} GiB", remedy)
    return size
