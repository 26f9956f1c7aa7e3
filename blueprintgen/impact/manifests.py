"""Compares the Kubernetes objects that kubectl-apply installs, one by one."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from blueprintgen import kubernetes, yamlfile
from blueprintgen.blueprint.document import GENERATED_HEADER
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.findings import InputError
from blueprintgen.impact import objects
from blueprintgen.impact.change import Change, Effect, Impact
from blueprintgen.impact.edits import canonical_json
from blueprintgen.impact.files import Files, staged
from blueprintgen.impact.objects import KubernetesObject, Objects
from blueprintgen.records import Record

_NOT_READ = Effect(
    Impact.UNKNOWN,
    "blueprintgen cannot read all of the manifest, so some objects are not compared.",
)
_SUFFIXES = (".yaml", ".yml", ".tftpl")  # of the files that the module takes from a folder


class Release(Record):
    """A Helm release of plain objects."""

    setting: str
    name: str  # for messages
    namespace: str
    source: Value
    content: Value
    variables: Value

    @property
    def path(self) -> str | None:
        return next((path for _, path in staged(self.source, ())), None)

    @property
    def is_local(self) -> bool:
        """Whether its text is in the blueprint or beside it."""
        return self.path is not None or self.content.text is not None

    @property
    def inputs(self) -> str:
        return canonical_json(
            [each.plain() for each in (self.source, self.content, self.variables)]
        )


class _Contents(Record):
    objects: dict[str, KubernetesObject]
    unread: list[str]  # documents that are not plain YAML, and files that are missing


def releases_of(module: Module) -> dict[str, Release]:
    """By what Terraform knows each by. Without a name, that is a hash of the whole entry."""
    releases = {}
    for entry in module.value("apply_manifests").items:
        if entry["enable"].flag is not False:
            name, namespace = entry["name"].name, entry["namespace"].name or "default"
            inputs = entry["source"], entry["content"], entry["template_vars"]
            key = f"{namespace}/{name or canonical_json(entry.plain())}"
            releases[key] = Release("apply_manifests", name or "without a name", namespace, *inputs)
    kueue, gib = module.value("kueue"), module.value("gib")
    if kueue["install"].is_set and not kueue["config_path"].is_null:
        inputs = kueue["config_path"], kueue["content"], kueue["config_template_vars"]
        releases["kueue"] = Release("kueue.config_path", "kueue-config", "kueue-system", *inputs)
    if gib["install"].is_set:
        inputs = gib["path"], gib["content"], gib["template_vars"]
        releases["gib"] = Release("gib.path", "nccl-gib", "kube-system", *inputs)
    return releases


def object_changes(
    old: Blueprint, new: Blueprint, successors: dict[str, str], files: Files
) -> Iterator[Change]:
    """A change for each object that is removed, changed or added."""
    before, after = _Side(old, files, is_new=False), _Side(new, files, is_new=True)
    # Under another id or in another group, a module's releases are uninstalled.
    stay = {
        key
        for key in before.releases.keys() & after.releases.keys()
        if successors.get(key[0]) == key[0]
        and old.modules[key[0]].group == new.modules[key[0]].group
    }
    same = {key for key in stay if before.given(key) == after.given(key)}
    for key in sorted(same):  # A caller may say that a file differs, without giving its text.
        if (path := before.releases[key].path) and files.changed_at(path):
            yield _not_read(key, before.releases[key])
    going = [key for key in before.releases if key not in same]
    coming = [key for key in after.releases if key not in same]
    deployed = before.all_objects() if going or coming else {}
    arriving = {
        name: key
        for key in coming
        for name in after.contents(key).objects
        if key not in stay or name not in before.contents(key).objects
    }
    for key in going:
        release, was = before.releases[key], before.contents(key)
        now = after.contents(key) if key in stay else _Contents({}, [])
        has_new_inputs = key in stay and release.inputs != after.releases[key].inputs
        if release.is_local and (was.unread != now.unread or (was.unread and has_new_inputs)):
            yield _not_read(key, release)
        yield from _changes(key[0], release, was, now, deployed, arriving)
    for name, key in arriving.items():
        if name not in deployed:
            setting, cause = after.releases[key].setting, f"{name} is added"
            yield Change.of(objects.ADDED, key[0], setting, cause=cause, resource=name)


def _not_read(key: tuple[str, str], release: Release) -> Change:
    cause = f"the release {release.name} changes"
    return Change.of(_NOT_READ, key[0], release.setting, cause=cause)


def _changes(
    module: str,
    release: Release,
    was: _Contents,
    now: _Contents,
    deployed: Objects,
    arriving: Collection[str],
) -> Iterator[Change]:
    for name, old in was.objects.items():
        if new := now.objects.get(name):
            if new.body == old.body:
                continue
            effect, fields = objects.change_of(old, new, deployed)
            cause = f"{name} changes in {', '.join(fields)}"
        else:
            effect, cause = objects.removal_of(old, deployed), f"{name} is removed"
            if name in arriving:
                effect = objects.move_of(old, deployed)
                cause = f"{name} leaves the release {release.name} for another"
            if now.unread != was.unread and now.unread and effect.impact is not Impact.DESTROY:
                continue  # It may be in what cannot be read.
        yield Change.of(effect, module, release.setting, cause=cause, resource=name)


class _Side:
    """The releases of one blueprint, by module id and key. Each is read at most once."""

    def __init__(self, blueprint: Blueprint, files: Files, *, is_new: bool) -> None:
        self._folder, self._files, self._is_new = Path(blueprint.at.file).parent, files, is_new
        self._contents: dict[tuple[str, str], _Contents] = {}
        self.releases = {
            (module.id, key): release
            for module in blueprint.modules_of(ModuleKind.KUBECTL_APPLY)
            for key, release in releases_of(module).items()
        }

    def given(self, key: tuple[str, str]) -> object:
        """All that decides the release's objects."""
        return self.releases[key].inputs, self._texts(key)

    def _texts(self, key: tuple[str, str]) -> list[str | None]:
        release = self.releases[key]
        if (path := release.path) is None:
            return [release.content.text]
        if (text := self._files.text_of(path, is_new=self._is_new)) is not None:
            return [text]
        try:
            names = sorted(each.name for each in (self._folder / path).iterdir())
        except (OSError, ValueError):
            return [None]
        paths = (posixpath.join(path, name) for name in names if name.endswith(_SUFFIXES))
        return [self._files.text_of(each, is_new=self._is_new) for each in paths]

    def contents(self, key: tuple[str, str]) -> _Contents:
        if key not in self._contents:
            self._contents[key] = contents = _Contents({}, [])
            for text in self._texts(key):
                _read(text, self.releases[key], contents)
        return self._contents[key]

    def all_objects(self) -> Objects:
        return {n: each for key in self.releases for n, each in self.contents(key).objects.items()}


