"""Imports some libraries without the slow modules that most runs do not need.

That saves about a sixth of a run of `new`. Only the program's entry point does it: the process of
whoever calls the API is theirs.
"""

import os
import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any


class _Deferred:
    """A module that is imported when one of its functions or classes is first called."""

    def __init__(self, module: str, name: str = "") -> None:
        self._module, self._name = module, name

    def __getattr__(self, name: str) -> "_Deferred":
        if name.startswith("__"):
            raise AttributeError(name)
        return _Deferred(self._module, name)

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return getattr(import_module(self._module), self._name)(*arguments, **keywords)


def _deferred(*modules: str) -> dict[str, object]:
    return {module: _Deferred(module) for module in modules}


# What each library gets in a module's place. None fails the import, which the library allows for.
_FOR_EVERY_COMMAND: dict[str, dict[str, Any]] = {
    # It asks only for the system's name, and not on Windows.
    "uuid": {"platform": SimpleNamespace(system=lambda: os.uname().sysname)},
    # These are for archives.
    "shutil": {"bz2": None, "lzma": None},
    # It uses `typing` instead of the first. The others make JSON Schemas.
    "msgspec": {"typing_extensions": None, **_deferred("msgspec.inspect", "msgspec._json_schema")},
}
_FOR_A_SPEC: dict[str, dict[str, Any]] = {
    # It looks up only its own version, and would load `email` and `zipfile` for that.
    "cerberus": {
        "importlib.metadata": SimpleNamespace(version=lambda _: "unknown"),
        **_deferred("pprint"),
    },
    # Templates are compiled once, and then kept.
    "jinja2": _deferred("jinja2.compiler", "jinja2.lexer", "jinja2.parser", "textwrap"),
}
_READ_A_SPEC = {"new", "generate", "review", "import"}


def import_libraries(arguments: list[str]) -> None:
    """Whoever imports one of the slow modules afterwards gets the real one."""
    reads_a_spec = not _READ_A_SPEC.isdisjoint(arguments[:1])
    for library, stand_ins in (_FOR_EVERY_COMMAND | (_FOR_A_SPEC if reads_a_spec else {})).items():
        missing = {name: each for name, each in stand_ins.items() if name not in sys.modules}
        sys.modules.update(missing)
        try:
            import_module(library)
        finally:
            for name in missing:
                del sys.modules[name]
