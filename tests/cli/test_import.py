import json
import subprocess

import pytest

import blueprintgen
from blueprintgen import blueprint, yamlfile
from tests.support import SCENARIOS, Cluster, generated_scenario, make

SLURM = """\
blueprint_name: lab
vars:
  project_id:
  deployment_name: lab
  region: us-central1
  zone: us-central1-b
  gpu_nodes: 6
  booking:
deployment_groups:
- group: base
  modules:
  - id: net
    source: modules/network/vpc
    settings:
      subnetworks:
      - {subnet_name: $(vars.deployment_name)-sub, subnet_region: us-central1,
         subnet_ip: 10.8.0.0/20}
      firewall_rules:
      - {name: inside, ranges: [10.8.0.0/20], allow: [{protocol: tcp}]}
      - {name: office, ranges: [198.51.100.0/24], allow: [{protocol: tcp, ports: ["8888"]}]}
  - id: nfs
    source: modules/file-system/filestore
    use: [net]
    settings: {local_mount: /home, size_gb: 3000, reserved_ip_range: 10.0.0.0/29}
  - id: results
    source: modules/file-system/cloud-storage-bucket
    settings: {local_mount: /mnt/results, random_suffix: true}
  - id: bake
    source: modules/scripts/startup-script
    settings:
      runners:
      - {type: shell, destination: certs.sh, source: $(ghpc_stage("certs.sh"))}
- group: bake
  modules:
  - {id: packer, source: modules/packer/custom-image, kind: packer, use: [net, bake],
     settings: {image_family: lab-gpu}}
- group: machines
  modules:
  - id: boot
    source: modules/scripts/startup-script
    settings:
      runners:
      - {type: data, destination: /etc/motd, content: "END_OF_FILE\\n\\\\$(whoami)\\n"}
      - {type: shell, destination: greet.sh, args: one two, content: "#!/bin/sh\\necho $2\\n"}
      - {type: shell, destination: tell.sh, content: "echo $(vars.project_id)\\necho \\\\$(date)"}
  - id: gpu_nodeset
    source: community/modules/compute/schedmd-slurm-gcp-v6-nodeset
    use: [net, boot]
    settings:
      machine_type: a3-ultragpu-8g
      node_count_static: $(vars.gpu_nodes)
      node_count_dynamic_max: 2
      reservation_name: $(vars.booking)
      instance_image: {project: $(vars.project_id), family: lab-gpu}
      maintenance_interval: PERIODIC
      no_such_setting: 1
  - id: prep_nodeset
    source: community/modules/compute/schedmd-slurm-gcp-v6-nodeset
    use: [net]
    settings: {machine_type: n2-standard-8, node_count_dynamic_max: 4, enable_spot_vm: true}
  - {id: long, source: community/modules/compute/schedmd-slurm-gcp-v6-partition,
     use: [gpu_nodeset], settings: {partition_name: long, is_default: true}}
  - {id: short, source: community/modules/compute/schedmd-slurm-gcp-v6-partition,
     use: [gpu_nodeset, prep_nodeset],
     settings: {partition_name: short, partition_conf: {MaxTime: 30}}}
  - {id: mine, source: ./my-module, settings: {colour: red}}
  - id: ctl
    source: community/modules/scheduler/schedmd-slurm-gcp-v6-controller
    use: [net, long, short, nfs, results]
    settings:
      epilog_scripts: [{filename: sweep.sh, content: rm -rf /tmp/job}]
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "certs.sh").write_bytes(b"#!/bin/sh\r\necho $(hostname)\r\n")
    path = tmp_path / "old" / "lab.yaml"
    path.write_text(SLURM)
    return path


def imported(cli, path, *flags):
    """The new cluster, its spec, and the fate of each module and setting."""
    result = cli("import", path, "--out", "new", "--format", "json", *flags)
    assert result.exit_code == 0, result.stderr
    new = Cluster("new")
    fates = {(each["module"], each["setting"]): each for each in json.loads(result.stdout)}
    return new, yamlfile.plain(yamlfile.read(new.spec).root), fates


def test_machines_counts_capacity_partitions_and_storage_become_keys(cli, source):
    _, spec, _ = imported(cli, source)
    assert (spec["preset"], spec["name"], spec["zone"]) == (
        "a3-ultra-slurm",
        "lab-2",
        "us-central1-b",
    )
    main, prep = spec["pools"]["main"], spec["pools"]["prep"]
    assert (main["nodes"], main["max_nodes"], main["capacity"]) == (6, 8, "reservation")
    assert (prep["machine_type"], prep["max_nodes"], prep["capacity"]) == (
        "n2-standard-8",
        4,
        "spot",
    )
    assert spec["slurm"]["partitions"] == {
        "long": {"pools": ["main"], "default": True},
        "short": {"pools": ["main", "prep"], "conf": {"MaxTime": "30"}},
    }
    assert spec["storage"] == {
        "home": {"type": "filestore", "tier": "BASIC_SSD", "size_gib": 3000},
        "results": {"type": "bucket", "mount": "/mnt/results"},
    }


def test_a_blank_stays_a_blank(cli, source):
    new, _, _ = imported(cli, source)
    assert set(new.blanks) == {"project_id", "main_reservation", "state_bucket"}


def test_a_blank_count_is_reported(cli, source):
    _, _, fates = imported(cli, source, "--vars", "gpu_nodes=")
    assert fates["gpu_nodeset", "node_count_static"]["fate"] == "dropped"
    assert "set pools.main.nodes" in fates["gpu_nodeset", "node_count_static"]["why"]


def test_the_users_scripts_are_written_out(cli, source, tmp_path):
    new, spec, _ = imported(cli, source)
    assert {name: (each["when"], each.get("only")) for name, each in spec["scripts"].items()} == {
        "certs": ("build", None),
        "write-motd": ("boot", ["main"]),
        "sweep": ("epilog", None),
    }
    assert new.text("site/certs.sh") == "#!/bin/sh\necho $(hostname)\n"

    def run(name):
        script = new.text(f"site/{name}.sh").replace("/etc/", f"{tmp_path}/etc/")
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout

    run("write-motd")
    assert (tmp_path / "etc" / "motd").read_text() == "END_OF_FILE\n$(whoami)\n"
    *_, greet, last = new.built.modules["main_startup"].value("runners").items
    assert (greet["args"].text, new.text("site/greet.sh")) == ("one two", "#!/bin/sh\necho $2\n")
    assert last["content"].text == "echo acme-ml\necho $(date)"


def test_what_has_no_key_becomes_an_override(cli, source):
    new, _, fates = imported(cli, source)
    assert new.settings("main_nodes")["maintenance_interval"] == "PERIODIC"
    assert fates["gpu_nodeset", "maintenance_interval"]["fate"] == "override"
    rules = [rule["name"] for rule in new.settings("host_net")["firewall_rules"]]
    assert "lab-2-office" in rules
    assert not any("inside" in name for name in rules)


def test_every_module_and_setting_has_one_fate(cli, source):
    _, _, fates = imported(cli, source)
    groups = yamlfile.plain(yamlfile.read(source).root)["deployment_groups"]
    modules = [module for group in groups for module in group["modules"]]
    written = {(each["id"], name) for each in modules for name in (None, *each["settings"])}
    assert {key for key in fates if key[0]} == written
    dropped = {key for key, each in fates.items() if each["fate"] == "dropped"}
    assert dropped == {("gpu_nodeset", "no_such_setting"), ("mine", None), ("mine", "colour")}


def test_the_text_names_what_is_dropped_and_warns_against_a_takeover(cli, source):
    said = cli("import", source).stdout
    assert "Wrote clusters/lab-2/" in said
    assert "  gpu_nodeset.no_such_setting: " in said
    assert "  mine: its files lie with the old blueprint" in said
    assert "Never deploy it over the old one" in said


def test_the_old_name_is_never_reused(cli, source, tmp_path):
    result = cli("import", source, "--name", "lab")
    assert result.exit_code == 1
    assert "is the old cluster's name" in result.stderr
    assert not (tmp_path / "clusters").exists()


def test_a_bad_name_is_refused_at_its_flag(cli, source):
    assert cli("import", source, "--name", "Not_A_Name").stderr.startswith("--name: error")


def test_a_file_in_the_way_is_kept(cli, source, tmp_path):
    (tmp_path / "new" / "site").mkdir(parents=True)
    (tmp_path / "new" / "site" / "certs.sh").write_text("mine")
    assert cli("import", source, "--out", "new").exit_code == 1
    assert Cluster("new").files() == {"site/certs.sh": b"mine"}


def test_a_failure_leaves_no_script_behind(cli, source, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "README.md").write_text("mine")
    assert cli("import", source, "--out", "new").exit_code == 1
    assert Cluster("new").files() == {"README.md": b"mine"}


def test_a_blueprint_without_a_known_accelerator_is_refused(cli, source):
    source.write_text(SLURM.replace("a3-ultragpu-8g", "c2-standard-60"))
    result = cli("import", source)
    assert result.exit_code == 1
    assert "c2-standard-60" in result.stderr
    assert "[cannot-import]" in result.stderr


def test_reuse_joins_the_old_vpc_and_mounts_the_old_storage(cli, source):
    new, spec, _ = imported(cli, source, "--reuse")
    assert spec["network"]["existing"] == {
        "vpc": "lab-net",
        "subnet": "lab-sub",
        "range": "10.8.0.0/20",
    }
    assert spec["network"]["avoid"] == ["10.0.0.0/29"]
    assert {"home_server", "results_bucket"} <= set(new.blanks)
    assert new.settings("home_storage")["server_ip"] == "$(vars.home_server)"
    assert {store.kind for store in new.built.storage} == {"existing storage"}


def test_reuse_says_how_to_retire_the_old_cluster_without_its_data(cli, source):
    said = cli("import", source, "--reuse").stdout
    commands = [line.strip() for line in said.splitlines() if "OLD_DEPLOYMENT_FOLDER" in line]
    retired = ("boot", "gpu_nodeset", "prep_nodeset", "long", "short", "ctl")
    assert commands == [
        "terraform -chdir=OLD_DEPLOYMENT_FOLDER/machines destroy "
        + " ".join(f"-target=module.{name}" for name in retired),
        "terraform -chdir=OLD_DEPLOYMENT_FOLDER/base destroy -target=module.bake",
    ]
    assert "still own mine, net, nfs and results" in said
    assert "deletes: /opt/apps, the accounting and the job queue on controller ctl" in said


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("guest_accelerator", [{"type": "nvidia-tesla-p100", "count": 2}]),
        ("node_conf", {"Weight": 5}),
        ("bandwidth_tier", "tier_1_enabled"),
        ("zone", "us-central1-f"),
        ("advanced_machine_features", {"threads_per_core": 2, "visible_core_count": 2}),
    ],
)
def test_a_choice_that_the_preset_does_not_make_is_kept(cli, source, setting, expected):
    machine = "n2-standard-32" if setting == "bandwidth_tier" else "n1-standard-8"
    source.write_text(
        SLURM.replace("n2-standard-8", f"{machine}, {setting}: {json.dumps(expected)}")
    )
    new, _, fates = imported(cli, source)
    assert new.settings("prep_nodes")[setting] == expected
    assert fates["prep_nodeset", setting]["fate"] == "override"


def test_a_stricter_export_is_not_loosened_in_silence(cli, source):
    strict = "nfs_export_options: [{ip_ranges: [10.8.0.0/20], access_mode: READ_ONLY}]"
    source.write_text(SLURM.replace("size_gb: 3000", f"size_gb: 3000, {strict}"))
    assert imported(cli, source)[2]["nfs", "nfs_export_options"]["fate"] == "dropped"


def test_a_script_that_terraform_reads_from_a_file(cli, source):
    source.write_text(SLURM.replace("rm -rf /tmp/job", """'$(file(ghpc_stage("certs.sh")))'"""))
    new, spec, _ = imported(cli, source)
    assert [each["when"] for each in spec["scripts"].values()].count("epilog") == 1
    assert new.text("site/certs.sh").endswith("$(hostname)\n")


def test_reuse_keeps_mount_options_and_builds_no_second_store(cli, source):
    server = "  - {id: old, source: community/modules/file-system/nfs-server, use: [net]}\n"
    text = SLURM.replace("  - id: results\n", f"{server}  - id: results\n")
    source.write_text(text.replace("random_suffix: true", "mount_options: 'only_dir=a'"))
    new, _, fates = imported(cli, source, "--reuse")
    assert new.settings("results_storage")["mount_options"] == "only_dir=a"
    assert fates["old", None]["fate"] == "dropped"
    assert "old" not in new.modules


VMS = """\
blueprint_name: vms
vars: {project_id: acme-ml, deployment_name: vms, region: us-central1, zone: us-central1-a}
deployment_groups:
- group: all
  modules:
  - {id: net, source: modules/network/pre-existing-vpc, settings: {project_id: acme-host}}
  - {id: gpu-1, source: modules/compute/vm-instance, use: [net],
     settings: {machine_type: g2-standard-8, instance_count: 2, disk_size_gb: 100}}
  - {id: gpu-2, source: modules/compute/vm-instance, use: [net],
     settings: {machine_type: g2-standard-8, instance_count: 3, disk_size_gb: 900}}
