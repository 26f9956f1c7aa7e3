"""Teams: a namespace each, with its members, its storage and its share of every pool."""

from collections.abc import Iterator

from blueprintgen.findings import Finding, warning
from blueprintgen.plan.targets.gke.claims import VolumeClaim
from blueprintgen.plan.values import Variable
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec
from blueprintgen.spec.model.gke import Team

# Where a node has the drivers, plugins and devices that the fabrics' pods mount.
_FABRIC_PATHS = ["/home/kubernetes/bin", "/dev/aperture_devices", "/sys", "/proc/sys", "/run/tcpx"]


class Namespace(Record):
    name: str
    subjects: list[dict[str, str]]  # of its role bindings
    claims: list[VolumeClaim]


class Limits(Record):
    """What the admission policy lets a team's pods do on their nodes."""

    host_paths: list[str]
    allows_privileged_jobs: bool


def plan_namespaces(spec: Spec, claims: list[VolumeClaim]) -> list[Namespace]:
    return [
        Namespace(
            name=team.name,
            subjects=[*map(_subject, team.members)],
            claims=[claim for claim in claims if claim.namespace == team.name],
        )
        for team in spec.gke.teams
    ]


def plan_limits(spec: Spec) -> Limits | None:
    """IAM guards a bucket. A file system lets in whoever can mount it, as a privileged pod can."""
    systems = [s for s in spec.storage.values() if not s.is_bucket]
    shared = all(team.may_write(store) for team in spec.gke.teams for store in systems)
    return Limits(_FABRIC_PATHS, allows_privileged_jobs=shared) if spec.gke.teams else None


def security_group_variable(spec: Spec) -> Variable | None:
    """GKE knows a group only as a member of this one, which only the user can name."""
    members = (member for team in spec.gke.teams for member in team.members)
    is_overridden = any(each.key == "authenticator_security_group" for each in spec.overrides)
    if spec.gke.security_group or is_overridden or not any(m.startswith("group:") for m in members):
        return None
    about = "the group gke-security-groups@DOMAIN, which holds the teams' groups"
    return Variable("security_group", None, about, ("gke", "security_group"))


def share_warnings(spec: Spec) -> Iterator[Finding]:
    pools = [pool for pool in spec.pools.values() if pool.machine] or spec.pools.values()
    shares = [shares_of(spec, pool) for pool in pools if spec.gke.teams and pool.max_nodes]
    for team in spec.gke.teams:
        if shares and not any(each[team.name] for each in shares):
            message = (
                f"the team {team.name} gets no quota, as a share never splits a node, a slice or "
                "an NVLink domain: it can only borrow, and may be preempted at any time"
            )
            remedy = "Raise its share, or make a pool larger."
            at = (spec.source / "gke" / "teams" / team.name).at
            yield warning("spec-unsupported", at, message, remedy)


def first_team(spec: Spec) -> Team | None:
    """The team with the largest share, in whose namespace the smoke jobs run."""
    return max(spec.gke.teams, key=lambda team: team.share, default=None)


def shares_of(spec: Spec, pool: Pool) -> dict[str, int]:
    """Each team's nodes. Slices and NVLink domains are dealt out whole, one after another.

    This is Sainte-Laguë's method, under which a pool that grows takes nothing from any team.
    """
    if pool.slices:
        unit = pool.slices.nodes_each
    else:
        unit = (pool.machine and pool.machine.domain_nodes) or 1
    nodes = {team.name: 0 for team in spec.gke.teams}
    for first in range(0, pool.max_nodes, unit):
        team = max(spec.gke.teams, key=lambda team: team.share / (2 * nodes[team.name] + unit))
        nodes[team.name] += min(unit, pool.max_nodes - first)
    return nodes


def _subject(member: str) -> dict[str, str]:
    kind, _, name = member.partition(":")
    return {
        "apiGroup": "rbac.authorization.k8s.io",
        "kind": "Group" if kind == "group" else "User",
        "name": name,
    }
