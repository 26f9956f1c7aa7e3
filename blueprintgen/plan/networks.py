"""The cluster's VPCs, and which of them each pool's NICs join."""

from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network
from itertools import islice

from blueprintgen.catalog import Fabric
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import nat
from blueprintgen.plan import egress, firewall
from blueprintgen.plan.firewall import Firewall
from blueprintgen.plan.needs import RDMA_SUBNETS, SPARE_NODES, wired_pools
from blueprintgen.plan.values import PROJECT, Expression
from blueprintgen.records import Record, replace
from blueprintgen.spec.model import ExistingVpc, Pool, Spec

JUMBO_MTU = 8896
# The MTU of bare metal's host networks in the Toolkit's Slurm example, but not in its GKE example.
METAL_HOST_MTU = 4096
# For the internet, and for Cloud Run, where Google does not say that a larger MTU is safe.
STANDARD_MTU = 1460
_PROFILE = "https://www.googleapis.com/compute/beta/projects/{}/global/networkProfiles/{}"


class PlannedSubnet(Record):
    name: str
    range: IPv4Network
    secondary: tuple[tuple[str, IPv4Network], ...] = ()


class Vpc(Record):
    id: str
    name: str
    about: str
    mtu: int
    subnets: tuple[PlannedSubnet, ...]
    firewall: tuple[Firewall, ...]
    nat_addresses: int = 0
    keeps_spare_nat: bool = False
    dual_stack: bool = False
    nic_type: str = "GVNIC"
    proxy_subnet: PlannedSubnet | None = None
    existing: ExistingVpc | None = None  # then the rest is what its owners must supply


class RdmaVpc(Record):
    id: str
    name: str
    profile: Expression
    mtu: int
    subnet_count: int  # 0 on bare metal, where the profile makes the only subnet
    range: IPv4Network | None


class Networks(Record):
    host: Vpc
    second_host: Vpc | None
    data: dict[Fabric, tuple[Vpc, ...]]  # TCPX and TCPXO have a VPC for each GPU NIC
    rdma: dict[Fabric, RdmaVpc]
    build: Vpc | None
    extra_project: str | None  # the project of the VPCs after NIC 0, if not the cluster's own
    endpoint: IPv4Address | None  # for Google's APIs
    endpoint_domains: tuple[str, ...]

    @property
    def extra(self) -> list[Vpc]:
        """The plain VPCs beside the host's."""
        second = [self.second_host] if self.second_host else []
        return second + [vpc for vpcs in self.data.values() for vpc in vpcs]

    def extra_of(self, pool: Pool) -> list[Vpc]:
        """The extra VPCs that the pool joins, in the order of its NICs."""
        second = [self.second_host] if self.second_host and pool.nics.host > 1 else []
        return [*second, *self.data.get(pool.fabric, ())]

    def extra_nics(self, pool: Pool, *, by_name: bool = False) -> list[str]:
        """Terraform terms for the NICs after the first, in order. Each term is a list.

        GKE takes RDMA subnets `by_name`; on bare metal, the module has no other output.
        """
        terms = [f"{vpc.id}.instance_additional_networks" for vpc in self.extra_of(pool)]
        if rdma := self.rdma.get(pool.fabric):
            suffix = "_gke" if by_name or not rdma.subnet_count else ""
            term = f"{rdma.id}.subnetwork_interfaces{suffix}"
            wider = rdma.subnet_count > pool.nics.gpu
            terms.append(f"slice({term}, 0, {pool.nics.gpu})" if wider else term)
        return terms


def concat(terms: list[str]) -> Expression | None:
    if len(terms) > 1:
        return Expression(f"$(concat({', '.join(terms)}))")
    return Expression(f"$({terms[0]})") if terms else None


def plan_networks(spec: Spec, blocks: dict[str, IPv4Network], locked_nat: int) -> Networks:
    """`blocks` has our ranges and those of an existing VPC."""
    pools = {pool.fabric: pool for pool in sorted(wired_pools(spec), key=lambda p: p.nics.gpu)}
    return Networks(
        host=_with_nat(_host(spec, blocks), spec, locked_nat),
        second_host=_second_host(spec, blocks["host-2"]) if "host-2" in blocks else None,
        data={
            fabric: tuple(_data_vpcs(spec, pool, blocks[fabric]))
            for fabric, pool in pools.items()
            if fabric in blocks
        },
        rdma={fabric: _rdma(spec, pool, blocks) for fabric, pool in pools.items() if fabric.rdma},
        build=_build(spec, blocks["build"]) if "build" in blocks else None,
        extra_project=_extra_project(spec),
        endpoint=egress.endpoint_address(blocks),
        endpoint_domains=egress.DOMAINS,
    )


