"""What the cluster's README tells its users, and its network team."""

import shlex
from collections.abc import Iterator

from blueprintgen.catalog import Capacity
from blueprintgen.plan.model import Site
from blueprintgen.plan.security import account_name
from blueprintgen.plan.targets.gke import gateway, queues, scheduling, submit
from blueprintgen.plan.targets.gke.acceptance import AcceptanceJob
from blueprintgen.plan.targets.gke.control_plane import has_private_endpoint
from blueprintgen.plan.targets.gke.examples import PathwaysJob, Serving
from blueprintgen.plan.targets.gke.mirror import add_on_images
from blueprintgen.plan.targets.gke.node_pools import built_pools
from blueprintgen.plan.targets.gke.smoke import SHELL_IMAGE, TORCH_IMAGE, BucketJob, SmokeJob
from blueprintgen.plan.values import File, Stage, Step
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec

_SERVICE_AGENT = "`service-PROJECT_NUMBER@container-engine-robot.iam.gserviceaccount.com`"
_POOL_CHART = "oci://registry.k8s.io/gateway-api-inference-extension/charts/inferencepool"
# kube-dns runs a replica for every 256 vCPUs, and only the system pool takes them.
_MOST_VCPUS_FOR_KUBE_DNS = 100 * 256


class Samples(Record):
    """The workloads that are written to files/, for the user to run."""

    smoke: list[SmokeJob]
    buckets: BucketJob | None
    serving: Serving | None
    pathways: PathwaysJob | None
    acceptance: list[AcceptanceJob]

    @property
    def files(self) -> list[File]:
        samples = (*self.smoke, self.buckets, self.serving, self.pathways, *self.acceptance)
        return [each.file for each in samples if each]


def first_run(site: Site, samples: Samples) -> Iterator[Step]:
    spec = site.spec
    connect = _gcloud(spec, "get-credentials")
    if spec.gke.dns_endpoint:
        text = "Connect, from any address. That needs the permission `container.clusters.connect`."
        yield Step(text, (f"{connect} --dns-endpoint",))
    else:
        yield Step("Connect, from an address in `network.admin_ranges`.", (connect,))
    vcpus = sum(p.max_nodes * p.machine.vcpus for p in spec.pools.values() if p.machine)
    if vcpus > _MOST_VCPUS_FOR_KUBE_DNS:
        yield Step(
            "kube-dns grows with the cluster's vCPUs, and would crowd Kueue out of the system "
            'pool. Add `"max": 50` to the `linear` entry of its autoscaler.',
            ("kubectl edit configmap kube-dns-autoscaler --namespace kube-system",),
        )
    for job in samples.smoke:
        yield _smoke_step(spec, job)
    yield from map(_acceptance_step, samples.acceptance)
    if buckets := samples.buckets:
        text = "Check that a pod with `hostNetwork` can use the buckets. It leaves nothing in them."
        yield Step(text, _run(buckets.file, "job", buckets.name, buckets.namespace))
    if spec.gke.teams and site.storage.buckets:
        yield Step(
            "In a team's namespace, a pod with `hostNetwork` reaches a bucket only where it mounts "
            "the bucket's claim. A `gs://` URL does not work there, so give your program the "
            "mount's path. Multislice jobs usually have `hostNetwork`, and so do gcluster's GPU "
            "and TPU jobs."
        )
    if pathways := samples.pathways:
        text = f"Count {pathways.devices} devices through Pathways."
        yield Step(text, _run(pathways.file, "jobset", pathways.name, pathways.namespace))
    if spec.gke.inference_gateway and not gateway.is_by_module(site):
        yield Step(
            "Turn on the Gateway API. The Toolkit can do that only together with a CRD that GKE "
            "now installs itself.",
            (f"{_gcloud(spec, 'update')} \\\n  --gateway-api standard",),
        )
    if samples.serving:
        yield _serving_step(samples.serving)
    if spec.gke.kueue:
        yield _queue_step(site)
        yield from _submit_steps(site, samples.smoke)


