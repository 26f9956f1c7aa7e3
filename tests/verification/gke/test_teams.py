"""What the real API server and Kueue let a team's members do."""

import json

import pytest
import yaml

from tests.support import FILLED, make
from tests.verification.gke.control_plane import wait_for
from tests.verification.gke.rehearsal import job, mounting

pytestmark = pytest.mark.rehearsal

SETTINGS = {
    "pools.main": {"nodes": 4, "reservation": "res"},
    "pools.tpu": {"accelerator": "tpu-v6e", "topology": "4x4", "slices": 2, "reservation": "res"},
    "storage": {"ckpt": {"type": "bucket"}, "home": {"type": "filestore"}},
    "gke.security_group": "gke-security-groups@example.com",
    "gke.teams": {
        "research": {"storage": {"ckpt": "write"}, "members": ["group:research@example.com"]},
        "product": {
            "storage": {"ckpt": "read", "home": "write"},
            "members": ["group:product@example.com"],
        },
    },
}
BY_ADDRESS, NO_QUEUE, PRIVILEGED = "not by its address", "only through a queue", "privileged pod"
PLAIN = {"name": "main", "image": "busybox"}
LUSTRE = {"driver": "lustre.csi.storage.gke.io", "volumeAttributes": {"ip": "10.0.0.2"}}


def as_member(team, namespace=None):
    return "-n", namespace or team, "--as=someone", f"--as-group={team}@example.com"


def pod(**spec):
    spec = job("", **spec)["spec"]["template"]["spec"]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}, "spec": spec}


def plain_pod(volume=None, **security):
    volumes = [{"name": "data", **volume}] if volume else []
    return pod(containers=[PLAIN | {"securityContext": security}], volumes=volumes)


def job_set(queue):
    inner = job("set", queue=queue)
    spec = {"replicatedJobs": [{"name": "a", "template": {"spec": inner["spec"]}}]}
    return inner | {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "spec": spec}


@pytest.fixture(scope="module")
def cluster(live_cluster, tmp_path_factory):
    cluster = make(tmp_path_factory.mktemp("teams"), "a4-gke", FILLED | SETTINGS)
    live_cluster.clear()
    live_cluster.deploy(cluster)
    wait_for(lambda: NO_QUEUE in answer(live_cluster, pod()))
    return cluster


@pytest.fixture
def gke(live_cluster, cluster):
    yield live_cluster
    live_cluster.end_jobs()


def answer(gke, objects, *flags):
    """What the API server says against a member's objects."""
    text = objects if isinstance(objects, str) else json.dumps(objects)
    command = "create", "--dry-run=server", "-f", "-", *as_member("research"), *flags
    done = gke.plane.kubectl(*command, given=text)
    return done.stderr if done.returncode else ""


def test_the_ways_round_a_teams_limits_are_refused(gke):
    nfs = {"nfs": {"server": "10.0.0.2", "path": "/nfsshare"}}
    gke.plane.apply(job("a", queue="none"), *as_member("research"))
    [parent] = gke.plane.items("jobs", "research")
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "a", "controller": True}
    adopted = pod()
    adopted["metadata"]["ownerReferences"] = [owner | {"uid": parent["metadata"]["uid"]}]
    for objects, said in (
        (plain_pod(nfs), BY_ADDRESS),
        (plain_pod({"csi": LUSTRE}), BY_ADDRESS),
        (job("b", volumes=[{"name": "data", **nfs}]), BY_ADDRESS),
        (plain_pod(privileged=True), PRIVILEGED),
        (plain_pod(capabilities={"add": ["SYS_ADMIN"]}), PRIVILEGED),
        (plain_pod({"hostPath": {"path": "/var/lib/kubelet"}}), PRIVILEGED),
        (pod(), NO_QUEUE),
        (adopted, NO_QUEUE),
        (job("b", queue=None), NO_QUEUE),
        (job_set(None), NO_QUEUE),
    ):
        assert said in answer(gke, objects), objects
    for allowed in (plain_pod(), job("b"), job_set("main")):
        assert not answer(gke, allowed)


def test_a_controller_is_no_way_round_the_queue(gke):
    template = {"metadata": {"labels": {"app": "a"}}, "spec": pod(restartPolicy="Always")["spec"]}
    spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    server = job("server", queue=None) | {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "spec": spec,
    }
    gke.plane.apply(server, *as_member("research"))
    wait_for(lambda: NO_QUEUE in gke.why("research"))
    assert not gke.plane.items("pods", "research")
    gke.plane.must("kubectl", "delete", "deployment/server", "-n=research")
    gke.plane.apply(server | {"metadata": job("queued")["metadata"]}, *as_member("research"))
    assert gke.wait_for_pods(1, "research") == {"main"}


