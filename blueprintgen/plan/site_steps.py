"""What the cluster's README asks of its users on every target."""

from collections.abc import Iterator

from blueprintgen.catalog.targets import TargetId
from blueprintgen.plan.images import is_prebuilt
from blueprintgen.plan.model import Plan, Site
from blueprintgen.plan.software_steps import software_steps
from blueprintgen.plan.storage import Volume
from blueprintgen.plan.values import Stage, Step
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.slurm import STATE_STORE
from blueprintgen.spec.storage import Store

_KEY_USER = "roles/cloudkms.cryptoKeyEncrypterDecrypter"


class Sharing(Record):
    """What another cluster needs in order to use this one's storage and image."""

    spec: dict[str, object]  # with a placeholder in capitals for each value set by the deploy
    lookups: list[str]  # the commands that print those values


def caveats(spec: Spec) -> Iterator[str]:
    if spec.preset.caveat:
        yield spec.preset.caveat
    if any(is_prebuilt(spec, pool) for pool in spec.pools.values()):
        yield (
            "Google's Advanced Compute Images are in Preview. Their family moves when Google "
            "publishes a new one, so nodes that are created later may differ from the others."
        )


def site_steps(plan: Plan) -> Iterator[Step]:
    site, spec = plan.site, plan.site.spec
    if any(build.secret for build in site.images.builds):
        yield Step(
            "Ask Google for access to the TCPX kernel's private archive, and keep the credentials "
            "in Secret Manager as blueprintgen's `docs/nodes.md` says.",
            stage=Stage.BEFORE,
        )
    if any(volume.store.is_bucket and not volume.store.is_ours for volume in site.storage.volumes):
        text = "Whoever deploys needs `roles/storage.admin` on each existing bucket, to share it."
        yield Step(text, stage=Stage.BEFORE)
    yield from software_steps(site)
    yield from _key_grants(site)
    yield from _account_grants(plan)
    if not spec.network.existing:
        yield from _server_routes(site)
    if spec.network.restricted:
        yield from _restricted_egress(site)
    elif spec.network.without_nat:
        yield Step(
            "Nodes reach only Google's APIs: keep containers in Artifact Registry. That still "
            "includes other organisations' buckets. To shut those out, use `egress: restricted`."
        )


def _server_routes(site: Site) -> Iterator[Step]:
    for store in site.spec.storage.values():
        if server := store.server:
            text = (
                f"The blueprint makes no route to the server `{server}`. Unless it is in "
                f"`{site.networks.host.name}`, connect that VPC to the server's. "
                f"The server must admit `{site.storage.clients[0]}`."
            )
            yield Step(text, stage=Stage.GRANTS)


def sharing(site: Site) -> Sharing | None:
    spec, host = site.spec, site.networks.host
    ours = [v for v in site.storage.volumes if v.store.is_ours and v.store.name != STATE_STORE]
    shared: dict[str, object] = {}
    if builds := site.images.builds:
        build = builds[0]
        image = {"name": build.name} if build.name else {"family": build.family}
        shared["image"] = {"project": spec.project or "PROJECT_ID", **image}
    if any(not volume.store.is_bucket for volume in ours):
        subnet = host.subnets[0]
        host_project = host.existing.host_project if host.existing else None
        owner = {"project": host_project} if host_project else {}
        existing = {**owner, "vpc": host.name, "subnet": subnet.name, "range": str(subnet.range)}
        shared["network"] = {"existing": existing}
    if ours:
        shared["storage"] = {volume.store.name: _as_existing(volume.store) for volume in ours}
    lookups = [
        f"{volume.store.lookup(spec.name, spec.zone)} --project {spec.project or 'PROJECT_ID'}"
        for volume in ours
    ]
    return Sharing(shared, lookups) if shared else None


def _as_existing(store: Store) -> dict[str, str]:
    blank = store.id.upper()
    place = {"server": f"{blank}_ADDRESS", "export": store.export}
    if store.is_bucket:
        place = {"bucket": f"{blank}_BUCKET"}
    return {"type": str(store.mounted_as), **place, "mount": store.mount}