def notices(spec: Spec) -> Iterator[str]:
    if spec.toolkit.since("v1.96.0") and built_pools(spec):
        yield (
            "if GKE has upgraded the control plane since your last deploy, deploying this change "
            "also recreates the nodes, which ends their jobs. Before you approve Terraform's plan, "
            "look in it for a change to a node pool's `version`."
        )


def manual_steps(site: Site, samples: Samples) -> Iterator[Step]:
    spec = site.spec
    if spec.gke.registry:
        yield _mirror_step(spec, _workload_images(spec, samples))
    yield from _team_steps(spec)
    yield from _upgrade_steps(spec)
    yield _new_address_step(spec)
    if has_private_endpoint(spec):
        yield Step(
            "The admin ranges are all private, so the control plane has no public endpoint. "
            "Deploy from a machine in them that has a route to the cluster's VPC.",
            stage=Stage.GRANTS,
        )
    if spec.gke.dranet:
        yield Step(
            f"Grant `roles/compute.networkAdmin` to {_SERVICE_AGENT}, so that GKE can build the "
            "accelerators' networks. It chooses their ranges, which are not in the table "
            "of addresses.",
            stage=Stage.BEFORE,
        )
    for pool in spec.pools.values():
        if pool.capacity is Capacity.FUTURE_RESERVATION:
            yield Step(
                f"The pool `{pool.name}` has no nodes yet. Deploy once `gcloud compute "
                "reservations list` shows its reservation, which Google makes empty when it "
                "approves a calendar request. When that has begun, set `capacity: reservation` "
                "and update.",
                stage=Stage.BEFORE,
            )
    if scheduling.class_pools(site):
        yield Step(
            "A new cluster can take up to an hour to learn what a ComputeClass is. If the first "
            "deploy finds no such kind, wait until this succeeds, and then update.",
            ("kubectl get crd computeclasses.cloud.google.com",),
        )


def shared_vpc_grants(site: Site) -> Iterator[str]:
    networks = site.networks
    yield (
        f"`roles/compute.networkUser` on the subnet, for {_SERVICE_AGENT} and "
        "`PROJECT_NUMBER@cloudservices.gserviceaccount.com`, with the cluster's project's number"
    )
    yield (
        "`roles/container.hostServiceAgentUser`, for the first of those two; "
        "the host project needs the Kubernetes Engine API turned on"
    )
    names = [vpc.name for vpc in networks.extra] + [vpc.name for vpc in networks.rdma.values()]
    if names:
        built = listed((f"`{name}`" for name in names), "and")
        yield (
            "`roles/compute.networkAdmin` and `roles/compute.securityAdmin`, for whoever deploys, "
            "and `roles/compute.networkUser` on the whole project, for those two accounts: GKE "
            f"wants all of a node's NICs in the host project, so the blueprint builds {built} there"
        )


def _place(spec: Spec) -> str:
    return shlex.join(["--location", spec.region, "--project", spec.project or "PROJECT_ID"])


def _gcloud(spec: Spec, verb: str) -> str:
    return f"{shlex.join(['gcloud', 'container', 'clusters', verb, spec.name])} {_place(spec)}"


def _queue_step(site: Site) -> Step:
    spec = site.spec
    names = dict.fromkeys(f"`{scheduling.queue_of(spec, pool)}`" for pool in spec.pools.values())
    text = (
        "Start your own jobs from a smoke job's file. Their label "
        f"`kueue.x-k8s.io/queue-name` picks the queue: {listed(names)}."
    )
    if spec.gke.teams:
        text += " Each team has those queues in its own namespace."
    scaling = [
        f"`{pool.name}`"
        for pool in spec.pools.values()
        if pool.nics.gpu and not queues.is_placed_by_topology(spec, pool)
    ]
    if scaling:
        text += (
            f" A job for {listed(scaling)} is never admitted if it asks for a topology, so give "
            "Google's Helm charts `--set tasSettings.topologyRequest=null`."
        )
    classes = listed(f"`{name}`" for name in queues.PRIORITIES)
    text += f" A job's `priorityClassName`, or gcluster's `--priority`, is one of {classes}."
    if default := queues.default_priority(site):
        text += f" The default is `{default}`."
    if queues.preempts(site):
        text += " A job that does not fit preempts those of lower priority in its queue."
    return Step(text)


