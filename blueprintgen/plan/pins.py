"""Values that a newer blueprintgen must not move by itself, as that would replace machines."""

from collections.abc import Iterable

from blueprintgen.records import Record
from blueprintgen.spec.lock import Defaults, Lock, Pin

# Raise it in a release that adds a `NewDefault`.
DEFAULTS_REVISION = 1


class NewDefault(Record):
    """A better default that would replace machines, so a stored cluster waits for `--upgrade`."""

    name: str  # in the lock
    since: int  # the `DEFAULTS_REVISION` that brought it
    about: str  # what a cluster lacks without it, such as "a fixed address for the controller"


class Pins:
    """Returns the values in the lock, and records what the next lock must hold."""

    def __init__(self, lock: Lock | None = None, *, upgrade: bool = False) -> None:
        self.lock = lock  # for what no upgrade can move
        self._locked = (lock.pins if lock else None) or {}
        self._defaults = lock.defaults if lock and not upgrade else Defaults(DEFAULTS_REVISION)
        self._upgrade = upgrade
        self.postponed: dict[str, NewDefault] = {}
        self.kept: dict[str, Pin] = {}
        self.outdated: dict[str, str] = {}  # a pin's name → the value that `--upgrade` gives it

    def adopts(self, default: NewDefault) -> bool:
        """Whether the cluster gets the default. Ask only where it changes the output."""
        if default.since > self._defaults.revision or default.name in self._defaults.postponed:
            self.postponed[default.name] = default
        return default.name not in self.postponed

    @property
    def defaults(self) -> Defaults:
        revision = max(DEFAULTS_REVISION, self._defaults.revision)
        return Defaults(revision, tuple(sorted(self.postponed)))

    def keep(self, name: str, newest: str, *, chosen_for: str) -> str:
        """The locked value, unless the spec now asks for something else."""
        pin = self._locked.get(name)
        if pin is None or pin.chosen_for != chosen_for or self._upgrade:
            pin = Pin(newest, chosen_for)
        elif pin.value != newest:
            self.outdated[name] = newest
        self.kept[name] = pin
        return pin.value

    def keep_order(self, name: str, items: Iterable[str]) -> list[str]:
        """The items in their locked order, with new ones last. An upgrade does not change it."""
        locked = self._locked[name].value.split() if name in self._locked else []
        wanted = list(dict.fromkeys(items))
        ordered = [item for item in dict.fromkeys([*locked, *wanted]) if item in wanted]
        if len(ordered) > 1:
            self.kept[name] = Pin(" ".join(ordered), "their order")
        return ordered


def image_purpose(machine_type: str, *, lustre: bool) -> str:
    """What an image is chosen for. A change to any of it calls for another image."""
    return f"{machine_type} with Lustre" if lustre else machine_type
