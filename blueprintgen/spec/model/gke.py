"""The `gke` section, with every default applied."""

from datetime import date

from blueprintgen.records import Record
from blueprintgen.spec.storage import Store


class Team(Record):
    name: str
    share: int
    storage: dict[str, str]  # a store's name → `read` or `write`
    members: tuple[str, ...]

    def may_write(self, store: Store) -> bool:
        return self.storage.get(store.name) == "write" and not store.read_only


class SiteManifest(Record):
    name: str
    text: str
    priority_classes: dict[str, bool]  # that it defines, each with whether it is the default


class Exclusion(Record):
    name: str
    first_day: date
    last_day: date


class GkeSpec(Record):
    max_pods_per_node: int  # an accelerator's node runs few pods, and each costs addresses
    kueue: bool
    jobset: bool
    version: str | None = None
    release_channel: str | None = None
    lws: bool = False
    ray: bool = False
    dns_endpoint: bool = False
    security_group: str | None = None
    dranet: bool = False
    fallback: list[str] | None = None
    auto_provision: bool = False
    inference_gateway: bool = False
    pathways: bool = False
    registry: str | None = None
    teams: tuple[Team, ...] = ()
    manifests: tuple[SiteManifest, ...] = ()
    maintenance_start: str | None = None
    exclusions: tuple[Exclusion, ...] = ()
