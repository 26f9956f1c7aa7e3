"""The APIs that a blueprint needs, and the roles of whoever deploys it.

`_BY_KIND` has a row for each kind of module. One that has no row adds nothing.
"""

from collections.abc import Iterator

from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.model import Blueprint
from blueprintgen.blueprint.module import Module
from blueprintgen.records import Record


class Access(Record):
    """A predefined role, and the permissions in it that a deployment uses first."""

    role: str
    permissions: tuple[str, ...]


class Grant(Record):
    """A role that the deployer needs on one project."""

    role: str
    project: str | None  # None when it is unknown
    permissions: tuple[str, ...]
    modules: tuple[str, ...]  # the ids of those that need it


def _access(role: str, *permissions: str) -> Access:
    return Access(f"roles/{role}", permissions)


def _instances(*permissions: str) -> Access:
    return _access("compute.instanceAdmin.v1", *(f"compute.{name}" for name in permissions))


def _networks(*permissions: str) -> Access:
    return _access("compute.networkAdmin", *(f"compute.{name}" for name in permissions))


# These may be granted on a single account, bucket, subnet or reservation in place of its project.
ACT_AS = _access("iam.serviceAccountUser", "iam.serviceAccounts.actAs")
USE_SUBNET = _access("compute.networkUser", "compute.subnetworks.use")
SHARE_BUCKET = _access("storage.admin", "storage.buckets.setIamPolicy")
READ_RESERVATION = _access("compute.viewer", "compute.reservations.get")

_LIST_APIS = _access("serviceusage.serviceUsageConsumer", "serviceusage.services.get")
_VMS = _instances("instances.create", "disks.create")
_TEMPLATES = _instances("instanceTemplates.create")
_GROUPS = _instances("instanceGroupManagers.create")
_VPC = _networks("networks.create", "subnetworks.create")
_ROUTED_VPC = (_VPC, _networks("routers.create", "addresses.create"))
_READ_NETWORK = _access("compute.networkViewer", "compute.networks.get")
_FIREWALL = _access("compute.securityAdmin", "compute.firewalls.create")
_BUCKET = _access("storage.admin", "storage.buckets.create")
_ACCOUNT_POLICY = _access("iam.serviceAccountAdmin", "iam.serviceAccounts.setIamPolicy")
_PROJECT_POLICY = _access(
    "resourcemanager.projectIamAdmin", "resourcemanager.projects.setIamPolicy"
)
_KUBERNETES = _access("container.admin", "container.clusters.get", "container.clusterRoles.create")
_CLOUD_RUN = _access("run.admin", "run.services.create")
_SECRETS = _access("secretmanager.admin", "secretmanager.secrets.create")
_IAP = _access("iap.tunnelResourceAccessor", "iap.tunnelInstances.accessViaIAP")

