"""A Job for each GPU pool that runs the acceptance test, in pods like those of its smoke job."""

from blueprintgen.catalog.versions import version
from blueprintgen.plan import acceptance
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import scheduling
from blueprintgen.plan.targets.gke.mirror import mirrored
from blueprintgen.plan.targets.gke.smoke import SmokeJob
from blueprintgen.plan.values import File
from blueprintgen.records import Record, replace
from blueprintgen.resources import TEMPLATES


class AcceptanceJob(Record):
    job: SmokeJob
    options: list[str]
    message_size: str
    python: str  # the image
    dcgm: str | None  # the image, if the nodes can pull it and it can diagnose their GPUs

    @property
    def file(self) -> File:
        return File(f"files/{self.job.name}.yaml", "gke/acceptance.yaml.j2", self)

    @property
    def program(self) -> dict[str, str]:
        paths = (TEMPLATES / "node" / file for file in (*acceptance.FILES, acceptance.AGENT))
        return {path.name: path.read_text("utf-8") for path in paths}


def plan_acceptance(site: Site, smoke_jobs: list[SmokeJob]) -> list[AcceptanceJob]:
    return [_job(site, smoke) for smoke in smoke_jobs if not smoke.pool.slices]


def _job(site: Site, smoke: SmokeJob) -> AcceptanceJob:
    spec, pool = site.spec, smoke.pool
    assert pool.machine
    name, nodes = f"acceptance-{pool.name}", pool.nodes or smoke.nodes
    job = replace(
        smoke,
        name=name,
        nodes=nodes,
        devices=nodes * pool.machine.devices,
        selector=scheduling.selector(site, pool),  # all of its node pools
        annotations={k: v for k, v in smoke.annotations.items() if "gcsfuse" not in k},
        claims={claim: f"{name}-{claim}" for claim in smoke.claims},
        stores=[],
    )
    can_pull = bool(spec.gke.registry) or not spec.network.without_nat
    has_dcgm = can_pull and acceptance.can_diagnose(pool.machine)
    return AcceptanceJob(
        job=job,
        options=[f"--pods={nodes}", *acceptance.options(pool.machine, has_dcgm=has_dcgm)],
        message_size=acceptance.message_size(pool.machine),
        python=mirrored(spec, version("python")),
        dcgm=mirrored(spec, version("dcgm-container")) if has_dcgm else None,
    )
