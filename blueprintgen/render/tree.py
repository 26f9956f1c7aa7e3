"""A rendered blueprint as a tree of groups, modules and settings that can be edited.

Each leaf keeps its lines, so whatever is not edited is written again as it was, with its comments.
ruamel's round trip does not do that: it respells nulls and maps in flow style, and leaves the
comment of a removed key above the next one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from blueprintgen import yamlfile
from blueprintgen.findings import Position
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record, replace
from blueprintgen.render import quoting
from blueprintgen.render.lines import Line, text_of
from blueprintgen.yamlfile import Mapping, Node, Sequence

MODULE_KEY_INDENT = 4
SETTING_INDENT = 6


class Entry(Record):
    """A key with its value, and the comments above it."""

    lines: list[Line]

    @classmethod
    def of(cls, key: str, value: Node, indent: int, at: Position) -> "Entry":
        """A new entry. Each of its lines leads to the part of `value` that it holds, or to `at`."""
        text = f"{' ' * indent}{quoting.plain_quote(key)}:{quoting.block(_as_data(value), indent)}"
        return cls(_traced(text, value, at))

    @property
    def value(self) -> Node:
        """Its positions count the entry's own lines, and name no file."""
        [value] = _as_mapping(parse(self.lines)).entries.values()
        return value

    @property
    def indent(self) -> int:
        return _indent_of(self.lines[0])

    @property
    def comments(self) -> list[Line]:
        return self.lines[: self._key_index]

    @property
    def head(self) -> list[Line]:
        """The comments and the key's line."""
        return self.lines[: self._key_index + 1]

    @property
    def is_block(self) -> bool:
        """Whether the value starts on the line after the key."""
        return self.head[-1].text.endswith(":") and len(self.lines) > len(self.head)

    def children(self) -> dict[str, "Entry"]:
        """The entries of a map in block style."""
        return _entries(self.lines, _as_mapping(self.value), len(self.lines))

    @property
    def _key_index(self) -> int:
        return next(index for index, line in enumerate(self.lines) if not _is_comment(line))


@dataclass
class ModuleText:
    id: str
    comments: list[Line]
    keys: dict[str, Entry]  # `id`, `source`, `use` and so on; of `settings`, only the key's line
    settings: dict[str, Entry] = field(default_factory=dict)

    def lines(self) -> Iterator[Line]:
        body = []
        for key, entry in self.keys.items():
            if key != "settings":
                body += entry.lines
            elif self.settings:
                body += entry.lines + joined(self.settings)
        first, *rest = body
        yield from self.comments
        yield replace(first, text=f"  - {first.text.lstrip()}")
        yield from rest


@dataclass
class GroupText:
    head: list[Line]  # down to `modules:`
    modules: list[ModuleText]


@dataclass
class Tree:
    before_variables: list[Line]
    variables: dict[str, Entry]
    before_groups: list[Line]
    groups: dict[str, GroupText]

    @property
    def modules(self) -> list[ModuleText]:
        return [module for group in self.groups.values() for module in group.modules]

    def lines(self) -> list[Line]:
        """A group without modules is left out."""
        lines = [*self.before_variables, *joined(self.variables), *self.before_groups]
        for group_index, group in enumerate(each for each in self.groups.values() if each.modules):
            lines += [Line(""), *group.head] if group_index else group.head
            for index, module in enumerate(group.modules):
                lines += [Line(""), *module.lines()] if index else module.lines()
        return lines


def split(text: str) -> Tree:
    """Our templates write `vars`, groups, modules and `settings` in block style."""
    lines = [Line(line) for line in text.split("\n")[:-1]]
    root = _as_mapping(parse(lines))
    variables = _as_mapping(root.entries["vars"])
    variables_end = lines.index(Line(""), variables.at.line)
    groups = _item_spans(lines, root.entries["deployment_groups"], len(lines))
    return Tree(
        before_variables=lines[: root.keys["vars"].line],
        variables=_entries(lines, variables, variables_end),
        before_groups=lines[variables_end : root.keys["deployment_groups"].line],
        groups={_text(node, "group"): _group(lines, node, *span) for node, *span in groups},
    )


def parse(lines: list[Line]) -> Node:
    return yamlfile.parse(text_of(lines).encode(), "").root


