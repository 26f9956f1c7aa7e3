"""gcluster's `-d` and `--vars`, and `--toolkit`, for the commands that read a blueprint."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from blueprintgen.blueprint import Blueprint, file_at
from blueprintgen.cli.printing import visible

_Command = TypeVar("_Command", bound=Callable[..., object])


class _BlueprintPath(click.Path):
    """A blueprint, or a cluster's folder in place of its blueprint."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return file_at(Path(value))


BLUEPRINT_PATH = _BlueprintPath()


def blueprint_options(command: _Command) -> _Command:
    """Adds `deployment`, `variables` and `toolkit`, as `blueprint.read` takes them."""
    deployment = click.option(
        "-d",
        "--deployment-file",
        "deployment",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="A deployment file, whose variables and backend replace the blueprint's.",
    )
    variables = click.option(
        "--vars",
        "variables",
        multiple=True,
        callback=_variables,
        metavar="K=V,...",
        help="Variables that replace those of both files, as for gcluster. Repeatable.",
    )
    toolkit = click.option(
        "--toolkit",
        metavar="VERSION|DIR",
        help="The Cluster Toolkit release, or a checkout of one, for a blueprint that pins none."
        "  [default: the newest known]",
    )
    return deployment(variables(toolkit(command)))


def print_release_notice(built: Blueprint | None) -> None:
    """For the commands that print no findings, and so not the rule `unknown-release`."""
    if built and (notice := built.release_notice):
        click.echo(visible(f"{built.at.file}: note: {notice}"), err=True)


def _variables(_context: click.Context, _option: object, given: tuple[str, ...]) -> dict[str, str]:
    """gcluster reads each argument as a line of CSV."""
    try:
        pairs = [pair for text in given for pair in next(csv.reader([text], strict=True))]
    except csv.Error as failure:
        raise click.BadParameter(
            f"it is not one line of comma-separated pairs: {failure}"
        ) from None
    for pair in pairs:
        if "=" not in pair[1:]:
            hint = """Put a pair whose value has commas in double quotes: '"zones=[a,b]"'."""
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE. {hint}")
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
