"""The commands in a shell script or a README, with variables filled in. Nothing is run.

A part of a word that has no value stays in its text between two marks, with the reason.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from blueprintgen.findings import Position, refusal
from blueprintgen.records import Record, replace

# Private-use characters. A gap is `_OPEN`, a name, `_BECAUSE`, the reason and `_CLOSE`.
_OPEN, _BECAUSE, _CLOSE, _SPACE, _SPLIT, _LEFT, _RIGHT = map(chr, range(0xE000, 0xE007))
_GAP = f"{_OPEN}(.*?){_BECAUSE}(.*?){_CLOSE}"
_EMPTY, _UNSET = "is empty", "has no value"
_PLACEHOLDER = re.compile(rf"{_LEFT}.*?{_RIGHT}|\.\.\.")
_FENCED = re.compile(r"(?ms)^[ \t]*(```+|~~~+)[^\n`]*\n(.*?)(?:^[ \t]*\1|\Z)")
_BRANCHES = ("if_statement", "else_clause", "elif_clause", "case_item")
_LOOPS = ("for_statement", "c_style_for_statement", "while_statement")
_LONGEST_VALUE = 100_000


class Gap(Record):
    name: str  # of a variable; empty for a placeholder or a command's output
    reason: str

    def __str__(self) -> str:
        return f"${self.name} {self.reason}" if self.name else f"it {self.reason}"


class Word(Record):
    marked: str
    at: Position

    @property
    def text(self) -> str:
        """With `$NAME` or `...` for each gap."""
        return re.sub(_GAP, _shown, self.marked)

    @property
    def gap(self) -> Gap | None:
        """The first part that has no value. An empty variable counts only if nothing is left."""
        gaps = [Gap(n, why.replace(_SPACE, " ")) for n, why in re.findall(_GAP, self.marked)]
        return next((each for each in gaps if each.reason != _EMPTY or not self.text), None)

    @property
    def is_empty(self) -> bool:
        return not self.text

    def partition(self, separator: str) -> tuple["Word", "Word | None"]:
        before, found, after = self.marked.partition(separator)
        return Word(before, self.at), Word(after, self.at) if found else None

    def words(self) -> list["Word"]:
        """As a second shell would read it, which is what xpk does with its custom arguments."""
        reader = _Reader(self.at.file, {})
        commands = reader.read("gcloud " + self.marked.replace("\n", " "), 0)
        return [replace(word, at=self.at) for each in commands for word in each][1:]


Command = list[Word]


def read_commands(text: str, file: str, variables: Mapping[str, str]) -> list[Command]:
    """In Markdown, only the code blocks count. `variables` beat the file's own assignments."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    blocks = [(each[2], text.count("\n", 0, each.start(2))) for each in _FENCED.finditer(text)]
    reader = _Reader(file, variables)
    try:
        return [each for block in blocks or [(text, 0)] for each in reader.read(*block)]
    except RecursionError:
        message, remedy = "it is nested too deeply to read", "Give only xpk's commands."
        raise refusal("cannot-import", Position(file), message, remedy) from None


def _shown(gap: re.Match[str]) -> str:
    if gap[2].replace(_SPACE, " ") == _EMPTY:
        return ""
    return f"${gap[1]}" if gap[1] else "..."


def _gap(name: str, reason: str) -> str:
    return f"{_OPEN}{name}{_BECAUSE}{reason.replace(' ', _SPACE)}{_CLOSE}"


def _as_script(text: str) -> str:
    """Without what a README adds: prompts, spaces after a backslash, and <placeholders>."""
    text = re.sub(r"(?m)\\[ \t]+$", r"\\", text)
    text = re.sub(r"(?m)^([ \t]*)[$%] |(?<=\\\n)()> ", lambda m: " " * len(m[0]), text)
    return re.sub(
        r"(?<!<)<(\w(?:[-\w ./]*\w)?)>", lambda m: _LEFT + m[1].replace(" ", "_") + _RIGHT, text
    )


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _parsed(source: bytes) -> tuple[bytes, Node]:
    """The grammar misreads the second variable of `$A.$B/c`, so such ones get braces."""
    parser = Parser(Language(tree_sitter_bash.language()))
    while True:
        root = parser.parse(source).root_node

        def braced(name: re.Match[bytes], root: Node = root) -> bytes:
            sign = root.descendant_for_byte_range(name.start(), name.start() + 1)
            parent = sign.parent if sign and sign.type == "$" else None
            is_lone = parent and parent.type != "simple_expansion"
            return b"${%s}" % name[1] if is_lone else name[0]

        mended = re.sub(rb"\$([A-Za-z_]\w*)", braced, source)
        if mended == source:
            return source, root
        source = mended


