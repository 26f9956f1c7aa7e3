"""The names that modules give their resources, each with the form that it must have."""

from collections.abc import Iterator

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Network, NodeGroup, Role, Storage, StorageKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.networks import nat_address_prefix, router_name
from blueprintgen.blueprint.storage import random_suffix
from blueprintgen.cloud import names
from blueprintgen.cloud.storage import LONGEST_LUSTRE_NAME
from blueprintgen.findings import Position
from blueprintgen.records import Record, replace

# Placeholders of the right length for the parts that are generated at deployment.
_HEX = "0" * 8
_TIMESTAMP = "20000101t000000z"


class Form(Record):
    pattern: str
    alphabet: str
    longest: int = names.LONGEST_NAME
    shortest: int = 1


RESOURCE = Form(names.RESOURCE_NAME, "a-z, 0-9 and inner hyphens, starting with a letter")
BUCKET = Form(names.BUCKET, "a-z, 0-9 and inner hyphens, underscores or dots")
_ACCOUNT = replace(
    RESOURCE, longest=names.LONGEST_SERVICE_ACCOUNT, shortest=names.SHORTEST_SERVICE_ACCOUNT
)
_GKE = replace(RESOURCE, longest=names.LONGEST_GKE_NAME)
_SERVICE = replace(RESOURCE, longest=49)
_SHARE = Form("[A-Za-z][A-Za-z0-9_]*", "letters, digits and underscores, starting with a letter")
_BASIC_SHARE = replace(_SHARE, longest=16)
_LUSTRE = Form("[A-Za-z0-9]+", "letters and digits", LONGEST_LUSTRE_NAME)
_SLURM = Form(".+", "at least one letter or digit")  # The modules sanitize the rest.


class Name(Record):
    kind: str
    text: str
    module: Module
    at: Position
    setting: str  # the one to change
    # Where in the project it must be unique. None when it may repeat, or the place is unknown.
    scope: str | None = ""
    form: Form = RESOURCE


def derived_names(blueprint: Blueprint) -> Iterator[Name]:
    for network in blueprint.networks:
        yield from _network_names(network)
    for group in blueprint.node_groups:
        yield from _group_names(group)
    for store in blueprint.storage:
        yield from _storage_names(store)
    yield from _scheduler_names(blueprint)
    for module in blueprint.modules.values():
        yield from _module_names(module)
    for build in blueprint.image_builds:
        module, image = build.module, build.image
        text = image.name or f"{image.family}-{_TIMESTAMP}"
        yield _from_setting(
            "image_name" if image.name else "image_family", module, "image", text, None
        )
    for service in blueprint.cloud_run_services:
        yield _from_setting(
            "service_name", service.module, "service", service.name, service.region, _SERVICE
        )


def _from_setting(
    setting: str, module: Module, kind: str, text: str, scope: str | None, form: Form = RESOURCE
) -> Name:
    """A name that one of the module's settings decides."""
    return Name(kind, text, module, module.place(setting), setting, scope, form)


def _network_names(network: Network) -> Iterator[Name]:
    module = network.module
    setting = "network_name_prefix" if module.kind == ModuleKind.MULTIVPC else "network_name"
    own = Name("network", network.name, module, network.at, setting)
    if not network.existing:
        yield own
        for subnet in network.subnets:
            yield Name("subnet", subnet.name, module, subnet.range.at, "subnet name", subnet.region)
            for block in subnet.secondary:
                scope = f"{network.name}/{subnet.name}"
                yield Name("secondary range", block.name, module, block.at, "range_name", scope)
    suffixed = [("firewall rule", each.name) for each in network.firewall if each.implicit]
    if network.router:
        suffixed.append(("router", router_name(network)))
    if count := network.nat_addresses:
        addresses = (f"{nat_address_prefix(network, each)}-{count - 1}" for each in network.regions)
        suffixed += [("NAT address", text) for text in addresses]
    # The longest decides how much shorter the network's name must be.
    for kind, text in sorted(suffixed, key=lambda pair: -len(pair[1])):
        yield replace(own, kind=kind, text=text, scope="" if kind == "firewall rule" else None)
    for each in network.firewall:
        if not each.implicit:
            yield Name("firewall rule", each.name, each.module, each.at, "rule name")


