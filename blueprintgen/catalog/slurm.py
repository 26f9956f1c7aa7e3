"""Which settings Slurm takes in slurm.conf. Both a spec and anyone's blueprint are held to this."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from blueprintgen import yamlfile
from blueprintgen.prose import did_you_mean, listed
from blueprintgen.records import Record
from blueprintgen.resources import PRESETS

Section = Literal["cluster", "partition"]

DEFAULT_QOS = "normal"  # the only one in a new database
LONGEST_MESSAGE_TIMEOUT = 100
UNKILLABLE_FACTOR = 5  # UnkillableStepTimeout is at least so many times MessageTimeout
# The settings that slurm-gcp writes into cloud.conf, with their names in `cloud_parameters`.
CLOUD_NUMBERS = {
    "ResumeRate": "resume_rate",
    "ResumeTimeout": "resume_timeout",
    "SlurmdTimeout": "slurmd_timeout",
    "SuspendRate": "suspend_rate",
    "SuspendTimeout": "suspend_timeout",
    "TreeWidth": "tree_width",
    "UnkillableStepTimeout": "unkillable_step_timeout",
}
CLOUD_WORDS = {
    "PrivateData": "private_data",
    "PrologFlags": "prolog_flags",
    "SchedulerParameters": "scheduler_parameters",
    "SwitchType": "switch_type",
    "TopologyParam": "topology_param",
}
_QOS_SETTINGS = ("QOS", "AllowQos", "DenyQos")
_BITS = {"uint16": 16, "uint32": 32, "uint64": 64}
_NO_LIMIT = "INFINITE|UNLIMITED"
# By kind of value: its pattern, and that in words.
_FORMATS = {
    "boolean": ("yes|no|true|false|up|down|1|0", "YES or NO"),
    "time": (
        rf"-1|{_NO_LIMIT}|([0-9]+-)?[0-9]+(:[0-9]+){{0,2}}|[0-9]+-",
        "minutes, HOURS:MINUTES:SECONDS, DAYS-HOURS or UNLIMITED",
    ),
    "sharing": ("NO|EXCLUSIVE|(YES|FORCE)(:[0-9]+)?", "NO, EXCLUSIVE, YES, FORCE or FORCE:COUNT"),
}
_WAYS_TO_PREEMPT = {"off", "cluster", "cancel", "requeue", "suspend", "on"}


class Setting(Record):
    name: str
    kind: str  # a heading in presets/slurm-settings.yaml
    words: tuple[str, ...] = ()


class Fault(Record):
    keys: tuple[str, ...]  # the settings that cause it, as `spelling` gives them
    message: str
    remedy: str
    is_fatal: bool = True  # else Slurm starts, or a newer Slurm may


@cache
def known_settings(section: Section) -> dict[str, Setting]:
    """By their names in lower case, as Slurm reads a name in any letter case."""
    kinds = yamlfile.load(PRESETS / "slurm-settings.yaml")[section]
    return {
        name.lower(): Setting(name, kind, tuple(names[name]) if isinstance(names, dict) else ())
        for kind, names in kinds.items()
        for name in names
    }


def spelling(section: Section, key: str) -> str:
    setting = known_settings(section).get(key.lower())
    return setting.name if setting else key


def words_in(value: str) -> set[str]:
    return set(value.lower().split(",")) - {""}


def faults(section: Section, settings: Mapping[str, str]) -> list[Fault]:
    """The names must be as `spelling` gives them. Combinations are checked once values are good."""
    found = [fault for pair in settings.items() for fault in _value_faults(section, *pair)]
    bad = {key for fault in found for key in fault.keys}
    combined = [*_preempt_mode_faults(settings)]
    if section == "cluster":
        combined += [*_preemption_faults(settings), *_prolog_faults(settings)]
        combined += [*_resource_faults(settings), *_number_faults(settings)]
    return [*found, *(fault for fault in combined if bad.isdisjoint(fault.keys))]


def needs_associations(settings: Mapping[str, str]) -> bool:
    """Whether Slurm rejects the jobs of a user who is in no account."""
    return bool(words_in(settings.get("AccountingStorageEnforce", "")) - {"nojobs", "nosteps"})


def named_qos(partition: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each QOS that must exist before slurmctld starts, after the setting that names it."""
    for key in _QOS_SETTINGS:
        for name in sorted(words_in(partition.get(key, "")) - {DEFAULT_QOS}):
            if (key, name) != ("AllowQos", "all"):
                yield key, name


def preempts(settings: Mapping[str, str]) -> bool:
    return settings.get("PreemptType", "preempt/none") != "preempt/none"


def number_in(settings: Mapping[str, str], key: str) -> int | None:
    value = settings.get(key, "")
    return int(value) if re.fullmatch("[0-9]{1,20}", value) else None


def _value_faults(section: Section, key: str, value: str) -> Iterator[Fault]:
    known = known_settings(section)
    setting = known.get(key.lower())
    if not setting:
        message = f"Slurm 25.11 has no {section} setting {key}, and stops at one that it lacks"
        names = [each.name for each in known.values()]
        remedy = did_you_mean(key, names, "Check that your Slurm has it.")
        yield Fault((key,), message, remedy, is_fatal=False)
    elif setting.kind == "removed":
        yield Fault((key,), f"Slurm no longer has {key}, and stops at it", "Remove it.")
    elif remedy := _remedy_for(setting, value):
        yield Fault((key,), f"Slurm does not start with {key}={value}", remedy)


