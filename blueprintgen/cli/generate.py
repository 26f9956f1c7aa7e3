"""`blueprintgen generate`."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from blueprintgen.cli.finding_formats import fails, findings_options, print_findings_as
from blueprintgen.cli.printing import print_findings, with_progress
from blueprintgen.findings import Finding, Position, refusal
from blueprintgen.generation import fleet
from blueprintgen.generation.update import SPEC_NAME, Options


@click.command()
@click.argument(
    "paths", metavar="[SPEC]...", nargs=-1, type=click.Path(path_type=Path, readable=False)
)
@click.option("--check", is_flag=True, help="Write nothing, and fail if any output is stale.")
@click.option("--force", is_flag=True, help="Overwrite generated files that were edited.")
@click.option(
    "--replace",
    multiple=True,
    metavar="NAME",
    help="Accept the loss that a refusal names: a module id, a file system, a range or a key. "
    "Repeatable; `all` accepts every loss of one cluster. `nat_addresses` releases the NAT "
    "addresses that the nodes no longer need.",
)
@click.option(
    "--upgrade",
    is_flag=True,
    help="Take the newest images and defaults, even where that replaces machines.",
)
@click.option(
    "--toolkit",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A checkout of the Toolkit to check the output against, for a release that is not known.",
)
@findings_options
def command(
    paths: tuple[Path, ...],
    check: bool,
    force: bool,
    replace: tuple[str, ...],
    upgrade: bool,
    toolkit: Path | None,
    output_format: str,
    strict: bool,
) -> None:
    """Regenerate the files beside each spec.

    The default is ./cluster.yaml. A folder is searched for files of that name. With --strict,
    a cluster that has a warning is not written.

    \b
    Example:
      blueprintgen generate --check clusters
    """
    specs = [spec for path in paths or [Path(SPEC_NAME)] for spec in _specs_in(path)]
    specs = list(dict.fromkeys(specs))
    options = Options(check, force, replace, upgrade, strict, toolkit)
    found: list[Finding] = []
    for run in with_progress(fleet.generate(specs, options), len(specs), "Generating"):
        found += (*run.findings, *run.stale)
        if output_format == "text":
            _report(run)
    if output_format != "text":
        print_findings_as(output_format, found)
    if fails(found, strict=strict):
        raise click.exceptions.Exit(1)


def _specs_in(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return [path]
    if specs := sorted(_walk(path)):
        return specs
    remedy = "`blueprintgen new` writes one."
    raise refusal("unreadable-file", Position(str(path)), f"no {SPEC_NAME} is in it", remedy)


def _walk(top: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(top):
        inner[:] = [name for name in inner if not name.startswith(".")]
        if SPEC_NAME in files:
            yield Path(folder, SPEC_NAME)


def _report(run: fleet.Run) -> None:
    print_findings(run.findings, err=True)
    print_findings(run.stale)
    folder = click.format_filename(run.folder)
    if run.written:
        names = dict.fromkeys(path.relative_to(run.folder).parts[0] for path in run.written)
        click.echo(f"{folder}: updated {', '.join(names)}")
        if run.changes is not None:
            from blueprintgen import impact

            click.echo(impact.text(run.changes))
    elif run.is_current:
        click.echo(f"{folder}: up to date")
    for notice in run.notices if run.changes else ():
        click.echo(f"{folder}: {notice}", err=True)
    if run.outdated_pins:
        pins = ", ".join(run.outdated_pins)
        click.echo(f"{folder}: --upgrade would update these entries of the lock: {pins}", err=True)
    for missing in run.postponed:
        click.echo(f"{folder}: until --upgrade, the cluster lacks {missing}", err=True)
