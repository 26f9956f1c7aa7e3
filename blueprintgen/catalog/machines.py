"""An accelerator family and its machine types, as `presets/accelerators/<id>.yaml` states them."""

from enum import StrEnum
from typing import Any

from blueprintgen.cloud.instances import LOCAL_SSD_GIB
from blueprintgen.cloud.tpu import Topologies, TypeNames
from blueprintgen.records import Record


class Capacity(StrEnum):
    """A way to get machines."""

    ON_DEMAND = "on-demand"
    RESERVATION = "reservation"
    FUTURE_RESERVATION = "future-reservation"
    FLEX_START = "flex-start"
    FLEX_START_QUEUED = "flex-start-queued"
    SPOT = "spot"

    @property
    def reserved(self) -> bool:
        return self in (Capacity.RESERVATION, Capacity.FUTURE_RESERVATION)

    @property
    def flex(self) -> bool:
        return self in (Capacity.FLEX_START, Capacity.FLEX_START_QUEUED)


class Fabric(StrEnum):
    """What carries GPU traffic between nodes."""

    NONE = "none"
    TCPX = "tcpx"
    TCPXO = "tcpxo"
    ROCE = "roce"
    ROCE_METAL = "roce-metal"

    @property
    def rdma(self) -> bool:
        """One VPC with a network profile, and not a plain VPC per NIC."""
        return self in (Fabric.ROCE, Fabric.ROCE_METAL)

    def profile(self, zone: str) -> str:
        return f"{zone}-vpc-{self}"


class Nics(Record):
    """A machine's interfaces: the host ones come first, then the fabric's."""

    fabric: Fabric = Fabric.NONE
    host: int = 1
    gpu: int = 0
    host_type: str = "GVNIC"
    mtu: int = 8896

    @property
    def types(self) -> tuple[str, ...]:
        gpu_type = "MRDMA" if self.fabric.rdma else "GVNIC"
        return (self.host_type,) * self.host + (gpu_type,) * self.gpu


class Device(Record):
    """A GPU or TPU chip."""

    type: str  # Compute Engine's accelerator type, or GKE's label for a TPU
    memory_gb: int
    interconnect_gbytes: int = 0  # NVLink or ICI, both directions summed
    # Its quota, as compute/resource-usage names it. A metric is empty if there is none.
    title: str = ""
    quota: str = ""
    spot_quota: str = ""  # also for flex-start


class Machine(Record):
    type: str
    accelerator: str  # the family's id
    device: Device
    devices: int  # as the API counts them: a fraction of a GPU is 1
    vcpus: int
    nics: Nics
    disk_types: tuple[str, ...]  # that it boots from; the first is our choice
    capacity: tuple[Capacity, ...]  # the first is the default
    arch: str = "x86_64"
    fraction: float = 1.0  # of one GPU
    sockets: int | None = None
    threads_per_core: int = 2
    local_ssd_gib: int = 0  # that comes with the machine type
    local_ssd_each_gib: int = LOCAL_SSD_GIB
    workload_policies: bool = True  # whether its fabric takes one
    compact_flex_start: bool = False  # whether flex-start goes with compact placement
    least_distance: int = 1  # that a placement policy may ask for
    host_gbps: float | None = None  # None where Google gives no figure
    fabric_gbps: float | None = None
    pair_floor_gbytes: int = 0  # the least bus bandwidth that Google accepts between two nodes
    domain_nodes: int | None = None  # nodes that share one NVLink domain
    topologies: Topologies | None = None  # TPUs only
    unlisted_disk_types: tuple[str, ...] = ()  # known to attach, though Google does not list them
    xpk_type: str | None = None  # for GPUs, from xpk's src/xpk/core/system_characteristics.py

    @property
    def is_tpu(self) -> bool:
        return self.topologies is not None

    @property
    def domain_topology(self) -> str | None:
        """The NVLink domain as a workload policy names it, such as 1x72."""
        return f"1x{self.domain_nodes * self.devices}" if self.domain_nodes else None


class Offer(Record):
    """How a family stands on one target."""

    caveat: str | None
    cannot: dict[str, str]  # a way to get capacity → why not, on this target alone


class Accelerator(Record):
    id: str
    title: str
    machines: dict[str, Machine]
    targets: dict[str, Offer]
    not_on: dict[str, str]  # target → why not, where the target's own reason does not apply
    zones: tuple[str, ...]  # empty when it is in too many to list
    defaults: dict[str, Any]  # a partial spec
    attach: dict[int, int]  # for GPUs that are attached to a general machine: count → most vCPUs
    blocks: dict[str, Any]  # `node`, `gke` and `cloudrun`, each typed by its own module
    type_names: TypeNames | None = None  # TPUs only

    @property
    def default_machine(self) -> Machine:
        return self.machines[self.defaults["pools"]["main"]["machine_type"]]


def accelerator_from(name: str, data: dict[str, Any]) -> Accelerator:
    """Each entry of `machines` overrides the file's `every_machine`."""
    return Accelerator(
        id=name,
        title=data["title"],
        machines={
            machine_type: _machine(machine_type, name, data["every_machine"] | facts)
            for machine_type, facts in data["machines"].items()
        },
        targets={
            target: Offer(offer.get("caveat"), offer.get("cannot", {}))
            for target, offer in data["targets"].items()
        },
        not_on=data.get("not_on", {}),
        zones=tuple(data.get("zones", ())),
        defaults=data["defaults"],
        attach={int(gpus): most for gpus, most in data.get("attach", {}).items()},
        blocks={key: data[key] for key in ("node", "gke", "cloudrun") if key in data},
        type_names=_type_names(data["type_names"]) if "type_names" in data else None,
    )


def _type_names(facts: dict[str, Any]) -> TypeNames:
    lists: dict[str, Any] = {key: tuple(facts.get(key, ())) for key in ("prefixes", "preferred")}
    return TypeNames(**facts | lists)


def _machine(machine_type: str, accelerator: str, facts: dict[str, Any]) -> Machine:
    nics = facts.get("nics", {})
    typed: dict[str, Any] = {
        "device": Device(**facts["device"]),
        "nics": Nics(**nics | {"fabric": Fabric(nics.get("fabric", Fabric.NONE))}),
        "disk_types": tuple(facts["disk_types"]),
        "unlisted_disk_types": tuple(facts.get("unlisted_disk_types", ())),
        "capacity": tuple(map(Capacity, facts["capacity"])),
    }
    if shapes := facts.get("topologies"):
        typed["topologies"] = Topologies(**shapes | {"named": tuple(shapes["named"])})
    return Machine(machine_type, accelerator, **facts | typed)
