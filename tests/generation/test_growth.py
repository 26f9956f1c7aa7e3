"""A cluster grows for as long as its locked ranges hold it, which is what "Room left" says."""

import json
import re

import pytest

from tests.support import FILLED, refused, write

CPU = {"machine_type": "n2-standard-8", "nodes": 3}
SMALL = {"room_for": 256}


def sized(tmp_path, preset, nodes, **sections):
    pools = sections.pop("pools", {}) | {"main": {"nodes": nodes}}
    spec = {"version": 1, "preset": preset, **FILLED, "pools": pools, "network": SMALL}
    return write(tmp_path, json.dumps(spec | sections))


def room_left(cluster):
    rows = cluster.text("README.md").splitlines()
    return min(int(found[1]) for row in rows if (found := re.search(r"\| (\d+) nodes \|$", row)))


# A /23 has 508 usable addresses, and a /17 has a /26 for each of 512 GKE nodes.
@pytest.mark.parametrize(
    ("preset", "sections", "most"),
    [
        ("a4-slurm", {}, 506),  # beside a controller and a login VM
        ("a4-slurm", {"network": SMALL | {"isolate_management": True}}, 508),
        (
            "g2-slurm",
            {"slurm": {"backup_controller": True, "accounting": "cloud-sql", "logins": 3}},
            503,
        ),
        ("a3-mega-slurm", {"network": SMALL | {"build_in_host": True}}, 505),
        ("g2-vm", {}, 508),
        ("a3-high-mig", {}, 508),
        ("a4-gke", {}, 498),  # beside ten system nodes
    ],
)
def test_a_cluster_grows_by_exactly_its_room_left(tmp_path, preset, sections, most):
    cluster = sized(tmp_path, preset, 2, **sections)
    cluster.generate()
    before = cluster.lock["ranges"]
    assert room_left(cluster) == most - 2

    findings = refused(sized(tmp_path, preset, most + 1, **sections).generate)
    assert any(f"has room for {most} nodes, not {most + 1}" in each.message for each in findings)
    lower = f"To keep it, lower the pool main to {most} nodes."
    assert all(each.remedy.startswith(lower) for each in findings if "the range" in each.message)

    sized(tmp_path, preset, most, **sections).generate()
    assert (cluster.lock["ranges"], room_left(cluster)) == (before, 0)


@pytest.mark.parametrize(("nodes", "host"), [(2, "10.0.0.0/23"), (470, "10.0.0.0/22")])
def test_more_logins_than_the_spare_room_move_no_range(tmp_path, nodes, host):
    sections = {"network": {"room_for": 470}, "slurm": {"logins": 64}}
    cluster = sized(tmp_path, "g2-slurm", nodes, **sections)
    cluster.generate()
    assert cluster.lock["ranges"]["host"] == host
    assert not cluster.generate().changed


def test_cloud_run_says_how_many_instances_fit(tmp_path):
    def service(most):
        spec = {"version": 1, "preset": "g2-cloudrun", "network": {"room_for": 8}}
        return write(tmp_path, json.dumps(spec | {"pools": {"main": {"max_nodes": most}}}))

    service(2).generate()
    # A /26 has three whole blocks of 16 addresses, and an instance takes four.
    [finding] = refused(service(13).generate)
    assert "lower the pool main to 12 instances." in finding.remedy
    assert service(12).generate().changed
    assert "| 60 | 48 or more |" in service(12).text("README.md")


def test_a_full_cluster_without_room_for_regenerates_and_shrinks(tmp_path):
    for nodes in (2, 508, 508, 4):
        cluster = sized(tmp_path, "g2-mig", nodes, network={})
        cluster.generate()
        assert cluster.lock["ranges"]["host"] == "10.0.0.0/23"


def test_a_pool_fills_only_the_ranges_that_it_joins(tmp_path):
    network = SMALL | {"ranges": {"host": "10.9.0.0/20"}}
    sized(tmp_path, "a4-slurm", 2, network=network, pools={"cpu": CPU}).generate()
    many = {"cpu": CPU | {"nodes": 900}}
    assert sized(tmp_path, "a4-slurm", 508, network=network, pools=many).generate().changed
    findings = refused(sized(tmp_path, "a4-slurm", 509, network=network, pools=many).generate)
    assert ["lower the pool main to 508 nodes." in each.remedy for each in findings] == [True] * 2


