"""A newer blueprintgen replaces nothing until `--upgrade`."""

import json

import pytest

from blueprintgen.plan import image_choice
from blueprintgen.records import replace
from tests.support import FILLED, make


def image_of(cluster):
    return cluster.settings("main_vms")["instance_image"]


def newer_release(monkeypatch):
    """Builds other images, and boots other public ones."""
    plan_software = image_choice.plan_software

    def newer(*arguments, **options):
        software = plan_software(*arguments, **options)
        public = software.image and replace(software.image, family=None, name="newer")
        return replace(software, image=public)

    monkeypatch.setattr(image_choice, "plan_software", newer)
    monkeypatch.setattr(image_choice, "_fingerprint", lambda _: "0badcafe")


@pytest.mark.parametrize("lock_has_pins", [True, False])
@pytest.mark.parametrize(("storage", "new"), [("bucket", "newer"), ("lustre", "g2-vm-0badcafe")])
def test_an_image_stays_until_the_upgrade(tmp_path, monkeypatch, cli, storage, new, lock_has_pins):
    cluster = make(tmp_path, "g2-vm", FILLED | {"storage.data.type": storage})
    before = image_of(cluster)
    if not lock_has_pins:
        lock = {key: value for key, value in cluster.lock.items() if key != "pins"}
        (cluster.folder / "cluster.lock").write_text(json.dumps(lock))
    newer_release(monkeypatch)
    assert "--upgrade would update" in cli("generate", cluster.spec).stderr
    assert image_of(cluster) == before
    changes = cluster.generate(upgrade=True).changes
    assert image_of(cluster)["name"] == new
    assert ("main_vms", "replace") in [(change.module, change.impact) for change in changes]
    assert "--upgrade" not in cli("generate", cluster.spec).stderr


def test_a_spec_that_needs_another_image_gets_the_newest(tmp_path, monkeypatch):
    cluster = make(tmp_path, "g2-vm", FILLED | {"storage.data.type": "lustre"})
    newer_release(monkeypatch)
    cluster.edit("g2-standard-", "g2-standard-96 #").generate()
    assert image_of(cluster)["name"].endswith("0badcafe")
