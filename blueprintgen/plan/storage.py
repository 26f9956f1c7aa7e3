"""The modules that make or name each file system."""

from ipaddress import IPv4Network

from blueprintgen.catalog.targets import TargetId
from blueprintgen.plan.needs import own_range_name
from blueprintgen.plan.values import Expression, Variable
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.schema.keys import BLANK
from blueprintgen.spec.storage import (
    Store,
)

# Every user may write: OS Login's users share no group, and nor do containers.
_FSTAB_OPTIONS = "defaults,_netdev,implicit_dirs,allow_other,dir_mode=777,file_mode=666"
_CSI_OPTIONS = "implicit-dirs,dir-mode=777,file-mode=666"  # the driver takes gcsfuse's own flags


class PrivateServices(Record):
    """The range that Google's services take addresses from."""

    range: IPv4Network
    # An existing VPC has one connection for all its users, and a second would replace its ranges.
    # So its owners allocate ours, under this name.
    supplied_as: str | None


class Volume(Record):
    id: str
    store: Store
    name: str  # of the instance
    range: IPv4Network | None  # a Filestore's own; None with private services access
    options: str  # mount options; empty to use the module's defaults

    @property
    def blank(self) -> Variable | None:
        """The variable for an existing server or bucket that the spec leaves open."""
        store = self.store
        if store.bucket == BLANK:
            key, about = "bucket", f"the name of the bucket {store.name}"
        elif self.store.server == BLANK:
            key, about = "server", f"the address of the server of {store.name}"
        else:
            return None
        return Variable(f"{store.id}_{key}", None, about, ("storage", store.name, key))

    def server(self, suffix: str = "") -> str:
        """The address of an existing file system."""
        if self.blank:
            return Expression(self.blank.ref + suffix)
        return f"{self.store.server}{suffix}"

    @property
    def bucket(self) -> str:
        """The name of a bucket, which ends in random digits if the cluster makes it."""
        if self.store.bucket:
            return self.blank.ref if self.blank else self.store.bucket
        return Expression(f"$({self.id}.gcs_bucket_name)")


class StoragePlan(Record):
    volumes: tuple[Volume, ...]
    clients: tuple[IPv4Network, ...]  # the ranges that Filestore exports to
    private_services: PrivateServices | None

    @property
    def buckets(self) -> list[Volume]:
        return [volume for volume in self.volumes if volume.store.is_bucket]


def plan_storage(spec: Spec, blocks: dict[str, IPv4Network]) -> StoragePlan:
    services = None
    if block := blocks.get("private-services"):
        services = PrivateServices(
            block, f"{spec.name}-services" if spec.network.existing else None
        )
    volumes = tuple(
        Volume(
            id=f"{store.id}_storage",
            store=store,
            name=f"{spec.name}-{store.name}",
            range=blocks.get(own_range_name(store)),
            options=_mount_options(spec, store),
        )
        for store in spec.storage.values()
    )
    clients = tuple(blocks[name] for name in ("host", "management") if name in blocks)
    return StoragePlan(volumes, clients, services)


def _mount_options(spec: Spec, store: Store) -> str:
    if not store.is_bucket:
        return "defaults,_netdev,ro" if store.read_only else ""
    options = [_CSI_OPTIONS if spec.target == TargetId.GKE else _FSTAB_OPTIONS]
    if store.profile:
        options.append(f"profile=aiml-{store.profile}")
    if store.read_only:
        options.append("ro")
    return ",".join(options)
