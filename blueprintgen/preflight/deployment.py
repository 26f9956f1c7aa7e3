"""A blueprint beside the live projects, and which live resources are already its own.

Terraform's state is not read. VMs and addresses carry the deployment's name as a label; networks
take no labels, and are known by their NAT addresses or their subnets.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from google.cloud import compute_v1 as api

from blueprintgen.blueprint.model import Blueprint, Network, NodeGroup, Subnet
from blueprintgen.blueprint.networks import nat_address_prefix
from blueprintgen.blueprint.quota import region_of_group
from blueprintgen.catalog import Capacity
from blueprintgen.cloud.reservations import Reservation, parse_reservation
from blueprintgen.preflight.compute import DEPLOYMENT_LABEL, Project, last_part
from blueprintgen.preflight.results import UnknownError, known
from blueprintgen.preflight.services import Services
from blueprintgen.preflight.session import Session
from blueprintgen.records import replace

# A VM in one of these states holds neither quota nor a place in a reservation.
_IDLE = ("PENDING", "STOPPED", "SUSPENDED", "TERMINATED")


class Deployment:
    def __init__(self, blueprint: Blueprint, session: Session) -> None:
        self.blueprint = blueprint
        self._session = session

    @property
    def name(self) -> str:
        return known(self.blueprint.variable("deployment_name"), "deployment_name")

    @property
    def built_networks(self) -> list[Network]:
        return [network for network in self.blueprint.networks if not network.existing]

    def project(self, name: str | None) -> Project:
        return Project(self._session, name)

    def services(self, project: str | None = None) -> Services:
        """Of that project, or of the blueprint's own."""
        return Services(self._session, project or self.blueprint.variable("project_id"))

    def labelled(self, resource: api.Address | api.Instance) -> bool:
        return resource.labels.get(DEPLOYMENT_LABEL) == self.name

    def owns(self, network: Network) -> bool:
        """Whether the live network of this name belongs to this deployment."""
        recognised = self._recognises(network)
        if recognised is None:
            # A deployment that stopped halfway leaves a network with nothing in it yet.
            return any(map(self._recognises, self.built_networks))
        return recognised

    def has_begun(self) -> bool:
        """Whether any of its networks or VMs exists."""
        groups = self.blueprint.node_groups
        return any(map(self._recognises, self.built_networks)) or any(map(self._vms, groups))

    def live_subnet(self, network: Network, subnet: Subnet) -> api.Subnetwork | None:
        """The subnet that has this name in the region, in whichever network."""
        name, region = known(subnet.name, "subnet's name"), known(subnet.region, "region")
        for live in self.project(network.project).subnets([region]):
            if live.name == name and last_part(live.region) == region:
                return live
        return None

    def nat_addresses(self, network: Network, region: str) -> list[api.Address]:
        """The live addresses that are named like the network's NAT addresses."""
        prefix = nat_address_prefix(network, region)
        return [
            address
            for address in self.project(network.project).addresses(region)
            if address.name.rpartition("-")[0] == prefix
        ]

    def running(self, group: NodeGroup) -> list[api.Instance]:
        """The deployment's VMs that have the group's machine type and kind of capacity."""
        return [
            vm
            for vm in self._vms(group)
            if vm.status not in _IDLE
            and last_part(vm.machine_type) == group.machine_type
            and _same_capacity(vm, group)
        ]

    def _vms(self, group: NodeGroup) -> list[api.Instance]:
        project, zones = self.project(group.project), list(group.zones)
        if not zones and (region := project.region(region_of_group(group))):
            zones = [last_part(url) for url in region.zones]
        return [vm for zone in zones for vm in project.instances_of(self.name, zone)]

    def _recognises(self, network: Network) -> bool | None:
        """Whether the live network is this deployment's, or None if nothing in it tells."""
        project = self.project(network.project)
        if not project.network(network.name):
            return False
        if labels := set(self._nat_labels(network)):
            return labels == {self.name}
        subnets = project.subnets(network.regions)
        inside = [live for live in subnets if last_part(live.network) == network.name]
        planned = {(s.name, s.region, str(s.range.cidr or "")) for s in network.subnets}
        found = {(live.name, last_part(live.region), live.ip_cidr_range) for live in inside}
        return bool(planned & found) if inside else None

    def _nat_labels(self, network: Network) -> Iterator[str]:
        if not network.nat_addresses:
            return
        for region in network.regions:
            with suppress(UnknownError):  # the subnets will tell
                addresses = self.nat_addresses(network, region)
                yield from filter(None, (a.labels.get(DEPLOYMENT_LABEL) for a in addresses))


def scaled(groups: Iterable[NodeGroup]) -> str:
    """Words to follow an amount that the groups reach only when they scale up."""
    return " when scaled up" if any(group.min_nodes != group.max_nodes for group in groups) else ""


def reservation_of(vm: api.Instance) -> Reservation | None:
    """The reservation that a VM is in, with its block and sub-block where the API tells."""
    consumed = vm.resource_status.reservation_consumption_info
    paths = (*vm.reservation_affinity.values, consumed.consumed_reservation)
    named = next(filter(None, map(parse_reservation, paths)), None)
    return named and replace(
        named,
        block=last_part(consumed.consumed_reservation_block) or named.block,
        sub_block=last_part(consumed.consumed_reservation_sub_block) or named.sub_block,
    )


def _same_capacity(vm: api.Instance, group: NodeGroup) -> bool:
    capacity = group.capacity or Capacity.ON_DEMAND
    reserved = bool(vm.reservation_affinity.values)
    if capacity.reserved:
        return reservation_of(vm) is not None
    model = vm.scheduling.provisioning_model
    temporary = vm.scheduling.preemptible or model in ("SPOT", "FLEX_START")
    return not reserved and temporary == (capacity is not Capacity.ON_DEMAND)
