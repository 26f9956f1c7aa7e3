"""Values that are not plain text, and the records that every target uses."""

from enum import StrEnum

from blueprintgen.records import Record
from blueprintgen.resources import TEMPLATES


class Expression(str):
    """Text in the Toolkit's language: its `$(...)` is evaluated. Any other text is only text."""

    __slots__ = ()


PROJECT = Expression("$(vars.project_id)")


def staged(path: str) -> Expression:
    """A file of the output folder, as a module takes it."""
    return Expression(f'$(ghpc_stage("{path}"))')


class Variable(Record):
    """A blueprint variable. Without a value, it is a blank that only the user can fill in."""

    name: str
    value: str | None
    about: str
    key: tuple[str, ...]  # the spec's key that would fill it in

    @property
    def ref(self) -> Expression:
        return Expression(f"$(vars.{self.name})")


class Account(Record):
    """A service account. Its name follows the cluster's, so it has at most 10 characters."""

    name: str
    roles: tuple[str, ...]  # on the project, without `roles/`
    uses_buckets: bool = False  # may read and write the cluster's buckets
    email: str | None = None  # set for an existing account, which is not created and gets no role

    @property
    def id(self) -> str:
        return f"{self.name}_account"

    @property
    def member(self) -> Expression:
        return Expression(f"$({self.id}.service_account_iam_email)")


class File(Record):
    """A file of the output folder, copied from templates/ or, if it ends in .j2, rendered."""

    path: str
    template: str
    subject: object = None  # what a rendered template places
    text: str | None = None  # a user's own file, which has no template

    @property
    def staged(self) -> Expression:
        return staged(self.path)


def terraform_module(name: str) -> tuple[File, ...]:
    """Our module templates/terraform/<name>, for `source: ./terraform/<name>`."""
    files = sorted((TEMPLATES / "terraform" / name).glob("*.tf"))
    return tuple(File(path, path) for path in (f"terraform/{name}/{file.name}" for file in files))


class Stage(StrEnum):
    """When a step must be taken."""

    BEFORE = "before"  # the first deploy
    GRANTS = "grants"  # once the accounts and networks exist, and before any machine does
    AFTER = "after"  # the first deploy, before others can use the cluster
    LATER = "later"  # in daily use
    UPDATE = "update"  # to roll out new software
    RECOVERY = "recovery"  # when something has failed


class Step(Record):
    """Something for the user to do, for the cluster's README. The text is Markdown."""

    text: str
    commands: tuple[str, ...] = ()
    stage: Stage = Stage.LATER
