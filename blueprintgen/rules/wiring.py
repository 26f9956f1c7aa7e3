"""References between modules: `use`, outputs and module sources."""

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.syntax import Reference
from blueprintgen.findings import Position, Severity
from blueprintgen.prose import listed, nearest
from blueprintgen.rules.queries import current_modules, idle_uses, unused_modules
from blueprintgen.rules.registry import Problem, Problems, rule, toolkit_file

# Required inputs that come from another module, and the kind that gives each.
PROVIDERS = {
    "subnetwork_self_link": ModuleKind.VPC,
    "subnetwork_name": ModuleKind.VPC,
    "network_id": ModuleKind.VPC,
    "cluster_id": ModuleKind.GKE_CLUSTER,
    "private_vpc_connection_peering": ModuleKind.PRIVATE_SERVICE_ACCESS,
}
# Each network module has a different name for the output that lists its NICs.
_NIC_OUTPUTS = {
    "additional_networks",
    "instance_additional_networks",
    "subnetwork_interfaces",
    "subnetwork_interfaces_gke",
}
# gcluster refuses a module of these kinds if nothing uses it.
_MUST_BE_USED = (
    ModuleKind.VPC,
    ModuleKind.PRE_EXISTING_SUBNETWORK,
    ModuleKind.NODESET,
    ModuleKind.NODESET_TPU,
    ModuleKind.PARTITION,
    ModuleKind.LOGIN,
)
# gcluster builds these even if nothing uses them.
_USELESS_ALONE = (ModuleKind.MULTIVPC, ModuleKind.GPU_RDMA_VPC, ModuleKind.RESOURCE_POLICY)
# Without VMs or Slurm, a blueprint may build these for pods or for another deployment.
_FOR_MACHINES = (ModuleKind.FILESTORE, ModuleKind.MANAGED_LUSTRE, ModuleKind.STARTUP_SCRIPT)


@rule("bad-reference", Severity.ERROR, sources=[toolkit_file("pkg/config/expand.go")])
def bad_reference(blueprint: Blueprint) -> Problems:
    """A module can use only a Terraform module of its own or an earlier group.

    Groups are deployed in order, and a Packer module has no outputs: name its image by family.
    """
    order = {group.name: position for position, group in enumerate(blueprint.groups)}
    named: list[tuple[str | None, str | None, Position]] = [
        (each.module, each.reference.module, each.at) for each in blueprint.mentions
    ]
    named += [(user.id, *used) for user in blueprint.modules.values() for used in user.use.items()]
    for user, name, at in named:
        if not (user and name):
            continue
        used, group = blueprint.modules.get(name), blueprint.modules[user].group
        if not used:
            remedy = "Correct the id. A variable is written $(vars.NAME)."
            yield Problem(at, f"{user} uses {name}, but no module has that id", remedy)
        elif used.packer:
            remedy = "Name the image by its project and family instead."
            yield Problem(at, f"{user} uses {name}, a Packer module", remedy)
        elif order[used.group] > order[group]:
            message = f"{user} in group {group} uses {name} of the later group {used.group}"
            # A Packer module has its group to itself.
            early = [g.name for g in blueprint.groups[: order[group] + 1] if g.has_state]
            place = f"group {early[-1]} or an earlier one" if early else "an earlier group"
            yield Problem(at, message, f"Move {name} to {place}.")


@rule("unknown-output", Severity.ERROR, sources=[toolkit_file("pkg/config/validate.go")])
def unknown_output(blueprint: Blueprint) -> Problems:
    """An expression, and a module's `outputs`, can name only an output that the module has.

    The network modules each have their own name for a list of NICs, and are easily mixed up.
    """
    named = [(mention.reference, mention.at) for mention in blueprint.mentions]
    for each in blueprint.modules.values():
        named += [(Reference(each.id, name), at) for name, at in each.listed_outputs.items()]
    for reference, at in named:
        module = blueprint.modules.get(reference.module or "")
        if not (module and module.interface) or module.packer or module.missing:
            continue
        outputs = module.interface.outputs
        if reference.name not in outputs:
            siblings = sorted(_NIC_OUTPUTS & set(outputs)) if reference.name in _NIC_OUTPUTS else []
            near = siblings or nearest(reference.name, outputs, cutoff=0.85)
            message = f"{module.id} ({module.kind or 'local'}) has no output {reference.name}"
            remedy = f"Use {listed(near or outputs)}." if outputs else "It has none: remove this."
            yield Problem(at, message, remedy, warning_only=not module.is_exact)


@rule("missing-use", Severity.ERROR, sources=[toolkit_file("pkg/config/expand.go")])
def missing_use(blueprint: Blueprint) -> Problems:
    """A module needs its network, cluster or peering in `use` or in its settings.

    gcluster refuses a module that lacks a required input.
    """
    for module, interface in current_modules(blueprint):
        for name in interface.required:
            if name in PROVIDERS and name not in module.settings:
                remedy = f"Add a {PROVIDERS[name]} module to its `use`, or set {name}."
                yield Problem(module.at, f"{module.id} gets no {name}", remedy, root=module.id)


@rule("unused-module", Severity.ERROR, sources=[toolkit_file("pkg/config/expand.go")])
def unused_module(blueprint: Blueprint) -> Problems:
    """Networks, file systems, scripts and Slurm's parts do nothing until another module uses them.

    gcluster refuses an unused vpc, nodeset, partition or login module. It builds the others for
    nothing, and the nodes go without: that is a warning.
    """
    for_machines = _FOR_MACHINES if any(not group.on_gke for group in blueprint.node_groups) else ()
    for module in unused_modules(blueprint, *_MUST_BE_USED, *_USELESS_ALONE, *for_machines):
        remedy = "Add it to the `use` of the module that needs it, or remove it."
        refused = module.interface and module.interface.must_be_used and module.is_exact
        since = "v1.82.0" if refused and module.kind == ModuleKind.VPC else None
        message = f"no module uses {module.id} ({module.kind})"
        yield Problem(module.at, message, remedy, warning_only=not refused, since=since)


@rule("unused-use", Severity.ERROR, sources=[toolkit_file("pkg/validators/validators.go")])
def unused_use(blueprint: Blueprint) -> Problems:
    """Each module in a `use` must supply an input.

    It supplies none if no output of it has an input's name, or if the settings or an earlier
    entry give all of those. gcluster's validator test_module_not_used refuses that.
    """
    if "test_module_not_used" in blueprint.skipped_validators:
        return
    for module in blueprint.modules.values():
        for name in idle_uses(blueprint, module):
            used = blueprint.modules[name]
            if not (used.packer or used.missing or module.missing):
                message = f"{name} supplies nothing to {module.id}"
                exact = module.is_exact and used.is_exact
                remedy = "Take it out of `use`."
                yield Problem(module.use[name], message, remedy, warning_only=not exact)


@rule("moved-module", Severity.WARNING)
def moved_module(blueprint: Blueprint) -> Problems:
    """A module's source should be the path that the Toolkit has today.

    Several modules have moved, mostly out of `community/`. A current gcluster refuses the old path.
    """
    for module, interface in current_modules(blueprint):
        moved = module.source.rstrip("/") != interface.source
        if (
            module.release
            and module.embedded
            and moved
            and module.release.interface(interface.source)
        ):
            message = (
                f"Cluster Toolkit {module.release.name} has no {module.source} for {module.id}"
            )
            yield Problem(module.source_at, message, f"Write {interface.source}.")
