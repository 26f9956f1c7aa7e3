"""Sizes and ranges of Filestore and Managed Lustre.

From filestore/docs/service-tiers and managed-lustre/docs/performance-tiers at
docs.cloud.google.com. Sizes are in GiB.
"""

from enum import StrEnum

from blueprintgen.records import Record

Sizes = tuple[range, ...]


class StorageType(StrEnum):
    FILESTORE = "filestore"
    LUSTRE = "lustre"
    BUCKET = "bucket"
    NFS = "nfs"


class FilestoreTier(Record):
    sizes: Sizes
    prefix: int  # of its reserved range
    regional: bool = False


_LARGE = range(10_240, 102_401, 2560)
FILESTORE_TIERS = {
    "BASIC_HDD": FilestoreTier((range(1024, 65_434),), 29),
    "BASIC_SSD": FilestoreTier((range(2560, 65_434),), 29),
    "HIGH_SCALE_SSD": FilestoreTier((_LARGE,), 24),
    "ZONAL": FilestoreTier((range(1024, 9985, 256), _LARGE), 26),
    "REGIONAL": FilestoreTier((range(1024, 10_240), _LARGE), 26, regional=True),
    "ENTERPRISE": FilestoreTier((range(1024, 10_241, 256),), 26, regional=True),
}
# The Toolkit's module takes no other prefix, so a /26 tier needs private services access.
TOOLKIT_FILESTORE_PREFIXES = (24, 29)

# By MBps per TiB. Past the first band the step is eight times as large.
LUSTRE_SIZES: dict[int, Sizes] = {
    1000: (range(9000, 2_556_001, 9000), range(2_592_000, 10_008_001, 72_000)),
    500: (range(18_000, 5_112_001, 18_000), range(5_184_000, 20_016_001, 144_000)),
    250: (range(36_000, 10_224_001, 36_000), range(10_368_000, 40_032_001, 288_000)),
    125: (range(72_000, 20_448_001, 72_000),),
}
LUSTRE_PREFIX = 23  # the least that one instance takes from private services access
LUSTRE_ADVISED_PREFIX = 20
LUSTRE_PORTS = (988, 6988)
LONGEST_LUSTRE_NAME = 8


def is_legal_size(size: int, sizes: Sizes) -> bool:
    return any(size in band for band in sizes)


def next_legal_size(size: int, sizes: Sizes) -> int:
    """The smallest legal size that holds `size`, or the largest there is."""
    for band in sizes:
        if size <= band[-1]:
            steps = -((band.start - size) // band.step)  # rounded up
            return band[max(0, steps)]
    return sizes[-1][-1]


def describe_sizes(sizes: Sizes) -> str:
    return ", or ".join(
        f"{band[0]} to {band[-1]} GiB" + (f" in steps of {band.step}" if band.step > 1 else "")
        for band in sizes
    )
