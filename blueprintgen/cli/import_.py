"""`blueprintgen import`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from blueprintgen import yamlfile
from blueprintgen.blueprint import file_at
from blueprintgen.cli.blueprint_options import blueprint_options, print_release_notice
from blueprintgen.cli.printing import format_option, print_findings, print_json, visible
from blueprintgen.importing.proposal import Decision, Outcome
from blueprintgen.importing.request import Imported, ImportRequest
from blueprintgen.importing.run import import_blueprint
from blueprintgen.prose import counted

_NO_TAKEOVER = (
    "This is a new cluster, to deploy beside the old one. Never deploy it over the old one: "
    "Terraform knows resources by their modules' ids, so it would destroy the file systems and "
    "replace the rest."
)
_BESIDE_XPK = (
    "This is a new cluster, and xpk's stays as it is. If both use one reservation, delete or "
    "shrink xpk's first. The new README.md has the steps to deploy."
)


@click.command("import")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--from",
    "language",
    type=click.Choice(["blueprint", "xpk"]),
    default="blueprint",
    show_default=True,
    help="What FILE holds. xpk's commands may be in a script or a README, or `-` for the input.",
)
@blueprint_options
@click.option("--name", help="The new cluster's name.  [default: the old one with a number]")
@click.option(
    "--out",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The folder to write.  [default: clusters/NAME]",
)
@click.option(
    "--reuse", is_flag=True, help="Join the old VPC and mount the old file systems and buckets."
)
@format_option("text", "json")
def command(
    path: Path,
    language: str,
    deployment: Path | None,
    variables: dict[str, str],
    toolkit: str | None,
    name: str | None,
    out: Path | None,
    reuse: bool,
    output_format: str,
) -> None:
    """Write a spec for a cluster like that of a blueprint or of xpk, and generate from it.

    The result is a successor with another name: it cannot take over the live cluster. Each module
    and setting becomes a key or an override, is left to the preset, or is dropped. The dropped
    ones are printed, and JSON lists them all. A cluster's folder stands for its blueprint.

    \b
    Examples:
      blueprintgen import old/blueprint.yaml -d old/deployment.yaml --name train
      blueprintgen import create.sh --from xpk --vars ZONE=us-east5-b
    """
    path = path if language == "xpk" else file_at(path)
    request = ImportRequest(path, deployment, variables, toolkit, name, out, reuse)
    imported = _import_xpk(request) if language == "xpk" else import_blueprint(request)
    print_release_notice(imported.original)
    print_findings(imported.outcome.warnings, err=True)
    if output_format == "json":
        print_json(
            [
                {"module": module, "setting": setting, "fate": outcome, "why": why}
                for module, setting, outcome, why, _ in imported.decisions
            ]
        )
    click.echo(visible("\n\n".join(_report(imported))), err=output_format == "json")


def _import_xpk(request: ImportRequest) -> Imported:
    from blueprintgen.importing.xpk.run import import_xpk

    if request.deployment:
        raise click.UsageError("-d is for blueprints. Give the shell's variables with --vars.")
    if request.path == Path("-"):
        return import_xpk(request, sys.stdin.buffer.read())
    return import_xpk(request, yamlfile.read_bytes(request.path))


def _report(imported: Imported) -> Iterator[str]:
    tally = Counter(each.outcome for each in imported.decisions if each.setting)
    total = counted(tally.total(), "setting" if imported.original else "flag")
    yield (
        f"Wrote {click.format_filename(imported.outcome.folder)}/. Of {total}, "
        f"{tally[Outcome.KEY]} became keys and {tally[Outcome.OVERRIDE]} overrides, "
        f"{tally[Outcome.PRESET]} are left to the preset, and {tally[Outcome.DROPPED]} are dropped."
    )
    if lines := list(_losses(imported.decisions)):
        yield "\n  ".join(["Dropped:", *lines])
    if imported.checks:
        yield "\n  ".join(["Check before you deploy:", *imported.checks])
    yield _NO_TAKEOVER if imported.original else _BESIDE_XPK
    for step in imported.jobs:
        yield "\n  ".join([step.text, *step.commands])
    if imported.cutover:
        lines = ["To cut over:"]
        for number, step in enumerate(imported.cutover, start=1):
            lines += [f"  {number}. {step.text}", *(f"       {each}" for each in step.commands)]
        yield "\n".join(lines)


def _losses(decisions: list[Decision]) -> Iterator[str]:
    """A line for each part that is dropped. A module that goes as a whole has one."""
    as_whole = {each.module: each.losses for each in decisions if not each.setting}
    for each in decisions:
        name = ".".join(filter(None, (each.module, each.setting))).replace(".--", " --")
        said = as_whole.get(each.module, ()) if each.setting else ()
        yield from (f"{name}: {why}" for why in each.losses if why not in said)
