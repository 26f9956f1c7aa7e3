"""The networks, subnets and ranges that each network module builds or looks up."""

from collections.abc import Callable, Iterator
from ipaddress import IPv4Network

from blueprintgen.blueprint import cidrs, firewall, links
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import AddressRange, Network, RangeKind, Subnet
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.findings import Position
from blueprintgen.records import replace

MOST_PARTS = 64  # of one module; far more than any machine has NICs


def networks_of(module: Module) -> list[Network]:
    build = _BUILDERS.get(module.kind)
    return list(build(module)) if build else []


def written_range(
    kind: RangeKind, name: str, module: Module, network: str, value: Value
) -> AddressRange:
    """A range that goes to Google Cloud as it is written."""
    cidr, fault = cidrs.parse_cidr(value.text), ""
    if value.text is not None and not cidr:
        fault = f"'{value.text}' is not an IPv4 range such as 10.0.0.0/24"
    elif cidr and value.partial_text.partition("/")[0] != str(cidr[0]):
        cidr, fault = None, f"{value.text} does not start on a boundary, as {cidr} does"
    return AddressRange(kind, name, module, network, cidr, value.at, fault)


def private_services_range(module: Module) -> AddressRange:
    address, prefix = module.value("address"), module.value("prefix_length").number
    text = f"{address.text}/{prefix}" if address.text and prefix else None
    network = links.name_in(module.value("network_id"), "networks")
    value = Value(text, address.at)
    return written_range(RangeKind.PRIVATE_SERVICES, module.id, module, network, value)


def is_metal(module: Module) -> bool:
    return "vpc-roce-metal" in module.value("network_profile").name


def router_name(network: Network) -> str:
    """As the Toolkit's vpc module names it."""
    return f"{network.name}-router"


def nat_address_prefix(network: Network, region: str) -> str:
    """The Toolkit's vpc module numbers the addresses: PREFIX-0, PREFIX-1..."""
    return f"{network.name}-nat-ips-{region}"


def _cut(
    name: str, module: Module, network: str, whole: Value, bits: int | None, index: int = 0
) -> AddressRange:
    """Part `index` of a range that Terraform divides by adding bits to its prefix."""
    block = cidrs.parse_cidr(whole.text)
    written = written_range(RangeKind.SUBNET, name, module, network, whole)
    if not block:
        return written
    if bits is None:
        return replace(written, cidr=None, fault="")
    cidr = cidrs.cidrsubnet(block, bits, index)
    return replace(written, cidr=cidr, fault="" if cidr else _no_room(block, bits, index + 1))


def _no_room(block: IPv4Network, bits: int, parts: int) -> str:
    return f"{block} has no room for {parts} of /{block.prefixlen + bits}"


def _default_name(module: Module, setting: str, suffix: str) -> tuple[str, Position]:
    given = module.value(setting)
    if given.is_null:
        return _hyphenated(module.value("deployment_name")) + suffix, module.at
    return given.partial_text, given.at


def _hyphenated(name: Value) -> str:
    return name.text.replace("_", "-") if name.text is not None else name.name


def _network(module: Module, name: str, subnets: list[Subnet], at: Position) -> Network:
    profile = links.name_in(module.value("network_profile"), "networkProfiles")
    project, mtu = module.value("project_id").text, module.value("mtu").number
    return Network(name, module, project, tuple(subnets), at, mtu=mtu, profile=profile)


def _routed(network: Network, internal: Value) -> Network:
    """Add the firewall, router and NAT that come with a vpc module."""
    module = network.module
    router, nat = (module.value(f"enable_cloud_{part}").flag for part in ("router", "nat"))
    addresses = module.value("ips_per_nat").number if router and nat else None
    return replace(
        network,
        firewall=tuple(firewall.vpc_rules(module, network.name, internal)),
        firewall_known=firewall.all_rules_known(module),
        router=router,
        nat_addresses=0 if False in (router, nat) else addresses,
    )


def _vpc(module: Module) -> Iterator[Network]:
    name, at = _default_name(module, "network_name", "-net")
    listed = module.value("subnetworks")
    if listed.items or listed.is_unknown:
        subnets = list(_listed_subnets(module, name, listed))
    else:
        subnets = [_default_subnet(module, name)]
    secondary, known = _secondary_ranges(module, name)
    subnets = [
        replace(subnet, secondary=secondary.get(subnet.name, ()), secondary_known=known)
        for subnet in subnets
    ]
    yield _routed(_network(module, name, subnets, at), module.value("network_address_range"))


def _default_subnet(module: Module, network: str) -> Subnet:
    name, _ = _default_name(module, "subnetwork_name", "-primary-subnet")
    bits = module.value("default_primary_subnetwork_size").number
    return Subnet(
        name,
        network,
        module.value("region").text,
        _cut(name, module, network, module.value("network_address_range"), bits),
        private_access=module.value("subnetwork_private_access").flag,
        stack_type=module.value("subnetwork_stack_type").name,
    )


