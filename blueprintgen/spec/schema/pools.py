"""The keys of a pool, and of a boot image."""

from blueprintgen.catalog import Capacity
from blueprintgen.cloud.instances import BOOT_DISK_GIB
from blueprintgen.spec.schema.keys import (
    DURATION,
    ID,
    MACHINE,
    MOST_NODES,
    NAME,
    NO_KUBERNETES,
    NO_MACHINES,
    NO_VMS,
    PROJECT,
    ZONE,
    KeySchema,
    TextFormat,
    choice,
    count,
    flag,
    list_of,
    map_of,
    only,
    section,
    text,
)

_WORD = "[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?"
_LABEL_KEY = TextFormat(
    rf"([a-z0-9]([-.a-z0-9]{{0,250}}[a-z0-9])?/)?{_WORD}", "a key such as tier or acme.com/tier"
)
_LABEL_VALUE = TextFormat(f"({_WORD})?", "at most 63 letters, digits and inner -._")
_TAINT = TextFormat(
    f"{_LABEL_KEY.pattern}(={_LABEL_VALUE.pattern})?:(NoSchedule|PreferNoSchedule|NoExecute)",
    "KEY=VALUE:EFFECT, such as dedicated=ml:NoSchedule",
)


def image_section(summary: str) -> KeySchema:
    rule = section(
        summary,
        project=text("The project that holds the image.", PROJECT),
        family=text("The image's family. Give either this or `name`.", NAME),
        name=text("The image's name.", NAME),
        prebuilt=flag("Boot Google's ready image for the machine, in place of a build."),
    )
    return only("slurm vm mig", NO_VMS, rule)


POOL = section(
    "",
    accelerator=text("The accelerator family of a pool other than `main`, such as a4.", ID),
    machine_type=only(
        "slurm gke vm mig",
        NO_MACHINES,
        text("The machine type. Default: the accelerator family's usual one.", MACHINE),
    ),
    gpus=count("The number of GPUs to attach to an N1 machine.", 1, 16),
    nodes=count(
        "The number of nodes that are always on. On Slurm, 0 alone parks the pool.", 0, MOST_NODES
    ),
    max_nodes=count("The most nodes that the pool scales up to. Default: `nodes`.", 0, MOST_NODES),
    topology=text(
        "The topology of each TPU slice, such as 4x4.",
        # A type such as v6e-16 passes here, and is then refused with the topology that it means.
        TextFormat(r"[0-9]+(x[0-9]+){1,2}|[a-z0-9]+-[0-9x]+", "a shape such as 4x4", any_case=True),
    ),
    slices=count("The number of TPU slices that are always on.", 0, 1000),
    max_slices=count("The most TPU slices that the pool scales up to. Default: `slices`.", 0, 1000),
    capacity=choice("How the machines are obtained.", Capacity),
    reservation=text("The reservation's name, path or URL. It may end in a block and a sub-block."),
    max_run_duration=text("How long flex-start nodes run.", DURATION, default="7d"),
    placement=only(
        "slurm vm mig",
        "GKE and Cloud Run place the nodes",
        flag("Use a compact placement policy. Default: where the fabric gains from it."),
    ),
    threads_per_core=only(
        "slurm gke vm mig",
        NO_MACHINES,
        count(
            "The threads per core. 1 turns multithreading off. Default: the machine's own.", 1, 2
        ),
    ),
    image=image_section("The boot image for this pool alone."),
    zones=only(
        "slurm gke",
        "only Slurm and GKE spread a pool over zones",
        list_of("The zones that share the pool's nodes. Default: the cluster's.", text("", ZONE)),
    ),
    labels=only(
        "gke",
        NO_KUBERNETES,
        map_of("Kubernetes labels for the nodes.", _LABEL_KEY, text("", _LABEL_VALUE)),
    ),
    taints=only(
        "gke", NO_KUBERNETES, list_of("Kubernetes taints for the nodes.", text("", _TAINT))
    ),
    disk_gib=only(
        "slurm gke vm mig",
        NO_MACHINES,
        count(
            f"The size of each boot disk, in GiB. Default: {BOOT_DISK_GIB}, "
            "or more if the image needs it.",
            10,
            65_536,
        ),
    ),
    bulk=only(
        "mig",
        "only a managed instance group can choose how its VMs are created",
        flag("Create all of the VMs or none."),
    ),
)
