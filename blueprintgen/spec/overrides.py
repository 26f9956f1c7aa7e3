"""A spec's `overrides`, as a list of edits in the order in which they apply."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from blueprintgen.findings import Position
from blueprintgen.records import Record
from blueprintgen.spec.layers import is_null
from blueprintgen.yamlfile import Mapping, Node

USE = "use"


class Override(Record):
    target: str  # a module id, or a pattern for some
    target_at: Position
    key: str  # a setting, or `use`
    adds: bool  # the key is written with `+`
    value: Node
    at: Position  # of the key
    inherited: bool

    @property
    def is_pattern(self) -> bool:
        return _is_pattern(self.target)

    def matches(self, module_id: str) -> bool:
        return fnmatchcase(module_id, self.target)


def overrides_of(layers: list[Mapping]) -> tuple[Override, ...]:
    """The spec's own layer is the last. `null` removes what the earlier ones gave."""
    found: list[Override] = []
    for layer in layers:
        section = layer.entries.get("overrides")
        if isinstance(section, Mapping):
            removed = {target for target, node in section.entries.items() if is_null(node)}
            found = [override for override in found if override.target not in removed]
            found += _overrides_in(section, inherited=layer is not layers[-1])
        elif section:
            found = []
    return tuple(found)


def _overrides_in(section: Mapping, *, inherited: bool) -> Iterator[Override]:
    """Patterns come first, so that a module's own entry wins however the file is ordered."""
    for target in sorted(section.entries, key=lambda target: not _is_pattern(target)):
        settings = section.entries[target]
        if not isinstance(settings, Mapping):
            continue
        for key, value in settings.entries.items():
            yield Override(
                target=target,
                target_at=section.keys[target],
                key=key.removesuffix("+"),
                adds=key.endswith("+"),
                value=value,
                at=settings.keys[key],
                inherited=inherited,
            )


def _is_pattern(target: str) -> bool:
    return any(character in target for character in "*?[")
