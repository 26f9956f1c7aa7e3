"""`gke.manifests`: a site's own Kubernetes objects, in a form that Helm installs and upgrades."""

import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML, events

from blueprintgen import kubernetes, yamlfile
from blueprintgen.findings import InputError, Position, refusal
from blueprintgen.kubernetes import field
from blueprintgen.records import replace
from blueprintgen.spec.model.gke import SiteManifest
from blueprintgen.spec.source import Source
from blueprintgen.yamlfile import Mapping, Node, Scalar, Sequence

_LONGEST_NAME = 38  # kubectl-apply takes 44 characters, and ours start with `site-`
# What `kubectl get` adds. The API server refuses an update that names another uid or version.
_SET_BY_SERVER = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")
# Helm reads YAML 1.1, in which these words and what starts with a digit are not text.
_PLAIN_KEY = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][-\w./]*", re.IGNORECASE)


def resolve_manifests(paths: list[str], source: Source) -> tuple[SiteManifest, ...]:
    manifests: dict[str, SiteManifest] = {}
    for index, path in enumerate(map(Path, paths)):
        name = re.sub("[^a-z0-9]+", "-", path.stem.lower())[:_LONGEST_NAME].strip("-")
        manifest = _read(name, path, source / index)
        if not name or manifests.setdefault(name, manifest).text != manifest.text:
            message = f"{path.name} gives no Helm release a name of its own"
            raise (source / index).refusal(message, "Rename the file.")
    return tuple(manifests.values())


def _read(name: str, path: Path, source: Source) -> SiteManifest:
    try:
        data = yamlfile.read_bytes(path)
    except InputError as refused:
        message = f"{path}: {refused.findings[0].message}"
        remedy = "Give a path relative to the file that holds it."
        raise source.refusal(message, remedy, "unreadable-file") from None
    manifest = kubernetes.parse(data, str(path))
    if not manifest.text.strip():
        raise source.refusal(f"{path} is empty", "Fill it in, or remove it from the spec.")
    objects = [*map(_checked, manifest.objects)]
    plain = [*map(yamlfile.plain, objects)]
    _refuse_twins(objects, plain)
    text = re.sub(r"\r\n?", "\n", manifest.text)
    if manifest.has_list or any({"uid", "resourceVersion"} & {*each["metadata"]} for each in plain):
        text = _written([*map(_as_declared, objects)])
    classes = {
        str(field(each, "metadata.name")): each.get("globalDefault") is True
        for each in plain
        if each["kind"] == "PriorityClass"
    }
    return SiteManifest(name, text, classes)


def _checked(node: Node) -> Mapping:
    if isinstance(node, Mapping) and isinstance(metadata := node.entries.get("metadata"), Mapping):
        needed = (node.entries.get("apiVersion"), node.entries.get("kind"))
        needed_all = (*needed, metadata.entries.get("name"))
        if all(isinstance(each, Scalar) and each.value for each in needed_all):
            return node
    remedy = "Give it apiVersion, kind and metadata.name."
    raise refusal("spec-value", node.at, "this is not a Kubernetes object", remedy)


def _refuse_twins(objects: list[Mapping], plain: list[object]) -> None:
    seen: dict[str, Position] = {}
    for node, each in zip(objects, plain, strict=True):
        kind, name = field(each, "kind"), field(each, "metadata.name")
        group = str(field(each, "apiVersion")).rpartition("/")[0]
        key = f"{group} {kind} {field(each, 'metadata.namespace')} {name}"
        if key in seen:
            message = f"the {kind} {name} is already on line {seen[key].line}"
            raise refusal("spec-value", node.at, message, "Keep one of the two.")
        seen[key] = node.at


def _as_declared(node: Mapping) -> Mapping:
    """The object without what the server added to it."""
    metadata = node.entries["metadata"]
    assert isinstance(metadata, Mapping)
    declared = {key: each for key, each in metadata.entries.items() if key not in _SET_BY_SERVER}
    entries = node.entries | {"metadata": replace(metadata, entries=declared)}
    return replace(node, entries={key: each for key, each in entries.items() if key != "status"})


def _written(objects: list[Mapping]) -> str:
    """A document for each object. A scalar stays bare or quoted, so that it keeps its type."""
    stream: list[events.Event] = [events.StreamStartEvent()]
    for node in objects:
        stream += [events.DocumentStartEvent(explicit=True), *_events(node)]
        stream.append(events.DocumentEndEvent(explicit=False))
    yaml, text = YAML(pure=True), StringIO()
    yaml.width = yamlfile.MAX_BYTES
    yaml.emit([*stream, events.StreamEndEvent()], text)
    return text.getvalue()


def _events(node: Node) -> Iterator[events.Event]:
    if isinstance(node, Scalar):
        yield _scalar(node.text or "null" if node.bare else node.text, is_bare=node.bare)
    elif isinstance(node, Sequence):
        yield events.SequenceStartEvent(None, None, implicit=True)
        for item in node.items:
            yield from _events(item)
        yield events.SequenceEndEvent()
    else:
        yield events.MappingStartEvent(None, None, implicit=True)
        for key, value in node.entries.items():
            yield _scalar(key, is_bare=bool(_PLAIN_KEY.fullmatch(key)))
            yield from _events(value)
        yield events.MappingEndEvent()


def _scalar(text: str, *, is_bare: bool) -> events.Event:
    style = None if is_bare else '"'
    return events.ScalarEvent(None, None, (is_bare, True, False), text, style=style)
