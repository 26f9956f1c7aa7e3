"""The user's own scripts, apart from the set-up that the preset supplies."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.importing import stock
from blueprintgen.importing.pools import ImportedPool
from blueprintgen.importing.proposal import (
    WHOLE,
    Keys,
    Outcome,
    Proposal,
    module_id,
    settings_of,
    unique_name,
)
from blueprintgen.importing.recognising import (
    expect_again,
    is_googles,
    is_ours,
    name_of,
    set_aside_edited,
)
from blueprintgen.importing.values import (
    NotCarriedError,
    content_of,
    file_text,
    text_of,
    translated,
)
from blueprintgen.plan.runners import HOME
from blueprintgen.prose import brief, listed
from blueprintgen.records import Record, replace
from blueprintgen.spec.site import CONTROLLER, LOGIN, When

_SCRATCH = "/mnt/localssd"
_NOT_NEEDED = "the preset's image has no need of it"
_BUILD_FILES = ("startup_script_file", "shell_scripts", "ansible_playbooks")


class _Use(Record):
    """A setting whose script runs on some machines."""

    module: Module
    setting: str
    when: When
    machines: tuple[str, ...]
    on_own_image: bool = False  # which may need what the preset's image does not


def import_scripts(proposal: Proposal, pools: list[ImportedPool], own_image: set[str]) -> None:
    """`own_image` has the machines that boot an image of the user's."""
    source = proposal.source
    uses = [
        replace(use, on_own_image=not own_image.isdisjoint(use.machines))
        for use in _uses(proposal, pools)
    ]
    everywhere = {machine for use in uses for machine in use.machines}
    found: dict[Keys, set[str]] = {}  # the machines of each script
    for use in uses:
        wired = [source.modules.get(name) for name in use.module.wired_to(use.setting)]
        scripts = [each for each in wired if each and each.kind == ModuleKind.STARTUP_SCRIPT]
        for script in scripts:
            proposal.counterparts.setdefault(script.id, _script_id(use))
            proposal.note(Outcome.PRESET, "the preset's own script runs first", script, WHOLE)
            _import_runners(proposal, use, script, found)
            _import_options(proposal, script)
        if scripts:
            proposal.note(Outcome.PRESET, "the preset runs its own script", use.module, use.setting)
            _note_added_text(proposal, use)
        elif use.setting == "metadata":
            _note_metadata(proposal, use)
        else:
            _import_inline(proposal, use, found)
    for keys, machines in found.items():
        if machines and not machines >= everywhere:
            proposal.entries[keys].value["only"] = sorted(machines)


def _note_added_text(proposal: Proposal, use: _Use) -> None:
    """For commands that are written around the output of a script's module."""
    value = use.module.value(use.setting)
    text = proposal.written.of(value["startup-script"] if value.entries else value).strip()
    if use.setting in settings_of(use.module) and re.sub(r"\$\([^\n]*\)", "", text).strip():
        why = "adds to the output of a module: move what it adds into `scripts`"
        proposal.set_aside(why, f"{use.setting}.sh", text, use.module, use.setting)


def _note_metadata(proposal: Proposal, use: _Use) -> None:
    """What is not decided here becomes an override, which an image's builder does not take."""
    origin, entries = (use.module, use.setting), use.module.value(use.setting).entries
    scripts = {key: value for key, value in entries.items() if re.search("user-data|script", key)}
    edited = {key: item for key, item in scripts.items() if not is_googles(proposal, item, *origin)}
    if use.when is When.BUILD:
        for key, item in edited.items():
            if proposal.written.is_generated:
                expect_again(proposal, item, *origin)
            else:
                why = "is not run by the preset's builder: move it into `scripts`"
                proposal.set_aside(why, f"{key}.txt", proposal.written.of(item), *origin)
    elif scripts and scripts.keys() == entries.keys() and not (edited or use.on_own_image):
        proposal.note(Outcome.PRESET, _NOT_NEEDED, *origin)


def _script_id(use: _Use) -> str:
    if not use.machines:
        return "image_script"
    is_control = use.machines[0] in (CONTROLLER, LOGIN)
    return "control_script" if is_control else module_id(use.machines[0], "startup")


