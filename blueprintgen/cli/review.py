"""`blueprintgen review`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from blueprintgen.cli.finding_formats import annotation, json_fields
from blueprintgen.cli.printing import format_option, print_json, visible, with_progress
from blueprintgen.findings import Position, error
from blueprintgen.impact import Impact
from blueprintgen.review import summary
from blueprintgen.review.comparison import compare
from blueprintgen.review.verdict import Verdict, because, verdicts_on


@click.command()
@click.argument("path", default=".", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--base", required=True, metavar="REF", help="The branch or commit that the change goes into."
)
@format_option("text", "markdown", "json", "github")
@click.option(
    "--fail-on",
    type=click.Choice([each.value for each in Impact], case_sensitive=False),
    default=Impact.REPLACE.value,
    show_default=True,
    help="Fail on a change with this impact or a worse one. Mildest first.",
)
@click.option(
    "--accept",
    multiple=True,
    metavar="CLUSTER",
    help="Approve the impacts and new warnings of one cluster: its name, its folder, or "
    "PROJECT/NAME. Repeatable.",
)
def command(
    path: Path, base: str, output_format: str, fail_on: str, accept: tuple[str, ...]
) -> None:
    """Say what the changes in a git work tree do to every cluster under PATH.

    It fails on stale or orphaned output, clashing ranges, a new error, a new warning about
    exposure, and an impact at --fail-on. --accept lifts the last two.

    \b
    Example:
      blueprintgen review --base origin/main --format markdown
    """
    clusters = compare(path, base, partial(with_progress, label="Checking"))
    verdicts, idle = verdicts_on(clusters, Impact(fail_on), accept)
    for name in idle:
        click.echo(visible(f"note: --accept {name} names no cluster"), err=True)
    if not clusters:
        click.echo(visible(f"note: git knows of no cluster under {path}"), err=True)
    if output_format == "json":
        print_json(
            [summary.fields(each, [*map(json_fields, each.cluster.findings)]) for each in verdicts]
        )
    elif output_format == "github":
        _annotate(verdicts)
    elif output_format == "markdown":
        click.echo(summary.markdown(verdicts))
    else:
        click.echo(visible(summary.text(verdicts)))
    if any(each.reasons for each in verdicts):
        raise click.exceptions.Exit(1)


def _annotate(verdicts: Sequence[Verdict]) -> None:
    for each in verdicts:
        for finding in each.cluster.findings:
            click.echo(annotation(finding))
        if each.risks and not each.is_accepted:
            name, at = each.cluster.name, Position(str(each.cluster.folder))
            message = f"{name} needs approval {because(each.risks)}"
            remedy = f"Approve with --accept {each.accept_as}."
            click.echo(annotation(error("needs-approval", at, message, remedy)))
    click.echo(summary.headline(verdicts))
