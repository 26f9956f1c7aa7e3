"""What Direct VPC egress needs of a subnet (run/docs/configuring/vpc-direct-vpc)."""

from ipaddress import IPv4Network

from blueprintgen.cloud.ranges import RFC_1918, SHARED_SPACE, usable_addresses

SMALLEST_PREFIX = 26
SPACES = (*RFC_1918, SHARED_SPACE, IPv4Network("240.0.0.0/4"))
_PER_INSTANCE = 4  # two each, and two revisions run during a rollout
_BATCH = 16


def addresses_for(instances: int) -> int:
    return -(-instances * _PER_INSTANCE // _BATCH) * _BATCH


def instances_in(subnet: IPv4Network) -> int:
    return usable_addresses(subnet) // _BATCH * _BATCH // _PER_INSTANCE
