"""Resolved values, each with its position. What cannot be resolved is `Unknown`."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from blueprintgen.findings import Position
from blueprintgen.records import Record


class Unknown(Record):
    """Known only at deployment. In a list it may stand for any number of items.

    `partial_text` has a placeholder for each unknown part, as in `$(vars.zone)-vpc-roce`.
    Equal partial texts in one blueprint stand for equal values.
    """

    partial_text: str

    def __str__(self) -> str:
        return self.partial_text


Scalar: TypeAlias = str | int | float | bool | Unknown | None
Plain: TypeAlias = "Scalar | list[Plain] | dict[str, Plain]"


def is_known(name: str) -> bool:
    """Whether a name or partial text has no placeholder in it."""
    return "$(" not in name


class Value:
    """A scalar, list or map. `at` is where it is spelt out, which may be in a variable.

    The accessors convert as Terraform does, and give None (or nothing) for a value that is null,
    unknown or of another type. `is_null` and `is_unknown` tell those apart.
    """

    __slots__ = ("at", "data", "depth", "size")

    def __init__(self, data: "Scalar | list[Value] | dict[str, Value]", at: Position) -> None:
        self.data = data
        self.at = at
        self.size: int = 1  # roughly the work of walking it
        self.depth: int = 0
        if isinstance(data, list | dict):
            children = data.values() if isinstance(data, dict) else data
            self.size += sum(child.size for child in children)
            self.depth = 1 + max((child.depth for child in children), default=0)
        elif isinstance(data, str | Unknown):
            self.size += len(str(data)) // 32

    @classmethod
    def of(cls, data: object, at: Position) -> "Value":
        """Wrap plain data. Text with a placeholder in it becomes unknown."""
        if isinstance(data, Value):
            return data
        if isinstance(data, Mapping):
            return cls({key: cls.of(item, at) for key, item in data.items()}, at)
        if isinstance(data, list):
            return cls([cls.of(item, at) for item in data], at)
        if data is None or isinstance(data, int | float):
            return cls(data, at)
        text = str(data)
        return cls(text if is_known(text) else Unknown(text), at)

    def __repr__(self) -> str:
        return f"Value({self.partial_text!r}, {self.at})"

    def __getitem__(self, key: str) -> "Value":
        """A map's entry: null when it has none, and unknown when the map is."""
        if isinstance(self.data, dict) and key in self.data:
            return self.data[key]
        return Value(Unknown(f"{self.data}.{key}") if self.is_unknown else None, self.at)

    @property
    def is_null(self) -> bool:
        return self.data is None

    @property
    def is_unknown(self) -> bool:
        return isinstance(self.data, Unknown)

    @property
    def is_settled(self) -> bool:
        """Nothing in it, at any depth, is unknown."""
        children = self.items or self.entries.values()
        return not self.is_unknown and all(child.is_settled for child in children)

    @property
    def is_countable(self) -> bool:
        """`items` is all there is."""
        return not self.is_unknown and not any(item.is_unknown for item in self.items)

    @property
    def is_set(self) -> bool:
        """Known, and none of null, false, zero, empty text or an empty collection."""
        return bool(self.data) and not self.is_unknown and self.flag is not False

    @property
    def text(self) -> str | None:
        return self.partial_text if isinstance(self.data, str | int | float) else None

    @property
    def number(self) -> int | None:
        """A whole number."""
        return int(self.partial_text) if re.fullmatch(r"-?[0-9]{1,18}", self.text or "") else None

    @property
    def flag(self) -> bool | None:
        return {"true": True, "false": False}.get(self.text or "")

    @property
    def items(self) -> list["Value"]:
        return self.data if isinstance(self.data, list) else []

    @property
    def entries(self) -> dict[str, "Value"]:
        return self.data if isinstance(self.data, dict) else {}

    @property
    def name(self) -> str:
        """The partial text, or empty text for null."""
        return "" if self.is_null else self.partial_text

    @property
    def names(self) -> tuple[str, ...]:
        """The partial texts of a list's items. An unknown list has one."""
        return (
            (self.partial_text,)
            if self.is_unknown
            else tuple(item.partial_text for item in self.items)
        )

    @property
    def partial_text(self) -> str:
        """The value as text, with a placeholder for each unknown part."""
        data = self.data
        if isinstance(data, list):
            return f"[{', '.join(item.partial_text for item in data)}]"
        if isinstance(data, dict):
            return f"{{{', '.join(f'{key}: {item.partial_text}' for key, item in data.items())}}}"
        if data is None or isinstance(data, bool):
            return {None: "null", True: "true", False: "false"}[data]
        return str(data).removesuffix(".0") if isinstance(data, float) else str(data)

    def plain(self) -> Plain:
        """Dicts, lists and scalars without positions, to compare with `==`."""
        if isinstance(self.data, list):
            return [item.plain() for item in self.data]
        if isinstance(self.data, dict):
            return {key: item.plain() for key, item in self.data.items()}
        return self.data
