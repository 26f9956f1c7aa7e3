"""slurm.conf: what slurm-gcp needs, what the fabric needs, and the spec's own `slurm.conf`.

Slurm takes a setting only once, and its controller writes some of them into cloud.conf. Those are
passed to the module as `cloud_parameters`, and the rest go into a template of our own.
"""

import re
from collections.abc import Iterator

from blueprintgen.catalog import slurm
from blueprintgen.catalog.slurm import CLOUD_NUMBERS, CLOUD_WORDS
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan.software import Scheduler
from blueprintgen.plan.targets.slurm import accounts
from blueprintgen.plan.targets.slurm.health import SETTINGS as HEALTH_SETTINGS
from blueprintgen.plan.targets.slurm.health import Health
from blueprintgen.plan.targets.slurm.partitions import PartitionModule, as_conf_value
from blueprintgen.plan.values import File
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec

# A spec may change these.
_DEFAULTS = {
    "AccountingStorageTRES": "gres/gpu",
    "AccountingStoreFlags": "job_comment",
    "AuthInfo": "cred_expire=120",
    "DebugFlags": "Power",
    "JobAcctGatherFrequency": "30",
    "JobAcctGatherType": "jobacct_gather/cgroup",
    "MaxNodeCount": "64000",
    "MessageTimeout": "60",
    "ProctrackType": "proctrack/cgroup",
    "SchedulerType": "sched/backfill",
    "SelectTypeParameters": "CR_Core_Memory",
    "SlurmctldDebug": "info",
    "SlurmdDebug": "info",
    "TaskPlugin": "task/affinity,task/cgroup",
}
_MPI_DEFAULT = {"MpiDefault": "{mpi_default}"}
# The controller's set-up scripts rely on these.
_FIXED = {
    "AccountingStorageHost": "{accounting_storage_host}",
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AuthAltTypes": "auth/jwt",
    "AuthType": "auth/{auth_key}",
    "ClusterName": "{name}",
    "CredType": "cred/{auth_key}",
    "ReturnToService": "2",
    "SelectType": "select/cons_tres",
    "SlurmUser": "slurm",
    "SlurmctldLogFile": "{slurmlog}/slurmctld.log",
    "SlurmctldPidFile": "/var/run/slurm/slurmctld.pid",
    "SlurmctldPort": "{control_host_port}",
    "SlurmdLogFile": "{slurmlog}/slurmd-%n.log",
    "SlurmdPidFile": "/var/run/slurm/slurmd.pid",
    "SlurmdPort": "6818",
    "SlurmdSpoolDir": "/var/spool/slurmd",
    "StateSaveLocation": "{state_save}",
}
_HOST_LINES = ("{slurmctld_hosts}", "{accounting_storage_backup_host}")
# A job's prolog starts the receive daemon, which takes minutes.
_LONG_PROLOG_SECONDS = 600
_LONG_PROLOG_TIMEOUTS = ("BatchStartTimeout", "PrologEpilogTimeout")
_UNKILLABLE_SECONDS = 300  # slurm-gcp's default
_NOT_WITH_CONTAIN = "NoHold"  # Without it, salloc waits for the prolog.
_CLOUD_LISTS = ("private_data", "scheduler_parameters")
_SCHEDULER_PARAMETERS = ("bf_continue", "salloc_wait_nodes", "ignore_prefer_validation")
# Settings that a spec cannot have: their names, why not, and what to do instead.
_REFUSED = (
    (
        [*_FIXED, "SlurmctldHost", "AccountingStorageBackupHost", "Include"],
        "slurm-gcp sets up the controller and its daemons by it",
        "Remove it.",
    ),
    (
        ["Prolog", "Epilog", "TaskProlog", "TaskEpilog"],
        "slurm-gcp points it at the scripts that it is given",
        "Add your script under `scripts`, with `when: prolog` or `when: epilog`.",
    ),
    (
        ["ResumeProgram", "ResumeFailProgram", "SuspendProgram", "SuspendExcNodes"],
        "slurm-gcp creates and deletes the VMs through it",
        "Remove it. A pool's `nodes` are the ones that stay on.",
    ),
    (
        [
            "GresTypes",
            "LaunchParameters",
            "SlurmctldParameters",
            "SuspendExcParts",
            "TopologyPlugin",
        ],
        "slurm-gcp writes it into cloud.conf, which would take its place",
        "Remove it.",
    ),
    (
        ["NodeName", "NodeSet", "PartitionName"],
        "slurm-gcp writes the nodes and partitions",
        "Use `pools` and `slurm.partitions`.",
    ),
)


class SlurmConf(Record):
    settings: dict[str, str]  # all that we choose, wherever it is written
    cloud_parameters: dict[str, object]
    template: File


