"""What `generate` refuses to lose."""

import json
import shlex
import shutil

import pytest

from tests.support import FILLED, make, refused, write

BASE = {
    "version": 1,
    "preset": "a4-slurm",
    "name": "train",
    **FILLED,
    "storage": {"big": {"type": "filestore", "tier": "ZONAL", "size_gib": 2048}},
}


def changed(tmp_path, change, base=BASE):
    write(tmp_path, json.dumps(base)).generate()
    return write(tmp_path, json.dumps(base | change))


def storage(**stores):
    return {"storage": BASE["storage"] | stores}


@pytest.mark.parametrize(
    ("change", "name", "loss"),
    [
        ({"state_bucket": None}, "state_bucket", "lose the live cluster's state"),
        (storage(home={"tier": "HIGH_SCALE_SSD"}), "home", "destroyed with its data"),
        (storage(home={"type": "bucket"}), "home", "home_storage would be destroyed"),
        (storage(big=None), "big", "(removed)"),
        (
            storage(big={"type": "filestore", "tier": "ZONAL", "size_gib": 10240}),
            "big",
            "2048 -> 10240",
        ),
        ({"network": {"ranges": {"host": "10.9.0.0/20"}}}, "host", "must move to 10.9.0.0/20"),
        ({"network": {"avoid": ["10.0.17.0/24"]}}, "rdma", "overlaps network.avoid"),
        ({"image": {"project": "acme-ml", "family": "own"}}, "image", "--only image-env,image"),
    ],
)
def test_a_replacement_needs_its_own_consent(tmp_path, change, name, loss):
    cluster = changed(tmp_path, change)
    before = cluster.files()
    [finding] = refused(cluster.generate, replace=["something-else"])
    assert finding.rule == "would-replace"
    assert loss in str(finding)
    assert finding.remedy.count(f"--replace {name}") == 1
    assert cluster.files() == before
    assert cluster.generate(replace=[name]).changed
    assert cluster.generate().changed == ()


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ({"name": "other"}, ["name", "big", "home"]),
        ({"project": "acme-other"}, ["project", "big", "home"]),
        ({"zone": "us-central1-c"}, ["zone", "big", "home"]),
        ({"network": {"existing": {"vpc": "default"}}}, ["network", "big", "home"]),
    ],
)
def test_a_move_needs_a_name_for_each_file_system(tmp_path, cli, change, names):
    base = BASE | {"preset": "g2-vm"} | storage(home={"type": "filestore"})
    cluster = changed(tmp_path / "my cluster", change, base)
    assert len(refused(cluster.generate, replace=names[:1])) == 2
    command = shlex.split(refused(cluster.generate)[-1].remedy.rpartition("blueprintgen ")[2])
    assert (command[:2], sorted(command[3::2])) == (
        ["generate", str(cluster.folder)],
        sorted(names),
    )
    assert cli(*command).exit_code == 0


@pytest.mark.parametrize(
    "change",
    [
        {"pools": {"main": {"nodes": 256}}},
        {"pools": {"main": {"nodes": 400}}},
        {"network": {"room_for": 2}},
        {"network": {"room_for": 256}, "pools": {"main": {"nodes": 300}}},
        {"labels": {"team": "research"}},
        storage(home={"size_gib": 4096}),
        storage(big={"type": "filestore", "tier": "ZONAL", "size_gib": 1024}),
        storage(more={"type": "lustre"}),
    ],
)
def test_a_harmless_change_keeps_every_range(tmp_path, change):
    cluster = changed(tmp_path, change)
    before = cluster.lock["ranges"]
    assert cluster.generate().changed
    assert before.items() <= cluster.lock["ranges"].items()


def test_a_basic_filestore_cannot_shrink(tmp_path):
    cluster = changed(tmp_path, storage(), BASE | storage(home={"size_gib": 4096}))
    assert (
        "4096 -> 2560). This kind of file system cannot shrink"
        in refused(cluster.generate)[0].message
    )


def test_outgrowing_the_ranges_names_each_one(tmp_path):
    cluster = changed(tmp_path, {"pools": {"main": {"nodes": 600}}})
    remedies = " ".join(finding.remedy for finding in refused(cluster.generate))
    assert all(f"--replace {name}." in remedies for name in ("host", "host-2", "rdma"))
    before = cluster.lock["ranges"]
    cluster.generate(replace=["all"])
    assert cluster.lock["ranges"]["filestore-home"] == before["filestore-home"]


def test_filling_in_a_blank_replaces_nothing_but_warns_of_local_state(tmp_path):
    blank = {"version": 1, "preset": "g2-slurm"}
    assert changed(tmp_path / "blank", FILLED, blank).generate().warnings == ()
    cluster = changed(tmp_path / "local", FILLED, blank | {"state_bucket": False})
    [warning] = cluster.generate().warnings
    assert "-migrate-state" in warning.remedy
    assert cluster.generate().warnings == ()


