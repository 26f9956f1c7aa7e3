import json
import re
from string import Template

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blueprintgen import blueprint, report
from blueprintgen.report import words
from blueprintgen.report.data import data
from blueprintgen.report.diagram import escape, mermaid
from tests.support import make

HEAD = """
blueprint_name: b
vars: {project_id: p, deployment_name: d, region: us-central1, zone: us-central1-a}
deployment_groups:
- group: g
  modules:
"""
NET = """
  - id: net
    source: modules/network/vpc
    settings:
      network_name: net
      subnetworks: [{subnet_name: sub, subnet_region: us-central1, subnet_ip: 10.0.0.0/26}]
      secondary_ranges_list:
      - subnetwork_name: sub
        ranges:
        - {range_name: pods, ip_cidr_range: 10.4.0.0/20}
        - {range_name: services, ip_cidr_range: 10.5.0.0/24}
"""
GKE = """
  - id: gke
    source: modules/scheduler/gke-cluster
    use: [net]
    settings: {system_node_pool_node_count: {total_min_nodes: 1, total_max_nodes: 2}}
"""


def built(*modules):
    return blueprint.parse((HEAD + "".join(modules)).encode(), "secret/place.yaml")


def vms(name, count, machine="n2-standard-2"):
    settings = {"instance_count": count, "machine_type": machine}
    module = {"id": name, "source": "modules/compute/vm-instance", "use": ["net"]}
    return f"  - {json.dumps(module | {'settings': settings})}\n"


def pool(name, **settings):
    module = {"id": name, "source": "modules/compute/gke-node-pool", "use": ["gke"]}
    return f"  - {json.dumps(module | {'settings': {'zones': ['us-central1-a'], **settings}})}\n"


def row(text, start):
    (line,) = (line.strip() for line in text.split("\n") if line.strip().startswith(start))
    return re.split("  +", line)


def boxes(diagram):
    return re.findall("<b>(.*?)</b>", diagram)


@pytest.mark.parametrize(
    ("count", "expected"),
    [(10, ["10", "50 nodes"]), (60, ["60", "0 nodes"]), (63, ["63", "short by 3"])],
)
def test_a_subnet_has_room_for_all_but_four_addresses(count, expected):
    assert row(report.text(built(NET, vms("a", count))), "10.0.0.0/26")[-3:] == ["60", *expected]


def test_an_unknown_count_leaves_the_room_open():
    text = report.text(built(NET, vms("a", 10), vms("b", "$(vars.blank)")))
    assert row(text, "10.0.0.0/26")[-2:] == ["10 or more", "at most 50 nodes"]


def test_pods_take_a_block_for_each_node():
    text = report.text(built(NET, GKE, pool("a", static_node_count=4, max_pods_per_node=32)))
    # Two system nodes of 256 addresses, and four of 64.
    assert row(text, "10.4.0.0/20")[-3:] == ["4,096", "768", "13 nodes"]


def test_nine_vpcs_are_two_boxes(tmp_path):
    cluster = make(tmp_path, "a3-mega-slurm", {"name": "m"}).built
    diagram = mermaid(cluster)
    assert len(cluster.networks) == 10  # with the image builder's
    assert diagram.count("subgraph") == 3
    assert '"8 VPCs, MTU 8244"' in diagram
    assert "m-tcpxo-{0..7}" in boxes(diagram)
    assert '"NIC 1-8, GVNIC"' in diagram


def test_rails_share_a_box_and_a_row(tmp_path):
    cluster = make(tmp_path, "a4-slurm", {"name": "m"}).built
    assert boxes(mermaid(cluster)).count("m-rdma") == 1
    assert '"NIC 2-9, MRDMA"' in mermaid(cluster)
    assert re.search(r"8 . /23 in \S+/20 \| subnet \| m-rdma-\{0..7\} ", report.markdown(cluster))


def test_slices_share_a_box_and_a_row():
    shape = {"placement_policy": {"type": "COMPACT", "tpu_topology": "4x4"}}
    slices = [pool(f"s{n}", machine_type="ct6e-standard-4t", **shape) for n in range(12)]
    cluster = built(NET, GKE, *slices)
    assert boxes(mermaid(cluster)) == ["net", "system pool", "s{0..11}"]
    assert row(report.text(cluster), "s{0..11}")[2] == "48 in 12 slices of 4x4"


