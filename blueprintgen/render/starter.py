"""The commented spec that `new` writes."""

from collections.abc import Iterator
from typing import Any

from blueprintgen.plan.model import Plan
from blueprintgen.render import quoting
from blueprintgen.spec import schema
from blueprintgen.spec.model import Pool
from blueprintgen.spec.schema import child_rule
from blueprintgen.spec.schema.keys import About, KeySchema
from blueprintgen.spec.schema.pools import POOL
from blueprintgen.spec.toolkit import VERIFIED
from blueprintgen.yamlfile import Mapping, Node, Sequence

_HEADER = """\
# A blueprintgen spec, and the only file here to edit. Then run `blueprintgen generate`.
# `blueprintgen schema` describes every key.
"""
_COMMENT_COLUMN = 34
_LONGEST_LINE = 160
KeyPath = tuple[str, ...]


class _Hint(str):
    """An example for a key that is left for the user, written as a comment."""

    __slots__ = ()


def render_spec(asked: Mapping, plan: Plan, *, compact: bool = False) -> str:
    """What the user asked for, and the main defaults, unless they are inherited.

    Once they are written down, a later release cannot change the zone, the machine types or the
    sizes of storage.
    `compact` puts each pool, file system, partition and the like on one line where it fits.
    """
    values = _values(asked)
    source = plan.site.spec.source
    for keys, value in _settled(plan):
        written = source.of(keys)
        is_default = written.node is None or written.at == (source / "preset").at
        if value is not None and is_default:
            _set_default(values, keys, value)
    for keys, example in _hints(plan):
        _set_default(values, keys, _Hint(example))
    return _HEADER + "\n".join(_lines(values, schema.SPEC, 0, compact=compact)) + "\n"


def _settled(plan: Plan) -> Iterator[tuple[KeyPath, object]]:
    spec = plan.site.spec
    yield ("name",), spec.name
    yield ("zone",), spec.zone
    yield ("toolkit", "version"), str(VERIFIED[-1])
    for pool in spec.pools.values():
        for key, value in _pool_defaults(pool).items():
            if POOL["schema"][key]["meta"].suits(spec.target):
                yield ("pools", pool.name, key), value
    for store in spec.storage.values():
        for key, value in store.settled.items():
            yield ("storage", store.name, key), value
    yield ("network", "room_for"), plan.site.addresses.room_for
    yield from plan.workload.settled


def _pool_defaults(pool: Pool) -> dict[str, object]:
    values: dict[str, object] = {"machine_type": pool.machine_type, "capacity": str(pool.capacity)}
    if pool.slices:
        return values | {"topology": pool.slices.topology, "slices": pool.slices.always_on}
    return values | {"nodes": pool.nodes}


def _hints(plan: Plan) -> Iterator[tuple[KeyPath, str]]:
    for blank in plan.blanks:
        yield blank.key, blank.name.upper()


def _values(node: Node) -> Any:
    if isinstance(node, Mapping):
        return {key: _values(value) for key, value in node.entries.items()}
    if isinstance(node, Sequence):
        return [_values(item) for item in node.items]
    return node.text if isinstance(node.value, str) else quoting.Verbatim(node.text or "null")


def _set_default(values: dict[str, Any], keys: KeyPath, value: object) -> None:
    for key in keys[:-1]:
        values = values.setdefault(key, {})
        if not isinstance(values, dict):  # The user removed the section with `null`.
            return
    values.setdefault(keys[-1], value)


def _lines(values: dict[str, Any], rule: KeySchema, indent: int, *, compact: bool) -> Iterator[str]:
    order = list(rule.get("schema", ())) or list(values)
    is_entry = "valuesrules" in rule
    for key in sorted(values, key=lambda key: order.index(key) if key in order else len(order)):
        value, child = values[key], child_rule(rule, key)
        about = child["meta"] if child else About("", toolkit=True)
        mark = "# " if _only_hints(value) else ""
        start = f"{' ' * indent}{mark}{quoting.plain_quote(key)}:"
        one_line = f"{start} {quoting.plain_quote(value)}"
        if compact and is_entry and len(one_line) <= _LONGEST_LINE and _has_no_hints(value):
            yield one_line
        elif compact and key == "extra_modules":
            yield from ("", _commented(start, about.help))
            yield from (line for module in value for line in _module_lines(module))
        elif compact and about.toolkit and isinstance(value, dict):
            yield start
            yield from _setting_lines(value, indent + 2)
        elif child and isinstance(value, dict) and value and not about.toolkit:
            if not indent:
                yield ""
            yield _commented(start, about.help)
            yield from _lines(value, child, indent + 2, compact=compact)
        else:
            first, *rest = f"{start}{quoting.plain_block(value, indent)}".split("\n")
            yield from (_commented(first, about.help), *rest)


def _setting_lines(settings: dict[str, Any], indent: int) -> Iterator[str]:
    """Each setting on one line, or each item of a list."""
    margin = " " * indent
    for key, value in settings.items():
        if isinstance(value, list) and len(value) > 1:
            yield f"{margin}{quoting.plain_quote(key)}:"
            yield from (f"{margin}- {quoting.plain_quote(item)}" for item in value)
        else:
            yield f"{margin}{quoting.plain_quote(key)}: {quoting.plain_quote(value)}"


def _module_lines(module: dict[str, Any]) -> Iterator[str]:
    """What the module is on one line, and its settings on the next."""
    head = quoting.plain_quote({key: module[key] for key in module if key != "settings"})
    if "settings" not in module:
        yield f"- {head}"
        return
    yield f"- {head.removesuffix('}')},"
    yield f"   settings: {quoting.plain_quote(module['settings'])}}}"


def _has_no_hints(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_has_no_hints, value.values()))
    return not isinstance(value, _Hint)


def _only_hints(value: object) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(map(_only_hints, value.values()))
    return isinstance(value, _Hint)


def _commented(line: str, comment: str) -> str:
    # What a key defaults to is beside the point where it is set.
    comment = comment.partition("Default:")[0].strip()
    return f"{line:<{_COMMENT_COLUMN}}  # {comment}" if comment else line