@pytest.mark.parametrize(
    ("network", "remedy"),
    [
        ({"ranges": {"host": "10.9.0.0/23"}}, "To keep it, lower the pool main to 508 nodes."),
        ({"supernet": "10.9.0.0/23"}, "To make it fit, lower the pool main to 508 nodes or set"),
        (
            {"existing": {"vpc": "corp", "range": "10.9.0.0/23"}},
            "To make it fit, lower the pool main to 505 nodes or ask",
        ),
    ],
)
def test_every_refusal_of_growth_offers_a_count_that_fits(tmp_path, network, remedy):
    sized(tmp_path, "g2-mig", 2, network=SMALL | network).generate()
    [finding] = refused(sized(tmp_path, "g2-mig", 600, network=SMALL | network).generate)
    assert finding.remedy.startswith(remedy)
    most = int(re.search(r"\d+", remedy)[0])
    assert sized(tmp_path, "g2-mig", most, network=SMALL | network).generate().changed


def test_a_larger_room_for_moves_a_range_only_if_that_does_not_hold_it(tmp_path):
    sized(tmp_path, "g2-mig", 2).generate()
    [finding] = refused(sized(tmp_path, "g2-mig", 2, network={"room_for": 509}).generate)
    assert finding.remedy.startswith("To keep it, lower network.room_for to 508.")
    assert sized(tmp_path, "g2-mig", 2, network={"room_for": 508}).generate().changed


def test_a_range_that_was_sized_for_the_pools_is_kept_beside_many_logins(tmp_path):
    """470 nodes, 40 logins and a controller are three more than a /23 holds."""

    def cluster(logins):
        spec = {"version": 1, "preset": "g2-slurm", **FILLED, "slurm": {"logins": logins}}
        spec |= {"network": {"room_for": 470}, "pools": {"main": {"nodes": 2, "max_nodes": 470}}}
        return write(tmp_path, json.dumps(spec))

    cluster(1).generate()
    [finding] = [each for each in cluster(40).generate().warnings if "10.0.0.0/23" in each.message]
    assert (finding.rule, cluster(40).lock["ranges"]["host"]) == ("subnet-too-small", "10.0.0.0/23")


def test_the_count_for_a_pool_leaves_room_for_those_that_share_a_range_with_it(tmp_path):
    sized(tmp_path, "a4-slurm", 2, pools={"cpu": CPU}).generate()
    findings = refused(sized(tmp_path, "a4-slurm", 600, pools={"cpu": CPU}).generate)
    counts = {re.search(r"lower the (.*?)\.", each.remedy)[1] for each in findings}
    assert counts == {"pools main and cpu to 506 nodes in all", "pool main to 503 nodes"}
    assert sized(tmp_path, "a4-slurm", 503, pools={"cpu": CPU}).generate().changed


SUBNET = {"vpc": "corp", "subnet": "ml", "range": "10.9.0.0/24"}  # 252 usable addresses
SECONDARY = {
    "pods": {"name": "pods", "range": "10.10.0.0/19"},  # a /26 for each of 128 nodes
    "services": {"name": "services", "range": "10.11.0.0/22"},
}


@pytest.mark.parametrize(
    ("preset", "existing", "sections", "most"),
    [
        ("g2-slurm", SUBNET, {"slurm": {"logins": 8}}, 243),
        ("g2-gke", SUBNET | SECONDARY, {"gke": {"max_pods_per_node": 32}}, 118),
    ],
)
def test_an_existing_range_is_measured_beside_all_other_machines(
    tmp_path, preset, existing, sections, most
):
    def cluster(nodes):
        return sized(tmp_path, preset, nodes, network={"existing": existing}, **sections)

    def shortages(nodes):
        return [each for each in cluster(nodes).generate().warnings if "has room" in each.message]

    advice = f"To make it fit, lower the pool main to {most} nodes"
    assert {each.remedy[: len(advice)] for each in refused(cluster(300).generate)} == {advice}
    assert not shortages(most)
    [finding] = shortages(most + 1)
    assert (finding.rule, finding.remedy[: len(advice)]) == ("subnet-too-small", advice)
