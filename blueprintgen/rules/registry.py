"""The Rule type, and the decorator that registers one."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from inspect import cleandoc

from blueprintgen.blueprint import Blueprint
from blueprintgen.cloud.toolkit import REPOSITORY
from blueprintgen.findings import Finding, Position, Severity
from blueprintgen.records import Record

_TOOLKIT_REPOSITORY = f"https://{REPOSITORY}"


class Problem(Record):
    """What a rule yields: a finding without the rule's id and severity."""

    at: Position
    message: str
    remedy: str
    warning_only: bool = False  # downgrades a problem of an error rule to a warning
    # The root cause. When several of a rule's problems share one, only the first is reported.
    root: Hashable = None
    # The first Toolkit release in which this is a mistake, if earlier ones accept it.
    since: str | None = None


Problems = Iterator[Problem]
Finder = Callable[[Blueprint], Problems]


class Rule(Record):
    id: str
    severity: Severity  # the worst that it reports
    find: Finder
    sources: tuple[str, ...] = ()  # URLs of the evidence for the rule

    def findings(self, blueprint: Blueprint) -> Iterator[Finding]:
        first: dict[Hashable, Problem] = {}
        for problem in self.find(blueprint):
            first.setdefault(problem.root or problem, problem)
        for problem in first.values():
            severity = Severity.WARNING if problem.warning_only else self.severity
            release = f" (since Cluster Toolkit {problem.since})" if problem.since else ""
            yield Finding(self.id, severity, problem.at, problem.message + release, problem.remedy)

    @property
    def subject(self) -> str:
        return self.find.__module__.rpartition(".")[2]

    @property
    def summary(self) -> str:
        return self._paragraphs[0]

    @property
    def reason(self) -> str:
        return "\n\n".join(self._paragraphs[1:])

    @property
    def _paragraphs(self) -> list[str]:
        return [" ".join(part.split()) for part in cleandoc(self.find.__doc__ or "").split("\n\n")]


RULES: dict[str, Rule] = {}


def rule(
    rule_id: str, severity: Severity, *, sources: Iterable[str] = ()
) -> Callable[[Finder], Finder]:
    """Register a rule. Its docstring is what `explain` prints: a summary, then the reason.

    An error needs evidence that the deployment fails. `sources` holds its URLs: the code that
    refuses the blueprint, a commit that fixed the mistake, or a page that states a hard limit.
    """

    def register(find: Finder) -> Finder:
        RULES[rule_id] = Rule(rule_id, severity, find, tuple(sources))
        return find

    return register


def toolkit_file(path: str, release: str = "v1.98.0") -> str:
    """The URL of a file in a release of the Toolkit, for a rule's `sources`."""
    return f"{_TOOLKIT_REPOSITORY}/blob/{release}/{path}"


def toolkit_commit(commit: str) -> str:
    """The URL of a commit in the Toolkit's history, for a rule's `sources`."""
    return f"{_TOOLKIT_REPOSITORY}/commit/{commit}"


def google_doc(path: str) -> str:
    """The URL of a page in Google Cloud's documentation, for a rule's `sources`."""
    return f"https://cloud.google.com/{path}"