def plan_conf(
    spec: Spec,
    scheduler: Scheduler,
    partitions: list[PartitionModule],
    health: Health,
    *,
    contain: bool,
) -> SlurmConf:
    """`contain` gives each job a step on each of its nodes, which an SSH session can join."""
    refuse_any(_faults(spec, scheduler))
    asked = {slurm.spelling("cluster", key): value for key, value in spec.slurm.conf.items()}
    settings = _DEFAULTS | accounts.settings(spec.slurm) | health.settings
    if scheduler.long_prolog:
        settings |= dict.fromkeys(_LONG_PROLOG_TIMEOUTS, str(_LONG_PROLOG_SECONDS))
        # After so long, Slurm writes that the prolog hangs, and goes on waiting for it.
        settings["MessageTimeout"] = str(slurm.LONGEST_MESSAGE_TIMEOUT)
        settings["AuthInfo"] = f"cred_expire={_LONG_PROLOG_SECONDS}"
        if "cred_expire" not in asked.get("AuthInfo", "cred_expire"):
            asked["AuthInfo"] += f",{settings['AuthInfo']}"
    settings |= asked | _lists(asked, scheduler, contain=contain)
    if slurm.preempts(settings):
        settings.setdefault("PreemptMode", "REQUEUE")  # Slurm does not start without a mode.
    unkillable = slurm.UNKILLABLE_FACTOR * (slurm.number_in(settings, "MessageTimeout") or 0)
    if _UNKILLABLE_SECONDS < unkillable < 2**16:
        settings.setdefault("UnkillableStepTimeout", str(unkillable))
    own = {
        key: _as_template_text(as_conf_value(value))
        for key, value in settings.items()
        if key not in CLOUD_NUMBERS | CLOUD_WORDS
    }
    lines = [
        *_HOST_LINES,
        *(f"{key}={value}" for key, value in (_FIXED | _MPI_DEFAULT | own).items()),
        *(_as_template_text(_parked(each)) for each in partitions if not each.nodesets),
        *map(_as_template_text, (*accounts.comments(spec.slurm), *health.comments)),
    ]
    template = File("files/slurm.conf.tpl", "slurm/slurm.conf.tpl.j2", lines)
    return SlurmConf(settings, _cloud_parameters(settings), template)


def _parked(partition: PartitionModule) -> str:
    """The Toolkit has no partition without nodes, and Slurm ends the jobs of one that is gone."""
    conf = partition.conf | {"State": "INACTIVE"}
    if partition.is_default:
        conf["Default"] = "YES"
    return " ".join([f"PartitionName={partition.name}", *(f"{k}={v}" for k, v in conf.items())])


def _as_template_text(text: str) -> str:
    """The controller fills the template in with Python's `str.format`."""
    return text.replace("{", "{{").replace("}", "}}")


def _lists(asked: dict[str, str], scheduler: Scheduler, *, contain: bool) -> dict[str, str]:
    """The spec's words are added to those that the fabric, slurm-gcp and we need."""
    keys = {name: key for key, name in CLOUD_WORDS.items()}
    needed = {keys[name]: value.split(",") for name, value in scheduler.cloud_parameters}
    needed["AccountingStorageTRES"] = [_DEFAULTS["AccountingStorageTRES"]]
    if "SchedulerParameters" in asked:
        needed["SchedulerParameters"] = [*_SCHEDULER_PARAMETERS]
    if scheduler.long_prolog:  # A batch script starts only once each node has its receive daemon.
        needed.setdefault("PrologFlags", []).append("DeferBatch")
    flags = slurm.words_in(asked.get("PrologFlags", ""))
    wants_contain = contain or scheduler.long_prolog or flags & {"contain", "x11", "runinjob"}
    if wants_contain and "nohold" not in flags:
        kept = [flag for flag in needed.get("PrologFlags", ()) if flag != _NOT_WITH_CONTAIN]
        needed["PrologFlags"] = [*kept, "Contain"]
    for key in asked.keys() & needed.keys():
        needed[key] += asked[key].split(",")
    return {key: ",".join(dict.fromkeys(words)) for key, words in needed.items()}


def _cloud_parameters(settings: dict[str, str]) -> dict[str, object]:
    words = {name: as_conf_value(settings[k]) for k, name in CLOUD_WORDS.items() if k in settings}
    return {
        **{name: text.split(",") if name in _CLOUD_LISTS else text for name, text in words.items()},
        **{name: int(settings[key]) for key, name in CLOUD_NUMBERS.items() if key in settings},
    }


def _faults(spec: Spec, scheduler: Scheduler) -> Iterator[Finding]:
    seen: dict[str, str] = {}
    switch = dict(scheduler.cloud_parameters).get("switch_type")
    for key, value in spec.slurm.conf.items():
        source, name = spec.source / "slurm" / "conf" / key, slurm.spelling("cluster", key)
        for names, why, remedy in _REFUSED:
            if key.lower() in map(str.lower, names):
                yield source.error(f"{key} cannot be set: {why}", remedy, "spec-unsupported")
        if (other := seen.setdefault(key.lower(), key)) != key:
            yield source.error(f"{other} and {key} are the same setting", "Keep one of the two.")
        if name in CLOUD_NUMBERS and not re.fullmatch("[0-9]{1,9}", value):
            yield source.error(f"{key} is {value}", "Write a whole number.")
        if name == "SwitchType" and switch not in (None, value):
            message = f"the NVLink domains need SwitchType={switch}"
            yield source.error(message, "Remove it.", "spec-unsupported")
        too_short = re.fullmatch("[0-9]{1,3}", value) and int(value) < _LONG_PROLOG_SECONDS
        if name in _LONG_PROLOG_TIMEOUTS and scheduler.long_prolog and too_short:
            message = f"with {key}={value}, a job could time out while its receive daemon starts"
            yield source.error(message, f"Use {_LONG_PROLOG_SECONDS} or more.", "spec-unsupported")
        if name in CLOUD_WORDS and " " in value:
            yield source.error(
                f"{key} is a list of words", "Put commas, and no spaces, between them."
            )


def is_generated_line(key: str, value: str) -> bool:
    """Whether a line of anyone's slurm.conf template is one that we would generate too."""
    # The Toolkit's own template for a long prolog raises MessageTimeout too, which does no good.
    is_timeout = key in (*_LONG_PROLOG_TIMEOUTS, "MessageTimeout", "AuthInfo")
    if is_timeout and value.removeprefix("cred_expire=") == str(_LONG_PROLOG_SECONDS):
        return True
    return key in _FIXED or "{" in value or (_DEFAULTS | HEALTH_SETTINGS).get(key) == value