def _listed_subnets(module: Module, network: str, listed: Value) -> Iterator[Subnet]:
    items = listed.items or [listed]
    whole = module.value("network_address_range")
    block = cidrs.parse_cidr(whole.text)
    bits = [number for item in items if (number := item["new_bits"].number) is not None]
    parts = cidrs.cidrsubnets(block, bits) if block and len(bits) == len(items) else []
    for index, item in enumerate(items):
        name, access = item["subnet_name"].name, item["subnet_private_access"]
        taken = written_range(RangeKind.SUBNET, name, module, network, item["subnet_ip"])
        if block and parts:
            fault = f"{block} has no room left for a /{block.prefixlen + bits[index]}"
            taken = replace(taken, cidr=parts[index], fault="" if parts[index] else fault)
        yield Subnet(
            name,
            network,
            item["subnet_region"].text,
            taken,
            private_access=False if access.is_null else access.flag,
            stack_type=item["stack_type"].name,
        )


def _secondary_ranges(
    module: Module, network: str
) -> tuple[dict[str, tuple[AddressRange, ...]], bool]:
    """The ranges by subnet name, and whether those are all."""
    listed, mapped = module.value("secondary_ranges_list"), module.value("secondary_ranges")
    by_subnet = {item["subnetwork_name"].name: item["ranges"] for item in listed.items}
    lists = by_subnet or mapped.entries
    known = listed.is_countable and len(by_subnet) == len(listed.items) and not mapped.is_unknown
    kind = RangeKind.SECONDARY
    return {
        subnet: tuple(
            written_range(kind, item["range_name"].name, module, network, item["ip_cidr_range"])
            for item in ranges.items
        )
        for subnet, ranges in lists.items()
    }, known and all(ranges.is_countable for ranges in lists.values())


def _multivpc(module: Module) -> Iterator[Network]:
    given = module.value("network_name_prefix")
    prefix = _hyphenated(given) or _hyphenated(module.value("deployment_name"))
    whole, suffix = module.value("global_ip_address_range"), module.value("subnetwork_cidr_suffix")
    block = cidrs.parse_cidr(whole.text)
    bits = suffix.number - block.prefixlen if block and suffix.number is not None else None
    region, access = module.value("region").text, module.value("subnetwork_private_access").flag
    for index in range(min(module.value("network_count").number or 0, MOST_PARTS)):
        name = f"{prefix}-{index}"
        taken = _cut(f"{name}-subnet", module, name, whole, bits, index)
        subnet = Subnet(
            taken.name,
            name,
            region,
            taken,
            secondary_known=True,
            private_access=access,
            stack_type="IPV4_ONLY",
        )
        internal = Value.of(taken.cidr or f"$(the range of {taken.name})", taken.at)
        yield _routed(_network(module, name, [subnet], given.at), internal)


def _rdma_vpc(module: Module) -> Iterator[Network]:
    name, at = _default_name(module, "network_name", "-net")
    subnets = [_metal_subnet(module, name)] if is_metal(module) else _rail_subnets(module, name)
    network = _network(module, name, subnets, at)
    yield replace(network, firewall_known=True, router=False, nat_addresses=0)


def _metal_subnet(module: Module, network: str) -> Subnet:
    """The profile makes this one itself, with IPv6 addresses only."""
    name = f"default-subnet-1-{network}"
    taken = AddressRange(RangeKind.SUBNET, name, module, network, None, module.at)
    return Subnet(
        name,
        network,
        module.value("region").text,
        taken,
        secondary_known=True,
        private_access=False,
        stack_type="IPV6_ONLY",
    )


def _rail_subnets(module: Module, network: str) -> list[Subnet]:
    template = module.value("subnetworks_template")
    count = min(template["count"].number or 0, MOST_PARTS)
    prefix = (
        template["name_prefix"].name or _hyphenated(module.value("deployment_name")) + "-subnet"
    )
    region = (module.value("region") if template["region"].is_null else template["region"]).text
    bits = (count - 1).bit_length()
    parts = (
        _cut(f"{prefix}-{index}", module, network, template["ip_range"], bits, index)
        for index in range(count)
    )
    return [
        Subnet(part.name, network, region, part, secondary_known=True, private_access=False)
        for part in parts
    ]


def _existing(module: Module, name: str, subnet: str, project: str, region: str) -> Network:
    taken = AddressRange(RangeKind.SUBNET, subnet, module, name, None, module.at)
    known_project, known_region = (
        Value.of(text or None, module.at).text for text in (project, region)
    )
    subnets = (Subnet(subnet, name, known_region, taken),)
    return Network(
        name, module, known_project, subnets, module.place("network_name"), existing=True
    )


def _existing_vpc(module: Module) -> Iterator[Network]:
    name = module.value("network_name").name
    subnet = module.value("subnetwork_name").name or name
    yield _existing(
        module, name, subnet, module.value("project_id").name, module.value("region").name
    )


def _existing_subnet(module: Module) -> Iterator[Network]:
    link = module.value("subnetwork_self_link")
    subnet = links.name_in(link, "subnetworks") or module.value("subnetwork_name").name
    project = links.part_of(link, "projects") or module.value("project").name
    region = links.part_of(link, "regions") or module.value("region").name
    yield _existing(module, f"$(the network of {subnet})", subnet, project, region)


_BUILDERS: dict[str, Callable[[Module], Iterator[Network]]] = {
    ModuleKind.VPC: _vpc,
    ModuleKind.MULTIVPC: _multivpc,
    ModuleKind.GPU_RDMA_VPC: _rdma_vpc,
    ModuleKind.PRE_EXISTING_VPC: _existing_vpc,
    ModuleKind.PRE_EXISTING_SUBNETWORK: _existing_subnet,
}
