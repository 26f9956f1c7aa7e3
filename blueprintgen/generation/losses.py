"""What a change to a spec would lose.

The comparison behind `diff` finds lost data. The lock shows what is no loss to a comparison: the
cluster's identity, its groups and its ranges.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from blueprintgen.blueprint.controls import is_protected
from blueprintgen.findings import Position
from blueprintgen.generation.draft import Draft
from blueprintgen.generation.guard import Loss
from blueprintgen.generation.live import Live
from blueprintgen.generation.locking import planned_storage, storage_module
from blueprintgen.generation.protection import lifting_key
from blueprintgen.impact import Change, Impact
from blueprintgen.impact.summary import describe
from blueprintgen.prose import listed
from blueprintgen.records import replace
from blueprintgen.spec.lock import Identity, Lock
from blueprintgen.spec.model import Spec

_SECOND_CLUSTER = "the live cluster would be orphaned, and a second one built"
# For each field of the lock's identity: its key in the spec, and what a change to it does.
_IDENTITY = {
    "name": ("name", _SECOND_CLUSTER),
    "target": ("preset", "every node would be destroyed"),
    "project": ("project", "the live cluster would be orphaned or destroyed, and another built"),
    "zone": ("zone", "every node would be destroyed"),
    "backend": ("state_bucket", "Terraform would lose the live cluster's state"),
    "network": ("network.existing", "every machine would be destroyed and recreated"),
}
_STORAGE_KEYS = {
    "filestore_tier": "tier",
    "per_unit_storage_throughput": "mbps_per_tib",
    "size_gb": "size_gib",
    "size_gib": "size_gib",
}


def losses(live: Live, new: Lock, draft: Draft, changes: Sequence[Change]) -> Iterator[Loss]:
    spec = draft.plan.site.spec
    destroyed = {
        (change.module, change.resource): change
        for change in reversed(changes)
        if change.impact is Impact.DESTROY and change.module
    }
    gone = {module for module, resource in destroyed if not resource}
    if unread := live.what_is_unreadable(new):
        message = f"{unread}, so nothing shows all that this change loses"
        first = "restore the generated files from version control, and generate again"
        yield Loss(("blueprint",), Position(str(live.path)), message, first)
    yield from _of_identity(live.lock.identity, new.identity, spec)
    yield from _of_groups(live.lock.identity, new.identity, spec)
    yield from _of_ranges(live, draft, changes, gone)
    counts = Counter(module for module, _ in destroyed)
    stays = _keeps_old_state_apart(live.lock, new)
    for (module, _), change in reversed(destroyed.items()):
        loss = _of_data(module, change, live, draft, is_only_one=counts[module] == 1)
        # Nothing is deleted then, so nobody must be told to lift the live cluster's protection.
        left = f"{change.resource or module} stays with the old cluster, and the new one's is empty"
        yield replace(loss, message=left, first="") if stays else loss
    if not live.is_as_generated:
        yield from _of_locked_storage(live.lock.identity, new.identity, spec, gone)


def _keeps_old_state_apart(old: Lock, new: Lock) -> bool:
    """Whether this is a second cluster, as a copied folder is, whose deploy leaves the first alone.

    Local state lies in a folder that has the cluster's name alone.
    """
    fields = {field for field, *_ in _changed_fields(old.identity, new.identity)}
    return "name" in fields or ("project" in fields and not new.has_local_state)


def _changed_fields(old: Identity, new: Identity) -> Iterator[tuple[str, object, object]]:
    for field in _IDENTITY:
        before, after = getattr(old, field), getattr(new, field)
        # A blank that is filled in replaces nothing.
        if before != after and (before is not None or field == "network"):
            yield field, before, after


def _of_identity(old: Identity, new: Identity, spec: Spec) -> Iterator[Loss]:
    for field, before, after in _changed_fields(old, new):
        key, outcome = _IDENTITY[field]
        path = tuple(key.split("."))
        message = f"{key} changes from {before or 'none'} to {after or 'none'}: {outcome}"
        yield Loss(path[:1], spec.source.of(path).at, message)


def _of_groups(old: Identity, new: Identity, spec: Spec) -> Iterator[Loss]:
    lost: dict[str, list[str]] = {}
    for group in old.groups:
        if group not in new.groups:
            lost.setdefault("image" if group.startswith("image") else group, []).append(group)
    for name, groups in lost.items():
        message = f"the blueprint loses the group {listed(groups, 'and')}, which gcluster refuses"
        first = (
            f"run `gcluster destroy .deploy/{old.name} --only {','.join(groups)}`, "
            "and add `--force` to the next deploy"
        )
        yield Loss((name,), (spec.source / name).at, message, first)


def _of_ranges(
    live: Live, draft: Draft, changes: Sequence[Change], gone: set[str]
) -> Iterator[Loss]:
    """A range is no loss of its own when the module that holds it is removed or destroyed."""
    site = draft.plan.site
    removed = {c.module for c in changes if c.setting is None and c.old and not c.new}
    recreated = {c.module for c in changes if (c.setting, c.impact) == ("source", Impact.REPLACE)}
    for name, before in live.lock.ranges.items():
        after, holders = site.addresses.ranges.get(name), live.modules_with_range(before)
        if holders and holders <= gone | removed:
            continue
        if after is None:
            change = "is no longer needed"
        elif (why := site.addresses.moved.get(name)) and not live.has_range(after):
            change = f"must move to {after}, because it {why}"
        elif holders & recreated:
            change = "is recreated by the other release of the Toolkit"
        else:
            continue
        message = f"the range {name} ({before}) {change}, and whatever uses it would be cut off"
        at = site.spec.source.of(("network", "ranges", name)).at
        yield Loss((name,), at, message, instead=site.addresses.to_keep.get(name, ""))


def _of_data(
    module_id: str, change: Change, live: Live, draft: Draft, *, is_only_one: bool
) -> Loss:
    spec, source = draft.plan.site.spec, draft.plan.site.spec.source
    names, at, first = [module_id], source.at, ""
    if store := {storage_module(name): name for name in live.lock.identity.storage}.get(module_id):
        names.insert(0, store)
        at = (source / "storage" / store / _STORAGE_KEYS.get(change.setting or "", "type")).at
    what = f"{module_id} would be destroyed with its data"
    if change.resource:
        names = [change.resource, module_id if is_only_one else f"{module_id}/{change.resource}"]
        what = f"{change.resource} of {module_id} would be lost"
    elif live.blueprint and is_protected(module := live.blueprint.modules[module_id]):
        key = ".".join(lifting_key(module, spec, live.lock.identity.storage))
        first = f"lift its protection: undo the change, set {key} to false, generate and deploy"
    message = f"{what} ({describe(change)}). {change.why}".removesuffix(".")
    return Loss(tuple(names), _override_behind(change, draft) or at, message, first)


def _of_locked_storage(old: Identity, new: Identity, spec: Spec, gone: set[str]) -> Iterator[Loss]:
    """Without the blueprint that was generated last, the lock still knows each file system."""
    moves = any(field in ("project", "zone", "network") for field, *_ in _changed_fields(old, new))
    planned = planned_storage(spec)
    for name, before in old.storage.items():
        after = new.storage.get(name)
        stays = after and (before == planned.get(name) or before.can_become(after))
        if (moves or not stays) and storage_module(name) not in gone:
            message = f"the {before.type} {name} changes, and nothing shows that it keeps its data"
            first = "restore blueprint.yaml from version control, and generate again"
            yield Loss(
                (name, storage_module(name)), (spec.source / "storage" / name).at, message, first
            )


def _override_behind(change: Change, draft: Draft) -> Position | None:
    module = draft.built.modules.get(change.module or "")
    name = (change.setting or "").partition(".")[0]
    if module is None or not module.is_given(name):
        return None
    return draft.lines[module.settings[name].at.line - 1].origin
