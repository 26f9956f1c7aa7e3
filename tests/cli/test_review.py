"""Pull requests on a real git repository: each is red or green for the right reason."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from blueprintgen import yamlfile
from blueprintgen.generation import fleet
from tests.support import ROOT, Cluster, write

SHARED = "state_bucket: acme-tfstate\nproject: acme-ml\nnetwork: {neighbours: ['*/cluster.lock']}\n"
HEAD = "version: 1\nextends: ../org.yaml\n"
SPECS = {
    "train": "preset: a4-slurm\npools: {main: {nodes: 16, reservation: r}}\n"
    "prices: {a4-highgpu-8g: 10}\nnetwork: {room_for: 256}\n",
    "serve": "preset: g2-gke\nnetwork: {admin_ranges: [203.0.113.0/24]}\n",
    "lab": "preset: g2-vm\npools: {main: {nodes: 3}}\n",
}
BY_HAND = """\
blueprint_name: old
vars: {project_id: acme-ml, deployment_name: old, region: us-central1, zone: us-central1-a}
deployment_groups:
- group: all
  modules:
  - {id: net, source: modules/network/vpc}
  - {id: home, source: modules/file-system/filestore, use: [net]}
  - id: script
    source: modules/scripts/startup-script
    settings:
      runners: [{type: shell, destination: a.sh, source: '$(ghpc_stage("../scripts/a.sh"))'}]
  - {id: vm, source: modules/compute/vm-instance, use: [net, home, script]}
