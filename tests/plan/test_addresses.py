from ipaddress import IPv4Network as Net
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import blueprintgen
from blueprintgen.cloud.storage import StorageType
from blueprintgen.findings import Position
from blueprintgen.plan.pins import Pins
from blueprintgen.plan.planning import make_plan
from blueprintgen.spec.layers import node_of
from blueprintgen.spec.loading import load_spec
from blueprintgen.spec.lock import Identity, Lock
from blueprintgen.spec.storage import NewFilestore
from tests.support import refused

PRESETS = ["a4-slurm", "a3-mega-slurm", "a3-high-mig", "a4x-slurm", "g2-slurm", "a4-gke", "g4-gke"]
SUPERNETS = [Net(text) for text in ("10.0.0.0/9", "172.16.0.0/12", "100.64.0.0/10", "10.96.0.0/12")]
STORES = [
    {"type": "lustre"},
    *({"type": "filestore", "tier": tier} for tier in ("BASIC_HDD", "HIGH_SCALE_SSD", "ZONAL")),
]


def plan(data, lock=None):
    root = node_of({"version": 1, "preset": "a4-slurm"} | data, Position("spec"))
    return make_plan(load_spec(root, Path("spec")), lock, [], Pins())


def lock_of(planned):
    identity = Identity("name", "target", None, "zone", None, None, planned.groups, {})
    addresses = planned.site.addresses
    return Lock(
        identity=identity,
        room_for=addresses.room_for,
        ranges=addresses.ranges,
        existing_ranges={},
        files={},
    )


def ranges(data, lock=None):
    return {name: str(block) for name, block in plan(data, lock).site.addresses.ranges.items()}


@st.composite
def specs(draw):
    supernet = draw(st.sampled_from(SUPERNETS))
    holes = st.tuples(st.integers(0, 2**18), st.integers(16, 28))
    avoid = [
        Net((supernet[offset], prefix), strict=False)
        for offset, prefix in draw(st.lists(holes, max_size=4))
    ]
    stores = draw(st.lists(st.sampled_from(STORES), max_size=3))
    return {
        "preset": draw(st.sampled_from(PRESETS)),
        "pools": {"main": {"nodes": draw(st.integers(1, 1500))}},
        "storage": {f"fs{index}": store for index, store in enumerate(stores)},
        "network": {"supernet": supernet, "avoid": avoid},
    }


@given(specs())
def test_ranges_are_disjoint_inside_the_supernet_and_clear_of_what_is_taken(data):
    blocks = plan(data).site.addresses.ranges.values()
    taken = [*data["network"]["avoid"], Net("172.17.0.0/16")]
    assert not any(one.overlaps(other) for one, other in combinations(blocks, 2))
    assert all(block.subnet_of(data["network"]["supernet"]) for block in blocks)
    assert not any(block.overlaps(other) for block in blocks for other in taken)


