"""What Helm and Kubernetes do when one object is removed from a release, or changed in it.

The immutable fields are those that the API server refuses to update, or the CRDs and webhooks of
Kueue 0.17, JobSet 0.10 and NVIDIA's DRA driver.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from blueprintgen.impact.change import Effect, Impact
from blueprintgen.kubernetes import field
from blueprintgen.records import Record

_IMMUTABLE = {
    "AdmissionCheck": "spec.controllerName",
    "ClusterRoleBinding": "roleRef",
    "ComputeDomain": "spec",
    "CustomResourceDefinition": "spec.scope spec.names.kind",
    "DaemonSet": "spec.selector",
    "Deployment": "spec.selector",
    "Job": "spec.selector spec.template spec.completionMode spec.podFailurePolicy",
    "JobSet": "spec.replicatedJobs spec.network spec.successPolicy spec.failurePolicy",
    "LocalQueue": "spec.clusterQueue",
    "PersistentVolume": """spec.csi spec.nfs spec.hostPath spec.local spec.gcePersistentDisk
        spec.volumeMode spec.nodeAffinity""",
    "PersistentVolumeClaim": """spec.accessModes spec.storageClassName spec.volumeName
        spec.volumeMode spec.selector spec.dataSource spec.dataSourceRef""",
    "PriorityClass": "value preemptionPolicy",
    "ReplicaSet": "spec.selector",
    "ResourceClaim": "spec",
    "ResourceClaimTemplate": "spec",
    "ResourceQuota": "spec.scopes",
    "RoleBinding": "roleRef",
    "RuntimeClass": "handler",
    "Secret": "type",
    "Service": "spec.clusterIP",
    "StatefulSet": """spec.selector spec.serviceName spec.volumeClaimTemplates
        spec.podManagementPolicy""",
    "StorageClass": "provisioner parameters reclaimPolicy volumeBindingMode",
    "Topology": "spec.levels",
}
# More, which become immutable once the object has the first field.
_SEALED = {
    "ConfigMap": "immutable data binaryData",
    "ResourceFlavor": "spec.topologyName spec.nodeLabels spec.tolerations",
    "Secret": "immutable data stringData",
}
_POD_TEMPLATES = {
    **dict.fromkeys(("DaemonSet", "Deployment", "StatefulSet"), "spec.template"),
    "LeaderWorkerSet": "spec.leaderWorkerTemplate",
    "Pod": "spec",
}
_WITHOUT_NAMESPACE = """AdmissionCheck ClusterQueue ClusterRole ClusterRoleBinding Cohort
    ComputeClass CustomResourceDefinition DeviceClass GKENetworkParamSet
    MutatingWebhookConfiguration Namespace Network PersistentVolume PriorityClass
    ProvisioningRequestConfig ResourceFlavor RuntimeClass StorageClass Topology
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
    VolumeSnapshotContent WorkloadPriorityClass"""
_RETENTION = "spec.persistentVolumeClaimRetentionPolicy"
_SIZE = "spec.resources.requests.storage"

ADDED = Effect(Impact.IN_PLACE, "Helm creates the object.")
_UPDATED = Effect(Impact.IN_PLACE, "Helm updates the object, and nothing stops.")
_RESTARTED = Effect(Impact.RESTART, "Helm updates the object, and its pods are restarted.")
_FEWER_PODS = Effect(Impact.RESTART, "The pods beyond the new count end.")
_KEPT = Effect(Impact.IN_PLACE, "Helm leaves the object in the cluster, and no longer manages it.")
_DELETED = Effect(Impact.REPLACE, "Helm deletes the object.")
_QUEUE_DELETED = Effect(
    Impact.REPLACE, "Helm deletes the queue. Jobs that run go on, and those that wait never start."
)
_FLAVOR_DELETED = Effect(
    Impact.REPLACE,
    "Helm deletes the flavor. Its jobs go on, but Kueue no longer counts them, so the next ones "
    "may be given their nodes and wait for them. Let them finish first.",
)
_ACCESS_ENDS = Effect(Impact.REPLACE, "Helm deletes the binding, and its members lose that access.")
_UNMOUNTED = Effect(Impact.REPLACE, "Helm deletes it once no pod uses it. The files stay.")
_DATA_DELETED = Effect(
    Impact.DESTROY,
    "Helm deletes it, and Kubernetes then deletes what it holds. To keep it, first deploy it with "
    "the annotation helm.sh/resource-policy: keep.",
)
_CLAIMS_DELETED = Effect(
    Impact.DESTROY, "Its retention policy deletes the claims of the pods that go, with their data."
)
_REFUSED = Effect(
    Impact.REPLACE,
    "Kubernetes refuses this change, so the deploy fails unless you first delete the object with "
    "kubectl. Helm then creates it again.",
)
_REFUSED_WITH_DATA = Effect(
    Impact.DESTROY,
    "Kubernetes refuses this change, so the deploy fails unless the object is deleted first, and "
    "its data with it.",
)
_TAKEN = Effect(
    Impact.REPLACE,
    "Helm keeps the object for its old release, and the new one refuses to take it over. First put "
    "the new release in its annotations meta.helm.sh/release-name and release-namespace.",
)
_MADE_AGAIN = Effect(
    Impact.REPLACE,
    "Helm deletes it and creates it again, and the files stay. The deploy fails while a pod uses "
    "it, so end those jobs first.",
)
_REMOVALS = {
    **dict.fromkeys(("LocalQueue", "ClusterQueue"), _QUEUE_DELETED),
    **dict.fromkeys(("RoleBinding", "ClusterRoleBinding"), _ACCESS_ENDS),
    **dict.fromkeys(("PersistentVolume", "PersistentVolumeClaim"), _UNMOUNTED),
    "ResourceFlavor": _FLAVOR_DELETED,
}


class KubernetesObject(Record):
    name: str  # such as persistentvolumeclaim/default/db
    body: dict[str, Any]
    is_generated: bool  # by blueprintgen

    @property
    def kind(self) -> str:
        return str(self.body["kind"])

    @property
    def is_hook(self) -> bool:
        """Helm deletes and creates it at each upgrade, and leaves it at the end."""
        return "helm.sh/hook" in self._annotations

    @property
    def outlives_release(self) -> bool:
        return self.is_hook or self._annotations.get("helm.sh/resource-policy") == "keep"

    @property
    def _annotations(self) -> dict[str, Any]:
        annotations = field(self.body, "metadata.annotations")
        return annotations if isinstance(annotations, dict) else {}


Objects = Mapping[str, KubernetesObject]


def name_of(body: Any, namespace: str) -> str | None:
    """None for what is not an object. `namespace` is the release's."""
    kind, name = field(body, "kind"), field(body, "metadata.name")
    if not isinstance(kind, str) or name is None:
        return None
    if kind in _WITHOUT_NAMESPACE.split():
        return f"{kind.lower()}/{name}"
    return f"{kind.lower()}/{field(body, 'metadata.namespace') or namespace}/{name}"


