"""`blueprintgen new`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from blueprintgen import yamlfile
from blueprintgen.catalog import Capacity
from blueprintgen.cli.presets import complete_preset
from blueprintgen.cli.printing import print_findings
from blueprintgen.findings import Position
from blueprintgen.generation import update
from blueprintgen.generation.commands import commands
from blueprintgen.plan.site_steps import caveats
from blueprintgen.spec.layers import node_of
from blueprintgen.spec.request import RequestedKey, requested

# The key of the spec that each flag sets.
_KEYS = {
    "name": "name",
    "project": "project",
    "zone": "zone",
    "state_bucket": "state_bucket",
    "toolkit": "toolkit.version",
    "nodes": "pools.main.nodes",
    "max_nodes": "pools.main.max_nodes",
    "capacity": "pools.main.capacity",
    "reservation": "pools.main.reservation",
    "topology": "pools.main.topology",
    "slices": "pools.main.slices",
    "admin_range": "network.admin_ranges",
}


@click.command()
@click.option(
    "--preset",
    shell_complete=complete_preset,
    help="The accelerator and target. `blueprintgen presets` lists them.",
)
@click.option(
    "--tpu-type",
    "accelerator_type",
    metavar="TYPE",
    help="A TPU slice as gcloud and xpk spell it, such as v6e-256. It chooses the preset, the "
    "machine type and the topology.",
)
@click.option(
    "--name",
    help="The cluster's name, which starts every resource's name.  [default: the preset's]",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The folder to write.  [default: clusters/NAME]",
)
@click.option("--project", help="The project to deploy in.")
@click.option("--zone", help="The zone to deploy in.  [default: one that offers the machine]")
@click.option("--state-bucket", help="An existing bucket for Terraform's state.")
@click.option(
    "--toolkit",
    metavar="VERSION",
    help="The Cluster Toolkit release to pin.  [default: the newest that is verified]",
)
@click.option("--nodes", type=int, help="The number of nodes that are always on.")
@click.option("--max-nodes", type=int, help="The most nodes to scale up to.")
@click.option(
    "--capacity",
    shell_complete=lambda _context, _option, start: [c for c in Capacity if c.startswith(start)],
    help=f"How the machines are obtained: {', '.join(Capacity)}.",
)
@click.option("--reservation", help="The reservation's name, path or URL. It implies --capacity.")
@click.option("--topology", help="The shape of a TPU slice, such as 4x4.")
@click.option("--slices", type=int, help="The number of TPU slices that are always on.")
@click.option(
    "--admin-range",
    multiple=True,
    metavar="CIDR",
    help="A range that may reach GKE's control plane, or SSH without IAP. Repeatable.",
)
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY.PATH=YAML",
    help="Set any key of the spec. Repeatable.",
)
def command(
    preset: str | None,
    accelerator_type: str | None,
    out: Path | None,
    assignments: tuple[str, ...],
    **flags: Any,
) -> None:
    """Write a commented spec, and generate a checked blueprint from it.

    On a terminal it asks for what only you can know. Otherwise that stays a blank variable, which
    the printed deploy command fills in.

    \b
    Example:
      blueprintgen new --preset a4-slurm --name train --nodes 16 --reservation my-block
    """
    settings: list[RequestedKey] = []
    if accelerator_type is not None:
        preset, settings = _tpu_keys(accelerator_type, preset, flags["topology"])
    if _at_terminal():
        from blueprintgen.cli import questions

        preset = preset or questions.ask_preset()
    if preset is None:
        raise click.UsageError("Missing option '--preset'. `blueprintgen presets` lists them.")
    settings += [
        RequestedKey(_KEYS[flag], node_of(value, Position(f"--{flag.replace('_', '-')}")))
        for flag, value in flags.items()
        if value not in (None, ())
    ]
    settings += map(_assignment, assignments)
    asked = requested(preset, settings, Position("--preset"))
    folder = out or update.default_folder(asked)
    if _at_terminal():
        update.refuse_existing(folder)
        asked = questions.complete(preset, settings, folder / update.SPEC_NAME)
    outcome = update.create(asked, folder)

    print_findings(outcome.warnings, err=True)
    for caveat in caveats(outcome.plan.site.spec):
        click.echo(f"Caveat: {caveat}")
    click.echo(f"Wrote {click.format_filename(folder)}/. Its README.md has the steps, in order.")
    fill_in = ", with your values for the words in capitals" if outcome.plan.blanks else ""
    click.echo(f"To deploy it all at once{fill_in}:\n")
    click.echo(f"  {commands(outcome.plan, click.format_filename(folder)).first}")


def _tpu_keys(
    name: str, preset: str | None, topology: str | None
) -> tuple[str, list[RequestedKey]]:
    """The preset and the keys that --tpu-type stands for."""
    from blueprintgen.catalog.tpu_types import tpu_type

    at = Position("--tpu-type")
    meant = tpu_type(name, at)
    for flag, given, implied in (
        ("--preset", preset, meant.preset),
        ("--topology", topology, meant.topology),
    ):
        if given and given.strip().lower() != implied:
            raise click.UsageError(f"--tpu-type {name} means {flag} {implied}. Leave one out.")
    keys = {"machine_type": meant.machine.type, "topology": meant.topology}
    return meant.preset, [
        RequestedKey(f"pools.main.{key}", node_of(value, at)) for key, value in keys.items()
    ]


def _at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _assignment(text: str) -> RequestedKey:
    key, equals, value = text.partition("=")
    if not equals or not all(key.split(".")):
        raise click.BadParameter(f"{text!r} is not KEY.PATH=YAML", param_hint="--set")
    return RequestedKey(key, yamlfile.parse(os.fsencode(value), f"--set {key}").root)
