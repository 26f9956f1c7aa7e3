"""Alerting policies, on the logs and metrics that each target has. docs/health.md lists them."""

from collections.abc import Iterable, Iterator

from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud import xids
from blueprintgen.plan.model import Site
from blueprintgen.records import Record, asdict, replace
from blueprintgen.spec.model import Spec
from blueprintgen.spec.storage import KINDS

_FULL_PERCENT = 90
_VM_NAME = 'labels."compute.googleapis.com/resource_name"'
_SEE_README = "The cluster's README has the steps for a bad node."
_LOST_VM = (
    'log_id("cloudaudit.googleapis.com/system_event") AND protoPayload.methodName='
    '("compute.instances.hostError" OR "compute.instances.terminateOnHostMaintenance")'
)


class LogAlert(Record):
    title: str
    advice: str
    filter: str  # in the Logging query language


class MetricAlert(Record):
    title: str
    advice: str
    query: str  # in PromQL
    minutes: int = 10


_Alerts = Iterator[tuple[str, LogAlert | MetricAlert]]


def plan_alerts(site: Site) -> dict[str, object]:
    """The settings of terraform/alerts."""
    spec = site.spec
    assert spec.alerts
    if spec.target == TargetId.SLURM:
        own = _slurm(spec)
    else:
        own = _kubernetes(spec) if spec.target == TargetId.GKE else _plain_vms(spec)
    alerts = dict((*own, *_storage(site)))
    if not any(pool.machine and not pool.machine.is_tpu for pool in spec.pools.values()):
        del alerts["fatal-xid"]
    settings: dict[str, object] = {key: [*each] for key, each in spec.alerts._asdict().items()}
    for key, kind in (("log_alerts", LogAlert), ("metric_alerts", MetricAlert)):
        settings[key] = {name: asdict(a) for name, a in alerts.items() if isinstance(a, kind)}
    return {key: value for key, value in settings.items() if value}


def _any(filters: Iterable[str]) -> str:
    return " OR ".join(f"({each})" for each in filters)


def _prefix(spec: Spec, parts: Iterable[str]) -> str:
    """Matches the start of a VM's name, and not that of a cluster with a longer name."""
    return f"{spec.name}-({'|'.join(parts)})"


def _fatal_xid(filter_: str) -> tuple[str, LogAlert]:
    return "fatal-xid", LogAlert("a GPU has had a fatal Xid error", _SEE_README, filter_)


def _failed_start(*filters: str) -> tuple[str, LogAlert]:
    advice = "The log entry has the cause, such as a lack of capacity or quota, or a failed script."
    return "failed-start", LogAlert("a node was not created or did not boot", advice, _any(filters))


def _failed_script(vms: str) -> str:
    """What `stop` in node.sh writes."""
    return f'log_id("blueprintgen") AND severity>=ERROR AND textPayload=~"^{vms}"'