"""


def git(*arguments, at="."):
    user = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", at, *user, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(at="."):
    git("add", "-A", at=at)
    git("commit", "-qm", "change", at=at)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    top = tmp_path_factory.mktemp("origin")
    (top / "org.yaml").write_text(SHARED)
    for name, text in SPECS.items():
        write(top / name, f"{HEAD}name: {name}\n{text}").generate()
    for name, text in {"old/old.yaml": BY_HAND, "scripts/a.sh": "true\n"}.items():
        (top / name).parent.mkdir()
        (top / name).write_text(text)
    git("init", "-qb", "main", at=top)
    commit(top)
    git("checkout", "-qb", "change", at=top)
    return top


@pytest.fixture
def review(cli, origin, tmp_path):
    shutil.copytree(origin, tmp_path, dirs_exist_ok=True)

    def run(*flags):
        done = cli("review", "--base", "main", "--format", "json", *flags)
        found = {each["cluster"]: each for each in json.loads(done.stdout)}
        assert done.exit_code == any(each["fails_for"] for each in found.values())
        return {name: each for name, each in found.items() if each["status"] != "unchanged"}

    return run


def append(name, text):
    cluster = Cluster(name)
    cluster.spec.write_text(cluster.text("cluster.yaml") + text)
    cluster.generate()


def test_no_change_lists_every_cluster_with_its_size(review, cli):
    assert review() == {}
    listed = json.loads(cli("review", "--base", "main", "--format", "json").stdout)
    assert [each["cluster"] for each in listed] == ["lab", "old", "serve", "train"]
    assert listed[3]["old"] == listed[3]["new"] | {"accelerators": 128}


@pytest.mark.parametrize("ignored", ["", "ignore: [open-endpoint]\n"])
def test_opening_the_control_plane_needs_approval(review, ignored):
    Cluster("serve").edit("203.0.113.0/24", "0.0.0.0/0")
    append("serve", ignored)
    assert review()["serve"]["fails_for"] == ["newly exposed: open-endpoint"]
    assert review("--accept", "serve")["serve"]["fails_for"] == []
    commit()
    git("branch", "-f", "main")
    assert review() == {}


def test_granting_owner_needs_approval(review):
    append("lab", "overrides: {node_account: {project_roles+: [owner]}}\n")
    assert review()["lab"]["fails_for"] == ["newly exposed: broad-role"]


def test_a_deleted_staged_file_cannot_be_accepted(review):
    Path("scripts/a.sh").unlink()
    Path("serve/files/queues.yaml").unlink()
    found = review("--accept", "old", "--accept", "serve")
    assert found["old"]["fails_for"] == ["error: unreadable-file"]
    assert "error: stale-output" in found["serve"]["fails_for"]


def test_an_edited_staged_file_is_a_change(review):
    Path("scripts/a.sh").write_text("false\n")
    assert {change["module"] for change in review()["old"]["changes"]} == {"script"}


@pytest.mark.parametrize("gone", [["cluster.yaml"], ["cluster.yaml", "cluster.lock"]])
def test_output_without_its_spec(review, gone):
    for name in gone:
        Path("lab", name).unlink()
    blueprint = Path("lab/blueprint.yaml")
    blueprint.write_text(blueprint.read_text().replace("instance_count: 3", "instance_count: 4"))
    assert review()["lab"]["fails_for"] == ["error: orphaned-output"]


def test_growth_passes_and_is_shown(review, cli):
    Cluster("train").edit("nodes: 16", "nodes: 128").generate()
    train = review()["train"]
    assert train["fails_for"] == []
    assert (train["old"]["accelerators"], train["new"]["accelerators"]) == (128, 1024)
    page = cli("review", "--base", "main", "--format", "markdown").stdout
    assert page.startswith("## Passed. 1 of 4 clusters changed.")
    assert "| Accelerators | 128 | 1,024 |" in page
    assert "| Monthly cost | 116,800 | 934,400 |" in page
    assert "```mermaid" in page


def test_a_moved_folder_is_the_same_cluster(review):
    git("mv", "train", "training")
    assert review() == {}


def test_shrinking_can_be_approved(review, cli):
    Cluster("lab").edit("nodes: 3", "nodes: 2").generate()
    assert review()["lab"]["fails_for"] == ["replace: 1 change"]
    assert review("--accept", "train")["lab"]["fails_for"]
    assert not review("--accept", "lab")["lab"]["fails_for"]
    assert not review("--fail-on", "destroy")["lab"]["fails_for"]
    said = cli("review", "--base", "main").stdout
    assert "It fails because 1 change deletes or replaces a resource." in said
    assert "--accept lab" in said
    assert cli("review", "--base", "main", "--format", "github").stdout.startswith("::error ")


def test_what_the_base_gained_since_is_not_blamed_on_the_branch(review):
    git("checkout", "-q", "main")
    Cluster("lab").edit("nodes: 3", "nodes: 4").generate()
    commit()
    git("checkout", "-q", "change")
    assert review() == {}


def test_added_removed_and_clashing_clusters(review):
    shutil.rmtree("train")
    write(Path("twin"), f"version: 1\nname: twin\n{SPECS['lab']}").generate()
    Cluster("twin").edit("name: twin", "name: twin\nextends: ../org.yaml")
    lock = Path("twin/cluster.lock")
    taken = Cluster("lab").lock["ranges"]["host"]
    lock.write_text(lock.read_text().replace(Cluster("twin").lock["ranges"]["host"], taken))
    found = review()
    assert (found["train"]["status"], found["train"]["new"]) == ("removed", None)
    assert found["train"]["fails_for"][0].startswith("destroy")
    assert found["twin"]["status"] == "added"
    assert any(reason.startswith("error") for reason in found["twin"]["fails_for"])


def test_a_broken_blueprint_is_an_error_and_no_removal(review):
    Path("old/old.yaml").write_text(BY_HAND + "  - [\n")
    assert review()["old"]["fails_for"] == ["error: yaml-syntax"]


def test_the_work_tree_and_the_index_are_left_alone(review):
    Cluster("lab").edit("nodes: 3", "nodes: 2")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert review()["lab"]["fails_for"] == ["error: stale-output"]
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_base_that_git_does_not_know(review, cli):
    done = cli("review", "--base", "nowhere")
    assert (done.exit_code, "fetch-depth" in done.stderr) == (1, True)
    assert "--base main" in done.stderr


@pytest.mark.skipif(not shutil.which("jq"), reason="the workflow needs jq")
@pytest.mark.parametrize(("labels", "status"), [(["bug"], 1), (["bug", "accept:lab"], 0)])
def test_the_example_workflow_takes_a_label_as_approval(review, labels, status):
    Cluster("lab").edit("nodes: 3", "nodes: 2").generate()
    commit()
    workflow = yamlfile.plain(yamlfile.read(ROOT / "examples" / "pull-request.yml").root)
    script = workflow["jobs"]["review"]["steps"][-1]["run"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    given = {"PATH": path, "LABELS": json.dumps(labels), "GITHUB_STEP_SUMMARY": "summary"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=given, check=False)
    assert done.returncode == status
    assert "### `lab`" in Path("summary").read_text()


def test_a_fleet_on_several_cores_keeps_its_order(review, cli, monkeypatch):
    Cluster("serve").edit("203.0.113.0/24", "203.0.113.0/25")
    alone = cli("generate", "--check", ".").output
    monkeypatch.setattr(fleet, "_FEWEST_FOR_WORKERS", 1)
    monkeypatch.setattr(fleet, "_cores", lambda: 2)
    assert cli("generate", "--check", ".").output == alone
    written = cli("generate", ".").stdout.splitlines()
    assert (written[0], written[-1]) == ("lab: up to date", "train: up to date")
    assert cli("generate", "--check", ".").exit_code == 0


def test_generate_takes_strict_and_a_format(review, cli):
    Cluster("serve").edit("203.0.113.0/24", "0.0.0.0/0")
    before = Cluster("serve").files()
    done = cli("generate", "serve", "--strict", "--format", "json")
    assert (done.exit_code, [each["rule"] for each in json.loads(done.stdout)]) == (
        1,
        ["open-endpoint"],
    )
    assert Cluster("serve").files() == before
    assert cli("generate", "serve", "--format", "github").stdout.startswith("::warning ")


@pytest.mark.parametrize("name", ["old", "lab"])
def test_a_copy_that_keeps_its_name_fails(review, cli, name):
    Path("other").mkdir()
    Path("other/copy.yaml").write_text(BY_HAND.replace("name: old", f"name: {name}"))
    done = cli("review", "--base", "main", "--accept", name)
    assert done.exit_code == 1
    assert f"other/copy.yaml: error: another cluster in acme-ml is also named {name}" in done.stdout


def test_each_deployment_file_is_a_cluster(review):
    for name in ("dev", "prod"):
        Path(f"old/{name}-deployment.yaml").write_text(f"vars: {{deployment_name: {name}}}\n")
    commit()
    git("branch", "-f", "main")
    Path("old/prod-deployment.yaml").write_text(
        "vars: {deployment_name: prod, zone: us-central1-b}\n"
    )
    [(name, cluster)] = review().items()
    assert (name, cluster["changes"][0]["impact"]) == ("prod", "destroy")


def test_a_path_that_does_not_exist(review, cli):
    done = cli("review", "--base", "main", "clustrs")
    assert (done.exit_code, done.stderr.splitlines()[0]) == (
        1,
        "clustrs: error: it does not exist [unreadable-file]",
    )


def replace_base():
    commit()
    git("branch", "-f", "main")


def by_hand(project, bucket="acme-tfstate", prefix=None):
    backend = {"type": "gcs", "configuration": {"bucket": bucket, "prefix": prefix}}
    return (
        BY_HAND.replace("acme-ml", project) + f"terraform_backend_defaults: {json.dumps(backend)}"
    )


@pytest.mark.parametrize(
    ("text", "is_shared"),
    [
        (by_hand("acme-dev"), True),
        (by_hand("acme-dev", bucket="acme-other"), False),
        (by_hand("acme-dev", prefix="acme-ml/us-central1-a/lab/cluster/"), True),
    ],
)
def test_state_that_a_cluster_outside_the_path_has(review, text, is_shared):
    Path("old/old.yaml").write_text(by_hand("acme-ml"))
    replace_base()
    Path("other").mkdir()
    Path("other/copy.yaml").write_text(text)
    assert ("error: shared-state" in review("other")["old"]["fails_for"]) == is_shared


def test_one_accept_never_covers_two_clusters(review, cli):
    Path("other").mkdir()
    Path("other/copy.yaml").write_text(BY_HAND.replace("acme-ml", "acme-dev"))
    replace_base()
    for path in map(Path, ("old/old.yaml", "other/copy.yaml")):
        path.write_text(path.read_text().replace("us-central1-a", "us-central1-b"))

    def run(*names):
        return cli("review", "--base", "main", *(w for name in names for w in ("--accept", name)))

    assert "--accept old would cover 2 clusters" in run("old").stderr
    assert "add --accept old/old.yaml" in run("./other/").stdout
    assert (run("other").exit_code, run("other", "acme-ml/old").exit_code) == (1, 0)


def test_accept_does_not_cover_the_cluster_that_had_the_folder(review):
    shutil.rmtree("train")
    write(Path("train"), f"{HEAD}name: toy\n{SPECS['lab']}").generate()
    for name in ("toy", "train/", "train/cluster.yaml"):
        found = review("--accept", name)
        assert (found["toy"]["status"], found["train"]["status"]) == ("added", "removed")
        assert found["train"]["fails_for"][0].startswith("destroy")


@pytest.mark.parametrize("name", ["blueprint.yaml", "files/node.sh"])
def test_a_base_that_cannot_be_compared_needs_approval(review, name):
    Path("train", name).unlink()
    replace_base()
    Cluster("train").edit("nodes: 16", "nodes: 17").generate(replace="blueprint")
    assert review()["train"]["fails_for"][-1].startswith("not compared")
    assert review("--accept", "train")["train"]["fails_for"] == []


def test_only_clusters_with_a_changed_input_are_generated(review, monkeypatch):
    append("lab", "scripts: {a: {file: ../scripts/a.sh, when: boot}}\n")
    replace_base()
    asked, generate = [], fleet.generate
    monkeypatch.setattr(fleet, "generate", lambda s, o: asked.append(s) or generate(s, o))
    Path("scripts/a.sh").write_text("false\n")
    assert review()["lab"]["fails_for"] == ["error: stale-output"]
    assert asked == [[Path("lab/cluster.yaml")]]
    Path("org.yaml").write_text(SHARED + "labels: {team: ml}\n")
    assert all("error: stale-output" in review()[name]["fails_for"] for name in SPECS)


@pytest.mark.parametrize("kind", ["submodule", "link"])
def test_an_input_in_a_folder_that_git_takes_as_one_entry_counts(review, kind):
    for name in ("v1", "v2"):
        Path(name).mkdir()
        Path(name, "a.sh").write_text(f"echo {name}\n")
    if kind == "link":
        Path("vendor").symlink_to("v1")
    else:
        Path("v1").rename("vendor")
        git("init", "-q", at="vendor")
        commit("vendor")
    append("lab", "scripts: {a: {file: ../vendor/a.sh, when: boot}}\n")
    replace_base()
    if kind == "link":
        Path("vendor").unlink()
        Path("vendor").symlink_to("v2")
    else:
        Path("vendor/a.sh").write_text("false\n")
        commit("vendor")
    assert review()["lab"]["fails_for"] == ["error: stale-output"]
