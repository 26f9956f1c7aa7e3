"""The keys of the `gke` section."""

from blueprintgen.cloud import gke
from blueprintgen.spec.schema.keys import (
    EMAIL,
    MOST_ENTRIES,
    NAME,
    TextFormat,
    choice,
    count,
    flag,
    list_of,
    map_of,
    section,
    short_name,
    text,
)

_DAY = TextFormat("[0-9]{4}-[0-9]{2}-[0-9]{2}", "a date such as 2027-01-31")
_TEAM = section(
    "",
    share=count(
        "The team's share of every pool, relative to the other teams' shares.", 1, 10**6, default=1
    ),
    storage=map_of(
        "The storage that the team may use, by name.",
        short_name(20),
        choice("", ("read", "write")),
    ),
    members=list_of(
        "The users, groups and service accounts that may work in the team's namespace.",
        text(
            "",
            TextFormat(
                f"(user|group|serviceAccount):{EMAIL}",
                "user:, group: or serviceAccount:, and an address",
            ),
        ),
    ),
)
_MAINTENANCE = section(
    "When GKE may upgrade the cluster.",
    start=text(
        "The start of the daily window, in UTC. Default: the Toolkit's, which is 09:00.",
        TextFormat("([01][0-9]|2[0-3]):[0-5][0-9]", "a time such as 02:00"),
    ),
    exclusions=list_of(
        "Periods without any upgrade, each with a `name`, and its days `from` and `to`.",
        section(
            "",
            name=text("", NAME, required=True),
            **{key: text("", _DAY, required=True) for key in ("from", "to")},
        ),
    ),
)

GKE = section(
    "The settings of the GKE cluster.",
    version=text(
        "The GKE version, as a minor version or a full one.",
        TextFormat(r"1\.[0-9]{1,3}(\.([0-9]{1,3}(-gke\.[0-9]{1,9})?)?)?", "a version such as 1.35"),
    ),
    release_channel=choice(
        "The release channel. `none` turns automatic upgrades off.",
        ("rapid", "regular", "stable", "extended", "none"),
    ),
    max_pods_per_node=count(
        "The most pods on one node.", gke.PODS_PER_NODE[0], gke.PODS_PER_NODE[-1], default=32
    ),
    kueue=flag("Install Kueue, with quota for every pool.", default=True),
    jobset=flag("Install JobSet.", default=True),
    lws=flag("Install LeaderWorkerSet, for serving a model on several nodes."),
    ray=flag("Turn on GKE's Ray operator."),
    dns_endpoint=flag("Let `kubectl` reach the control plane by IAM, from any address."),
    security_group=text(
        "The Google group that holds the teams' groups. Their `group:` members need it.",
        TextFormat(
            r"gke-security-groups@[a-z0-9]([-.a-z0-9]*[a-z0-9])?",
            "gke-security-groups@ and your domain",
        ),
    ),
    dranet=flag("Use DRANET, with which GKE creates the accelerators' networks."),
    fallback=list_of("The pools that a ComputeClass tries, in order.", text("", short_name(14))),
    auto_provision=flag("Let the ComputeClass of `fallback` create its own node pools."),
    teams=map_of(
        "Teams, by name. Each gets a namespace, an identity and queues.",
        short_name(30),
        _TEAM,
        maxlength=MOST_ENTRIES,
    ),
    manifests=list_of(
        "Files of Kubernetes objects, applied after all that is generated.", text("")
    ),
    maintenance=_MAINTENANCE,
    inference_gateway=flag("Turn on Inference Gateway, with its proxy-only subnet."),
    pathways=flag("Add the CPU pool that Pathways runs on, for a cluster with TPUs."),
    registry=text(
        "A mirror that the add-ons and smoke jobs pull their images from.",
        TextFormat(
            r"[a-z0-9][-.a-z0-9]*(:[0-9]+)?(/[a-z0-9][-._a-z0-9]*)*/?",
            "a path such as us-docker.pkg.dev/acme/mirror",
        ),
    ),
)
