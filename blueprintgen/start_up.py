"""Imports some libraries without the slow modules that they load for nothing.

That saves about a tenth of a run of `new`. Only the program's entry point does it: the process of
whoever calls the API is theirs.
"""

import os
import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any

# What each library gets in a module's place. None fails the import, which the library allows for.
_STAND_INS: dict[str, dict[str, Any]] = {
    # It asks only for the system's name, and not on Windows.
    "uuid": {"platform": SimpleNamespace(system=lambda: os.uname().sysname)},
    # These are for archives.
    "shutil": {"bz2": None, "lzma": None},
    # It uses `typing` instead.
    "msgspec": {"typing_extensions": None},
    # It looks up only its own version, and would load `email` and `zipfile` for that.
    "cerberus": {"importlib.metadata": SimpleNamespace(version=lambda _: "unknown")},
}


def import_libraries() -> None:
    """Whoever imports one of the slow modules afterwards gets the real one."""
    for library, stand_ins in _STAND_INS.items():
        missing = {name: each for name, each in stand_ins.items() if name not in sys.modules}
        sys.modules.update(missing)
        try:
            import_module(library)
        finally:
            for name in missing:
                del sys.modules[name]
