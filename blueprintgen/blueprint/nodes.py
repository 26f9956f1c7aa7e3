"""What all node groups share, and the groups of plain VMs: instances, MIGs and image builders."""

from blueprintgen import catalog
from blueprintgen.blueprint.model import Gpus, Image, ImageBuild, Nic, NodeGroup, Role
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.nics import NetworkIndex, text_or_empty
from blueprintgen.blueprint.values import Value
from blueprintgen.catalog import Capacity
from blueprintgen.cloud.reservations import Reservation, parse_reservation
from blueprintgen.records import replace

_NIC_TYPES = {"gvnic_enabled": "GVNIC", "tier_1_enabled": "GVNIC", "virtio_enabled": "VIRTIO_NET"}


def node_group(
    module: Module, role: Role, name: str, nics: list[Nic], prefix: str = ""
) -> NodeGroup:
    """One machine, from the settings that most modules spell alike (after `prefix`)."""
    machine_type = module.value(f"{prefix}machine_type").text
    extra = (module.value(name) for name in ("additional_networks", "network_interfaces"))
    return NodeGroup(
        module=module,
        role=role,
        name=name,
        project=module.value("project_id").text,
        machine_type=machine_type,
        machine=catalog.find_machine(machine_type) if machine_type else None,
        min_nodes=1,
        max_nodes=1,
        zones=known_texts(module.value("zone"), *module.value("zones").items),
        nics=tuple(nics),
        nics_known=all(listed.is_countable for listed in extra),
        disk_type=text_or_empty(module.value(f"{prefix}disk_type")),
        disk_gib=module.value(f"{prefix}disk_size_gb").number,
        image=image_of(module.value("instance_image")),
        gpus=_gpus(module.value("guest_accelerator")),
        tags=module.value("tags").names,
    )


def known_texts(*values: Value) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value.text for value in values if value.text))


def first_nic_type(module: Module) -> str | None:
    tier = module.value("bandwidth_tier")
    return None if tier.is_unknown else _NIC_TYPES.get(tier.name, "")


def switched_on(value: Value) -> bool | None:
    """Whether a switch is on, or a name is given."""
    return None if value.is_unknown else value.is_set


def choose_capacity(*options: tuple[Capacity, bool | None]) -> Capacity | None:
    """The first that is switched on."""
    unsure = any(on is None for _, on in options)
    return next((model for model, on in options if on), None if unsure else Capacity.ON_DEMAND)


def reservation_in(value: Value) -> Reservation | None:
    return parse_reservation(value.text or "")


def vm_group(module: Module, index: NetworkIndex) -> NodeGroup:
    deployment, given = module.value("deployment_name").name, module.value("name_prefix").name
    joined = given and module.value("add_deployment_name_before_prefix").flag
    name = f"{deployment}-{given}" if joined else given or deployment
    listed, private = module.value("network_interfaces"), module.value("disable_public_ips").flag
    nics = index.listed_nics(module, "network_interfaces")
    if not listed.items and not listed.is_unknown:
        nics = [
            index.first_nic(
                module, first_nic_type(module), None if private is None else not private
            )
        ]
    count = module.value("instance_count").number
    return replace(
        node_group(module, Role.VM, name, nics),
        min_nodes=count,
        max_nodes=count,
        capacity=_provisioning(module),
        reservation=reservation_in(module.value("reservation_name")),
        topology=text_or_empty(module.value("placement_policy")["gpu_topology"]),
    )


def gpu_mig(module: Module, index: NetworkIndex) -> NodeGroup:
    """Our own module, templates/terraform/mig."""
    nic_type, public = (
        text_or_empty(module.value("nic_type")),
        module.value("enable_public_ips").flag,
    )
    first = replace(
        index.first_nic(module, nic_type, public), stack_type=module.value("stack_type").name
    )
    nics = [first, *index.listed_nics(module, "additional_networks")]
    least, most = module.value("instance_count").number, module.value("max_instance_count")
    return replace(
        node_group(module, Role.MIG, module.value("name").name, nics),
        min_nodes=least,
        max_nodes=least if most.is_null else most.number,
        capacity=_provisioning(module),
        reservation=reservation_in(module.value("reservation_name")),
        topology=text_or_empty(module.value("workload_policy")["accelerator_topology"]),
    )


def toolkit_mig(module: Module) -> NodeGroup:
    """The Toolkit's module takes an existing template, so little is known of its VMs."""
    count = module.value("target_size").number
    group = node_group(module, Role.MIG, module.value("name").name or module.id, [])
    return replace(group, min_nodes=count, max_nodes=count, nics_known=False, capacity=None)


def image_build(module: Module, index: NetworkIndex) -> ImageBuild:
    private = module.value("omit_external_ip").flag
    nic = index.first_nic(module, "", None if private is None else not private)
    base, base_family = module.value("source_image"), module.value("source_image_family")
    projects = module.value("source_image_project_id").names
    gpu_type, count = module.value("accelerator_type"), module.value("accelerator_count")
    gpus = Gpus(gpu_type.text, count.number, gpu_type.at, count.at)
    builder = replace(
        node_group(module, Role.BUILDER, module.id, [nic]),
        disk_gib=module.value("disk_size").number,
        image=Image(
            "".join(projects[:1]),
            "" if base.name else base_family.name,
            base.name,
            base.at if base.name else base_family.at,
        ),
        gpus=None if gpu_type.is_null else gpus,
    )
    family = module.value("image_family").name or module.value("deployment_name").name
    project, name = module.value("project_id").name, module.value("image_name").name
    return ImageBuild(module, Image(project, family, name, module.place("image_family")), builder)


def _provisioning(module: Module) -> Capacity | None:
    """The capacity that Compute Engine's own provisioning model stands for."""
    model = module.value("provisioning_model")
    return choose_capacity(
        (Capacity.RESERVATION, model.text == "RESERVATION_BOUND"),
        (Capacity.RESERVATION, switched_on(module.value("reservation_name"))),
        (Capacity.FLEX_START, model.text == "FLEX_START"),
        (Capacity.SPOT, None if model.is_unknown else model.text == "SPOT"),
    )


def image_of(value: Value) -> Image | None:
    if not value.entries:
        return None
    return Image(value["project"].name, value["family"].name, value["name"].name, value.at)


def _gpus(listed: Value) -> Gpus | None:
    for item in [listed] if listed.is_unknown else listed.items[:1]:
        kind, count = item["type"], item["count"]
        return Gpus(text_or_empty(kind), count.number, kind.at, count.at)
    return None
