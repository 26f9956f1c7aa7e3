"""What the `security` keys mean for machines and accounts."""

from collections.abc import Collection

from blueprintgen.catalog.gke import facts_of
from blueprintgen.plan.values import Account
from blueprintgen.records import Record
from blueprintgen.spec.model import Pool, Spec

# These components load kernel modules, or a kernel, that Ubuntu's key does not sign.
_UNSIGNED = {"doca", "driver", "lustre", "tcpx-kernel", "tcpxo", "vgpu"}


class ActAs(Record):
    """Lets `user` attach `account` to the VMs that it creates."""

    user: Account
    account: Account

    @property
    def id(self) -> str:
        return f"{self.user.name}_act_as"

    @property
    def is_ours(self) -> bool:
        """The owners of an existing account make this grant themselves."""
        return not (self.user.email or self.account.email)


def account(
    spec: Spec, name: str, roles: Collection[str], *, uses_buckets: bool = False
) -> Account:
    """A Cloud Run service runs as the spec's `node`."""
    email = spec.security.accounts.get("node" if name == "service" else name)
    return Account(name, tuple(roles), uses_buckets, email)


def account_name(spec: Spec, name: str) -> str:
    """The service account's name in the cluster's README."""
    return spec.security.accounts.get(name) or f"{spec.name}-{name}"


def shielding(spec: Spec, pool: Pool | None, *, secure_boot: bool) -> dict[str, bool] | None:
    """The `shielded_instance_config` of a pool, or of a machine without GPUs."""
    if not spec.security.shielded or (pool and facts_of(pool.machine).bare_metal):
        return None
    return {
        "enable_secure_boot": secure_boot,
        "enable_vtpm": True,
        "enable_integrity_monitoring": True,
    }


def is_all_signed(components: Collection[str]) -> bool:
    """Whether Secure Boot lets a machine load all that these components install."""
    return _UNSIGNED.isdisjoint(components)
