"""The commands in a cluster's README."""

import re
import subprocess

import pytest

from tests.support import FILLED, make

ALWAYS = {"cloudresourcemanager", "compute", "iam", "serviceusage", "storage"}
LUSTRE = {"storage.scratch": {"type": "lustre"}}
FILESTORE = {"storage.home": {"type": "filestore"}}
EXISTING = {"network.existing": {"vpc": "corp", "subnet": "ml", "range": "10.64.0.0/20"}}


def section(folder, preset, settings, title):
    page = make(folder, preset, FILLED | {"name": "lab"} | settings).text("README.md")
    return page.partition(f"\n## {title}")[2].partition("\n##")[0]


@pytest.mark.parametrize(
    ("preset", "settings", "more"),
    [
        ("g2-vm", {}, set()),
        ("g2-cloudrun", FILESTORE, {"run", "file"}),
        ("tpu-v6e-gke", {}, {"container"}),
        ("a4-slurm", LUSTRE, {"file", "logging", "monitoring", "lustre", "servicenetworking"}),
        ("a3-high-slurm", {}, {"file", "logging", "monitoring", "secretmanager"}),
    ],
)
def test_the_apis_come_before_the_first_deploy(tmp_path, preset, settings, more):
    before = section(tmp_path, preset, settings, "Before you deploy")
    [command] = re.findall(
        r"gcloud services enable --project acme-ml .*", before.replace("\\\n", "")
    )
    assert set(re.findall(r"(\w+)\.googleapis\.com", command)) == ALWAYS | more


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, ["export-outputs network"]),
        (FILESTORE, ["export-outputs network", "import-inputs storage", "export-outputs storage"]),
    ],
)
def test_a_new_clone_gets_the_inputs_that_a_destroy_needs(tmp_path, settings, steps):
    text = section(tmp_path, "g2-mig", settings, "Recovery")
    chain = [step.replace(" ", " .deploy/lab/") for step in steps]
    assert " &&\n  gcluster ".join(["create blueprint.yaml -o .deploy -w", *chain]) + "\n" in text


def test_a_destroy_does_not_need_the_reservation(tmp_path):
    page = make(tmp_path, "a4-slurm", {"name": "lab", "pools.main.reservation": "res"})
    text = page.text("README.md").partition("\n## Destroy")[2].partition("\n## Roles")[0]
    lift, create = [line for line in text.splitlines() if "blueprint.yaml" in line]
    assert lift.endswith("-w --skip-validators test_reservation_exists --only network,storage")
    assert "--skip-validators test_reservation_exists" in create
    assert "terraform -chdir=.deploy/lab/cluster destroy -refresh=false" in text


@pytest.mark.parametrize(("settings", "ours"), [({}, True), (EXISTING, False)])
def test_only_our_own_peering_is_offered_for_deletion(tmp_path, settings, ours):
    text = section(tmp_path, "a4-slurm", LUSTRE | settings, "Recovery")
    assert ("peerings delete servicenetworking-googleapis-com --network" in text) == ours


def test_a_waiting_request_can_be_cancelled(tmp_path):
    cluster = make(tmp_path, "g2-mig", {"name": "lab", "pools.main.capacity": "flex-start"})
    command = "resize-requests cancel lab-main-queued --resize-requests=REQUEST"
    assert command in cluster.text("README.md")


def test_the_steps_come_in_the_order_in_which_they_must_be_run(tmp_path):
    host = {"network.existing": EXISTING["network.existing"] | {"project": "acme-net"}}
    shared = {"pools.main.reservation": "projects/acme-capacity/reservations/a4"}
    page = make(tmp_path, "a4-slurm", FILLED | host | shared).text("README.md")
    steps = ["gcloud auth login", "blueprintgen preflight", "--only image-env,image"]
    steps += ["`roles/compute.viewer` in `acme-capacity`", "gcloud compute ssh"]
    steps += ["gcluster destroy", "logging read", "`acme-capacity`: `roles/compute.viewer`"]
    places = [page.index(step) for step in steps]
    assert places == sorted(places)
    assert page.partition("## Roles")[0].rindex("roles/compute.networkUser") < page.index(
        "gcloud compute ssh"
    )


def test_gke_needs_its_tools_and_the_wait_ends_when_the_job_fails(tmp_path):
    page = make(tmp_path, "a4-gke", FILLED).text("README.md")
    assert page.index("gke-gcloud-auth-plugin") < page.index("gcluster deploy")
    assert "grep -E 'Complete|Failed'" in page


