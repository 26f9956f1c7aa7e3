"""A spec with every default applied."""

from collections.abc import Mapping
from ipaddress import IPv4Network
from typing import NamedTuple

from blueprintgen.catalog import Capacity, Fabric, Machine, Nics, Preset
from blueprintgen.catalog.node import BootImage
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import series
from blueprintgen.cloud.gke import PATHWAYS_NODES
from blueprintgen.cloud.names import region_of
from blueprintgen.cloud.ranges import AUTO_MODE
from blueprintgen.cloud.reservations import Reservation
from blueprintgen.findings import Finding
from blueprintgen.records import Record
from blueprintgen.spec.access import AccessSpec
from blueprintgen.spec.alerts import AlertsSpec
from blueprintgen.spec.model.gke import GkeSpec
from blueprintgen.spec.model.slurm import SlurmSpec
from blueprintgen.spec.overrides import Override
from blueprintgen.spec.site import SiteScript
from blueprintgen.spec.software import SoftwareSpec
from blueprintgen.spec.source import Source
from blueprintgen.spec.storage import Store
from blueprintgen.spec.toolkit import Toolkit

MAIN = "main"


def arch_of(machine_type: str) -> str:
    """Of a machine without accelerators. A series that we do not know is taken to be usual."""
    return series.architecture(machine_type) or "x86_64"


def disk_type_of(machine_type: str) -> str:
    return next(iter(series.boot_disk_types(machine_type)), "pd-balanced")


class Slices(Record):
    """The TPU slices of a pool."""

    topology: str
    nodes_each: int
    always_on: int
    most: int


class PrebuiltImage(Record):
    """Google's ready image, whichever that is for the machine."""


class Taint(Record):
    key: str
    value: str
    effect: str  # as Kubernetes spells it


class Pool(Record):
    name: str
    source: Source
    machine_type: str
    machine: Machine | None  # None for a pool without accelerators
    nodes: int
    max_nodes: int
    capacity: Capacity
    reservation: Reservation | None  # None with reserved capacity: left for the user to fill in
    max_run_seconds: int | None  # flex-start only
    slices: Slices | None
    disk_gib: int | None
    bulk: bool
    placement: bool | None  # None leaves it to the target
    threads_per_core: int | None
    image: BootImage | PrebuiltImage | None
    zones: tuple[str, ...]
    labels: dict[str, str]
    taints: tuple[Taint, ...]

    @property
    def id(self) -> str:
        """Starts the ids of its modules and variables."""
        return self.name.replace("-", "_")

    @property
    def nics(self) -> Nics:
        return self.machine.nics if self.machine else Nics()

    @property
    def fabric(self) -> Fabric:
        return self.nics.fabric

    @property
    def arch(self) -> str:
        return self.machine.arch if self.machine else arch_of(self.machine_type)

    @property
    def disk_type(self) -> str:
        return self.machine.disk_types[0] if self.machine else disk_type_of(self.machine_type)


class SecondaryRange(Record):
    name: str
    range: IPv4Network


class ExistingVpc(Record):
    host_project: str | None  # set for a Shared VPC
    vpc: str
    subnet: str
    range: IPv4Network
    pods: SecondaryRange | None
    services: SecondaryRange | None

    @property
    def is_default(self) -> bool:
        """The `default` network, of whose subnet only the enclosing range is known."""
        return self.range == AUTO_MODE

    @property
    def path(self) -> str:
        return "/".join(filter(None, (self.host_project, self.vpc, self.subnet)))


class NetworkSpec(Record):
    supernet: IPv4Network
    avoid: tuple[IPv4Network, ...]
    neighbours: tuple[str, ...]
    room_for: int | None
    pins: dict[str, IPv4Network]
    external_ips: bool
    without_nat: bool
    restricted: bool  # all egress is denied, but for a private endpoint and `allow_egress`
    allow_egress: tuple[IPv4Network, ...]
    build_in_host: bool
    admin_ranges: tuple[IPv4Network, ...]
    isolate_management: bool
    existing: ExistingVpc | None


class Security(NamedTuple):
    shielded: bool = False
    kms_key: str | None = None
    flow_logs: bool = False
    deletion_protection: bool | None = None  # None leaves it to the target
    accounts: Mapping[str, str] = {}


class CloudRunSpec(Record):
    port: int
    container: str | None = None
    env: dict[str, str] | None = None
    cpu: int | None = None
    memory_gib: int | None = None


class Spec(Record):
    source: Source  # `source / "gke" / "version"` is the place for a message about that key
    preset: Preset
    name: str
    project: str | None
    zone: str
    state_bucket: str | None
    local_state: bool  # `state_bucket: false`
    toolkit: Toolkit
    labels: dict[str, str]
    pools: dict[str, Pool]  # `main`, then the others by name, however they were written
    storage: dict[str, Store]  # in the order to mount them
    network: NetworkSpec
    security: Security
    access: AccessSpec
    alerts: AlertsSpec | None
    image: BootImage | PrebuiltImage | None
    software: SoftwareSpec
    packages: tuple[str, ...]
    scripts: tuple[SiteScript, ...]
    slurm: SlurmSpec
    gke: GkeSpec
    cloudrun: CloudRunSpec
    overrides: tuple[Override, ...]
    ignore: tuple[str, ...]
    enforce: tuple[str, ...]
    prices: dict[str, str]
    warnings: tuple[Finding, ...]

    @property
    def target(self) -> TargetId:
        return self.preset.target.id

    @property
    def region(self) -> str:
        return region_of(self.zone)

    @property
    def main(self) -> Pool:
        return self.pools[MAIN]

    @property
    def max_nodes(self) -> int:
        return sum(pool.max_nodes for pool in self.pools.values())

    @property
    def other_nodes(self) -> int:
        """The most nodes of the pool that GKE's module adds for Pathways."""
        return PATHWAYS_NODES if self.gke.pathways else 0
