"""Whether an organisation policy would block what the blueprint builds.

A constraint is asked for only if the blueprint has something that it could block. The constraints
are those of docs.cloud.google.com/resource-manager/docs/organization-policy/org-policy-constraints.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from blueprintgen.blueprint import Blueprint, controls, is_known
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import StorageKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.quota import region_of_group
from blueprintgen.preflight.deployment import Deployment
from blueprintgen.preflight.results import Check, CheckError, UnknownError
from blueprintgen.preflight.services import Reply
from blueprintgen.prose import listed
from blueprintgen.records import Record

_GOOGLES_SERVICES = "under:organizations/433637338589"  # which owns the peers of private services
_MOST_NAMED = 4
_GLOBAL = "global"
_MULTI_REGIONS = {"us": "us", "europe": "eu", "asia": "asia"}  # by the start of a region's name


class PolicySubject(Record):
    """Something in the blueprint, and the values by which a list constraint may name it."""

    what: str
    values: tuple[str, ...] = ()
    certain: bool = True  # otherwise the blueprint does not settle it


class Constraint(NamedTuple):
    uses: Callable[[Blueprint], Iterator[PolicySubject]]
    # Whether one rule of the policy blocks the subject, or None if that is not known.
    blocks: Callable[[Reply, PolicySubject], bool | None]
    remedy: str


def checks(deployment: Deployment) -> Iterator[Check]:
    for name, constraint in _CONSTRAINTS.items():
        if uses := list(dict.fromkeys(constraint.uses(deployment.blueprint))):
            yield Check("org-policy", name, partial(_policy, deployment, name, uses))


def _policy(deployment: Deployment, name: str, uses: list[PolicySubject]) -> str:
    constraint = _CONSTRAINTS[name]
    blocked, uncertain = [], []
    for rule in deployment.services().policy_rules(name):
        for use in uses:
            verdict = constraint.blocks(rule, use)
            if verdict and use.certain and "condition" not in rule:
                blocked.append(use.what)
            elif verdict is not False:
                uncertain.append(use.what)
    if blocked:
        raise CheckError(f"It blocks {_some(blocked)}. {constraint.remedy}")
    if uncertain:
        raise UnknownError(f"It is in force, and may block {_some(uncertain)}.")
    return "It blocks nothing in the blueprint."


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    return listed([*names[:_MOST_NAMED], *more], "and")


def _is_enforced(rule: Reply, _: PolicySubject) -> bool:
    return bool(rule.get("enforce"))


def _is_not_allowed(rule: Reply, use: PolicySubject) -> bool | None:
    if rule.get("allowAll") or rule.get("denyAll"):
        return bool(rule.get("denyAll"))
    allowed, denied = _values(rule, "allowedValues"), _values(rule, "deniedValues")
    if denied.intersection(use.values):
        return True
    if _has_group(denied):
        return None
    if not allowed or allowed.intersection(use.values):
        return False
    if not use.values or _has_group(allowed):
        return None
    return True


def _lacks_required_logs(rule: Reply, use: PolicySubject) -> bool:
    """This constraint lists the kinds of flow logs that it accepts, and is off with none."""
    accepted = _values(rule, "allowedValues")
    return bool(accepted) and not accepted.intersection(use.values)


def _values(rule: Reply, key: str) -> set[str]:
    return {value.removeprefix("is:") for value in rule.get("values", {}).get(key, ())}


def _has_group(values: set[str]) -> bool:
    """What a folder, an organisation or a group of locations holds is not known here."""
    return any(value.startswith(("under:", "in:")) for value in values)


def _unshielded(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for each in controls.shielding(blueprint):
        if not each.secure_boot:
            yield PolicySubject(
                f"{each.group}, which has no Secure Boot", certain=each.secure_boot is False
            )


def _without_key(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for each in controls.encryption(blueprint):
        if each.service and not each.key:
            what = f"the {each.resource} of {each.module.id}"
            yield PolicySubject(what, (each.service,), certain=each.key is not None)


def _keys(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for each in controls.encryption(blueprint):
        if each.key:
            project = "/".join(each.key.split("/")[:2])
            yield PolicySubject(f"the key in {project}", (project, f"under:{project}"))


def _images(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for group in blueprint.machines:
        if group.image and group.image.project:
            project = f"projects/{group.image.project}"
            yield PolicySubject(f"the images of {project}", (project,), certain=is_known(project))


def _external_addresses(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for group in blueprint.machines:
        nics = group.nics[:1] if group.on_gke else group.nics
        if any(nic.external_ip for nic in nics):
            yield PolicySubject(f"the external addresses of {group}")


def _peerings(blueprint: Blueprint) -> Iterator[PolicySubject]:
    for each in blueprint.private_services:
        yield PolicySubject(f"the peering of {each.module.id}", (_GOOGLES_SERVICES,))
    for module in blueprint.modules_of(ModuleKind.FILESTORE):
        mode = module.value("connect_mode")
        if mode.is_unknown or mode.text == "DIRECT_PEERING":
            what = f"the direct peering of {module.id}"
            yield PolicySubject(what, (_GOOGLES_SERVICES,), certain=not mode.is_unknown)


def _subnets(blueprint: Blueprint) -> Iterator[PolicySubject]:
    """The modules sample half of the flows, which the constraint calls LIGHT."""
    for each in controls.flow_logs(blueprint):
        if not (each.network.existing or each.network.profile):
            kinds = ("LIGHT",) if each.enabled else ()
            yield PolicySubject(
                f"the subnet {each.subnet.name}", kinds, certain=each.enabled is not None
            )


def _regions(blueprint: Blueprint) -> Iterator[PolicySubject]:
    regions = [region_of_group(group) for group in blueprint.machines]
    regions += filter(None, (service.region for service in blueprint.cloud_run_services))
    for region in regions:
        yield _location(f"the region {region}", region)
    for build in blueprint.image_builds:
        chosen = build.module.value("image_storage_locations").names
        what = f"the image of {build.module.id}"
        yield from (_location(f"{what} in {name}", name) for name in chosen)
        if not chosen:  # It goes to the multi-region that is nearest to its builder.
            area = region_of_group(build.builder).partition("-")[0]
            what += ", which has no image_storage_locations and so is kept in a multi-region"
            yield _location(what, _MULTI_REGIONS.get(area, "$(a multi-region)"), multi=True)
    for store in blueprint.storage:
        if store.kind is StorageKind.DATABASE and store.module.release:  # Ours uses its region.
            yield from _secret_locations(blueprint, store.module)


def _secret_locations(blueprint: Blueprint, database: Module) -> Iterator[PolicySubject]:
    """A controller keeps the password in a secret, which is replicated as the database says."""
    replicas = database.value("user_managed_replication")
    if not any(
        database.id in each.module.wired_to("cloudsql") for each in blueprint.slurm_clusters
    ):
        return
    what = f"the secret of {database.id}"
    for replica in [replicas] if replicas.is_unknown else replicas.items:
        yield _location(f"{what} in {replica['location'].name}", replica["location"].name)
    if not replicas.names:
        what += ", which has no user_managed_replication and so is global"
        yield PolicySubject(what, (_GLOBAL,))


def _location(what: str, name: str, *, multi: bool = False) -> PolicySubject:
    if multi and not is_known(name):
        return PolicySubject(what, tuple(_MULTI_REGIONS.values()), certain=False)
    names = (name, f"in:{name}-locations", f"{name}-locations")
    return PolicySubject(what, names, certain=is_known(name))


def _is_elsewhere(rule: Reply, use: PolicySubject) -> bool | None:
    """As `_is_not_allowed`, but it knows what some groups of locations cannot hold.

    No group holds `global`, and the group of one region holds only that region and its zones.
    """
    verdict, allowed = _is_not_allowed(rule, use), _values(rule, "allowedValues")
    if verdict is not None or not allowed or not allowed.isdisjoint(use.values):
        return verdict
    groups = [value for value in allowed if value.startswith("in:")]
    is_narrow = all(re.fullmatch(r"in:[a-z]+-[a-z]+[0-9]+-locations", each) for each in groups)
    return True if is_narrow or use.values == (_GLOBAL,) else None


_EXCEPTION = "ask for an exception."
_CONSTRAINTS = {
    "compute.requireShieldedVm": Constraint(
        _unshielded, _is_enforced, f"Set security.shielded, or {_EXCEPTION}"
    ),
    "gcp.restrictNonCmekServices": Constraint(
        _without_key, _is_not_allowed, f"Set security.kms_key, or {_EXCEPTION}"
    ),
    "gcp.restrictCmekCryptoKeyProjects": Constraint(
        _keys, _is_not_allowed, f"Use a key of an allowed project, or {_EXCEPTION}"
    ),
    "compute.trustedImageProjects": Constraint(
        _images, _is_not_allowed, f"Use an image of a trusted project, or {_EXCEPTION}"
    ),
    "compute.vmExternalIpAccess": Constraint(
        _external_addresses, _is_not_allowed, f"Go through Cloud NAT and IAP, or {_EXCEPTION}"
    ),
    "compute.restrictVpcPeering": Constraint(
        _peerings, _is_not_allowed, f"Ask that it allow {_GOOGLES_SERVICES}."
    ),
    "compute.requireVpcFlowLogs": Constraint(
        _subnets, _lacks_required_logs, "Set security.flow_logs, which gives LIGHT logs."
    ),
    "gcp.resourceLocations": Constraint(
        _regions, _is_elsewhere, f"Name an allowed region for it, or {_EXCEPTION}"
    ),
}
