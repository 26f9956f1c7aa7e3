"""The `security` keys, restricted egress and `enforce`, on every target."""

import json
import shutil
from ipaddress import IPv4Network

import pytest
from click.testing import CliRunner

from blueprintgen.blueprint import controls
from blueprintgen.cli import main
from blueprintgen.rules.traffic import blocks_egress
from tests.support import FILLED, SCENARIOS, Cluster, make, refusal, refused, write

KEY = "projects/acme-keys/locations/us-central1/keyRings/ml/cryptoKeys/data"
TARGETS = ["slurm", "gke", "vm", "mig", "cloudrun"]


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A cluster of each target, locked down by one inherited file."""
    folder = shutil.copytree(SCENARIOS, tmp_path_factory.mktemp("locked") / "all")
    clusters = {target: Cluster(folder / f"locked-{target}") for target in TARGETS}
    for cluster in clusters.values():
        cluster.generate()
    return clusters


@pytest.mark.parametrize("target", TARGETS)
def test_the_key_covers_everything_that_the_readme_does_not_name(locked, target):
    parts = controls.encryption(locked[target].built)
    uncovered = {each.resource for each in parts if each.key != KEY}
    assert uncovered <= {"image and builder's disk", "Kubernetes Secrets"}
    assert len(uncovered) < len(parts)
    page = locked[target].text("README.md")
    assert all(resource in page for resource in uncovered)
    assert "roles/cloudkms.cryptoKeyEncrypterDecrypter" in page


@pytest.mark.parametrize("target", TARGETS[:-1])
def test_every_machine_is_shielded(locked, target):
    shielding = controls.shielding(locked[target].built)
    assert {(each.vtpm, each.integrity_monitoring) for each in shielding} == {(True, True)}


@pytest.mark.parametrize(("preset", "boots"), [("a4-slurm", True), ("a3-high-slurm", False)])
def test_secure_boot_stays_off_where_a_driver_would_not_load(tmp_path, preset, boots):
    cluster = make(tmp_path, preset, FILLED | {"security.shielded": True})
    assert cluster.settings("main_nodes")["shielded_instance_config"]["enable_secure_boot"] is boots
    gaps = [each.message for each in cluster.generate().warnings if each.rule == "security-gap"]
    assert any("Secure Boot on nodeset main_nodes" in gap for gap in gaps) is not boots


@pytest.mark.parametrize("target", ["slurm", "gke", "vm"])
def test_restricted_egress_reaches_the_endpoint_and_the_cluster_and_nothing_else(locked, target):
    cluster = locked[target]
    host = next(each for each in cluster.built.networks if each.name == "vault-host")
    endpoint = f"{cluster.settings('google_apis')['address']}/32"
    own = [str(each.cidr) for each in cluster.built.ranges if each.network_name == host.name]

    def reaches(cidr):
        return not blocks_egress(host, IPv4Network(cidr), 443, ())

    assert host.nat_addresses == 0
    assert all(map(reaches, [endpoint, "10.200.3.0/24", cluster.lock["ranges"]["host"]]))
    assert not any(map(reaches, ["8.8.8.8/32", "10.201.0.0/24"]))
    assert not any(IPv4Network(endpoint).overlaps(IPv4Network(c)) for c in own if c != "None")


def test_gke_reaches_its_control_plane_and_pulls_from_the_mirror(locked):
    cluster = locked["gke"]
    host = cluster.built.networks[0]
    assert not blocks_egress(host, IPv4Network(cluster.lock["ranges"]["control-plane"]), 443, ())
    assert "us-docker.pkg.dev/acme-ml/mirror/" in cluster.text("files/smoke-main.yaml")
    assert "registry.k8s.io/kueue/kueue" in cluster.text("README.md")
    [rule] = cluster.settings("host_net_firewall")["ingress_rules"]
    assert rule["deny"] == [{"protocol": "tcp", "ports": ["22"]}]
    assert rule["destination_ranges"] == [cluster.lock["ranges"]["host"]]


def test_on_an_existing_vpc_the_endpoint_is_the_network_teams_work(locked):
    cluster = locked["mig"]
    assert not {"google_apis", "build_net"} & cluster.modules.keys()
    assert "vpc-sc" in cluster.text("README.md")
    assert cluster.modules["image"]["use"][0] == "host_net"


def test_an_existing_account_is_not_made_and_gets_no_project_role(locked):
    assert locked["gke"].built.modules_of("service-account") == []
    assert "gke-node@acme-ml.iam.gserviceaccount.com` needs" in locked["gke"].text("README.md")


def test_no_account_may_act_as_every_other(tmp_path):
    cluster = make(tmp_path, "a4-slurm", FILLED)
    assert "iam.serviceAccountUser" not in cluster.text("blueprint.yaml")
    assert len(cluster.built.modules_of("act-as")) == 2
    cluster.spec.write_text(
        cluster.text("cluster.yaml")
        + "overrides: {node_account: {project_roles+: [iam.serviceAccountUser]}}\n"
    )
    assert "broad-role" in {each.rule for each in cluster.generate().warnings}


def test_an_enforced_warning_cannot_be_ignored(tmp_path):
    (tmp_path / "org.yaml").write_text("enforce: [external-ip]\n")
    spec = "version: 1\npreset: g2-vm\nname: a\nextends: ../org.yaml\nenforce: [broad-role]\n"
    cluster = write(tmp_path / "a", f"{spec}network: {{external_ips: true}}\nignore: [external-ip]")
    [finding] = refused(cluster.generate)
    assert finding.rule == "external-ip"
    assert "org.yaml enforces" in finding.remedy


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"security.kms_key": KEY.replace("us-central1", "europe-west4")}, "us-central1"),
        ({"security.kms_key": "my-key"}, "projects/"),
        ({"network.allow_egress": ["10.9.0.0/16"]}, "restricted"),
        ({"enforce": ["no-such"]}, "there is no rule"),
    ],
)
def test_refusals(tmp_path, settings, said):
    assert said in refusal(tmp_path, "g2-slurm", settings)


def test_show_has_what_a_policy_needs(locked):
    shown = CliRunner().invoke(main, ["show", str(locked["slurm"].path), "--format", "json"])
    security = json.loads(shown.stdout)["security"]
    assert {each["key"] for each in security["encryption"]} == {KEY, ""}
    assert {r for each in security["reachable"] for r in each["from"]} == {"35.235.240.0/20"}
    assert all(each["secure_boot"] for each in security["shielding"])


def test_the_gaps_are_named_in_plain_words(tmp_path):
    security = {"kms_key": KEY, "deletion_protection": True}
    warnings = make(tmp_path, "a4-slurm", FILLED | {"security": security}).generate().warnings
    gaps = "\n".join(each.message for each in warnings if each.rule == "security-gap") + "\n"
    assert "security.deletion_protection does not cover the controller\n" in gaps
    assert "the image and builder's disk (module image)" in gaps
