"""A whole sizing, as text and as JSON."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from blueprintgen.prose import counted, listed
from blueprintgen.records import Record
from blueprintgen.sizing import explain
from blueprintgen.sizing.fits import Fit
from blueprintgen.sizing.on_premises import OnPremises
from blueprintgen.sizing.units import number, percent, time_text
from blueprintgen.sizing.workload import TrainingJob
from blueprintgen.tables import text_table

_HEADER = ("Preset", "Machine", "Nodes", "Devices", "Busiest link, Gbps", "Headroom", "Comm. time")


class Sizing(Record):
    workload: TrainingJob
    fits: list[Fit]  # ranked
    site: OnPremises | None

    @property
    def meeting(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.meets]

    @property
    def too_slow(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.rated and not fit.meets]

    @property
    def unrated(self) -> list[Fit]:
        return [fit for fit in self.fits if not fit.rated]

    @property
    def warnings(self) -> list[str]:
        return list(explain.warnings(self.workload, self.meeting, self.site))


def as_text(sizing: Sizing) -> str:
    job = sizing.workload
    sections = [
        _section(f"Each node needs {number(job.required_gbps)} Gbps", explain.arithmetic(job)),
        _section("Assumptions", explain.assumptions(job)),
        _section(
            "Presets that meet it" if sizing.meeting else "No preset meets it", _presets(sizing)
        ),
    ]
    if sizing.site:
        sections.append(_section("On premises", explain.comparison(sizing.site)))
    if warnings := sizing.warnings:
        sections.append("\n".join(f"warning: {warning}" for warning in warnings))
    if sizing.meeting:
        best = sizing.meeting[0]
        sections.append(_section(f"Best fit: {best.preset.accelerator.title}", [best.command]))
    return "\n\n".join(sections)


def _section(title: str, lines: Iterable[str]) -> str:
    return "\n  ".join([title, *lines])


def _presets(sizing: Sizing) -> Iterator[str]:
    step = sizing.workload.step
    if sizing.meeting:
        yield from text_table(_HEADER, (_row(fit, step) for fit in sizing.meeting)).splitlines()
    elif sizing.too_slow:
        nearest = sizing.too_slow[0]
        takes = time_text(nearest.load * step)
        yield f"The nearest is {nearest.preset.name}, which needs a step of {takes}."
    for label, fits in (("Too slow", sizing.too_slow), ("No published figure", sizing.unrated)):
        if fits:
            yield f"{label}: {listed((fit.preset.accelerator.id for fit in fits), 'and')}."


def _row(fit: Fit, step: Fraction) -> tuple[str, ...]:
    layout, link = fit.layout, fit.busiest
    devices = counted(layout.devices, "GPU")
    if layout.topology:
        devices = f"{counted(layout.domains, 'slice')} of {layout.topology}"
    return (
        fit.preset.name,
        layout.machine.type,
        f"{layout.nodes:,}",
        devices,
        f"{link.name} {number(link.required_gbps)} of {number(link.gbps)}" if fit.load else "none",
        "-" if fit.headroom is None else percent(fit.headroom),
        time_text(fit.load * step),
    )


def as_json(sizing: Sizing) -> dict[str, object]:
    job, site = sizing.workload, sizing.site
    return {
        "required_gbps": _json_number(job.required_gbps),
        "links_per_node": site.links_per_node if site else None,
        "nodes": job.nodes,
        "wire_bytes": _json_number(job.wire_bytes),
        "latency_seconds": _json_number(job.latency),
        "switches": site.switches._asdict() if site and site.switches else None,
        "presets": [_fit_json(fit, job.step) for fit in sizing.meeting],
        "too_slow": [fit.preset.name for fit in sizing.too_slow],
        "unrated": [fit.preset.name for fit in sizing.unrated],
        "command": sizing.meeting[0].command if sizing.meeting else None,
        "arithmetic": list(explain.arithmetic(job)),
        "assumptions": list(explain.assumptions(job)),
        "warnings": sizing.warnings,
    }


def _fit_json(fit: Fit, step: Fraction) -> dict[str, object]:
    layout = fit.layout
    return {
        "name": fit.preset.name,
        "machine_type": layout.machine.type,
        "nodes": layout.nodes,
        "devices": layout.devices,
        "topology": layout.topology,
        "slices": layout.domains if layout.topology else None,
        "required_gbps": _json_number(fit.nics.required_gbps),
        "available_gbps": _json_number(fit.nics.gbps or None),
        "busiest_link": fit.busiest.name if fit.load else None,
        "headroom": _json_number(fit.headroom),
        "communication_seconds": _json_number(fit.load * step),
        "command": fit.command,
    }


def _json_number(value: Fraction | None) -> float | None:
    if value is None:
        return None
    return int(value) if value.denominator == 1 else float(value)
