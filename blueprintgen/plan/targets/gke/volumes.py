"""The cluster's storage as PersistentVolumeClaims, each under the name that the spec gives it."""

import re
from collections.abc import Iterator

from blueprintgen.cloud import gke
from blueprintgen.findings import Finding, warning
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.storage import Volume
from blueprintgen.plan.targets.gke.claims import has_toolkit_volume
from blueprintgen.plan.targets.gke.versions import version_of
from blueprintgen.plan.values import Account, Expression
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.model.gke import Team

_WORKLOAD_ACCOUNT = Account("workload", (), uses_buckets=True)
# The jobs that are running lose their buckets until IAM has spread the new grants.
_OWN_IDENTITY = NewDefault(
    "gke-cluster-identity", 1, "grants on its buckets that no other cluster of the project shares"
)
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_KUBERNETES_LABEL = "([a-z0-9]([-_a-z0-9]*[a-z0-9])?)?"


class BucketGrant(Record):
    volume: Volume
    writers: list[str]  # namespaces, or their principals for a grant that is by name
    readers: list[str]
    by_name: bool  # which is the same in every cluster of a project


class Volumes(Record):
    claims: list[Volume]  # the volumes whose claims gke-persistent-volume makes
    account: Account | None  # the service account with which pods reach the buckets
    quoted_labels: dict[str, str]
    grants: list[BucketGrant]  # to namespaces themselves, where no account is made


def plan_volumes(site: Site) -> Volumes:
    spec, buckets = site.spec, site.storage.buckets
    direct = spec.gke.teams or "node" in spec.security.accounts
    grants = [_grant(site, volume) for volume in buckets if direct]
    return Volumes(
        claims=[
            each for each in site.storage.volumes if has_toolkit_volume(each) and not spec.gke.teams
        ],
        account=_WORKLOAD_ACCOUNT if buckets and not direct else None,
        grants=[grant for grant in grants if grant.writers or grant.readers],
        quoted_labels={
            key: f'"{value}"' for key, value in site.spec.labels.items() if _is_not_text(value)
        },
    )


def _grant(site: Site, volume: Volume) -> BucketGrant:
    store = volume.store
    everyone = Team("default", 1, {store.name: "write"}, ())
    users = [team for team in site.spec.gke.teams or [everyone] if store.name in team.storage]
    by_name = bool(users) and not site.pins.adopts(_OWN_IDENTITY)
    spelt = _principal if by_name else str
    writers = [spelt(team.name) for team in users if team.may_write(store)]
    readers = [spelt(team.name) for team in users if not team.may_write(store)]
    return BucketGrant(volume, writers, readers, by_name)


def _principal(namespace: str) -> str:
    return Expression(f"serviceAccount:$(vars.project_id).svc.id.goog[{namespace}/default]")


def bucket_warnings(site: Site) -> Iterator[Finding]:
    spec, least = site.spec, gke.HOST_NETWORK_BUCKETS_VERSION
    if spec.gke.teams and site.storage.buckets and not gke.reaches(version_of(spec), (least,)):
        message = f"before GKE {least}, a team's pod with hostNetwork cannot mount a bucket"
        at = (spec.source / "gke" / "version").at
        yield warning("spec-unsupported", at, message, "Use a later version.")


def label_faults(spec: Spec) -> Iterator[Finding]:
    """gke-persistent-volume puts the cluster's labels on its objects, where fewer are legal."""
    if not any(store.client.csi_driver for store in spec.storage.values()):
        return
    for key, value in spec.labels.items():
        if not all(re.fullmatch(_KUBERNETES_LABEL, text) for text in (key, value)):
            message = f"Kubernetes would refuse the label {key}={value} on the cluster's volumes"
            remedy = "Use only a-z, 0-9, - and _, and start and end with a letter or digit."
            yield (spec.source / "labels" / key).error(message, remedy)


def _is_not_text(value: str) -> bool:
    """The module pastes labels into YAML as they are, and Kubernetes refuses 42 as a value."""
    return value[:1].isdigit() or value in _YAML_WORDS
