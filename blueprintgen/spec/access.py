"""The `access` section: who may log in to the cluster's machines."""

from typing import Any

from blueprintgen.records import Record


class AccessSpec(Record):
    users: tuple[str, ...] = ()  # without those that are administrators too
    admins: tuple[str, ...] = ()


def resolve_access(data: dict[str, Any]) -> AccessSpec:
    admins = set(data.get("admins", ()))
    return AccessSpec(tuple(sorted(set(data.get("users", ())) - admins)), tuple(sorted(admins)))