"""


@pytest.mark.parametrize(("disk", "pools"), [(900, [(2, 100), (3, 900)]), (100, [(5, 100)])])
def test_only_modules_that_are_alike_become_one_pool(cli, source, disk, pools):
    source.write_text(VMS.replace("900", str(disk)))
    _, spec, _ = imported(cli, source)
    assert [(pool["nodes"], pool["disk_gib"]) for pool in spec["pools"].values()] == pools
    assert spec["network"]["existing"] == {"project": "acme-host", "vpc": "default"}


@pytest.mark.parametrize("preset", blueprintgen.preset_names())
def test_our_own_output_gives_the_same_cluster(cli, tmp_path, preset):
    old = make(tmp_path, preset, {"name": "first"})
    new, spec, fates = imported(cli, old.path, "--name", "again")
    assert new.text("blueprint.yaml").replace("again", "first") == old.text("blueprint.yaml")
    assert "overrides" not in spec
    assert [each for each in fates.values() if each["fate"] == "dropped"] == []


@pytest.mark.parametrize("scenario", sorted(path.name for path in SCENARIOS.glob("*/")))
def test_our_scenarios_keep_their_machines_and_storage(cli, tmp_path, scenario):
    old = generated_scenario(tmp_path, scenario)
    new, _, _ = imported(cli, old.path)

    def size(cluster):
        built = blueprint.read(cluster.path)
        groups = [each for each in built.node_groups if each.role != "system pool"]
        machines = {
            each.machine_type: sum(
                g.max_nodes for g in groups if g.machine_type == each.machine_type
            )
            for each in groups
        }
        return machines, sorted((each.kind, each.mount, each.size_gib) for each in built.storage)

    assert size(new) == size(old)


def test_a_folder_stands_for_its_blueprint_but_not_for_xpks_commands(tmp_path, cli):
    old, out = str(make(tmp_path, "g2-vm").folder), tmp_path / "new"
    assert "Is a directory" in cli("import", old, "--from", "xpk", "--out", str(out)).output
    assert cli("import", old, "--out", str(out)).exit_code == 0
    assert "preset: g2-vm" in Cluster(out).text("cluster.yaml")
