"""`packages` and `scripts`: a site's own software."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.catalog.targets import TargetId
from blueprintgen.findings import InputError
from blueprintgen.prose import did_you_mean
from blueprintgen.records import Record
from blueprintgen.spec.source import Source

LOGIN, CONTROLLER = "login", "controller"


class When(StrEnum):
    BUILD = "build"
    BOOT = "boot"
    PROLOG = "prolog"
    EPILOG = "epilog"

    @property
    def is_job_hook(self) -> bool:
        return self in (When.PROLOG, When.EPILOG)


class SiteScript(Record):
    name: str
    when: When
    only: tuple[str, ...] | None  # pools, `login` and `controller`; None for every machine
    is_playbook: bool
    text: str

    @property
    def filename(self) -> str:
        return f"{self.name}.{'yml' if self.is_playbook else 'sh'}"

    @property
    def path(self) -> str:
        """In the output's files/."""
        return f"site/{self.filename}"

    def runs_on(self, machine: str) -> bool:
        if self.when.is_job_hook and machine in (LOGIN, CONTROLLER):
            return False
        return self.only is None or machine in self.only


def resolve_script(
    name: str, data: dict[str, Any], pools: Collection[str], target: TargetId, source: Source
) -> SiteScript | None:
    """None for an inherited script that this cluster has no use for."""
    when = When(data["when"])
    if when.is_job_hook and target != TargetId.SLURM:
        if source.is_inherited:
            return None
        message = f"only Slurm runs a script as a job's {when}"
        raise (source / "when").refusal(message, "Use build or boot.", "spec-unsupported")
    has_control = target == TargetId.SLURM and not when.is_job_hook
    machines = [*pools, *((LOGIN, CONTROLLER) if has_control else ())]
    for index, machine in enumerate(data.get("only", ())):
        if machine not in machines and not (source / "only").is_inherited:
            message = f"no machine that could run this {when} script is called {machine}"
            raise (source / "only" / index).refusal(message, did_you_mean(machine, machines))
    only = tuple(data["only"]) if "only" in data else None
    if only is not None and not set(only) & set(machines):
        return None
    path = Path(data["file"])
    is_playbook = path.suffix.lower() in (".yml", ".yaml")
    text = read_text(path, source / "file")
    if is_playbook and not isinstance(
        yamlfile.parse(text.encode(), str(path)).root, yamlfile.Sequence
    ):
        remedy = "A playbook is a list of plays, each of which starts with `- hosts: all`."
        raise (source / "file").refusal(f"{path} is not an Ansible playbook", remedy)
    return SiteScript(name, when, only, is_playbook, text)


def read_text(path: Path, source: Source) -> str:
    """A file that a spec names. A byte order mark and CRLF are dropped, as Linux takes neither."""
    try:
        text = yamlfile.read_bytes(path).decode("utf-8-sig")
    except InputError as refused:
        remedy = "Give a path relative to the file that holds it."
        message = f"{path}: {refused.findings[0].message}"
        raise source.refusal(message, remedy, "unreadable-file") from None
    except UnicodeDecodeError:
        raise source.refusal(
            f"{path} is not UTF-8 text", "Save it as UTF-8.", "text-encoding"
        ) from None
    if "\0" in text:
        raise source.refusal(f"{path} is not UTF-8 text", "Save it as UTF-8.", "text-encoding")
    if "\r" in text and "\n" not in text:
        message = f"{path} ends its lines with CR alone, so Linux takes it for one line"
        raise source.refusal(message, "Save it with LF line endings.", "text-encoding")
    if not text.strip():
        raise source.refusal(f"{path} is empty", "Fill it in, or remove it from the spec.")
    return text.replace("\r\n", "\n")
