"""What `new` is asked for, as the spec that the user would have written."""

from collections.abc import Iterable

from blueprintgen.findings import Position
from blueprintgen.records import Record
from blueprintgen.spec.layers import node_of
from blueprintgen.spec.schema.keys import FORMAT
from blueprintgen.yamlfile import Mapping, Node


class RequestedKey(Record):
    key: str  # such as pools.main.nodes
    value: Node  # its position names the flag that gave it


def requested(preset: str, settings: Iterable[RequestedKey], at: Position) -> Mapping:
    """Later settings win."""
    root = node_of({"version": FORMAT, "preset": preset.strip().lower()}, at)
    assert isinstance(root, Mapping)
    for each in settings:
        _put(root, each.key.split("."), each.value)
    return root


def _put(section: Mapping, keys: list[str], value: Node) -> None:
    key, *rest = keys
    section.keys[key] = value.at
    if not rest:
        section.entries[key] = value
        return
    inner = section.entries.get(key)
    if not isinstance(inner, Mapping):
        inner = section.entries[key] = Mapping({}, {}, value.at)
    _put(inner, rest, value)
