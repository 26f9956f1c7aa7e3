"""Cloud Run: a service for each pool, with one GPU an instance and Direct VPC egress."""

import re
import shlex
from collections.abc import Iterator

from blueprintgen import catalog
from blueprintgen.catalog.cloudrun import GpuOffer, offer_of
from blueprintgen.cloud import run
from blueprintgen.cloud.storage import StorageType
from blueprintgen.findings import Finding, refuse_any
from blueprintgen.plan import security
from blueprintgen.plan.model import Site, Workload
from blueprintgen.plan.values import Stage, Step
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.model import MAIN, Pool, Spec
from blueprintgen.spec.storage import client_of

SAMPLE_CONTAINER = "us-docker.pkg.dev/cloudrun/container/hello"
_ROLES = ("logging.logWriter", "monitoring.metricWriter")
# From run/docs/container-contract, and run/docs/configuring's pages on GPUs and VPCs.
_FIRST_QUOTA = 3
_RESERVED_ENV = "PORT|K_SERVICE|K_REVISION|K_CONFIGURATION|X_GOOGLE_.*"
# From run/docs/deploying: Artifact Registry, Docker Hub and GitHub.
_REGISTRIES = r"(.+[.-])?docker\.pkg\.dev|(.+\.)?(gcr\.io|docker\.io|docker\.com)|ghcr\.io"


class ServicePlan(Record):
    pool: Pool
    name: str
    gpu_type: str
    offer: GpuOffer
    cpu: int
    memory_gib: int


class CloudRunPlan(Record):
    services: list[ServicePlan]
    container: str
    uses: list[str]


def plan(site: Site) -> Workload[CloudRunPlan]:
    spec = site.spec
    services = [_service(spec, pool) for pool in spec.pools.values()]
    main, container = services[0], spec.cloudrun.container or SAMPLE_CONTAINER
    refuse_any([*_size_faults(spec, main), *_location_faults(site, services), *_faults(spec)])
    account = security.account(spec, "service", _ROLES, uses_buckets=True)
    uses = [site.networks.host.id, account.id, *(volume.id for volume in site.storage.volumes)]
    return Workload(
        cluster=CloudRunPlan(services, container, uses),
        accounts=(account,),
        first_run=tuple(_first_run(spec, main, container)),
        manual_steps=tuple(_manual_steps(spec, services)),
        shared_vpc_grants=(
            "`roles/compute.networkUser` on the subnet and `roles/compute.networkViewer`, for "
            "`service-PROJECT_NUMBER@serverless-robot-prod.iam.gserviceaccount.com` of the "
            "cluster's project",
        ),
        settled=(
            (("pools", MAIN, "max_nodes"), main.pool.max_nodes),
            (("cloudrun", "container"), container),
            (("cloudrun", "port"), spec.cloudrun.port),
            (("cloudrun", "cpu"), main.cpu),
            (("cloudrun", "memory_gib"), main.memory_gib),
        ),
    )


def _service(spec: Spec, pool: Pool) -> ServicePlan:
    assert pool.machine  # A pool without GPUs has a machine_type, which the schema refuses.
    offer = offer_of(catalog.accelerator(pool.machine.accelerator))
    # No size suits both GPU types, so the spec's size applies only to the preset's GPU.
    sized = pool.machine.accelerator == spec.preset.accelerator.id
    cpu, memory_gib = (spec.cloudrun.cpu, spec.cloudrun.memory_gib) if sized else (None, None)
    cpu = cpu or offer.advised_cpu
    return ServicePlan(
        pool=pool,
        name=spec.name if pool.name == MAIN else f"{spec.name}-{pool.name}",
        gpu_type=pool.machine.device.type,
        offer=offer,
        cpu=cpu,
        memory_gib=memory_gib or max(offer.memory_gib(cpu), default=0),
    )


def _size_faults(spec: Spec, service: ServicePlan) -> Iterator[Finding]:
    source, offer, cpu = spec.source / "cloudrun", service.offer, service.cpu
    if cpu not in offer.cpus:
        message = f"an instance with an {service.gpu_type} cannot have {cpu} vCPUs"
        yield (source / "cpu").error(message, f"Use {_span(offer.cpus)}.")
    elif service.memory_gib not in (legal := offer.memory_gib(cpu)):
        message = f"an {service.gpu_type} with {cpu} vCPUs cannot have {service.memory_gib} GiB"
        enough = [each for each in offer.cpus if service.memory_gib in offer.memory_gib(each)]
        remedy = f"Use {_span(legal)}" + (f", or set cpu to {enough[0]}." if enough else ".")
        yield (source / "memory_gib").error(message, remedy)


def _span(numbers: range) -> str:
    if numbers.step == 1 and len(numbers) > 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return listed(numbers)