def test_shrinking_keeps_the_nat_addresses_until_they_are_given_up(tmp_path):
    cluster = make(tmp_path, "g2-gke", {"pools.main.nodes": 200})
    cluster.edit("nodes: 200", "nodes: 2").generate(replace=["all"])
    assert cluster.settings("host_net")["ips_per_nat"] == cluster.lock["nat_addresses"] == 4
    assert "--replace nat_addresses" in cluster.text("blueprint.yaml")
    [*_, idle] = cluster.generate(replace=["nat-addresses"]).warnings
    assert (idle.rule, idle.remedy) == ("would-replace", "Did you mean nat_addresses?")
    assert "would-replace" not in str(cluster.generate(replace=["nat_addresses"]).warnings)
    assert cluster.settings("host_net")["ips_per_nat"] == cluster.lock["nat_addresses"] == 1
    assert cluster.generate(check=True).changed == ()


def test_the_lock_holds_the_nat_addresses_of_an_override_too(tmp_path):
    cluster = make(tmp_path, "g2-vm", {"overrides": {"host_net": {"ips_per_nat": 4}}})
    assert cluster.generate(check=True).changed == ()
    cluster.edit("ips_per_nat: 4", "mtu: 8896").generate()
    assert cluster.settings("host_net")["ips_per_nat"] == 4


SLURM = {"version": 1, "preset": "g2-slurm", "name": "live", **FILLED}
GKE = SLURM | {"preset": "g2-gke", "network": {"admin_ranges": "203.0.113.0/24"}}
SUBNET = {"subnet_name": "live-host", "subnet_region": "us-central1", "subnet_ip": "10.50.0.0/23"}
OWN_SUBNET = {"host_net": {"subnetworks": [SUBNET | {"subnet_private_access": True}]}}


@pytest.mark.parametrize(
    ("base", "change", "name"),
    [
        (SLURM, {"overrides": {"home_storage": {"filestore_tier": "BASIC_HDD"}}}, "home"),
        (SLURM, {"overrides": {"home_storage": {"name": "other"}}}, "home_storage"),
        (SLURM | {"storage": {"home": None}}, {"labels": {"team": "x"}}, "controller"),
        (GKE, {"gke": {"max_pods_per_node": 24}}, "gke_cluster"),
    ],
)
def test_a_loss_is_refused_however_it_came_about(tmp_path, base, change, name):
    cluster = changed(tmp_path, change, base)
    before = cluster.files()
    for options in ({}, {"check": True}, {"force": True}, {"replace": ["zone", "host"]}):
        assert [each.rule for each in refused(cluster.generate, **options)] == ["would-replace"]
    assert cluster.files() == before
    assert cluster.generate(replace=[name]).changes[0].impact == "destroy"


def test_one_name_never_accepts_two_losses(tmp_path):
    base = SLURM | {"storage": {"image": {"type": "lustre"}}}
    cluster = changed(
        tmp_path, {"storage": {}, "image": {"project": "acme-img", "name": "x"}}, base
    )
    [finding] = refused(cluster.generate, replace=["image"])
    assert "--replace image_storage" in finding.remedy
    assert cluster.generate(replace=["image", "image_storage"]).changed


def test_a_new_zone_does_not_excuse_an_override_that_loses_a_bucket(tmp_path):
    base = SLURM | {"storage": {"data": {"type": "bucket"}}}
    change = {"zone": "us-central1-c", "overrides": {"data_storage": {"name_prefix": "other"}}}
    accepted = ["zone", "home", "controller"]
    [finding] = refused(changed(tmp_path, change, base).generate, replace=accepted)
    assert "--replace data" in finding.remedy


@pytest.mark.parametrize("damage", ["remove", "edit"])
def test_the_lock_guards_storage_when_the_blueprint_cannot(tmp_path, damage):
    cluster = changed(tmp_path, {"storage": {"home": {"tier": "BASIC_HDD"}}}, SLURM)
    cluster.path.write_text(cluster.text("blueprint.yaml").replace("BASIC_SSD", "BASIC_HDD"))
    if damage == "remove":
        cluster.path.unlink()
    [finding] = refused(cluster.generate, force=True, replace="blueprint")
    assert "--replace home" in finding.remedy


def test_the_changes_are_those_of_diff(tmp_path, cli):
    pools = {"main": {"reservation": "r"}}
    base = GKE | {"preset": "a4-gke", "pools": pools, "storage": {"data": {"type": "bucket"}}}
    more = {"more": {"accelerator": "a4", "nodes": 2, "reservation": "r2"}}
    cluster = changed(tmp_path / "new", {"pools": pools | more}, base)
    old = shutil.copytree(cluster.folder, tmp_path / "old")
    changes = cluster.generate().changes
    printed = cli("diff", old / "blueprint.yaml", cluster.path, "--format", "json").stdout
    assert [change._asdict() for change in changes] == json.loads(printed)
    assert {change.impact for change in changes} == {"in-place"}