def _read(text: str | None, release: Release, into: _Contents) -> None:
    """Each document is parsed alone, so that a template's loop in one does not hide the others."""
    if text is None:
        into.unread.append("")
        return
    variables = {name: value.plain() for name, value in release.variables.entries.items()}
    for document in re.split(r"(?m)^---(?=\s|$)", text):
        try:
            bodies = [*map(yamlfile.plain, kubernetes.parse(document.encode(), "").objects)]
        except InputError:
            bodies = [None]
        for body in bodies:
            filled = _filled(body, variables) if variables else body
            if name := objects.name_of(filled, release.namespace):
                into.objects[name] = KubernetesObject(
                    name, filled, text.startswith(GENERATED_HEADER)
                )
            else:
                into.unread.append(document)


def _filled(value: Any, variables: dict[str, Any]) -> Any:
    """The value with each ${name} replaced, as Terraform's templatefile does."""
    if isinstance(value, dict):
        return {key: _filled(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, variables) for item in value]
    if not isinstance(value, str):
        return value
    if (whole := re.fullmatch(r"\$\{(\w+)\}", value)) and isinstance(variables.get(whole[1]), int):
        return variables[whole[1]]
    return re.sub(r"\$\{(\w+)\}", lambda found: str(variables.get(found[1], found[0])), value)
