"""Access to a GKE cluster, its optional add-ons, and a site's own manifests."""

import pytest
import yaml

from blueprintgen.blueprint.requirements import required_apis
from blueprintgen.spec.schema.gke import GKE
from blueprintgen.spec.schema.pools import POOL
from tests.support import FILLED, make, refusal, refused, write
from tests.targets.test_gke_manifests import objects

GROUPS = {"gke.teams": {"a": {"members": ["group:a@acme.com"]}}}
SPEC = "version: 1\npreset: g2-gke\ngke: {manifests: [mine.yaml]}\n"
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {text: héllo}\n"
# As `kubectl get --output yaml` writes it.
SAVED = """\
apiVersion: v1
items:
- apiVersion: v1
  data:
    "on": "no"
    mode: "0755"
    script: |
      echo "a: b" # ${c}
    version: "1.30"
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-01-01T00:00:00Z"
    name: saved
    namespace: default
    resourceVersion: "7"
    uid: 0a0a0a0a-0000-0000-0000-000000000000
- apiVersion: v1
  kind: Service
  metadata: {name: saved}
  spec: {ports: [{port: 80}], selector: null, publishNotReadyAddresses: true}
  status: {loadBalancer: {}}
kind: List
metadata:
  resourceVersion: ""
"""


def with_manifest(folder, data):
    cluster = write(folder, SPEC)
    (folder / "mine.yaml").write_bytes(data)
    return cluster


def test_a_list_from_kubectl_becomes_its_objects_as_they_were_declared(tmp_path):
    cluster = with_manifest(tmp_path, SAVED.encode())
    cluster.generate()
    first, second = yaml.safe_load(SAVED)["items"]
    first["metadata"] = {"name": "saved", "namespace": "default"}
    del second["status"]
    assert list(yaml.safe_load_all(cluster.text("files/site/mine.yaml"))) == [first, second]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_manifest_reads_the_same_however_it_is_saved(tmp_path, encoding, ending):
    text = f"# Mine.\n---\n{MAP}---\n"
    cluster = with_manifest(tmp_path, text.replace("\n", ending).encode(encoding))
    cluster.generate()
    assert cluster.files()["files/site/mine.yaml"] == text.encode()


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (f"{MAP}---\n{MAP}", 6, "already on line 1"),
        (f"{MAP}---\nkind: Pod\n", 6, "not a Kubernetes object"),
        ("kind: List\nitems:\n- text\n", 3, "not a Kubernetes object"),
        (MAP.replace("ConfigMap", "[a]"), 1, "not a Kubernetes object"),
    ],
)
def test_a_bad_manifest_is_refused_at_its_line(tmp_path, text, line, said):
    [finding] = refused(with_manifest(tmp_path, text.encode()).generate)
    assert (finding.at.line, said in finding.message) == (line, True)


def test_priority_classes_are_gclusters_and_yield_to_the_sites_own(tmp_path):
    cluster = make(tmp_path, "g2-gke", FILLED)
    classes = objects(cluster, "queues", "PriorityClass")
    values = {"very-low": 100, "low": 250, "medium": 500, "high": 750, "very-high": 1000}
    assert {name: each["value"] for name, each in classes.items()} == values
    assert [name for name, each in classes.items() if each.get("globalDefault")] == ["medium"]
    queue = objects(cluster, "queues", "ClusterQueue")["main"]
    assert queue["spec"]["preemption"] == {"withinClusterQueue": "LowerPriority"}
    theirs = yaml.safe_dump(classes["high"] | {"globalDefault": True})
    cluster = with_manifest(tmp_path / "own", theirs.encode())
    cluster.generate()
    assert "high" not in objects(cluster, "queues", "PriorityClass")
    assert "globalDefault" not in cluster.text("files/queues.yaml")


@pytest.mark.parametrize(
    ("settings", "group"),
    [
        ({}, "$(vars.security_group)"),
        ({"gke.security_group": "gke-security-groups@acme.com"}, "gke-security-groups@acme.com"),
        ({"overrides": {"gke_cluster": {"authenticator_security_group": "a@b.c"}}}, "a@b.c"),
    ],
)
def test_group_members_need_the_security_group(tmp_path, settings, group):
    cluster = make(tmp_path, "g2-gke", FILLED | GROUPS | settings)
    assert cluster.settings("gke_cluster")["authenticator_security_group"] == group
    assert ("security_group" in cluster.blanks) == (not settings)


