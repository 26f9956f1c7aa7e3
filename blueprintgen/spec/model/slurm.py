"""The `slurm` section, with every default applied."""

from collections.abc import Mapping

from blueprintgen.records import Record
from blueprintgen.spec.source import Source


class PartitionSpec(Record):
    name: str
    source: Source
    pools: tuple[str, ...]
    is_default: bool
    max_seconds: int | None
    conf: dict[str, str]
    shared: bool | None = None  # None leaves it to the machines


class QosSpec(Record):
    name: str
    priority: int
    preemptible: bool
    max_seconds: int | None
    max_gpus_per_user: int | None


class AccountSpec(Record):
    name: str
    share: int
    max_gpus: int | None
    qos: tuple[str, ...]
    users: tuple[str, ...]


class SlurmSpec(Record):
    partitions: tuple[PartitionSpec, ...]
    logins: int
    accounting: str
    health: str
    qos: tuple[QosSpec, ...] = ()  # with `normal`, if there is any
    accounts: tuple[AccountSpec, ...] = ()
    backup_controller: bool = False
    controller_machine_type: str | None = None
    login_machine_type: str | None = None
    tcpx_kernel_secret: str | None = None
    conf: Mapping[str, str] = {}

    def partition_of(self, pool: str) -> str:
        """The partition in which to test a pool: the one with the fewest other pools."""
        having = (partition for partition in self.partitions if pool in partition.pools)
        return min(having, key=lambda each: (len(each.pools), not each.is_default)).name

    @property
    def has_database(self) -> bool:
        return self.accounting == "cloud-sql"
