"""What Compute Engine pools boot, as the targets use it. `image_choice.py` works it out."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from blueprintgen import catalog
from blueprintgen.catalog.node import BootImage, node_of
from blueprintgen.plan.values import Account, File, Stage, Step, Variable, staged
from blueprintgen.records import Record
from blueprintgen.spec.model import MAIN, Pool, PrebuiltImage, Spec

if TYPE_CHECKING:  # GKE and Cloud Run start sooner without the nodes' software.
    from blueprintgen.plan.runners import Startup
    from blueprintgen.plan.software import Build, Software

NODE_ROLES = ("artifactregistry.reader", "logging.logWriter", "monitoring.metricWriter")


class Script(Record):
    """A `startup-script` module."""

    id: str
    settings: tuple[tuple[str, bool], ...]
    runners: tuple[dict[str, str], ...]


class PlannedBuild(Record):
    id: str
    group: str  # a Packer module needs a deployment group of its own
    recipe: "Build"
    script: Script
    family: str
    name: str | None  # None where the machines follow the family
    secret: Variable | None


class Boot(Record):
    """What the nodes of one pool start from."""

    image: dict[str, str]  # as `instance_image` takes it
    disk_gib: int
    script: Script
    software: "Software"
    shielding: dict[str, bool] | None


class Images(Record):
    builds: tuple[PlannedBuild, ...] = ()
    boots: dict[str, Boot] = {}  # noqa: RUF012 (never changed)
    # For Slurm's controller and login: what the pool main boots, unless it has an image of its own.
    control: Boot | None = None

    builder: Account | None = None  # None without a build
    node_account: Account = Account("node", ())
    builder_shielding: dict[str, bool] | None = None

    @property
    def named(self) -> list[str]:
        """The names of the images that are built, unless the machines follow their families."""
        return [build.name for build in self.builds if build.name]

    @property
    def secret(self) -> Variable | None:
        return next((build.secret for build in self.builds if build.secret), None)

    @property
    def files(self) -> set[str]:
        boots = [*self.boots.values(), *filter(None, [self.control])]
        return {file for boot in boots for file in boot.software.files}


def node_files(spec: Spec, used: Iterable[str]) -> list[File]:
    """The files that runners name: the spec's own scripts, and those of templates/node/."""
    own = {script.path: script.text for script in spec.scripts}
    return [File(node_file(name), f"node/{name}", text=own.get(name)) for name in sorted(set(used))]


def node_file(file: str) -> str:
    """Where a file of templates/node/ lies in the output folder."""
    return f"files/{file}"


def script(module_id: str, startup: "Startup") -> Script:
    runners = (
        {"type": runner.type, "destination": runner.destination}
        | ({"source": staged(node_file(runner.file))} if runner.file else {})
        | ({} if runner.content is None else {"content": runner.content})
        for runner in startup.runners
    )
    return Script(module_id, startup.settings, tuple(runners))


def vm_names(spec: Spec, pool: Pool) -> dict[str, list[str]]:
    """The pool's VMs by the prefix of their names, which is one for each NVLink domain."""
    prefix = f"{spec.name}-{pool.name}"
    size = pool.machine.domain_nodes if pool.machine else None
    if not size:
        return {prefix: [f"{prefix}-{index}" for index in range(pool.nodes)]}
    counts = [min(size, pool.nodes - first) for first in range(0, pool.nodes, size)]
    return {
        f"{prefix}-d{domain}": [f"{prefix}-d{domain}-{index}" for index in range(count)]
        for domain, count in enumerate(counts)
    }


def image_grant(spec: Spec, creator: str) -> Iterator[Step]:
    """The grants that `creator`, the account that creates VMs, needs on other projects' images."""
    images = (spec.image, *(pool.image for pool in spec.pools.values()))
    projects = {image.project for image in images if isinstance(image, BootImage)}
    for project in sorted(projects - {spec.project}):
        yield Step(
            f"Unless the image is public, give `roles/compute.imageUser` in `{project}` to "
            f"{creator}, or it can create no VM.",
            stage=Stage.GRANTS,
        )


def is_prebuilt(spec: Spec, pool: Pool) -> bool:
    """A cluster-wide `prebuilt` applies to main, and to other pools that have such an image."""
    if pool.image:
        return isinstance(pool.image, PrebuiltImage)
    return isinstance(spec.image, PrebuiltImage) and (
        pool.name == MAIN or bool(prebuilt_image(pool))
    )


def prebuilt_image(pool: Pool) -> BootImage | None:
    machine = pool.machine
    return machine and node_of(catalog.accelerator(machine.accelerator), machine).prebuilt_image
