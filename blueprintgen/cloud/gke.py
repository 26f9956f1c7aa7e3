"""GKE's address arithmetic and version order (kubernetes-engine/docs/how-to/flexible-pod-cidr)."""

import re
from ipaddress import IPv4Network

DEFAULT_PODS_PER_NODE = 110
PODS_PER_NODE = range(8, 513)
MOST_PODS_PER_TPU_NODE = 256
CONTROL_PLANE_PREFIX = 28
SMALLEST_POD_PREFIX = 24
# The first version that builds a DRANET pool's networks by itself.
DRANET_VERSION = "1.34.1-gke.2037000"
# The first that brings the CRD of InferencePool itself.
INFERENCE_POOL_VERSION = "1.34.0-gke.1626000"
# The first where a pod with hostNetwork can mount a bucket as its own service account.
HOST_NETWORK_BUCKETS_VERSION = "1.33.3-gke.1226000"
SYSTEM_NODES = 10  # the most in gke-cluster's system pool
# The pool that gke-cluster adds for Pathways.
PATHWAYS_POOL, PATHWAYS_NODES, PATHWAYS_VCPUS = "cpu-np", 100, 64


def pod_addresses_per_node(max_pods: int) -> int:
    """A node takes the smallest block that holds twice its pods."""
    return 2 << (max_pods - 1).bit_length()


def nodes_in_pod_range(pods: IPv4Network, max_pods: int) -> int:
    return pods.num_addresses // pod_addresses_per_node(max_pods)


def version_numbers(version: str) -> tuple[int, ...]:
    """`1.34.1-gke.20` is (1, 34, 1, 20), and the prefix `1.34.` is (1, 34)."""
    return tuple(map(int, re.findall(r"[0-9]{1,9}", version)))


def reaches(version: str, minimums: tuple[str, ...]) -> bool:
    """Whether the newest version with this prefix meets `minimums` (one per minor version)."""
    if not minimums:
        return True
    numbers = version_numbers(version)
    floors = sorted(map(version_numbers, minimums))
    same_minor = [floor for floor in floors if floor[:2] == numbers[:2]]
    minimum = same_minor[0] if same_minor else floors[0]
    return numbers >= minimum[: len(numbers)]
