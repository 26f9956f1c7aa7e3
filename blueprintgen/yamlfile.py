"""Reads YAML into a tree that remembers positions and each scalar's text, within limits.

The tree is built from the parser's events: ruamel's own `load` hangs on a merge bomb, and its
`compose` lets duplicate keys through.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from blueprintgen.findings import InputError, Position, refusal
from blueprintgen.records import Record, replace

MAX_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 100_000  # with every alias written out
_TEXT_PER_VALUE = 100  # characters; longer text counts as several values

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F_]{1,32}|0[oO]?[0-7_]{1,32}|[0-9][0-9_]{0,32})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")
_UNPAIRED = "[\ud800-\udfff]"
_NO_BREAK = ("YAML does not take a non-breaking space for a space", "Replace it with a plain one.")
# What gets into a file by accident. The parser stumbles on it elsewhere, or in other words.
_STRAYS = {
    "<{7} ": ("the file has an unresolved merge conflict", "Keep one side, without the markers."),
    "```": ("this is a Markdown fence, not YAML", "Remove the ``` lines."),
    r"[-\w :]*\xa0": _NO_BREAK,
}


class Scalar(Record):
    text: str
    bare: bool  # unquoted, so the text may stand for a number, a boolean or null
    at: Position

    @property
    def value(self) -> str | int | float | bool | None:
        """The value as gcluster reads it: `0755` is octal, and `yes` is text."""
        if not self.bare:
            return self.text
        word = self.text.lower()
        if word in _WORDS and self.text in (word, word.title(), word.upper()):
            return _WORDS[word]
        if _INTEGER.fullmatch(word) and (digits := word.replace("_", ""))[-1] not in "xo":
            octal = re.fullmatch(r"[-+]?0[0-7]+", digits)
            return int(digits, 8 if octal else 0 if "x" in digits or "o" in digits else 10)
        return float(word) if len(word) < 64 and _FLOAT.fullmatch(word) else self.text


class Sequence(Record):
    items: list["Node"]
    at: Position


class Mapping(Record):
    entries: dict[str, "Node"]  # merge keys (`<<`) are already applied
    keys: dict[str, Position]
    at: Position


Node = Scalar | Sequence | Mapping


class Document(Record):
    root: Node
    text: str


def plain(node: Node) -> Any:
    """The node as dicts, lists and scalars."""
    if isinstance(node, Mapping):
        return {key: plain(value) for key, value in node.entries.items()}
    if isinstance(node, Sequence):
        return [plain(item) for item in node.items]
    return node.value


def mentions_key(data: bytes, *keys: str) -> bool:
    """Whether a line starts with one of the keys. The text is not parsed, and may be broken."""
    return bool(re.search(rf"(?m)^\W*({'|'.join(keys)})\W*:".encode(), data))


def read_bytes(path: Path) -> bytes:
    """A user's file, or a refusal that says why not."""
    at = Position(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as failure:
        cause = getattr(failure, "strerror", None) or failure
        remedy = "Give the path of a file that you can read."
        raise refusal("unreadable-file", at, f"cannot read the file: {cause}", remedy) from None
    if len(data) > MAX_BYTES:
        raise _too_much(at, f"the file is larger than {MAX_BYTES >> 20} MiB")
    return data


def read(path: Path) -> Document:
    return parse(read_bytes(path), str(path))


def load(path: Path) -> Any:
    """One of our own data files, as plain values. This is quicker than ruamel's `load`."""
    return plain(read(path).root)


def parse(data: bytes, file: str) -> Document:
    """Parse one YAML document. `file` is its name in positions; an empty one is a null scalar."""
    roots, text = parse_all(data, file, MAX_VALUES)
    if len(roots) > 1 and isinstance(roots[0], Scalar):
        remedy = "Remove it, or start the line with # to make it a comment."
        raise refusal("yaml-syntax", roots[0].at, "stray text stands above `---`", remedy)
    if len(roots) > 1:
        message = "a second YAML document starts here"
        raise refusal("yaml-syntax", roots[1].at, message, "Remove the `---` line above it.")
    return Document(roots[0] if roots else Scalar("", bare=True, at=Position(file, 1, 1)), text)


def parse_all(data: bytes, file: str, most_values: int = MAX_VALUES) -> tuple[list[Node], str]:
    """The root of each document that is not empty, and the file's text."""
    # libyaml is ten times as fast, but it takes stray tabs, lacks parts of YAML 1.2, and words its
    # errors less well. So it reads only what is plain, and never has the last word on a fault.
    if data.isascii() and b"\t" not in data:
        with suppress(YAMLError):
            stream = iter(CParser(data).get_event, None)
            return _TreeBuilder(stream, file, most_values).documents(), data.decode()
    text = ""
    try:
        yaml = YAML(typ="safe", pure=True)
        stream = yaml.parse(data)
        next(stream)  # By the stream's start the reader has settled the encoding.
        text = data.decode(yaml.reader.encoding).removeprefix("\ufeff")
        return _TreeBuilder(stream, file, most_values).documents(), text
    except ReaderError as failure:
        raise _not_text(failure, data, file) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as failure:
        # The last three are ruamel's answer to an impossible escape or %YAML version.
        raise _stray(text, file) or _malformed(failure, file) from None


class _Built(Record):
    node: Node
    size: int
    height: int


class _TreeBuilder:
    def __init__(self, stream: Iterator[events.Event], file: str, most_values: int) -> None:
        self._events = stream
        self._file, self._most_values = file, most_values
        self._anchors: dict[str, _Built] = {}
        self._size = 0
        self._deepest = 0

    def documents(self) -> list[Node]:
        roots = [
            self._node(next(self._events), 1)
            for event in self._events
            if isinstance(event, events.DocumentStartEvent)
        ]
        return [r for r in roots if not isinstance(r, Scalar) or r.text or not r.bare]

    def _node(self, event: Any, depth: int) -> Node:
        at = Position(self._file, event.start_mark.line + 1, event.start_mark.column + 1)
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, depth, at)
        size, deepest, self._deepest = self._size, self._deepest, 0
        self._grow(1 + len(getattr(event, "value", "")) // _TEXT_PER_VALUE, depth, at)
        node: Node
        if isinstance(event, events.ScalarEvent):
            node = _scalar(event, at)
        elif isinstance(event, events.SequenceStartEvent):
            node = Sequence(list(self._children(depth)), at)
        else:
            node = _mapping(self._children(depth), at)
        if event.anchor:
            self._anchors[event.anchor] = _Built(node, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _alias(self, name: str, depth: int, at: Position) -> Node:
        if name not in self._anchors:
            message = f"the alias *{name} has no finished anchor &{name} above it"
            remedy = "Define the anchor first, or put the value in quotes if it is text."
            raise refusal("yaml-syntax", at, message, remedy)
        built = self._anchors[name]
        self._grow(built.size, depth + built.height, at)
        return built.node

    def _grow(self, size: int, depth: int, at: Position) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise _too_much(at, f"values are nested more than {MAX_DEPTH} deep")
        if self._size > (most := self._most_values):
            raise _too_much(at, f"the file holds over {most:,} values, counting aliases")


def _scalar(event: Any, at: Position) -> Scalar:
    if not event.value.isascii() and re.search(_UNPAIRED, event.value):
        message = "the text has an escape for half a character (a surrogate)"
        raise refusal("yaml-syntax", at, message, "Type the character itself, or use \\U.")
    return Scalar(event.value, not event.style and not str(event.tag).endswith(":str"), at)


def _duplicate_remedy(first: Node, second: Node) -> str:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return "Merge the two into one: move the keys of this one under the first."
    if isinstance(first, Sequence) and isinstance(second, Sequence):
        return "Merge the two into one: move the items of this one to the first."
    return "Keep one of the two."


def _mapping(children: Iterator[Node], at: Position) -> Mapping:
    mapping = Mapping({}, {}, at)
    merged: list[Node] = []
    for key, value in zip(children, children, strict=True):
        if not isinstance(key, Scalar):
            remedy = "Put the value in quotes if it is text that starts with { or [."
            raise refusal("yaml-syntax", key.at, "a key must be plain text", remedy)
        if key.bare and key.text.startswith("\xa0"):
            raise refusal("yaml-syntax", key.at, *_NO_BREAK)
        if key.bare and key.text == "<<":
            merged += value.items if isinstance(value, Sequence) else [value]
        elif key.text in mapping.entries:
            message = f"the key {key.text} is already set on line {mapping.keys[key.text].line}"
            remedy = _duplicate_remedy(mapping.entries[key.text], value)
            raise refusal("duplicate-key", key.at, message, remedy)
        else:
            is_empty = isinstance(value, Scalar) and value.bare and not value.text
            # The parser may place an empty value on a later line.
            mapping.entries[key.text] = replace(value, at=key.at) if is_empty else value
            mapping.keys[key.text] = key.at
    for source in merged:
        if not isinstance(source, Mapping):
            raise refusal("yaml-syntax", source.at, "`<<` merges only maps", "Point it at a map.")
        for name, value in source.entries.items():
            mapping.entries.setdefault(name, value)
            mapping.keys.setdefault(name, source.keys[name])
    return mapping


def _too_much(at: Position, message: str) -> InputError:
    remedy = "No real spec or blueprint comes near this limit: check that it is the right file."
    return refusal("input-limit", at, message, remedy)


def _not_text(failure: Any, data: bytes, file: str) -> InputError:
    at = Position(file, data[: failure.position].count(b"\n") + 1, 1)
    if failure.encoding == "unicode":
        message = f"the file holds the control character U+{failure.character:04X}"
        return refusal("text-encoding", at, message, "Remove it, and save the file as UTF-8.")
    return refusal("text-encoding", at, "the file is not UTF-8 text", "Save it as UTF-8.")


def _stray(text: str, file: str) -> InputError | None:
    for number, line in enumerate(text.split("\n"), 1):
        for pattern, words in _STRAYS.items():
            if re.match(pattern, line):
                return refusal("yaml-syntax", Position(file, number, 1), *words)
    return None


def _malformed(failure: Exception, file: str) -> InputError:
    if not isinstance(failure, MarkedYAMLError) or not failure.problem_mark:
        return refusal("yaml-syntax", Position(file), f"not valid YAML: {failure}", "Correct it.")
    mark = failure.problem_mark
    at = Position(file, mark.line + 1, mark.column + 1)
    if "'\\t'" in failure.problem:
        return refusal("yaml-syntax", at, "YAML takes no tab here", "Replace tabs with spaces.")
    message = f"not valid YAML: {failure.problem}"
    if failure.context and failure.context_mark:
        message += f" ({failure.context} from line {failure.context_mark.line + 1})"
    remedy = "Check the indentation, brackets and quotes on this line and the one above."
    return refusal("yaml-syntax", at, message, remedy)
