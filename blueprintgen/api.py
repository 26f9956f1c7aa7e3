"""The public functions. Each imports what it needs, so that the command line starts quickly."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from blueprintgen.findings import Finding, Position, refusal

if TYPE_CHECKING:
    from blueprintgen.generation.update import Outcome
    from blueprintgen.impact import Change

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Result:
    """What `new` or `generate` did."""

    folder: Path
    changed: tuple[Path, ...]
    """The files written or removed. With `check=True`, those that are out of date."""
    warnings: tuple[Finding, ...]
    changes: tuple["Change", ...] = ()
    """What the new blueprint does to a live cluster, with the fields of `diff`'s JSON."""


def new(
    preset: str, out: StrPath | None = None, *, settings: Mapping[str, object] | None = None
) -> Result:
    """Write a spec to `out` (default `clusters/<name>`) and generate from it.

    `settings` maps keys of the spec, such as `"pools.main.nodes"`, to values.
    Raises `InputError` if they are refused or a file is in the way.
    """
    from blueprintgen.generation import update
    from blueprintgen.spec.layers import node_of
    from blueprintgen.spec.request import RequestedKey, requested

    given = (
        RequestedKey(key, node_of(value, Position(f"settings[{key!r}]")))
        for key, value in (settings or {}).items()
    )
    asked = requested(preset, given, Position("preset"))
    folder = update.default_folder(asked) if out is None else Path(out)
    return _result(update.create(asked, folder))


def generate(
    spec: StrPath,
    *,
    check: bool = False,
    force: bool = False,
    replace: Iterable[str] = (),
    upgrade: bool = False,
    toolkit: StrPath | None = None,
) -> Result:
    """Regenerate a cluster, given its spec or its folder. The options are those of the command.

    Raises `InputError`, and changes nothing, if the spec or the change is refused.
    """
    from blueprintgen.generation import update
    from blueprintgen.spec.neighbours import Neighbourhood

    options = update.Options(
        check, force, _names(replace), upgrade, toolkit=None if toolkit is None else Path(toolkit)
    )
    path = Path(spec, update.SPEC_NAME) if os.path.isdir(spec) else Path(spec)  # noqa: PTH112
    return _result(update.generate(path, options, Neighbourhood()))


def check(
    blueprint: StrPath,
    *,
    deployment: StrPath | None = None,
    variables: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
    toolkit: StrPath | None = None,
) -> list[Finding]:
    """The findings in any blueprint or a cluster's folder, in file order.

    `deployment` and `variables` are gcluster's `-d` and `--vars`. `toolkit` is a release of the
    Toolkit or a checkout of one, for a blueprint that pins none.
    Raises `InputError` if the file cannot be read as a blueprint.
    """
    from blueprintgen import rules
    from blueprintgen.blueprint import file_at, read

    ignored = _names(ignore)
    for rule in ignored:
        if remedy := rules.why_no_rule(rule):
            raise refusal("unknown-rule", Position("ignore"), f"there is no rule {rule}", remedy)
    overlay = None if deployment is None else Path(deployment)
    release = toolkit if toolkit is None or isinstance(toolkit, str) else Path(toolkit)
    return rules.check(read(file_at(Path(blueprint)), overlay, variables, release), ignored)


def preset_names() -> list[str]:
    """Every name that `new` takes."""
    from blueprintgen import catalog

    return [preset.name for preset in catalog.all_presets()]


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _result(outcome: "Outcome") -> Result:
    from blueprintgen.impact.summary import with_plain_values

    return Result(
        folder=outcome.folder,
        changed=outcome.changed,
        warnings=outcome.warnings,
        changes=tuple(map(with_plain_values, outcome.changes or ())),
    )
