"""What a change does to each cluster."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path, PurePosixPath

from blueprintgen import impact, rules
from blueprintgen.blueprint import Blueprint, quota
from blueprintgen.findings import Finding, Position, error, refusal
from blueprintgen.generation import fleet
from blueprintgen.generation.update import Options
from blueprintgen.impact import Change
from blueprintgen.impact.files import is_local, missing_staged_files, staged_file_errors
from blueprintgen.records import Record, replace
from blueprintgen.report.diagram import mermaid
from blueprintgen.report.totals import totals
from blueprintgen.review import clusters
from blueprintgen.review.clashes import Owned, clashes, owned_by, owned_by_lock
from blueprintgen.review.clusters import Place, Side
from blueprintgen.review.git import Repository
from blueprintgen.review.untouched import read_locks, untouched
from blueprintgen.spec.lock import NAME as LOCK_NAME
from blueprintgen.spec.lock import Lock

Totals = dict[str, float | None]
Progress = Callable[[Iterable[fleet.Run], int], Iterable[fleet.Run]]


class ClusterStatus(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    UNCHANGED = "unchanged"


class QuotaChange(Record):
    metric: str
    scope: str
    old: int
    new: int


class ReviewedCluster(Record):
    name: str
    folder: Path  # from the current folder
    status: ClusterStatus
    old: Totals | None
    new: Totals | None
    findings: tuple[Finding, ...] = ()  # that the base does not have
    changes: tuple[Change, ...] = ()
    quota: tuple[QuotaChange, ...] = ()
    diagram: str = ""  # if it has changed
    project: str | None = None
    source: Path | None = None  # its spec, deployment file or blueprint
    is_uncompared: bool = False  # it has changed, and its files at the base are damaged


@cache
def exposure_rules() -> frozenset[str]:
    return frozenset(rule.id for rule in rules.all_rules() if rule.subject == "exposure")


def compare(path: Path, ref: str, progress: Progress) -> list[ReviewedCluster]:
    """In the order of their folders."""
    repository = Repository(path, ref)
    top = Path(os.path.relpath(repository.top))
    under = Path(os.path.relpath(path.resolve(), repository.top.resolve())).as_posix()
    files, touched = set(repository.new_files()), repository.touched()
    contents = clusters.contents_in(top)
    before = clusters.places(repository.old_files, under, repository.old_contents)
    after = clusters.places(files, under, contents)
    if not (before or after or os.path.lexists(path)):
        raise refusal(
            "unreadable-file", Position(str(path)), "it does not exist", "Correct the path."
        )
    everywhere = after if under == "." else [*{*after, *clusters.places(files, ".", contents)}]
    locks = read_locks(everywhere, top)
    settled = set(untouched(set(before).intersection(after), locks, touched, top))
    reviewed = [_unchanged(place, locks[place], top) for place in settled]

    after = [place for place in after if place not in settled]
    specs = [top / place.spec for place in after if place.spec and place.spec in files]
    checked = progress(fleet.generate(specs, Options(check=True)), len(specs))
    runs = {run.folder: run for run in checked}
    new = {place: clusters.read(place, top) for place in after}
    owners = {
        place: owned_by_lock(locks[place])
        if place in locks and place not in new
        else owned_by((new.get(place) or clusters.read(place, top)).built)
        for place in (sorted(everywhere, key=str) if new else ())
    }
    old_files = set(repository.old_files)
    with tempfile.TemporaryDirectory() as scratch:
        old = [clusters.read_old(p, repository, Path(scratch)) for p in before if p not in settled]
        for old_side, new_side in clusters.pairs(old, list(new.values())):
            faults = list(_faults(new_side, old_side, runs, top)) if new_side else []
            cluster = _cluster(old_side, new_side, faults, owners, top)
            if old_side and _is_uncompared(old_side, cluster, old_files, touched, Path(scratch)):
                status = ClusterStatus.CHANGED if new_side else ClusterStatus.REMOVED
                cluster = replace(cluster, status=status, is_uncompared=True)
            reviewed.append(cluster)
    return sorted(reviewed, key=lambda cluster: (cluster.folder, cluster.name))


def _unchanged(place: Place, lock: Lock, top: Path) -> ReviewedCluster:
    name, project, status = lock.identity.name, lock.identity.project, ClusterStatus.UNCHANGED
    folder, source = top / place.folder, top / place.source
    return ReviewedCluster(
        name, folder, status, lock.totals, lock.totals, project=project, source=source
    )


def _is_uncompared(
    old: Side, cluster: ReviewedCluster, old_files: set[str], touched: set[str], scratch: Path
) -> bool:
    """A spec that the base has never generated is no cluster yet."""
    place = old.place
    if old.built:
        local = (each.source for each in old.built.modules.values() if is_local(each))
        lost = any(not os.path.exists(scratch / place.folder / each) for each in local)  # noqa: PTH110
        return bool(cluster.changes) and (lost or bool(missing_staged_files(old.built)))
    generated = str(PurePosixPath(place.folder, LOCK_NAME))
    files = {place.blueprint, place.deployment, *([generated] if place.spec else ())}
    return bool(files & old_files and files & touched)


def _faults(
    new: Side, old: Side | None, runs: dict[Path, fleet.Run], top: Path
) -> Iterator[Finding]:
    """What is wrong with the files themselves. Generated ones must be right whatever the base."""
    if not new.place.spec:
        was = {(each.rule, each.message) for each in old.faults} if old else set()
        yield from (each for each in new.faults if (each.rule, each.message) not in was)
    elif run := runs.get(top / new.place.folder):
        yield from run.findings if run.is_refused else run.stale
    else:
        yield error(
            "orphaned-output",
            Position(str(top / new.place.blueprint)),
            f"it was generated, but {new.place.spec} is gone",
            "Restore the spec. To keep the blueprint by hand, delete the lock and the "
            "blueprint's first two lines.",
        )


def _cluster(
    old: Side | None, new: Side | None, faults: list[Finding], owners: dict[Place, Owned], top: Path
) -> ReviewedCluster:
    side = new or old
    assert side is not None
    before, after = old and old.built, new and new.built
    # A blueprint that cannot be read is an error, and not the removal of its cluster.
    changes = impact.compare(before, after) if after or not new else []
    if new:
        faults = [*faults, *clashes(new, old, owners, top, has_changes=bool(changes))]
    findings = tuple(dict.fromkeys((*faults, *_new_findings(before, after))))
    status = ClusterStatus.CHANGED if changes or findings else ClusterStatus.UNCHANGED
    diagram = mermaid(after) if after else ""
    return ReviewedCluster(
        side.name if after or not old else old.name,
        top / side.place.folder,
        status if old and new else ClusterStatus.ADDED if new else ClusterStatus.REMOVED,
        before and totals(before),
        after and totals(after),
        findings,
        tuple(changes),
        tuple(_quota_changes(before, after)) if changes else (),
        "" if before and mermaid(before) == diagram else diagram,
        side.identity[0],
        top / side.place.source,
    )


def _new_findings(before: Blueprint | None, after: Blueprint | None) -> list[Finding]:
    known = Counter((each.rule, each.message) for each in _findings(before))
    found = []
    for each in _findings(after):
        known[each.rule, each.message] -= 1
        if known[each.rule, each.message] < 0:
            found.append(each)
    return found


def _findings(built: Blueprint | None) -> Iterator[Finding]:
    """A change cannot approve its own exposure by ignoring the rule."""
    if built:
        yield from rules.check(built, enforce=exposure_rules())
        yield from staged_file_errors(built)


def _quota_changes(before: Blueprint | None, after: Blueprint | None) -> Iterator[QuotaChange]:
    old, new = (
        {(each.metric, each.scope): each.amount for each in quota.needed(side)} if side else {}
        for side in (before, after)
    )
    for key in old | new:
        if old.get(key, 0) != new.get(key, 0):
            yield QuotaChange(*key, old.get(key, 0), new.get(key, 0))
