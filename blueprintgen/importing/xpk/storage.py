"""`xpk storage attach` and `create` as the spec's `storage`."""

import math
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from blueprintgen import yamlfile
from blueprintgen.blueprint import Blueprint
from blueprintgen.findings import InputError, refusal
from blueprintgen.importing.proposal import WHOLE, Outcome, module_id, unique_name
from blueprintgen.importing.xpk.arguments import Arguments
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.render.quoting import toolkit_text
from blueprintgen.spec.schema.keys import BLANK

# The kinds that a spec has no storage for, each with its driver's setting.
_DRIVERS = {"parallelstore": "enable_parallelstore_csi", "pd": "enable_persistent_disk_csi"}
_TYPES = ("gcsfuse", "gcpfilestore", "lustre", *_DRIVERS)


class ImportedStorage(Record):
    name: str
    arguments: Arguments
    mount_options: list[str]


class _Volume(Record):
    """The PersistentVolume in a command's --manifest."""

    text: str
    handle: str
    attributes: dict[str, Any]
    mount_options: list[str]


def import_storage(given: Arguments, folder: Path, *, is_new: bool) -> ImportedStorage | None:
    """`is_new` if the cluster creates the instance, and does not only mount it."""
    proposal, kind = given.proposal, given.text("--type")
    if kind not in _TYPES:
        message = f"xpk has no storage of the type {kind}" if kind else "the command has no --type"
        raise refusal("cannot-import", given.place("--type"), message, f"Use {listed(_TYPES)}.")
    volume = _volume(given, folder)
    if kind in _DRIVERS:
        _import_manifest(given, volume, _DRIVERS[kind])
        return None
    taken = (keys[1] for keys in proposal.entries if keys[0] == "storage")
    name = unique_name(given.module or "", taken, 20)
    keys = _keys(given, kind, volume, is_new=is_new)
    if keys is None:
        why = (
            "only its manifest names the instance: add "
            f"storage.{name} with the type lustre, its server and its export"
        )
        proposal.record(Outcome.DROPPED, why, (given.module, WHOLE))
        given.note(Outcome.DROPPED, why, *given.given)
        return None
    keys["mount"] = given.text("--mount-point"), "--mount-point"
    keys["read_only"] = (given.text("--readonly") or "").lower() == "true" or None, "--readonly"
    for key, (value, *origins) in keys.items():
        put = given.put if key in ("size_gib", "tier", "mount") else given.require
        put(f"storage.{name}.{key}", value, *origins)
    given.note(Outcome.KEY, f"storage.{name}", "--readonly")
    proposal.checks.append(f"The claim for {given.module} is {name}.{_caution(given, keys)}")
    options = volume.mount_options if volume else (given.text("--mount-options") or "").split(",")
    if (given.text("--auto-mount") or "").lower() == "false":
        given.note(Outcome.PRESET, "nothing is mounted unasked", "--auto-mount")
    return ImportedStorage(name, given, [each.strip() for each in options if each.strip()])


def _caution(given: Arguments, keys: dict[str, tuple[Any, ...]]) -> str:
    if keys["type"][0] == "filestore":
        return " It is a new, empty instance: --reuse mounts the old one."
    if "server" in keys and ("network", "existing") not in given.proposal.entries:
        return " Its server can be reached only from its own VPC: set network.existing."
    return ""


def _keys(
    given: Arguments, kind: str, volume: _Volume | None, *, is_new: bool
) -> dict[str, tuple[Any, ...]] | None:
    """Each key's value and the flags that it comes from."""
    attributes = volume.attributes if volume else {}
    origin = ("--manifest",) if volume else ()
    if kind == "gcsfuse":
        return {
            "type": ("bucket", "--type"),
            "bucket": (_bucket(given, volume), "--bucket", *origin),
        }
    if is_new:
        return {
            "type": ("filestore", "--type"),
            "tier": (given.text("--tier") or "REGIONAL", "--tier"),
            "size_gib": (_size_gib(given), "--size"),
        }
    server = _filled(attributes.get("ip")) or BLANK
    if kind == "lustre":
        export = _filled(attributes.get("filesystem"))
        keys = {"type": ("lustre", "--type"), "server": (server, *origin)}
        return keys | {"export": (f"/{export}", *origin)} if export else None
    export = _filled(attributes.get("volume")) or given.text("--vol") or "default"
    return {
        "type": ("nfs", "--type"),
        "server": (server, "--instance", *origin),
        "export": (f"/{export}", "--vol"),
    }


