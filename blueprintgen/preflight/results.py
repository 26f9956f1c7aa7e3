"""A check, and the three ways in which it can end."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum

from blueprintgen.records import Record


class CheckStatus(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNKNOWN = "unknown"


class CheckResult(Record):
    check: str
    subject: str
    status: CheckStatus
    message: str


class CheckError(Exception):
    """The project and the blueprint do not go together."""


class UnknownError(Exception):
    """The API did not answer, or its answer and the blueprint do not settle the question."""


class Check(Record):
    id: str
    subject: str
    ask: Callable[[], str]  # says why it passes, or raises one of the two errors

    def run(self) -> CheckResult:
        try:
            return CheckResult(self.id, self.subject, CheckStatus.PASS, self.ask())
        except CheckError as failure:
            return CheckResult(self.id, self.subject, CheckStatus.FAIL, str(failure))
        except UnknownError as error:
            return CheckResult(self.id, self.subject, CheckStatus.UNKNOWN, str(error))


def known(name: str | None, what: str) -> str:
    """A name that can be looked up: it has no placeholder, and is one segment of a URL's path."""
    if not name or "$(" in name:
        raise not_given(what)
    if not re.fullmatch(r"[A-Za-z0-9][-\w.:]*", name, re.ASCII):
        raise UnknownError(f"The {what} {name!r} is not a name that can be looked up.")
    return name


def not_given(what: str) -> UnknownError:
    return UnknownError(
        f"The blueprint does not settle the {what}. Give any blank variable with --vars or -d."
    )


def checked_nothing(results: Iterable[CheckResult]) -> bool:
    """An image that passes may be another project's, and says nothing of access to this one."""
    return all(
        result.status is CheckStatus.UNKNOWN
        or (result.check, result.status) == ("image", CheckStatus.PASS)
        for result in results
    )
