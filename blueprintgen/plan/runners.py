"""Components as the runners of a Toolkit `startup-script` module."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Literal

from blueprintgen.plan.components import Component
from blueprintgen.plan.versions import minimums
from blueprintgen.records import Record

# One level below a folder that exists, as the module's `mkdir` makes no parents.
HOME = "/opt/blueprintgen"


class Runner(Record):
    """Has either a `file` under templates/node/, or `content`, which is only text."""

    type: Literal["data", "shell"]
    destination: str
    file: str | None = None
    content: str | None = None


class Startup(Record):
    """One `startup-script` module."""

    runners: tuple[Runner, ...]
    settings: tuple[tuple[str, bool], ...] = ()  # the module's other settings


def placed(file: str, name: str | None = None) -> Runner:
    return Runner("data", f"{HOME}/{name or file.rpartition('/')[2]}", file=file)


def variables(name: str, values: Mapping[str, str], prefix: str = "") -> Runner:
    lines = (f"{prefix}{key}={shlex.quote(value)}\n" for key, value in values.items())
    return Runner("data", f"{HOME}/{name}", content="".join(lines))


def node_runners(
    setup: Sequence[Component],
    start: Sequence[Component],
    settings: Mapping[str, str],
    extra: Sequence[Runner] = (),
) -> tuple[Runner, ...]:
    """Places the steps' files and their settings, then runs node.sh."""
    steps = {
        "SETUP": " ".join(component.name for component in setup),
        "START": " ".join(component.name for component in start),
    }
    return (
        variables("settings.env", {**steps, **settings, "MINIMUMS": minimums()}),
        placed("lib.sh"),
        placed("versions.sh"),
        *(placed(f"components/{each.name}.sh") for each in dict.fromkeys([*setup, *start])),
        *(placed(f"units/{each.unit}") for each in start if each.unit),
        *extra,
        Runner("shell", f"{HOME}/node.sh", file="node.sh"),
    )
