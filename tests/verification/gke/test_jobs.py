"""Jobs on real Kubernetes: ours, those of `gcluster job submit`, and Google's recipes."""

import io
import json
import re
import subprocess
import tarfile

import pytest

from tests.dry_deploy.home import Home
from tests.support import FILLED, make
from tests.targets.gke_edits import live
from tests.verification.gke.control_plane import missing, wait_for
from tests.verification.gke.rehearsal import commands

pytestmark = pytest.mark.rehearsal

GPU_RECIPES = "gpu-recipes", "2e1fd5efbf1af9c08f8ac50b9d7fef2cfa675b68"
TPU_RECIPES = "tpu-recipes", "c8cfe2f689081d36701a101cd73a70965d80926b"
# The last commit with a chart for v6e. The recipes that are left for it call xpk.
V6E_RECIPES = "tpu-recipes", "eb4eb6104d3f01cb383a0b45c1d37f3e5f53235e"
BRIDGE = "training/{}/megatron-bridge-gke/{}/recipe"
A4_RECIPE = BRIDGE.format("a4/llama3-8b", "nemo2602/8gpus-fp8cs-seq8192-gbs128")
# How the manual puts a manifest that names no queue into one.
QUEUED = "kubectl label --local -f - kueue.x-k8s.io/queue-name={} -o json | kubectl apply -f -"
MANY = {
    "gke.lws": True,
    "storage.ckpt.type": "bucket",
    "pools.main": {"nodes": 16, "reservation": "res"},
    "pools.ultra": {"accelerator": "a3-ultra", "nodes": 8, "reservation": "res"},
    "pools.four": {"accelerator": "a4", "capacity": "spot", "nodes": 0, "max_nodes": 2},
    "pools.v6e": {"accelerator": "tpu-v6e", "topology": "8x8", "reservation": "res"},
    "pools.small": {"accelerator": "tpu-v6e", "topology": "4x4", "slices": 2, "reservation": "res"},
    "pools.seven": {"accelerator": "tpu-7x", "topology": "4x4x4", "reservation": "res"},
    "pools.cpu": {"machine_type": "n2-standard-32", "nodes": 2},
}


def export(into, repository, commit, *paths):
    """Files of a local clone. They are never committed here."""
    if absent := missing(sources=repository):
        pytest.skip(f"missing: {absent[0]}")
    command = ["git", f"--git-dir={Home().clone('OWNER', repository)}", "archive", commit, *paths]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(into, filter="data")
    return into / paths[0]


def install_recipe(gke, chart, queue, *flags):
    """With the values that the recipes' own instructions set."""
    values = [f"queue={queue}", "volumes.gcsMounts[0].bucketName=acme", "workload.image=nemo"]
    command = ["helm", "template", "recipe", chart, *(f"--set={each}" for each in values), *flags]
    gke.plane.must("kubectl", "apply", "-f", "-", given=gke.plane.must(*command))


def install_bridge_recipe(gke, folder, path, queue, *values):
    chart = export(folder, *GPU_RECIPES, path)
    logs = ["volumes.gcsMounts[0].mountPath=/job-logs", "workload.envs[0].value=/job-logs/recipe"]
    flags = [f"--values={chart}/values.yaml", f"--set-file=workload_launcher={chart}/launcher.sh"]
    install_recipe(gke, chart, queue, *flags, *(f"--set={each}" for each in (*logs, *values)))


@pytest.fixture(scope="class")
def cluster(live_cluster, tmp_path_factory):
    cluster = make(tmp_path_factory.mktemp("many"), "a3-mega-gke", FILLED | MANY)
    live_cluster.clear()
    live_cluster.deploy(cluster)
    return cluster