def _uses(proposal: Proposal, pools: list[ImportedPool]) -> Iterator[_Use]:
    source, names = proposal.source, tuple(pool.name for pool in pools)
    for build in source.image_builds:
        for setting in ("startup_script", "metadata", *_BUILD_FILES):
            yield _Use(build.module, setting, When.BUILD, ())
    for pool in pools:
        for group in pool.groups:
            for setting in ("startup_script", "metadata"):
                yield _Use(group.module, setting, When.BOOT, (pool.name,))
    for controller in source.modules_of(ModuleKind.CONTROLLER)[:1]:
        yield _Use(controller, "compute_startup_script", When.BOOT, names)
        yield _Use(controller, "controller_startup_script", When.BOOT, (CONTROLLER,))
        yield _Use(controller, "login_startup_script", When.BOOT, (LOGIN,))
        yield _Use(controller, "metadata", When.BOOT, (CONTROLLER,))
        yield _Use(controller, "prolog_scripts", When.PROLOG, ())
        yield _Use(controller, "epilog_scripts", When.EPILOG, ())
    for login in source.modules_of(ModuleKind.LOGIN):
        for setting in ("startup_script", "metadata"):
            yield _Use(login, setting, When.BOOT, (LOGIN,))


def _import_inline(proposal: Proposal, use: _Use, found: dict[Keys, set[str]]) -> None:
    """A script that the setting holds itself, or a list of job hooks or files."""
    module, value = use.module, use.module.value(use.setting)
    if not module.is_given(use.setting) or value.data in (None, "", []):
        return
    for item in value.items or [value]:
        name = item["filename"].name if item.entries else ""
        if is_ours(proposal, item):
            expect_again(proposal, item, module, use.setting)
        elif not use.on_own_image and is_googles(proposal, item, module, use.setting):
            why = f"the preset's hooks replace {name}" if name else _NOT_NEEDED
            proposal.note(Outcome.PRESET, why, module, use.setting)
        elif stock.is_job_hook(name):
            set_aside_edited(proposal, item, module, use.setting, "`scripts`")
        else:
            _add_inline(proposal, use, item, found)


def _add_inline(proposal: Proposal, use: _Use, item: Value, found: dict[Keys, set[str]]) -> None:
    origin = use.module, use.setting
    name = item["filename"].name if item.entries else ""
    name = name or f"{use.machines[0] if len(use.machines) == 1 else use.when}-script"
    try:
        if use.setting in _BUILD_FILES:
            path = item["playbook_file"] if item.entries else item
            name, text = name_of(path), file_text(proposal, path)
        else:
            text = _content(proposal, item) if item.entries else content_of(proposal, item)
    except NotCarriedError as reason:
        _lose(proposal, item, origin, _with_suffix(name), reason)
    else:
        _add(proposal, use, origin, _with_suffix(name), text, found)


def _lose(
    proposal: Proposal, item: Value, origin: tuple[Module, str], name: str, reason: Exception
) -> None:
    value = item["content"] if item.entries else item
    if "\n" in (text := proposal.written.of(value)):
        proposal.set_aside(f"is not run, as {reason}", name, text, *origin)
    else:
        proposal.note(Outcome.DROPPED, f"{name} is not run: {reason}", *origin)


def _import_runners(
    proposal: Proposal, use: _Use, script: Module, found: dict[Keys, set[str]]
) -> None:
    runners = script.value("runners").items
    own = generated_settings(runners)
    if packages := own.get("SITE_PACKAGES", "").split():
        proposal.extend(("packages",), packages, script, "runners")
    recognised = []
    keeps_order = False  # A runner that is added comes after `scripts`, so the later ones must too.
    for runner in runners:
        destination, name = runner["destination"].name, name_of(runner)
        if not runner.entries:
            continue  # It is another module's output, and goes where that module goes.
        is_site_script = destination.startswith(f"{HOME}/site-")
        is_replaced = not (use.on_own_image and _prepares_image(runner))
        if not is_site_script and (destination.startswith(f"{HOME}/") or is_ours(proposal, runner)):
            expect_again(proposal, runner, script, "runners")
        elif is_replaced and is_googles(proposal, runner, script, "runners"):
            recognised.append(name)
        elif is_replaced and stock.is_runner(destination):
            set_aside_edited(proposal, runner, script, "runners", "`scripts`")
        elif keeps_order or not _add_script(proposal, use, script, runner, found):
            keeps_order = True
            _add_runner(proposal, script, runner)
    if recognised:
        why = f"the preset does the work of Google's {brief(recognised, len(recognised))}"
        proposal.note(Outcome.PRESET, why, script, "runners")


