"""The commands of a cluster's life, for its README and for `new`."""

import shlex
from pathlib import Path

from blueprintgen.generation.folder import BLUEPRINT, DEPLOYMENTS
from blueprintgen.plan.model import Plan
from blueprintgen.records import Record


class Commands(Record):
    """Each starts with `cd`, as gcluster finds local modules from the working directory."""

    blanks: str  # for --vars
    first: str  # everything at once
    image_alone: str
    network_alone: str  # after the image, if there is one
    recreate: str  # `.deploy/`, with all that a destroy needs
    update: str
    rebuild: str
    remove_build_network: str
    update_storage: str
    destroy: str
    destroy_unread: str  # the group `cluster`, without looking up what it was made from


def commands(plan: Plan, folder: Path | str) -> Commands:
    blanks = ",".join(f"{blank.name}={blank.name.upper()}" for blank in plan.blanks)
    place = str(folder)
    enter = f"cd {shlex.quote(f'./{place}' if place.startswith('-') else place)}"
    start = f"{enter} && gcluster"
    arguments = f"{BLUEPRINT} -o {DEPLOYMENTS}" + (f" --vars {blanks}" if blanks else "")
    deploy = f"{start} deploy {arguments}"
    deployment = f"{DEPLOYMENTS}/{plan.site.spec.name}"
    destroy = f"{start} destroy {deployment}"
    image_groups = ",".join(group for group in plan.groups if group.startswith("image"))
    last_image = max(
        (index for index, g in enumerate(plan.groups) if g.startswith("image")), default=0
    )
    # These two come before a destroy, when the reservation may be over.
    reserved = any(variable.name.endswith("_reservation") for variable in plan.variables)
    overwrite = "-w" + (" --skip-validators test_reservation_exists" if reserved else "")
    # Terraform destroys no group without its inputs, and writing a deployment discards them.
    recreate = [
        f"{start} create {arguments} {overwrite}",
        f"gcluster export-outputs {deployment}/network",
    ]
    if "storage" in plan.groups:
        actions = ("import-inputs", "export-outputs")
        recreate += [f"gcluster {action} {deployment}/storage" for action in actions]
    return Commands(
        blanks=blanks,
        first=deploy,
        image_alone=f"{deploy} --only {','.join(plan.groups[: last_image + 1])}",
        network_alone=f"{deploy}{' -w' if image_groups else ''} --only network",
        recreate=" &&\n  ".join(recreate),
        update=f"{deploy} -w" + (f" --skip {image_groups}" if image_groups else ""),
        rebuild=f"{deploy} -w",
        remove_build_network=f"{destroy} --only image-env",
        update_storage=f"{deploy} {overwrite} --only network,storage",
        destroy=destroy,
        destroy_unread=f"{enter} && terraform -chdir={deployment}/cluster destroy -refresh=false",
    )
