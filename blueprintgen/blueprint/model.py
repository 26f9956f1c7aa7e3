"""What a blueprint would build. Get one from `blueprintgen.blueprint.read` or `parse`.

    for group in blueprint.node_groups:
        print(group.module.id, group.machine_type, group.max_nodes)
        for nic in group.nics:
            print(nic.type, nic.network_name, nic.subnet and nic.subnet.range.cidr)

What cannot be told from the files is unknown, and never guessed:

- A field that may be None is None when it is unknown, unless its comment says otherwise.
  Empty text means that the blueprint leaves the choice to Google Cloud.
- A name is always text, with a placeholder such as `$(vars.deployment_name)` for each unknown part.
  `is_known(name)` tells. Equal names are the same name, placeholders or not.
- A tuple with a `*_known` field beside it may lack items when that field is False.

Everything points to the `Module` that makes it. `Module.settings` has each setting with its
origin and position, `Value.plain()` gives data to compare, and `Setting.modules` says whose outputs
it reads. Records are large: compare them by name or with `is`, and do not hash them.
"""

from enum import StrEnum
from ipaddress import IPv4Network
from pathlib import Path
from typing import NamedTuple

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Mention, Module, StrayKey, Unreadable
from blueprintgen.blueprint.releases import Release
from blueprintgen.blueprint.values import Value
from blueprintgen.catalog import Capacity, Machine
from blueprintgen.cloud.reservations import Reservation
from blueprintgen.findings import Position
from blueprintgen.records import Record


class RangeKind(StrEnum):
    SUBNET = "subnet"
    SECONDARY = "secondary range"
    FILESTORE = "Filestore range"
    PRIVATE_SERVICES = "private services range"
    CONTROL_PLANE = "control plane range"


class AddressRange(Record):
    kind: RangeKind
    name: str  # of the subnet or secondary range; otherwise the module's id
    module: Module
    network_name: str
    cidr: IPv4Network | None  # also None when Google picks it, or when there is a fault
    at: Position
    fault: str = ""  # why what is written gives no range

    def __str__(self) -> str:
        named = "" if self.name == self.module.id else f" {self.name}"
        cidr = f" ({self.cidr})" if self.cidr else ""
        return f"{self.kind}{named}{cidr} of {self.module.id}"


class Subnet(Record):
    name: str
    network_name: str
    region: str | None
    range: AddressRange
    secondary: tuple[AddressRange, ...] = ()
    secondary_known: bool = False
    private_access: bool | None = None  # Private Google Access
    stack_type: str = ""


class Traffic(NamedTuple):
    protocol: str  # lower case; `all` for every one
    ports: tuple[str, ...] = ()  # such as "22" and "0-65535"; none means all


class FirewallRule(Record):
    name: str
    module: Module
    at: Position
    traffic: tuple[Traffic, ...]
    ranges: tuple[str, ...]  # sources of an ingress rule, destinations of an egress rule
    ingress: bool = True
    allow: bool = True
    priority: int = 1000
    source_tags: tuple[str, ...] = ()
    target_tags: tuple[str, ...] = ()
    source_accounts: tuple[str, ...] = ()
    target_accounts: tuple[str, ...] = ()
    implicit: bool = False  # the module adds it
    known: bool = True  # otherwise some fields have placeholders or stand-in values


class Network(Record):
    name: str
    module: Module
    project: str | None
    subnets: tuple[Subnet, ...]
    at: Position  # of its name
    existing: bool = False  # looked up, not built: little else is known of it
    mtu: int | None = None
    profile: str = ""  # the network profile's name, such as us-central1-b-vpc-roce
    firewall: tuple[FirewallRule, ...] = ()  # enabled rules, also from firewall-rules modules
    firewall_known: bool = False
    router: bool | None = None  # one in each subnet's region
    nat_addresses: int | None = None  # in each subnet's region; 0 without NAT

    @property
    def regions(self) -> list[str]:
        return list(dict.fromkeys(subnet.region for subnet in self.subnets if subnet.region))


class Nic(Record):
    network_name: str  # empty when only the subnet is named
    subnet_name: str
    network: Network | None  # None when no module of the blueprint builds it or looks it up
    subnet: Subnet | None
    type: str | None  # GVNIC, MRDMA, IDPF...
    external_ip: bool | None
    at: Position
    stack_type: str = ""


class Image(NamedTuple):
    project: str  # each of the three is a name, or empty when it is not given
    family: str
    name: str
    at: Position


class Gpus(Record):
    type: str | None
    per_node: int | None
    at: Position  # of the type
    count_at: Position


class Role(StrEnum):
    NODESET = "nodeset"
    TPU_NODESET = "TPU nodeset"
    CONTROLLER = "controller"
    LOGIN = "login"
    VM = "VM group"
    MIG = "instance group"
    GKE_POOL = "node pool"
    GKE_SYSTEM_POOL = "system pool"  # one that the gke-cluster module makes itself
    BUILDER = "image builder"


