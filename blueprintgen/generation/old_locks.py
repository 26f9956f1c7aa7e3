"""What older locks left unrecorded, read from the blueprint beside them."""

import re
from collections.abc import Iterator

from blueprintgen.blueprint import Blueprint
from blueprintgen.blueprint.model import Role
from blueprintgen.cloud.storage import StorageType
from blueprintgen.plan.pins import image_purpose
from blueprintgen.plan.versions import as_pin, software_purpose
from blueprintgen.records import replace
from blueprintgen.spec.lock import Lock, Pin

# Where the public images came from while locks had no pins.
_PUBLIC_PROJECTS = ("ubuntu-os-accelerator-images", "ubuntu-os-cloud")
_SETTINGS = "/opt/blueprintgen/settings.env"


def completed(lock: Lock, blueprint: Blueprint) -> Lock:
    pins = dict(_image_pins(lock, blueprint)) if lock.pins is None else lock.pins
    software = {} if lock.defaults.revision else dict(_software_pins(blueprint))
    return replace(lock, pins=software | pins)


def _image_pins(lock: Lock, blueprint: Blueprint) -> Iterator[tuple[str, Pin]]:
    """The pins of a folder whose lock has none, read from its blueprint."""
    lustre = any(system.type == StorageType.LUSTRE for system in lock.identity.storage.values())
    builds = {build.image.name: build.module.id for build in blueprint.image_builds}
    for group in blueprint.node_groups:
        if group.role not in (Role.VM, Role.MIG) or not group.image or not group.machine_type:
            continue
        pool = re.sub(r"(_d[0-9]+)?_(vms|group)$", "", group.module.id)
        project, family, name, _ = group.image
        purpose = image_purpose(group.machine_type, lustre=lustre)
        if project in _PUBLIC_PROJECTS:
            path = f"{project}/{name}" if name else f"{project}/family/{family}"
            yield f"image/{pool}", Pin(path, purpose)
        elif builds.get(name) == ("image" if pool == "main" else f"{pool}_image") and (
            fingerprint := re.search(r"-([0-9a-f]{8})$", name)
        ):
            yield f"build/{builds[name]}", Pin(fingerprint[1], purpose)


def _software_pins(blueprint: Blueprint) -> Iterator[tuple[str, Pin]]:
    """What the nodes install at their first boot, for a lock that does not record it."""
    for group in blueprint.node_groups:
        # A plain VM takes its script as metadata.
        for module_id in (
            *group.module.wired_to("startup_script"),
            *group.module.wired_to("metadata"),
        ):
            runners = blueprint.modules[module_id].value("runners").items
            texts = (r["content"].text for r in runners if r["destination"].name == _SETTINGS)
            settings = dict(re.findall(r"(?m)^(\w+)='?(.*?)'?$", next(texts, None) or ""))
            if group.image and group.machine_type and "cuda" in settings.get("SETUP", "").split():
                purpose = software_purpose(group.machine_type, group.image.project)
                pool = module_id.removesuffix("_startup")
                yield f"software/{pool}", Pin(as_pin(settings), purpose)
