"""Adds what one target needs to the start-up script that the machine's software calls for."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from blueprintgen.plan.runners import Startup, placed, variables
from blueprintgen.records import replace


def extended(
    startup: Startup,
    *,
    step: str | None = None,
    settings: Mapping[str, str] | None = None,
    files: Sequence[str] = (),
) -> Startup:
    """`step` is the file of a component that starts before the others. `files` are only placed."""
    environment, *middle, last = startup.runners
    lines = variables("", settings or {}).content or ""
    if step:
        lines += f'START="{PurePosixPath(step).stem} $START"\n'
    environment = replace(environment, content=f"{environment.content}{lines}")
    added = map(placed, filter(None, (step, *files)))
    return replace(startup, runners=(environment, *middle, *added, last))
