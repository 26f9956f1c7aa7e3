"""Refuses the settings with which Slurm would not start, or would run no job."""

from collections.abc import Iterator, Mapping

from blueprintgen.catalog import slurm
from blueprintgen.findings import Finding, Severity, refuse_any, warning
from blueprintgen.plan.model import Site
from blueprintgen.plan.pins import NewDefault
from blueprintgen.plan.targets.slurm.conf import SlurmConf
from blueprintgen.plan.targets.slurm.partitions import PartitionModule
from blueprintgen.prose import did_you_mean
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.site import CONTROLLER
from blueprintgen.spec.source import Source

# The administrators of a live cluster may have made up for such a setting by hand.
STRICT = NewDefault("slurm-checks", 1, "the refusal of settings with which Slurm runs no job")
_CONF, _ACCOUNTS = "slurm-conf", "slurm-accounts"  # the rules that find the same in a blueprint


class Checked(Record):
    warnings: tuple[Finding, ...]
    tolerated: tuple[str, ...]  # the rules of the errors that became warnings


def check_settings(site: Site, conf: SlurmConf, partitions: list[PartitionModule]) -> Checked:
    spec = site.spec
    found = [*_findings("cluster", conf.settings, spec.slurm.conf, spec.source / "slurm")]
    for given, partition in zip(spec.slurm.partitions, partitions, strict=True):
        settings = {slurm.spelling("partition", key): value for key, value in given.conf.items()}
        found += _findings("partition", settings, given.conf, given.source)
        found += _unknown_qos(spec, partition.name, settings, given.conf, given.source)
    found += [*_account_faults(spec, conf.settings), *_no_hold(spec, conf.settings)]
    found = [each for each in found if each.rule not in set(spec.ignore) - set(spec.enforce)]
    errors = [each for each in found if each.severity is Severity.ERROR]
    if errors and site.pins.adopts(STRICT):
        refuse_any(errors)
    warnings = tuple(each._replace(severity=Severity.WARNING) for each in found)
    return Checked(warnings, tuple(sorted({each.rule for each in errors})))


def _place(section: slurm.Section, given: Mapping[str, str], source: Source, *keys: str) -> Source:
    """Of the first of these settings that the spec has."""
    written = {slurm.spelling(section, key): key for key in given}
    return next((source / "conf" / written[key] for key in keys if key in written), source)


def _findings(
    section: slurm.Section, settings: Mapping[str, str], given: Mapping[str, str], source: Source
) -> Iterator[Finding]:
    for fault in slurm.faults(section, settings):
        place = _place(section, given, source, *fault.keys)
        if fault.is_fatal:
            yield place.error(fault.message, fault.remedy, _CONF)
        else:
            yield warning("spec-value", place.key_at, fault.message, fault.remedy)


def _has_own_accounts(spec: Spec) -> bool:
    return any("sacctmgr" in each.text for each in spec.scripts if each.runs_on(CONTROLLER))


def _unknown_qos(
    spec: Spec, name: str, settings: Mapping[str, str], given: Mapping[str, str], source: Source
) -> Iterator[Finding]:
    known = [qos.name for qos in spec.slurm.qos]
    for key, qos in slurm.named_qos(settings):
        if qos not in known and not _has_own_accounts(spec):
            message = f"slurmctld does not start, as nothing creates the QOS {qos} of {name}"
            remedy = did_you_mean(qos, known, f"Add it: `slurm: {{qos: {{{qos}: {{}}}}}}`.")
            yield _place("partition", given, source, key).error(message, remedy, _ACCOUNTS)


def _account_faults(spec: Spec, settings: Mapping[str, str]) -> Iterator[Finding]:
    source, enforce = spec.source / "slurm", "AccountingStorageEnforce"
    has_users = any(account.users for account in spec.slurm.accounts)
    if slurm.needs_associations(settings) and not has_users and not _has_own_accounts(spec):
        place = _place("cluster", spec.slurm.conf, source, enforce)
        yield (source / "accounts" if spec.slurm.accounts else place).error(
            f"with {enforce}={settings[enforce]} and no user in any account, "
            "Slurm rejects every job",
            "List the users under `slurm.accounts.NAME.users`. If you add them with sacctmgr "
            f"yourself, put {_ACCOUNTS} under `ignore`.",
            _ACCOUNTS,
        )
    enforced = slurm.words_in(settings.get(enforce, "")) & {"limits", "safe", "all", "2"}
    for qos in spec.slurm.qos:
        if (qos.max_seconds or qos.max_gpus_per_user is not None) and not enforced:
            message = f"Slurm enforces the limits of {qos.name} only on the users of accounts"
            remedy = f"Add `slurm.accounts`, and leave {enforce} to its default."
            yield (source / "qos" / qos.name).error(message, remedy, _ACCOUNTS)
        if qos.preemptible and settings.get("PreemptType") != "preempt/qos":
            message = f"{qos.name} is preemptible, but PreemptType does not go by QOS"
            place = _place("cluster", spec.slurm.conf, source, "PreemptType")
            yield place.error(message, "Remove PreemptType: Slurm takes only one.", _CONF)


def _no_hold(spec: Spec, settings: Mapping[str, str]) -> Iterator[Finding]:
    source = spec.source / "slurm"
    place = _place("cluster", spec.slurm.conf, source, "PrologFlags")
    flags = slurm.words_in(settings.get("PrologFlags", ""))
    if place is not source and "nohold" in flags and "contain" not in flags:
        message = "with NoHold, users cannot use SSH to reach the nodes of their own jobs"
        yield warning("spec-value", place.at, message, "Remove NoHold.")
