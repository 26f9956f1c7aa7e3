"""`blueprintgen size`."""

from fractions import Fraction

import click

from blueprintgen import catalog
from blueprintgen.cli.printing import format_option, print_json
from blueprintgen.prose import listed
from blueprintgen.sizing import fits, report, units
from blueprintgen.sizing.on_premises import on_premises
from blueprintgen.sizing.workload import TrainingJob

_GPUS = click.IntRange(1, 10_000_000)


@click.command("size")
@click.option("--gpus", type=_GPUS, metavar="N", required=True, help="GPUs in the whole job.")
@click.option("--gpus-per-node", type=_GPUS, metavar="N", required=True, help="GPUs in a server.")
@click.option(
    "--step",
    type=units.parse_seconds,
    metavar="TIME",
    required=True,
    help="How long a training step takes, such as 1s or 250ms.",
)
@click.option(
    "--wire",
    type=units.parse_bytes,
    metavar="SIZE",
    help="What each node sends in a step, such as 100GB.",
)
@click.option(
    "--payload",
    type=units.parse_bytes,
    metavar="SIZE",
    help="What is all-reduced in a step, such as 100GB of gradients.",
)
@click.option(
    "--params",
    type=units.parse_count,
    metavar="COUNT",
    help="Parameters whose gradients are all-reduced in a step, such as 70B.",
)
@click.option(
    "--bytes-per-param",
    type=units.parse_number,
    metavar="N",
    default="2",
    show_default=True,
    help="The size of one gradient, for --params.",
)
@click.option(
    "--efficiency",
    type=units.parse_share,
    metavar="SHARE",
    default="1",
    show_default=True,
    help="The share of a link's peak rate that the job achieves, such as 0.8.",
)
@click.option(
    "--hop-latency",
    type=units.parse_seconds,
    metavar="TIME",
    default="10us",
    show_default=True,
    help="The delay of one hop round the ring.",
)
@click.option(
    "--accelerator",
    "accelerators",
    type=click.Choice(catalog.accelerator_ids()),
    metavar="ID",
    multiple=True,
    help="Consider only this family, such as a4. Repeatable.",
)
@click.option(
    "--target", type=click.Choice([*map(str, fits.TARGETS)]), help="Consider only this target."
)
@click.option(
    "--link-gbps",
    type=units.parse_number,
    metavar="N",
    help="Compare with servers on premises that have links of this speed.",
)
@click.option(
    "--switch-ports",
    type=click.IntRange(min=2),
    metavar="N",
    help="Count the switches of this size too. Needs --link-gbps.",
)
@format_option("text", "json")
def command(
    *,
    gpus: int,
    gpus_per_node: int,
    step: Fraction,
    wire: Fraction | None,
    payload: Fraction | None,
    params: Fraction | None,
    bytes_per_param: Fraction,
    efficiency: Fraction,
    hop_latency: Fraction,
    accelerators: tuple[str, ...],
    target: str | None,
    link_gbps: Fraction | None,
    switch_ports: int | None,
    output_format: str,
) -> None:
    """Work out the bandwidth that a job needs, and the presets that give it.

    Give the traffic with one of --wire, --payload and --params.

    \b
    Example:
      blueprintgen size --gpus 64 --gpus-per-node 8 --step 2s --params 70B
    """
    sizes = [size for size in (wire, payload, params and params * bytes_per_param) if size]
    if len(sizes) != 1:
        raise click.UsageError("Give exactly one of --wire, --payload and --params.")
    if switch_ports and not link_gbps:
        raise click.UsageError("--switch-ports needs --link-gbps, the speed of a port.")
    presets = fits.presets_for(accelerators or catalog.accelerator_ids(), target)
    if not presets:
        raise click.UsageError(f"There is no {target} preset for {listed(accelerators)}.")

    job = TrainingJob(
        gpus, gpus_per_node, step, sizes[0], not wire, efficiency, hop_latency, params
    )
    site = on_premises(job, link_gbps, switch_ports) if link_gbps else None
    sizing = report.Sizing(job, fits.ranked(job, presets), site)
    if output_format == "json":
        print_json(report.as_json(sizing))
    else:
        click.echo(report.as_text(sizing))