def _location_faults(site: Site, services: list[ServicePlan]) -> Iterator[Finding]:
    spec, subnet = site.spec, site.networks.host.subnets[0].range
    for service in services:
        if spec.region not in (*service.offer.regions, *service.offer.by_invitation):
            message = f"Cloud Run has no {service.gpu_type} in {spec.region}"
            remedy = f"Use a zone of {listed(service.offer.regions)}."
            yield (spec.source / "zone").error(message, remedy)
    network = spec.source / "network"
    if spec.network.existing:
        source = network / "existing" / "range"
    elif "host" in spec.network.pins:
        source = network / "ranges" / "host"
    else:
        source = network / "supernet"
    if not any(map(subnet.subnet_of, run.SPACES)):
        message = f"Cloud Run cannot take addresses from {subnet}"
        yield source.error(message, f"Use a part of {listed(run.SPACES)}.", "address-plan")
    elif subnet.prefixlen > run.SMALLEST_PREFIX:
        message = f"{subnet} is too small for Direct VPC egress"
        yield source.error(message, f"Use a /{run.SMALLEST_PREFIX} or larger.", "address-plan")


def _registry(container: str) -> str:
    """As Docker reads a name: only a first part with a dot or a port is a host."""
    host, slash, _ = container.partition("/")
    return host if slash and re.search(r"[.:]|^localhost$", host) else "docker.io"


def _faults(spec: Spec) -> Iterator[Finding]:
    registry = _registry(spec.cloudrun.container or SAMPLE_CONTAINER)
    if not re.fullmatch(_REGISTRIES, registry):
        remedy = "Copy the image to Artifact Registry, or use a remote repository there."
        message = f"Cloud Run cannot pull from {registry}"
        yield (spec.source / "cloudrun" / "container").error(message, remedy)
    for name in spec.cloudrun.env or ():
        if re.fullmatch(_RESERVED_ENV, name):
            remedy = "Set cloudrun.port instead." if name == "PORT" else "Choose another name."
            message = f"Cloud Run keeps the variable {name} for itself"
            yield (spec.source / "cloudrun" / "env" / name).error(message, remedy)
    for store in spec.storage.values():
        if not (client := store.client).on_cloud_run:
            message = f"Cloud Run has no {client.title} client"
            remedy = f"Use {listed(kind for kind in StorageType if client_of(kind).on_cloud_run)}."
            yield (store.source / "type").error(message, remedy, "spec-unsupported")
    if spec.network.admin_ranges:
        message = "Cloud Run has neither SSH nor a control plane to admit admin_ranges to"
        remedy = "Remove it; `admin_ranges: null` removes an inherited one."
        yield (spec.source / "network" / "admin_ranges").error(message, remedy, "spec-unsupported")


def _first_run(spec: Spec, main: ServicePlan, container: str) -> Iterator[Step]:
    place = [main.name, "--region", spec.region, "--project", spec.project or "PROJECT_ID"]
    services = ["gcloud", "run", "services"]
    text = "Get the service's URL."
    if container == SAMPLE_CONTAINER:
        text += " It runs Google's sample, which leaves the GPU idle: set `cloudrun.container`."
    yield Step(text, (shlex.join([*services, "describe", *place, "--format=value(status.url)"]),))
    yield Step(
        "It is private. Call it from a VM in the project, as an account with `roles/run.invoker`.",
        ('curl --header "Authorization: Bearer $(gcloud auth print-identity-token)" URL',),
    )
    yield Step(
        "To call it from elsewhere, still with that role, update it with `overrides: "
        f"{{{MAIN}_service: {{ingress: INGRESS_TRAFFIC_ALL}}}}`. Then this serves it on localhost:",
        (shlex.join([*services, "proxy", *place]),),
    )


def _manual_steps(spec: Spec, services: list[ServicePlan]) -> Iterator[Step]:
    for gpu_type, offer in {service.gpu_type: service.offer for service in services}.items():
        if spec.region in offer.by_invitation:
            yield Step(
                f"Ask Google for an invitation to `{gpu_type}` in `{spec.region}`.",
                stage=Stage.BEFORE,
            )
        gpus = sum(each.pool.max_nodes for each in services if each.gpu_type == gpu_type)
        if gpus > _FIRST_QUOTA:
            yield Step(
                f"Ask for Cloud Run quota for {gpus} `{gpu_type}` without zonal redundancy in "
                f"`{spec.region}`. A project starts with {_FIRST_QUOTA}.",
                stage=Stage.BEFORE,
            )
    if not spec.network.existing:
        yield Step(
            "Cloud Run keeps its addresses for up to two hours after a service is gone, so a "
            "destroy first fails at the subnet. Run it again then."
        )