def _submit_steps(site: Site, jobs: list[SmokeJob]) -> Iterator[Step]:
    spec, smoke = site.spec, {job.pool.name: job for job in jobs}
    pools = [pool for pool in spec.pools.values() if submit.can_submit(spec, pool)]
    if pools and spec.gke.teams:
        yield Step(
            "`gcluster job submit` knows only the namespace `default`. For a team, it writes the "
            "job to a file, which a member applies. Writing it needs `roles/compute.viewer`, and "
            "`roles/container.viewer` because gcluster lists the jobs of every namespace."
        )
    for pool in pools:
        job = smoke.get(pool.name)
        text = f"Submit a job for the pool `{pool.name}` with gcluster."
        if job and job.slices > 1:
            text += " `--num-slices` is the number of slices that the job spans (Multislice)."
        yield Step(text, submit.commands(site, pool, job))


def _upgrade_steps(spec: Spec) -> Iterator[Step]:
    upgrade, place = _gcloud(spec, "upgrade"), _place(spec)
    text = "GKE patches the control plane by itself."
    if spec.toolkit.since("v1.96.0"):
        text += (
            " Your next deploy then recreates the nodes at that version, which ends their jobs, so "
            "look in Terraform's plan for a change to a node pool's `version`."
        )
    yield Step(
        f"{text} To take a fix at once, or the next minor version, upgrade the control plane. "
        "Jobs keep running. `gke.version` applies only to a new cluster.",
        (
            f"gcloud container get-server-config {place} \\\n  --format 'yaml(channels)'",
            f"{upgrade} \\\n  --master --cluster-version VERSION",
        ),
        Stage.UPDATE,
    )
    pools = f"gcloud container node-pools list --cluster {spec.name} {place}"
    commands = [
        f"for pool in $({pools} \\\n  --format 'value(name)'); do\n"
        f'  {upgrade} --node-pool "$pool"\ndone'
    ]
    text = (
        "Then upgrade each node pool, `system` too. That recreates its nodes, with their kernel "
        "and driver, and ends the jobs on them."
    )
    if spec.gke.kueue:
        patch = "kubectl get clusterqueues --output name |\n  xargs kubectl patch --type merge"
        hold, release = (
            f"""{patch} --patch '{{"spec": {{"stopPolicy": "{policy}"}}}}'"""
            for policy in ("Hold", "None")
        )
        watch = "kubectl get workloads --all-namespaces --watch  # until none is admitted"
        commands = [hold, watch, *commands, release]
        text += " So hold the queues first, and wait until the admitted jobs have finished."
    yield Step(text, tuple(commands), Stage.UPDATE)


def _new_address_step(spec: Spec) -> Step:
    text = (
        "If your address has changed, Terraform cannot reach the cluster, even to admit the new "
        "one. Run this with the new range and every range that you want to keep. Then put the same "
        "ranges in `network.admin_ranges`, and update."
    )
    if spec.gke.dns_endpoint:
        text = f"The Toolkit does not use the DNS endpoint, so deploy from an admin range. {text}"
    flags = "--enable-master-authorized-networks --master-authorized-networks RANGE,RANGE"
    return Step(text, (f"{_gcloud(spec, 'update')} \\\n  {flags}",), Stage.RECOVERY)


def _smoke_step(spec: Spec, job: SmokeJob) -> Step:
    test = f"Count {job.devices} devices with JAX" if job.pool.slices else "Run NCCL's all-reduce"
    text = f"{test} on the pool `{job.pool.name}`."
    if spec.network.without_nat and job.image == TORCH_IMAGE:
        text += " The nodes can pull its image only from a mirror: set `gke.registry`."
    return Step(
        text, _run(job.file, "jobset" if job.slices > 1 else "job", job.name, job.namespace)
    )


