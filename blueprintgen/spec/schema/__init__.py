"""Every key of a spec, as cerberus rules.

A rule's `meta` also feeds the error messages, the JSON Schema and the manual's table of keys.
"""

from collections.abc import Iterator

from blueprintgen.cloud import names
from blueprintgen.cloud.toolkit import OLDEST
from blueprintgen.records import replace
from blueprintgen.spec.schema.access import ACCESS
from blueprintgen.spec.schema.alerts import ALERTS
from blueprintgen.spec.schema.gke import GKE
from blueprintgen.spec.schema.keys import (
    BUCKET,
    EMAIL,
    FORMAT,
    ID,
    MOST_ENTRIES,
    NO_SLURM,
    NO_VMS,
    POOL_NAME,
    PROJECT,
    ZONE,
    KeySchema,
    TextFormat,
    choice,
    count,
    described,
    flag,
    list_of,
    map_of,
    only,
    or_false,
    section,
    short_name,
    text,
    typed,
)
from blueprintgen.spec.schema.network import NETWORK
from blueprintgen.spec.schema.pools import POOL
from blueprintgen.spec.schema.slurm import SLURM
from blueprintgen.spec.schema.software import IMAGE, SOFTWARE
from blueprintgen.spec.schema.storage import STORE

_CONTAINER = r"(?!.*://)[A-Za-z0-9][-.:/@_A-Za-z0-9]*"
_CLOUD_RUN = section(
    "The settings of the Cloud Run service.",
    container=text(
        "The container image.",
        TextFormat(_CONTAINER, "a container image, without https:// or docker://"),
    ),
    port=count("The port that the container listens on.", 1, 65_535, default=8080),
    env=map_of(
        "The container's environment variables.",
        TextFormat("[A-Za-z_][A-Za-z0-9_]*", "letters, digits and underscores, not led by a digit"),
        text(""),
    ),
    cpu=count("The vCPUs of each instance. Default: what Google advises for the GPU.", 1, 256),
    memory_gib=count("The memory of each instance, in GiB. Default: what Google advises.", 1, 1024),
)

_SCRIPT = section(
    "",
    file=text("A shell script, or an Ansible playbook that ends in .yml.", required=True),
    when=choice("When the script runs.", ("build", "boot", "prolog", "epilog"), required=True),
    only=list_of(
        "The pools, `login` or `controller` that run it. Default: all.", text("", POOL_NAME)
    ),
)

_TOOLKIT = section(
    f"The Cluster Toolkit modules to deploy. Default: those inside gcluster {OLDEST}.",
    version=text(
        "The release that the blueprint is pinned to.",
        TextFormat(r"v?[0-9]{1,4}(\.[0-9]{1,4}){1,2}", "a release such as v1.99.0", any_case=True),
    ),
    url=text(
        "A mirror of the Toolkit's repository, or `embedded` for the modules inside gcluster. "
        "Default: GitHub.",
        TextFormat("[A-Za-z0-9][-+.:/@~_A-Za-z0-9]*", "a repository's address, or `embedded`"),
    ),
)

_ACCOUNT = TextFormat(f"{EMAIL}\\.gserviceaccount\\.com", "a service account's email address")
_SECURITY = section(
    "Security controls that an organisation policy may require.",
    shielded=flag("Use Shielded VMs, with Secure Boot wherever the drivers still load."),
    kms_key=text(
        "The Cloud KMS key for every disk, file system, bucket and database.",
        TextFormat(
            f"projects/{names.PROJECT}/locations/[-a-z0-9]+/keyRings/[-_A-Za-z0-9]+/cryptoKeys/[-_A-Za-z0-9]+",
            "projects/PROJECT/locations/REGION/keyRings/RING/cryptoKeys/KEY",
        ),
    ),
    flow_logs=flag("Turn on VPC Flow Logs in every subnet."),
    deletion_protection=flag(
        "Protect the GKE cluster or the Cloud Run service from deletion. "
        "Default: true on GKE, and false on Cloud Run."
    ),
    accounts=section(
        "Existing service accounts. These are then not created, and get no role on the project.",
        node=text("The account of the nodes, login nodes or Cloud Run service.", _ACCOUNT),
        controller=text("The account of Slurm's controller.", _ACCOUNT),
        builder=text("The account of the VM that builds an image.", _ACCOUNT),
    ),
)
_RULE_ID = text("", replace(ID, expects="a rule id"))

