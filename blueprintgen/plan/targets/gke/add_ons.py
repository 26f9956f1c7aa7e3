"""What is installed in the cluster, once for all pools: fabric software, Kueue and JobSet."""

from collections.abc import Iterator

from blueprintgen.catalog.gke import facts_of
from blueprintgen.plan.model import Site
from blueprintgen.plan.targets.gke import as_built, gateway, mirror
from blueprintgen.plan.targets.gke.claims import VolumeClaim
from blueprintgen.plan.targets.gke.compute_class import plan_compute_class
from blueprintgen.plan.targets.gke.queues import plan_queues
from blueprintgen.plan.values import Expression, File
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec

_LWS = "lws"


class AddOns(Record):
    settings: dict[str, object]  # for kubectl-apply
    mirrored: dict[str, object]  # for mirrored-add-ons, which comes first; empty without a mirror
    # More kubectl-apply modules, which come after it, with the manifests of each by its id.
    later: dict[str, list[dict[str, object]]]
    files: tuple[File, ...]


class _Manifest(Record):
    name: str  # of its Helm release, which the module would otherwise name by a hash
    file: File
    variables: dict[str, Expression] | None = None

    @property
    def entry(self) -> dict[str, object]:
        variables = {"template_vars": self.variables} if self.variables else {}
        return {"name": self.name, "source": self.file.staged, **variables}


def plan_add_ons(site: Site, claims: list[VolumeClaim]) -> AddOns:
    first_form = [claim for claim in claims if claim.is_first_form]
    spec, own = site.spec, list(_own_manifests(site, first_form))
    queues = None
    if spec.gke.kueue:
        planned = plan_queues(site, first_form)
        queues = _Manifest("queues", _file("queues", "queues", planned), planned.variables)
    volumes = _volume_manifests([claim for claim in claims if not claim.is_first_form])
    sites = [
        _Manifest(f"site-{each.name}", File(f"files/site/{each.name}.yaml", "", text=each.text))
        for each in spec.gke.manifests
    ]
    files = tuple(each.file for each in (*own, queues, *volumes, *sites) if each)
    urls = _vendor_urls(site)
    mirrored: dict[str, object] = {}
    if spec.gke.registry and (urls or mirror.charts(spec)):
        mirrored = {
            "registry": spec.gke.registry,
            "charts": mirror.charts(spec),
            "manifest_urls": urls,
        }
        settings: dict[str, object] = {}
        if queues:
            own.append(queues)
    else:
        settings = _charts(spec, queues)
    vendors = [_vendor_entry(name, url, is_mirrored=bool(mirrored)) for name, url in urls.items()]
    if entries := [*vendors, *(manifest.entry for manifest in own)]:
        settings["apply_manifests"] = entries
    later = {
        module_id: [each.entry | {"wait_for_rollout": False} for each in manifests]
        for module_id, paths, manifests in (
            ("volume_claims", "files/claims.yaml", volumes),
            ("site_manifests", "files/site/", sites),
        )
        if as_built.keeps_module(site, module_id, paths, is_needed=bool(manifests))
    }
    return AddOns(settings, mirrored, later, files)


def _volume_manifests(claims: list[VolumeClaim]) -> list[_Manifest]:
    variables = {name: value for claim in claims for name, value in claim.variables.items()}
    return [_Manifest("claims", _file("claims", "volume", claims), variables)] if claims else []


def _vendor_entry(name: str, url: str, *, is_mirrored: bool) -> dict[str, object]:
    """Nodes may come much later than the cluster, so nothing waits for a vendor's DaemonSet.

    LeaderWorkerSet is waited for, as its webhook must answer before one can be made.
    """
    content = Expression(f'$(mirrored_add_ons.manifests["{name}"])')
    origin = {"content": content} if is_mirrored else {"source": url}
    return {"name": name, **origin, "wait_for_rollout": name == _LWS}


def _charts(spec: Spec, queues: _Manifest | None) -> dict[str, object]:
    """The settings with which kubectl-apply installs Kueue, JobSet and the DRA driver."""
    settings: dict[str, object] = {}
    if queues:
        kueue = {
            "install": True,
            "version": mirror.KUEUE_VERSION,
            "config_path": queues.file.staged,
        }
        sizes = {f"controller_{name}": size for name, size in mirror.kueue_resources(spec).items()}
        variables = {"config_template_vars": queues.variables} if queues.variables else {}
        settings["kueue"] = {**kueue, **sizes, **variables}
    if spec.gke.jobset:
        settings["jobset"] = {"install": True, "version": mirror.JOBSET_VERSION}
    if driver := mirror.dra_driver(spec):
        settings["nvidia_dra_driver"] = {
            "install": True,
            "version": driver.version,
            "accelerator_type": driver.accelerator,
        }
    return settings


def _vendor_urls(site: Site) -> dict[str, str]:
    spec = site.spec
    fabrics = filter(None, (facts_of(pool.machine).fabric for pool in spec.pools.values()))
    urls = {name: url for fabric in fabrics for name, url in fabric.manifests.items()}
    return urls | ({_LWS: mirror.LWS_MANIFEST} if spec.gke.lws else {}) | gateway.manifests(site)


def _own_manifests(site: Site, claims: list[VolumeClaim]) -> Iterator[_Manifest]:
    spec = site.spec
    pools = spec.pools.values()
    if nodes := sum(pool.max_nodes for pool in pools if facts_of(pool.machine).dra_driver):
        # A plugin and a domain's daemon on each node, and the controller, twice in a rollout.
        quota = {"pods": 2 * nodes + 2, "has_namespace": bool(spec.gke.registry)}
        yield _Manifest("dra-quota", _file("dra-quota", "dra-quota", quota))
    if chosen := plan_compute_class(site):
        file = _file("compute-class", "compute-class", chosen)
        yield _Manifest("compute-class", file, chosen.variables)
    for claim in () if spec.gke.teams else claims:  # A team's are in the queues' manifest.
        name = f"volume-{claim.name}"
        yield _Manifest(name, _file(name, "volume", [claim]), claim.variables)


def _file(name: str, template: str, subject: object) -> File:
    return File(f"files/{name}.yaml", f"gke/{template}.yaml.j2", subject)