def _slurm(spec: Spec) -> _Alerts:
    def logged(log: str, message: str) -> str:
        """slurm-gcp names the logs, and labels them."""
        ours = f'log_id("{log}") AND labels.cluster_name="{spec.name}"'
        return f'{ours} AND jsonPayload.message=~"{message}"'

    vms = _prefix(spec, ("controller", "login", *(name.replace("-", "") for name in spec.pools)))
    syslog = f'log_id("syslog") AND {_VM_NAME}=~"^{vms}" AND jsonPayload.message=~'
    labelled = f'monitored_resource="gce_instance", metadata_user_ghpc_deployment="{spec.name}"'
    controller = "Log in to the controller, and read `journalctl -u slurmctld` and /var/log/slurm."
    out = "state set to (DRAIN|DOWN|FAIL)|not responding, setting DOWN|state to INVAL"
    yield (
        "lost-node",
        LogAlert(
            "a node is drained or down",
            f"`sinfo --list-reasons` says why. {_SEE_README}",
            logged("slurmctld", out),
        ),
    )
    yield (
        "health-warning",
        LogAlert(
            "a health check has left a doubtful node in service",
            "Many nodes share the fault, or a check got no answer. The log entry says which.",
            f'{syslog}"blueprintgen-health.*not drained"',
        ),
    )
    yield _fatal_xid(f'{syslog}"{xids.KERNEL_MESSAGE}"')
    yield _failed_start(
        _failed_script(vms),
        logged("setup", "Aborting setup"),
        logged("slurm_resume", "^ERROR"),
        logged("slurmctld", "not resumed by ResumeTimeout"),
    )
    yield (
        "stuck-controller",
        LogAlert(
            "the controller cannot manage its nodes",
            controller,
            logged("slurm_sync", "failed to sync instances"),
        ),
    )
    yield (
        "silent-controller",
        MetricAlert(
            "slurmctld is not running",
            controller,
            "absent(agent_googleapis_com:processes_rss_usage"
            f'{{{labelled}, command=~".*slurmctld.*"}})',
            minutes=15,
        ),
    )
    yield (
        "full-disk",
        MetricAlert(
            "a disk of the controller or a login node is nearly full",
            "Delete files from it. Slurm stops when it cannot save its state.",
            f'agent_googleapis_com:disk_percent_used{{{labelled}, state="used", device!~".*loop.*",'
            f' metadata_user_slurm_instance_role=~"controller|login"}} > {_FULL_PERCENT}',
        ),
    )


def _kubernetes(spec: Spec) -> _Alerts:
    def logged(log: str, condition: str) -> str:
        return f'log_id("{log}") AND resource.labels.cluster_name="{spec.name}" AND {condition}'

    yield (
        "lost-node",
        MetricAlert(
            "a node is not ready",
            f"GKE repairs most nodes by itself. {_SEE_README}",
            'kubernetes_io:node_status_condition{monitored_resource="k8s_node", '
            f'cluster_name="{spec.name}", condition="Ready", status!="True"}} > 0',
        ),
    )
    yield (
        "drained-node",
        LogAlert(
            "a node is cordoned",
            f"An upgrade, a repair or an administrator has done that. {_SEE_README}",
            logged("events", 'jsonPayload.reason="NodeNotSchedulable"'),
        ),
    )
    # The event of GKE's device plugin.
    xid = f'jsonPayload.reason="XIDError" AND jsonPayload.message=~"XID=({xids.ANY_FATAL})$"'
    yield _fatal_xid(logged("events", xid))
    yield _failed_start(
        logged(
            "container.googleapis.com/cluster-autoscaler-visibility",
            'jsonPayload.resultInfo.results.errorMsg.messageId:"scale.up.error"',
        )
    )


def _plain_vms(spec: Spec) -> _Alerts:
    """They have no Ops Agent, so their kernel's messages come from the serial port."""
    vms = f"{_prefix(spec, spec.pools)}-"
    named = f'protoPayload.resourceName=~"/instances/{vms}"'
    yield (
        "lost-node",
        LogAlert(
            "a VM has lost its host",
            "The host failed or is under maintenance. Check that the VM runs again.",
            f"{_LOST_VM} AND {named}",
        ),
    )
    serial = f'log_id("serialconsole.googleapis.com/serial_port_1_output") AND {_VM_NAME}=~"^{vms}"'
    name, xid = _fatal_xid(f'{serial} AND textPayload=~"{xids.KERNEL_MESSAGE}"')
    yield name, replace(xid, advice="Reboot the VM. If that does not help, report its host.")
    yield _failed_start(
        _failed_script(vms),
        'log_id("cloudaudit.googleapis.com/activity") AND severity>=ERROR AND '
        f'protoPayload.methodName:"compute.instances.insert" AND {named}',
    )


def _storage(site: Site) -> _Alerts:
    advice = "Delete files, or raise its `size_gib` in the spec and update."
    sized = [volume for volume in site.storage.volumes if volume.store.size_gib]
    for kind in KINDS:
        if names := "|".join(volume.name for volume in sized if type(volume.store) is kind):
            query = f"{kind.percent_used(names)} > {_FULL_PERCENT}"
            yield f"full-{kind.type}", MetricAlert(f"{kind.noun} is nearly full", advice, query)
