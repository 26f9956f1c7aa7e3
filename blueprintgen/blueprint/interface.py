"""What a module takes and gives: its inputs with their types and defaults, and its outputs."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from blueprintgen.records import Record, replace

# An interface as `extract.py` gives it and `interfaces/` stores it. The keys are `source`,
# `id_input`, `must_be_used`, `input NAME` and `output NAME` for each of those, and
# `constraint ID` for each limit on the inputs (see `constraints.py`).
Facts = dict[str, Any]

INPUT, OUTPUT, CONSTRAINT = "input ", "output ", "constraint "


class Type(Record):
    """A Terraform type constraint."""

    kind: str  # string, number, bool, any, list, set, map, tuple or object
    item: "Type | None" = None  # of a list, set or map
    attributes: Mapping[str, "Type"] = {}  # of an object; a tuple's are named by their index
    optional: bool = False  # true for an attribute that may be left out
    default: object = None  # the value of an optional attribute that is left out

    @classmethod
    def of(cls, stored: str | dict[str, Any]) -> "Type":
        """Read the stored form, such as `"bool"` or `{"list": "string"}`."""
        if isinstance(stored, str):
            return cls(stored)
        kind, inner = next(iter(stored.items()))
        if kind == "optional":
            return replace(cls.of(inner), optional=True, default=stored.get("default"))
        if kind in ("object", "tuple"):
            return cls(kind, attributes={name: cls.of(each) for name, each in inner.items()})
        return cls(kind, item=cls.of(inner))

    def __str__(self) -> str:
        text = f"{self.kind}({self.item})" if self.item else self.kind
        if self.kind == "object":
            attributes = ", ".join(f"{name} = {each}" for name, each in self.attributes.items())
            text = f"object({{{attributes}}})"
        elif self.kind == "tuple":
            text = f"tuple([{', '.join(map(str, self.attributes.values()))}])"
        return f"optional({text})" if self.optional else text


class Input(Record):
    type: Type
    required: bool
    default: object  # text that is too long to store is a placeholder, `$(default CHECKSUM)`
    choices: list[str]  # the only values that it accepts; empty if it has no such list
    removed: bool  # the module refuses it unless it is null


class Interface:
    """One module in one release. Each part is worked out when it is first asked for."""

    def __init__(
        self, kind: str, facts: Facts, later_defaults: Mapping[str, object] | None = None
    ) -> None:
        self.kind = kind  # empty for a user's own module
        self.source: str = facts.get("source", "")  # its path in its release
        self.id_input: str = facts.get("id_input", "")  # the input that defaults to the module's id
        self.must_be_used: bool = facts.get("must_be_used", False)  # or gcluster refuses it
        # The inputs that later releases added, each with its first default. That default is
        # the best guide to what the module did before it had the input.
        self.later_defaults = later_defaults or {}
        self.outputs = list(named(OUTPUT, facts))
        self._inputs = named(INPUT, facts)
        self._types: dict[str, Type] = {}
        self.constraints = list(named(CONSTRAINT, facts).values())  # in their stored form

    def takes(self, name: str) -> bool:
        return name in self._inputs

    def type_of(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = Type.of(self._inputs[name]["type"])
        return self._types[name]

    @cached_property
    def inputs(self) -> dict[str, Input]:
        return {
            name: Input(
                type=Type.of(each["type"]),
                required="default" not in each,
                default=each.get("default"),
                choices=each.get("choices", []),
                removed="removed" in each,
            )
            for name, each in self._inputs.items()
        }

    @cached_property
    def defaults(self) -> dict[str, object]:
        return {name: each["default"] for name, each in self._inputs.items() if "default" in each}

    @cached_property
    def required(self) -> list[str]:
        return [name for name, each in self._inputs.items() if "default" not in each]

    @cached_property
    def lists(self) -> list[str]:
        """The inputs to which each module in `use` adds."""
        return [name for name, each in self._inputs.items() if "list" in each["type"]]

    @cached_property
    def removed(self) -> list[str]:
        return [name for name, each in self._inputs.items() if "removed" in each]

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        return {name: each["choices"] for name, each in self._inputs.items() if "choices" in each}


def named(prefix: str, facts: Facts) -> Facts:
    """The inputs or the outputs among the facts, by their bare names."""
    return {key[len(prefix) :]: fact for key, fact in facts.items() if key.startswith(prefix)}
