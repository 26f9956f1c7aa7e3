"""The cluster's README. It follows the plan, and the blueprint as it is after overrides."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from blueprintgen import report
from blueprintgen.blueprint import Blueprint, requirements
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Role
from blueprintgen.generation.commands import commands
from blueprintgen.generation.draft import Draft, stand_ins
from blueprintgen.generation.gaps import gaps
from blueprintgen.generation.protection import protections
from blueprintgen.plan.site_steps import caveats, restore_commands, sharing, site_steps
from blueprintgen.plan.values import Stage, Step
from blueprintgen.records import asdict, replace
from blueprintgen.render.templates import render


def render_readme(draft: Draft) -> str:
    plan, built = draft.plan, draft.built
    site = plan.site
    renamed = dict(_renamed_words(draft.plain, built))
    steps = [_follow(step, renamed) for step in (*site_steps(plan), *plan.workload.manual_steps)]
    apis = requirements.required_apis(built)
    if any(build.secret for build in site.images.builds):
        apis = sorted({*apis, "secretmanager.googleapis.com"})
    return render(
        "readme/README.md.j2",
        plan=plan,
        workload=plan.workload,
        caveats=list(caveats(site.spec)),
        apis=apis,
        roles=_roles_by_project(built),
        steps={stage.value: [step for step in steps if step.stage is stage] for stage in Stage},
        first_run=[_follow(step, renamed) for step in plan.workload.first_run],
        sharing=sharing(site),
        protection=protections(site.spec, built),
        restore_commands=partial(restore_commands, site),
        gaps=gaps(site.spec, built),
        report=_report(draft),
        # The README must not depend on where the repository lies.
        commands=commands(plan, "THIS_FOLDER"),
        **asdict(site),
    )


def _report(draft: Draft) -> str:
    """Shows a blank as such, because a reader would take its stand-in for the real value."""
    text = report.markdown(draft.built)
    for value in set(stand_ins(draft.plan).values()):
        text = re.sub(rf"(?<![\w.-]){re.escape(value)}(?![\w.-])", "(not set)", text)
    return text


def _roles_by_project(built: Blueprint) -> dict[str | None, list[str]]:
    """None stands for the cluster's own project."""
    home = built.variable("project_id")
    roles: dict[str | None, list[str]] = {}
    for grant in requirements.required_roles(built):
        roles.setdefault(None if grant.project == home else grant.project, []).append(grant.role)
    return roles


def _renamed_words(plain: Blueprint, built: Blueprint) -> Iterator[tuple[str, str]]:
    """The words of the commands that name something which an override has renamed."""
    after = _names(built) if built is not plain else {}
    for key, word in _names(plain).items():
        if after.get(key, word) != word:
            yield word, shlex.quote(after[key])


def _names(blueprint: Blueprint) -> dict[str, str]:
    """By module id: the word by which a command names what the module builds."""
    names = {cluster.module.id: cluster.name for cluster in blueprint.gke_clusters}
    names |= {service.module.id: service.name for service in blueprint.cloud_run_services}
    for module in blueprint.modules.values():
        if module.kind == ModuleKind.SLURM_CLOUDSQL_FEDERATION:  # Unnamed, it gets a random name.
            names[module.id] = module.value("sql_instance_name").text or "SQL_INSTANCE"
    for cluster in blueprint.slurm_clusters:
        names |= {each.module.id: f"--partition={each.name}" for each in cluster.partitions}
        for login in cluster.logins:
            prefix = blueprint.modules[login].value("name_prefix").name
            names[login] = f"{cluster.name}-{prefix}-001"
    for group in blueprint.node_groups:
        if group.role is Role.VM:
            names[group.module.id] = f"{group.name}-0"
        elif group.role is Role.MIG:
            names[group.module.id] = group.name
    return names


def _follow(step: Step, renamed: dict[str, str]) -> Step:
    def follow(command: str) -> str:
        return " ".join(renamed.get(word, word) for word in command.split(" "))

    return replace(step, commands=tuple(map(follow, step.commands)))
