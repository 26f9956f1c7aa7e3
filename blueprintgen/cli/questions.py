"""What `new` asks on a terminal."""

from collections.abc import Iterator
from pathlib import Path

import click

from blueprintgen.catalog.targets import TargetId
from blueprintgen.cli.printing import print_findings
from blueprintgen.findings import InputError, Position
from blueprintgen.records import Record
from blueprintgen.spec.layers import node_of
from blueprintgen.spec.loading import load_spec
from blueprintgen.spec.model import Spec
from blueprintgen.spec.presets import find_preset
from blueprintgen.spec.request import RequestedKey, requested
from blueprintgen.spec.source import Source
from blueprintgen.yamlfile import Mapping

_ANSWER = Position("your answer")
_LATER = "Enter to leave it for later"


class _Question(Record):
    key: str
    text: str
    default: object = ""


def ask_preset() -> str:
    while True:
        name: str = click.prompt("Preset", default="a4-slurm")
        try:
            return find_preset(name, Source(None, _ANSWER, _ANSWER)).name
        except InputError as refused:
            print_findings(refused.findings, err=True)


def complete(preset: str, settings: list[RequestedKey], path: Path) -> Mapping:
    """Ask for what neither a flag nor an inherited file gives, again if an answer is refused."""

    def load(given: list[RequestedKey]) -> Spec:
        return load_spec(requested(preset, given, Position("--preset")), path)

    spec, settled = load(settings), set()
    while question := next((q for q in _open_questions(spec) if q.key not in settled), None):
        answer = click.prompt(
            question.text, default=str(question.default), show_default=question.default != ""
        ).strip()
        given = [
            RequestedKey(
                question.key, node_of(int(answer) if answer.isdecimal() else answer, _ANSWER)
            )
        ]
        try:
            if answer:
                spec, settings = load(settings + given), settings + given
            settled.add(question.key)
        except InputError as refused:
            print_findings(refused.findings, err=True)
    return requested(preset, settings, Position("--preset"))


def _open_questions(spec: Spec) -> Iterator[_Question]:
    return (q for q in _questions(spec) if not spec.source.of(tuple(q.key.split("."))).node)


def _questions(spec: Spec) -> Iterator[_Question]:
    main = spec.main
    yield _Question("project", f"Project id ({_LATER})")
    yield _Question("zone", "Zone", spec.zone)
    if main.slices:
        yield _Question("pools.main.topology", "Topology of a slice", main.slices.topology)
    else:
        yield _Question("pools.main.nodes", "Nodes", main.nodes)
    offered = spec.preset.capacity(main.machine)
    if len(offered) > 1 and not main.reservation:
        yield _Question("pools.main.capacity", f"Capacity ({', '.join(offered)})", main.capacity)
    if main.capacity.reserved:
        yield _Question("pools.main.reservation", f"Reservation ({_LATER})")
    if spec.target == TargetId.GKE:
        text = f"The range that you deploy from, such as 203.0.113.7/32 ({_LATER})"
        yield _Question("network.admin_ranges", text)
    yield _Question("state_bucket", f"Bucket for Terraform's state ({_LATER})")
