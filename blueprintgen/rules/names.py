"""Names that Google Cloud refuses, or that two resources share."""

import re

from blueprintgen.blueprint import Blueprint, is_known
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.slurm import NODESET_NAME_LENGTH
from blueprintgen.cloud import names
from blueprintgen.findings import Severity
from blueprintgen.records import replace
from blueprintgen.rules.derived_names import BUCKET, RESOURCE, Name, derived_names
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule


@rule("illegal-name", Severity.ERROR, sources=[google_doc("compute/docs/naming-resources")])
def illegal_name(blueprint: Blueprint) -> Problems:
    """Every name that a module derives must fit Google Cloud's length and alphabet.

    Modules add suffixes to the names you give: a network's internal firewall rule takes 26 more
    characters, and a service account, of 30 at most, starts with the deployment's name. gcluster
    checks none of them, so the deployment fails halfway.
    """
    deployment = blueprint.variable("deployment_name")
    bad_deployment_name = deployment and not re.fullmatch(RESOURCE.pattern, deployment)
    for name in derived_names(blueprint):
        if not (is_known(name.text) and (problem := _fault(name))):
            continue
        if bad_deployment_name and deployment and deployment in name.text:
            message = f"the deployment_name {deployment} makes illegal names"
            at = blueprint.variables["deployment_name"].at
            yield Problem(at, message, f"Use only {RESOURCE.alphabet}.")
        else:
            yield replace(problem, root=name.module.id)


@rule("name-collision", Severity.ERROR, sources=[google_doc("compute/docs/naming-resources")])
def name_collision(blueprint: Blueprint) -> Problems:
    """Two resources of one kind cannot share a name.

    Every network module defaults to `DEPLOYMENT-net`, and VMs and buckets to the deployment's name.
    Slurm keeps only 14 letters and digits of a nodeset's name, and silently drops a second nodeset
    with the same ones.
    """
    seen: dict[object, Name] = {}
    for name in derived_names(blueprint):
        if name.scope is None or not name.text:
            continue
        project = None if name.form is BUCKET else name.module.value("project_id").partial_text
        first = seen.setdefault((name.kind, name.text, project, name.scope), name)
        if first is not name:
            one, other = first.module.id, name.module.id
            owners = f"{one} repeats" if one == other else f"{one} and {other} both make"
            cut = (
                f" within {NODESET_NAME_LENGTH} characters"
                if name.kind == ModuleKind.NODESET
                else ""
            )
            message = f"{owners} the {name.kind} {name.text}"
            yield Problem(
                name.at, message, f"Give each its own {name.setting}{cut}.", root=(one, other)
            )


def _fault(name: Name) -> Problem | None:
    form, subject = name.form, f"{name.module.id} makes the {name.kind} '{name.text}'"
    if (excess := len(name.text) - form.longest) > 0:
        message = f"{subject}: {len(name.text)} characters, where {form.longest} are allowed"
        return Problem(name.at, message, f"Shorten its {name.setting} by {excess} or more.")
    if not re.fullmatch(form.pattern, name.text):
        remedy = f"Change its {name.setting}: the name takes {form.alphabet}."
        message = f"{subject}, which is not a legal name"
        return Problem(name.at, message, remedy, warning_only=not name.text)
    if len(name.text) < form.shortest:
        message = f"{subject}, under the least of {form.shortest} characters"
        return Problem(name.at, message, f"Lengthen its {name.setting}.")
    if name.form is BUCKET and names.is_reserved_for_google(name.text):
        remedy = f"Change its {name.setting}: a bucket cannot start with goog or hold google."
        return Problem(name.at, f"{subject}, which is reserved", remedy)
    return None