# Each item is an API, without `.googleapis.com`, or an `Access`. The APIs include those in the
# module's metadata.yaml, because gcluster refuses a project that lacks one.
_Needs = tuple[str | Access, ...]
_ALWAYS = ("cloudresourcemanager", "compute", "iam", "serviceusage", "storage")
_BY_KIND: dict[str, _Needs] = {
    # Networks
    ModuleKind.VPC: (*_ROUTED_VPC, _FIREWALL),
    ModuleKind.MULTIVPC: (*_ROUTED_VPC, _FIREWALL),
    ModuleKind.GPU_RDMA_VPC: (_VPC,),
    ModuleKind.FIREWALL_RULES: (_FIREWALL,),
    ModuleKind.PRE_EXISTING_VPC: (_READ_NETWORK,),
    ModuleKind.PRIVATE_SERVICE_ACCESS: (
        "servicenetworking",
        _networks("globalAddresses.createInternal"),
        _access("compute.networkAdmin", "servicenetworking.services.addPeering"),
    ),
    # Identities
    ModuleKind.SERVICE_ACCOUNT: (_access("iam.serviceAccountAdmin", "iam.serviceAccounts.create"),),
    ModuleKind.WORKLOAD_IDENTITY_BINDING: (_ACCOUNT_POLICY,),
    ModuleKind.SECRET_ACCESS: (
        "secretmanager",
        _access("secretmanager.admin", "secretmanager.secrets.setIamPolicy"),
    ),
    ModuleKind.ACT_AS: (_ACCOUNT_POLICY,),
    ModuleKind.LOGIN_ACCESS: (
        *("iap", "oslogin", _ACCOUNT_POLICY, _PROJECT_POLICY),
        _access("iap.admin", "iap.tunnelInstances.setIamPolicy"),
    ),
    ModuleKind.INTERNAL_ADDRESS: (_networks("addresses.createInternal"),),
    ModuleKind.DISK_SNAPSHOTS: (
        _instances("resourcePolicies.create", "disks.addResourcePolicies"),
    ),
    ModuleKind.PRIVATE_ENDPOINT: (
        *("dns", "servicedirectory"),
        _networks("globalAddresses.createInternal", "globalForwardingRules.pscCreate"),
        _access("dns.admin", "dns.managedZones.create"),
        _access("servicedirectory.editor", "servicedirectory.namespaces.create"),
    ),
    # Storage
    ModuleKind.BUCKET_ACCESS: (SHARE_BUCKET,),
    ModuleKind.CONFIG_BUCKET: (_BUCKET,),
    ModuleKind.CLOUD_STORAGE_BUCKET: (_BUCKET,),
    ModuleKind.FILESTORE: ("file", _access("file.editor", "file.instances.create")),
    ModuleKind.FILESTORE_BACKUPS: (
        "backupdr",
        _access("backupdr.admin", "backupdr.backupVaults.create", "backupdr.backupPlans.create"),
    ),
    ModuleKind.MANAGED_LUSTRE: ("lustre", _access("lustre.admin", "lustre.instances.create")),
    ModuleKind.PARALLELSTORE: (
        "parallelstore",
        _access("parallelstore.admin", "parallelstore.instances.create"),
    ),
    ModuleKind.NETAPP_STORAGE_POOL: (
        "netapp",
        "servicenetworking",
        _access("netapp.admin", "netapp.storagePools.create"),
    ),
    ModuleKind.NETAPP_VOLUME: ("netapp", _access("netapp.admin", "netapp.volumes.create")),
    ModuleKind.NFS_SERVER: (_VMS, ACT_AS),
    # Machines
    ModuleKind.CUSTOM_IMAGE: ("logging", _VMS, _instances("images.create"), ACT_AS),
    ModuleKind.VM_INSTANCE: (_VMS, ACT_AS),
    ModuleKind.MIG: (_GROUPS,),
    ModuleKind.GPU_MIG: (_VMS, _TEMPLATES, _GROUPS, ACT_AS),
    ModuleKind.RESOURCE_POLICY: (_instances("resourcePolicies.create"),),
    ModuleKind.CONTROLLER: (_VMS, _TEMPLATES, ACT_AS),
    ModuleKind.BATCH_JOB_TEMPLATE: ("batch", _TEMPLATES, _BUCKET, ACT_AS),
    ModuleKind.BATCH_LOGIN_NODE: ("batch", _VMS, _BUCKET, ACT_AS),
    ModuleKind.SPACK_SETUP: (_BUCKET,),
    ModuleKind.DASHBOARD: (
        "monitoring",
        _access("monitoring.dashboardEditor", "monitoring.dashboards.create"),
    ),
    ModuleKind.BUILT_IMAGES: (_instances("images.get"),),
    ModuleKind.ALERTS: (
        *("logging", "monitoring"),
        _access(
            "monitoring.editor",
            *("monitoring.alertPolicies.create", "monitoring.notificationChannels.create"),
        ),
        _access("logging.configWriter", "logging.notificationRules.create"),
    ),
    # GKE and Cloud Run
    ModuleKind.POD_ACCESS: (
        *("container", SHARE_BUCKET),
        _access("container.admin", "container.serviceAccounts.get"),
    ),
    ModuleKind.GKE_CLUSTER: (
        "container",
        _access("container.admin", "container.clusters.create"),
        ACT_AS,
    ),
    ModuleKind.GKE_NODE_POOL: (
        "container",
        _access("container.admin", "container.clusters.update"),
        ACT_AS,
    ),
    ModuleKind.PRE_EXISTING_GKE_CLUSTER: ("container",),
    ModuleKind.KUBECTL_APPLY: ("container", _KUBERNETES),
    ModuleKind.MIRRORED_ADD_ONS: ("container", _KUBERNETES),
    ModuleKind.CLOUD_RUN: ("run", _CLOUD_RUN, ACT_AS),
    ModuleKind.GPU_CLOUD_RUN: ("run", _CLOUD_RUN, ACT_AS),
    # Databases and registries
    ModuleKind.ARTIFACT_REGISTRY: (
        *("artifactregistry", "cloudbuild", "secretmanager"),
        _access("artifactregistry.admin", "artifactregistry.repositories.create"),
    ),
    ModuleKind.BIGQUERY_DATASET: (
        "bigquery",
        _access("bigquery.dataEditor", "bigquery.datasets.create"),
    ),
    ModuleKind.BIGQUERY_TABLE: ("bigquery",),
    ModuleKind.REDIS: ("redis", _access("redis.admin", "redis.instances.create")),
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: (
        *("servicenetworking", "sqladmin"),
        _access("cloudsql.admin", "cloudsql.instances.create"),
    ),
    ModuleKind.DATABASE_PROTECTION: (
        "sqladmin",
        _access("cloudsql.admin", "cloudsql.databases.create"),
    ),
    ModuleKind.SPANNER: ("spanner", _access("spanner.admin", "spanner.instances.create")),
}
# What the Toolkit's module needs, and ours of the same kind does not.
_TOOLKIT_ONLY: dict[str, _Needs] = {
    ModuleKind.SLURM_CLOUDSQL_FEDERATION: (
        "bigqueryconnection",
        _access("bigquery.connectionAdmin", "bigquery.connections.create"),
    ),
}
# What a module needs besides when one of its settings is on, or is given a value.
_BY_SETTING: dict[tuple[str, str], _Needs] = {
    (ModuleKind.SERVICE_ACCOUNT, "project_roles"): (_PROJECT_POLICY,),
    (ModuleKind.STARTUP_SCRIPT, "runners"): (_BUCKET,),
    (ModuleKind.CUSTOM_IMAGE, "shell_scripts"): (_IAP,),
    (ModuleKind.CUSTOM_IMAGE, "ansible_playbooks"): (_IAP,),
    (ModuleKind.CONTROLLER, "create_bucket"): (_BUCKET,),
    (ModuleKind.CONTROLLER, "cloudsql"): ("secretmanager", _SECRETS),
    (ModuleKind.CONTROLLER, "enable_backup_controller"): (_GROUPS,),
    (ModuleKind.GKE_CLUSTER, "configure_workload_identity_sa"): (_ACCOUNT_POLICY,),
    (ModuleKind.GKE_CLUSTER, "enable_inference_gateway"): ("networkservices",),
    (ModuleKind.GPU_CLOUD_RUN, "invokers"): (_access("run.admin", "run.services.setIamPolicy"),),
}