SPEC = section(
    "A blueprintgen spec.",
    version=typed("integer", "The format of this file.", allowed=[FORMAT], required=True),
    extends=text("A partial spec to inherit from, relative to this file."),
    preset=text(
        "The accelerator and the target. `blueprintgen presets` lists them.", ID, required=True
    ),
    name=text(
        "The cluster's name, which starts every resource's name. Default: the preset's.",
        short_name(19),
    ),
    project=text("The project to deploy in.", PROJECT),
    zone=text("The zone to deploy in. It also decides the region.", ZONE),
    state_bucket=or_false(
        text(
            "An existing bucket for Terraform's state, or `false` to keep the state in the "
            "deployment folder. Default: a blank, to fill in when you deploy.",
            BUCKET,
        )
    ),
    toolkit=_TOOLKIT,
    labels=map_of("Labels for every resource.", None, text(""), maxlength=50),
    pools=map_of(
        "The node pools, by name. `main` has the preset's accelerator.",
        short_name(14),
        POOL,
        maxlength=MOST_ENTRIES,
    ),
    storage=map_of(
        "The file systems and buckets, by name.", short_name(20), STORE, maxlength=MOST_ENTRIES
    ),
    network=NETWORK,
    security=_SECURITY,
    access=ACCESS,
    alerts=ALERTS,
    image=IMAGE,
    software=SOFTWARE,
    packages=only(
        "slurm vm mig",
        NO_VMS,
        list_of(
            "Ubuntu packages to install on every machine.",
            text(
                "",
                TextFormat("[a-z0-9][-+.a-z0-9]*[+a-z0-9]", "a package's name, such as libaio-dev"),
            ),
        ),
    ),
    scripts=only(
        "slurm vm mig",
        NO_VMS,
        map_of(
            "Your own scripts, by name. They run in this order.",
            short_name(40),
            _SCRIPT,
            maxlength=MOST_ENTRIES,
        ),
    ),
    # Plain VMs of A3 High need `tcpx_kernel_secret` as well.
    slurm=only("slurm vm mig", NO_SLURM, SLURM),
    gke=only("gke", "it has no GKE cluster", GKE),
    cloudrun=only("cloudrun", "it has no Cloud Run service", _CLOUD_RUN),
    overrides=map_of(
        "Settings in the Toolkit's language, by module id or pattern. "
        "`key` replaces a setting, and `key+` adds to it.",
        None,
        described(typed("dict", ""), toolkit=True),
    ),
    extra_modules=list_of(
        "Toolkit modules. Each is added at the end of its `group`, or of the group `cluster`.",
        described(typed("dict", ""), toolkit=True),
    ),
    ignore=list_of("The ids of rules whose findings are not reported.", _RULE_ID),
    enforce=list_of("Rules whose warnings are errors, whatever `ignore` says.", _RULE_ID),
    prices=map_of(
        "Your prices: of a machine type for an hour, and of a storage tier for a GiB-month.",
        TextFormat(
            "[A-Za-z0-9][-_A-Za-z0-9]*",
            "a machine type, a Filestore tier, or lustre-500 and the like",
        ),
        text(
            "",
            TextFormat(r"[0-9]{1,9}(\.[0-9]{1,9})?", "a number such as 0.25, without a currency"),
        ),
    ),
)


def child_rule(rule: KeySchema, key: str | int) -> KeySchema | None:
    """The rule for an entry of a map or an item of a list."""
    child: KeySchema | None = rule.get("valuesrules") or rule.get("schema")
    return child.get(str(key)) if child and rule["type"] == "dict" and "schema" in rule else child


def all_keys(
    rule: KeySchema = SPEC, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], KeySchema]]:
    """The path of every key of a spec, with its rule. A map's entries stand under NAME."""
    if "valuesrules" in rule:
        yield from all_keys(rule["valuesrules"], (*path, "NAME"))
    elif rule["type"] == "dict":
        for name, child in rule.get("schema", {}).items():
            yield (*path, name), child
            yield from all_keys(child, (*path, name))
