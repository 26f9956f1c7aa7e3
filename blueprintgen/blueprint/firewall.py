"""Firewall rules as the vpc, multivpc and firewall-rules modules make them."""

from collections.abc import Iterator

from blueprintgen.blueprint.model import FirewallRule, Traffic
from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.cloud.ranges import IAP
from blueprintgen.records import replace

_EVERYTHING = (Traffic("tcp", ("0-65535",)), Traffic("udp", ("0-65535",)), Traffic("icmp"))
_IAP_PORTS = {
    "enable_iap_rdp_ingress": "3389",
    "enable_iap_ssh_ingress": "22",
    "enable_iap_winrm_ingress": "5986",
}
_SETTINGS = (
    "firewall_rules",
    "enable_internal_traffic",
    "allowed_ssh_ip_ranges",
    "extra_iap_ports",
)


def vpc_rules(module: Module, network: str, internal: Value) -> Iterator[FirewallRule]:
    """The rules that are written, then those the module adds. `internal` is the range it admits."""
    for item in _enabled(module.value("firewall_rules")):
        yield _rule(module, item, item["ranges"], item["direction"].name.upper() != "EGRESS")

    def implicit(name: str, at: str, sources: Value, *traffic: Traffic) -> FirewallRule:
        ranges = sources.names or (sources.partial_text,)
        rule = FirewallRule(f"{network}-fw-allow-{name}", module, module.place(at), traffic, ranges)
        return replace(rule, implicit=True, known=sources.is_settled)

    if (sources := module.value("allowed_ssh_ip_ranges")).items:
        yield implicit("ssh-ingress", "allowed_ssh_ip_ranges", sources, Traffic("tcp", ("22",)))
    if module.value("enable_internal_traffic").flag:
        yield implicit("internal-traffic", "network_address_range", internal, *_EVERYTHING)
    ports = [port for switch, port in _IAP_PORTS.items() if module.value(switch).flag]
    if ports := ports + [port.partial_text for port in module.value("extra_iap_ports").items]:
        iap = Value(str(IAP), module.at)
        yield implicit("iap-ingress", "enable_iap_ssh_ingress", iap, Traffic("tcp", tuple(ports)))


def added_rules(module: Module) -> Iterator[FirewallRule]:
    """The rules of a firewall-rules module."""
    for item in _enabled(module.value("ingress_rules")):
        yield _rule(module, item, item["source_ranges"], ingress=True)
    for item in _enabled(module.value("egress_rules")):
        yield _rule(module, item, item["destination_ranges"], ingress=False)


def all_rules_known(module: Module) -> bool:
    """Whether the module makes no rule that the functions above miss."""
    names = (*_SETTINGS, *_IAP_PORTS, "ingress_rules", "egress_rules")
    return all(module.value(name).is_countable for name in names)


def _enabled(rules: Value) -> list[Value]:
    return [item for item in rules.items if item.entries and not item["disabled"].flag]


def _rule(module: Module, item: Value, ranges: Value, ingress: bool) -> FirewallRule:
    allow = not item["deny"].items
    priority = item["priority"].number
    wording = ("name", "description")
    return FirewallRule(
        name=item["name"].name,
        module=module,
        at=item.at,
        traffic=tuple(
            Traffic(entry["protocol"].name.lower(), entry["ports"].names)
            for entry in item["allow" if allow else "deny"].items
        ),
        ranges=(ranges.text,) if ranges.text else ranges.names,
        ingress=ingress,
        allow=allow,
        priority=1000 if priority is None else priority,
        source_tags=item["source_tags"].names,
        target_tags=item["target_tags"].names,
        source_accounts=item["source_service_accounts"].names,
        target_accounts=item["target_service_accounts"].names,
        known=all(value.is_settled for key, value in item.entries.items() if key not in wording),
    )
