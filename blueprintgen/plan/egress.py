"""`egress: restricted`: what machines may still reach, and the rules that deny the rest."""

from collections.abc import Iterable, Iterator
from ipaddress import AddressValueError, IPv4Address, IPv4Network

from blueprintgen.findings import Finding, warning
from blueprintgen.plan.firewall import ALL_TRAFFIC, Firewall, PlannedTraffic
from blueprintgen.records import replace
from blueprintgen.spec.model import Spec
from blueprintgen.spec.storage import Store

RANGE = "google-apis"
# Google's APIs, and its two registries.
DOMAINS = ("googleapis.com", "pkg.dev", "gcr.io")
_EVERYWHERE = IPv4Network("0.0.0.0/0")
_LAST_PRIORITY = 65534  # just ahead of the implied rule that allows all egress
_NOT_ON_NIC_0 = ("build", "host-2", "rdma", "tcpx", "tcpxo", RANGE)


def endpoint_address(blocks: dict[str, IPv4Network]) -> IPv4Address | None:
    return blocks[RANGE][2] if RANGE in blocks else None


def host_rules(spec: Spec, network: str, blocks: dict[str, IPv4Network]) -> Iterator[Firewall]:
    if not (address := endpoint_address(blocks)):
        return
    own = [block for name, block in blocks.items() if name not in _NOT_ON_NIC_0]
    servers = filter(None, map(server_range, spec.storage.values()))
    yield _allow(f"{network}-out-internal", "To the cluster and its storage", [*own, *servers])
    https = (PlannedTraffic("tcp", ("443",)),)
    to_apis = _allow(f"{network}-out-google-apis", "To Google's APIs", [IPv4Network(address)])
    yield replace(to_apis, traffic=https)
    if spec.network.allow_egress:
        yield _allow(f"{network}-out-allowed", "To network.allow_egress", spec.network.allow_egress)
    yield _deny_rest(network)


def private_rules(spec: Spec, network: str, block: IPv4Network) -> Iterator[Firewall]:
    """Private Google Access would otherwise lead out through a node's other NICs."""
    if spec.network.restricted:
        yield _allow(f"{network}-out-internal", "To other nodes", [block])
        yield _deny_rest(network)


def server_range(store: Store) -> IPv4Network | None:
    """The range of an existing file system's servers, or None without an IP address.

    Lustre's other servers are in the same block as the first.
    """
    try:
        block = IPv4Network(store.server or "")
    except AddressValueError:
        return None
    return block.supernet(new_prefix=store.server_prefix)


def warnings(spec: Spec) -> Iterator[Finding]:
    if not spec.network.restricted or spec.network.allow_egress:
        return
    for store in spec.storage.values():
        if store.server and not server_range(store):
            message = (
                f"restricted egress would deny the server of {store.name}, which has only a name"
            )
            remedy = "Put its address in network.allow_egress."
            yield warning("spec-unsupported", (store.source / "server").at, message, remedy)


def _allow(name: str, why: str, destinations: Iterable[IPv4Network]) -> Firewall:
    return Firewall(name, why, tuple(dict.fromkeys(destinations)), ALL_TRAFFIC, egress=True)


def _deny_rest(network: str) -> Firewall:
    rule = _allow(f"{network}-out-denied", "To anywhere else", [_EVERYWHERE])
    return replace(rule, allow=False, priority=_LAST_PRIORITY)
