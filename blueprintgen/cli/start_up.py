"""Imports two libraries without the slow modules that they load for nothing.

That saves about a tenth of a run of `new`. The API does not do it, as its process belongs to
someone else.
"""

import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any


def import_cerberus() -> None:
    """It loads `importlib.metadata`, and so `email` and `zipfile`, to look up its own version."""
    _import_without("cerberus", "importlib.metadata", SimpleNamespace(version=lambda _: "unknown"))


def import_msgspec() -> None:
    """It loads `typing_extensions` where that is installed, and otherwise uses `typing`."""
    _import_without("msgspec", "typing_extensions", None)


def _import_without(library: str, module: str, stand_in: Any) -> None:
    """Whoever imports the module afterwards gets the real one."""
    if module in sys.modules:
        return
    sys.modules[module] = stand_in
    try:
        import_module(library)
    finally:
        del sys.modules[module]
