"""Finds the line of a spec that a message is about."""

from blueprintgen.findings import Finding, InputError, Position, error
from blueprintgen.records import Record
from blueprintgen.spec.layers import items_of
from blueprintgen.yamlfile import Mapping, Node


class Source(Record):
    """A place in the merged spec, which the user may or may not have written."""

    node: Node | None
    at: Position  # of the value if it is written, else of the nearest key that is
    key_at: Position
    path: tuple[str, ...] = ()
    inherited_files: frozenset[str] = frozenset()  # those that the spec extends

    def __truediv__(self, key: str | int) -> "Source":
        node, at, key_at = None, self.at, self.at
        if isinstance(self.node, Mapping) and (node := self.node.entries.get(str(key))):
            key_at = self.node.keys[str(key)]
            at = key_at if isinstance(node, Mapping) else node.at
        elif self.node and isinstance(key, int):
            node = items_of(self.node)[key]
            at = key_at = node.at
        return Source(node, at, key_at, (*self.path, str(key)), self.inherited_files)

    @property
    def is_inherited(self) -> bool:
        return self.at.file in self.inherited_files

    def of(self, keys: tuple[str, ...]) -> "Source":
        return (self / keys[0]).of(keys[1:]) if keys else self

    def __str__(self) -> str:
        return ".".join(self.path) or "the spec"

    def error(self, message: str, remedy: str, rule: str = "spec-value") -> Finding:
        return error(rule, self.at, message, remedy)

    def refusal(self, message: str, remedy: str, rule: str = "spec-value") -> InputError:
        return InputError(self.error(message, remedy, rule))