def test_a_member_cannot_let_a_waiting_job_out_of_its_queue(gke):
    waiting = {"metadata": job("one", queue="none")["metadata"]}
    for objects, path in ((pod(), "/spec/schedulingGates"), (job("one"), "/metadata/labels")):
        gke.plane.apply(objects | waiting, *as_member("research"))
        patch = "--type=json", f"--patch={json.dumps([{'op': 'remove', 'path': path}])}"
        done = gke.plane.kubectl("patch", objects["kind"], "one", *patch, *as_member("research"))
        assert NO_QUEUE in done.stderr


def test_an_administrator_can_trust_a_namespace_with_privileged_pods(gke):
    label = "kubectl", "label", "namespace", "research"
    key = "pod-security.kubernetes.io/enforce"
    assert gke.plane.run(*label, f"{key}=privileged", *as_member("research")).returncode
    gke.plane.must(*label, f"{key}=privileged")
    wait_for(lambda: not answer(gke, plain_pod(privileged=True)))
    gke.plane.must(*label, f"{key}-")


@pytest.mark.parametrize("preset", ["a3-high", "a3-mega", "a4", "a4x", "a4x-max"])
def test_the_fabrics_own_pods_start(gke, tmp_path, preset):
    """Each fabric's smoke job, with its sidecar and its mounts, on this cluster's nodes."""
    other = make(tmp_path, f"{preset}-gke", FILLED | {"gke.teams": {"research": {"share": 1}}})
    objects = list(yaml.safe_load_all(other.text("files/smoke-main.yaml")))
    for each in objects:
        if each["kind"] == "ResourceClaimTemplate":  # The made-up nodes have no NICs to claim.
            each["spec"]["spec"]["devices"] = {}
        elif each["kind"] == "Job":
            each["spec"]["template"]["spec"]["nodeSelector"] = {"blueprintgen-pool": "main"}
    gke.plane.apply(yaml.safe_dump_all(objects), *as_member("research"))
    assert gke.wait_for_pods(2, "research") == {"main"}


@pytest.mark.parametrize(("pool", "pods"), [("main", 2), ("tpu", 8)])
def test_gcluster_job_submit(gke, cluster, pool, pods):
    # What roles/container.viewer gives, as far as gcluster uses it.
    reading = "--verb=get,list", "--resource=jobsets,nodes"
    gke.plane.kubectl("create", "clusterrole", "viewer", *reading)
    gke.plane.kubectl("create", "clusterrolebinding", "viewer", "--clusterrole=viewer", "--group=v")
    gke.submit(cluster, pool, user=gke.member("product@example.com", "v"))
    assert gke.wait_for_pods(pods, "product") == {pool}
    assert gke.admitted("product") == [f"product.{pool}"]
    [first, *_] = gke.plane.items("pods", "product")
    assert first["metadata"]["annotations"]["gke-gcsfuse/volumes"] == "true"
    claims = [each.get("persistentVolumeClaim") for each in first["spec"]["volumes"]]
    assert {each["claimName"] for each in claims if each} == {"ckpt", "home"}


def test_teams_borrow_and_reclaim(gke):
    gke.plane.apply(job("own", 2, **mounting("ckpt")), *as_member("research"))
    gke.wait_for_pods(2, "research")
    gke.plane.apply(job("borrowed", 2), *as_member("research"))
    gke.wait_for_pods(4, "research")
    gke.plane.apply(job("returning", 2), *as_member("product"))
    gke.wait_for_pods(2, "product")
    jobs = gke.plane.items("jobs", "research")
    suspended = {each["metadata"]["name"]: each["spec"]["suspend"] for each in jobs}
    assert suspended == {"own": False, "borrowed": True}


def test_a_team_keeps_to_its_own(gke):
    for verb, kind, namespace in (
        ("create", "jobs", "product"),
        ("get", "persistentvolumeclaims", "product"),
        ("create", "localqueues", "research"),
        ("create", "persistentvolumes", "research"),
    ):
        asked = gke.plane.kubectl("auth", "can-i", verb, kind, *as_member("research", namespace))
        assert asked.stdout.strip() == "no", (verb, kind)

    def claim(namespace):
        [found] = gke.plane.items("pvc", namespace, "--field-selector=metadata.name=home")
        return found

    # A claim of its own on the other team's volume is never bound.
    copy = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "home"}}
    gke.plane.apply(copy | {"spec": claim("product")["spec"]}, *as_member("research"))
    wait_for(lambda: "already bound" in gke.why("research"))
    phases = [claim(team)["status"]["phase"] for team in ("product", "research")]
    assert phases == ["Bound", "Pending"]
