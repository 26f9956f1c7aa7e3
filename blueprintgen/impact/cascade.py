"""What happens to modules whose settings stay, because something under them does not."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import AddressRange, Blueprint, Network, Storage, Subnet
from blueprintgen.impact import gke, machines, networks, slurm
from blueprintgen.impact.change import Effect, Impact
from blueprintgen.impact.edits import Edit
from blueprintgen.impact.effects import effect_of, is_known_module, removal_of
from blueprintgen.impact.table import NOT_KNOWN, BuiltModule, ModuleEdit
from blueprintgen.records import Record, replace

_SUBNET_IN_USE = Effect(
    Impact.REPLACE,
    "Its subnet cannot be deleted while it is there. Delete the machines first; the deploy then "
    "recreates them.",
    recreates=True,
)
_NEW_IMAGE_IN_FAMILY = replace(
    machines.NEW_VMS,
    why=f"The module follows the newest image of the family. {machines.NEW_VMS.why}",
)


class ModulePair(Record):
    """A module in both blueprints."""

    old: BuiltModule
    new: BuiltModule

    def with_edit(self, edit: Edit) -> ModuleEdit:
        return ModuleEdit(self.old, self.new, edit)


class CascadedChange(NamedTuple):
    module: str  # its new id
    setting: str | None
    effect: Effect
    cause: str


def readers_of(pairs: Mapping[str, ModulePair]) -> dict[str, list[tuple[ModulePair, str]]]:
    """By module id: the modules that read its outputs, each with the setting that does."""
    readers: dict[str, list[tuple[ModulePair, str]]] = {}
    for pair in pairs.values():
        module = pair.new.module
        wires = [(other, name) for name in module.settings for other in module.wired_to(name)]
        # For a third-party module, it is not known which settings `use` fills.
        if not is_known_module(module):
            wires += [(other, "use") for other in module.use]
        for other, name in wires:
            readers.setdefault(other, []).append((pair, name))
    return readers


def through_outputs(source: str, readers: list[tuple[ModulePair, str]]) -> Iterator[CascadedChange]:
    """A recreated module has new outputs: each counts as a change to the modules that read it."""
    for pair, setting in readers:
        effect = NOT_KNOWN if setting == "use" else effect_of(pair.with_edit(Edit.of(setting)))
        yield CascadedChange(pair.new.module.id, setting, effect, f"follows {source}")


def through_mounts(source: str, readers: list[tuple[ModulePair, str]]) -> Iterator[CascadedChange]:
    """A file system's `mount_runner` output holds its mount point and options."""
    for pair, setting in readers:
        if f"$({source}.mount_runner)" in pair.new.module.value(setting).partial_text:
            effect = effect_of(pair.with_edit(Edit.of(setting)))
            yield CascadedChange(pair.new.module.id, setting, effect, f"follows {source}")


def through_networks(
    old: Blueprint, pairs: Mapping[str, ModulePair], effects: Mapping[str, list[Effect]]
) -> Iterator[CascadedChange]:
    """Both maps are keyed by old module id. `effects` has each module's own changes."""
    recreated = {name for name, own in effects.items() if any(map(networks.recreates_vpc, own))}
    lost_vpcs = _lost_vpcs(old, pairs, recreated)
    # The id() of each deleted subnet → the id of its module.
    lost = {id(subnet): vpc.module.id for vpc in lost_vpcs for subnet in vpc.subnets}
    for name, pair in pairs.items():
        if any(map(networks.replaces_subnet, effects[name])):
            subnet_effects = networks.lost_subnets(pair.old, pair.new)
            lost |= {
                id(subnet): name
                for subnet, effect in subnet_effects
                if networks.replaces_subnet(effect)
            }
    for pair in pairs.values():
        subnets = (nic.subnet for group in pair.old.groups for nic in group.nics if nic.subnet)
        if source := next((lost[id(each)] for each in subnets if id(each) in lost), None):
            yield CascadedChange(
                pair.new.module.id, None, _effect_of_lost_subnet(pair), f"in a subnet of {source}"
            )
    for service in old.cloud_run_services:
        subnet = service.nic and service.nic.subnet
        if id(subnet) in lost and service.module.id in pairs:
            name = pairs[service.module.id].new.module.id
            yield CascadedChange(name, None, _SUBNET_IN_USE, f"in a subnet of {lost[id(subnet)]}")
    yield from _clusters_without_ranges(old, pairs)
    yield from _peers_without_vpc(old, pairs, lost_vpcs)