class _Reader:
    def __init__(self, file: str, given: Mapping[str, str]) -> None:
        self._file, self._given = file, given
        self._values: dict[str, list[str]] = {}  # an array has several
        self._functions: dict[str, Node] = {}
        self._source, self._first_line = b"", 0

    def read(self, text: str, first_line: int) -> list[Command]:
        self._source, root = _parsed((_as_script(text) + "\n").encode())
        self._first_line = first_line
        commands = list(self._walk(root))
        while self._functions:  # that nothing was seen to call
            commands += self._walk(self._functions.popitem()[1])
        return commands

    def _walk(self, node: Node) -> Iterator[Command]:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if node.type == "function_definition" and name and body:
            self._functions[_text(name)] = body
        elif node.type == "variable_assignment" and name:
            self._assign(node, _text(name))
        elif node.type == "command" and name:
            yield from self._command(node, [name, *node.children_by_field_name("argument")])
        elif node.type == "redirected_statement" and body:
            yield from self._redirected(node, body)
        elif node.type == "unset_command":
            for each in node.named_children:
                self._values.pop(_text(each), None)
        elif node.type == "list":
            yield from self._walk(node.children[0])
            is_assignment = node.children[0].type in ("variable_assignment", "declaration_command")
            rest = node.children[1:]
            yield from self._each(rest) if is_assignment else self._perhaps(rest)
        elif node.type in (*_BRANCHES, *_LOOPS):
            yield from self._perhaps(node.children, node.child_by_field_name("variable"))
        else:
            yield from self._each(node.children)

    def _redirected(self, node: Node, body: Node) -> list[Command]:
        """The words after a redirection's file are arguments too."""
        commands = list(self._walk(body))
        for redirect in node.children_by_field_name("redirect") if commands else ():
            commands[-1] += self._words(redirect.children_by_field_name("destination")[1:])
        return commands

    def _each(self, nodes: Iterable[Node]) -> Iterator[Command]:
        for node in nodes:
            yield from self._walk(node)

    def _perhaps(self, nodes: list[Node], counter: Node | None = None) -> Iterator[Command]:
        """What is set in code that may not run is unknown after it."""
        before = dict(self._values)
        if counter:
            self._values[_text(counter)] = [_gap(_text(counter), "is set by a loop")]
        for node in nodes:
            if node.type in ("else_clause", "elif_clause"):
                self._forget_changes(before)
            yield from self._walk(node)
        self._forget_changes(before)

    def _forget_changes(self, before: dict[str, list[str]]) -> None:
        for name, value in self._values.items():
            if before.get(name) != value:
                self._values[name] = [_gap(name, "is set under a condition")]

    def _command(self, node: Node, parts: list[Node]) -> Iterator[Command]:
        words = self._words(parts)
        if node.has_error:
            words.append(Word(_gap("", "is not valid in a shell"), self._at(node)))
        if words and words[0].text in self._functions:
            yield from self._walk(self._functions.pop(words[0].text))
        elif words and words[0].text == "read":
            for word in words[1:]:
                self._values[word.text] = [_gap(word.text, "is read from the terminal")]
        elif words:
            yield words

    def _assign(self, node: Node, name: str) -> None:
        value = node.child_by_field_name("value")
        before = self._values.get(name, []) if node.children[1].type == "+=" else []
        if value and value.type == "array":
            items = [each for each in value.named_children if each.type != "comment"]
            self._values[name] = before + [word.marked for word in self._words(items)]
            return
        text = "".join(before) + self._joined([value] if value else []).replace(_SPLIT, " ")
        if len(text) > _LONGEST_VALUE:
            text = _gap(name, "is too long")
        # A gap without a name takes the variable's, which is what --vars can set.
        self._values[name] = [text.replace(_OPEN + _BECAUSE, f"{_OPEN}{name}{_BECAUSE}")]

    def _words(self, nodes: list[Node]) -> list[Word]:
        groups: list[list[Node]] = []
        for node in nodes:
            between = self._source[groups[-1][-1].end_byte : node.start_byte] if groups else b" "
            if between.replace(b"\\\n", b""):
                groups.append([])
            groups[-1].append(node)
        words = []
        for group in groups:
            fields = self._joined(group).split(_SPLIT)
            words += [Word(each, self._at(group[0])) for each in fields if each or len(fields) == 1]
        return words

    def _joined(self, nodes: Iterable[Node]) -> str:
        """The text of nodes that touch, with `_SPLIT` where the shell would split it."""
        return "".join(self._expand(node, quoted=False) for node in _flattened(nodes))

    def _expand(self, node: Node, *, quoted: bool) -> str:
        match node.type:
            case "string":
                return self._string(node)
            case "raw_string":
                return _marked(_text(node)[1:-1])
            case "simple_expansion" | "expansion":
                value = self._expansion(node)
                return value if quoted else _fields(value)
            case "command_substitution" | "process_substitution" | "arithmetic_expansion":
                return _gap("", "is worked out by a command")
            case "ansi_c_string":
                return _gap("", "is a string with escapes")
            case _:
                return _literal(_text(node))

    def _string(self, node: Node) -> str:
        text, start = "", node.start_byte + 1
        for part in (each for each in node.named_children if each.type != "string_content"):
            # The grammar counts the spaces before an expansion as a part of it.
            spaces = len(part.text or b"") - len((part.text or b"").lstrip())
            text += _in_quotes(self._source[start : part.start_byte + spaces].decode())
            text, start = text + self._expand(part, quoted=True), part.end_byte
        return text + _in_quotes(self._source[start : node.end_byte - 1].decode())

    def _expansion(self, node: Node) -> str:
        form = re.fullmatch(r"(?s)\$\{?(\w+)(\[[@*]\])?(:?[-=?])?(.*?)\}?", _text(node).strip())
        if not form or (form[4] and not form[3]):
            return _gap("", "is worked out by the shell")
        name, every, operator = form[1], form[2], form[3] or ""
        if every and name in self._values and name not in self._given:
            return (_SPLIT if every == "[@]" else " ").join(
                self._values[name] or [self._value(name)]
            )
        value = self._value(name)
        is_unset = name not in self._given and name not in self._values
        is_lacking = is_unset or (operator.startswith(":") and Word(value, Position("")).is_empty)
        if is_lacking and operator.endswith(("-", "=")):
            value = self._joined(node.named_children[1:]).replace(_SPLIT, " ") or _gap(name, _EMPTY)
            if operator.endswith("="):
                self._values[name] = [value]
        return value

    def _value(self, name: str) -> str:
        if name not in self._given and name not in self._values:
            return _gap(name, _UNSET)
        values = [self._given[name]] if name in self._given else self._values[name]
        return "".join(values[:1]) or _gap(name, _EMPTY)

    def _at(self, node: Node) -> Position:
        row, column = node.start_point
        before = self._source[node.start_byte - column : node.start_byte].decode()
        return Position(self._file, self._first_line + row + 1, len(before) + 1)


def _flattened(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        is_group = node.type in ("concatenation", "command_name")
        yield from _flattened(node.children) if is_group else [node]


def _fields(value: str) -> str:
    return re.sub(r"[ \t\n]+", _SPLIT, value)


def _literal(text: str) -> str:
    return _marked(re.sub(r"\\(.)|\\\n", r"\1", text))


def _in_quotes(text: str) -> str:
    return _marked(re.sub(r'\\([$`"\\])|\\\n', r"\1", text))


def _marked(text: str) -> str:
    return _PLACEHOLDER.sub(_gap("", "is still a placeholder"), text)