def joined(entries: dict[str, Entry]) -> list[Line]:
    return [line for entry in entries.values() for line in entry.lines]


def item_lines(items: Sequence, indent: int) -> list[Line]:
    """The lines that these items take in a list in block style."""
    if not items.items:
        return []
    text = f"{' ' * indent}list:{quoting.block_list([*map(_as_data, items.items)], indent)}"
    return _traced(text, items, items.at)[1:]


def _traced(text: str, value: Node, at: Position) -> list[Line]:
    """The lines of a rendered key and its value, each with its place in the spec."""
    lines = [Line(line, at) for line in text.split("\n")]
    origins = dict(reversed(list(_origins(Entry(lines).value, value))))
    origin = at
    for index, line in enumerate(lines[1:], 1):
        origin = origins.get(index + 1, origin)
        lines[index] = replace(line, origin=origin)
    return lines


def _group(lines: list[Line], node: Mapping, start: int, end: int) -> GroupText:
    modules = _item_spans(lines, node.entries["modules"], end)
    head = lines[start : node.keys["modules"].line]
    return GroupText(head, [_module(lines, *each) for each in modules])


def _module(lines: list[Line], node: Mapping, start: int, end: int) -> ModuleText:
    first = node.at.line - 1
    lines = [*lines[:first], Line(lines[first].text.replace("-", " ", 1)), *lines[first + 1 : end]]
    keys = _entries(lines, node, end)
    settings = keys["settings"].children()
    keys["settings"] = Entry(keys["settings"].head)
    return ModuleText(_text(node, "id"), lines[start:first], keys, settings)


def _item_spans(lines: list[Line], node: Node, end: int) -> list[tuple[Mapping, int, int]]:
    assert isinstance(node, Sequence)
    spans = _spans(lines, [item.at for item in node.items], end)
    return [(_as_mapping(item), *span) for item, span in zip(node.items, spans, strict=True)]


def _entries(lines: list[Line], node: Mapping, end: int) -> dict[str, Entry]:
    spans = zip(node.keys, _spans(lines, list(node.keys.values()), end), strict=True)
    return {key: Entry(lines[start:stop]) for key, (start, stop) in spans}


def _spans(lines: list[Line], places: list[Position], end: int) -> Iterator[tuple[int, int]]:
    """The lines of what starts at each place, with its comments and without blank lines after."""
    starts = [_start_of_comments(lines, at.line - 1) for at in places]
    for start, next_start in pairwise([*starts, end]):
        stop = next_start
        while not lines[stop - 1].text:
            stop -= 1
        yield start, stop


def _start_of_comments(lines: list[Line], index: int) -> int:
    comment = f"{' ' * _indent_of(lines[index])}#"
    while index and lines[index - 1].text.startswith(comment):
        index -= 1
    return index


def _origins(rendered: Node, written: Node) -> Iterator[tuple[int, Position]]:
    """Line numbers of the rendered value, each with the place in the spec that it comes from."""
    parts: list[tuple[Position, Position, Node, Node]] = []
    if isinstance(rendered, Mapping) and isinstance(written, Mapping):
        parts = [
            (rendered.keys[key], written.keys[key], rendered.entries[key], value)
            for key, value in written.entries.items()
        ]
    elif isinstance(rendered, Sequence) and isinstance(written, Sequence):
        parts = [(a.at, b.at, a, b) for a, b in zip(rendered.items, written.items, strict=True)]
    for rendered_at, written_at, *children in parts:
        if written_at.file:
            yield rendered_at.line, written_at
        yield from _origins(*children)


def _as_data(node: Node) -> object:
    """The node's value, with its text left in the Toolkit's language."""
    if isinstance(node, Mapping):
        return {key: _as_data(value) for key, value in node.entries.items()}
    if isinstance(node, Sequence):
        return [_as_data(item) for item in node.items]
    if isinstance(node.value, str):
        return Expression(node.text)
    return quoting.Verbatim(node.text or "null")


def _as_mapping(node: Node) -> Mapping:
    assert isinstance(node, Mapping)
    return node


def _text(node: Mapping, key: str) -> str:
    return str(yamlfile.plain(node.entries[key]))


def _indent_of(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" "))


def _is_comment(line: Line) -> bool:
    return line.text.lstrip().startswith("#")