def _lost_vpcs(
    old: Blueprint, pairs: Mapping[str, ModulePair], recreated: set[str]
) -> list[Network]:
    return [
        network
        for network in old.networks
        if not network.existing
        and (network.module.id in recreated or network.module.id not in pairs)
    ]


def _effect_of_lost_subnet(pair: ModulePair) -> Effect:
    if pair.old.module.kind == ModuleKind.GKE_CLUSTER:
        return gke.NEW_CLUSTER
    if pair.old.module.kind == ModuleKind.CONTROLLER:
        effect = slurm.new_controller(pair.with_edit(Edit.of("subnetwork_self_link")))
        return effect if effect.impact is Impact.DESTROY else _SUBNET_IN_USE
    return _SUBNET_IN_USE


def _clusters_without_ranges(
    old: Blueprint, pairs: Mapping[str, ModulePair]
) -> Iterator[CascadedChange]:
    for cluster in old.gke_clusters:
        pair = pairs.get(cluster.module.id)
        if not (pair and cluster.nic and (before := cluster.nic.subnet)):
            continue
        source = before.range.module.id
        after = _same_subnet(before, pairs[source].new) if source in pairs else None
        if not after:
            continue
        for block in networks.lost_secondaries(before, after):
            if block is cluster.pods or block is cluster.services:
                cause = f"on the range {block.name} of {source}"
                yield CascadedChange(pair.new.module.id, None, gke.NEW_CLUSTER, cause)


def _same_subnet(subnet: Subnet, built: BuiltModule) -> Subnet | None:
    subnets = (each for network in built.networks for each in network.subnets)
    return next(
        (each for each in subnets if each.name == subnet.name and each.secondary_known), None
    )


def _peers_without_vpc(
    old: Blueprint, pairs: Mapping[str, ModulePair], lost_vpcs: list[Network]
) -> Iterator[CascadedChange]:
    """File systems and private services belong to the VPC, and outlive a subnet."""
    removed = {network.name: network.module.id for network in lost_vpcs}
    peers: list[Storage | AddressRange] = [*old.storage, *old.private_services]
    for peer in peers:
        if peer.network_name in removed and (pair := pairs.get(peer.module.id)):
            cause = f"peered with the VPC of {removed[peer.network_name]}"
            yield CascadedChange(pair.new.module.id, None, removal_of(pair.old), cause)


def through_images(
    new: Blueprint, pairs: Mapping[str, ModulePair], rebuilt: set[str]
) -> Iterator[CascadedChange]:
    """vm-instance looks its image family up on every deploy. Slurm's templates only name it."""
    builds = (build for build in new.image_builds if build.module.id in rebuilt)
    families = {build.image.family: build.module.id for build in builds}
    for pair in pairs.values():
        if pair.new.module.kind != ModuleKind.VM_INSTANCE:
            continue
        for group in pair.new.groups:
            if group.image and not group.image.name and group.image.family in families:
                cause = f"follows {families[group.image.family]}"
                yield CascadedChange(group.module.id, "instance_image", _NEW_IMAGE_IN_FAMILY, cause)


def through_controllers(
    old: Blueprint, pairs: Mapping[str, ModulePair], effects: Mapping[str, list[Effect]]
) -> Iterator[CascadedChange]:
    """The controller's module replaces the login VMs with the controller. Maps are by old id."""
    for cluster in old.slurm_clusters:
        if any(map(slurm.replaces_controller, effects.get(cluster.module.id, ()))):
            for login in filter(None, map(pairs.get, cluster.logins)):
                cause = f"follows {cluster.module.id}"
                yield CascadedChange(login.new.module.id, None, slurm.NEW_LOGIN, cause)