def test_many_machine_types_share_a_box():
    cluster = built(NET, *(vms(f"v{n}", 2, f"n2-standard-{n}") for n in range(20)))
    assert "<b>v{0..19}</b><br>40 nodes in 20 groups" in mermaid(cluster)


def test_firewall_and_quota():
    text = report.text(built(NET, vms("a", 3, "g2-standard-24")))
    assert "  ".join(row(text, "net  net-fw-allow-iap")[2:5]) == "allow in  tcp 22  35.235.240.0/20"
    assert row(text, "L4 GPUs") == ["L4 GPUs", "NVIDIA_L4_GPUS", "us-central1", "6"]


def test_it_says_what_it_could_not_read():
    assert row(report.text(built("  - {id: mine, source: ./mine}\n")), "mine") == ["mine", "./mine"]


def test_markdown_has_no_title_and_no_path():
    cluster = built(NET, vms("a", 1))
    page = report.markdown(cluster)
    assert set(re.findall("^#+ ", page, re.MULTILINE)) == {"## "}
    assert "place.yaml" not in page + json.dumps(data(cluster))


def test_only_a_true_run_is_shortened():
    assert words.names(["a8", "a9", "a10"]) == "a{8..10}"
    assert words.names(["a0", "a1", "a3"]) == "a0, a1, a3"
    assert words.spans([0, 2, 3, 4]) == "0, 2-4"


PIECES = [
    *'"`|<>[]#;&*_\\\n\r%:',
    "direction LR",
    "www.a",
    "```",
    "fa:fa-a",
    "$$",
    "\\n",
    "end",
    "a",
    " ",
]
HOSTILE = st.lists(st.sampled_from(PIECES) | st.characters(codec="ascii"), min_size=1).map("".join)


@given(HOSTILE)
def test_mermaid_shows_text_as_it_is(text):
    label = escape(text)
    decoded = re.sub("#([0-9]+);", lambda found: chr(int(found[1])), label)
    assert not re.search(r":fa-|\$\$|\\n", decoded)
    assert decoded.replace("\u200b", "") == re.sub("[\0-\x1f\x7f]", " ", text)
    assert not re.search(r'["`<>|%:&*_\\#;]|direction\s|www\.', re.sub("#[0-9]+;", "x", label))


NAMED = Template("""
  - {id: net, source: modules/network/vpc, settings: {network_name: $text}}
  - {id: fs, source: modules/file-system/filestore, use: [net], settings: {local_mount: $text}}
""")


@given(HOSTILE)
def test_a_name_cannot_change_the_shape_of_the_page(text):
    def shape(name):
        page = report.markdown(built(NAMED.substitute(text=json.dumps(name))))
        _, diagram, tables = page.split("\n```")
        marks = re.sub(r"[^\n|<>\[\]`*&]", "", re.sub(r"\\.", "", tables))
        return re.sub('"[^"\n]*"', '""', diagram), marks

    assert shape("x" + text.replace("(", "")) == shape("plain")


def test_a_dranet_pool_does_not_seem_to_have_one_nic():
    pool = """
  - id: pool
    source: modules/compute/gke-node-pool
    use: [gke]
    settings: {machine_type: a4-highgpu-8g, enable_dranet: true}
"""
    text = report.text(built(NET, GKE, pool))
    assert "GVNIC, others by DRANET" in text
    assert "The networks that GKE builds for DRANET are not counted." in text


@pytest.mark.parametrize(("priced", "total"), [("g2-standard-4", ["1,460.00"]), ("other", [])])
def test_a_total_needs_the_price_of_a_machine_that_runs_jobs(tmp_path, priced, total):
    pool = {"pools.main": {"machine_type": "g2-standard-4", "nodes": 2}}
    cluster = make(tmp_path, "g2-vm", pool | {"prices": {priced: 1}})
    page = cluster.text("README.md")
    assert cluster.lock["totals"]["monthly_cost"] == (1460 if total else None)
    assert re.findall(r"\| Total \| (\S+)", page) == total
    assert ("| g2-standard-4 | not priced |" in page) == (not total)