class TestManyPools:
    @pytest.fixture
    def gke(self, live_cluster, cluster):
        yield live_cluster
        live_cluster.end_jobs()

    @pytest.mark.parametrize(("pool", "pods"), [("main", 2), ("four", 2), ("small", 8)])
    def test_the_smoke_job(self, gke, cluster, pool, pods):
        gke.plane.apply(cluster.text(f"files/smoke-{pool}.yaml"))
        assert (gke.wait_for_pods(pods), gke.admitted()) == ({pool}, [pool])

    def test_the_bucket_check_takes_the_host_network(self, gke, cluster):
        gke.plane.apply(cluster.text("files/check-buckets.yaml"))
        gke.wait_for_pods(1)
        assert gke.plane.items("pods")[0]["spec"]["hostNetwork"]

    @pytest.mark.parametrize(
        ("pool", "pods"), [("main", 2), ("four", 2), ("small", 8), ("seven", 16), ("cpu", 2)]
    )
    def test_gcluster_job_submit(self, gke, cluster, pool, pods):
        gke.submit(cluster, pool)
        assert (gke.wait_for_pods(pods), gke.admitted()) == ({pool}, [pool])
        pod, [volume] = gke.plane.items("pods")[0], gke.plane.items("pv")
        assert pod["metadata"]["annotations"]["gke-gcsfuse/volumes"] == "true"
        [mounted] = (each["csi"] for each in pod["spec"]["volumes"] if "csi" in each)
        assert mounted["volumeAttributes"]["bucketName"] == volume["spec"]["csi"]["volumeHandle"]

    def test_a_job_preempts_one_of_lower_priority(self, gke, cluster):
        command = commands(cluster, "for the pool `four` with gcluster").strip()
        gke.shell(command.replace("try-four", "usual"))
        gke.wait_for_pods(2)
        gke.shell(f"{command} --priority high")

        def owners():
            pods = gke.plane.items("pods", "default", "--field-selector=status.phase=Running")
            return [pod["metadata"]["labels"]["gcluster.google.com/workload"] for pod in pods]

        wait_for(lambda: owners() == ["try-four"] * 2, explain=lambda: gke.why("default"))

    def test_the_readme_holds_the_queues_for_an_upgrade(self, gke, cluster):
        hold, release = re.split(".*--watch.*", commands(cluster, "Then upgrade each node pool"))
        for script, policy in ((hold, "Hold"), (release, "None")):
            gke.shell(script)
            policies = {each["spec"]["stopPolicy"] for each in gke.plane.items("clusterqueues")}
            assert policies == {policy}

    @pytest.mark.parametrize("host_network", ["true", "false"])
    def test_the_a3_mega_recipe(self, gke, tmp_path, host_network):
        values = "training/a3mega/llama3_70b/nemo-gke/nemo2507/128gpus-bf16/recipe/values.yaml"
        files = {
            "workload_launcher": "src/launchers/nemo-10-launcher.sh",
            "workload_config": "src/frameworks/a3mega/nemo-configs/llama3-70b-fp8.yaml",
        }
        chart = export(
            tmp_path, *GPU_RECIPES, "src/helm-charts/a3mega/jobset", values, *files.values()
        )
        flags = [f"--set-file={name}={tmp_path / path}" for name, path in files.items()]
        flags += [f"--values={tmp_path / values}", f"--set=network.hostNetwork={host_network}"]
        install_recipe(gke, chart, "main", *flags)
        assert (gke.wait_for_pods(16), gke.admitted()) == ({"main"}, ["main"])
        if host_network == "false":
            annotations = gke.plane.items("pods")[0]["metadata"]["annotations"]
            wanted = {
                each["network"] for each in json.loads(annotations["networking.gke.io/interfaces"])
            }
            have = {each["metadata"]["name"] for each in gke.plane.items("networks")}
            assert len(wanted & have) == 8

    def test_the_a3_ultra_recipe(self, gke, tmp_path):
        path = BRIDGE.format("a3ultra/llama3_70b", "nemo2602/64gpus-bf16-seq8192-gbs256")
        install_bridge_recipe(gke, tmp_path, path, "ultra")
        assert (gke.wait_for_pods(8), gke.admitted()) == ({"ultra"}, ["ultra"])

    def test_a_recipe_on_a_pool_that_scales_must_ask_for_no_topology(self, gke, tmp_path):
        install_bridge_recipe(gke, tmp_path, A4_RECIPE, "four", "tasSettings.topologyRequest=null")
        assert (gke.wait_for_pods(1), gke.admitted()) == ({"four"}, ["four"])

    def test_the_tpu_7x_recipe(self, gke, tmp_path):
        path = "training/ironwood/llama3.1-70b/8k-bf16-tpu7x-4x4x4/k8s/k8s_manifest.yaml"
        text = export(tmp_path, *TPU_RECIPES, path).read_text()
        values = {
            "WORKLOAD_NAME": "recipe",
            "WORKLOAD_IMAGE": "maxtext",
            "BASE_OUTPUT_DIR": "gs://a",
        }
        for name, value in values.items():
            text = text.replace(f"${{{name}}}", value)
        gke.plane.apply(text)
        assert (gke.wait_for_pods(16), gke.admitted()) == ({"seven"}, [])  # It names no queue.
        gke.end_jobs()
        gke.shell(QUEUED.format("seven"), given=text)
        assert (gke.wait_for_pods(16), gke.admitted()) == ({"seven"}, ["seven"])

    def test_the_tpu_v6e_recipe(self, gke, tmp_path):
        if absent := missing("lws", "lws"):
            pytest.skip(f"missing: {absent[0]}")
        recipe = export(
            tmp_path, *V6E_RECIPES, "inference/trillium/JetStream-Maxtext/DeepSeek-R1-671B"
        )
        values = [
            "volumes.gcsMounts[0].bucketName=acme",
            "clusterName=test",
            "job.jax_tpu_image.repository=jetstream",
            "job.jax_tpu_image.tag=latest",
            "maxtext_config.load_parameters_path=gs://a",
        ]
        command = ["helm", "template", "recipe", recipe / "serve-model", f"-f={recipe}/values.yaml"]
        text = gke.plane.must(*command, *(f"--set={each}" for each in values))
        gke.shell(QUEUED.format("v6e"), given=text)
        assert (gke.wait_for_pods(17), gke.admitted()) == ({"v6e"}, ["v6e"])


def test_the_a4_recipe(gke, tmp_path):
    gke.deploy(live(tmp_path, "pools", is_stored=False))
    install_bridge_recipe(gke, tmp_path, A4_RECIPE, "main")
    assert (gke.wait_for_pods(1), gke.admitted()) == ({"main"}, ["main"])


def test_a4x_with_one_pool(gke, tmp_path):
    cluster = make(tmp_path, "a4x-gke", FILLED)
    gke.deploy(cluster)
    gke.shell(commands(cluster, "with gcluster").replace("--queue main", ""))
    assert (gke.wait_for_pods(2), gke.admitted()) == ({"main"}, ["main"])
    gke.end_jobs()
    gke.plane.apply(cluster.text("files/smoke-main.yaml"))
    assert (gke.wait_for_pods(2), gke.admitted()) == ({"main"}, ["main"])
    gke.end_jobs()
    path = BRIDGE.format("a4x/llama3_8b", "nemo2511/8gpus-fp8cs-seq8192-gbs128")
    install_bridge_recipe(gke, tmp_path, path, "main")
    assert (gke.wait_for_pods(2), gke.admitted()) == ({"main"}, ["main"])
