"""Creates or updates a cluster's folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from blueprintgen import blueprint, rules, yamlfile
from blueprintgen.blueprint import Blueprint
from blueprintgen.cloud.names import is_resource_name
from blueprintgen.findings import Finding, Position, Severity, refusal, refuse_any
from blueprintgen.generation import folder as output
from blueprintgen.generation import guard
from blueprintgen.generation.cautions import cautions
from blueprintgen.generation.draft import Draft, check, draft_of
from blueprintgen.generation.live import Live
from blueprintgen.generation.locking import lock_of
from blueprintgen.generation.ranges import FinalRanges, final_ranges
from blueprintgen.generation.readme import render_readme
from blueprintgen.plan.addresses import OverriddenRanges
from blueprintgen.plan.model import Plan
from blueprintgen.plan.pins import Pins
from blueprintgen.plan.planning import make_plan
from blueprintgen.records import Record, replace
from blueprintgen.render.starter import render_spec
from blueprintgen.render.templates import render_file
from blueprintgen.spec import lock
from blueprintgen.spec.layers import files_named
from blueprintgen.spec.loading import load_spec
from blueprintgen.spec.lock import Lock
from blueprintgen.spec.model import Spec
from blueprintgen.spec.neighbours import Neighbour, Neighbourhood, searched_folders, unmatched
from blueprintgen.spec.toolkit import VERIFIED
from blueprintgen.yamlfile import Mapping

if TYPE_CHECKING:
    from blueprintgen.impact import Change

SPEC_NAME = "cluster.yaml"
_KEEP_LINE_ENDINGS = "# These run on Linux, so git must not change their line endings.\n* -text\n"


class Outcome(Record):
    folder: Path
    plan: Plan
    built: Blueprint  # with a stand-in for each blank
    lock: Lock
    changed: tuple[Path, ...]  # written or removed; with `check`, what would be
    warnings: tuple[Finding, ...]
    changes: tuple["Change", ...] | None  # to the live cluster; None with nothing to compare


class Options(Record):
    check: bool = False
    force: bool = False
    replace: tuple[str, ...] = ()
    upgrade: bool = False
    strict: bool = False  # a warning keeps the files from being written
    toolkit: Path | None = None  # a checkout, for a release that is not known


def generate(path: Path, options: Options, neighbourhood: Neighbourhood) -> Outcome:
    """Regenerate the folder of the spec at `path`."""
    spec = load_spec(yamlfile.read(path).root, path)
    with output.exclusive(path.parent, () if options.check else searched_folders(spec)):
        return _update(spec, path.parent, {}, options, neighbourhood)


def create(asked: Mapping, folder: Path, *, compact: bool = False) -> Outcome:
    """Write a spec with what was asked for, and generate from it."""
    path, neighbourhood = folder / SPEC_NAME, Neighbourhood()
    # The folder must exist for a path such as `../org.yaml` to lead anywhere.
    with output.made(folder):
        refuse_existing(folder)
        wanted = _new_spec(asked, path)
        with output.exclusive(folder, searched_folders(wanted)):
            refuse_existing(folder)
            plan = make_plan(wanted, None, neighbourhood.around(wanted, folder), Pins())
            text = render_spec(asked, plan, compact=compact)
            spec = load_spec(yamlfile.parse(text.encode(), str(path)).root, path)
            return _update(spec, folder, {SPEC_NAME: text}, Options(), neighbourhood)


def preview(asked: Mapping, folder: Path) -> Outcome:
    """What `create` would give in an empty folder. Nothing is written."""
    spec = _new_spec(asked, folder / SPEC_NAME)
    return _update(spec, folder, {}, Options(check=True), Neighbourhood())


def _new_spec(asked: Mapping, path: Path) -> Spec:
    spec = load_spec(asked, path)
    if spec.source.of(("toolkit", "version")).node:
        return spec
    # As `render_spec` writes it.
    return replace(spec, toolkit=replace(spec.toolkit, version=VERIFIED[-1]))


def default_folder(asked: Mapping) -> Path:
    """`clusters/<name>`. A name that is no folder's is refused later, with the spec's words."""
    name = str(yamlfile.plain(asked.entries.get("name") or asked.entries["preset"])).strip()
    return Path("clusters", name if is_resource_name(name) else "unnamed")


def refuse_existing(folder: Path, *more_files: str) -> None:
    for name in (SPEC_NAME, lock.NAME, output.BLUEPRINT, *more_files):
        if os.path.lexists(folder / name):
            remedy = f"Edit {SPEC_NAME} and run `blueprintgen generate`, or give another --out."
            raise refusal("foreign-file", Position(str(folder / name)), "it exists already", remedy)


def _update(
    spec: Spec, folder: Path, first: dict[str, str], options: Options, neighbourhood: Neighbourhood
) -> Outcome:
    refuse_any(_unknown_rules(spec))
    spec = replace(spec, enforce=tuple(map(rules.canonical_id, spec.enforce)))
    live = _read_live(folder, options)
    old_lock = live.lock if live else None
    idle_patterns = list(unmatched(spec, folder, is_new=live is None))
    if live is None:
        refuse_any(idle_patterns)
    draft, ranges = _draft(spec, folder, live, neighbourhood.around(spec, folder), options)
    refuse_any(ranges.errors)
    found = (*cautions(draft.plan, old_lock), *idle_patterns, *ranges.warnings, *check(draft))
    warnings = [_enforced(spec, each) for each in found if not _is_ignored(spec, each)]
    refuse_any(finding for finding in warnings if finding.severity is Severity.ERROR)

    files, sources = _files(draft), _sources(spec, folder)
    planned = draft.plan.site.addresses.ranges
    new_lock = lock_of(
        draft,
        ranges={name: block for name, block in planned.items() if name not in ranges.dropped},
        unplanned=ranges.overridden.added,
        files={name: output.digest(content.encode()) for name, content in files.items()},
        users_files=tuple(name for name in files if name in sources),
    )
    locked = {lock.NAME: new_lock.text()}
    # In this order a run that is killed halfway leaves a folder that the next run can finish.
    files = files | locked if live else first | locked | files
    writes, faults = output.changes_for(folder, files, old_lock, sources, force=options.force)
    changes, lost = None, []
    if live and writes:
        from blueprintgen.generation.losses import losses

        differing = {name: files.get(name) for name in live.changed_files(new_lock)} | writes
        changes = _changes(live, draft, differing)
        lost = guard.named(losses(live, new_lock, draft, changes or ()))
        faults += guard.refusals(lost, options.replace, folder)
    refuse_any(faults)
    warnings += guard.idle_names(lost, options.replace, spec.source.at)
    if options.strict and not options.check:
        refuse_any(warnings)
    if writes and not options.check:
        output.apply(folder, writes)
    changed = tuple(folder / name for name in writes)
    return Outcome(folder, draft.plan, draft.built, new_lock, changed, tuple(warnings), changes)


def _sources(spec: Spec, folder: Path) -> set[str]:
    """The scripts and manifests that the spec names inside its own folder."""
    assert isinstance(spec.source.node, Mapping)
    top, paths = folder.resolve(), (path.resolve() for path in files_named([spec.source.node]))
    return {path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)}


def _read_live(folder: Path, options: Options) -> Live | None:
    locked = output.read_lock(folder)
    if locked is None:
        return None
    if guard.NAT in options.replace:  # Not `all`: nothing is refused for their sake.
        locked = replace(locked, nat_addresses=0)
    live = Live(locked, folder / output.BLUEPRINT)
    if (locked.pins is None or not locked.defaults.revision) and live.blueprint:
        from blueprintgen.generation.old_locks import completed

        live.lock = completed(locked, live.blueprint)
    return live


def _draft(
    spec: Spec, folder: Path, live: Live | None, neighbours: list[Neighbour], options: Options
) -> tuple[Draft, FinalRanges]:
    """Plans again if overrides chose ranges, so that firewall rules and the like follow them."""
    locked = live.lock if live else None

    def attempt(overridden: OverriddenRanges | None) -> Draft:
        pins = Pins(locked, upgrade=options.upgrade)
        return draft_of(
            make_plan(spec, locked, neighbours, pins, overridden), folder, options.toolkit
        )

    draft = attempt(None)
    ranges = final_ranges(draft, neighbours, live)
    return attempt(ranges.overridden) if any(ranges.overridden) else draft, ranges


def _files(draft: Draft) -> dict[str, str]:
    files = {file.path: render_file(file) for file in draft.plan.files}
    folders = dict.fromkeys(path.partition("/")[0] for path in files)
    return {
        **files,
        **{f"{name}/.gitattributes": _KEEP_LINE_ENDINGS for name in folders},
        output.BLUEPRINT: draft.text,
        "README.md": render_readme(draft),
        ".gitignore": f"{output.DEPLOYMENTS}/\n",
    }


def _changes(live: Live, draft: Draft, files: output.FileChanges) -> tuple["Change", ...] | None:
    """Both sides are read as `diff` reads them: blanks stay blank."""
    if live.blueprint is None:
        return None
    from blueprintgen import impact

    folder = live.path.parent
    new = blueprint.parse(draft.text.encode(), str(live.path), folder=folder)
    return tuple(impact.compare(live.blueprint, new, files))


def _is_ignored(spec: Spec, finding: Finding) -> bool:
    return finding.rule in spec.ignore and finding.rule not in spec.enforce


def _enforced(spec: Spec, finding: Finding) -> Finding:
    if finding.rule not in spec.enforce or finding.severity is Severity.ERROR:
        return finding
    place = (spec.source / "enforce" / spec.enforce.index(finding.rule)).at.file
    return finding._replace(
        severity=Severity.ERROR, remedy=f"{finding.remedy} {place} enforces this rule."
    )


def _unknown_rules(spec: Spec) -> Iterator[Finding]:
    for key, ids in (("ignore", spec.ignore), ("enforce", spec.enforce)):
        for index, rule in enumerate(ids):
            if remedy := rules.why_no_rule(rule):
                yield (spec.source / key / index).error(f"there is no rule {rule}", remedy)
