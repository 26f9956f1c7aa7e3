"""Workloads to start from: a model behind Inference Gateway, and a job under Pathways."""

from blueprintgen.catalog.gke import facts_of
from blueprintgen.catalog.versions import version
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import scheduling
from blueprintgen.plan.targets.gke.mirror import mirrored
from blueprintgen.plan.targets.gke.smoke import JAX_IMAGE, namespace_of
from blueprintgen.plan.values import File
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool

VLLM_IMAGE = version("vllm")
PATHWAYS_IMAGES = (
    f"us-docker.pkg.dev/cloud-tpu-v2-images/pathways/server:{version('pathways')}",
    f"us-docker.pkg.dev/cloud-tpu-v2-images/pathways/proxy_server:{version('pathways')}",
    JAX_IMAGE,
)


class Serving(Record):
    namespace: str
    image: str
    queue: str | None
    selector: dict[str, str]
    tolerations: list[dict[str, str]]

    @property
    def file(self) -> File:
        return File("files/serving.yaml", "gke/serving.yaml.j2", self)


class PathwaysJob(Record):
    name: str
    namespace: str
    queue: str | None
    pool: Pool
    instance_type: str
    devices: int
    selector: dict[str, str]
    tolerations: list[dict[str, str]]
    head_selector: dict[str, str]
    server_image: str
    proxy_image: str
    client_image: str

    @property
    def file(self) -> File:
        return File(f"files/{self.name}.yaml", "gke/smoke/pathways.yaml.j2", self)


def plan_serving(site: Site) -> Serving | None:
    """The example model server, which runs on the first GPU pool."""
    spec = site.spec
    pool = next((each for each in spec.pools.values() if each.machine and not each.slices), None)
    if not (spec.gke.inference_gateway and pool):
        return None
    return Serving(
        namespace=namespace_of(spec),
        image=mirrored(spec, VLLM_IMAGE),
        queue=scheduling.queue_of(spec, pool) if spec.gke.kueue else None,
        selector=scheduling.selector(site, pool),
        tolerations=scheduling.tolerations(site, pool),
    )


def plan_pathways_job(site: Site) -> PathwaysJob | None:
    """The Pathways smoke job, which runs on one slice of the first TPU pool."""
    spec = site.spec
    pool = next((each for each in spec.pools.values() if each.slices), None)
    if not (spec.gke.pathways and pool and pool.machine and pool.slices):
        return None
    selector = scheduling.selector(site, pool) | {
        "cloud.google.com/gke-tpu-accelerator": pool.machine.device.type,
        "cloud.google.com/gke-tpu-topology": pool.slices.topology,
    }
    server, proxy, client = (mirrored(spec, image) for image in PATHWAYS_IMAGES)
    chips = pool.slices.nodes_each * pool.machine.devices
    return PathwaysJob(
        name="smoke-pathways",
        namespace=namespace_of(spec),
        queue=scheduling.queue_of(spec, pool) if spec.gke.kueue else None,
        pool=pool,
        instance_type=f"{facts_of(pool.machine).pathways_type}:{pool.slices.topology}",
        devices=chips * facts_of(pool.machine).jax_devices_per_chip,
        selector=selector,
        tolerations=scheduling.tolerations(site, pool),
        head_selector=scheduling.PATHWAYS_SELECTOR,
        server_image=server,
        proxy_image=proxy,
        client_image=client,
    )
