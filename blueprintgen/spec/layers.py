"""Merges a spec with what it extends. Every value keeps its place in the file that set it."""

import glob
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from blueprintgen import yamlfile
from blueprintgen.findings import InputError, Position, refusal
from blueprintgen.records import replace
from blueprintgen.spec.schema.keys import FORMAT
from blueprintgen.yamlfile import Mapping, Node, Scalar, Sequence

MOST_LAYERS = 16
_ADDITIVE = {
    ("network", "avoid"),
    ("network", "neighbours"),
    ("ignore",),
    ("packages",),
    ("enforce",),
    ("network", "allow_egress"),
    ("gke", "manifests"),
}
# Keys whose values are paths. `*` stands for any name.
_PATHS = (("scripts", "*", "file"), ("gke", "manifests"))


def layers_of(root: Node, path: Path) -> list[Mapping]:
    """The spec at `path`, whose content is `root`, after its ancestors."""
    layers = [_layer(root, path)]
    seen = {os.path.realpath(path)}
    while isinstance(link := layers[0].entries.get("extends"), Scalar) and not is_null(link):
        path = path.parent / link.text
        layers.insert(0, _layer(_read_parent(path, link.at), path))
        if (real := os.path.realpath(path)) in seen:
            message = f"{link.text} extends itself, directly or through other files"
            raise refusal("spec-extends", link.at, message, "Remove one `extends` of the circle.")
        if len(layers) > MOST_LAYERS:
            message = f"`extends` goes more than {MOST_LAYERS} files deep"
            raise refusal("input-limit", link.at, message, "Merge some of the files.")
        seen.add(real)
    return layers


def files_named(layers: list[Mapping]) -> list[Path]:
    """The scripts and manifests of a spec."""
    nodes: list[Node] = []
    for keys in _PATHS:
        found: list[Node] = [*layers]
        for key in keys:
            maps = (node.entries for node in found if isinstance(node, Mapping))
            found = [node for each in maps for name, node in each.items() if key in (name, "*")]
        nodes += (item for node in found for item in items_of(node))
    return [Path(node.text) for node in nodes if isinstance(node, Scalar) and not is_null(node)]


def merge(layers: list[Mapping]) -> Mapping:
    """Later layers win. Maps merge, `null` removes a key, and a few lists add up."""
    merged = Mapping({}, {}, layers[-1].at)
    for layer in layers:
        merged = _merge_maps(merged, layer, ())
    return merged


def node_of(value: Any, at: Position) -> Node:
    """A plain value as if it had been read at `at`."""
    if isinstance(value, dict):
        entries = {str(key): node_of(item, at) for key, item in value.items()}
        return Mapping(entries, dict.fromkeys(entries, at), at)
    if isinstance(value, list | tuple):
        return Sequence([node_of(item, at) for item in value], at)
    if value is None or isinstance(value, bool):
        return Scalar("null" if value is None else str(value).lower(), bare=True, at=at)
    return Scalar(str(value), isinstance(value, int | float), at)


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.value is None


def items_of(node: Node) -> list[Node]:
    """People write a list of one without its brackets."""
    return node.items if isinstance(node, Sequence) else [node]


def _read_parent(path: Path, at: Position) -> Node:
    try:
        data = yamlfile.read_bytes(path)
    except InputError as failure:
        message = f"extends {path}, but {failure.findings[0].message}"
        remedy = "Give a path relative to the file that holds it."
        raise refusal("spec-extends", at, message, remedy) from None
    return _parsed(data, str(path))


@lru_cache(maxsize=8)
def _parsed(data: bytes, file: str) -> Node:
    """A fleet's specs extend the same few files."""
    return yamlfile.parse(data, file).root


def _layer(root: Node, path: Path) -> Mapping:
    if not isinstance(root, Mapping):
        remedy = "A spec starts with `version: 1` and `preset:`; `blueprintgen new` writes one."
        raise refusal("spec-value", root.at, "the file holds no keys and values", remedy)
    if "blueprint_name" in root.entries:
        remedy = "Give the cluster.yaml, or use `blueprintgen check` on a blueprint."
        raise refusal("spec-value", root.at, "this is a blueprint, not a spec", remedy)
    version = root.entries.get("version")
    if isinstance(version, Scalar) and isinstance(version.value, int) and version.value > FORMAT:
        message = f"the spec has format {version.text}, and this release reads format {FORMAT}"
        raise refusal("spec-value", version.at, message, "Upgrade blueprintgen.")
    # Paths are relative to the file that holds them, which merging forgets.
    layer = _rebased(root, ("network", "neighbours"), Path(glob.escape(str(path.parent))))
    for keys in _PATHS:
        layer = _rebased(layer, keys, path.parent)
    assert isinstance(layer, Mapping)
    return layer


def _rebased(node: Node, keys: tuple[str, ...], folder: Path) -> Node:
    """The node with `folder` put before each path that it has under these keys."""
    if isinstance(node, Mapping):
        entries = {
            key: _rebased(child, keys[1:], folder) if keys and keys[0] in (key, "*") else child
            for key, child in node.entries.items()
        }
        return replace(node, entries=entries)
    if keys or is_null(node):
        return node
    if isinstance(node, Sequence):
        return replace(node, items=[_rebased(item, keys, folder) for item in node.items])
    return replace(node, text=str(folder / node.text), bare=False)


def _merge_maps(old: Mapping, new: Mapping, path: tuple[str, ...]) -> Mapping:
    entries = dict(old.entries)
    settings = len(path) == 2 and path[0] == "overrides"  # where null is a value, and maps replace
    for key, node in new.entries.items():
        before = entries.get(key)
        if settings:
            entries[key] = node
        elif is_null(node) and (*path, key) == ("enforce",):
            continue  # No file can lift what another enforces.
        elif is_null(node):
            entries.pop(key, None)
        elif isinstance(node, Mapping):
            base = before if isinstance(before, Mapping) else Mapping({}, {}, node.at)
            entries[key] = _merge_maps(base, node, (*path, key))
        elif before and (*path, key) in _ADDITIVE:
            entries[key] = Sequence(items_of(before) + items_of(node), node.at)
        else:
            entries[key] = node
    return Mapping(entries, old.keys | new.keys, new.at)
