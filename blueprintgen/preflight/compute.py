"""Everything that preflight reads from Compute Engine. A thing that does not exist is None."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from google.cloud import compute_v1 as api

from blueprintgen.cloud.reservations import Reservation
from blueprintgen.preflight.errors import NOT_THE_API
from blueprintgen.preflight.results import UnknownError, known
from blueprintgen.preflight.session import ApiCall, Session
from blueprintgen.records import replace

DEPLOYMENT_LABEL = "ghpc_deployment"  # gcluster puts it on whatever takes labels
_T = TypeVar("_T")


class _Aggregate(NamedTuple):
    found: list[tuple[str, Any]]  # each item, after its zone or region
    unreachable: list[str]


def last_part(url: str) -> str:
    return url.rpartition("/")[2]


class Project:
    """One project's resources. Each method raises `UnknownError` when it gets no answer."""

    def __init__(self, session: Session, name: str | None) -> None:
        self._session = session
        self.name = known(name, "project_id")

    def itself(self) -> api.Project | None:
        return self._get(api.ProjectsClient, api.Project)

    def region(self, name: str) -> api.Region | None:
        return self._get(api.RegionsClient, api.Region, region=name)

    def zone(self, name: str) -> api.Zone | None:
        return self._get(api.ZonesClient, api.Zone, zone=name)

    def machine_type(self, zone: str, name: str) -> api.MachineType | None:
        return self._get(api.MachineTypesClient, api.MachineType, zone=zone, machine_type=name)

    def accelerator_type(self, zone: str, name: str) -> api.AcceleratorType | None:
        client = api.AcceleratorTypesClient
        return self._get(client, api.AcceleratorType, zone=zone, accelerator_type=name)

    def zones_with_machine_type(self, name: str) -> list[str]:
        return self._zones_with(api.MachineTypesClient, "machine_types", name)

    def zones_with_accelerator(self, name: str) -> list[str]:
        return self._zones_with(api.AcceleratorTypesClient, "accelerator_types", name)

    def zones_with_reservation(self, name: str) -> list[str]:
        return self._zones_with(api.ReservationsClient, "reservations", name)

    def reservation(self, zone: str, name: str) -> api.Reservation | None:
        return self._get(api.ReservationsClient, api.Reservation, zone=zone, reservation=name)

    def block(
        self, zone: str, path: Reservation
    ) -> api.ReservationBlock | api.ReservationSubBlock | None:
        """The block that a path ends in, or its sub-block."""
        if path.sub_block:
            parent = f"reservations/{replace(path, sub_block=None).with_blocks}"
            client: type = api.ReservationSubBlocksClient
            request = {"parent_name": parent, "reservation_sub_block": path.sub_block}
        else:
            client = api.ReservationBlocksClient
            request = {"reservation": path.name, "reservation_block": path.block or ""}
        found: api.ReservationBlock | api.ReservationSubBlock | None = self._call(
            client, "get", lambda reply: _non_empty(reply.resource), zone=zone, **request
        )
        return found

    def future_reservation(self, zone: str, name: str) -> api.FutureReservation | None:
        client = api.FutureReservationsClient
        return self._get(client, api.FutureReservation, zone=zone, future_reservation=name)

    def future_reservations(self, zone: str) -> list[api.FutureReservation]:
        return self._list(api.FutureReservationsClient, zone=known(zone, "zone"))

    def image(self, name: str) -> api.Image | None:
        return self._get(api.ImagesClient, api.Image, image=name)

    def newest_image(self, family: str) -> api.Image | None:
        family = known(family, "image family")
        image: api.Image | None = self._call(
            api.ImagesClient, "get_from_family", _non_empty, family=family
        )
        return image

    def instance(self, zone: str, name: str) -> api.Instance | None:
        return self._get(api.InstancesClient, api.Instance, zone=zone, instance=name)

    def instances_of(self, deployment: str, zone: str) -> list[api.Instance]:
        wanted = f'labels.{DEPLOYMENT_LABEL} = "{known(deployment, "deployment_name")}"'
        found = self._list(api.InstancesClient, zone=known(zone, "zone"), filter=wanted)
        return [vm for vm in found if vm.labels.get(DEPLOYMENT_LABEL) == deployment]

    def network_profile(self, name: str) -> api.NetworkProfile | None:
        return self._get(api.NetworkProfilesClient, api.NetworkProfile, network_profile=name)

    def network(self, name: str) -> api.Network | None:
        return self._get(api.NetworksClient, api.Network, network=name)

    def subnets(self, regions: Collection[str]) -> list[api.Subnetwork]:
        """The subnets of every reachable region. Raises if one of `regions` is unreachable."""
        found, unreachable = self._aggregated_list(api.SubnetworksClient, "subnetworks")
        if places := [place for place in unreachable if place in regions]:
            raise UnknownError(f"The API could not reach {', '.join(places)}. Try again later.")
        return [item for _, item in found]

    def firewalls(self) -> list[api.Firewall]:
        return self._list(api.FirewallsClient)

    def routes(self) -> list[api.Route]:
        return self._list(api.RoutesClient)

    def routers(self, region: str) -> list[api.Router]:
        return self._list(api.RoutersClient, region=known(region, "region"))

    def addresses(self, region: str) -> list[api.Address]:
        return self._list(api.AddressesClient, region=known(region, "region"))

    def global_addresses(self) -> list[api.Address]:
        return self._list(api.GlobalAddressesClient)

    def imported_routes(
        self, network: str, peering: str, region: str
    ) -> list[api.ExchangedPeeringRoute]:
        request = {"network": network, "peering_name": peering, "region": region}
        return self._list(
            api.NetworksClient, "list_peering_routes", direction="INCOMING", **request
        )

    def _call(self, client: type, method: str, read: Callable[[Any], Any], **request: str) -> Any:
        return self._session.call(
            ApiCall(client, method, self.name), read, project=self.name, **request
        )

    def _get(self, client: type, _kind: type[_T], **names: str) -> _T | None:
        request = {key: known(name, key.replace("_", " ")) for key, name in names.items()}
        found: _T | None = self._call(client, "get", _non_empty, **request)
        return found

    def _list(self, client: type, method: str = "list", **request: str) -> list[Any]:
        items: list[Any] | None = self._call(client, method, list, **request)
        if items is None:
            what = client.__name__.removesuffix("Client")
            raise UnknownError(f"The API has no list of {what} for project {self.name} there.")
        return items

    def _aggregated_list(self, client: type, field: str, **request: str) -> _Aggregate:
        def read(pager: Any) -> _Aggregate:
            whole = _Aggregate([], [])
            for page in pager.pages:
                whole.unreachable.extend(map(last_part, page.unreachables))
                for scope, listed in page.items.items():
                    whole.found.extend((last_part(scope), item) for item in getattr(listed, field))
            return whole

        whole: _Aggregate | None = self._call(client, "aggregated_list", read, **request)
        if whole is None:
            raise UnknownError(f"The API has no list of {field} for project {self.name}.")
        return whole

    def _zones_with(self, client: type, field: str, name: str) -> list[str]:
        found, _ = self._aggregated_list(client, field, filter=f'name = "{name}"')
        return sorted(zone for zone, item in found if item.name == name)


def _non_empty(reply: _T) -> _T:
    """The client parses unrelated JSON as an empty resource, so reject an empty one."""
    if not reply:
        raise UnknownError(NOT_THE_API)
    return reply