class NodeGroup(Record):
    """Machines that are alike. Counts are totals over all zones, pools and slices."""

    module: Module
    role: Role
    name: str  # the nodeset's or pool's, or the VMs' prefix
    project: str | None
    machine_type: str | None
    machine: Machine | None  # None too for a machine that comes without accelerators
    min_nodes: int | None  # always on
    max_nodes: int | None
    zones: tuple[str, ...]  # the known ones; none when Google picks
    nics: tuple[Nic, ...]  # in order
    nics_known: bool
    disk_type: str | None
    disk_gib: int | None
    image: Image | None = None  # None on GKE too
    gpus: Gpus | None = None  # as the blueprint asks for them; None when it does not
    capacity: Capacity | None = Capacity.ON_DEMAND
    reservation: Reservation | None = None  # None too when it names none
    topology: str | None = ""  # of a TPU slice or an NVLink domain
    pools: int | None = 1  # GKE pools or TPU slices that the module makes
    tags: tuple[str, ...] = ()
    cluster: str = ""  # the id of its gke-cluster or Slurm controller module

    def __str__(self) -> str:
        return f"{self.role} {self.module.id}"

    @property
    def on_gke(self) -> bool:
        return self.role in (Role.GKE_POOL, Role.GKE_SYSTEM_POOL)


class StorageKind(StrEnum):
    FILESTORE = "Filestore"
    LUSTRE = "Managed Lustre"
    BUCKET = "bucket"
    DATABASE = "Cloud SQL"
    EXISTING = "existing storage"
    OTHER = "file system"


class Storage(Record):
    module: Module
    kind: StorageKind
    name: str  # a random suffix is a placeholder
    mount: str | None
    size_gib: int | None = None
    tier: str | None = ""  # for Lustre, MBps per TiB
    zone: str | None = None
    network_name: str = ""
    range: AddressRange | None = None  # its own, or that of the private services access it uses
    deletion_protection: bool | None = False


class ImageBuild(Record):
    module: Module
    image: Image  # the one it makes
    builder: NodeGroup  # whose `image` is the base image


class GkeCluster(Record):
    module: Module
    name: str
    existing: bool
    nic: Nic | None = None  # the nodes' first; None for an existing cluster
    version: str | None = None  # in full, or a prefix such as "1.35."
    release_channel: str | None = None
    pods: AddressRange | None = None
    services: AddressRange | None = None
    control_plane: AddressRange | None = None
    max_pods: int | None = None  # on a node, unless its pool says otherwise
    dataplane_v2: bool | None = None
    zones: tuple[str, ...] = ()  # of a pool that names none; empty when Google picks


class Partition(Record):
    module: Module
    name: str
    nodesets: tuple[str, ...]  # module ids
    exclusive: bool | None
    is_default: bool | None


class SlurmCluster(Record):
    module: Module  # the controller
    name: str
    partitions: tuple[Partition, ...]
    logins: tuple[str, ...]  # module ids
    native_auth: bool | None


class CloudRunService(Record):
    module: Module
    name: str
    region: str | None
    container: str
    gpu_type: str | None
    min_instances: int | None
    max_instances: int | None
    nic: Nic | None  # None without Direct VPC egress


class Group(Record):
    name: str
    modules: tuple[Module, ...]
    backend: Value | None  # None when the state is kept in the deployment folder
    at: Position

    @property
    def has_state(self) -> bool:
        """Terraform keeps one, and Packer does not."""
        return not all(module.packer for module in self.modules)


class Blueprint(Record):
    name: str
    at: Position
    variables: dict[str, Value]  # a blank one is null
    variable_keys: dict[str, Position]  # of those that the blueprint itself writes
    release: Release  # of the modules that have no pin of their own
    toolchain: dict[str, Value]  # the keys that pin the Toolkit's modules and Terraform's providers
    groups: tuple[Group, ...]
    modules: dict[str, Module]  # by id, in file order
    networks: tuple[Network, ...]
    private_services: tuple[AddressRange, ...]
    storage: tuple[Storage, ...]
    node_groups: tuple[NodeGroup, ...]
    image_builds: tuple[ImageBuild, ...]
    gke_clusters: tuple[GkeCluster, ...]
    slurm_clusters: tuple[SlurmCluster, ...]
    cloud_run_services: tuple[CloudRunService, ...]
    mentions: tuple[Mention, ...]
    unreadable: tuple[Unreadable, ...]
    stray_keys: tuple[StrayKey, ...]
    skipped_validators: frozenset[str]  # gcluster's, such as test_module_not_used
    prices: dict[str, float]  # from a comment, which our own output has if its spec has prices
    ignored: frozenset[tuple[Position, str]]  # by comments: a line (0 for all) and a rule id
    folder: Path | None = None  # where it lies, if the files beside it may be read

    def variable(self, name: str) -> str | None:
        """A variable as text, such as `project_id` or `deployment_name`."""
        return self.variables[name].text if name in self.variables else None

    def modules_of(self, *kinds: ModuleKind) -> list[Module]:
        return [module for module in self.modules.values() if module.kind in kinds]

    @property
    def release_notice(self) -> str | None:
        """What a reader must be told if a module comes from a release that is not known."""
        for release in (self.release, *(module.release for module in self.modules.values())):
            if release and not release.exact:
                return (
                    f"Cluster Toolkit {release.name} is not known, "
                    f"so its modules are read as those of {release.version}"
                )
        return None

    @property
    def machines(self) -> list[NodeGroup]:
        """The node groups and the image builders."""
        return [*self.node_groups, *(build.builder for build in self.image_builds)]

    @property
    def ranges(self) -> list[AddressRange]:
        """Every range that the blueprint takes or looks up, once each."""
        subnets = [subnet for network in self.networks for subnet in network.subnets]
        filestores = [store.range for store in self.storage if store.range]
        return [
            *(block for subnet in subnets for block in (subnet.range, *subnet.secondary)),
            *self.private_services,
            *(block for block in filestores if block.kind is RangeKind.FILESTORE),
            *(cluster.control_plane for cluster in self.gke_clusters if cluster.control_plane),
        ]
