"""Volumes and claims that we write ourselves, as gke-persistent-volume cannot make them.

That module knows only Google's own file systems, and can make none of them read-only.

Kubernetes lets a bound volume change its mount options, and little else. So only the option `ro`
says that it is for reading. The first releases also said so in fields that are immutable. Such a
claim stays as it is until its access changes, and then moves to a Helm release that comes later.
"""

from blueprintgen.cloud.storage import StorageType
from blueprintgen.kubernetes import field
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.storage import Volume
from blueprintgen.plan.targets.gke import as_built
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record
from blueprintgen.spec.lock import Pin

# Both end the access of the jobs that are running.
_HOST_NETWORK = NewDefault("gke-team-buckets", 1, "buckets for teams' pods with hostNetwork")
_FIRST_CLAIMS = "claims in their first form"


class VolumeClaim(Record):
    name: str
    namespace: str
    volume_name: str
    access_mode: str
    source: dict[str, object]  # the keys of the PersistentVolume's spec that say what it is
    variables: dict[str, Expression]  # for each ${name} in the source, known only at deployment
    is_first_form: bool


def has_toolkit_volume(volume: Volume) -> bool:
    """Whether gke-persistent-volume can make its claim."""
    store = volume.store
    is_googles = store.client.csi_driver is not None
    return store.is_bucket or (is_googles and store.is_ours and not store.read_only)


def plan_claims(site: Site) -> list[VolumeClaim]:
    teams, volumes = site.spec.gke.teams, site.storage.volumes
    wanted = [
        (volume, team.name, not team.may_write(volume.store))
        for team in teams
        for volume in volumes
        if volume.store.name in team.storage
    ]
    if not teams:
        own = (volume for volume in volumes if not has_toolkit_volume(volume))
        wanted = [(volume, "default", volume.store.read_only) for volume in own]
    keys = [_key(namespace, each.store.name, read_only) for each, namespace, read_only in wanted]
    pin = as_built.recall(site, _FIRST_CLAIMS, lambda: _earlier_claims(site, keys))
    live = set(pin.value.split() if pin else ())
    claims, staying = [], []
    for key, (volume, namespace, read_only) in zip(keys, wanted, strict=True):
        stays = key in live and not (volume.store.is_bucket and site.pins.adopts(_HOST_NETWORK))
        staying += [key] if stays else []
        claims.append(_claim(site, volume, namespace, read_only=read_only, is_first_form=stays))
    if staying:
        as_built.record(site, _FIRST_CLAIMS, _pin(staying))
    return claims


def _key(namespace: str, name: str, read_only: bool) -> str:
    return f"{namespace}/{name}:{'read' if read_only else 'write'}"


def _pin(keys: list[str]) -> Pin:
    return Pin(" ".join(keys), "their immutable fields")


def _earlier_claims(site: Site, unchanged: list[str]) -> Pin:
    """If the files are lost, it is taken that the spec is as it was."""
    keys = []
    for path in as_built.earlier_files(site):
        if path == "files/queues.yaml" or path.startswith("files/volume-"):
            documents = as_built.earlier_documents(site, path)
            if documents is None:
                return _pin(unchanged)
            keys += [
                _key(
                    field(each, "metadata.namespace"),
                    field(each, "metadata.name"),
                    field(each, "spec.accessModes") == ["ReadOnlyMany"],
                )
                for each in documents
                if field(each, "kind") == "PersistentVolumeClaim"
            ]
    return _pin(keys)


def _claim(
    site: Site, volume: Volume, namespace: str, *, read_only: bool, is_first_form: bool
) -> VolumeClaim:
    is_marked = read_only and is_first_form
    store = volume.store
    name = store.name if namespace == "default" else f"{namespace}.{store.name}"
    placeholder = f"${{{store.id}_address}}"
    address = Expression(f"$({volume.id}.network_storage.server_ip)")
    is_known = not (store.is_ours or volume.blank)
    if volume.blank:
        address = volume.blank.ref
    server = volume.server() if is_known else placeholder
    options: list[str] = []
    source: dict[str, object]
    match store.mounted_as:
        case StorageType.NFS:
            source = _nfs(server, store.export, read_only=is_marked)
        case StorageType.LUSTRE:
            if store.is_ours:
                address = Expression(f'$(split("@", {volume.id}.network_storage.server_ip)[0])')
            source = _lustre(site, name, server, store.export.lstrip("/"), read_only=is_marked)
        case StorageType.BUCKET:
            address = Expression(volume.bucket)
            bucket = volume.bucket if is_known else placeholder
            csi = {"driver": "gcsfuse.csi.storage.gke.io", "volumeHandle": bucket}
            options = [each for each in volume.options.split(",") if each != "ro"]
            # Without it, a pod with hostNetwork would act as its node, and not as its team.
            as_pod = {} if is_first_form else {"volumeAttributes": {"hostNetworkPodKSA": "true"}}
            source = {"mountOptions": options, "csi": csi | {"readOnly": is_marked} | as_pod}
        case _:
            raise NotImplementedError(f"GKE has no volume for {store.mounted_as}")
    if read_only:  # The kubelet goes by the pod's own flag, and not by the volume's `readOnly`.
        source = source | {"mountOptions": [*options, "ro"]}
    variables = {} if is_known else {f"{store.id}_address": address}
    mode = "ReadOnlyMany" if is_marked else "ReadWriteMany"
    return VolumeClaim(store.name, namespace, name, mode, source, variables, is_first_form)


def _nfs(server: str, path: str, *, read_only: bool) -> dict[str, object]:
    return {"nfs": {"server": server, "path": path} | ({"readOnly": True} if read_only else {})}


def _lustre(
    site: Site, name: str, server: str, file_system: str, *, read_only: bool
) -> dict[str, object]:
    """The driver mounts by the attributes. The handle need only be unique, and have three parts."""
    return {
        "csi": {
            "driver": "lustre.csi.storage.gke.io",
            "volumeHandle": f"{site.spec.name}/{site.spec.zone}/{name}",
            "readOnly": read_only,
            "volumeAttributes": {"ip": server, "filesystem": file_system},
        }
    }