def restore_commands(site: Site, volume: Volume) -> list[str]:
    """They make a new instance from a backup, in the cluster's VPC."""
    spec, host = site.spec, site.networks.host
    project, network = spec.project or "PROJECT_ID", host.name
    if host.existing and (owner := host.existing.host_project):
        network = f"projects/{owner}/global/networks/{network}"
    place, name = f"--location {spec.region} --project {project}", f"{volume.name}-restored"
    return [
        f"gcloud backup-dr backup-vaults list {place}",
        f"gcloud backup-dr backups list --backup-vault VAULT {place} \\",
        "  --format 'value(name, createTime)'",
        *volume.store.restore(name, spec.zone, project, network, spec.security.kms_key),
    ]


def _key_grants(site: Site) -> Iterator[Step]:
    spec = site.spec
    if not (key := spec.security.kms_key):
        return
    needed = {
        "compute-system": spec.target != TargetId.CLOUD_RUN,
        "serverless-robot-prod": spec.target == TargetId.CLOUD_RUN,
        "gs-project-accounts": spec.target.boots_images,
        **{store.service_agent: True for store in spec.storage.values() if store.service_agent},
        "gcp-sa-backupdr": any(store.backup_days for store in spec.storage.values()),
        "gcp-sa-cloud-sql": spec.slurm.has_database,
        "gcp-sa-secretmanager": spec.slurm.has_database,
    }
    grant = f"gcloud kms keys add-iam-policy-binding {key} --role {_KEY_USER} \\\n  --member"
    yield Step(
        "Let the project's service agents use the key. If one does not exist yet, "
        "`gcloud beta services identity create --service API` makes it.",
        tuple(
            f"{grant} serviceAccount:service-PROJECT_NUMBER@{agent}.iam.gserviceaccount.com"
            for agent, is_needed in needed.items()
            if is_needed
        ),
        Stage.BEFORE,
    )


def _account_grants(plan: Plan) -> Iterator[Step]:
    for account in plan.accounts:
        if account.email:
            roles = listed((f"`roles/{role}`" for role in account.roles), "and")
            text = f"The existing account `{account.email}` needs {roles} on the project."
            yield Step(text, stage=Stage.BEFORE)
    for grant in plan.act_as:
        if not grant.is_ours:
            user, other = (
                account.email or f"{plan.site.spec.name}-{account.name}"
                for account in (grant.user, grant.account)
            )
            text = f"Give `{user}` `roles/iam.serviceAccountUser` on the account `{other}`."
            both_exist = grant.user.email and grant.account.email
            yield Step(text, stage=Stage.BEFORE if both_exist else Stage.GRANTS)


def _restricted_egress(site: Site) -> Iterator[Step]:
    yield Step(
        f"Check the restricted egress from a node. The first command must give "
        f"{site.networks.endpoint}, the second must get an answer from Cloud Storage, and the "
        "third must time out.",
        (
            "getent hosts storage.googleapis.com",
            "gcloud storage ls gs://YOUR_BUCKET",
            "curl --max-time 10 https://example.com",
        ),
    )
    yield Step(
        "The endpoint still reaches every organisation's buckets. To limit which, put the project "
        "in a VPC Service Controls perimeter that restricts `storage.googleapis.com` and "
        "`artifactregistry.googleapis.com`. Only the perimeter's own projects are then reachable. "
        "For each other project, add an egress rule such as this one:",
        (
            "cat >egress.yaml <<END\n"
            "- egressFrom: {identityType: ANY_SERVICE_ACCOUNT}\n"
            "  egressTo:\n"
            "    resources: [projects/DATA_PROJECT_NUMBER]\n"
            "    operations:\n"
            "    - serviceName: storage.googleapis.com\n"
            "      methodSelectors: [{method: google.storage.objects.get}]\n"
            "END",
            "gcloud access-context-manager perimeters update PERIMETER "
            "--set-egress-policies egress.yaml",
        ),
    )