def _extra_project(spec: Spec) -> str | None:
    existing = spec.network.existing
    # See kubernetes-engine/docs/how-to/setup-multinetwork-support-for-pods.
    return existing.host_project if existing and spec.target == TargetId.GKE else None


def _host(spec: Spec, blocks: dict[str, IPv4Network]) -> Vpc:
    name, existing = f"{spec.name}-host", spec.network.existing
    names = {"pods": "pods", "services": "services"}
    if existing and existing.pods and existing.services:
        names = {"pods": existing.pods.name, "services": existing.services.name}
    secondary = tuple((names[key], blocks[key]) for key in names if key in blocks)
    subnets = [PlannedSubnet(existing.subnet if existing else name, blocks["host"], secondary)]
    if "management" in blocks:
        subnets.append(PlannedSubnet(f"{spec.name}-management", blocks["management"]))
    proxy = PlannedSubnet(f"{spec.name}-proxy", blocks["proxy"]) if "proxy" in blocks else None
    vpc = Vpc(
        id="host_net",
        name=existing.vpc if existing else name,
        about="NIC 0 of every machine: control traffic, storage and the way out.",
        mtu=STANDARD_MTU if spec.target == TargetId.CLOUD_RUN else spec.main.nics.mtu,
        subnets=tuple(subnets),
        firewall=(*firewall.host_rules(spec, name, blocks), *egress.host_rules(spec, name, blocks)),
        proxy_subnet=proxy,
        existing=existing,
    )
    return _for_metal(vpc, spec)


def _with_nat(vpc: Vpc, spec: Spec, locked: int) -> Vpc:
    """NAT addresses are kept when the cluster shrinks.

    Terraform would delete an address before it takes it out of the NAT, which Google refuses.
    """
    if spec.network.without_nat:
        return vpc
    needed = nat.addresses_for(
        spec.max_nodes + spec.other_nodes + SPARE_NODES, gke=spec.target == TargetId.GKE
    )
    kept = not vpc.existing and locked > needed
    return replace(vpc, nat_addresses=locked if kept else needed, keeps_spare_nat=kept)


def _second_host(spec: Spec, block: IPv4Network) -> Vpc:
    about = "NIC 1: the second half of the host's bandwidth."
    return _for_metal(_private_vpc(spec, "host-2", about, JUMBO_MTU, block), spec)


def _for_metal(vpc: Vpc, spec: Spec) -> Vpc:
    if spec.main.fabric is not Fabric.ROCE_METAL:
        return vpc
    vpc = replace(vpc, nic_type=spec.main.nics.host_type)
    if spec.target.boots_images:
        return replace(vpc, mtu=METAL_HOST_MTU, dual_stack=True)
    return vpc


def _data_vpcs(spec: Spec, pool: Pool, block: IPv4Network) -> Iterator[Vpc]:
    count = pool.nics.gpu
    for index, part in enumerate(islice(block.subnets((count - 1).bit_length()), count)):
        about = f"GPUDirect-{pool.fabric.upper()} NIC {index + 1} of {count}."
        yield _private_vpc(spec, f"{pool.fabric}-{index}", about, pool.nics.mtu, part)


def _private_vpc(spec: Spec, suffix: str, about: str, mtu: int, block: IPv4Network) -> Vpc:
    name = f"{spec.name}-{suffix}"
    rules = (firewall.between_nodes(spec, name, [block]), *egress.private_rules(spec, name, block))
    return Vpc(
        f"{suffix.replace('-', '_')}_net", name, about, mtu, (PlannedSubnet(name, block),), rules
    )


def _rdma(spec: Spec, pool: Pool, blocks: dict[str, IPv4Network]) -> RdmaVpc:
    project = _extra_project(spec) or PROJECT
    profile = Expression(_PROFILE.format(project, pool.fabric.profile("$(vars.zone)")))
    if pool.fabric is Fabric.ROCE_METAL:
        return RdmaVpc(
            "metal_net", f"{spec.name}-metal", profile, pool.nics.mtu, subnet_count=0, range=None
        )
    # The module cuts its range evenly, so fewer subnets get only the start of the block.
    unused_bits = (RDMA_SUBNETS - 1).bit_length() - (pool.nics.gpu - 1).bit_length()
    used = next(blocks["rdma"].subnets(unused_bits))
    return RdmaVpc("rdma_net", f"{spec.name}-rdma", profile, pool.nics.mtu, pool.nics.gpu, used)


def _build(spec: Spec, block: IPv4Network) -> Vpc:
    name = f"{spec.name}-build"
    about = "The image builder's own network. It reaches the internet, and nothing of the cluster."
    rules = (firewall.from_iap(name),)
    return Vpc(
        "build_net",
        name,
        about,
        STANDARD_MTU,
        (PlannedSubnet(name, block),),
        rules,
        nat_addresses=1,
    )
