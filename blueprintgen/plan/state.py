"""Where Terraform keeps a cluster's state."""

from blueprintgen.plan.values import PROJECT, Expression, Variable
from blueprintgen.records import Record
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Spec

_BLANK_BUCKET = Variable("state_bucket", None, "a bucket for Terraform's state", ("state_bucket",))


class State(Record):
    bucket: str | None = None  # None for local state
    # Between the project and the group, in the bucket. None leaves the prefix to gcluster.
    path: str | None = None
    blank: Variable | None = None

    def backend(self, group: str) -> dict[str, object] | None:
        """A group's own backend. A prefix in the defaults would serve every group alike."""
        if not self.path:
            return None
        prefix = Expression(f"{PROJECT}/{self.path}/{group}")
        return {"type": "gcs", "configuration": {"bucket": self.bucket, "prefix": prefix}}


def plan_state(spec: Spec, lock: Lock | None) -> State:
    """A stored cluster keeps its state where it is. Under another name or project it is another
    cluster, often a copy of the folder, which must never open the first one's state."""
    if spec.local_state:
        return State()
    path: str | None = f"{spec.zone}/{spec.name}"
    if lock and lock.identity.name == spec.name and lock.identity.project in (None, spec.project):
        if lock.has_local_state and not spec.state_bucket:
            return State()
        if not lock.has_local_state and (lock.state_path or spec.state_bucket):
            path = lock.state_path
    if spec.state_bucket:
        return State(spec.state_bucket, path)
    return State(_BLANK_BUCKET.ref, path, _BLANK_BUCKET)
