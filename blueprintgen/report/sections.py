"""The report's tables, whose cells are plain text."""

from collections.abc import Sequence
from ipaddress import collapse_addresses
from itertools import groupby

from blueprintgen.blueprint import quota
from blueprintgen.blueprint.gke import uses_dranet
from blueprintgen.blueprint.model import (
    AddressRange,
    Blueprint,
    FirewallRule,
    Network,
    NodeGroup,
    RangeKind,
    StorageKind,
)
from blueprintgen.prose import counted
from blueprintgen.records import Record, replace
from blueprintgen.report import security, totals, words
from blueprintgen.report.addresses import Room, rooms
from blueprintgen.report.words import TIMES, UNKNOWN, joined

_NONE = "-"


class Section(Record):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def sections(blueprint: Blueprint) -> list[Section]:
    """The sections that have rows, without their empty columns."""
    builders = (
        _machines,
        _services,
        _storage,
        _networks,
        _addresses,
        _firewall,
        _quota,
        _cost,
        _other_modules,
        _security,
    )
    return [_trimmed(section) for build in builders if (section := build(blueprint)).rows]


def _trimmed(section: Section) -> Section:
    columns = [
        column for column in zip(section.header, *section.rows, strict=True) if any(column[1:])
    ]
    header, *rows = ([cell or _NONE for cell in row] for row in zip(*columns, strict=True))
    return replace(section, header=header, rows=rows)


def _known(value: object) -> str:
    return UNKNOWN if value is None else str(value)


def _machines(blueprint: Blueprint) -> Section:
    header = ("Module", "Role", "Nodes", "Machine", "Each has", "NICs", "Capacity", "Zone", "Disk")
    grouped = words.alike(
        blueprint.machines,
        lambda group: (
            words.stem(group.module.id),
            group.role,
            group.topology,
            *_machine_cells(group),
        ),
    )
    rows = [
        (
            words.names(group.module.id for group in similar),
            similar[0].role,
            " in ".join(filter(None, [words.node_count(similar), words.shape(similar)])),
            *_machine_cells(similar[0]),
        )
        for similar in grouped
    ]
    return Section("Machines", header, rows)


def _machine_cells(group: NodeGroup) -> tuple[str, ...]:
    disk = f"{group.disk_gib:,} GiB " if group.disk_gib else ""
    return (
        _known(group.machine_type),
        words.devices(group),
        _nics(group),
        _known(group.capacity),
        ", ".join(group.zones),
        (disk + (group.disk_type or "")).strip(),
    )


def _nics(group: NodeGroup) -> str:
    runs = groupby(_known(nic.type) or "default" for nic in group.nics)
    parts = [f"{len(list(run))} {TIMES} {kind}" for kind, run in runs]
    if uses_dranet(group):
        parts.append("others by DRANET")
    elif not group.nics_known:
        parts.append("others unknown")
    if any(nic.external_ip for nic in group.nics):
        parts.append("external IP")
    return ", ".join(parts)


def _services(blueprint: Blueprint) -> Section:
    rows = [
        (
            service.module.id,
            service.name,
            f"{_known(service.min_instances)} to {_known(service.max_instances)}",
            _known(service.gpu_type),
            _known(service.region),
            service.container,
        )
        for service in blueprint.cloud_run_services
    ]
    return Section("Cloud Run", ("Module", "Service", "Instances", "GPU", "Region", "Image"), rows)


def _storage(blueprint: Blueprint) -> Section:
    header = ("Module", "Kind", "Mount", "Size", "Tier", "VPC", "Source", "Deletion protection")
    rows = [
        (
            store.module.id,
            store.kind,
            store.mount or "",
            words.size(store),
            words.tier(store),
            store.network_name,
            store.name if store.kind is StorageKind.EXISTING else "",
            words.STATES[store.deletion_protection]
            if store.kind in (StorageKind.FILESTORE, StorageKind.LUSTRE, StorageKind.DATABASE)
            else "",
        )
        for store in blueprint.storage
    ]
    return Section("Storage", header, rows)


def _networks(blueprint: Blueprint) -> Section:
    grouped = words.alike(
        blueprint.networks, lambda net: (words.stem(net.name), *_network_cells(net))
    )
    rows = [
        (words.names(net.name for net in similar), *_network_cells(similar[0]))
        for similar in grouped
    ]
    header = ("VPC", "Subnets", "MTU", "Profile", "NAT addresses", "Private Google Access")
    return Section("Networks", header, rows)


def _network_cells(network: Network) -> tuple[str, ...]:
    if network.existing:
        return ("existing", "", "", "", "")
    access = dict.fromkeys(words.STATES[subnet.private_access] for subnet in network.subnets)
    return (
        str(len(network.subnets) or UNKNOWN),
        _known(network.mtu or None),
        network.profile,
        _known(network.nat_addresses) if network.nat_addresses != 0 else "no NAT",
        " and ".join(access),
    )


def _addresses(blueprint: Blueprint) -> Section:
    header = ("Range", "Kind", "Name", "VPC", "Usable", "Used", "Room left")
    uses = {
        id(block): use
        for cluster in blueprint.gke_clusters
        for block, use in ((cluster.pods, "pods"), (cluster.services, "services"))
    }

    def usage(room: Room) -> tuple[str, ...]:
        return "" if room.usable is None else f"{room.usable:,}", _used(room), _left(room)

    def row_key(room: Room) -> tuple[object, ...]:
        block = room.block
        return words.stem(block.name), block.kind, words.stem(block.network_name), *usage(room)

    rows = [
        (
            _ranges([room.block for room in similar]),
            uses.get(id(similar[0].block), similar[0].block.kind.removesuffix(" range")),
            words.names(room.block.name for room in similar),
            words.names(room.block.network_name for room in similar),
            *usage(similar[0]),
        )
        for similar in words.alike(rooms(blueprint), row_key)
    ]
    note = "Addresses are counted with every node group at its largest."
    return Section("Addresses", header, rows, [note])