def _bucket(given: Arguments, volume: _Volume | None) -> str:
    named = given.text_or_blank("--bucket")
    in_manifest = _filled(volume.handle.partition(":")[0]) if volume else None
    if in_manifest and named and named != in_manifest:
        why = f"the manifest names {in_manifest}, and not {named}, so the bucket is left blank"
        given.note(Outcome.DROPPED, why, "--bucket")
        return BLANK
    if in_manifest:
        return in_manifest
    is_named_elsewhere = "--bucket" in given or "--manifest" in given
    return named or (BLANK if is_named_elsewhere else given.module or BLANK)


def _filled(value: object) -> str | None:
    """None for a <placeholder> or a variable."""
    return str(value) if value and not re.search("[<$]", str(value)) else None


def _size_gib(given: Arguments) -> int | None:
    text = given.text("--size")
    size = re.fullmatch(r"(?i)([0-9]{1,9}(?:\.[0-9]+)?) ?(?:([GT])i?B?)?", text or "")
    if text and not size:
        message, remedy = f"{text!r} is not a size", "Write one such as 1024 or 10TiB."
        raise refusal("cannot-import", given.place("--size"), message, remedy)
    return math.ceil(float(size[1]) * (1024 if size[2] in ("t", "T") else 1)) if size else None


def _volume(given: Arguments, folder: Path) -> _Volume | None:
    name = given.text("--manifest")
    if not name:
        return None
    try:
        text = yamlfile.read_bytes(folder / name).decode("utf-8-sig")
        objects = [each for each in YAML(typ="safe").load_all(text) if isinstance(each, dict)]
        spec = next(each["spec"] for each in objects if each.get("kind") == "PersistentVolume")
        options = [str(each) for each in spec.get("mountOptions") or ()]
        attributes = dict(spec["csi"].get("volumeAttributes") or {})
        return _Volume(text, str(spec["csi"]["volumeHandle"]), attributes, options)
    except InputError as refused:
        why = refused.findings[0].message
    except (YAMLError, ValueError, StopIteration, LookupError, TypeError, AttributeError):
        why = "it is not UTF-8 YAML with a PersistentVolume of a CSI driver"
    given.note(Outcome.DROPPED, f"{name}: {why}", "--manifest")
    return None


def _import_manifest(given: Arguments, volume: _Volume | None, driver: str) -> None:
    proposal = given.proposal
    given.put(f"overrides.gke_cluster.{driver}", True, "--type")
    given.note(Outcome.DROPPED, "give the job --mount with it", "--mount-point", "--readonly")
    if volume:
        path = proposal.add_file(f"{given.module}.yaml", volume.text)
        given.add_manifest(path, "--manifest")
        proposal.checks.append(f"{given.text('--manifest')} is copied to {path}.")


def import_mount_options(storage: ImportedStorage, built: Blueprint) -> None:
    """They are added to the preset's, in place of any with the same name."""
    module = built.modules.get(module_id(storage.name, "storage"))
    usual = module.value("mount_options").name.split(",") if module else []
    flag = "--manifest" if "--manifest" in storage.arguments else "--mount-options"
    if added := [each for each in storage.mount_options if each not in usual]:
        options = {each.partition("=")[0]: each for each in (*usual, *added) if each}
        keys = "overrides", module_id(storage.name, "storage"), "mount_options"
        storage.arguments.put(keys, toolkit_text(",".join(options.values())), flag)
    else:
        storage.arguments.note(Outcome.PRESET, "the preset has these options", "--mount-options")
