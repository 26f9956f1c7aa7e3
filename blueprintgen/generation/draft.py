"""A cluster's blueprint before it is written: rendered, customised, read back and checked."""

import os
from collections.abc import Iterator
from pathlib import Path

from blueprintgen import blueprint, rules
from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.sources import own_interface
from blueprintgen.findings import Finding, InputError, Severity, error
from blueprintgen.generation.folder import BLUEPRINT
from blueprintgen.generation.gaps import gap_warnings
from blueprintgen.plan.model import Plan
from blueprintgen.plan.values import terraform_module
from blueprintgen.records import Record, replace
from blueprintgen.render.lines import Line, text_of
from blueprintgen.render.templates import render_blueprint

# `cautions.py` words two in terms of the spec. `_missing_files` knows what is yet to be written.
_SAID_BETTER = ("blank-variable", "local-state", "missing-file")
# Only an override or an extra module can give these in our own output.
_OWN_IDS = dict.fromkeys(("unknown-setting", "wrong-type"), "bad-override")
_STAND_INS = {"admin_ranges": "203.0.113.0/32", "server": "192.0.2.1"}  # by the key of the spec
_HOW_IN_A_SPEC = {
    "bad-reference": "In a spec, `group` on an extra module chooses its group.",
    "bad-group": "In a spec, `group` on an extra module chooses its group.",
    "unused-module": "In a spec, that is `overrides: {MODULE: {use+: [ID]}}`.",
    "missing-use": "In a spec, `use+` under `overrides` adds to a generated module's.",
}
_SETTINGS_IN_A_SPEC = "A module's settings go under `overrides` in the spec."


class Draft(Record):
    plan: Plan  # with the variables and groups that the blueprint has after overrides
    lines: list[Line]
    built: Blueprint  # with a stand-in for each blank
    plain: Blueprint  # the same before overrides and extra modules

    @property
    def text(self) -> str:
        return text_of(self.lines)


def stand_ins(plan: Plan) -> dict[str, str]:
    """A value for each blank, as nothing that depends on one could be checked or reported."""
    return {blank.name: _STAND_INS.get(blank.key[-1], "to-be-named") for blank in plan.blanks}


def draft_of(plan: Plan, folder: Path, toolkit: Path | None = None) -> Draft:
    spec, values = plan.site.spec, stand_ins(plan)

    def read(lines: list[Line]) -> Blueprint:
        kept = {n: value for n, value in values.items() if _declares(lines, n)}
        data, file = text_of(lines).encode(), str(folder / BLUEPRINT)
        try:
            return blueprint.parse(data, file, variables=kept, folder=folder, toolkit=toolkit)
        except InputError as refused:
            raise InputError(*(_at_spec(each, plan, lines) for each in refused.findings)) from None

    text = render_blueprint(plan)
    lines = [Line(line) for line in text.split("\n")[:-1]]
    plain = read(lines)
    plan = _with_own_modules(plan, plain)
    if not spec.overrides and not (spec.source / "extra_modules").node:
        return Draft(plan, lines, plain, plain)
    from blueprintgen.generation import overrides, pruning
    from blueprintgen.render import tree

    edited = tree.split(text)
    overrides.apply(edited, spec, plan.site.state, read)
    built = pruning.prune(edited, plain, read)
    plan = replace(
        plan,
        variables=tuple(each for each in plan.variables if each.name in built.variables),
        groups=tuple(group.name for group in built.groups),
    )
    return Draft(_with_own_modules(plan, built), edited.lines(), built, plain)


def _with_own_modules(plan: Plan, built: Blueprint) -> Plan:
    """Adds the files of each of our Terraform modules that the blueprint has."""
    own = (each for each in built.modules.values() if own_interface(each.source))
    names = sorted({module.source.rpartition("/")[2] for module in own})
    files = [file for file in plan.files if not file.path.startswith("terraform/")]
    return replace(
        plan, files=(*files, *(file for name in names for file in terraform_module(name)))
    )


def check(draft: Draft) -> list[Finding]:
    """What the rules find in it, as in anyone's blueprint, and what only its spec can show."""
    spec, built, plain = draft.plan.site.spec, draft.built, draft.plain
    found = rules.check(
        built, (*spec.ignore, *_SAID_BETTER), enforce=set(spec.enforce) - {*_SAID_BETTER}
    )
    found = [each._replace(rule=_OWN_IDS.get(each.rule, each.rule)) for each in found]
    if built is not plain:
        found += _missing_files(draft)
    found = [_at_spec(each, draft.plan, draft.lines) for each in found]
    if built is not plain:
        from blueprintgen.generation import drops

        found += dict.fromkeys(drops.dropped(spec, plain, built))
    if any(spec.security):
        found += gap_warnings(spec, built)
    return found


def _declares(lines: list[Line], variable: str) -> bool:
    return any(line.text.startswith(f"  {variable}:") for line in lines)


def _missing_files(draft: Draft) -> Iterator[Finding]:
    """gcluster refuses to stage a file, or to use a local module, that is not there."""
    from blueprintgen.impact.files import is_local, missing_staged_files

    folder = Path(draft.built.at.file).parent
    missing = missing_staged_files(draft.built)
    for module in draft.built.modules.values():
        if is_local(module) and not os.path.isdir(folder / module.source):  # noqa: PTH112
            missing[module.source] = module.source_at
    for path, at in missing.items():
        prefix = f"{os.path.normpath(path)}/"
        if not any(f"{file.path}/".startswith(prefix) for file in draft.plan.files):
            remedy = "Create it, or correct the path, which is relative to the cluster's folder."
            yield error("unreadable-file", at, f"{path} does not exist", remedy)


def _at_spec(finding: Finding, plan: Plan, lines: list[Line]) -> Finding:
    """Point a finding about the blueprint at the line of the spec that caused it."""
    if not finding.at.file.endswith(BLUEPRINT):  # It is about a file of a local module.
        return finding
    origin = lines[finding.at.line - 1].origin
    how = _HOW_IN_A_SPEC.get(finding.rule, "" if origin else _SETTINGS_IN_A_SPEC)
    finding = finding._replace(remedy=f"{finding.remedy} {how}".rstrip())
    if origin:
        return finding._replace(at=origin)
    if finding.severity is Severity.WARNING:
        return finding
    # The blueprint will not be written, so its line would lead nowhere.
    message = f"in the blueprint, {finding.message}"
    return finding._replace(at=plan.site.spec.source.at, message=message)
