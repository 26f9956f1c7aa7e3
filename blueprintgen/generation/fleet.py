"""Generates many clusters on every core. The results keep the order of the specs."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from blueprintgen.findings import Finding, InputError, Position, Severity, error, refusal
from blueprintgen.generation import guard, update
from blueprintgen.generation.update import Options
from blueprintgen.prose import brief
from blueprintgen.records import Record, replace
from blueprintgen.spec import lock
from blueprintgen.spec.neighbours import Neighbourhood

if TYPE_CHECKING:
    from blueprintgen.impact import Change

_FEWEST_FOR_WORKERS = 16  # below this, starting the processes takes longer than they save
_SPECS_AT_A_TIME = 4


class Run(Record):
    """What became of one spec. It is small, as it travels between processes."""

    folder: Path
    findings: tuple[Finding, ...]
    is_refused: bool = False
    stale: tuple[Finding, ...] = ()  # with `check`
    written: tuple[Path, ...] = ()  # without it
    changes: tuple["Change", ...] | None = None
    outdated_pins: tuple[str, ...] = ()
    postponed: tuple[str, ...] = ()  # what the cluster lacks until `--upgrade`
    nat_addresses: int = 0
    notices: tuple[str, ...] = ()  # about the next deploy

    @property
    def is_current(self) -> bool:
        return not (self.is_refused or self.stale or self.written)


def generate(specs: Sequence[Path], options: Options) -> Iterator[Run]:
    """Clusters are checked side by side, and then written one by one.

    A cluster's ranges depend on those that its neighbours took first, so the order must hold.
    """
    if options.replace and len(specs) > 1:
        yield from _with_consent(specs, options)
        return
    workers = _cores()
    if len(specs) < _FEWEST_FOR_WORKERS or workers == 1:
        yield from (_run(options, spec) for spec in specs)
        return
    from concurrent.futures import ProcessPoolExecutor

    checking = partial(_run, replace(options, check=True))
    with ProcessPoolExecutor(workers) as pool:
        if options.check:
            yield from pool.map(checking, specs, chunksize=_SPECS_AT_A_TIME)
            return
        live = [spec for spec in specs if os.path.lexists(spec.with_name(lock.NAME))]
        checked = dict(zip(live, pool.map(checking, live, chunksize=_SPECS_AT_A_TIME), strict=True))
    for spec in specs:
        yield run if (run := checked.get(spec)) and run.is_current else _run(options, spec)


def _with_consent(specs: Sequence[Path], options: Options) -> Iterator[Run]:
    """`--replace` is for the one cluster whose outcome it changes."""
    without = replace(options, replace=())
    plain = list(generate(specs, replace(without, check=True)))
    covered = [
        spec
        for spec, run in zip(specs, plain, strict=True)
        if (run.is_refused or guard.NAT in options.replace)
        and _outcome(_run(replace(options, check=True), spec)) != _outcome(run)
    ]
    if len(covered) > 1:
        message = f"--replace would cover {brief([spec.parent for spec in covered])}"
        remedy = "Run `generate` on each of these clusters by itself, with its own --replace."
        raise refusal(guard.RULE, Position("--replace"), message, remedy)
    for spec in specs:
        yield _run(options if spec in covered else without, spec)


def _outcome(run: Run) -> tuple[object, ...]:
    errors = [each.message for each in run.findings if each.severity is Severity.ERROR]
    return errors, run.nat_addresses


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _neighbourhood() -> Neighbourhood:
    """One for each process. It notices a lock that has changed."""
    return Neighbourhood()


def _run(options: Options, spec: Path) -> Run:
    try:
        outcome = update.generate(spec, options, _neighbourhood())
    except InputError as refused:
        return Run(spec.parent, refused.findings, is_refused=True)
    run = Run(
        outcome.folder,
        outcome.warnings,
        outdated_pins=tuple(outcome.plan.site.pins.outdated),
        postponed=tuple(each.about for each in outcome.plan.site.pins.postponed.values()),
        nat_addresses=outcome.lock.nat_addresses,
        notices=outcome.plan.workload.notices,
    )
    if not options.check:
        return replace(run, written=outcome.changed, changes=outcome.changes)
    remedy = "Run `blueprintgen generate`, and commit the result."
    places = (Position(str(path)) for path in outcome.changed)
    return replace(
        run, stale=tuple(error("stale-output", at, "it is out of date", remedy) for at in places)
    )
