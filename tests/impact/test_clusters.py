"""Changes to the spec of a generated cluster, as a pull request would bring them."""

import shutil

import pytest

from blueprintgen import blueprint
from blueprintgen.impact import Impact, compare
from tests.support import FILLED, make


def cluster(folder, preset, settings):
    return make(folder, preset, FILLED | {"name": "c"} | settings)


def changes_of(folder, preset, before, after):
    old = cluster(folder / "old", preset, before)
    new = cluster(folder / "new", preset, before | after)
    return compare(old.built, new.built)


def impacts(changes):
    """The worst for each module."""
    return {change.module: change.impact for change in reversed(changes)}


@pytest.mark.parametrize(
    ("preset", "before", "after"),
    [
        *((f"a4-{target}", 64, 512) for target in ("slurm", "gke", "vm", "mig")),
        *((f"a4x-{target}", 18, 504) for target in ("slurm", "gke", "vm", "mig")),
        ("a3-mega-gke", 64, 512),
    ],
)
def test_growth_is_at_worst_a_restart(tmp_path, preset, before, after):
    live = cluster(tmp_path, preset, {"pools.main.nodes": before, "network.room_for": 512})
    shutil.copytree(live.folder, tmp_path / "base")
    old = blueprint.read(tmp_path / "base/blueprint.yaml")
    live.edit(f"nodes: {before}", f"nodes: {after}").generate()
    new = blueprint.read(live.path)
    assert compare(old, new)[0].impact in (Impact.IN_PLACE, Impact.RESTART)
    assert compare(new, old)[0].impact is Impact.REPLACE


def test_a_new_filestore_tier_destroys_the_files(tmp_path):
    home = {"type": "filestore", "size_gib": 2560}
    before, after = ({"storage.home": home | {"tier": t}} for t in ("BASIC_SSD", "BASIC_HDD"))
    tier, mount = changes_of(tmp_path, "a4-slurm", before, after)
    assert tier[:5] == ("home_storage", "filestore_tier", "BASIC_SSD", "BASIC_HDD", "destroy")
    assert "deletion protection" in tier.why
    assert (mount.module, mount.cause) == ("controller", "follows home_storage")


def test_a_new_zone(tmp_path):
    found = impacts(changes_of(tmp_path, "a4-slurm", {}, {"zone": "us-central1-a"}))
    assert found == {
        "home_storage": "destroy",
        "controller": "destroy",
        "rdma_net": "replace",
        "main_nodes": "replace",
        "login": "replace",
        "image": "in-place",
        None: "replace",  # Two new clusters never have one state.
    }


@pytest.mark.parametrize("target", ["slurm", "gke", "vm", "mig", "cloudrun"])
def test_a_moved_subnet_replaces_the_machines_but_keeps_the_files(tmp_path, target):
    before, after = ({"network.ranges.host": f"10.{n}.0.0/20"} for n in (100, 101))
    changes = changes_of(tmp_path, f"g2-{target}", before, after)
    built = blueprint.read(tmp_path / "old/out/blueprint.yaml")
    members = {each.module.id for each in (*built.node_groups, *built.cloud_run_services)}
    assert members
    lost = {change.module for change in changes if change.impact is Impact.DESTROY}
    assert lost == ({"gke_cluster"} if target == "gke" else set())
    assert {impacts(changes)[name] for name in {*members, "host_net"} - lost} == {"replace"}


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ({"image": {"source_image": "other"}}, {"image": "rebuild-image"}),
        ({"controller": {"enable_slurm_auth": False}}, {"controller": "replace"}),
        ({"controller": {"disk_size_gb": 200}}, {"controller": "replace", "login": "replace"}),
        ({"main_nodes": {"disk_size_gb": 200}}, {"main_nodes": "restart"}),
    ],
)
def test_one_slurm_setting(tmp_path, override, expected):
    assert impacts(changes_of(tmp_path, "a4-slurm", {}, {"overrides": override})) == expected


@pytest.mark.parametrize(
    ("preset", "before", "after", "lost"),
    [
        ("g2-gke", {}, {"gke.max_pods_per_node": 24}, {"gke_cluster"}),
        ("g2-slurm", {"storage.home": None}, {"labels.team": "x"}, {"controller"}),
        ("g2-slurm", {}, {"labels.team": "x"}, set()),
        (
            "g2-vm",
            {"storage.fast": {"type": "lustre"}, "storage.data": {"type": "bucket"}},
            {"network.ranges.private-services": "10.200.0.0/20"},
            {"fast_storage"},
        ),
    ],
)
def test_a_loss_names_the_module_that_holds_the_data(tmp_path, preset, before, after, lost):
    changes = changes_of(tmp_path, preset, before, after)
    assert {change.module for change in changes if change.impact is Impact.DESTROY} == lost