def _prepares_image(runner: Value) -> bool:
    """False for benchmarks, and for job hooks, which would run beside the preset's own."""
    is_hook = re.search("(pro|epi)log", runner["content"].name)
    return not (is_hook or stock.is_benchmark(runner["destination"].name))


def _add_script(
    proposal: Proposal, use: _Use, script: Module, runner: Value, found: dict[Keys, set[str]]
) -> bool:
    """False if `scripts` cannot express the runner."""
    name = runner["destination"].name.removeprefix(f"{HOME}/site-")
    own = generated_settings(script.value("runners").items)
    when = next((each for each in When if name in own.get(f"SITE_{each.name}", "").split()), None)
    try:
        text = _content(proposal, runner)
        if not when:
            name, text = _as_script(runner, text)
    except NotCarriedError:
        return False
    _add(proposal, replace(use, when=when or use.when), (script, "runners"), name, text, found)
    return True


def _add_runner(proposal: Proposal, script: Module, runner: Value) -> None:
    """A runner that `scripts` cannot express is added to the generated module's."""
    keys = "overrides", proposal.counterparts[script.id]
    try:
        proposal.extend((*keys, "runners+"), [translated(proposal, runner, "")], script, "runners")
    except NotCarriedError as reason:
        _lose(proposal, runner, (script, "runners"), name_of(runner), reason)
        return
    if runner["type"].text == "ansible-local":
        proposal.put((*keys, "install_ansible"), True, script, "install_ansible")


def generated_settings(runners: list[Value]) -> dict[str, str]:
    """In our own output, the settings of the node's script."""
    for runner in runners:
        if runner["destination"].name == f"{HOME}/settings.env":
            lines = (line.partition("=") for line in runner["content"].name.splitlines())
            return {key: value.strip("'") for key, _, value in lines}
    return {}


def _content(proposal: Proposal, item: Value) -> str:
    content = item["content"]
    return file_text(proposal, item["source"]) if content.is_null else content_of(proposal, content)


def _with_suffix(name: str) -> str:
    path = PurePosixPath(name)
    return f"{path.stem}{'.yml' if path.suffix in ('.yml', '.yaml') else '.sh'}"


def _as_script(runner: Value, content: str) -> tuple[str, str]:
    """The name and text of a script that does what the runner does."""
    kind, destination = runner["type"].name, PurePosixPath(text_of(runner["destination"]))
    if not runner["args"].is_null or (kind == "data" and not destination.is_absolute()):
        raise NotCarriedError("a spec's script takes no arguments, and has no files beside it")
    if kind != "data":
        return f"{destination.stem}{'.sh' if kind == 'shell' else '.yml'}", content
    install = f"install -D -m 0644 /dev/stdin {shlex.quote(str(destination))}"
    script = f"#!/bin/bash\nprintf %s {shlex.quote(content)} |\n  {install}\n"
    return f"write-{destination.stem}.sh", script


def _add(
    proposal: Proposal,
    use: _Use,
    origin: tuple[Module, str],
    name: str,
    text: str,
    found: dict[Keys, set[str]],
) -> None:
    path, machines = proposal.add_file(name, text), use.machines if use.when is When.BOOT else ()
    entry = {"file": path, "when": str(use.when)}
    # Machines share a script only where that keeps each one's order.
    later = takewhile(lambda keys: found[keys].isdisjoint(machines), reversed(found))
    same = next((keys for keys in later if proposal.entries[keys].value == entry), None)
    taken = (keys[1] for keys in found)
    keys = same or ("scripts", unique_name(PurePosixPath(path).stem, taken, 40))
    proposal.put(keys, entry, *origin)
    found.setdefault(keys, set()).update(machines)


def _import_options(proposal: Proposal, script: Module) -> None:
    if script.value("docker")["enabled"].flag or script.value("install_docker").flag:
        proposal.extend(("packages",), ["docker.io"], script, "docker", "install_docker")
        if options := sorted(script.value("docker").entries.keys() - {"enabled"}):
            why = f"the package docker.io is installed without {listed(options)}"
            proposal.note(Outcome.DROPPED, why, script, "docker")
    mount = script.value("local_ssd_filesystem")["mountpoint"].name
    outcome = Outcome.PRESET if mount in ("", _SCRATCH) else Outcome.DROPPED
    proposal.note(
        outcome, f"the preset mounts local SSDs at {_SCRATCH}", script, "local_ssd_filesystem"
    )
