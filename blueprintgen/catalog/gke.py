"""The `gke` block of an accelerator family: what its nodes need of a GKE cluster."""

from functools import cache
from typing import Any

from blueprintgen import catalog
from blueprintgen.catalog import Fabric, Machine, versions
from blueprintgen.records import Record, replace


class FabricSoftware(Record):
    """What only the machine types with the family's fabric need."""

    manifests: dict[str, str]  # name → a URL at a commit; two that make one object share a name
    nccl_image: str  # holds nccl-tests and MPI
    manifest_images: list[str]  # that the manifests name, as they spell them
    receiver_image: str | None = None  # the sidecar of every TCPX or TCPXO pod
    outside_google: str | None = None  # what the manifests pull from other registries


class GkeFacts(Record):
    minimum: tuple[str, ...] = ()  # versions, one for each minor
    minimum_for_fractions: tuple[str, ...] = ()
    fabric: FabricSoftware | None = None
    dranet: bool = False  # GKE can build its extra networks
    driver: str = "DEFAULT"  # the NVIDIA driver that GKE installs
    dra_driver: str | None = None  # NVIDIA's chart, which gives pods their NVLink domain
    beta_apis: tuple[str, ...] = ()  # that the chart needs
    hugepages_2m: int = 0
    node_labels: dict[str, str] | None = None
    bare_metal: bool = False  # neither Shielded nodes nor autoscaling
    workload_policy: bool = False  # a TPU slice takes its topology from one
    jax_devices_per_chip: int = 1
    pathways_type: str | None = None  # Pathways' name for it, if Pathways runs on it


def facts_of(machine: Machine | None) -> GkeFacts:
    """A machine without accelerators needs nothing."""
    if machine is None:
        return GkeFacts()
    facts = _of_family(machine.accelerator)
    if machine.fraction < 1:
        facts = replace(facts, minimum=facts.minimum_for_fractions or facts.minimum)
    return replace(facts, fabric=None) if machine.nics.fabric is Fabric.NONE else facts


@cache
def _of_family(name: str) -> GkeFacts:
    block = versions.filled(catalog.accelerator(name).blocks.get("gke", {}))
    typed: dict[str, Any] = {
        key: tuple(item) if isinstance(item, list) else item for key, item in block.items()
    }
    if "fabric" in block:
        typed["fabric"] = FabricSoftware(**block["fabric"])
    return GkeFacts(**typed)
