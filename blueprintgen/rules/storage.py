"""Filestore, Managed Lustre and mounts."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from ipaddress import IPv4Network

from blueprintgen.blueprint import Blueprint, cidrs, is_known, links
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import NodeGroup, Storage, StorageKind
from blueprintgen.blueprint.module import Origin
from blueprintgen.blueprint.values import Value
from blueprintgen.cloud import ranges, storage
from blueprintgen.findings import Position, Severity
from blueprintgen.prose import listed
from blueprintgen.records import replace
from blueprintgen.rules.mounts import mounted_by, mounts
from blueprintgen.rules.queries import subnet_range
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule, toolkit_file

_USE_PEERING = "Add a private-service-access module to its `use`, and remove reserved_ip_range."
_OWN_MOUNT = "Give each its own local_mount."


@rule(
    "storage-size",
    Severity.ERROR,
    sources=[
        google_doc("filestore/docs/service-tiers"),
        google_doc("managed-lustre/docs/performance-tiers"),
    ],
)
def storage_size(blueprint: Blueprint) -> Problems:
    """Filestore and Managed Lustre come only in the sizes of their tier.

    Each tier has its own minimum and step. The modules check neither, beyond 1,024 GiB for
    Filestore.
    """
    for store in blueprint.storage:
        module, size = store.module, store.size_gib
        sizes = _sizes(store)
        if sizes and size is not None and not storage.is_legal_size(size, sizes):
            lustre = store.kind is StorageKind.LUSTRE
            tier = f"{store.tier} MBps per TiB" if lustre else store.tier
            message = f"{module.id} has {size} GiB, which {store.kind} at {tier} does not offer"
            nearest = storage.next_legal_size(size, sizes)
            remedy = f"Use {nearest}. It takes {storage.describe_sizes(sizes)}."
            at = module.value("size_gib" if lustre else "size_gb").at
            # Before v1.87.0 the default tier was BASIC_HDD.
            by_default = store.tier == "BASIC_SSD" and not module.is_given("filestore_tier")
            if by_default:
                message += ", the default tier"
            yield Problem(at, message, remedy, since="v1.87.0" if by_default else None)
        elif not sizes and store.kind is StorageKind.LUSTRE and store.tier not in (None, "0"):
            at = module.value("per_unit_storage_throughput").at
            message = f"{module.id} asks for {store.tier} MBps per TiB, which is no tier of Lustre"
            yield Problem(at, message, f"Use {listed(sorted(storage.LUSTRE_SIZES))}.")


@rule(
    "filestore-range",
    Severity.ERROR,
    sources=[
        toolkit_file("modules/file-system/filestore/variables.tf"),
        google_doc("filestore/docs/network-ip-requirements"),
    ],
)
def filestore_range(blueprint: Blueprint) -> Problems:
    """Filestore's reserved range must suit its tier and the way it connects.

    The basic tiers need a /29 and HIGH_SCALE_SSD a /24, while the module passes either for any
    tier. It refuses the /26 of the other tiers, so those are safest on private services access,
    which a Shared VPC needs in any case.
    """
    for store in _of_kind(blueprint, StorageKind.FILESTORE):
        module = store.module
        mode, reserved = module.value("connect_mode").text, module.value("reserved_ip_range")
        block = cidrs.parse_cidr(reserved.text)
        if block and mode == "PRIVATE_SERVICE_ACCESS":
            message = f"{module.id} has {block}, but private services access takes a range's name"
            yield Problem(reserved.at, message, _USE_PEERING)
        if mode != "DIRECT_PEERING":
            continue
        if block:
            yield from _prefix_faults(store, block, reserved.at)
        owner = links.part_of(module.value("network_id"), "projects")
        if _known_to_differ(owner, module.value("project_id").name):
            message = f"{module.id} peers directly with a Shared VPC of the project {owner}"
            yield Problem(module.at, message, "Set connect_mode: PRIVATE_SERVICE_ACCESS.")


@rule(
    "filestore-protocol",
    Severity.ERROR,
    sources=[toolkit_file("modules/file-system/filestore/main.tf")],
)
def filestore_protocol(blueprint: Blueprint) -> Problems:
    """Filestore's basic tiers speak only NFSv3.

    The module's precondition refuses NFS_V4_1 for them, and BASIC_SSD is its default tier.
    """
    for store in _of_kind(blueprint, StorageKind.FILESTORE):
        protocol = store.module.value("protocol")
        if protocol.text == "NFS_V4_1" and (store.tier or "").startswith("BASIC"):
            message = f"{store.module.id} asks for NFS_V4_1 on {store.tier}"
            yield Problem(protocol.at, message, "Use NFS_V3, or the ZONAL or REGIONAL tier.")


@rule("lustre-range", Severity.ERROR, sources=[google_doc("managed-lustre/docs/vpc")])
def lustre_range(blueprint: Blueprint) -> Problems:
    """Private services access needs a /23 for each Managed Lustre instance.

    Google advises a /20, so that an instance can grow. A /24 is a warning, as Google's own
    example once had one.
    """
    peered = [store.range for store in _of_kind(blueprint, StorageKind.LUSTRE) if store.range]
    for name, count in Counter(block.module.id for block in peered).items():
        prefix = blueprint.modules[name].value("prefix_length")
        longest = storage.LUSTRE_PREFIX - (count - 1).bit_length()
        if (prefix.number or 0) > longest:
            message = f"{name} is a /{prefix.number}, but its Lustre instances need a /{longest}"
            advised = min(longest, storage.LUSTRE_ADVISED_PREFIX)
            remedy = f"Set prefix_length: {advised}."
            yield Problem(prefix.at, message, remedy, warning_only=prefix.number == longest + 1)


@rule("storage-unreachable", Severity.ERROR, sources=[google_doc("filestore/docs/known-issues")])
def storage_unreachable(blueprint: Blueprint) -> Problems:
    """A machine can mount only a file system that is on its network and admits its addresses.

    Filestore and Lustre are reached by peering, which does not carry over to another VPC. Filestore
    admits only RFC 1918 addresses, or those in `nfs_export_options`.
    """
    for group, store in mounts(blueprint):
        if problem := _why_unreachable(group, store):
            yield replace(problem, root=store.module.id)
    for store in blueprint.storage:
        if store.range and _known_to_differ(peered := store.range.network_name, store.network_name):
            message = f"{store.module.id} is on {store.network_name}, "
            message += f"but its peering {store.range.name} is on {peered}"
            yield Problem(store.module.place("network_id"), message, "Put both on one network.")


@rule(
    "mount-clash",
    Severity.ERROR,
    sources=[toolkit_file("modules/file-system/filestore/scripts/mount.sh")],
)
def mount_clash(blueprint: Blueprint) -> Problems:
    """Two file systems cannot be mounted at one path.

    Filestore and Lustre both default to /shared, and buckets to /mnt. Slurm mounts one and drops
    the other without a word, and vm-instance and startup-script fail on the repeated script name.
    It is a warning when the two reach a machine through different modules: one hides the other.
    """
    owners = {store.module.value("local_mount"): store.module.id for store in blueprint.storage}
    for module in blueprint.modules.values():
        seen: dict[str, Value] = {}
        for mount in module.value("network_storage").items:
            path = mount["local_mount"]
            first = seen.setdefault(posixpath.normpath(path.text), mount) if path.text else mount
            if first.partial_text != mount.partial_text:
                names = sorted(
                    owners.get(each["local_mount"], "a share") for each in (first, mount)
                )
                message = f"{module.id} mounts both {names[0]} and {names[1]} at {path.text}"
                yield Problem(path.at, message, _OWN_MOUNT, root=tuple(names))
    stores = {store.module.id: store for store in blueprint.storage}
    for script in blueprint.modules_of(ModuleKind.STARTUP_SCRIPT):
        yield from _clashes((script.id, each) for each in mounted_by(script, stores))
    # A pod chooses its own paths, and so may an entry that is written by hand.
    by_hand = {
        name
        for module in blueprint.modules.values()
        for key, setting in module.settings.items()
        if key.endswith("network_storage") and setting.origin is Origin.FILE
        for name in setting.modules
    }
    at_own_path = (
        (group.module.id, store)
        for group, store in mounts(blueprint)
        if not group.on_gke and store.module.id not in by_hand
    )
    yield from _clashes(at_own_path, warning_only=True)


def _clashes(mounted: Iterable[tuple[str, Storage]], *, warning_only: bool = False) -> Problems:
    """Mounts that share a path. `mounted` pairs a module's id with a storage that it mounts."""
    seen: dict[tuple[str, str], Storage] = {}
    for user, store in mounted:
        first = seen.setdefault((user, posixpath.normpath(store.mount or store.module.id)), store)
        if first is not store:
            names = sorted((first.module.id, store.module.id))
            message = f"{user} mounts both {names[0]} and {names[1]} at {store.mount}"
            at = store.module.value("local_mount").at
            yield Problem(at, message, _OWN_MOUNT, warning_only=warning_only, root=tuple(names))