def _group_names(group: NodeGroup) -> Iterator[Name]:
    module, name, cluster = group.module, group.name, group.cluster or None
    zone, region = module.value("zone").partial_text, module.value("region").partial_text
    if group.role is Role.VM and group.max_nodes != 0:
        yield _from_setting("name_prefix", module, "VM", f"{name}-0", zone)
        yield _from_setting(
            "name_prefix", module, "VM", f"{name}-{(group.max_nodes or 1) - 1}", None
        )
        if module.value("placement_policy").entries:
            policy = f"{name}-vm-instance-placement"
            yield _from_setting("name_prefix", module, "placement policy", policy, region)
    elif module.kind == ModuleKind.GPU_MIG:
        yield _from_setting("name", module, "instance group", name, zone)
    elif group.on_gke:
        last = (group.pools or 1) - 1
        pool_names = [f"{name}-0", f"{name}-{last}"] if last > 0 else [name]
        for text in pool_names:
            yield _from_setting("name", module, "node pool", text, cluster, _GKE)
    elif group.role in (Role.NODESET, Role.TPU_NODESET):
        yield _from_setting("name", module, "nodeset", name, cluster, _SLURM)
    elif group.role is Role.LOGIN:
        yield _from_setting("name_prefix", module, "login group", name, cluster, _SLURM)
    for tag in module.value("tags").items:
        yield Name("network tag", tag.partial_text, module, tag.at, "tag", None)


def _storage_names(store: Storage) -> Iterator[Name]:
    module = store.module
    text = store.name.replace(random_suffix(module), _HEX)
    fixed = text == store.name
    # A bucket's name with dots has limits of its own.
    if store.kind is StorageKind.BUCKET and text and "." not in text:
        yield _from_setting("name_prefix", module, "bucket", text, "" if fixed else None, BUCKET)
    if store.kind in (StorageKind.FILESTORE, StorageKind.LUSTRE):
        yield _from_setting(
            "name", module, f"{store.kind} instance", text, store.zone if fixed else None
        )
    if store.kind is StorageKind.FILESTORE and store.tier:
        share = module.value("filestore_share_name").name
        form = _BASIC_SHARE if store.tier.startswith("BASIC") else _SHARE
        yield _from_setting("filestore_share_name", module, "share", share, None, form)
    if store.kind is StorageKind.LUSTRE:
        system = module.value("remote_mount").name
        yield _from_setting("remote_mount", module, "file system", system, None, _LUSTRE)


def _scheduler_names(blueprint: Blueprint) -> Iterator[Name]:
    for cluster in blueprint.gke_clusters:
        if cluster.existing:
            continue
        module = cluster.module
        zonal = module.value("cluster_availability_type").text == "ZONAL"
        location = module.value("zone" if zonal else "region").partial_text
        name = _from_setting("name_suffix", module, "cluster", cluster.name, location, _GKE)
        yield replace(name, setting="name_suffix or the deployment_name")
    for slurm in blueprint.slurm_clusters:
        controller = slurm.module
        yield _from_setting(
            "slurm_cluster_name", controller, "Slurm cluster", slurm.name, "", _SLURM
        )
        for each in slurm.partitions:
            yield _from_setting(
                "partition_name", each.module, "partition", each.name, controller.id, _SLURM
            )


def _module_names(module: Module) -> Iterator[Name]:
    deployment = module.value("deployment_name").name
    if module.kind == ModuleKind.SERVICE_ACCOUNT:
        text = f"{deployment}-{module.value('name').name}".lower()
        account = _from_setting("name", module, "service account", text, "", _ACCOUNT)
        yield replace(account, setting="name or the deployment_name")
    if module.kind == ModuleKind.STARTUP_SCRIPT and module.value("gcs_bucket_path").is_null:
        text = f"{deployment}-startup-scripts-{_HEX}"
        yield _from_setting("deployment_name", module, "bucket", text, None, BUCKET)
