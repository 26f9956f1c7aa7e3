"""What Compute Engine allows its VMs and instance groups.

At docs.cloud.google.com: compute/docs/instance-groups/about-workload-policies and
add-remove-vms-in-mig, compute/docs/disks/local-ssd, and ai-hypercomputer/docs/create.
"""

from blueprintgen.cloud.series import series_of

MOST_IN_ZONAL_GROUP = 2000
MOST_WITH_WORKLOAD_POLICY = 1500
LOCAL_SSD_GIB = 375
BOOT_DISK_GIB = 100  # the default of gke-node-pool, which our other targets follow
FLEX_START_SECONDS = range(600, 7 * 24 * 3600 + 1)  # a flex-start VM's run duration
_NO_LIVE_MIGRATION = {"h3", "h4d"}


def has_uncounted_local_ssds(machine_type: str) -> bool:
    """Whether a machine type without GPUs comes with local SSDs, which presets/ does not count."""
    return series_of(machine_type) == "z3" or "lssd" in machine_type


def has_compact_flex(machine_type: str) -> bool:
    """Whether a machine type without GPUs may have compact placement with flex-start."""
    return series_of(machine_type) == "h4d"


def must_migrate(machine_type: str) -> bool:
    """Whether the machine type needs on_host_maintenance MIGRATE, except as a Spot VM."""
    return series_of(machine_type) == "e2"


def cannot_migrate(machine_type: str) -> bool:
    """Whether a machine type without GPUs has to stop for host maintenance."""
    return series_of(machine_type) in _NO_LIVE_MIGRATION or "-metal" in machine_type
