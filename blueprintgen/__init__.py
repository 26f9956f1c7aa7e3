"""Write and check Cluster Toolkit blueprints. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from blueprintgen.findings import Finding, InputError, Position, Severity

if TYPE_CHECKING:
    from blueprintgen.api import Result, check, generate, new, preset_names
else:
    # `api` is imported on first use, as the command line does not need it.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("blueprintgen.api"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = "0.2.0"
__all__ = [
    "Finding",
    "InputError",
    "Position",
    "Result",
    "Severity",
    "__version__",
    "check",
    "generate",
    "new",
    "preset_names",
]