def _acceptance_step(test: AcceptanceJob) -> Step:
    job = test.job
    first = f"app={job.name},batch.kubernetes.io/job-completion-index=0"
    logs = f"--selector {first} \\\n  --container report --tail -1"
    return Step(
        f"Run the acceptance test on {job.nodes} nodes of the pool `{job.pool.name}`. It names "
        "each node and rail that is faulty or slow, and then fails. Its last line is JSON.",
        _run(test.file, "job", job.name, job.namespace, logs),
    )


def _run(file: File, kind: str, name: str, namespace: str, logs: str = "") -> tuple[str, ...]:
    """`kubectl wait` takes one condition, and would wait until its timeout after a failure."""
    path, place = f"THIS_FOLDER/{file.path}", f"--namespace {namespace}"
    conditions = """--output jsonpath='{.status.conditions[?(@.status=="True")].type}'"""
    return (
        f"kubectl apply --filename {path}",
        f"until kubectl get {kind}/{name} {place} \\\n  {conditions} |\n"
        "  grep -E 'Complete|Failed'; do sleep 10; done",
        f"kubectl logs {place} {logs or f'--selector app={name} --container test --tail 40'}",
        f"kubectl delete --filename {path}",
    )


def _serving_step(serving: Serving) -> Step:
    place = f"--namespace {serving.namespace}"
    return Step(
        "Serve a small open model behind Inference Gateway. The model comes from Hugging Face, and "
        "the endpoint picker from registry.k8s.io, so both need NAT or copies of your own. "
        "The last command gives the internal address.",
        (
            f"kubectl apply --filename THIS_FOLDER/{serving.file.path}",
            f"helm install model {_POOL_CHART} --version {gateway.EXTENSION_VERSION} \\\n"
            f"  {place} "
            "--set provider.name=gke --set inferencePool.modelServers.matchLabels.app=model",
            f"kubectl get gateway/model {place} --output jsonpath='{{.status.addresses[0].value}}'",
        ),
    )


def _workload_images(spec: Spec, samples: Samples) -> list[str]:
    jobs, acceptance = samples.smoke, samples.acceptance
    images = [image for job in jobs for image in (job.image, job.receiver_image) if image]
    images += [image for each in acceptance for image in (each.python, each.dcgm) if image]
    if samples.buckets or not all(pool.machine for pool in spec.pools.values()):
        images.append(SHELL_IMAGE)
    if samples.serving:
        images.append(samples.serving.image)
    if pathways := samples.pathways:
        images += [pathways.server_image, pathways.proxy_image, pathways.client_image]
    return images


def _mirror_step(spec: Spec, mirrored: list[str]) -> Step:
    prefix = f"{spec.gke.registry}/"
    images = dict.fromkeys(
        [*add_on_images(spec), *(each.removeprefix(prefix) for each in mirrored)]
    )
    return Step(
        "Copy these images to the mirror, and let the account "
        f"`{account_name(spec, 'node')}` read it. "
        "Charts and manifests are still fetched by the machine that deploys.",
        tuple(f"gcrane cp {image} \\\n  {prefix}{image.partition('@')[0]}" for image in images),
        Stage.BEFORE,
    )


def _team_steps(spec: Spec) -> Iterator[Step]:
    members = dict.fromkeys(member for team in spec.gke.teams for member in team.members)
    if members:
        grant = (
            f"gcloud projects add-iam-policy-binding {shlex.quote(spec.project or 'PROJECT_ID')}"
        )
        role = "--role roles/container.clusterViewer --condition None"
        yield Step(
            "Give the teams' members `roles/container.clusterViewer`, which they need to connect. "
            "Give them no wider role for GKE, as it would apply in every team's namespace.",
            tuple(f"{grant} --member {shlex.quote(each)} \\\n  {role}" for each in members),
            Stage.AFTER,
        )
    if any(member.startswith("group:") for member in members):
        group = spec.gke.security_group or "gke-security-groups@DOMAIN"
        yield Step(
            f"Make the teams' groups members of `{group}`, because GKE recognises only the groups "
            "that are in it. Each of these groups must let its own members see who is in it.",
            stage=Stage.BEFORE,
        )
