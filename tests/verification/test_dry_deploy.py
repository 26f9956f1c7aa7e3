"""Our output through the real gcluster and Terraform.

One preset of each target is judged wherever the judge has its programs. JUDGE_ALL=1 judges every
preset, scenario and example.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest

import blueprintgen
from tests.dry_deploy.home import Home
from tests.support import (
    ROOT,
    SCENARIOS,
    Cluster,
    generated_scenario,
    make,
    stored_cluster,
    stored_names,
)

pytestmark = pytest.mark.rehearsal
on_request = pytest.mark.skipif("JUDGE_ALL" not in os.environ, reason="JUDGE_ALL is not set")
ONE_OF_EACH_TARGET = ["a4-slurm", "a4-gke", "g2-vm", "g2-mig", "g2-cloudrun"]


@pytest.fixture(scope="module", autouse=True)
def programs():
    if missing := Home().missing():
        pytest.skip(f"the judge cannot run: {missing[0]}")


def names_in(folder):
    return sorted(path.parent.name for path in folder.glob("*/cluster.yaml"))


def judged(cluster, *flags):
    command = [sys.executable, "-m", "tests.dry_deploy", cluster.path, "--json", *flags]
    if blanks := ",".join(f"{name}={value}" for name, value in cluster.blanks.items()):
        command += ["--vars", blanks]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def assert_passes(cluster):
    report = judged(cluster)
    assert (report["verdict"], report["warnings"]) == ("passed", []), report["error"]
    assert any(report["resources"].values())


@pytest.mark.parametrize(
    "preset",
    [
        name if name in ONE_OF_EACH_TARGET else pytest.param(name, marks=on_request)
        for name in blueprintgen.preset_names()
    ],
)
def test_preset(tmp_path, preset):
    assert_passes(make(tmp_path, preset))


@on_request
@pytest.mark.parametrize("name", names_in(SCENARIOS))
def test_scenario(tmp_path, name):
    assert_passes(generated_scenario(tmp_path, name))


@on_request
@pytest.mark.parametrize("name", names_in(ROOT / "examples"))
def test_example(name):
    assert_passes(Cluster(ROOT / "examples" / name))


def test_the_judge_fails_what_only_terraform_refuses(tmp_path):
    cluster = make(tmp_path, "g2-vm")
    text = cluster.text("blueprint.yaml").replace("g2-standard-12", "c3-standard-8")
    cluster.path.write_text(text.replace("pd-balanced", "pd-standard"))
    report = judged(cluster)
    assert report["verdict"] == "failed"
    assert report["steps"][0]["status"] == "passed"
    assert "pd-standard" in report["error"]


def test_the_judge_sees_a_replacement(tmp_path):
    old, new = (
        make(tmp_path / zone, "g2-vm", {"zone": zone})
        for zone in ("us-central1-a", "us-central1-b")
    )
    changes = judged(new, "--from", old.path)["changes"]
    assert ("google_compute_instance", "replace") in {(c["type"], c["action"]) for c in changes}


def deletions(cluster, *kinds):
    """What the provider does when it is asked to delete each resource of these kinds."""
    found = judged(cluster, *(f"--destroy={kind}" for kind in kinds))
    return {address.rpartition(".")[2]: outcome for address, outcome in found.items()}


@pytest.mark.parametrize(
    ("lifted", "outcome"), [(False, "refuses"), (True, "calls Google to delete it")]
)
def test_the_provider_refuses_to_destroy_lustre_and_gke_until_the_key_is_lifted(
    tmp_path, lifted, outcome
):
    keys = ("storage.scratch.deletion_protection", "security.deletion_protection")
    settings = {"storage.scratch.type": "lustre"} | dict.fromkeys(keys if lifted else (), False)
    cluster = make(tmp_path, "g2-gke", settings)
    found = deletions(cluster, "google_lustre_instance", "google_container_cluster")
    assert found == {"lustre_instance": outcome, "gke_cluster": outcome}


@on_request
@pytest.mark.parametrize(
    ("lifted", "outcome"), [(False, "refuses"), (True, "calls Google to delete it")]
)
def test_the_accounting_database_is_not_dropped_before_its_instance_refuses(
    tmp_path, lifted, outcome
):
    overrides = {"accounting": {"deletion_protection": False}} if lifted else {}
    cluster = make(tmp_path, "g2-slurm", {"slurm.accounting": "cloud-sql", "overrides": overrides})
    assert deletions(cluster, "google_sql_database")["database"] == outcome


# A deploy makes these anew without harm: scripts, templates for later VMs, and grants.
DISPOSABLE = (
    "bucket_object",
    "local_file",
    "instance_template",
    "_iam_",
    "terraform_data",
    "null_",
)
# A module's resource, and the settings that may change in place.
GAIN_PROTECTION = {
    "file-system/managed-lustre": ("google_lustre_instance", {"deletion_policy"}),
    # The second setting lets the groups among a team's members in.
    "scheduler/gke-cluster": (
        "google_container_cluster",
        {"deletion_protection", "authenticator_groups_config"},
    ),
}


@on_request
@pytest.mark.parametrize("name", stored_names())
def test_a_stored_folder_replaces_nothing(tmp_path, name):
    cluster = stored_cluster(tmp_path, name)
    old = shutil.copytree(cluster.folder, tmp_path / "old") / "blueprint.yaml"
    cluster.generate()
    # The judge gives --vars to both blueprints, and gcluster refuses one that is not used.
    for blank, value in cluster.blanks.items():
        if f"  {blank}:" not in old.read_text():
            text = cluster.text("blueprint.yaml")
            cluster.path.write_text(text.replace(f"  {blank}:", f"  {blank}: {value}", 1))
    report = judged(Cluster(cluster.folder), "--from", old)
    assert report["changes"] is not None, report["error"]
    lost = [each for each in report["changes"] if each["action"] in ("replace", "delete")]
    assert [each for each in lost if not any(word in each["type"] for word in DISPOSABLE)] == []
    changed = {each["type"]: each["changed"] for each in report["changes"]}
    for module, (kind, settings) in GAIN_PROTECTION.items():
        assert set(changed.get(kind, [])) <= settings
        if module in old.read_text():
            assert set(deletions(Cluster(cluster.folder), kind).values()) == {"refuses"}
