"""Why a review fails."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from blueprintgen.findings import Position, Severity, refusal
from blueprintgen.impact import Impact
from blueprintgen.prose import brief, counted, listed
from blueprintgen.records import Record, replace
from blueprintgen.review.comparison import ClusterStatus, ReviewedCluster, exposure_rules

# What one change of each impact does, and what several do.
_DOES = {
    Impact.IN_PLACE: ("is made in place", "are made in place"),
    Impact.RESTART: ("needs a restart", "need a restart"),
    Impact.REBUILD_IMAGE: ("needs a new image", "need a new image"),
    Impact.UNKNOWN: ("has an unknown impact", "have an unknown impact"),
    Impact.REPLACE: ("deletes or replaces a resource", "delete or replace resources"),
    Impact.DESTROY: ("destroys data", "destroy data"),
}


class Reason(Record):
    label: str  # for `fails_for` in JSON
    clause: str  # for people, to follow "because"


class Verdict(Record):
    cluster: ReviewedCluster
    errors: tuple[Reason, ...]  # that must be mended
    risks: tuple[Reason, ...]  # that `--accept` lifts
    is_accepted: bool
    accept_as: str  # the word for `--accept` that names this cluster alone

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Empty if it passes."""
        return self.errors if self.is_accepted else self.errors + self.risks


def because(reasons: Iterable[Reason]) -> str:
    return f"because {listed((each.clause for each in reasons), 'and')}"


def verdicts_on(
    clusters: Sequence[ReviewedCluster], fail_on: Impact, accepted: Iterable[str]
) -> tuple[list[Verdict], list[str]]:
    """Also the words in `accepted` that name no cluster."""
    differing = [each for each in clusters if each.status is not ClusterStatus.UNCHANGED]
    occupied = {each.folder for each in clusters if each.status is not ClusterStatus.REMOVED}

    def covered(word: str, among: Sequence[ReviewedCluster] = differing) -> list[ReviewedCluster]:
        path = Path(os.path.relpath(word or "?"))
        return [each for each in among if word in _names(each) or path in _paths(each, occupied)]

    def own_name(cluster: ReviewedCluster) -> str:
        name, *more = _names(cluster)
        words = (name, *(path.as_posix() for path in _paths(cluster, occupied)), *more)
        return next((word for word in words if covered(word) == [cluster]), name)

    approved, idle = [], []
    for word in dict.fromkeys(accepted):
        if len(found := covered(word)) > 1:
            message = f"--accept {word} would cover {len(found)} clusters"
            remedy = f"Accept each by itself, as {brief(map(own_name, found))}."
            raise refusal("needs-approval", Position("--accept"), message, remedy)
        approved += found
        if not covered(word, clusters):
            idle.append(word)
    verdicts = (_verdict(each, fail_on, is_accepted=each in approved) for each in clusters)
    return [replace(v, accept_as=own_name(v.cluster)) if v.risks else v for v in verdicts], idle


def _names(cluster: ReviewedCluster) -> list[str]:
    return [cluster.name, *([f"{cluster.project}/{cluster.name}"] if cluster.project else [])]


def _paths(cluster: ReviewedCluster, occupied: set[Path]) -> list[Path]:
    """A path names the cluster that is there now, and never the one that was there before."""
    if cluster.status is ClusterStatus.REMOVED and cluster.folder in occupied:
        return []
    return [path for path in (cluster.folder, cluster.source) if path]


def _verdict(cluster: ReviewedCluster, fail_on: Impact, *, is_accepted: bool) -> Verdict:
    findings = cluster.findings
    errors = dict.fromkeys(each.rule for each in findings if each.severity is Severity.ERROR)
    warned = dict.fromkeys(each.rule for each in findings if each.rule not in errors)
    risks = [
        Reason(f"newly exposed: {rule}", f"it has the new security warning {rule}")
        for rule in warned
        if rule in exposure_rules()
    ]
    for level in reversed(Impact):
        count = sum(change.impact is level for change in cluster.changes)
        if count and level.rank >= fail_on.rank:
            changes = counted(count, "change")
            risks.append(Reason(f"{level}: {changes}", f"{changes} {_DOES[level][count > 1]}"))
    if cluster.is_uncompared:
        why = "its files at the base are missing or unreadable"
        risks.append(Reason(f"not compared: {why}", why))
    reasons = tuple(Reason(f"error: {rule}", f"it has the error {rule}") for rule in errors)
    return Verdict(cluster, reasons, tuple(risks), is_accepted, cluster.name)
