"""Variables, expressions and Terraform's state."""

from blueprintgen.blueprint import Blueprint
from blueprintgen.findings import Severity
from blueprintgen.rules.queries import unused_variables
from blueprintgen.rules.registry import Problem, Problems, rule, toolkit_file


@rule("blank-variable", Severity.WARNING)
def blank_variable(blueprint: Blueprint) -> Problems:
    """Every variable needs a value by the time of deployment.

    gcluster refuses a blank variable, and a placeholder such as `<your-ip-address>/32` fails later.
    The value may be meant to come from `--vars` or a deployment file: pass the same to `check`, as
    nothing that depends on it can be checked.
    """
    for name, value in blueprint.variables.items():
        if value.is_null:
            remedy = f"Give it a value, or pass --vars {name}=VALUE to gcluster."
            yield Problem(value.at, f"the variable {name} is not filled in", remedy)


@rule("undefined-variable", Severity.WARNING)
def undefined_variable(blueprint: Blueprint) -> Problems:
    """An expression can read only a variable that is defined.

    gcluster refuses the blueprint unless `--vars` or a deployment file adds the variable.
    """
    for mention in blueprint.mentions:
        module, name = mention.reference.module, mention.reference.name
        # gcluster always defines labels.
        if module is None and name not in blueprint.variables and name != "labels":
            remedy = f"Correct the name, add it to vars, or pass --vars {name}=VALUE."
            yield Problem(mention.at, f"no variable is named {name}", remedy, root=name)


@rule("unused-variable", Severity.ERROR, sources=[toolkit_file("pkg/validators/validators.go")])
def unused_variable(blueprint: Blueprint) -> Problems:
    """Every variable must be read by an expression, or have the name of a module's input.

    gcluster's validator test_deployment_variable_not_used refuses any other, as it is often a
    misspelt setting. One that comes from `--vars` or a deployment file is a warning, as those may
    serve several blueprints.
    """
    if "test_deployment_variable_not_used" in blueprint.skipped_validators:
        return
    exact = all(module.is_exact and not module.missing for module in blueprint.modules.values())
    for name in unused_variables(blueprint):
        at = blueprint.variable_keys.get(name)
        message, remedy = f"nothing reads the variable {name}", "Correct its name, or remove it."
        yield Problem(
            at or blueprint.variables[name].at, message, remedy, warning_only=not (at and exact)
        )


@rule("bad-expression", Severity.ERROR, sources=[toolkit_file("pkg/config/expression.go")])
def bad_expression(blueprint: Blueprint) -> Problems:
    """Every `$(...)` must be an expression that gcluster can evaluate.

    gcluster evaluates them in every value, scripts and their comments included. An expression must
    end on the line where it starts, and a variable cannot depend on itself.
    """
    for each in blueprint.unreadable:
        owner = f" in {each.module}" if each.module else ""
        message = f"gcluster cannot evaluate `{each.excerpt}`{owner}: {each.cause}"
        remedy = r"Correct the expression. If it is meant for a shell, write \$( in place of $(."
        yield Problem(each.at, message, remedy)


@rule("local-state", Severity.WARNING)
def local_state(blueprint: Blueprint) -> Problems:
    """Terraform's state belongs in a bucket.

    Without a backend the only copy lies in the deployment folder of one machine. Whoever lacks
    that folder can neither change nor destroy the cluster.
    """
    if any(group.has_state and group.backend is None for group in blueprint.groups):
        message = "Terraform's state would be kept only in the deployment folder"
        remedy = "Add terraform_backend_defaults with a gcs bucket (in a spec, state_bucket)."
        yield Problem(blueprint.at, message, remedy)


def unset_variables(blueprint: Blueprint) -> set[str]:
    """The variables that are blank, or read but not defined."""
    read = {each.reference.name for each in blueprint.mentions if each.reference.module is None}
    filled = {name for name, value in blueprint.variables.items() if not value.is_null}
    return (read | blueprint.variables.keys()) - filled - {"labels"}
