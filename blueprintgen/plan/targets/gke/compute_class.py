"""The ComputeClass of `gke.fallback`: which pools the autoscaler tries, in order."""

import re
from collections.abc import Iterator

from blueprintgen.catalog import Capacity
from blueprintgen.catalog.gke import facts_of
from blueprintgen.cloud.instances import BOOT_DISK_GIB
from blueprintgen.findings import Finding, warning
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import capacity, nics, scheduling
from blueprintgen.plan.targets.gke.control_plane import node_account
from blueprintgen.plan.targets.gke.node_pools import parts_of
from blueprintgen.plan.values import Expression
from blueprintgen.records import Record, asdict
from blueprintgen.spec.model import Pool, Spec

# From the CRD, in GoogleCloudPlatform/compute-class-api.
_TAINT_VALUE = r"([a-z0-9][-A-Za-z0-9_.]{1,61})?[A-Za-z0-9]"


class ComputeClass(Record):
    name: str
    priorities: list[dict[str, object]]
    pool_config: dict[str, object]  # empty unless GKE creates node pools
    secure_boot: bool  # of those node pools
    # What is known only at deploy time. Terraform puts each in place of its ${name}.
    variables: dict[str, Expression]


def plan_compute_class(site: Site) -> ComputeClass | None:
    spec, pools = site.spec, scheduling.class_pools(site)
    if not pools:
        return None
    created = [pool for pool in pools if scheduling.is_auto_provisioned(spec, pool)]
    priorities = [
        _machine_priority(site, pool) if pool in created else _node_pool_priority(spec, pool)
        for pool in pools
    ]
    if not created:
        return ComputeClass(scheduling.FALLBACK, priorities, {}, False, {})
    config: dict[str, object] = {"serviceAccount": "${node_account}"}
    if any(nics.uses_dranet(spec, pool) for pool in created):
        config["dra"] = {"networking": {"enabled": True}}
    if spec.network.external_ips:
        config["ipType"] = "public"
    variables = {"node_account": Expression(f"$({node_account(spec).id}.service_account_email)")}
    blanks = (capacity.variable_of(pool) for pool in created if not pool.reservation)
    variables |= {blank.name: blank.ref for blank in blanks if blank}
    return ComputeClass(scheduling.FALLBACK, priorities, config, spec.security.shielded, variables)


def taint_faults(spec: Spec) -> Iterator[Finding]:
    for pool in spec.pools.values():
        for taint in pool.taints if scheduling.is_auto_provisioned(spec, pool) else ():
            if taint.value and not re.fullmatch(_TAINT_VALUE, taint.value):
                message = f"a ComputeClass does not take the value of {taint.key}={taint.value}"
                remedy = "Use one character, or three or more that do not start with a capital."
                yield (pool.source / "taints").error(message, remedy, "spec-unsupported")


def class_warnings(site: Site) -> Iterator[Finding]:
    for pool in scheduling.fallback_pools(site.spec):
        if not scheduling.class_hardware(site, pool):
            message = (
                f"the Toolkit cannot label the existing nodes of {pool.name} for the ComputeClass, "
                f"so only jobs in the queue {scheduling.FALLBACK} fall back to or from them"
            )
            remedy = (
                "A pool under a new name joins the class. If the cluster is not deployed yet, "
                f"remove the entry `compute class of {pool.name}` from cluster.lock."
            )
            at = (site.spec.source / "gke" / "fallback").at
            yield warning("spec-unsupported", at, message, remedy)


def _node_pool_priority(spec: Spec, pool: Pool) -> dict[str, object]:
    return {"nodepools": [part.name for part in parts_of(spec, pool)]}


def _machine_priority(site: Site, pool: Pool) -> dict[str, object]:
    spec = site.spec
    rule: dict[str, object] = {"machineType": pool.machine_type, **_devices(pool)}
    if nics.uses_dranet(spec, pool):
        rule["acceleratorNetworkProfile"] = "auto"
    if pool.capacity.reserved:
        rule["reservations"] = {"affinity": "Specific", "specific": [_reservation(spec, pool)]}
    else:  # A reservation gives the zone itself.
        rule["location"] = {"zones": list(pool.zones)}
    if pool.capacity.flex:
        rule |= {"flexStart": {"enabled": True}, "maxRunDurationSeconds": pool.max_run_seconds}
    if pool.taints:
        rule["taints"] = [
            {key: text for key, text in asdict(taint).items() if text} for taint in pool.taints
        ]
    storage = {"bootDiskType": pool.disk_type, "bootDiskSize": pool.disk_gib or BOOT_DISK_GIB}
    if spec.security.kms_key:
        storage["bootDiskKMSKey"] = spec.security.kms_key
    return rule | {
        "spot": pool.capacity is Capacity.SPOT,
        "storage": storage,
        "maxPodsPerNode": spec.gke.max_pods_per_node,
        "nodeLabels": pool.labels | scheduling.own_labels(site, pool),
    }


def _devices(pool: Pool) -> dict[str, object]:
    if not pool.machine:
        return {}
    devices = {"type": pool.machine.device.type, "count": pool.machine.devices}
    if pool.slices:
        return {"tpu": devices | {"topology": pool.slices.topology}}
    return {"gpu": devices | {"driverVersion": facts_of(pool.machine).driver.lower()}}


def _reservation(spec: Spec, pool: Pool) -> dict[str, object]:
    named, blank = pool.reservation, capacity.variable_of(pool)
    if not named:
        assert blank
        return {"name": f"${{{blank.name}}}", "zones": [spec.zone]}
    entry: dict[str, object] = {"name": named.name, "zones": [spec.zone]}
    if named.project:
        entry["project"] = named.project
    if named.block:
        inner = {"reservationSubBlock": {"name": named.sub_block}} if named.sub_block else {}
        entry["reservationBlock"] = {"name": named.block, **inner}
    return entry
