"""The plan: the `Site` that every target shares, and the target's `Workload` on it."""

from typing import Generic, TypeVar

from blueprintgen.findings import Finding
from blueprintgen.plan.addresses import Addresses
from blueprintgen.plan.images import Images
from blueprintgen.plan.networks import Networks
from blueprintgen.plan.pins import Pins
from blueprintgen.plan.security import ActAs
from blueprintgen.plan.state import State
from blueprintgen.plan.storage import StoragePlan
from blueprintgen.plan.values import Account, File, Step, Variable
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec

_Cluster_co = TypeVar("_Cluster_co", covariant=True)


class Site(Record):
    spec: Spec
    addresses: Addresses
    networks: Networks
    storage: StoragePlan
    images: Images  # empty unless the target boots Compute Engine VMs
    pins: Pins
    state: State


class Workload(Record, Generic[_Cluster_co]):
    cluster: _Cluster_co  # what the target's template places in the `cluster` group
    accounts: tuple[Account, ...]
    act_as: tuple[ActAs, ...] = ()
    variables: tuple[Variable, ...] = ()
    files: tuple[File, ...] = ()
    first_run: tuple[Step, ...] = ()  # how to get in, and to prove that the accelerators work
    manual_steps: tuple[Step, ...] = ()  # what the blueprint cannot do
    shared_vpc_grants: tuple[str, ...] = ()  # Markdown: who needs which role in a host project
    settled: tuple[tuple[tuple[str, ...], object], ...] = ()  # defaults for `new` to write down
    warnings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()  # what any deploy may do to a live cluster


class Plan(Record):
    site: Site
    workload: Workload[object]  # Only the target's own template reads its `cluster`.
    variables: tuple[Variable, ...]
    groups: tuple[str, ...]
    files: tuple[File, ...]
    alerts: dict[str, object]  # the settings of terraform/alerts, if the spec has any

    @property
    def accounts(self) -> list[Account]:
        return [*filter(None, [self.site.images.builder]), *self.workload.accounts]

    @property
    def act_as(self) -> list[ActAs]:
        """The builder changes its own metadata, for which it must act as its own account."""
        builder = self.site.images.builder
        own = [ActAs(builder, builder)] if builder else []
        return [*own, *self.workload.act_as]

    @property
    def blanks(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.value is None]


def reservation_variable(pool: Pool, text: str | None) -> Variable:
    """gcluster looks up a variable with such a name before it builds anything."""
    about = f"the {pool.capacity.replace('-', ' ')} for the pool {pool.name}"
    return Variable(f"{pool.id}_reservation", text, about, ("pools", pool.name, "reservation"))
