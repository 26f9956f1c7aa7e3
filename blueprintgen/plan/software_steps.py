"""What a cluster's README says about the versions on its nodes."""

from collections.abc import Callable, Iterator

from blueprintgen.catalog import versions
from blueprintgen.catalog.targets import TargetId
from blueprintgen.plan.images import Boot
from blueprintgen.plan.model import Site
from blueprintgen.plan.values import Stage, Step
from blueprintgen.prose import listed
from blueprintgen.records import replace


def software_steps(site: Site) -> Iterator[Step]:
    spec, images = site.spec, site.images
    if images.secret and images.builder and images.builder.email:
        yield Step(
            f"Give `{images.builder.email}` `roles/secretmanager.secretAccessor` on the secret "
            "with the TCPX kernel's credentials.",
            stage=Stage.BEFORE,
        )
    yield from map(Step, _old_software(site))
    if images.boots and not spec.image and spec.target != TargetId.SLURM:
        yield Step(
            "The VMs take no updates by themselves. To give them an image with that day's security "
            "updates, raise `image.revision` in the spec. They must be replaced to boot it."
        )
    if spec.target == TargetId.SLURM and spec.network.without_nat:
        yield Step(
            "Without NAT, the controller and the login VMs cannot fetch Ubuntu's daily security "
            "updates. They get them only with a new image."
        )


def _old_software(site: Site) -> Iterator[str]:
    spec = site.spec
    cuda, vgpu = versions.entries()["cuda-12"], versions.entries()["vgpu-driver"]
    if "cuda" in spec.software.versions:
        cuda = replace(cuda, held_back="the spec asks for it")
    elif any(f"software/{pool.id}" in site.pins.outdated for pool in spec.pools.values()):
        cuda = replace(cuda, held_back="the lock keeps new nodes like the running ones")
    if names := _pools(
        site, lambda boot: boot.software.job_settings.get("CUDA_VERSION") == cuda.version
    ):
        yield _held_back(names, "CUDA", cuda)
    if vgpu.held_back and (names := _pools(site, lambda boot: "vgpu" in boot.software.components)):
        yield _held_back(names, "the driver", vgpu)
    if names := _pools(site, lambda boot: "tcpx-kernel" in boot.software.components):
        yield f"The TCPX kernel of {names} may lack fixes that Ubuntu's usual kernel has."
    if spec.target == TargetId.SLURM and (names := _pools(site, lambda boot: boot.software.image)):
        yield (
            f"The nodes of {names} boot SchedMD's public image, so their Slurm, kernel and driver "
            "are those that it was published with, and may have known vulnerabilities. The "
            "self-test reports them. With `image: {build: true}` they get today's."
        )


def _pools(site: Site, has_it: Callable[[Boot], object]) -> str:
    names = [f"`{name}`" for name, boot in site.images.boots.items() if has_it(boot)]
    return listed(names, "and") if names else ""


def _held_back(pools: str, title: str, entry: versions.Entry) -> str:
    return (
        f"The nodes of {pools} have {title} {entry.version}, which lacks the fixes of "
        f"{entry.fix_for(entry.version)} ({entry.advisory}): {entry.held_back}."
    )
