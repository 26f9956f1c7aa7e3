"""Refuses a change that would lose something, until `--replace` names each loss."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from blueprintgen.findings import Finding, Position, error, warning
from blueprintgen.prose import did_you_mean
from blueprintgen.records import Record, replace

ALL = "all"
NAT = "nat_addresses"
RULE = "would-replace"


class Loss(Record):
    names: tuple[str, ...]  # for `--replace`, the best first
    at: Position
    message: str
    first: str = ""  # what to do before accepting it, if the cluster is live
    instead: str = ""  # a smaller change that would lose nothing


def named(losses: Iterable[Loss]) -> list[Loss]:
    """No name accepts two losses: it belongs to the first that has it."""
    taken = {ALL, NAT}
    found: list[Loss] = []
    for loss in losses:
        names = [name for name in loss.names if name not in taken]
        names = names or [f"{loss.names[0]}/{len(found) + 1}"]
        taken.update(names)
        found.append(replace(loss, names=tuple(names)))
    return found


def refusals(losses: Sequence[Loss], accepted: Sequence[str], folder: Path) -> Iterator[Finding]:
    """One for each loss that is not accepted. Of several, the last says how to accept them all."""
    refused = [loss for loss in losses if not {ALL, *loss.names} & set(accepted)]
    refused.sort(key=lambda loss: loss.at)
    for loss in refused:
        undo = f"To keep it, {loss.instead}. Otherwise undo" if loss.instead else "Undo"
        remedy = f"{undo} the change, or accept it with --replace {shlex.quote(loss.names[0])}."
        if loss.first:
            remedy += f" If the cluster is live, first {loss.first}."
        if loss is refused[-1] and len(losses) > 1:
            flags = (word for each in losses for word in ("--replace", each.names[0]))
            command = shlex.join(["blueprintgen", "generate", str(folder), *flags])
            remedy += f"\n  To accept every loss: {command}"
        yield error(RULE, loss.at, loss.message, remedy)


def idle_names(losses: Sequence[Loss], accepted: Sequence[str], at: Position) -> Iterator[Finding]:
    names = [ALL, NAT, *(name for loss in losses for name in loss.names)]
    for name in accepted:
        if name not in names:
            message = f"--replace {name} does nothing, as the change loses nothing of that name"
            yield warning(RULE, at, message, did_you_mean(name, names, "Leave it out."))
