"""Warnings about a spec that no rule on its blueprint could word as well."""

from collections.abc import Iterator

from blueprintgen.findings import Finding, warning
from blueprintgen.generation.folder import DEPLOYMENTS
from blueprintgen.plan import egress
from blueprintgen.plan.existing import existing_warnings
from blueprintgen.plan.model import Plan
from blueprintgen.spec.lock import Lock


def cautions(plan: Plan, old: Lock | None) -> Iterator[Finding]:
    spec = plan.site.spec
    for blank in plan.blanks:
        remedy = f"Set {'.'.join(blank.key)}, or deploy with --vars {blank.name}=VALUE."
        message = f"{blank.name} ({blank.about}) is not set"
        yield warning("blank-variable", spec.source.of(blank.key).at, message, remedy)
    yield from _state_warnings(plan, old)
    yield from existing_warnings(spec, len(plan.site.images.builds))
    yield from (*spec.warnings, *egress.warnings(spec), *plan.workload.warnings)


def _state_warnings(plan: Plan, old: Lock | None) -> Iterator[Finding]:
    spec, is_local = plan.site.spec, not plan.site.state.bucket
    at = (spec.source / "state_bucket").at
    if is_local and (not spec.local_state or "local-state" in spec.enforce):
        message = f"the only copy of Terraform's state lies in {DEPLOYMENTS}/, which git ignores"
        remedy = "Set state_bucket to a bucket that exists, or to false if that is what you want."
        yield warning("local-state", at, message, remedy)
    if old and old.has_local_state != is_local:
        place = f"{DEPLOYMENTS}/" if old.has_local_state else "a bucket"
        message = f"a cluster that is already deployed has its state in {place}"
        remedy = (
            "If this one is, run `gcluster create` with -w, then `terraform init -migrate-state` "
            "in each group's folder, before the next deploy."
        )
        if is_local:
            remedy = (
                "If this one is, copy each group's default.tfstate from the bucket to "
                "terraform.tfstate in that group's folder, before the next deploy."
            )
        yield warning("local-state", at, message, remedy)