def _of_kind(blueprint: Blueprint, kind: StorageKind) -> list[Storage]:
    return [store for store in blueprint.storage if store.kind is kind]


def _sizes(store: Storage) -> storage.Sizes:
    if store.kind is StorageKind.LUSTRE:
        return storage.LUSTRE_SIZES.get(
            store.module.value("per_unit_storage_throughput").number or 0, ()
        )
    tier = storage.FILESTORE_TIERS.get(store.tier or "")
    return tier.sizes if tier else ()


def _why_unreachable(group: NodeGroup, store: Storage) -> Problem | None:
    module, network = store.module, store.network_name
    if not (network and is_known(network) and group.nics_known and group.nics):
        return None
    nic = next((nic for nic in group.nics if nic.network_name == network), None)
    if not nic and all(each.network and not each.network.existing for each in group.nics):
        message = f"{group} mounts {module.id}, but has no NIC in its network {network}"
        return Problem(module.place("network_id"), message, "Put both on one network.")
    if nic and (block := subnet_range(nic)) and not _exports_to(store, block):
        message = f"{module.id} does not admit {block}, the subnet of {group}"
        remedy = f"Add {block} to the ip_ranges of nfs_export_options."
        return Problem(module.place("nfs_export_options"), message, remedy)
    return None


def _known_to_differ(one: str, other: str) -> bool:
    return one != other and all(name and is_known(name) for name in (one, other))


