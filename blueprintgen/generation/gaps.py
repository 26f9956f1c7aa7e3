"""The warning `security-gap`: what a `security` key does not cover in the final blueprint."""

from collections.abc import Iterator

from blueprintgen.blueprint import Blueprint, controls
from blueprintgen.blueprint.module import Module
from blueprintgen.findings import Finding, warning
from blueprintgen.prose import listed
from blueprintgen.spec.model import Spec

RULE = "security-gap"
_REMEDY = (
    "To accept this, add `ignore: [security-gap]` to the spec. If a policy of your organisation "
    "requires the control, you also need an exception to it."
)


def gaps(spec: Spec, built: Blueprint) -> dict[str, list[str]]:
    """For each key that is on, what it leaves uncovered."""
    security = spec.security
    found = {
        "shielded": _unshielded(built) if security.shielded else (),
        "kms_key": _unencrypted(built, security.kms_key) if security.kms_key else (),
        "flow_logs": _unlogged(built) if security.flow_logs else (),
        "deletion_protection": _unprotected(built) if security.deletion_protection else (),
    }
    return {key: names for key, each in found.items() if (names := list(dict.fromkeys(each)))}


def gap_warnings(spec: Spec, built: Blueprint) -> Iterator[Finding]:
    for key, names in gaps(spec, built).items():
        remedy = _REMEDY
        if key == "kms_key" and built.gke_clusters and not spec.toolkit.since("v1.96.0"):
            remedy = f"GKE's boot disks take a key from toolkit.version v1.96.0 on. {remedy}"
        message = f"security.{key} does not cover {listed(names, 'and')}"
        yield warning(RULE, (spec.source / "security" / key).at, message, remedy)


def _unshielded(built: Blueprint) -> Iterator[str]:
    for each in controls.shielding(built):
        if not each.secure_boot:
            yield f"{'Secure Boot on ' if each.vtpm else ''}{each.group}"


def _unencrypted(built: Blueprint, key: str) -> Iterator[str]:
    for each in controls.encryption(built):
        if each.key != key:
            yield _named(each.resource, each.module)


def _unlogged(built: Blueprint) -> Iterator[str]:
    for each in controls.flow_logs(built):
        if not each.enabled:
            kind = "existing " if each.network.existing else "RDMA " if each.network.profile else ""
            yield _named(f"{kind}subnets", each.network.module)


def _unprotected(built: Blueprint) -> Iterator[str]:
    for each in controls.deletion_protection(built):
        if not each.enabled:
            yield _named(each.resource, each.module)


def _named(resource: str, module: Module) -> str:
    return f"the {resource}" if resource == module.id else f"the {resource} (module {module.id})"
