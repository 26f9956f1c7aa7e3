"""Finds the network and subnet that a NIC's settings name."""

from collections.abc import Iterable

from blueprintgen.blueprint import links
from blueprintgen.blueprint.model import Network, Nic, Subnet
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value, is_known
from blueprintgen.findings import Position
from blueprintgen.records import replace


class NetworkIndex:
    def __init__(self, networks: Iterable[Network]) -> None:
        self._networks: dict[str, Network] = {}
        self._subnets: dict[tuple[str, str], list[tuple[Network, Subnet]]] = {}
        # A later group may look up what an earlier one builds, and the builder knows more.
        for network in sorted(networks, key=lambda network: network.existing):
            self._networks.setdefault(network.name, network)
            for subnet in network.subnets:
                for scope in {"", network.name, subnet.region or ""}:
                    same_name = self._subnets.setdefault((scope, subnet.name), [])
                    if not (network.existing and same_name):
                        same_name.append((network, subnet))

    def nic(self, network_link: Value, subnet_link: Value, at: Position) -> Nic:
        """A NIC of Google's default type, without an external address."""
        network_name = links.name_in(network_link, "networks")
        subnet_name = links.name_in(subnet_link, "subnetworks")
        region = links.part_of(subnet_link, "regions")
        for scope in (network_name, region if is_known(region) else "", ""):
            if len(found := self._subnets.get((scope, subnet_name), [])) == 1:
                network, subnet = found[0]
                return Nic(
                    network_name or network.name,
                    subnet_name,
                    network,
                    subnet,
                    "",
                    external_ip=False,
                    at=at,
                )
        return Nic(
            network_name,
            subnet_name,
            self._networks.get(network_name),
            None,
            "",
            external_ip=False,
            at=at,
        )

    def first_nic(self, module: Module, nic_type: str | None, external_ip: bool | None) -> Nic:
        """The NIC that a module gets from the network in its `use`."""
        network, subnet = (
            next((module.value(name) for name in names if module.is_given(name)), module.value(""))
            for names in (
                ("network_self_link", "network_id", "network_name"),
                ("subnetwork_self_link", "subnetwork_name"),
            )
        )
        at = module.place("subnetwork_self_link", "subnetwork_name")
        return replace(self.nic(network, subnet, at), type=nic_type, external_ip=external_ip)

    def listed_nics(self, module: Module, setting: str) -> list[Nic]:
        """The items of a list such as `additional_networks`, as far as they are known."""
        return [
            replace(
                self.nic(item["network"], item["subnetwork"], _own_position(item, module, setting)),
                type=text_or_empty(item["nic_type"]),
                external_ip=has_items(item["access_config"]),
                stack_type=item["stack_type"].name,
            )
            for item in module.value(setting).items
            if not item.is_unknown
        ]


def text_or_empty(value: Value) -> str | None:
    return "" if value.is_null else value.text


def has_items(value: Value) -> bool | None:
    return bool(value.items) if value.is_countable else None


def _own_position(item: Value, module: Module, setting: str) -> Position:
    """An item that is written out has a line of its own."""
    place = module.place(setting)
    return item.at if item.at.file == place.file and item.at.line > place.line else place
