"""Parses the expressions in a blueprint's strings: `$(...)` anywhere, `((...))` as a whole value.

Both hold Terraform's expression language. Operators, indexing, lists, objects and templates all
become calls, so that an evaluator has three kinds of node to deal with.
"""

import re
from collections.abc import Iterator
from typing import TypeAlias

from blueprintgen.records import Record

MAX_NESTING = 40

_SPACE = re.compile(r"(?:\s+|#.*|//.*|/\*(?s:.*?)\*/)*")
_NAME = re.compile(r"[^\W\d][\w-]*")
_NUMBER = re.compile(r"\d+(\.\d+)?([eE][-+]?\d+)?")
_DIGITS = re.compile(r"\d+")
_OPERATOR = re.compile(r"\|\||&&|==|!=|<=|>=|[-+*/%<>]")
_QUOTED_TEXT = re.compile(r'(?:\$\$\{|%%\{|[^"\\$%]|[$%](?!\{))+')
# Half a character, a surrogate, is no escape.
_ESCAPE = re.compile(
    r'\\(?:[nrt"\\]|(?:u|U0000)(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U000[1-9a-fA-F][0-9a-fA-F]{4})'
)
_OPENING = re.compile(r"(?<!\\)(\\*)\$\(")
_CONSTANTS = {"true": True, "false": False, "null": None}
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE = {operator: level for level, group in enumerate(_LEVELS) for operator in group}


class Literal(Record):
    value: str | int | float | bool | None


class Reference(Record):
    """A module's output, or a variable when `module` is None."""

    module: str | None
    name: str

    def __str__(self) -> str:
        return f"{self.module or 'vars'}.{self.name}"


class Call(Record):
    function: str
    arguments: tuple["Expression", ...]


Expression: TypeAlias = Literal | Reference | Call


class ExpressionError(ValueError):
    """Text that gcluster would refuse too. `excerpt` is the part around the fault."""

    def __init__(self, cause: str, excerpt: str) -> None:
        super().__init__(cause)
        self.excerpt = excerpt


class UnsupportedError(ValueError):
    """Text that may be valid, but is beyond this parser."""


def parse_string(text: str) -> Expression:
    """The meaning of one YAML string."""
    if text.startswith("((") and text.endswith("))"):
        parser = Parser(text, 1, terraform=True)
        expression = parser.expression()
        parser.expect(")")
        if parser.offset < len(text):
            raise UnsupportedError
        return expression
    if text.startswith("\\((") and text.endswith("))"):
        return Literal(text[1:])
    if "$(" not in text:
        return Literal(text)
    return _template([part for _, part in split_string(text)])


