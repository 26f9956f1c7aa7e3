"""A review as text, as Markdown for a pull request, and as data."""

import shlex
from collections.abc import Iterator, Sequence

from blueprintgen import impact
from blueprintgen.findings import Finding, Severity
from blueprintgen.impact import Impact
from blueprintgen.impact.summary import data
from blueprintgen.prose import counted
from blueprintgen.records import asdict
from blueprintgen.review.comparison import ClusterStatus, ReviewedCluster, exposure_rules
from blueprintgen.review.verdict import Verdict, because
from blueprintgen.tables import code_span, escape, markdown_table, text_table

_TOTALS = {
    "nodes": "Nodes",
    "accelerators": "Accelerators",
    "storage_gib": "Storage, GiB",
    "monthly_cost": "Monthly cost",
}
_SIZE_HEADER = ("At the largest size", "Before", "After")
_COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters in a comment.
_MOST_FINDINGS = 10


def headline(verdicts: Sequence[Verdict]) -> str:
    failing = sum(bool(each.reasons) for each in verdicts)
    differing = len(_differing(verdicts))
    unknown = sum(c.impact is Impact.UNKNOWN for each in verdicts for c in each.cluster.changes)
    words = f"Failed for {counted(failing, 'cluster')}." if failing else "Passed."
    words += f" {differing:,} of {counted(len(verdicts), 'cluster')} changed."
    if unknown:
        words += f" The impact of {counted(unknown, 'change')} is unknown: read Terraform's plan."
    return words


def text(verdicts: Sequence[Verdict]) -> str:
    """The verdict comes last, where the eye lands."""
    blocks = []
    for each in _differing(verdicts):
        cluster = each.cluster
        lines = [f"{cluster.name} ({cluster.folder}): {cluster.status}. {_outcome(each)}"]
        lines += map(str, cluster.findings)
        if rows := list(_size_rows(cluster)):
            lines.append(text_table(_SIZE_HEADER, rows))
        if cluster.changes:
            lines.append(impact.text(cluster.changes))
        blocks.append("\n".join(lines).replace("\n", "\n  ").replace("\n  \n", "\n\n"))
    return "\n\n".join([*blocks, headline(verdicts)])


def markdown(verdicts: Sequence[Verdict]) -> str:
    """Short enough for a comment. The clusters that fail come first."""
    blocks = [f"## {headline(verdicts)}"]
    ordered = sorted(_differing(verdicts), key=lambda each: not each.reasons)
    for shown, each in enumerate(ordered):
        section = list(_section(each))
        room = _COMMENT_BYTES - sum(len(block.encode()) + 2 for block in blocks)
        while section and sum(len(block.encode()) + 2 for block in section) > room:
            section[-1:] = []
        blocks += section
        if not section:
            rest = counted(len(ordered) - shown, "more cluster")
            blocks.append(f"`blueprintgen review --format json` has {rest}.")
            break
    return "\n\n".join(blocks)


def fields(verdict: Verdict, findings: list[dict[str, object]]) -> dict[str, object]:
    cluster = verdict.cluster
    return {
        "cluster": cluster.name,
        "folder": cluster.folder.as_posix(),
        "status": cluster.status,
        "changes": data(cluster.changes),
        "findings": findings,
        "old": cluster.old,
        "new": cluster.new,
        "quota": [asdict(each) for each in cluster.quota],
        "accepted": verdict.is_accepted,
        "fails_for": [each.label for each in verdict.reasons],
    }


def _differing(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if each.cluster.status is not ClusterStatus.UNCHANGED]


def _outcome(verdict: Verdict) -> str:
    if not verdict.reasons:
        accepted = f"It needs approval {because(verdict.risks)}, and --accept gives it."
        return accepted if verdict.risks else "It passes."
    words = f"It fails {because(verdict.reasons)}."
    if not verdict.errors:
        words += f" To approve that, add --accept {shlex.quote(verdict.accept_as)}."
    return words


def _section(verdict: Verdict) -> Iterator[str]:
    """The most important first, as the end may be cut off."""
    cluster = verdict.cluster
    folder = code_span(cluster.folder.as_posix())
    yield f"### {code_span(cluster.name)} in {folder}: {cluster.status}"
    yield escape(_outcome(verdict))
    errors = [each for each in cluster.findings if each.severity is Severity.ERROR]
    warnings = [each for each in cluster.findings if each not in errors]
    exposed = [each for each in warnings if each.rule in exposure_rules()]
    yield from _list("Errors", errors)
    grave = [change for change in cluster.changes if change.impact.rank >= Impact.UNKNOWN.rank]
    if grave:
        yield "#### Lost, replaced or unknown"
        yield impact.markdown(grave)
    yield from _list("Newly exposed", exposed)
    if rows := list(_size_rows(cluster)):
        yield markdown_table(_SIZE_HEADER, rows)
    yield from _list("Other new warnings", [each for each in warnings if each not in exposed])
    if mild := cluster.changes[len(grave) :]:
        yield _folded(counted(len(mild), "milder change"), impact.markdown(mild))
    if cluster.diagram:
        yield _folded("The new diagram", f"```mermaid\n{cluster.diagram}\n```")


def _list(title: str, findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        lines = [
            f"- {code_span(str(each.at))}: {code_span(each.message)} ({each.rule})"
            for each in findings[:_MOST_FINDINGS]
        ]
        if more := findings[_MOST_FINDINGS:]:
            lines.append(f"- and {len(more):,} more")
        yield f"#### {title}"
        yield "\n".join(lines)


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _size_rows(cluster: ReviewedCluster) -> Iterator[tuple[str, str, str]]:
    for key, title in _TOTALS.items():
        old, new = ((side or {}).get(key) for side in (cluster.old, cluster.new))
        if (old or 0) != (new or 0):
            yield title, _number(old), _number(new)
    for each in cluster.quota:
        yield f"Quota {each.metric} ({each.scope})", _number(each.old), _number(each.new)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
