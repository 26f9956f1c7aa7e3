"""The nodes' health checks, and what the README says about them and about the acceptance test.

The checks are among Slurm's prolog and epilog scripts, which running nodes fetch too.
"""

import json
import shlex
from collections.abc import Iterator

from blueprintgen.catalog import Fabric, slurm
from blueprintgen.cloud import xids
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.runners import HOME
from blueprintgen.plan.software import Scheduler
from blueprintgen.plan.targets.slurm.nodesets import live_pools
from blueprintgen.plan.values import Stage, Step
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec

# Once Slurm has a prolog or an epilog, it drains a node that runs a job before it has fetched one.
ALL_CHECKS = NewDefault("health-checks", 1, "health checks of Slurm's nodes before each job")
# Slurm runs its scripts in reverse order of their names, so these come before job-hook.sh.
_CHECK, _MAINTENANCE = "slurm/node_health.py", "slurm/maintenance.sh"
_PROGRAM = "/slurm/custom_scripts/epilog.d/node_health.py"
_PROGRAM_KEY = "HealthCheckProgram"
SETTINGS = {
    _PROGRAM_KEY: _PROGRAM,
    "HealthCheckInterval": "300",
    "HealthCheckNodeState": "IDLE,CYCLE",
}
_ANSWER_SECONDS = 15
_ACCEPTANCE_SECONDS = 7200  # what acceptance.sbatch asks for


class Health(Record):
    prolog: tuple[str, ...] = ()  # files under templates/node/
    epilog: tuple[str, ...] = ()
    settings: dict[str, str] = {}  # noqa: RUF012 (never changed); defaults for slurm.conf
    comments: tuple[str, ...] = ()  # in slurm.conf, for the checks to read


def plan_health(site: Site, scheduler: Scheduler, *, has_hook: bool) -> Health:
    spec = site.spec
    refuse_any(_faults(spec))
    if spec.slurm.health == "none":
        return Health()
    has_prolog = has_hook or site.pins.adopts(ALL_CHECKS)
    if not (has_prolog or scheduler.has_gpu_metrics):  # which came with the Toolkit's epilog
        return Health()
    repaired = _repairable(spec) if spec.slurm.health == "repair" else []
    policy = {
        "repair": [f"{spec.name}-{pool.name.replace('-', '')}" for pool in repaired],
        "seconds": _ANSWER_SECONDS,
        "xids": xids.KERNEL_MESSAGE,
    }
    return Health(
        prolog=(_CHECK,) if has_prolog else (),
        epilog=(_CHECK, _MAINTENANCE),
        settings={} if _own_program(spec) else SETTINGS,
        comments=(f"#blueprintgen-health {json.dumps(policy)}",),
    )


def _own_program(spec: Spec) -> str | None:
    names = (key for key in spec.slurm.conf if slurm.spelling("cluster", key) == _PROGRAM_KEY)
    return next(names, None)


def _can_report(pool: Pool) -> bool:
    return pool.fabric is not Fabric.NONE and pool.capacity.reserved


def _repairable(spec: Spec) -> list[Pool]:
    return [pool for pool in spec.pools.values() if _can_report(pool)]


def _faults(spec: Spec) -> Iterator[Finding]:
    source = spec.source / "slurm" / "health"
    if spec.slurm.health != "repair":
        return
    if key := _own_program(spec):
        message = f"repair needs our own {key}, which reports a host once its node is idle"
        yield source.error(message, f"Remove slurm.conf.{key}, or use drain.", "spec-unsupported")
    if not _repairable(spec) and not source.is_inherited:
        message = "Google takes reports only of reserved A3 and A4 machines that have a fabric"
        yield source.error(message, "Use drain.", "spec-unsupported")


def acceptance_steps(spec: Spec) -> Iterator[Step]:
    for pool in live_pools(spec):
        if not pool.machine:
            continue
        nodes, output = pool.nodes or min(2, pool.max_nodes), f"acceptance-{pool.name}"
        partition = spec.slurm.partition_of(pool.name)
        limit = next(each.max_seconds for each in spec.slurm.partitions if each.name == partition)
        time = f" --time={max(1, limit // 60)}" if limit and limit < _ACCEPTANCE_SECONDS else ""
        yield Step(
            f"Run the acceptance test on the pool `{pool.name}`. It names each node and rail that "
            "is faulty or slow, and then exits with status 1. The result is in "
            f"`{output}.out` and `{output}.json`.",
            (
                f"sbatch --wait --partition={shlex.quote(partition)} --nodes={nodes}{time} "
                f"--gpus-per-node={pool.machine.devices} --output={output}.out \\\n"
                f"  {HOME}/acceptance.sbatch --json {output}.json",
            ),
        )


def steps(spec: Spec, health: Health) -> Iterator[Step]:
    if not health.epilog:
        return
    yield Step(
        "**A bad node** drains, and the jobs on it keep running. On the login node, list the "
        "reasons, and repeat a node's checks. To reach a node on which you have no job, log in "
        "with your key forwarded: run `ssh-add ~/.ssh/google_compute_engine`, and add "
        "`--ssh-flag=-A` to `gcloud compute ssh`. "
        "The last command drains a node that the acceptance test has named.",
        (
            "sinfo --list-reasons --format='%N %H %E'",
            f"ssh NODE sudo {_PROGRAM}",
            "sudo scontrol update nodename=NODE state=drain reason='slow rail'",
        ),
        Stage.RECOVERY,
    )
    yield Step(
        "A reset mends most ECC errors and Xids. Once the node has no job, reset it from your own "
        "machine, and resume it from the login node. If it still has its fault, it drains again.",
        (_gcloud(spec, "reset"), "sudo scontrol update nodename=NODE state=resume"),
        Stage.RECOVERY,
    )
    if _repairable(spec):
        automatic = "The cluster does so by itself for the hardware faults that its checks find. "
        yield Step(
            "If a fault comes back, report the host, so that Google repairs or replaces it. "
            f"{automatic if spec.slurm.health == 'repair' else ''}A report stops the VM at once "
            "and erases its local SSDs, so wait until the node has no job. The controller reports "
            "each node that is drained with the reason `PERFORMANCE`, so use exactly that word, "
            "whatever the fault.",
            ("sudo scontrol update nodename=NODE state=drain reason=PERFORMANCE",),
            Stage.RECOVERY,
        )
    yield Step(
        "A day before Google's **maintenance** of a node, Slurm reserves it, and starts only jobs "
        "whose `--time` ends before then. Where Google allows it, you can have it done at once:",
        ("scontrol show reservations", _gcloud(spec, "perform-maintenance")),
    )


def _gcloud(spec: Spec, verb: str) -> str:
    place = ("--zone", spec.zone, "--project", spec.project or "PROJECT_ID")
    return shlex.join(("gcloud", "compute", "instances", verb, "NODE", *place))
