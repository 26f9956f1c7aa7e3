"""The keys of a file system or bucket."""

from blueprintgen.cloud.storage import FILESTORE_TIERS, LUSTRE_SIZES, StorageType
from blueprintgen.records import replace
from blueprintgen.spec.schema.keys import (
    BLANK,
    BUCKET,
    PATH,
    TextFormat,
    choice,
    count,
    flag,
    only,
    section,
    text,
    typed,
)

STORE = section(
    "",
    type=choice("The kind of storage.", StorageType, required=True),
    mount=text("The mount point. Default: `/<name>`.", PATH),
    tier=choice("The Filestore tier.", FILESTORE_TIERS, default="BASIC_SSD"),
    size_gib=count(
        "The capacity in GiB, for Filestore and Lustre. Default: the smallest allowed.", 1, 10**8
    ),
    mbps_per_tib=typed(
        "integer",
        "Lustre's throughput, in MBps per TiB.",
        default=500,
        allowed=sorted(LUSTRE_SIZES),
    ),
    deletion_protection=flag(
        "Refuse to delete or replace a Filestore or Lustre instance.", default=True
    ),
    backups=count(
        "Back up a Filestore instance daily, and keep each for this many days.", 0, 36_159
    ),
    bucket=text(
        f"An existing bucket, or {BLANK} to name it at deployment. Without it, one is created.",
        replace(BUCKET, pattern=f"{BLANK}|{BUCKET.pattern}"),
    ),
    server=text(
        f"The server of an existing NFS or Lustre file system, or {BLANK} to give it at "
        "deployment.",
        TextFormat(f"{BLANK}|[A-Za-z0-9][-.A-Za-z0-9]*", "an address or a host name"),
    ),
    export=text("The path that the server exports.", replace(PATH, pattern=f"/|{PATH.pattern}")),
    read_only=flag("Mount the storage read-only. For a bucket, also grant only read access."),
    profile=only(
        "slurm gke vm mig",
        "Cloud Run takes only some of Cloud Storage FUSE's options, and no profile",
        choice(
            "The Cloud Storage FUSE profile for a bucket's mount.",
            ("training", "checkpointing", "serving"),
        ),
    ),
)
