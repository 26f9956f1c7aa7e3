"""A job for each pool that tests its accelerators: NCCL's all-reduce, or JAX's device count."""

from blueprintgen.catalog.gke import facts_of
from blueprintgen.catalog.versions import version
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import nics, scheduling
from blueprintgen.plan.targets.gke.claims import VolumeClaim
from blueprintgen.plan.targets.gke.mirror import mirrored
from blueprintgen.plan.targets.gke.node_pools import is_multi_host, parts_of
from blueprintgen.plan.targets.gke.queues import is_placed_by_topology
from blueprintgen.plan.targets.gke.teams import first_team
from blueprintgen.plan.values import File
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec
from blueprintgen.spec.storage import Store

JAX_IMAGE = version("jax")
TORCH_IMAGE = version("pytorch")  # for GPUs without a fabric
SHELL_IMAGE = version("cloud-cli")  # for jobs without accelerators; it needs no NAT
_NODE_POOL = "cloud.google.com/gke-nodepool"


class SmokeJob(Record):
    name: str
    namespace: str
    pool: Pool
    test: str  # its template in templates/gke/smoke/
    image: str
    receiver_image: str | None
    nodes: int  # of one Job
    slices: int  # more than one makes it a JobSet
    devices: int  # that the job must find in all
    resource: str | None
    queue: str | None
    selector: dict[str, str]
    tolerations: list[dict[str, str]]
    annotations: dict[str, str]
    interfaces: dict[str, str]
    claims: dict[str, str]  # name → ResourceClaimTemplate
    device_class: str | None
    host_network: bool
    stores: list[Store]

    @property
    def file(self) -> File:
        return File(f"files/{self.name}.yaml", f"gke/smoke/{self.test}.yaml.j2", self)


class BucketJob(Record):
    """Uses each bucket from a pod with hostNetwork, as most training jobs do."""

    name: str
    namespace: str
    image: str
    stores: list[Store]
    writable: list[str]  # their names

    @property
    def file(self) -> File:
        return File(f"files/{self.name}.yaml", "gke/smoke/buckets.yaml.j2", self)


def plan_smoke_jobs(site: Site, claims: list[VolumeClaim]) -> list[SmokeJob]:
    may_take_host = not _has_first_form_bucket(site, claims)
    pools = (pool for pool in site.spec.pools.values() if pool.machine)
    return [_job(site, pool, may_take_host=may_take_host) for pool in pools]


def plan_bucket_job(site: Site, claims: list[VolumeClaim]) -> BucketJob | None:
    spec, team = site.spec, first_team(site.spec)
    buckets = [volume.store for volume in site.storage.buckets if volume.store in stores_of(spec)]
    if not buckets or _has_first_form_bucket(site, claims):
        return None
    writable = [s.name for s in buckets if (team.may_write(s) if team else not s.read_only)]
    image = mirrored(spec, SHELL_IMAGE)
    return BucketJob("check-buckets", namespace_of(spec), image, buckets, writable)


def _has_first_form_bucket(site: Site, claims: list[VolumeClaim]) -> bool:
    """A pod with hostNetwork cannot mount such a claim."""
    buckets, namespace = {each.store.name for each in site.storage.buckets}, namespace_of(site.spec)
    return any(c.is_first_form and c.name in buckets and c.namespace == namespace for c in claims)


def stores_of(spec: Spec) -> list[Store]:
    """Those that have a claim where the smoke jobs run."""
    team = first_team(spec)
    return [store for store in spec.storage.values() if not team or store.name in team.storage]


def namespace_of(spec: Spec) -> str:
    team = first_team(spec)
    return team.name if team else "default"


def _job(site: Site, pool: Pool, *, may_take_host: bool) -> SmokeJob:
    assert pool.machine
    spec, name, facts = site.spec, f"smoke-{pool.name}", facts_of(pool.machine)
    nodes = pool.slices.nodes_each if pool.slices else min(2, pool.max_nodes)
    slices, device_class = _slices(spec, pool), nics.device_class(spec, pool)
    if facts.fabric:
        test = "gib" if pool.fabric.rdma else str(pool.fabric)
        image = facts.fabric.nccl_image
    elif pool.slices:
        test, image = "jax", JAX_IMAGE
    else:
        test, image = "torch", TORCH_IMAGE
    receiver = facts.fabric and facts.fabric.receiver_image
    claims = {"nics": device_class, "nvlink": facts.dra_driver}
    return SmokeJob(
        name=name,
        namespace=namespace_of(spec),
        pool=pool,
        test=test,
        image=mirrored(spec, image),
        receiver_image=mirrored(spec, receiver) if receiver else None,
        nodes=nodes,
        slices=slices,
        devices=slices * nodes * pool.machine.devices * facts.jax_devices_per_chip,
        resource=scheduling.resource_of(pool),
        queue=scheduling.queue_of(spec, pool) if spec.gke.kueue else None,
        selector=_selector(site, pool, slices),
        tolerations=scheduling.tolerations(site, pool),
        annotations=_annotations(site, pool),
        interfaces=nics.pod_interfaces(site, pool),
        claims={claim: f"{name}-{claim}" for claim, needed in claims.items() if needed},
        device_class=device_class,
        host_network=slices > 1 and may_take_host and not device_class,  # It can claim no NIC.
        stores=stores_of(spec),
    )


def _slices(spec: Spec, pool: Pool) -> int:
    """Two slices test Multislice. A queued request is for one node pool, and so for one slice."""
    able = spec.gke.jobset and is_multi_host(pool) and not scheduling.is_queued(pool)
    return min(2, pool.slices.most) if pool.slices and able else 1


def _selector(site: Site, pool: Pool, slices: int) -> dict[str, str]:
    spec, selector = site.spec, scheduling.selector(site, pool)
    if scheduling.is_auto_provisioned(spec, pool):  # The ComputeClass selects the hardware.
        return selector
    if pool.machine and pool.slices:
        selector["cloud.google.com/gke-tpu-accelerator"] = pool.machine.device.type
        selector["cloud.google.com/gke-tpu-topology"] = pool.slices.topology
    parts = parts_of(spec, pool)
    if slices == 1 and len(pool.zones) == 1 and len(parts) > 1:
        selector[_NODE_POOL] = parts[0].name  # Keep to one slice or NVLink domain.
    return selector


def _annotations(site: Site, pool: Pool) -> dict[str, str]:
    annotations = {"gke-gcsfuse/volumes": "true"} if site.storage.buckets else {}
    if site.spec.gke.kueue and is_placed_by_topology(site.spec, pool):
        level = "cloud.google.com/gce-topology-subblock"
        annotations["kueue.x-k8s.io/podset-preferred-topology"] = level
    return annotations
