"""What keys are made of: limits, kinds of value, and formats of text."""

from collections.abc import Iterable
from typing import Any

from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import names
from blueprintgen.records import Record, asdict, replace

FORMAT = 1
MOST_NODES = 65_000  # the largest cluster that GKE supports
MOST_ENTRIES = 64  # pools, or file systems
BLANK = "FILL_IN"  # in place of an address or a name that is given at deployment
CIDR = r"[0-9]{1,3}(\.[0-9]{1,3}){3}(/[0-9]{1,2})?"

KeySchema = dict[str, Any]


class About(Record):
    help: str
    pattern: str | None = None
    expects: str | None = None  # the pattern in words
    any_case: bool = False
    only: tuple[TargetId, ...] = ()  # the targets that support the key; empty for all
    why_only: str = ""
    toolkit: bool = False  # written in the Toolkit's language, and passed on as it is
    or_false: bool = False  # `false` may stand in place of the value
    default: object = None  # None where it depends on the rest of the spec

    def suits(self, target: str) -> bool:
        return not self.only or target in self.only


class TextFormat(Record):
    pattern: str
    expects: str
    any_case: bool = False


def typed(kind: str, summary: str, default: object = None, **rules: Any) -> KeySchema:
    if default is not None:
        summary += f" Default: {str(default).lower() if isinstance(default, bool) else default}."
    return {"type": kind, "meta": About(summary, default=default), **rules}


def defaults_of(rule: KeySchema) -> dict[str, Any]:
    """The fixed defaults of a section, or of each entry of a map."""
    keys = rule.get("valuesrules", rule)["schema"]
    return {
        name: key["meta"].default for name, key in keys.items() if key["meta"].default is not None
    }


def described(rule: KeySchema, **changes: Any) -> KeySchema:
    return rule | {"meta": replace(rule["meta"], **changes)}


def text(summary: str, form: TextFormat | None = None, **rules: Any) -> KeySchema:
    if not form:
        return typed("string", summary, **rules)
    # cerberus anchors a pattern loosely: around one alternative, and before a line break.
    rule = typed("string", summary, regex=rf"(?:{form.pattern})\Z", **rules)
    return described(rule, **asdict(form))


def choice(summary: str, allowed: Iterable[str], **rules: Any) -> KeySchema:
    return typed("string", summary, allowed=[str(word) for word in allowed], **rules)


def count(summary: str, least: int, most: int, default: int | None = None) -> KeySchema:
    return typed("integer", summary, default, min=least, max=most)


def flag(summary: str, *, default: bool | None = None) -> KeySchema:
    return typed("boolean", summary, default)


def list_of(summary: str, item: KeySchema) -> KeySchema:
    return typed("list", summary, schema=item)


def section(summary: str, /, **keys: KeySchema) -> KeySchema:
    return typed("dict", summary, schema=keys)


def map_of(summary: str, key: TextFormat | None, value: KeySchema, **rules: Any) -> KeySchema:
    return typed("dict", summary, keysrules=text("", key), valuesrules=value, **rules)


def only(targets: str, why: str, rule: KeySchema) -> KeySchema:
    return described(rule, only=tuple(map(TargetId, targets.split())), why_only=why)


def or_false(rule: KeySchema) -> KeySchema:
    return described(rule, or_false=True)


def short_name(longest: int) -> TextFormat:
    pattern = rf"[a-z]([-a-z0-9]{{0,{longest - 2}}}[a-z0-9])?"
    expects = f"at most {longest} lower-case letters, digits and inner hyphens, led by a letter"
    return TextFormat(pattern, expects)


NAME = short_name(names.LONGEST_NAME)
ID = TextFormat(
    "[a-z0-9][-a-z0-9]{0,62}",
    "an id such as a4-slurm; `blueprintgen presets` lists them",
    any_case=True,
)
MACHINE = TextFormat(
    r"[a-z][a-z0-9]*(-[a-z0-9]+){1,5}", "a machine type such as n2-standard-8", any_case=True
)
PROJECT = TextFormat(names.PROJECT, "a project id such as acme-ml, not its name or number")
BUCKET = TextFormat(f"(gs://)?{names.BUCKET}/?", "a bucket's name, such as acme-tfstate")
RANGE = TextFormat(CIDR, "an IPv4 range such as 10.96.0.0/16")
# The Toolkit's mount scripts and /etc/fstab take a path unquoted.
PATH = TextFormat(
    r"(/[A-Za-z0-9_][-+.@A-Za-z0-9_]*)+/?", "an absolute path of letters, digits and -+.@_"
)
EMAIL = r"[-+._A-Za-z0-9]+@[-.A-Za-z0-9]+"
NO_MACHINES = "Cloud Run chooses the machines"
NO_SLURM = "it has no Slurm"
NO_VMS = "Google supplies the nodes' image"

DURATION = TextFormat(
    "[0-9]{1,7}[smhd]?", "seconds, or a number with s, m, h or d, such as 12h", any_case=True
)
ZONE = TextFormat(names.ZONE, "a zone such as us-central1-b", any_case=True)
NO_KUBERNETES = "it has no Kubernetes"
POOL_NAME = short_name(14)
