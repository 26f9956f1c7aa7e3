"""Slurm's partitions: each has some pools, and the settings that those and the spec ask for."""

import re
from collections.abc import Iterator

from blueprintgen.catalog import Fabric
from blueprintgen.findings import Finding
from blueprintgen.plan.model import Site
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec
from blueprintgen.spec.model.slurm import PartitionSpec

# The settings that slurm-gcp writes, each with the part of the spec that decides it.
_SET_BY_SLURM_GCP = {"partitionname": "its name", "nodes": "`pools`", "default": "`default`"}
_NO_SHARING = "each job starts and stops the fabric's daemon, so jobs cannot share a node"
# Slurm reads any letter case, but slurm-gcp replaces a setting only under the spelling that it has.
_SPELLINGS = {
    name.lower(): name
    for name in (
        "DefCpuPerGPU",
        "DefMemPerCPU",
        "OverSubscribe",
        "ResumeTimeout",
        "State",
        "SuspendTime",
        "SuspendTimeout",
    )
}


class PartitionModule(Record):
    id: str
    name: str
    nodesets: list[str]  # module ids; none if all of its pools are parked
    is_default: bool
    conf: dict[str, object]


def plan_partitions(site: Site) -> list[PartitionModule]:
    return [
        PartitionModule(
            id=f"{partition.name.replace('-', '_')}_partition",
            name=partition.name,
            nodesets=[
                f"{pool.id}_nodes" for pool in _pools(site.spec, partition) if pool.max_nodes
            ],
            is_default=partition.is_default,
            conf=_conf(site, partition),
        )
        for partition in site.spec.slurm.partitions
    ]


def partition_faults(spec: Spec) -> Iterator[Finding]:
    for partition in spec.slurm.partitions:
        if partition.name == "default" and partition.name not in spec.pools:
            yield partition.source.error(
                "Slurm has its own use for default", "Rename the partition."
            )
        if partition.shared and _has_job_hooks(spec, partition):
            yield (partition.source / "shared").error(_NO_SHARING, "Remove it.", "spec-unsupported")
        for key, value in partition.conf.items():
            source, name = partition.source / "conf" / key, key.lower()
            if owner := _SET_BY_SLURM_GCP.get(name):
                message = f"{key} cannot be set: slurm-gcp writes it, from {owner}"
                yield source.error(message, "Remove it.", "spec-unsupported")
            elif name == "maxtime" and partition.max_seconds:
                yield source.error("max_time and MaxTime are the same setting", "Keep one.")
            elif name == "oversubscribe" and partition.shared is not None:
                yield source.error("shared and OverSubscribe are the same setting", "Keep one.")
            elif (
                name == "oversubscribe"
                and value.upper() != "EXCLUSIVE"
                and _has_job_hooks(spec, partition)
            ):
                yield source.error(_NO_SHARING, "Remove it.", "spec-unsupported")


def _conf(site: Site, partition: PartitionSpec) -> dict[str, object]:
    schedulers = (site.images.boots[name].software.scheduler for name in partition.pools)
    timeout = max(scheduler.resume_timeout for scheduler in schedulers if scheduler)
    conf: dict[str, object] = {"ResumeTimeout": timeout}
    pools = _pools(site.spec, partition)
    has_fabric = any(pool.fabric is not Fabric.NONE for pool in pools)
    if has_fabric:
        conf["SuspendTimeout"] = timeout
    # A job on a fabric expects all of the node's GPUs and NICs.
    if partition.shared is False or (has_fabric and not partition.shared):
        conf["OverSubscribe"] = "EXCLUSIVE"
    if partition.shared and (cpus := _cpus_per_gpu(pools)):
        conf["DefCpuPerGPU"] = cpus  # Otherwise a job gets one core, and one core's memory.
    if partition.max_seconds:
        conf["MaxTime"] = _as_slurm_time(partition.max_seconds)
    return conf | {
        _SPELLINGS.get(k.lower(), k): as_conf_value(v) for k, v in partition.conf.items()
    }


def as_conf_value(text: str) -> str:
    """To Slurm a `#` starts a comment, and a space ends the value."""
    escaped = re.sub(r"[\\#]", r"\\\g<0>", text)
    return f'"{escaped}"' if " " in text else escaped


def _pools(spec: Spec, partition: PartitionSpec) -> list[Pool]:
    return [spec.pools[name] for name in partition.pools]


def _cpus_per_gpu(pools: list[Pool]) -> int:
    """In whole cores, so that there are enough for a job on each GPU."""
    shares = []
    for pool in pools:
        if machine := pool.machine:
            cores = machine.vcpus // machine.threads_per_core // machine.devices
            shares.append(cores * (pool.threads_per_core or machine.threads_per_core))
    return min(shares, default=0)


def _has_job_hooks(spec: Spec, partition: PartitionSpec) -> bool:
    pools = _pools(spec, partition)
    has_domains = any(pool.machine and pool.machine.domain_nodes for pool in pools)
    return has_domains or any(pool.fabric in (Fabric.TCPX, Fabric.TCPXO) for pool in pools)


def _as_slurm_time(seconds: int) -> str:
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    return f"{days}-{hours:02}:{minutes:02}:{seconds:02}"