@pytest.mark.parametrize(("slices", "warned"), [(2, ["c"]), (3, [])])
def test_a_team_without_quota_is_a_warning(tmp_path, slices, warned):
    pool = f"pools: {{main: {{topology: 4x4x4, slices: {slices}}}}}\n"
    spec = f"version: 1\npreset: tpu-7x-gke\n{pool}gke: {{teams: {{a: {{}}, b: {{}}, c: {{}}}}}}\n"
    messages = [each.message for each in write(tmp_path, spec).generate().warnings]
    assert [each.split()[2] for each in messages if "gets no quota" in each] == warned


@pytest.mark.parametrize(("access", "is_allowed"), [("write", True), ("read", False)])
def test_privileged_jobs_run_only_where_no_file_system_is_withheld(tmp_path, access, is_allowed):
    teams = {"a": {"storage": {"home": "write"}}, "b": {"storage": {"home": access}}}
    storage = {"home": {"type": "filestore"}, "ckpt": {"type": "bucket"}}
    cluster = make(tmp_path, "g2-gke", FILLED | {"storage": storage, "gke.teams": teams})
    policy = objects(cluster, "queues", "ValidatingAdmissionPolicy")["team-limits"]
    assert ("takesAccelerators" in policy["spec"]["validations"][-1]["expression"]) == is_allowed


def test_the_dns_endpoint_is_in_the_readme_and_in_show(cli, tmp_path):
    cluster = make(tmp_path, "g2-gke", FILLED | {"gke.dns_endpoint": True})
    assert cluster.settings("gke_cluster")["enable_external_dns_endpoint"] is True
    assert "--project acme-ml --dns-endpoint" in cluster.text("README.md")
    assert "DNS endpoint" in cli("show", cluster.path).stdout


def test_lws_comes_from_the_mirror_too(tmp_path):
    settings = {"gke.lws": True, "gke.ray": True, "gke.registry": "us-docker.pkg.dev/a/b"}
    cluster = make(tmp_path, "g2-gke", FILLED | settings)
    assert cluster.settings("gke_cluster")["enable_ray_operator"] is True
    assert "kubernetes-sigs/lws/" in cluster.settings("mirrored_add_ons")["manifest_urls"]["lws"]
    assert "gcrane cp registry.k8s.io/lws/lws:" in cluster.text("README.md")
    assert "gke.lws" in refusal(
        tmp_path / "b", "g2-gke", {"gke.lws": True, "network.egress": "google-only"}
    )


@pytest.mark.parametrize(("version", "by_module"), [("1.33", True), ("1.35", False)])
def test_the_gateways_crd_is_left_to_a_gke_that_owns_it(tmp_path, version, by_module):
    cluster = make(tmp_path, "g2-gke", {"gke.inference_gateway": True, "gke.version": version})
    assert cluster.settings("gke_cluster").get("enable_inference_gateway", False) == by_module
    assert ("--gateway-api standard" in cluster.text("README.md")) != by_module
    assert "networkservices.googleapis.com" in required_apis(cluster.built)


def test_a_compute_class_has_secure_boot_and_only_taints_that_its_crd_takes(tmp_path):
    def settings(taint):
        peak = {"accelerator": "g2", "nodes": 0, "max_nodes": 4, "taints": [taint]}
        gke = {"fallback": ["main", "peak"], "auto_provision": True}
        return {"security.shielded": True, "pools.peak": peak, "gke": gke}

    assert "team=ml" in refusal(tmp_path / "a", "g2-gke", settings("team=ml:NoSchedule"))
    cluster = make(tmp_path, "g2-gke", settings("batch:NoSchedule"))
    spec = objects(cluster, "compute-class", "ComputeClass")["fallback"]["spec"]
    assert spec["priorities"][1]["taints"] == [{"key": "batch", "effect": "NoSchedule"}]
    assert spec["nodePoolAutoCreation"]["shieldedInstanceConfig"]["enableSecureBoot"] is True


@pytest.mark.parametrize(
    ("version", "mount"), [("v1.98.0", "home:/home:rw"), ("v1.99.0", "'home;/home;rw'")]
)
def test_gcluster_is_given_mounts_as_its_release_spells_them(tmp_path, version, mount):
    storage = {"home": {"type": "filestore", "mount": "/home"}}
    cluster = make(tmp_path, "g2-gke", FILLED | {"storage": storage, "toolkit.version": version})
    assert f"--mount {mount}" in cluster.text("README.md")


def test_the_help_gives_the_defaults_that_are_left_to_the_toolkit(tmp_path):
    built = make(tmp_path, "g2-gke").built
    helps = (
        POOL["schema"]["disk_gib"]["meta"].help,
        GKE["schema"]["maintenance"]["schema"]["start"]["meta"].help,
    )
    assert f"Default: {built.modules['main_pool_0'].value('disk_size_gb').number}," in helps[0]
    assert f"{built.modules['gke_cluster'].value('maintenance_start_time').text}." in helps[1]
