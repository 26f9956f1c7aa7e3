"""Parses HCL into blocks and expression trees."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from blueprintgen.records import Record

_TRANSPARENT = ("expression", "operation", "binary_operation", "unary_operation", "conditional")
_PRECEDENCE = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4}
_PRECEDENCE |= {"+": 5, "-": 5, "*": 6, "/": 6, "%": 6}


class Term(Record):
    """An expression. `kind` is the name of a function or an operator, or one of these:

    const (`value`), name (`value`), attribute (`value`, of its argument), index, splat, list,
    object (keys and values in turn), template, ? (a conditional), opaque (not understood), and
    for (`value` has the loop's names; the arguments are its source, value, filter and key).
    """

    kind: str
    args: tuple["Term", ...] = ()
    value: Any = None


class Block(Record):
    kind: str
    labels: tuple[str, ...]
    attributes: dict[str, Term]
    blocks: tuple["Block", ...]

    def inner(self, kind: str) -> list["Block"]:
        return [block for block in self.blocks if block.kind == kind]


def const(value: object) -> Term:
    return Term("const", value=value)


OPAQUE, TRUE, NULL = Term("opaque"), const(True), const(None)


@cache
def parse(text: bytes) -> Block:
    return _block(Parser(Language(tree_sitter_hcl.language())).parse(text).root_node)


def _block(node: Node) -> Block:
    words = [_text(each).strip('"') for each in _children(node, "identifier", "string_lit")]
    members = [member for body in _children(node, "body") for member in body.children]
    attributes = {
        _text(each.children[0]): _term(_children(each, "expression")[0])
        for each in members
        if each.type == "attribute"
    }
    blocks = tuple(_block(each) for each in members if each.type == "block")
    return Block("".join(words[:1]), tuple(words[1:]), attributes, blocks)


def _term(node: Node) -> Term:
    """The grammar binds attributes and operators wrongly, so precedence is worked out here."""
    return _conditional(list(_pieces(node))[::-1])


def _pieces(node: Node) -> Iterator[Node]:
    if node.type in _TRANSPARENT:
        for child in node.children:
            yield from _pieces(child)
    elif node.type != "comment":
        yield node


def _conditional(rest: list[Node]) -> Term:
    condition = _binary(rest, 1)
    if not (rest and rest[-1].type == "?"):
        return condition
    rest.pop()
    yes = _conditional(rest)
    rest.pop()
    return Term("?", (condition, yes, _conditional(rest)))


def _binary(rest: list[Node], least: int) -> Term:
    left = _operand(rest)
    while rest and (level := _PRECEDENCE.get(rest[-1].type, 0)) >= least:
        left = Term(rest.pop().type, (left, _binary(rest, level + 1)))
    return left


def _operand(rest: list[Node]) -> Term:
    node = rest.pop()
    if node.type in ("!", "-"):
        inner = _operand(rest)
        is_number = node.type == "-" and isinstance(inner.value, int | float)
        return const(-inner.value) if is_number else Term(node.type, (inner,))
    if node.type == "(":
        term = _conditional(rest)
        rest.pop()
    else:
        term = _primary(node)
    while rest and rest[-1].type in ("get_attr", "index", "splat"):
        step = rest.pop()
        if step.type == "get_attr":
            term = Term("attribute", (term,), _text(step.children[-1]))
        elif step.type == "index":
            key = _children(step.children[0], "expression")
            term = Term("index", (term, _term(key[0]) if key else OPAQUE))
        else:
            term = Term("splat", (term,))
    return term


def _primary(node: Node) -> Term:
    inner = node.children[0] if node.children else node
    match node.type:
        case "variable_expr":
            return Term("name", value=_text(node))
        case "literal_value":
            try:
                return const(json.loads(_text(node).replace("$${", "${")))
            except ValueError:
                return OPAQUE
        case "function_call":
            lists = _children(node, "function_arguments")
            return Term(_text(inner), _terms(lists[0]) if lists else ())
        case "collection_value" if inner.type == "tuple":
            return Term("list", _terms(inner))
        case "collection_value":
            pairs = map(_terms, _children(inner, "object_elem"))
            return Term("object", tuple(t for k, v in pairs for t in (_key(k), v)))
        case "template_expr":
            parts = _children(inner, "template_interpolation")
            return Term("template", tuple(term for part in parts for term in _terms(part)))
        case "for_expr":
            return _loop(inner)
    return OPAQUE


def _loop(node: Node) -> Term:
    [intro], results = _children(node, "for_intro"), _terms(node)
    filters = [term for each in _children(node, "for_cond") for term in _terms(each)]
    names = tuple(map(_text, _children(intro, "identifier")))
    key = results[0] if results[1:] else OPAQUE
    value = Term("list", results[-1:]) if _children(node, "ellipsis") else results[-1]
    return Term("for", (*_terms(intro), value, *(filters or [TRUE]), key), names)


def _key(term: Term) -> Term:
    return const(term.value) if term.kind == "name" else term


def _terms(node: Node) -> tuple[Term, ...]:
    return tuple(map(_term, _children(node, "expression")))


def _children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.children if child.type in kinds]


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace").strip()
