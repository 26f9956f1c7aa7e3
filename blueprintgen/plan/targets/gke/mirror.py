"""`gke.registry`: the add-ons, with their images taken from a mirror."""

import json
from collections.abc import Iterator

from blueprintgen.catalog import versions
from blueprintgen.catalog.gke import facts_of
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec

KUEUE_VERSION = versions.version("kueue")
JOBSET_VERSION = versions.version("jobset")
LWS_VERSION = versions.version("lws")
LWS_MANIFEST = (
    f"https://github.com/kubernetes-sigs/lws/releases/download/v{LWS_VERSION}/manifests.yaml"
)
_LWS = "registry.k8s.io/lws/lws"
_KUEUE = "registry.k8s.io/kueue/kueue"
_JOBSET = "registry.k8s.io/jobset/jobset"
_DRA_DRIVER = "nvcr.io/nvidia/k8s-dra-driver-gpu"
# Kueue keeps every node and pod in memory, and its chart allows it 512 MiB.
_LARGE_CLUSTER = 128  # nodes
_LARGE_KUEUE = {"cpu": "2", "memory": "8Gi"}


class DraDriver(Record):
    version: str
    accelerator: str


def mirrored(spec: Spec, image: str) -> str:
    return f"{spec.gke.registry}/{image}" if spec.gke.registry else image


def kueue_resources(spec: Spec) -> dict[str, str]:
    return _LARGE_KUEUE if spec.max_nodes > _LARGE_CLUSTER else {}


def dra_driver(spec: Spec) -> DraDriver | None:
    for pool in spec.pools.values():
        if pool.machine and (version := facts_of(pool.machine).dra_driver):
            return DraDriver(version, pool.machine.device.type)
    return None


def add_on_images(spec: Spec) -> Iterator[str]:
    if spec.gke.kueue:
        yield f"{_KUEUE}:v{KUEUE_VERSION}"
    if spec.gke.jobset:
        yield f"{_JOBSET}:v{JOBSET_VERSION}"
    if spec.gke.lws:
        yield f"{_LWS}:v{LWS_VERSION}"
    if driver := dra_driver(spec):
        yield f"{_DRA_DRIVER}:{driver.version}"
    for fabric in filter(None, (facts_of(pool.machine).fabric for pool in spec.pools.values())):
        yield from fabric.manifest_images


def charts(spec: Spec) -> dict[str, object]:
    """The Helm charts for mirrored-add-ons, with kubectl-apply's release names and namespaces."""
    found: dict[str, object] = {}
    if spec.gke.kueue:
        manager: dict[str, object] = {"image": {"repository": mirrored(spec, _KUEUE)}}
        if resources := kueue_resources(spec):
            manager["resources"] = {"requests": resources, "limits": resources}
        values = {"controllerManager": {"manager": manager}}
        found["kueue"] = _chart(
            "oci://registry.k8s.io/kueue/charts", KUEUE_VERSION, "kueue-system", values, wait=True
        )
    if spec.gke.jobset:
        image = {"image": {"repository": mirrored(spec, _JOBSET)}}
        found["jobset"] = _chart(
            "oci://registry.k8s.io/jobset/charts",
            JOBSET_VERSION,
            "jobset-system",
            image,
            wait=False,
        )
    if driver := dra_driver(spec):
        name = "nvidia-dra-driver-gpu"
        found[name] = _chart(
            "https://helm.ngc.nvidia.com/nvidia",
            driver.version,
            name,
            _dra_values(spec, driver),
            wait=False,
        )
    return found


def _chart(
    repository: str, version: str, namespace: str, values: object, *, wait: bool
) -> dict[str, object]:
    return {
        "repository": repository,
        "version": version,
        "namespace": namespace,
        "wait": wait,
        "values": json.dumps(values),
    }


def _dra_values(spec: Spec, driver: DraDriver) -> dict[str, object]:
    """The driver gives only NVLink domains, and runs on the GPU nodes that GKE labels."""

    def on_nodes(requirement: dict[str, object]) -> dict[str, object]:
        terms = {"nodeSelectorTerms": [{"matchExpressions": [requirement]}]}
        return {
            "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
        }

    label = "cloud.google.com/gke-accelerator"
    with_gpus = on_nodes({"key": label, "operator": "In", "values": [driver.accelerator]})
    return {
        "image": {"repository": mirrored(spec, _DRA_DRIVER)},
        "nvidiaDriverRoot": "/home/kubernetes/bin/nvidia",
        "resources": {"gpus": {"enabled": False}},
        "controller": on_nodes({"key": label, "operator": "DoesNotExist"}),
        "kubeletPlugin": with_gpus
        | {"tolerations": [{"operator": "Exists", "effect": "NoSchedule"}]},
    }
