"""A rendered blueprint as lines, each of which knows what it came from."""

from blueprintgen.findings import Position
from blueprintgen.records import Record


class Line(Record):
    text: str
    origin: Position | None = None  # in the spec, for a line that the user asked for


def text_of(lines: list[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)