def _remedy_for(setting: Setting, value: str) -> str:
    """Empty for a good value."""
    if bits := _BITS.get(setting.kind):
        number = number_in({setting.name: value}, setting.name)
        if number is None and re.fullmatch(f"{_NO_LIMIT}|0x[0-9a-f]+", value, re.IGNORECASE):
            return ""
        if number is None:
            return "Write a whole number."
        return "" if number < 2**bits else f"Use at most {2**bits - 1}."
    if setting.kind in _FORMATS:
        pattern, expected = _FORMATS[setting.kind]
        return "" if re.fullmatch(pattern, value, re.IGNORECASE) else f"Write {expected}."
    if setting.words:
        # A plugin is found by the name of its file, so its letter case counts.
        fold = str if "/" in setting.words[0] else str.lower
        given = filter(None, value.split(",")) if setting.kind == "any_of" else [value]
        for word in given:
            if fold(word) not in map(fold, setting.words):
                return did_you_mean(word, setting.words)
    return ""


def _preempt_mode_faults(settings: Mapping[str, str]) -> Iterator[Fault]:
    modes = words_in(settings.get("PreemptMode", ""))
    if len(modes & _WAYS_TO_PREEMPT) > 1 or ("gang" in modes and modes & {"within", "priority"}):
        message = f"Slurm cannot combine the modes of PreemptMode={settings['PreemptMode']}"
        yield Fault(("PreemptMode",), message, "Keep one, such as REQUEUE.")


def _preemption_faults(settings: Mapping[str, str]) -> Iterator[Fault]:
    modes = words_in(settings.get("PreemptMode", ""))
    idle = {"off", "cluster", "gang", *(("within", "priority") if preempts(settings) else ())}
    if bool(modes - idle) != preempts(settings):
        yield Fault(
            ("PreemptMode", "PreemptType"),
            "Slurm does not start unless PreemptType and PreemptMode are both on, or both off",
            "Set a type such as preempt/qos with a mode such as REQUEUE, or remove both.",
        )
    elif modes in ({"suspend"}, {"on"}):
        message = "Slurm does not start when it is to suspend jobs and nothing resumes them"
        yield Fault(("PreemptMode",), message, "Write SUSPEND,GANG.")


def _prolog_faults(settings: Mapping[str, str]) -> Iterator[Fault]:
    flags, keys = words_in(settings.get("PrologFlags", "")), ("PrologFlags",)
    containing = [each for each in ("Contain", "X11", "RunInJob") if each.lower() in flags]
    if "nohold" in flags and containing:
        message = f"Slurm does not start with NoHold and {listed(containing, 'and')} in PrologFlags"
        yield Fault(keys, message, "Remove NoHold.")
    if {"serial", "runinjob"} <= flags:
        message = "Slurm cannot combine Serial and RunInJob in PrologFlags"
        yield Fault(keys, message, "Keep one of the two.", is_fatal=False)
    if "x11" in flags and settings.get("ProctrackType") == "proctrack/linuxproc":
        message = "Slurm does not start with PrologFlags=X11 and proctrack/linuxproc"
        yield Fault((*keys, "ProctrackType"), message, "Use proctrack/cgroup.")
    for key in ("NamespaceType", "JobContainerType"):
        if not containing and not settings.get(key, "/none").endswith("/none"):
            message = f"Slurm does not start with a {key} unless PrologFlags has Contain"
            yield Fault((key, *keys), message, "Add Contain to PrologFlags.")


def _resource_faults(settings: Mapping[str, str]) -> Iterator[Fault]:
    known = "billing|cpu|energy|mem|node|pages|vmem|(bb|fs|gres|ic|license)/.+"
    for name in sorted(words_in(settings.get("AccountingStorageTRES", ""))):
        if not re.fullmatch(known, name):
            message = f"Slurm does not start when it is to track {name}, which is no resource"
            yield Fault(("AccountingStorageTRES",), message, "Write it like gres/gpu.")
    if (
        re.fullmatch("[-:0]+", settings.get("PriorityDecayHalfLife", ""))
        and "PriorityUsageResetPeriod" not in settings
    ):
        message = "Slurm does not start when usage neither decays nor is reset"
        yield Fault(("PriorityDecayHalfLife",), message, "Set PriorityUsageResetPeriod too.")


def _number_faults(settings: Mapping[str, str]) -> Iterator[Fault]:
    for key in ("FirstJobId", "MaxJobCount", "MaxStepCount"):
        if number_in(settings, key) == 0:
            yield Fault((key,), f"Slurm does not start with {key}=0", "Use 1 or more.")
    if "SlurmSchedLogFile" not in settings and number_in(settings, "SlurmSchedLogLevel"):
        message = "Slurm does not start with a SlurmSchedLogLevel and no file for that log"
        yield Fault(("SlurmSchedLogLevel",), message, "Set SlurmSchedLogFile too.")
    seconds = number_in(settings, "MessageTimeout") or 0
    unkillable = number_in(settings, "UnkillableStepTimeout")
    if seconds > LONGEST_MESSAGE_TIMEOUT:
        message = f"with MessageTimeout={seconds}, Slurm is slow to notice a failed machine"
        remedy = f"Use {LONGEST_MESSAGE_TIMEOUT} or less. A slow prolog does not need more."
        yield Fault(("MessageTimeout",), message, remedy, is_fatal=False)
    elif unkillable is not None and unkillable < UNKILLABLE_FACTOR * seconds:
        yield Fault(
            ("UnkillableStepTimeout", "MessageTimeout"),
            f"with UnkillableStepTimeout={unkillable}, Slurm may drain nodes that are only slow",
            f"Use {UNKILLABLE_FACTOR * seconds} or more, which is {UNKILLABLE_FACTOR} times "
            "MessageTimeout.",
            is_fatal=False,
        )