@pytest.mark.parametrize("target", ["slurm", "gke", "vm", "mig", "cloudrun"])
def test_filling_in_the_blanks_replaces_nothing(tmp_path, target):
    live = make(tmp_path, f"g2-{target}", {"storage.data": {"type": "filestore"}})
    assert compare(blueprint.read(live.path), live.built)[0].impact is Impact.UNKNOWN


@pytest.mark.parametrize("target", ["slurm", "vm", "mig", "cloudrun"])
def test_a_moved_mount_point_reaches_the_machines(tmp_path, target):
    before, after = ({"storage.data": {"type": "filestore", "mount": m}} for m in ("/a", "/b"))
    assert changes_of(tmp_path, f"g2-{target}", before, after)[0].impact is Impact.RESTART


@pytest.mark.parametrize(
    ("target", "file", "expected"),
    [
        ("mig", "mig/template.tf", "restart"),
        ("cloudrun", "cloud-run/main.tf", "restart"),
        ("vm", "bucket-access/main.tf", "in-place"),
    ],
)
def test_our_own_modules_are_never_unknown(tmp_path, target, file, expected):
    """Also when their files are not at hand, as for a blueprint that is not yet written."""
    text = cluster(tmp_path, f"g2-{target}", {"storage.data": {"type": "bucket"}}).path.read_bytes()
    old, new = (blueprint.parse(text, "b.yaml", variables={"more": value}) for value in "12")
    assert compare(old, new, []) == []
    assert {change.impact for change in compare(old, new, [f"terraform/{file}"])} == {expected}


def test_a_script_counts_for_where_it_runs(tmp_path):
    old, new = (cluster(tmp_path / side, "a4-slurm", {}) for side in ("old", "new"))
    assert compare(old.built, new.built) == []
    (new.folder / "files/components/cuda.sh").write_text("other")
    changes = compare(old.built, new.built)
    assert impacts(changes) == {"image_script": "rebuild-image", "main_startup": "restart"}
    assert changes == compare(old.built, old.built, ["README.md", "files/components/cuda.sh"])
    assert compare(old.built, new.built, changed_files=[]) == []


@pytest.mark.parametrize(
    ("preset", "before", "key"),
    [
        ("g2-vm", {"storage.fs.type": "filestore"}, "storage.fs.deletion_protection"),
        ("g2-vm", {"storage.fs.type": "lustre"}, "storage.fs.deletion_protection"),
        ("g2-gke", {}, "security.deletion_protection"),
        ("g2-cloudrun", {"security.deletion_protection": True}, "security.deletion_protection"),
        ("g2-slurm", {"slurm.accounting": "cloud-sql"}, "overrides.accounting.deletion_protection"),
    ],
)
def test_lifting_a_protection_has_a_reason_of_its_own(tmp_path, preset, before, key):
    on = cluster(tmp_path / "on", preset, before).built
    off = cluster(tmp_path / "off", preset, before | {key: False}).built
    for old, new, word in ((on, off, "off"), (off, on, "on")):
        [(impact, why)] = {(change.impact, change.why) for change in compare(old, new)}
        assert impact is Impact.IN_PLACE
        assert why.startswith(f"Deletion protection is turned {word}")


def test_ending_or_shortening_backups_has_a_reason_of_its_own(tmp_path):
    long, short, none = (
        cluster(tmp_path / str(index), "g2-vm", {"storage.fs": {"type": "filestore"} | days}).built
        for index, days in enumerate(({"backups": 14}, {"backups": 3}, {}))
    )
    assert [change.why for change in compare(long, short)] == ["Backups are kept for fewer days."]
    [change] = compare(long, none)
    assert (change.impact, change.why.startswith("No more backups")) == (Impact.IN_PLACE, True)


def test_nothing_says_that_a_reshaped_slice_stays(tmp_path):
    before, after = ({"pools.main.topology": each} for each in ("4x4", "4x8"))
    changes = changes_of(tmp_path, "tpu-v6e-gke", before, after)
    shape, size = (change for change in changes if change.module == "main_pool_0")
    assert (shape.impact, size.setting) == (Impact.REPLACE, "static_node_count")
    assert "gcloud container node-pools delete" in shape.why
    assert size.why.startswith("Another change deletes the resource")


def test_a_new_image_name_may_be_that_of_an_earlier_build(tmp_path):
    changes = changes_of(tmp_path, "a4-slurm", {}, {"storage.fs.type": "lustre"})
    [why] = (change.why for change in changes if change.setting == "image_name")
    assert all(remedy in why for remedy in ("--skip", "image.revision"))
