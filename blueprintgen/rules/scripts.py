"""What startup scripts do."""

import os
import re

from blueprintgen.blueprint import Blueprint, embedded
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Module
from blueprintgen.findings import Severity
from blueprintgen.rules.manifests import objects_in, syntax_fault
from blueprintgen.rules.registry import Problem, Problems, rule, toolkit_commit, toolkit_file

_CONTROLLER = "community/modules/scheduler/schedmd-slurm-gcp-v6-controller"
_TIMEOUTS = {
    "controller_startup_script": "controller_startup_scripts_timeout",
    "login_startup_script": "login_startup_scripts_timeout",
}
_COMPUTE_TIMEOUT = "compute_startup_scripts_timeout"
_DEFAULT_SECONDS = 300
_COMPILES = r"\b(spack\s+(-\S+\s+\S*\s*)*install|ramble\s+workspace\s+setup)\b"


@rule(
    "slow-startup",
    Severity.WARNING,
    sources=[toolkit_file(f"{_CONTROLLER}/variables.tf")],
)
def slow_startup(blueprint: Blueprint) -> Problems:
    """A Slurm machine's startup script must end within its time-out.

    That is 300 seconds unless the controller raises it, and a Spack or Ramble build takes much
    longer. The machine's set-up then fails, although the deployment succeeds.
    """
    for controller in blueprint.modules_of(ModuleKind.CONTROLLER):
        uses = [(controller, setting, timeout) for setting, timeout in _TIMEOUTS.items()]
        nodesets = (g.module for g in blueprint.node_groups if g.cluster == controller.id)
        uses += [(module, "startup_script", _COMPUTE_TIMEOUT) for module in nodesets]
        for module, setting, timeout in uses:
            seconds = controller.value(timeout).number
            build = _software_build(blueprint, module.wired_to(setting))
            if build and seconds and seconds <= _DEFAULT_SECONDS:
                message = (
                    f"{build.id} compiles software, but {module.id} gives it {seconds} seconds"
                )
                remedy = f"Set {timeout} on {controller.id} to several hours, or build an image."
                yield Problem(module.place(setting), message, remedy, root=timeout)


@rule(
    "bad-playbook",
    Severity.ERROR,
    sources=[toolkit_file("modules/scripts/startup-script/templates/startup-script-custom.tftpl")],
)
def bad_playbook(blueprint: Blueprint) -> Problems:
    """An `ansible-local` runner must be a playbook for the machine itself.

    That is a list of plays, each with `hosts` and its tasks, and each task with one module.
    Otherwise ansible-playbook refuses it on the machine, after the deployment has succeeded.
    """
    for runner, playbook in embedded.runners(blueprint):
        if runner["type"].text != "ansible-local" or not playbook.text:
            continue
        from blueprintgen.rules.playbooks import playbook_faults

        subject = f"the playbook {playbook.name} of {playbook.module.id}"
        if playbook.is_literal and (fault := syntax_fault(playbook)):
            yield Problem(playbook.at, f"{subject} is not valid YAML: {fault}", "Correct it.")
        for plays in objects_in(playbook)[:1]:
            for fault, remedy in playbook_faults(plays):
                yield Problem(playbook.at, f"{subject} {fault}", remedy)


@rule("playbook-variable", Severity.WARNING)
def playbook_variable(blueprint: Blueprint) -> Problems:
    """An Ansible playbook cannot read a blueprint's variable as `{{ name }}`.

    gcluster fills in only `$(vars.name)`. To Ansible the name is undefined, and the task fails on
    the machine.
    """
    for module in blueprint.modules_of(ModuleKind.STARTUP_SCRIPT):
        for runner in module.value("runners").items:
            if runner["type"].text != "ansible-local":
                continue
            content = runner["content"]
            defining = f"{content.name}\n{runner['args'].name}"
            for name in dict.fromkeys(re.findall(r"\{\{\s*(?:vars\.)?(\w+)\s*\}\}", content.name)):
                defined = re.search(
                    rf"\b{name}[\"']?\s*[:=]|:\s*{name}\s*$|@", defining, re.MULTILINE
                )
                if name in blueprint.variables and not defined:
                    message = f"a playbook of {module.id} reads {{{{ {name} }}}}, but never sets it"
                    yield Problem(content.at, message, f"Write $(vars.{name}).")


@rule("embedded-path", Severity.ERROR, sources=[toolkit_commit("7dbc9ba")])
def embedded_path(blueprint: Blueprint) -> Problems:
    """A path into the Toolkit's own modules must lead to where gcluster copies them.

    That was modules/embedded/ in each group's folder, and is now ../_modules/embedded/. Terraform
    cannot read a file at the old path.
    """
    for module in blueprint.modules.values():
        for name, setting in module.settings.items():
            path = setting.value.text or ""
            if path.startswith("modules/embedded/") and module.since("v1.91.0"):
                message = f"{name} of {module.id} names a file under modules/embedded/"
                yield Problem(setting.at, message, f"Write ../_{path}.", since="v1.91.0")


@rule(
    "unused-prolog",
    Severity.WARNING,
    sources=[toolkit_file(f"{_CONTROLLER}/modules/slurm_files/main.tf")],
)
def unused_prolog(blueprint: Blueprint) -> Problems:
    """Prologs and epilogs under /opt/apps/adm/slurm need `enable_external_prolog_epilog`.

    Without it Slurm never runs them, so a fabric's daemon or a health check is silently left out.
    """
    setting = "enable_external_prolog_epilog"
    for controller in blueprint.modules_of(ModuleKind.CONTROLLER):
        switch = controller.value(setting)
        if switch.is_set or switch.is_unknown:
            continue
        for _, script in embedded.runners(blueprint):
            text = script.text or ""
            installs = "/opt/apps/adm/slurm" in text and "log_slurmd.d" in text
            if installs and script.module.id in controller.wired_to("controller_startup_script"):
                message = f"{script.name} installs prologs or epilogs that Slurm will not run"
                remedy = f"Set {setting}: true on {controller.id}."
                yield Problem(script.at, message, remedy, root=controller.id)


@rule("missing-file", Severity.WARNING, sources=[toolkit_file("pkg/config/staging.go")])
def missing_file(blueprint: Blueprint) -> Problems:
    """A file that `ghpc_stage` names should be beside the blueprint.

    gcluster copies it from there, and fails without it. This is a warning, as the blueprint may be
    checked in another place than it is deployed from.
    """
    for module in blueprint.modules.values() if blueprint.folder else ():
        for name, setting in module.settings.items():
            for path, at in embedded.staged_paths(setting.value):
                if not os.path.exists(f"{blueprint.folder}/{path}") and path[0] != "/":  # noqa: PTH110 (it never raises)
                    message = f"{name} of {module.id} stages {path}, which does not exist"
                    yield Problem(at, message, "Correct the path, or add the file.", root=path)


def _software_build(blueprint: Blueprint, scripts: tuple[str, ...]) -> Module | None:
    """The first module that runs a Spack or Ramble build for these startup scripts."""
    for script in filter(None, map(blueprint.modules.get, scripts)):
        for module in filter(None, map(blueprint.modules.get, script.wired_to("runners"))):
            if re.search(_COMPILES, module.value("commands").name):
                return module
        if any(
            re.search(_COMPILES, each["content"].name) for each in script.value("runners").items
        ):
            return script
    return None
