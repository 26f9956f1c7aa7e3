"""What an import is asked for, and what it gives."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from blueprintgen.blueprint import Blueprint
from blueprintgen.generation import update
from blueprintgen.importing.proposal import Decision
from blueprintgen.plan.values import Step
from blueprintgen.records import Record


class ImportRequest(NamedTuple):
    path: Path
    deployment: Path | None
    variables: dict[str, str]
    toolkit: str | None
    name: str | None
    out: Path | None
    reuse: bool


class Imported(Record):
    outcome: update.Outcome
    decisions: list[Decision]
    checks: list[str]
    original: Blueprint | None = None
    cutover: Sequence[Step] = ()  # for a blueprint, with `reuse`
    jobs: Sequence[Step] = ()  # for xpk: how to submit one