def test_the_lock_and_the_firewall_follow_a_range_that_an_override_gives(tmp_path):
    cluster = write(tmp_path, json.dumps(SLURM | {"overrides": OWN_SUBNET}))
    cluster.generate()
    assert cluster.lock["ranges"]["host"] == "10.50.0.0/23"
    assert cluster.settings("host_net")["firewall_rules"][0]["ranges"] == ["10.50.0.0/23"]
    assert cluster.generate().changed == ()


def test_an_override_cannot_move_a_live_range_or_take_an_avoided_one(tmp_path):
    [finding] = refused(changed(tmp_path, {"overrides": OWN_SUBNET}, SLURM).generate)
    assert "--replace host" in finding.remedy
    spec = SLURM | {"overrides": OWN_SUBNET, "network": {"avoid": "10.50.0.0/16"}}
    [finding] = refused(write(tmp_path / "new", json.dumps(spec)).generate)
    assert (finding.rule, "network.avoid" in finding.message) == ("address-plan", True)


def test_an_added_subnet_is_locked_for_the_neighbours_and_planned_around(tmp_path):
    extra = SUBNET | {"subnet_name": "more", "subnet_ip": "10.0.0.0/20"}
    cluster = write(
        tmp_path, json.dumps(SLURM | {"overrides": {"host_net": {"subnetworks+": extra}}})
    )
    cluster.generate()
    assert cluster.lock["existing_ranges"] == {"host_net/more": "10.0.0.0/20"}
    assert cluster.lock["ranges"]["host"] == "10.0.16.0/23"
    assert cluster.generate().changed == ()


def test_a_range_that_goes_does_not_accept_the_loss_of_the_gke_cluster(tmp_path):
    base = GKE | {"toolkit": {"version": "v1.95.0"}, "gke": {"inference_gateway": True}}
    cluster = changed(tmp_path, {"toolkit": {"version": "v1.96.0"}, "gke": {}}, base)
    [finding] = refused(cluster.generate, replace="proxy")
    assert "--replace gke_cluster." in finding.remedy
    assert "set security.deletion_protection to false" in finding.remedy


@pytest.mark.parametrize(
    ("base", "change", "name", "step"),
    [
        ({"storage": {"home": None}}, {"storage": {}}, "/home", "rsync -aHAX /home/"),
        (
            {},
            {"storage": {"apps": {"type": "filestore", "mount": "/opt/apps"}}},
            "/opt/apps",
            "rsync",
        ),
        ({}, {"slurm": {"accounting": "cloud-sql"}}, "accounting", "mysqldump"),
    ],
)
def test_data_that_would_be_left_on_the_controller(tmp_path, base, change, name, step):
    cluster = changed(tmp_path, change, SLURM | base)
    [finding] = refused(cluster.generate)
    assert step in finding.message
    assert cluster.generate(replace=name).changed


@pytest.mark.parametrize("names", [["home"], ["all"]])
def test_one_replace_never_covers_two_clusters(tmp_path, cli, names):
    flags = [word for name in names for word in ("--replace", name)]
    tier = {"storage": {"home": {"tier": "BASIC_HDD"}}}
    one, two = (changed(tmp_path / name, tier, SLURM | {"name": name}) for name in ("one", "two"))
    before = one.files(), two.files()
    done = cli("generate", ".", *flags)
    assert (done.exit_code, "would cover one and two" in done.stderr) == (1, True)
    assert (one.files(), two.files()) == before
    write(two.folder, json.dumps(SLURM | {"name": "two"}))
    assert cli("generate", ".", *flags).exit_code == 0
    assert one.settings("home_storage")["filestore_tier"] == "BASIC_HDD"


@pytest.mark.parametrize(
    ("bucket", "change", "is_deleted"),
    [
        ("acme-tfstate", {"name": "copy"}, False),
        ("acme-tfstate", {"project": "acme-other"}, False),
        (False, {"project": "acme-other"}, True),
    ],
)
def test_a_copy_is_not_told_to_unprotect_the_original(tmp_path, bucket, change, is_deleted):
    base = BASE | {"preset": "g2-vm", "state_bucket": bucket}
    findings = refused(changed(tmp_path, change, base).generate)
    [said] = [str(each) for each in findings if "--replace big." in each.remedy]
    assert ("lift its protection" in said) == ("would be destroyed" in said) == is_deleted


def test_a_refusal_names_all_that_goes_with_the_controller(tmp_path):
    base = BASE | {"preset": "g2-slurm", "storage": {"home": None}}
    change = {"overrides": {"controller": {"slurm_cluster_name": "other"}}}
    [finding] = refused(changed(tmp_path, change, base).generate)
    assert all(each in finding.message for each in ("job queue", "/home", "accounting"))