def test_the_commands_follow_a_renamed_partition(tmp_path):
    renamed = {"overrides": {"main_partition": {"partition_name": "big"}}}
    page = make(tmp_path, "g2-slurm", renamed).text("README.md")
    assert "--partition=big" in page
    assert "--partition=main" not in page


def test_a_team_is_told_how_to_connect_and_to_reach_its_bucket(tmp_path):
    members = ["user:bo@acme.com", "group:ml@acme.com"]
    teams = {"a": {"members": members, "storage": {"ckpt": "write"}}, "b": {"members": members[:1]}}
    slices = {"pools.main": {"topology": "4x4", "slices": 4}, "storage.ckpt.type": "bucket"}
    page = make(tmp_path, "tpu-v6e-gke", FILLED | slices | {"gke.teams": teams}).text("README.md")
    deploy, _, trying = page.partition("\n## Deploy")[2].partition("\n## Try it")
    grant = r"add-iam-policy-binding acme-ml --member (\S+) \\\n  --role roles/container.clusterV"
    assert sorted(re.findall(grant, deploy.partition("gcluster deploy")[2])) == sorted(members)
    assert deploy.endswith("```\n")
    assert "A `gs://` URL does not work" in trying
    assert "--topology 4x4 --num-slices 2 " in trying


def test_one_slice_without_teams_needs_none_of_that(tmp_path):
    page = make(tmp_path, "tpu-v6e-gke", FILLED | {"storage.ckpt.type": "bucket"}).text("README.md")
    assert not re.search("clusterViewer|`gs://` URL|--num-slices|alerts", page)


def test_the_upgrade_reaches_every_node_pool(tmp_path):
    text = section(tmp_path, "tpu-v6e-gke", {}, "Update")
    [loop] = re.findall(r"^for pool in .*?^done$", text, re.M | re.S)
    gcloud = 'gcloud() { [ "$3" = list ] && printf "main-0\\nsystem\\n" || echo "$3 $4 ${*: -1}"; }'
    done = subprocess.run(["bash", "-ec", f"{gcloud}\n{loop}"], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["upgrade lab main-0", "upgrade lab system"]


def test_it_says_where_the_alerts_go(tmp_path):
    channel = "projects/acme-ml/notificationChannels/12"
    alerts = {"alerts": {"email": ["ops@acme.com"], "channels": [channel]}}
    text = section(tmp_path, "g2-vm", alerts, "Good to know")
    assert f"to ops@acme.com, {channel}." in text.replace("\\", "")


@pytest.mark.parametrize("name", ["lab-accounting", "books"])
def test_the_backup_and_the_restore_name_the_instance_that_is_built(tmp_path, name):
    renamed = {"overrides": {"accounting": {"sql_instance_name": name}}} if name == "books" else {}
    cluster = make(tmp_path, "a4-slurm", {"name": "lab", "slurm.accounting": "cloud-sql"} | renamed)
    assert cluster.settings("accounting")["sql_instance_name"] == name
    named = re.findall(r"gcloud sql backups (\w+) .*instance (\S+)", cluster.text("README.md"))
    assert named == [("create", name), ("list", name), ("restore", name)]


def test_the_lookup_of_a_lustre_prints_the_address_without_the_rest_of_its_mount_point(tmp_path):
    cluster = make(tmp_path, "g2-vm", {"storage.scratch.type": "lustre"})
    assert """--format='value(mountPoint.split("@").slice(0))'""" in cluster.text("README.md")


def test_a_blank_is_not_shown_with_a_made_up_value(tmp_path):
    storage = {
        "storage.data": {"type": "nfs", "server": "FILL_IN", "export": "/data"},
        "storage.models": {"type": "bucket", "bucket": "FILL_IN"},
        "network.existing": {"vpc": "corp", "subnet": "gpus", "range": "10.0.0.0/16"},
    }
    page = make(tmp_path / "vms", "g2-vm", storage).text("README.md")
    assert "| (not set):/data |" in page
    assert re.search(r"models_storage \|.*\| \(not set\) \|", page)
    page = make(tmp_path / "gke", "g2-gke", {}).text("README.md")
    assert "the public control plane from (not set)" in page


def test_a_real_value_that_starts_like_a_stand_in_is_shown(tmp_path):
    storage = {
        "storage.data": {"type": "nfs", "server": "FILL_IN", "export": "/data"},
        "storage.more": {"type": "nfs", "server": "192.0.2.15", "export": "/more"},
        "network.existing": {"vpc": "corp", "subnet": "gpus", "range": "10.0.0.0/16"},
    }
    page = make(tmp_path, "g2-vm", storage).text("README.md")
    assert "| (not set):/data |" in page
    assert "| 192.0.2.15:/more |" in page
