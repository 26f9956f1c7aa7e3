"""What no two clusters of a repository may share: a name in a project, and Terraform's state."""

from collections.abc import Iterator
from pathlib import Path

from blueprintgen.blueprint import Blueprint
from blueprintgen.findings import Finding, Position, error
from blueprintgen.records import Record
from blueprintgen.review.clusters import Place, Side
from blueprintgen.spec.lock import Lock


class Owned(Record):
    """What one cluster holds, as far as it is known."""

    name: tuple[str, str] | None = None  # the project, and the cluster's name
    states: frozenset[str] = frozenset()  # each as gs://BUCKET/PREFIX


def owned_by(built: Blueprint | None) -> Owned:
    if built is None:
        return Owned()
    project, name = built.variable("project_id"), built.variable("deployment_name")
    states = set()
    for group in built.groups:
        if group.has_state and group.backend and group.backend["type"].text == "gcs":
            bucket, given = (group.backend["configuration"][key] for key in ("bucket", "prefix"))
            prefix = name and f"{built.name}/{name}/{group.name}" if given.is_null else given.text
            if bucket.text and prefix is not None:
                states.add(f"gs://{bucket.text}/{prefix.strip('/')}")
    return Owned((project, name) if project and name else None, frozenset(states))


def owned_by_lock(lock: Lock) -> Owned:
    name, project, bucket = lock.identity.name, lock.identity.project, lock.identity.backend
    start = project and f"{project}/{lock.state_path}" if lock.state_path else f"{name}/{name}"
    states = (f"gs://{bucket}/{start}/{group}" for group in lock.identity.groups)
    return Owned(
        (project, name) if project else None, frozenset(states if bucket and start else ())
    )


def clashes(
    new: Side, old: Side | None, others: dict[Place, Owned], top: Path, *, has_changes: bool
) -> Iterator[Finding]:
    """The cluster that has just taken a name is at fault. One that shares its state is also at
    fault once it changes, as deploying it would destroy the other."""
    now, before = owned_by(new.built), owned_by(old.built if old else None)
    at = Position(str(top / new.place.source))
    states = now.states if has_changes else now.states - before.states
    for place, other in others.items():
        if place == new.place:
            continue
        if now.name and now.name == other.name != before.name:
            message = "another cluster in {} is also named {}".format(*now.name)
            remedy = f"Give this one another name. The other is {place.source}."
            yield error("name-taken", at, message, remedy)
        elif shared := states & other.states:
            message = f"{place.source} keeps its Terraform state in {min(shared)} too"
            remedy = "Give the cluster that is not deployed another name or another state bucket."
            yield error("shared-state", at, message, remedy)
