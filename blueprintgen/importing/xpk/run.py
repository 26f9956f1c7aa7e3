"""Imports xpk's commands: finds them, proposes a spec, and writes the new cluster's folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from blueprintgen.catalog import Machine
from blueprintgen.findings import Position, refusal
from blueprintgen.importing import trial
from blueprintgen.importing.proposal import WHOLE, Outcome, SpecProposal, successor_name
from blueprintgen.importing.request import Imported, ImportRequest
from blueprintgen.importing.xpk import flags
from blueprintgen.importing.xpk.arguments import Arguments, no_value
from blueprintgen.importing.xpk.gcloud import import_custom_arguments
from blueprintgen.importing.xpk.jobs import job_steps, ray_cluster
from blueprintgen.importing.xpk.machines import import_machines
from blueprintgen.importing.xpk.shell import Command, read_commands
from blueprintgen.importing.xpk.storage import ImportedStorage, import_mount_options, import_storage
from blueprintgen.prose import listed
from blueprintgen.records import Record

_CREATE = ("cluster create", "cluster create-pathways", "cluster create-ray")
_STORAGE = ("storage attach", "storage create")
_PROGRAM = r"(.*/)?(xpk|xpk\.py|xpk\.main|xpk/main\.py)|\$\w*XPK\w*(/xpk\.py)?"
_LOOKS_LIKE_ONE = (
    r"(?m)^[^#`\n]*\bxpk(\.py)? +(cluster +create|storage +(attach|create))\b.*(--|\\)"
)
_MAY_BE_BLANK = (
    *("--project", "--reservation", "--cluster-state-gcs-bucket", "--authorized-networks"),
    *("--custom-cluster-arguments", "--custom-nodepool-arguments"),  # Their own flags decide.
    "--custom-tpu-nodepool-arguments",
)
_MOST_SYSTEM_NODES = 1000  # as xpk has it


class _XpkCommand(Record):
    action: str  # such as `cluster create`
    words: Command  # those after it
    at: Position


def import_xpk(request: ImportRequest, data: bytes) -> Imported:
    at = Position("standard input" if request.path == Path("-") else str(request.path))
    text = _decoded(data, at)
    commands = read_commands(text, at.file, request.variables)
    found = list(_xpk_commands(commands))
    _refuse_unread(text, commands, at)
    create = _the_create_command(found, at)
    proposal = SpecProposal(at)
    cluster = Arguments(proposal, create.words, flags.CLUSTER, create.at)
    cluster.refuse_positional()
    cluster.refuse_gaps(but=(*_MAY_BE_BLANK, *(["--cluster"] if request.name else [])))
    _import_place(cluster, request)
    _import_cluster(cluster, create.action, import_machines(cluster))
    import_custom_arguments(cluster, commands, reuse=request.reuse)
    cluster.finish()
    storage = [
        (_storage_arguments(proposal, each), each.action == "storage create" and not request.reuse)
        for each in found
        if each.action in _STORAGE
    ]
    mounted = list(_import_all_storage(cluster, storage, request.path.parent))
    if mounted:
        built = trial.settle(proposal).built
        for each in mounted:
            import_mount_options(each, built)
    for given, _ in storage:
        given.finish()
    trial.settle(proposal)
    outcome = trial.write(proposal, request.out)
    decisions = proposal.decisions()
    order = cluster.origins()
    order += [each for given, _ in storage for each in [(given.module, WHOLE), *given.origins()]]
    listing = [decisions[each] for each in dict.fromkeys([*order, *decisions]) if each in decisions]
    return Imported(outcome, listing, proposal.checks, jobs=job_steps(outcome.plan))


def _decoded(data: bytes, at: Position) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise refusal("unreadable-file", at, "it is not UTF-8 text", "Save it as UTF-8.")
    return text


def _xpk_commands(commands: list[Command]) -> Iterator[_XpkCommand]:
    """xpk may come after `python3`, `time`, `uv run` and the like."""
    for command, following in zip(commands, [*commands[1:], None], strict=False):
        texts = [word.text for word in command]
        start = next((n for n, text in enumerate(texts) if re.fullmatch(_PROGRAM, text)), None)
        if start is None or texts[0] in ("echo", "printf"):
            continue
        action = " ".join(texts[start + 1 : start + 3])
        if action in (*_CREATE, *_STORAGE) and following and following[0].text.startswith("--"):
            message = f"{following[0].text} is not a part of the command above, which has ended"
            remedy = "End each line but the last with a backslash, with no comment in between."
            raise refusal("cannot-import", following[0].at, message, remedy)
        if not {"--help", "-h"} & {*texts}:
            yield _XpkCommand(action, command[start + 3 :], command[0].at)


def _refuse_unread(text: str, commands: list[Command], at: Position) -> None:
    """A stray quote would hide a command."""
    read = {word.at.line for command in commands for word in command}
    for match in re.finditer(_LOOKS_LIKE_ONE, text):
        line = text.count("\n", 0, match.start()) + 1
        if line not in read:
            remedy = "Close any open quote before it. In Markdown, put it in a fenced code block."
            message = "a shell would not take this line for a command"
            raise refusal("cannot-import", Position(at.file, line, 1), message, remedy)


def _the_create_command(found: list[_XpkCommand], at: Position) -> _XpkCommand:
    creating = {
        (each.action, *(word.marked for word in each.words)): each
        for each in found
        if each.action in _CREATE
    }
    if not creating:
        message = "it has no `xpk cluster create`, `create-pathways` or `create-ray` command"
        raise refusal("cannot-import", at, message, "Give the script that created the cluster.")
    first, *others = creating.values()
    if others:
        lines = listed((each.at.line for each in creating.values()), "and")
        message = f"a spec is for one cluster, and lines {lines} each create one"
        raise refusal("cannot-import", others[0].at, message, "Import them one at a time.")
    return first


def _import_place(cluster: Arguments, request: ImportRequest) -> None:
    proposal = cluster.proposal
    if request.name is None and not cluster.text("--cluster"):
        message = "the command does not name its cluster"
        raise refusal("cannot-import", cluster.at, message, "Give the new one's name with --name.")
    old = cluster.given["--cluster"][-1].text if "--cluster" in cluster else ""
    cluster.put("name", successor_name(old, request.name), "--cluster")
    proposal.required["name",] = Position("--name")
    cluster.require("project", cluster.text_or_blank("--project"), "--project")
    cluster.require("zone", cluster.text("--zone"), "--zone")
    if not cluster.text("--zone"):
        why = "xpk asks gcloud for it, so the preset's default stands in: set zone"
        proposal.record(Outcome.DROPPED, why, (None, "--zone"))
    proposal.set_key("toolkit.version", request.toolkit)
    proposal.required["toolkit", "version"] = Position("--toolkit")


def _import_cluster(cluster: Arguments, action: str, machine: Machine) -> None:
    proposal = cluster.proposal
    if action == "cluster create-pathways":
        cluster.require("gke.pathways", True, "--enable-pathways")
    if action == "cluster create-ray":
        cluster.require("gke.ray", True, "--ray-version")
        version = cluster.text("--ray-version") or ""
        if not re.fullmatch(r"\w[-\w.]*", version):
            message, remedy = (
                "create-ray needs Ray's version",
                "Add one, as in --ray-version 2.39.0.",
            )
            raise refusal("cannot-import", cluster.place("--ray-version"), message, remedy)
        pool = {
            keys[2]: each.value for keys, each in proposal.entries.items() if keys[0] == "pools"
        }
        path = proposal.add_file("ray-cluster.yaml", ray_cluster(version, machine, pool))
        cluster.add_manifest(path, "--ray-version")
        proposal.checks.append(f"The RayCluster in {path} takes the whole pool, as xpk's does.")
    if nodes := cluster.number("--default-pool-cpu-num-nodes"):
        counts = {"total_min_nodes": nodes, "total_max_nodes": max(nodes, _MOST_SYSTEM_NODES)}
        keys = "overrides.gke_cluster.system_node_pool_node_count"
        cluster.put(keys, counts, "--default-pool-cpu-num-nodes")
    if cluster.text("--cluster-cpu-machine-type"):
        why = "xpk takes --cluster-cpu-machine-type in its place"
        cluster.note(Outcome.PRESET, why, "--default-pool-cpu-machine-type")
    bucket = "--cluster-state-gcs-bucket"
    cluster.put("state_bucket", cluster.text_or_blank(bucket), bucket)


def _storage_arguments(proposal: SpecProposal, command: _XpkCommand) -> Arguments:
    given = Arguments(proposal, command.words, flags.STORAGE, command.at)
    if not given.positional:
        remedy = f"Write it after `xpk {command.action}`."
        raise refusal("cannot-import", command.at, "the storage has no name", remedy)
    name = given.positional.pop(0)
    if name.gap:
        raise no_value(name, "the storage's name")
    given.module = name.text
    given.refuse_positional()
    return given


def _import_all_storage(
    cluster: Arguments, storage: list[tuple[Arguments, bool]], folder: Path
) -> Iterator[ImportedStorage]:
    seen = set()
    for given, is_new in storage:
        words = [each.given["--cluster"][-1] for each in (cluster, given) if "--cluster" in each]
        if len({word.text for word in words if not word.gap}) > 1:
            why = f"it is for another cluster, {words[1].text}"
            given.proposal.record(Outcome.DROPPED, why, (given.module, WHOLE))
            given.note(Outcome.DROPPED, why, *given.given)
        elif given.module in seen:
            message = f"the storage {given.module} is set up twice"
            raise refusal("cannot-import", given.at, message, "Keep one of the commands.")
        elif imported := import_storage(given, folder, is_new=is_new):
            seen.add(given.module)
            yield imported
