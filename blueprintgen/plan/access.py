"""`access`: the grants that logging in takes. And the new file systems that users may write to."""

from collections.abc import Iterator, Sequence

from blueprintgen.plan.additions import extended
from blueprintgen.plan.runners import Startup
from blueprintgen.plan.values import Account, Expression, Stage, Step
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.spec.model import Spec
from blueprintgen.spec.slurm import STATE_STORE


class Reach(Record):
    """What one kind of member logs in to."""

    accounts: Sequence[Account]  # of those VMs
    instances: Sequence[str] | None  # None where something other than Terraform creates them
    created: Sequence[Expression] = ()  # outputs that change when one of them is replaced


class LoginGrant(Record):
    """A `login-access` module."""

    id: str
    settings: dict[str, object]


def plan_access(
    spec: Spec, prefixes: Sequence[str], users: Reach, admins: Reach
) -> list[LoginGrant]:
    """`prefixes` start the names of all VMs that must know the members."""
    grants = []
    kinds = (("users", spec.access.users, users), ("admins", spec.access.admins, admins))
    for kind, members, reach in kinds:
        emails = [f"$({a.id}.service_account_email)" for a in reach.accounts if not a.email]
        settings: dict[str, object] = {
            "members": list(members),
            "sudo": kind == "admins",
            "name_prefixes": list(prefixes),
            "account_emails": [*map(Expression, emails)],
        }
        if reach.instances is not None:
            settings |= {"instances": list(reach.instances), "created": list(reach.created)}
        if members:
            grants.append(LoginGrant(f"{kind}_login", settings))
    return grants


def who_may_log_in(spec: Spec, account: str) -> str:
    """A sentence for the README's step of logging in to a VM that has this account."""
    if spec.access.users or spec.access.admins:
        return "The deploy gives everyone in the spec's `access` the roles that they need for this."
    return (
        "You need `roles/iap.tunnelResourceAccessor`, `roles/compute.osLogin`, and "
        f"`roles/iam.serviceAccountUser` on `{account}`. `access` in the spec grants them."
    )


def access_steps(spec: Spec, accounts: Sequence[Account]) -> Iterator[Step]:
    if not (spec.access.users or spec.access.admins):
        return
    text = (
        "Someone in `access` who is outside your organisation also needs "
        "`roles/compute.osLoginExternalUser` on the organisation."
    )
    if existing := [f"`{account.email}`" for account in accounts if account.email]:
        text += (
            " Logging in to a VM needs `roles/iam.serviceAccountUser` on its account. "
            f"Have the owners of {listed(existing, 'and')} grant that."
        )
    yield Step(text, stage=Stage.AFTER)


def with_writable_storage(spec: Spec, startup: Startup) -> Startup:
    """Each user has a folder in /home already, and Slurm's state is not theirs."""
    mounts = [
        store.mount
        for store in spec.storage.values()
        if store.is_ours and not store.is_bucket and not store.read_only
        if store.mount != "/home" and store.name != STATE_STORE
    ]
    if not mounts:
        return startup
    return extended(startup, step="writable.sh", settings={"WRITABLE": " ".join(mounts)})