def split_string(text: str) -> Iterator[tuple[str, Expression]]:
    """Text and `$(...)` in turn. Each expression comes with its source, and text with none."""
    for line in re.split(r"(?<=\n)", text):  # An expression must end on the line where it starts.
        offset = 0
        while opening := _OPENING.search(line, offset):
            backslashes = len(opening[1])
            yield "", Literal(line[offset : opening.start()] + "\\" * (backslashes // 2))
            if backslashes % 2:
                yield "", Literal("$(")
                offset = opening.end()
                continue
            parser = Parser(line, opening.end())
            expression = parser.expression()
            parser.expect(")")
            offset = parser.offset
            yield line[opening.end() : offset - 1], expression
        yield "", Literal(line[offset:])


def _template(parts: list[Expression]) -> Expression:
    """A lone expression keeps its type; anything more is text."""
    parts = [part for part in parts if part != Literal("")] or [Literal("")]
    return parts[0] if len(parts) == 1 else Call("template", tuple(parts))


class Parser:
    """Reads one expression from `offset`. With `terraform`, names are `var.x` and `module.m.x`."""

    def __init__(self, text: str, offset: int = 0, *, terraform: bool = False) -> None:
        self.text = text
        self.offset = offset
        self._start = offset
        self._terraform = terraform
        self._depth = 0

    def expression(self) -> Expression:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise UnsupportedError
        result = self._binary(0)
        if self._take("?"):
            when_true = self.expression()
            self.expect(":")
            result = Call("?:", (result, when_true, self.expression()))
        self._depth -= 1
        return result

    def expect(self, token: str) -> None:
        if not self._take(token):
            raise self._error(f"expected '{token}'")

    def _error(self, cause: str) -> ExpressionError:
        start = max(self._start - 2, self.offset - 30, 0)
        return ExpressionError(cause, self.text[start : self.offset + 30].strip())

    def _peek(self, pattern: re.Pattern[str]) -> str:
        if space := _SPACE.match(self.text, self.offset):
            self.offset = space.end()
        found = pattern.match(self.text, self.offset)
        return found[0] if found else ""

    def _read(self, pattern: re.Pattern[str]) -> str:
        token = self._peek(pattern)
        self.offset += len(token)
        return token

    def _take(self, token: str) -> bool:
        self._peek(_SPACE)
        if not self.text.startswith(token, self.offset):
            return False
        self.offset += len(token)
        return True

    def _binary(self, lowest: int) -> Expression:
        left = self._unary()
        while _PRECEDENCE.get(operator := self._peek(_OPERATOR), -1) >= lowest:
            self.offset += len(operator)
            left = Call(operator, (left, self._binary(_PRECEDENCE[operator] + 1)))
        return left

    def _unary(self) -> Expression:
        signs = []
        while sign := next((sign for sign in "!-" if self._take(sign)), ""):
            signs.append(sign)
        result = self._traversal(self._term())
        for sign in reversed(signs):
            result = Call("!", (result,)) if sign == "!" else Call("-", (Literal(0), result))
        return result

    def _traversal(self, subject: Expression) -> Expression:
        while True:
            if self._take("[*]") or self._take(".*"):
                subject = Call("[*]", (subject,))
            elif self._take("["):
                subject = Call("[]", (subject, self.expression()))
                self.expect("]")
            elif not self.text.startswith("...", self.offset) and self._take("."):
                subject = Call("[]", (subject, Literal(self._read(_DIGITS) or self._name())))
            else:
                return subject

    def _name(self) -> str:
        if name := self._read(_NAME):
            return name
        raise self._error("expected a name or a value")

    def _term(self) -> Expression:
        if self._take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self._take("["):
            return Call("tuple", self._sequence("]"))
        if self._take("{"):
            return self._object()
        if self._take('"'):
            return self._quoted()
        if self._take("<<"):
            raise UnsupportedError
        if digits := self._read(_NUMBER):
            return Literal(
                int(digits) if digits.isdecimal() and len(digits) < 20 else float(digits)
            )
        return self._named(self._name())

    def _named(self, name: str) -> Expression:
        if self._take("("):
            return Call(name, self._sequence(")"))
        if name in _CONSTANTS:
            return Literal(_CONSTANTS[name])
        if self._take("::") or (self._terraform and name not in ("var", "module")):
            raise UnsupportedError
        if not self._take("."):
            raise self._error(f"'{name}' is neither vars.NAME nor MODULE.OUTPUT")
        if name == ("var" if self._terraform else "vars"):
            return Reference(None, self._name())
        if self._terraform:
            name = self._name()
            self.expect(".")
        return Reference(name, self._name())

    def _sequence(self, closing: str) -> tuple[Expression, ...]:
        if self._peek(_NAME) == "for":
            raise UnsupportedError
        items = []
        while not self._take(closing):
            items.append(self.expression())
            if self._take("..."):
                raise UnsupportedError
            if not self._take(",") and not self.text.startswith(closing, self.offset):
                raise self._error(f"expected ',' or '{closing}'")
        return tuple(items)

    def _object(self) -> Expression:
        if self._peek(_NAME) == "for":
            raise UnsupportedError
        items: list[Expression] = []
        while not self._take("}"):
            start = self.offset
            key: Expression = Literal(self._read(_NAME))
            if not (self._take("=") or self._take(":")):
                self.offset = start
                key = self.expression()
                if not self._take(":"):
                    self.expect("=")
            items += [key, self.expression()]
            self._take(",")
        return Call("object", tuple(items))

    def _quoted(self) -> Expression:
        parts: list[Expression] = []
        while not self.text.startswith('"', self.offset):
            if plain := _QUOTED_TEXT.match(self.text, self.offset):
                parts.append(Literal(plain[0].replace("$${", "${").replace("%%{", "%{")))
                self.offset = plain.end()
            elif escape := _ESCAPE.match(self.text, self.offset):
                parts.append(Literal(escape[0].encode().decode("unicode_escape")))
                self.offset = escape.end()
            elif self.text.startswith(("%{", "${~"), self.offset):
                raise UnsupportedError
            elif self._take("${"):
                parts.append(self.expression())
                self._take("~")
                self.expect("}")
            else:
                raise self._error("a quoted string is not closed, or has an unknown escape")
        self.offset += 1
        return _template(parts)
