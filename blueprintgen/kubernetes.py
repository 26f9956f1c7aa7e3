"""Reads a manifest, which is a file of Kubernetes objects."""

from collections.abc import Iterator
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.records import Record
from blueprintgen.yamlfile import Mapping, Node, Scalar, Sequence

# As many as a file of the largest size holds, at four bytes each.
_MOST_VALUES = yamlfile.MAX_BYTES // 4


class Manifest(Record):
    objects: list[Node]  # with the items of each list in its place
    text: str
    has_list: bool


def parse(data: bytes, file: str) -> Manifest:
    roots, text = yamlfile.parse_all(data, file, _MOST_VALUES)
    filled = [root for root in roots if not isinstance(root, Scalar) or root.value is not None]
    objects = [each for root in filled for each in _flattened(root)]
    return Manifest(objects, text, any(_items(root) is not None for root in filled))


def field(value: Any, path: str) -> Any:
    """What a plain object holds at a path such as `spec.replicas`, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _flattened(node: Node) -> Iterator[Node]:
    items = _items(node)
    if items is None:
        yield node
    for item in items or ():
        yield from _flattened(item)


def _items(node: Node) -> list[Node] | None:
    """The items of a `List`, or of a kind such as `ConfigMapList`."""
    entries = node.entries if isinstance(node, Mapping) else {}
    kind, items = entries.get("kind"), entries.get("items")
    is_list = isinstance(kind, Scalar) and kind.text.endswith("List")
    return items.items if is_list and isinstance(items, Sequence) else None
