"""Changes as text, as Markdown for a pull request, and as data."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from blueprintgen.blueprint.values import Plain, Unknown
from blueprintgen.impact.change import Change, Impact
from blueprintgen.prose import counted, spelt_out
from blueprintgen.tables import code_span, escape

_NO_CHANGE = "No change to the cluster."
_LONGEST_VALUE = 72
_LONGEST_NAME = 200
_MOST_MODULES = 8  # on one line
# GitHub takes 65,536 characters in a comment. This leaves room for a heading.
_COMMENT_BYTES = 60_000
_MOST_LINES = 40  # for one reason, so that it cannot crowd out the others

_Quote = Callable[[str], str]


def text(changes: Sequence[Change]) -> str:
    blocks = [_headline(changes)]
    for (impact, why), alike in _by_reason(changes).items():
        heading = textwrap.wrap(
            f"{impact}: {why}", 100, subsequent_indent="  ", break_on_hyphens=False
        )
        blocks.append("\n".join([*heading, *(f"  - {line}" for line in _lines(alike, _printable))]))
    return "\n\n".join(blocks)


def markdown(changes: Sequence[Change]) -> str:
    """Short enough for a comment. The mildest changes are left out first."""
    blocks, cut = [f"**{_headline(changes)}**"], False
    for (impact, why), alike in _by_reason(changes).items():
        lines = [f"- {line}" for line in _lines(alike, _code)]
        if len(lines) > _MOST_LINES:
            lines = [*lines[:_MOST_LINES], f"- and {len(lines) - _MOST_LINES:,} more"]
            cut = True
        block = "\n".join([f"**{impact}**: {escape(why)}", "", *lines])
        room = _COMMENT_BYTES - sum(len(each.encode()) + 2 for each in blocks)
        if len(block.encode()) > room:
            blocks.append(block.encode()[:room].rpartition(b"\n")[0].decode())
            cut = True
            break
        blocks.append(block)
    if cut:
        blocks.append(
            "Some changes are left out. `blueprintgen diff --format json` lists them all."
        )
    return "\n\n".join(blocks)


def data(changes: Sequence[Change]) -> list[dict[str, object]]:
    return [with_plain_values(change)._asdict() for change in changes]


def with_plain_values(change: Change) -> Change:
    """The change with only values that JSON has. What is unknown becomes text."""
    return change._replace(old=_json(change.old), new=_json(change.new))


def _json(value: Plain) -> Plain:
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_json, value)]
    unwritable = isinstance(value, float) and not math.isfinite(value)
    return str(value) if unwritable or isinstance(value, Unknown) else value


def _headline(changes: Sequence[Change]) -> str:
    if not changes:
        return _NO_CHANGE
    counts = Counter(change.impact for change in changes)
    parts = (f"{counts[impact]:,} {impact}" for impact in reversed(Impact) if counts[impact])
    return f"{counted(len(changes), 'change')}: {', '.join(parts)}"


def _by_reason(changes: Sequence[Change]) -> dict[tuple[Impact, str], list[Change]]:
    reasons: dict[tuple[Impact, str], list[Change]] = {}
    for change in sorted(changes, key=lambda change: -change.impact.rank):
        reasons.setdefault((change.impact, change.why), []).append(change)
    return reasons


def describe(change: Change) -> str:
    """What happens, in a few words and without the module's id."""
    return _line(change, _printable)


def _line(change: Change, quote: _Quote) -> str:
    what = quote(change.cause) if change.cause else " -> ".join(map(quote, _sides(change)))
    return f"{quote(change.setting)}: {what}" if change.setting else what


def _lines(changes: list[Change], quote: _Quote) -> Iterator[str]:
    """One line for each distinct change, with the modules that it applies to."""
    modules: dict[str, list[str]] = {}
    for change in changes:
        line = _line(change, quote)
        modules.setdefault(line, []).extend(filter(None, [change.module]))
    for line, names in modules.items():
        more = f" and {len(names) - _MOST_MODULES:,} more" if len(names) > _MOST_MODULES else ""
        yield f"{', '.join(map(quote, names[:_MOST_MODULES]))}{more} {line}".lstrip()


def _sides(change: Change) -> list[str]:
    """Both values. Long ones lose what they have in common, so that the difference shows."""
    sides = [_shown(change.old), _shown(change.new)]
    if max(map(len, sides)) <= _LONGEST_VALUE:
        return sides
    head = _common_prefix(*sides)
    sides = [side[head:] for side in sides]
    tail = _common_prefix(*(side[::-1] for side in sides))
    excerpts = []
    for side in sides:
        length = min(len(side) - tail, _LONGEST_VALUE)
        start = "..." if head else ""
        excerpts.append(start + _shortened(side, length) if length else "...")
    return excerpts


def _shortened(words: str, length: int) -> str:
    return f"{words[:length]}..." if len(words) > length else words


def _common_prefix(first: str, second: str) -> int:
    """The length of their common prefix, up to the word in which they differ."""
    same, shortest = 0, min(len(first), len(second))
    while same < shortest and first[same] == second[same]:
        same += 1
    near = first[max(0, same - _LONGEST_VALUE // 2) : same]
    return same - len(re.split(r"[^-\w.=]", near)[-1])


def _shown(value: Plain) -> str:
    if isinstance(value, dict):
        entries = (f"{key}: {_shown(item)}" for key, item in value.items() if item is not None)
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "not set", True: "true", False: "false"}[value]
    return str(value) or '""'


def _printable(words: str) -> str:
    return spelt_out(_shortened(words, _LONGEST_NAME))


def _code(words: str) -> str:
    return code_span(_shortened(words, _LONGEST_NAME))