def _ranges(blocks: list[AddressRange]) -> str:
    """The ranges as text. Adjacent subnets of one size are shown as one block."""
    cidrs = [block.cidr for block in blocks if block.cidr]
    if (
        len(blocks) > 1
        and len(cidrs) == len(blocks)
        and len(whole := list(collapse_addresses(cidrs))) == 1
    ):
        return f"{len(cidrs)} {TIMES} /{cidrs[0].prefixlen} in {whole[0]}"
    return ", ".join(
        str(block.cidr or ("invalid" if block.fault else "not given")) for block in blocks
    )


def _used(room: Room) -> str:
    if room.block.kind in (RangeKind.FILESTORE, RangeKind.CONTROL_PLANE):
        return "all"
    return "" if room.used is None else _at_least(room.used, exact=room.exact)


def _at_least(amount: int, *, exact: bool) -> str:
    if exact:
        return f"{amount:,}"
    return f"{amount:,} or more" if amount else UNKNOWN


def _left(room: Room) -> str:
    if room.left is None:
        return ""
    if room.left < 0:
        return f"short by {_at_least(-room.left, exact=room.exact)}"
    nodes = room.nodes_left
    left = f"{room.left:,} addresses" if nodes is None else counted(nodes, "node")
    return left if room.exact else f"at most {left}"


def _firewall(blueprint: Blueprint) -> Section:
    header = ("VPC", "Rule", "Action", "Traffic", "Peers", "Applies to", "Priority")
    networks = blueprint.networks
    rows = [(network.name, *_rule(rule)) for network in networks for rule in network.firewall]
    groups = {
        "No rules on {}.": (n for n in networks if n.firewall_known and not n.firewall),
        "There may be more rules on {}.": (n for n in networks if not n.firewall_known),
    }
    notes = [
        note.format(names)
        for note, members in groups.items()
        if (names := words.names((network.name for network in members), most=8))
    ]
    return Section("Firewall", header, rows, notes)


def _rule(rule: FirewallRule) -> tuple[str, ...]:
    peers = joined(*rule.ranges, *_machines_by(rule.source_tags, rule.source_accounts))
    return (
        rule.name,
        f"{'allow' if rule.allow else 'deny'} {'in' if rule.ingress else 'out'}",
        words.traffic(rule),
        peers or "anywhere",
        joined(*_machines_by(rule.target_tags, rule.target_accounts)) or "every VM",
        str(rule.priority),
    )


def _machines_by(tags: Sequence[str], accounts: Sequence[str]) -> list[str]:
    return [*(f"tag {tag}" for tag in tags), *(f"account {account}" for account in accounts)]


def _quota(blueprint: Blueprint) -> Section:
    needed = quota.needed(blueprint)
    several_projects = len({each.project for each in needed}) > 1
    rows = [
        (
            each.title,
            each.metric + (f" (without it, {each.otherwise})" if each.otherwise else ""),
            _known(each.project) if several_projects else "",
            UNKNOWN if each.scope == quota.UNKNOWN_REGION else each.scope,
            _at_least(each.amount, exact=each.exact),
        )
        for each in needed
    ]
    notes = ["Quota for local SSDs, Lustre and image builders is not counted."]
    if any(group.capacity and group.capacity.reserved for group in blueprint.node_groups):
        notes.append("A reservation in this project took its regional quota when it was made.")
    if any(map(uses_dranet, blueprint.node_groups)):
        notes.append("The networks that GKE builds for DRANET are not counted.")
    groups = (g for g in blueprint.node_groups if g.capacity is None and words.devices(g))
    if uncounted := words.names(group.module.id for group in groups):
        notes.append(
            f"The accelerators of {uncounted} are not counted until their capacity is known."
        )
    return Section("Quota needed", ("Quota", "Metric", "Project", "Scope", "Needed"), rows, notes)


def _other_modules(blueprint: Blueprint) -> Section:
    rows = [(each.id, each.source) for each in blueprint.modules.values() if not each.modelled]
    note = "blueprintgen does not know these modules, so what they build is missing above."
    return Section("Other modules", ("Module", "Source"), rows, [note])


def _security(blueprint: Blueprint) -> Section:
    return Section("Security", ("Control", "State", "Where"), list(security.rows(blueprint)))


def _cost(blueprint: Blueprint) -> Section:
    priced, left_out = totals.costs(blueprint)
    rows = [(name, f"{amount:,.2f}") for name, amount in priced.items()]
    notes = [f"At the spec's prices, at the largest size, for {totals.HOURS_A_MONTH} hours."]
    if (total := totals.monthly_cost(blueprint, priced)) is not None:
        rows.append(("Total", f"{total:,.2f}"))
        notes.append(f"Left out: {', '.join([*left_out, totals.NEVER_PRICED])}.")
    else:
        rows += [(name, "not priced") for name in left_out]
        notes.append("There is no total, because no machine that runs jobs is priced.")
    return Section("Monthly cost", ("For", "Cost"), rows, notes)
