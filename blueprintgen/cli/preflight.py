"""`blueprintgen preflight`."""

import sys
import time
from collections import Counter
from pathlib import Path

import click

from blueprintgen import blueprint
from blueprintgen.cli.blueprint_options import (
    BLUEPRINT_PATH,
    blueprint_options,
    print_release_notice,
)
from blueprintgen.cli.printing import format_option, print_json, visible
from blueprintgen.preflight.endpoint import Endpoint, parse_endpoint
from blueprintgen.preflight.results import CheckResult, CheckStatus, checked_nothing
from blueprintgen.records import asdict

_COLOURS = {CheckStatus.PASS: "green", CheckStatus.FAIL: "red", CheckStatus.UNKNOWN: "yellow"}
_NOTHING_CHECKED = 3
_ASK_COMPUTE = ("project", "zone", "machine-type", "image", "reservation", "name")


@click.command()
@click.argument("path", metavar="BLUEPRINT", type=BLUEPRINT_PATH)
@blueprint_options
@format_option("text", "json")
@click.option(
    "--api-endpoint",
    "endpoint",
    type=parse_endpoint,
    metavar="URL",
    help="One address for all of Google's APIs. Plain HTTP is for loopback only.",
)
def command(
    path: Path,
    deployment: Path | None,
    variables: dict[str, str],
    toolkit: str | None,
    output_format: str,
    endpoint: Endpoint | None,
) -> None:
    """Ask the project whether a blueprint would deploy. Changes nothing.

    BLUEPRINT may be a cluster's folder.

    Checks APIs, permissions, organisation policies, the state bucket, machine types,
    reservations, images, the GKE version, quota, names and ranges. It signs in with the token in
    GOOGLE_OAUTH_ACCESS_TOKEN or else the application default credentials. The exit status is 1
    when a check fails, and 3 when nothing could be checked.

    \b
    Example:
      blueprintgen preflight blueprint.yaml --vars project_id=acme-ml
    """
    started = time.monotonic()
    built = blueprint.read(path, deployment, variables, toolkit)
    print_release_notice(built)
    results = _ask(built, endpoint, started)
    if output_format == "json":
        print_json([asdict(result) for result in results])
    elif not checked_nothing(results):
        _print_results(results)
    if checked_nothing(results):
        _print_causes(results)
        sys.exit(_NOTHING_CHECKED)
    if any(result.status is CheckStatus.FAIL for result in results):
        sys.exit(1)


def _ask(
    model: blueprint.Blueprint, endpoint: Endpoint | None, started: float
) -> list[CheckResult]:
    # Google's client takes seconds to import, which `--help` and a bad file should not wait for.
    from blueprintgen.preflight.run import checks_of, run
    from blueprintgen.preflight.session import Session

    checks = checks_of(model, Session(endpoint, started))
    with click.progressbar(
        length=len(checks),
        label="Asking Google Cloud",
        show_eta=False,
        show_pos=True,
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
    ) as bar:
        return run(checks, lambda: bar.update(1))


def _print_results(results: list[CheckResult]) -> None:
    """Failures come last, where the eye lands."""
    order = (CheckStatus.PASS, CheckStatus.UNKNOWN, CheckStatus.FAIL)
    for result in sorted(results, key=lambda result: order.index(result.status)):
        label = click.style(f"{result.status:7}", fg=_COLOURS[result.status], bold=True)
        click.echo(f"{label}  {_line(f'{result.check} {result.subject}: {result.message}')}")
    counts = Counter(result.status for result in results)
    passed, unknown, failed = (counts[status] for status in order)
    click.echo(f"\n{passed} passed, {failed} failed, {unknown} unknown.")


def _print_causes(results: list[CheckResult]) -> None:
    """One cause usually stops every check, so each is said once."""
    click.echo("Nothing could be checked in the project.", err=True)
    unknown = [result for result in results if result.status is CheckStatus.UNKNOWN]
    # Each API words the same cause with its own name.
    of_compute = [result for result in unknown if result.check in _ASK_COMPUTE]
    causes = Counter(result.message for result in of_compute or unknown)
    for cause, _ in causes.most_common(3):
        click.echo(f"  {_line(cause)}", err=True)


def _line(text: str) -> str:
    return visible(" ".join(text.split()))
