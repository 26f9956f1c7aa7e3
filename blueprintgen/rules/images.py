"""Checks of images against the machines that boot them."""

import re

from blueprintgen.blueprint import Blueprint, is_known
from blueprintgen.blueprint.model import Image, ImageBuild, NodeGroup, Role
from blueprintgen.cloud import series
from blueprintgen.findings import Severity
from blueprintgen.records import Record
from blueprintgen.rules.registry import Problem, Problems, google_doc, rule

# Google's and SchedMD's public images say so in their name when they are for Arm.
_PUBLIC_IMAGE_PROJECT = (
    r"schedmd-slurm-public|cloud-hpc-image-public|ubuntu-os-[-a-z]+|(debian|rocky-linux)-cloud"
)


class _Publisher(Record):
    project: str
    names: str  # a pattern for the start of its images' names and families
    searched: bool = True  # by Packer, when it is given no project


_PUBLISHERS = (
    _Publisher("schedmd-slurm-public", r"slurm-gcp-\d+-\d+-", searched=False),
    _Publisher("ubuntu-os-accelerator-images", r"ubuntu-accelerator-\d", searched=False),
    _Publisher("cloud-hpc-image-public", r"hpc-(rocky-linux|centos)-\d"),
    _Publisher("ubuntu-os-cloud", r"ubuntu-\d{4}-lts"),
    _Publisher("debian-cloud", r"debian-\d"),
    _Publisher("rocky-linux-cloud", r"rocky-linux-\d+(-optimized-gcp)?(-arm64)?$"),
)


def is_public(image: Image) -> bool:
    return bool(re.fullmatch(_PUBLIC_IMAGE_PROJECT, image.project))


@rule(
    "disk-too-small",
    Severity.ERROR,
    sources=[google_doc("compute/docs/disks/create-root-persistent-disks")],
)
def disk_too_small(blueprint: Blueprint) -> Problems:
    """A boot disk must be at least as large as the image that the blueprint builds for it.

    An image is as large as its builder's disk, and Slurm's machines default to 50 GB.
    """
    builds = _builds_by_image(blueprint)
    for group in blueprint.machines:
        build = _build_of(group.image, builds)
        least = build.builder.disk_gib if build else None
        if build and least and group.disk_gib and group.disk_gib < least:
            setting = "disk_size" if group.role is Role.BUILDER else "disk_size_gb"
            image = f"the {least} GB image of {build.module.id}"
            message = f"{group} has a {group.disk_gib} GB disk for {image}"
            yield Problem(
                group.module.value(setting).at, message, f"Set {setting}: {least} or more."
            )


@rule(
    "image-architecture",
    Severity.ERROR,
    sources=[google_doc("compute/docs/instances/arm-on-compute")],
)
def image_architecture(blueprint: Blueprint) -> Problems:
    """An image must be for the architecture of the machines that boot it.

    A4X is Arm, and the modules' default images are not. When one image serves a whole Slurm
    cluster, its builder, controller and login must be Arm too.
    """
    builds = _builds_by_image(blueprint)
    for group in blueprint.machines:
        image, own = group.image, _architecture(group)
        build = _build_of(image, builds)
        needed = _architecture(build.builder) if build else image and _named_architecture(image)
        if image and own and needed and own != needed:
            name = image.name or image.family
            message = f"{group} is {own} ({group.machine_type}), but its image {name} is {needed}"
            at = group.module.place("machine_type", "instance_image")
            yield Problem(at, message, "Change the machine type or the image.")


@rule(
    "image-project",
    Severity.ERROR,
    sources=[
        "https://github.com/hashicorp/packer-plugin-googlecompute/blob/main/lib/common/driver_gce.go"
    ],
)
def image_project(blueprint: Blueprint) -> Problems:
    """A public image must be asked for in the project that publishes it.

    Without `source_image_project_id`, Packer searches your project and Google's common image
    projects. Those do not include SchedMD's images or Ubuntu's accelerator images.
    """
    built = {build.image.family for build in blueprint.image_builds}
    for group in blueprint.machines:
        image = group.image
        name = image.name or image.family if image else ""
        owner = next((each for each in _PUBLISHERS if re.match(each.names, name)), None)
        if not (image and owner) or name in built:
            continue
        listing = group.module.value("source_image_project_id")
        if group.role is Role.BUILDER and not listing.names and not owner.searched:
            message = f"{group} has no source_image_project_id, so Packer cannot find {name}"
            yield Problem(image.at, message, f"Set source_image_project_id: [{owner.project}].")
        elif is_public(image) and owner.project not in (image.project, *listing.names):
            message = f"{image.project} has no image {name} for {group}"
            yield Problem(image.at, message, f"Name the project {owner.project}.", root=image.at)


@rule("image-not-used", Severity.WARNING)
def image_not_used(blueprint: Blueprint) -> Problems:
    """An image that is built beside a cluster should be one that its machines boot.

    Only the family's name links the two, so a typo in either leaves the nodes on another
    image, or none.
    """
    images = [group.image for group in blueprint.machines if not group.on_gke]
    only_builders = len(images) == len(blueprint.image_builds)
    if only_builders or not all(image and is_known(image.family + image.name) for image in images):
        return
    booted = {name for image in images if image for name in (image.family, image.name) if name}
    for build in blueprint.image_builds:
        module, image = build.module, build.image
        if is_known(image.family + image.name) and booted.isdisjoint((image.family, image.name)):
            message = f"no machine boots the image family {image.family} that {module.id} builds"
            yield Problem(image.at, message, "Name it in instance_image, or remove the build.")


def base_image(blueprint: Blueprint, image: Image | None) -> Image | None:
    """The image itself, or the one from outside that the blueprint builds it on."""
    builds = _builds_by_image(blueprint)
    for _ in builds:
        if build := _build_of(image, builds):
            image = build.builder.image
    return image


def _builds_by_image(blueprint: Blueprint) -> dict[tuple[str, str], ImageBuild]:
    """The builds, keyed by the (family, name) pairs that select their images."""
    builds = blueprint.image_builds
    by_family = {(build.image.family, ""): build for build in builds}
    return by_family | {("", build.image.name): build for build in builds if build.image.name}


def _build_of(image: Image | None, builds: dict[tuple[str, str], ImageBuild]) -> ImageBuild | None:
    """The build that makes an image. A builder's base image never comes from its own build."""
    if not image:
        return None
    build = builds.get((image.family, image.name))
    if build and image.project == build.image.project and build.builder.image is not image:
        return build
    return None


def _architecture(group: NodeGroup) -> str | None:
    return group.machine.arch if group.machine else series.architecture(group.machine_type or "")


def _named_architecture(image: Image) -> str | None:
    name = image.name or image.family
    if not (is_known(name) and is_public(image)):
        return None
    return "arm64" if re.search("arm64|aarch64", name) else "x86_64"
