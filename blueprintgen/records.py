"""The base class of our records.

A run defines about 200 records, which as `NamedTuple`s would take a tenth of its time. Use
`NamedTuple` only for a record that is used as a tuple, or that the public API returns.
"""

from typing import TYPE_CHECKING, Literal, dataclass_transform

from msgspec import Struct
from msgspec.structs import asdict

if TYPE_CHECKING:  # mypy checks the keyword arguments of this one, and not those of msgspec's.
    from dataclasses import replace
else:
    from msgspec.structs import replace

__all__ = ["Record", "asdict", "replace"]


@dataclass_transform(frozen_default=True)
class Record(Struct, frozen=True):
    """Its fields cannot be set, and two are equal when their classes and fields are."""

    if TYPE_CHECKING:

        def __bool__(self) -> Literal[True]: ...