@given(specs())
def test_every_subnet_has_room_for_every_node(data):
    site = plan(data).site
    room = site.addresses.room_for
    assert room >= data["pools"]["main"]["nodes"]
    sizes = [
        vpc.subnets[0].range.num_addresses for vpc in (site.networks.host, *site.networks.extra)
    ]
    sizes += [rdma.range.num_addresses // rdma.subnet_count for rdma in site.networks.rdma.values()]
    assert min(sizes) >= room + 4 + 2  # Google's four, and a controller and a login node
    if pods := site.addresses.ranges.get("pods"):
        assert pods.num_addresses // 64 >= room + 10  # a /26 each, with the system pool


@given(
    specs(), st.integers(0, 1000), st.sampled_from(STORES), st.sampled_from(["a3-mega", "a4", "g2"])
)
def test_growth_a_new_pool_and_a_new_file_system_move_nothing(data, more, store, family):
    old = lock_of(plan(data))
    nodes = min(data["pools"]["main"]["nodes"] + more, old.room_for - 1)
    assume(nodes >= data["pools"]["main"]["nodes"])
    pools = {"main": {"nodes": nodes}, "extra": {"accelerator": family, "nodes": 1}}
    grown = plan(data | {"pools": pools, "storage": data["storage"] | {"new": store}}, old)
    assert old.ranges.items() <= grown.site.addresses.ranges.items()
    assert grown.site.addresses.moved == {}


@pytest.mark.parametrize(("nodes", "room"), [(2, 256), (100, 400), (500, 1524)])
def test_default_room(nodes, room):
    assert plan({"pools": {"main": {"nodes": nodes}}}).site.addresses.room_for == room


def test_a_wider_machine_keeps_the_rdma_subnets_of_a_narrower_one():
    narrow = plan({"preset": "a4x-slurm"})
    data = {"preset": "a4x-slurm", "pools": {"x": {"accelerator": "a4", "nodes": 1}}}
    [before], [after] = (
        p.site.networks.rdma.values() for p in (narrow, plan(data, lock_of(narrow)))
    )
    assert list(before.range.subnets(2)) == list(after.range.subnets(3))[:4]


def test_the_remedy_for_a_full_supernet_works():
    network = {"supernet": "10.0.0.0/20", "room_for": 1000}
    [finding] = refused(plan, {"network": network})
    assert finding.remedy == (
        "To make it fit, set network.room_for to 220 or set network.supernet to 10.0.0.0/17."
    )
    assert ranges({"network": network | {"room_for": 220}})["rdma"] == "10.0.0.0/21"
    assert ranges({"network": network | {"supernet": "10.0.0.0/17"}})["rdma"] == "10.0.0.0/18"
    with pytest.raises(blueprintgen.InputError):
        plan({"network": network | {"room_for": 221}})


def test_a_pin_is_used_and_planned_around():
    found = ranges({"network": {"ranges": {"host": "10.0.0.0/20"}}})
    assert (found["host"], found["rdma"]) == ("10.0.0.0/20", "10.0.16.0/20")


@pytest.mark.parametrize(
    ("network", "said"),
    [
        ({"ranges": {"hots": "10.0.0.0/20"}}, "Did you mean host?"),
        ({"ranges": {"host": "10.0.0.0/24"}}, "call for a /23"),
        ({"ranges": {"filestore-home": "10.0.0.0/24"}}, "not the /29"),
        ({"ranges": {"host": "172.17.0.0/20"}}, "Docker's default bridge"),
        ({"ranges": {"host": "10.0.0.0/20", "rdma": "10.0.0.0/18"}}, "overlaps the range host"),
        (
            {"ranges": {"host": "10.0.0.0/20"}, "avoid": ["10.0.1.0/24"]},
            "network.avoid (10.0.1.0/24)",
        ),
        ({"ranges": {"host": "10.0.0.0/20"}, "supernet": "10.96.0.0/12"}, "outside the supernet"),
        ({"existing": {"vpc": "corp", "range": "10.0.0.0/29"}}, "has room for 1 node, not 2"),
    ],
)
def test_what_cannot_be_planned_is_refused(network, said):
    assert said in str(refused(plan, {"network": network})[0])


def test_an_existing_subnet_is_kept_clear_of():
    found = ranges({"network": {"existing": {"vpc": "corp", "range": "10.0.0.0/16"}}})
    assert "host" not in found
    assert all(block.startswith("10.1.") for block in found.values())


def test_the_default_network_takes_all_of_its_block():
    network = {"existing": {"vpc": "default"}, "supernet": "10.128.0.0/9"}
    assert "no room" in refused(plan, {"network": network})[0].message


def with_server(address):
    return {"storage": {"apps": {"type": "nfs", "server": str(address), "export": "/apps"}}}


@pytest.mark.parametrize("preset", PRESETS)
def test_no_new_range_holds_an_nfs_server(preset):
    for block in map(Net, ranges({"preset": preset}).values()):
        planned = ranges({"preset": preset} | with_server(block[5]))
        assert not any(block[5] in Net(each) for each in planned.values())


def test_a_server_may_stand_in_the_range_of_a_file_system_whatever_its_type(monkeypatch):
    monkeypatch.setattr(NewFilestore, "type", StorageType.NFS)
    home = {"home": {"type": "nfs"}}
    old = lock_of(plan({"storage": home}))
    storage = with_server(old.ranges["nfs-home"][2])["storage"] | home
    assert plan({"storage": storage}, old).site.addresses.moved == {}


def test_a_server_may_stand_in_the_live_host_subnet_but_not_in_the_fabric():
    old = lock_of(plan({}))
    assert plan(with_server(old.ranges["host"][9]), old).site.addresses.moved == {}
    moved = plan(with_server(old.ranges["rdma"][9]), old).site.addresses.moved
    assert moved == {"rdma": "holds the server of storage.apps (10.0.0.9)"}
    assert ranges(with_server("nfs.example.com")) == ranges({})
