"""The values that modules work out for themselves when an input is null.

Since v1.98.0 these inputs default to null, which the stored interfaces cannot see past.
"""

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.records import replace


def with_fallbacks(module: Module) -> Module:
    """The module with each such null replaced by the value that takes effect."""
    settings = dict(module.settings)
    for name, fallback in _fallbacks(module).items():
        if name in settings and (value := settings[name].value).is_null:
            settings[name] = replace(settings[name], value=Value.of(fallback, value.at))
    return replace(module, settings=settings)


def _fallbacks(module: Module) -> dict[str, object]:
    if not module.since("v1.98.0"):
        return {}
    if module.kind == ModuleKind.MANAGED_LUSTRE and not module.value("enable_dynamic_tier").is_set:
        return {"per_unit_storage_throughput": 500}
    if module.kind == ModuleKind.GKE_CLUSTER:
        series = "n2d" if module.value("enable_confidential_nodes").is_set else "e2"
        return {"system_node_pool_machine_type": f"{series}-standard-4"}
    return {}
