"""Rewrites a module's expressions in terms of the blueprint's settings.

The results have two more kinds of `Term`: input (`value` is a setting's path), and each, which is a
collection. Its arguments are an item, the condition for having that item, and the item's key.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping

from blueprintgen.blueprint.constraints import EACH, KEYS
from blueprintgen.blueprint.derive.hcl import NULL, OPAQUE, TRUE, Block, Term, const, parse
from blueprintgen.records import replace

# The files of the module at a path, by name.
Loader = Callable[[str], Mapping[str, bytes]]
Names = Mapping[str, Term]

_CONVERSIONS = ("toset", "tolist", "tomap", "tostring", "sensitive", "nonsensitive")


def setting(*path: str) -> Term:
    return Term("input", value=path)


def is_null(term: Term) -> Term:
    return Term("==", (term, NULL))


def negated(term: Term) -> Term:
    return Term("!", (term,))


def choice(condition: Term, yes: Term, no: Term) -> Term:
    if condition.kind == "const":
        return yes if condition.value else no
    return Term("?", (condition, yes, no))


class Scope:
    """One module, as a blueprint or another module calls it."""

    def __init__(self, path: str, load: Loader, arguments: Callable[[str], Term | None]) -> None:
        """`arguments` gives an input's value, or None where the default applies."""
        self._path, self._load, self._arguments = path, load, arguments
        files = (text for name, text in sorted(load(path).items()) if name.endswith(".tf"))
        self.blocks = [block for text in files for block in parse(text).blocks]
        self._named = {(each.kind, *each.labels): each for each in self.blocks}
        self._locals = {
            name: term
            for block in self.blocks
            if block.kind == "locals"
            for name, term in block.attributes.items()
        }
        self._known: dict[tuple[str, str], Term] = {}
        self._children: dict[str, Scope | None] = {}

    def evaluate(self, term: Term, names: Names) -> Term:
        match term:
            case Term("name", _, name):
                return names.get(name, OPAQUE)
            case Term("attribute", (Term("name", _, "var" | "local" as space),), name):
                return self._value(space, name)
            case Term("attribute", (Term("attribute", (Term("name", _, "module"),), name),), key):
                child = self.child(name)
                return child.output(key) if child else OPAQUE
            case Term("for", (source, *body), loop):
                each = (
                    self._pass(body, {**names, **dict(zip(loop[::-1], pair, strict=False))}, guard)
                    for guard, *pair in items(self.evaluate(source, names))
                )
                return Term("concat", tuple(each))
        return _simplified(replace(term, args=tuple(self.evaluate(t, names) for t in term.args)))

    def output(self, name: str) -> Term:
        block = self._named.get(("output", name))
        return self.evaluate(block.attributes.get("value", OPAQUE), {}) if block else OPAQUE

    def instances(self, block: Block) -> Iterator[tuple[Term, Names]]:
        """The condition on which a resource or module exists, and the names that it can read."""
        if "for_each" in block.attributes:
            yield from self.repeats(block, "each", {})
        else:
            count = self.evaluate(block.attributes.get("count", const(1)), {})
            # The larger of two counts says how many there are, and is never meant to be none.
            yield TRUE if count.kind == "max" else Term(">", (count, const(0))), {}

    def repeats(self, block: Block, name: str, names: Names) -> Iterator[tuple[Term, Names]]:
        for guard, value, key in items(self.evaluate(block.attributes["for_each"], names)):
            pair = Term("object", (const("key"), key, const("value"), value))
            yield guard, {**names, name: pair}

    def child(self, name: str) -> "Scope | None":
        """A module that this one calls once."""
        if name not in self._children:
            block = self._named.get(("module", name))
            self._children[name] = self.called(block, {}) if block else None
        return self._children[name]

    def called(self, block: Block, names: Names) -> "Scope | None":
        """None for a module of another repository."""
        source, given = str(block.attributes.get("source", OPAQUE).value), block.attributes
        if not source.startswith("."):
            return None
        path = posixpath.normpath(f"{self._path}/{source}")
        return Scope(
            path, self._load, lambda key: self.evaluate(given[key], names) if key in given else None
        )

    def _pass(self, body: list[Term], names: Names, guard: Term) -> Term:
        value, wanted, key = (self.evaluate(each, names) for each in body)
        return Term("each", (value, Term("&&", (guard, wanted)), key))

    def _value(self, space: str, name: str) -> Term:
        if (space, name) not in self._known:
            self._known[space, name] = OPAQUE  # in case it refers to itself
            local = self._locals.get(name, OPAQUE)
            value = self._input(name) if space == "var" else self.evaluate(local, {})
            self._known[space, name] = value
        return self._known[space, name]

    def _input(self, name: str) -> Term:
        block = self._named.get(("variable", name))
        declared = block.attributes if block else {}
        default, given = self.evaluate(declared.get("default", OPAQUE), {}), self._arguments(name)
        if given is None:
            return default
        if declared.get("nullable") == const(False) and "default" in declared:
            return choice(is_null(given), default, given)
        return given


