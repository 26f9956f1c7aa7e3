"""A change, and its impact on a live cluster."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from blueprintgen.blueprint.values import Plain
from blueprintgen.records import Record


class Impact(StrEnum):
    """Mildest first. Compare by `rank`, as the names are only text."""

    IN_PLACE = "in-place"
    RESTART = "restart"
    REBUILD_IMAGE = "rebuild-image"
    UNKNOWN = "unknown"
    REPLACE = "replace"
    DESTROY = "destroy"

    @property
    def rank(self) -> int:
        return list(Impact).index(self)


class Effect(Record):
    impact: Impact
    why: str  # never holds a user's text
    changes_outputs: bool = False  # the module's outputs change, in ways that the files do not show
    recreates: bool = False  # none of the module's machines or storage is left as it was


class Change(NamedTuple):
    module: str | None  # None for the blueprint as a whole
    setting: str | None  # with the path inside it; None when a module is added or removed
    old: Plain
    new: Plain
    impact: Impact
    why: str
    cause: str = ""  # what happened, where `old` and `new` do not tell
    resource: str = ""  # what is lost, where a module holds several things that can be

    @classmethod
    def of(
        cls,
        effect: Effect,
        module: str | None,
        setting: str | None,
        old: Plain = None,
        new: Plain = None,
        cause: str = "",
        resource: str = "",
    ) -> "Change":
        return cls(module, setting, old, new, effect.impact, effect.why, cause, resource)


def worst(effects: Iterable[Effect], otherwise: Effect) -> Effect:
    return max(effects, key=lambda effect: effect.impact.rank, default=otherwise)
