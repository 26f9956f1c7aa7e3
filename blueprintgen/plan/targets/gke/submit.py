"""`gcluster job submit`, as it must be called for a pool."""

import json
import shlex
from collections.abc import Iterator

from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import scheduling
from blueprintgen.plan.targets.gke.mirror import mirrored
from blueprintgen.plan.targets.gke.node_pools import parts_of
from blueprintgen.plan.targets.gke.smoke import SHELL_IMAGE, SmokeJob, stores_of
from blueprintgen.plan.targets.gke.teams import first_team
from blueprintgen.spec.model import Pool, Spec

_LIST_GPUS = "LD_LIBRARY_PATH=/usr/local/nvidia/lib64 /usr/local/nvidia/bin/nvidia-smi -L"
_COUNT_TPUS = 'python3 -c "import jax; print(jax.device_count())"'
_POD_ANNOTATIONS = "/spec/replicatedJobs/0/template/spec/template/metadata/annotations"


def can_submit(spec: Spec, pool: Pool) -> bool:
    """gcluster would install a missing Kueue or JobSet, and knows only node pools that exist."""
    has_node_pool = pool.max_nodes > 0 and not scheduling.is_auto_provisioned(spec, pool)
    return spec.gke.kueue and spec.gke.jobset and has_node_pool


def submit_words(spec: Spec, pool: Pool) -> list[str]:
    """The command as far as the cluster and the pool decide it."""
    words = ["gcluster", "job", "submit", "--project", spec.project or "PROJECT_ID"]
    words += ["--location", spec.region, "--cluster", spec.name]
    words += ["--queue", scheduling.queue_of(spec, pool), "--compute-type", pool.machine_type]
    if pool.slices:
        return [*words, "--topology", pool.slices.topology]
    # gcluster keeps a job to one node pool.
    nodes = min([2, *(part.most for part in parts_of(spec, pool)[:1])])
    return [*words, "--num-nodes", str(nodes)]


def commands(site: Site, pool: Pool, smoke: SmokeJob | None) -> tuple[str, ...]:
    """Shell commands that run a first job on the pool, with the storage mounted."""
    spec, name, team = site.spec, f"try-{pool.name}", first_team(site.spec)
    words = submit_words(spec, pool)
    if smoke and smoke.slices > 1:
        words += ["--num-slices", str(smoke.slices)]
    work = "nproc" if not pool.machine else _COUNT_TPUS if pool.slices else _LIST_GPUS
    lines = [
        shlex.join(words[:9]),
        shlex.join([*words[9:], "--name", name]),
        shlex.join(["--image", smoke.image if smoke else mirrored(spec, SHELL_IMAGE)]),
        shlex.join(["--command", work]),
        *mounts(site),
    ]
    if not team:
        return (" \\\n  ".join(lines),)
    file, apply = f"{name}.yaml", f"kubectl apply --namespace {team.name} --filename"
    write = " \\\n  ".join([*lines, f"--dry-run-out {file}"])
    if not any(volume.store.name in team.storage for volume in site.storage.buckets):
        return write, f"{apply} {file}"
    patch = f"kubectl patch --local --filename {file} --type json --output yaml"
    return write, f"{patch} \\\n  --patch {shlex.quote(_fuse_patch(pool))} |\n  {apply} -"


def mounts(site: Site) -> Iterator[str]:
    """gcluster annotates a pod for Cloud Storage FUSE only if a bucket is given by its URL.

    A team must still mount its claim, as only that gives a pod with hostNetwork its identity.
    """
    spec, team = site.spec, first_team(site.spec)
    separator = ";" if spec.toolkit.since("v1.99.0") else ":"
    buckets = {volume.store.name for volume in site.storage.buckets}
    for store in stores_of(spec):
        writes = team.may_write(store) if team else not store.read_only
        rest = separator.join(["", store.mount, "rw" if writes else "ro"])
        if store.name in buckets and not team:
            bucket = f"kubectl get pv {store.name} --output jsonpath={{.spec.csi.volumeHandle}}"
            yield f'--mount "gs://$({bucket})"{shlex.quote(rest)}'
        else:
            yield f"--mount {shlex.quote(store.name + rest)}"


def _fuse_patch(pool: Pool) -> str:
    """Of gcluster's pods, only a TPU's has annotations already."""
    step: dict[str, object] = {"path": _POD_ANNOTATIONS, "value": {"gke-gcsfuse/volumes": "true"}}
    if pool.slices:
        step = {"path": f"{_POD_ANNOTATIONS}/gke-gcsfuse~1volumes", "value": "true"}
    return json.dumps([{"op": "add", **step}])