def items(term: Term) -> Iterator[tuple[Term, Term, Term]]:
    """What a collection may hold: the condition for each item, the item and its key."""
    match term:
        case Term("input", _, path):
            item = setting(*path, EACH)
            yield Term("exists", (item,)), item, setting(*path, KEYS)
        case Term("each", (value, guard, key)):
            yield guard, value, key
        case Term("list", values):
            yield from ((TRUE, value, OPAQUE) for value in values)
        case Term("object", flat):
            yield from ((TRUE, v, k) for k, v in zip(flat[::2], flat[1::2], strict=True))
        case Term("concat" | "merge" | "distinct" | "compact", parts):
            yield from (item for part in parts for item in items(part))
        case Term("?", (condition, yes, no)):
            for side, branch in ((condition, yes), (negated(condition), no)):
                yield from ((Term("&&", (side, on)), v, key) for on, v, key in items(branch))
        case Term("const"):
            pass
        case _:
            yield OPAQUE, OPAQUE, OPAQUE


def _simplified(term: Term) -> Term:
    match term:
        case Term(kind, (value,)) if kind in _CONVERSIONS:
            return value
        case Term("index", (Term("list", (only,)), Term("const", _, 0))):
            return only
        case Term("attribute", (owner,), name) | Term("index", (owner, Term("const", _, name))):
            return _attribute(owner, name) if isinstance(name, str) else term
        case Term("?", (condition, yes, no)):
            return choice(condition, yes, no)
        case Term("coalesce", (first, *rest)):
            empty = Term("||", (is_null(first), Term("==", (first, const("")))))
            return choice(empty, _simplified(Term("coalesce", tuple(rest))), first)
        case Term("coalescelist", (first, *_)):
            return Term("concat", (first, OPAQUE))
        case Term("lookup", (owner, Term("const", _, str(name)), *_)):
            return _attempt(_attribute(owner, name), OPAQUE)
        case Term("try", (Term("input") as first, *_)):
            return _attempt(first, OPAQUE)
        case Term("try", (Term("list" | "?" | "object" | "concat") as first, *_)):
            return choice(OPAQUE, first, OPAQUE)
    return term


def _attempt(value: Term, otherwise: Term) -> Term:
    """A missing attribute and a null one look alike here, so null has no certain outcome."""
    return choice(is_null(value), otherwise, value)


def _attribute(owner: Term, name: str) -> Term:
    match owner:
        case Term("input", _, path):
            return setting(*path, name)
        case Term("object", flat) if const(name) in flat[::2]:
            return flat[2 * flat[::2].index(const(name)) + 1]
        case Term("?", (condition, yes, no)):
            return choice(condition, _attribute(yes, name), _attribute(no, name))
        case Term("merge", (*rest, Term("object", flat) as last)):
            if const(name) in flat[::2]:
                return _attribute(last, name)
            return _attribute(Term("merge", tuple(rest)), name)
        case Term("merge", (only,)):
            return _attribute(only, name)
    return OPAQUE