def removal_of(old: KubernetesObject, deployed: Objects) -> Effect:
    if old.outlives_release:
        return _KEPT
    return _DATA_DELETED if _holds_data(old, deployed) else _REMOVALS.get(old.kind, _DELETED)


def move_of(old: KubernetesObject, deployed: Objects) -> Effect:
    """The effect of leaving its release for another."""
    if old.is_hook:
        return _UPDATED
    removal = removal_of(old, deployed)
    return {_KEPT: _TAKEN, _UNMOUNTED: _MADE_AGAIN}.get(removal, removal)


def change_of(
    old: KubernetesObject, new: KubernetesObject, deployed: Objects
) -> tuple[Effect, list[str]]:
    """The effect, and the fields that have it."""
    changed = [*_changed_fields(old.body, new.body, "")]
    if new.is_hook:
        return _DATA_DELETED if _holds_data(old, deployed) else _UPDATED, changed
    if refused := [*_refused_fields(old, new)]:
        return _REFUSED_WITH_DATA if _holds_data(old, deployed) else _REFUSED, refused
    before, after = (field(each.body, "spec.replicas") for each in (old, new))
    has_fewer = isinstance(before, int) and isinstance(after, int | None)
    has_fewer = has_fewer and (1 if after is None else after) < before
    if has_fewer and _deletes_claims(new, "whenScaled"):
        return _CLAIMS_DELETED, ["spec.replicas"]
    if (template := _POD_TEMPLATES.get(old.kind)) and _differ(old, new, template):
        return _RESTARTED, [template]
    return _FEWER_PODS if has_fewer else _UPDATED, changed


def _holds_data(item: KubernetesObject, deployed: Objects) -> bool:
    match item.kind:
        case "PersistentVolumeClaim":  # A volume that a class provisions is deleted by default.
            volume = deployed.get(f"persistentvolume/{field(item.body, 'spec.volumeName')}")
            return volume is None or _holds_data(volume, deployed)
        case "PersistentVolume":
            policy = field(item.body, "spec.persistentVolumeReclaimPolicy")
            return policy not in (None, "Retain")
        case "StatefulSet":
            return _deletes_claims(item, "whenDeleted")
        case "Namespace":  # Ours are an add-on's, or they are kept.
            return not item.is_generated
        case "VolumeSnapshotContent":
            return bool(field(item.body, "spec.deletionPolicy") != "Retain")
        case _:
            return item.kind in ("CustomResourceDefinition", "VolumeSnapshot")


def _deletes_claims(item: KubernetesObject, when: str) -> bool:
    has_claims = field(item.body, "spec.volumeClaimTemplates")
    return bool(has_claims and field(item.body, f"{_RETENTION}.{when}") == "Delete")


def _refused_fields(old: KubernetesObject, new: KubernetesObject) -> Iterator[str]:
    paths, sealed = _IMMUTABLE.get(old.kind, "").split(), _SEALED.get(old.kind, "").split()
    if sealed and field(old.body, sealed[0]):
        paths += sealed
    yield from (path for path in paths if _differ(old, new, path))
    if old.kind == "PersistentVolumeClaim":
        before, after = (_bytes(field(each.body, _SIZE)) for each in (old, new))
        if before and after and after < before:
            yield _SIZE
    if old.kind == "Pod" and _fixed_part_of_pod(old) != _fixed_part_of_pod(new):
        yield "spec"


def _differ(old: KubernetesObject, new: KubernetesObject, path: str) -> bool:
    return bool(field(old.body, path) != field(new.body, path))


def _fixed_part_of_pod(pod: KubernetesObject) -> object:
    def without(value: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: without(item, keys) for key, item in value.items() if key not in keys}
        return [without(item, keys) for item in value] if isinstance(value, list) else value

    return without(pod.body.get("spec"), ("image", "tolerations", "activeDeadlineSeconds"))


def _bytes(quantity: object) -> float | None:
    match = re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]+)?)(?:([kKMGTPE])(i?))?", str(quantity))
    if not match:
        return None
    power = "KMGTPE".index(match[2].upper()) + 1 if match[2] else 0
    return float(match[1]) * float(1024 if match[3] else 1000) ** power


def _changed_fields(old: Any, new: Any, path: str) -> Iterator[str]:
    """To two levels, which names a field and no value: that may be a secret."""
    if isinstance(old, dict) and isinstance(new, dict) and "." not in path:
        for key in old | new:
            yield from _changed_fields(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif old != new:
        yield path
