"""A module with its settings resolved as gcluster would."""

from enum import StrEnum

from blueprintgen.blueprint.interface import Interface
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.releases import Release
from blueprintgen.blueprint.syntax import Reference
from blueprintgen.blueprint.values import Unknown, Value
from blueprintgen.cloud.toolkit import Version
from blueprintgen.findings import Position
from blueprintgen.records import Record

# The Toolkit's modules whose machines, networks and storage the model covers, or that have none.
_MODELLED = """
    artifact-registry batch-job-template batch-login-node bigquery-dataset bigquery-table cloud-run
    cloud-storage-bucket controller custom-image dashboard filestore firewall-rules gcloud
    gke-cluster
    gke-job-template gke-node-pool gke-persistent-volume gke-storage gpu-rdma-vpc htcondor-setup
    kubectl-apply login managed-lustre mig multivpc netapp-storage-pool netapp-volume nfs-server
    nodeset nodeset-dynamic nodeset-tpu parallelstore partition pre-existing-gke-cluster
    pre-existing-network-storage pre-existing-subnetwork pre-existing-vpc private-service-access
    redis resource-policy service-account slurm-cloudsql-federation spack-setup spanner
    startup-script vm-instance vpc wait-for-startup workload_identity_binding
""".split()  # noqa: SIM905


class Origin(StrEnum):
    """Where a setting comes from. Each beats the ones after it."""

    FILE = "file"
    USE = "use"
    VARIABLE = "variable"  # one with the input's name
    DEFAULT = "default"


class Setting(Record):
    value: Value
    origin: Origin
    at: Position  # its key, the entry in `use`, the variable, or else the module's id
    modules: tuple[str, ...] = ()  # ids of the modules whose outputs it reads


class Module(Record):
    id: str
    kind: ModuleKind
    source: str
    packer: bool
    group: str
    use: dict[str, Position]
    settings: dict[str, Setting]  # with an interface, every input that has a value
    interface: Interface | None
    release: Release | None  # None unless it is one of the Toolkit's modules
    # Its release has no module at this path. `interface` is then that of the same module at its
    # right path, or else in the nearest release that has it.
    missing: bool
    at: Position
    source_at: Position
    listed_outputs: dict[str, Position]  # under its `outputs`

    @property
    def embedded(self) -> bool:
        """Whether its source names a module that is built into gcluster."""
        return self.source.startswith(("modules/", "community/"))

    @property
    def modelled(self) -> bool:
        """Whether blueprintgen knows what it builds, and not only its interface."""
        return self.kind in _MODELLED if self.release else bool(self.kind)

    @property
    def is_exact(self) -> bool:
        """Whether its interface is its own, and not that of the nearest known release."""
        return self.release is None or self.release.exact

    def since(self, tag: str) -> bool:
        """Whether it is a Toolkit module of the release `tag` or a later one."""
        return bool(self.release and self.release.stated_version >= Version.of(tag))

    def before(self, tag: str) -> bool:
        """Whether it is a Toolkit module of a release earlier than `tag`."""
        return bool(self.release and self.release.stated_version < Version.of(tag))

    def value(self, name: str) -> Value:
        """A setting's value, or null. A required one that is missing may yet come from `--vars`."""
        if setting := self.settings.get(name):
            return setting.value
        if not self.interface:
            return Value(None, self.at)
        if name in self.interface.required:
            return Value(Unknown(f"$(vars.{name})"), self.at)
        return Value.of(self.interface.later_defaults.get(name), self.at)

    def place(self, *names: str) -> Position:
        """Where the blueprint gives the first of these settings, or else the module's id."""
        return next((self.settings[name].at for name in names if self.is_given(name)), self.at)

    def is_given(self, name: str) -> bool:
        return name in self.settings and self.settings[name].origin is not Origin.DEFAULT

    def wired_to(self, name: str) -> tuple[str, ...]:
        """The ids of the modules whose outputs a setting reads."""
        return self.settings[name].modules if name in self.settings else ()


class Mention(Record):
    """A variable or output named in an expression."""

    reference: Reference
    module: str | None  # the module whose setting names it; None in a variable or backend
    at: Position


class StrayKey(Record):
    """A key of the blueprint, a group or a module that gcluster does not know."""

    key: str
    at: Position
    choices: list[str]


class Unreadable(Record):
    """An expression that gcluster cannot evaluate."""

    cause: str
    excerpt: str
    module: str | None
    at: Position