def required_apis(blueprint: Blueprint) -> list[str]:
    """The APIs to enable in the blueprint's project, such as `file.googleapis.com`, sorted."""
    needs = (need for module in blueprint.modules.values() for need in _needs_of(module))
    names = {*_ALWAYS, *(need for need in needs if isinstance(need, str))}
    return sorted(f"{name}.googleapis.com" for name in names)


def required_roles(blueprint: Blueprint) -> list[Grant]:
    """The roles on the blueprint's own project, sorted, and then those on other projects."""
    home = blueprint.variable("project_id")
    permissions: dict[tuple[str | None, str], set[str]] = {
        (home, _LIST_APIS.role): set(_LIST_APIS.permissions)
    }
    modules: dict[tuple[str | None, str], list[str]] = {}
    for project, access, module in _accesses(blueprint):
        key = project or home, access.role
        permissions.setdefault(key, set()).update(access.permissions)
        modules.setdefault(key, []).append(module.id)
    grants = [
        Grant(role, project, tuple(sorted(used)), tuple(dict.fromkeys(users)))
        for (project, role), used in permissions.items()
        for users in [modules.get((project, role), [])]
    ]
    return sorted(
        grants, key=lambda grant: (grant.project != home, grant.project or "", grant.role)
    )


def _needs_of(module: Module) -> Iterator[str | Access]:
    yield from _BY_KIND.get(module.kind, ())
    if module.release:
        yield from _TOOLKIT_ONLY.get(module.kind, ())
    for (kind, setting), needs in _BY_SETTING.items():
        value = module.value(setting)
        if kind == module.kind and (value.is_set or value.is_unknown):
            yield from needs
    sources = (entry["source"].name or "" for entry in module.value("apply_manifests").items)
    if any("gateway-api-inference-extension" in source for source in sources):
        yield "networkservices"


def _accesses(blueprint: Blueprint) -> Iterator[tuple[str | None, Access, Module]]:
    """Each with its project, or None for the blueprint's own."""
    for module in blueprint.modules.values():
        project = module.value("project_id").text
        yield from ((project, n, module) for n in _needs_of(module) if isinstance(n, Access))
    for group in blueprint.machines:
        if group.reservation and group.reservation.project not in (None, group.project):
            yield group.reservation.project, READ_RESERVATION, group.module
        for network in filter(None, (nic.network for nic in group.nics)):
            if network.existing and network.project not in (None, group.project):
                yield network.project, USE_SUBNET, group.module
