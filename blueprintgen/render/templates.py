"""Renders the templates. They choose and place values, which the plan has worked out."""

import hashlib
import marshal
import shlex
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from blueprintgen import tables
from blueprintgen.catalog.targets import TargetId
from blueprintgen.plan.model import Plan
from blueprintgen.plan.values import File
from blueprintgen.records import asdict
from blueprintgen.render import quoting
from blueprintgen.render.size import refuse_too_large
from blueprintgen.resources import TEMPLATES

_SYNTAX: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}


class _CheckedCache(FileSystemBytecodeCache):
    """Compiling the templates takes longer than all the rest. An entry that is damaged, or that
    cannot be read or written, costs only that time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            checksum, _, bytecode = self._path(bucket).read_bytes().partition(b"\n")
            if checksum == _checksum(bucket, bytecode):
                bucket.code = marshal.loads(bytecode)  # Jinja reads it piecemeal, which is slower.

    def dump_bytecode(self, bucket: Bucket) -> None:
        bytecode = marshal.dumps(bucket.code)
        with suppress(OSError):
            self._path(bucket).write_bytes(_checksum(bucket, bytecode) + b"\n" + bytecode)

    def _path(self, bucket: Bucket) -> Path:
        return Path(self.directory, f"blueprintgen-{bucket.key}.checked")


def _checksum(bucket: Bucket, bytecode: bytes) -> bytes:
    """Also of what the bytecode depends on: the template's source, and what compiled it."""
    origin = f"{bucket.checksum} {sys.version} {jinja2.__version__} {_SYNTAX}".encode()
    return hashlib.sha256(origin + bytecode).hexdigest().encode()


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def render_blueprint(plan: Plan) -> str:
    site = plan.site
    template = f"blueprint/{site.spec.target}.yaml.j2"
    text = render(template, plan=plan, cluster=plan.workload.cluster, **asdict(site))
    refuse_too_large(text, site.spec)
    return text


def render_file(file: File) -> str:
    if file.text is not None:
        return file.text
    if file.template.endswith(".j2"):
        return render(file.template, subject=file.subject)
    return (TEMPLATES / file.template).read_text("utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        auto_reload=False,
        **_SYNTAX,
    )
    with suppress(OSError, RuntimeError):  # There is no temporary folder to keep it in.
        environment.bytecode_cache = _CheckedCache()
    environment.globals["TargetId"] = TargetId
    environment.filters |= {
        "quote": quoting.quote,
        "block": quoting.block,
        "plain_quote": quoting.plain_quote,
        "plain_block": quoting.plain_block,
        "markdown": tables.escape,
        "shell": shlex.quote,
    }
    return environment