def _exports_to(store: Storage, clients: IPv4Network) -> bool:
    options = store.module.value("nfs_export_options")
    if store.kind is not StorageKind.FILESTORE or not options.is_settled:
        return True
    if not options.items:
        return ranges.is_rfc_1918(clients)
    texts = [text for option in options.items for text in option["ip_ranges"].names]
    blocks = map(cidrs.parse_addresses, texts)
    return not texts or any(block and block.overlaps(clients) for block in blocks)


def _prefix_faults(store: Storage, block: IPv4Network, at: Position) -> Problems:
    tier = storage.FILESTORE_TIERS.get(store.tier or "")
    subject = f"{store.module.id} reserves {block}"
    if not tier:
        return
    if tier.prefix in storage.TOOLKIT_FILESTORE_PREFIXES:
        if block.prefixlen != tier.prefix:
            message = f"{subject}, but {store.tier} needs a /{tier.prefix}"
            yield Problem(at, message, f"Use a /{tier.prefix}.")
    elif block.prefixlen in storage.TOOLKIT_FILESTORE_PREFIXES:
        # Whether the service takes a wider range than it needs is not documented.
        message = f"{subject}, but {store.tier} needs a /{tier.prefix}"
        yield Problem(at, message, _USE_PEERING, warning_only=block.prefixlen < tier.prefix)
    else:
        yield Problem(at, f"{subject}, but the module takes only a /24 or a /29", _USE_PEERING)
