"""Tests a module's settings against the constraints that are stored with its interface."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from blueprintgen.blueprint.constraints import EACH, FORMATS, KEYS, Check, Constraint, Test, as_text
from blueprintgen.blueprint.interface import Type
from blueprintgen.blueprint.module import Module, Origin
from blueprintgen.blueprint.values import Unknown, Value
from blueprintgen.findings import Position
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.rules.preconditions.model import setting_name, shown
from blueprintgen.rules.registry import Problem

Binding = Mapping[str, int]  # for each collection's path, the index of the item being tested

_ANY = Type("any")
_COMPILED = (Check.MATCHES, Check.FORMAT)
_WORDS = {
    Check.NULL: ("be null", "have a value"),
    Check.EXISTS: ("have an item", "be empty"),
    Check.GIVEN: ("be set", "be left out"),
    Check.ONE_OF: ("be {}", "not be {}"),
    Check.ANY_CASE: ("be {}", "not be {}"),
    Check.MATCHES: ("match {}", "not match {}"),
    Check.FORMAT: ("be {}", "not be {}"),
    Check.AT_LEAST: ("be at least {}", "be less than {}"),
    Check.AT_MOST: ("be at most {}", "be more than {}"),
    Check.LENGTH_AT_LEAST: ("have a length of at least {}", "have a length below {}"),
    Check.LENGTH_AT_MOST: ("have a length of at most {}", "have a length above {}"),
}


class Violation(Record):
    module: Module
    field: str  # the provider's field that refuses the value, if the module does not
    failed: list[tuple[Test, Value]]  # without the tests that only say when the others apply

    @property
    def is_conflict(self) -> bool:
        return len({test.path for test, _ in self.failed}) > 1

    @property
    def places(self) -> set[Position]:
        """Where another rule would report the same fault."""
        places = set()
        for test, value in self.failed:
            name, *keys = test.path.split(".")
            whole = self.module.value(name)
            places |= {value.at, whole.at, self.module.place(name)}
            places |= {each.at for each in (*value.items, *value.entries.values())}
            places |= {each.at for each in whole.items if keys}
        return places | ({self.module.at} if self.is_conflict else set())

    def problem(self) -> Problem:
        module, values = self.module, {_subject(test): value for test, value in self.failed}
        at = next((value.at for value in values.values() if value.at != module.at), module.at)
        needs = {
            name: listed(dict.fromkeys(_words(t) for t, _ in self.failed if _subject(t) == name))
            for name in values
        }
        (name, value), *others = values.items()
        message, remedy = (
            f"{name} of {module.id} cannot be {shown(value)}",
            f"It must {needs[name]}",
        )
        if others:
            message += f" while {listed((f'{n} is {shown(v)}' for n, v in others), 'and')}"
            remedy = "Either " + ", or ".join(f"{n} must {words}" for n, words in needs.items())
        if self.field:
            remedy += f", as the module passes it to {self.field}"
        root = (at, *values)
        return Problem(at, message, f"{remedy}.", warning_only=not module.is_exact, root=root)


def violations(module: Module, constraints: Iterable[dict[str, Any]]) -> Iterator[Violation]:
    given = {name for name, each in module.settings.items() if each.origin is not Origin.DEFAULT}
    for stored in constraints:
        if all(path.partition(".")[0] not in given for path, *_ in stored["any"]):
            continue
        constraint = Constraint.of(stored)
        tests = constraint.tests
        cheapest_first = sorted(tests, key=lambda test: test.check in _COMPILED)
        for binding in _bindings(module, [test.path for test in tests], {}):
            if all(_passes(module, test, binding) is False for test in cheapest_first):
                failed = [(test, _read(module, test.path, binding)) for test in tests]
                yield Violation(module, constraint.field, _essential(failed))


def _bindings(module: Module, paths: list[str], binding: Binding) -> Iterator[Binding]:
    for path in paths:
        steps = path.split(".")
        for position, step in enumerate(steps):
            if step in (EACH, KEYS) and (owner := ".".join(steps[:position])) not in binding:
                collection = _read(module, owner, binding)
                for index in range(len(collection.items or collection.entries)):
                    yield from _bindings(module, paths, {**binding, owner: index})
                return
    yield binding


def _read(module: Module, path: str, binding: Binding) -> Value:
    """The value as the module sees it, with the defaults of optional attributes."""
    name, *steps = path.split(".")
    setting = module.settings.get(name)
    if not (setting and module.interface):
        return Value(Unknown(f"$({name})"), module.at)
    if not steps:
        return setting.value
    value, wanted = setting.value, module.interface.type_of(name)
    for position, step in enumerate(steps):
        if step in (EACH, KEYS):
            index = binding[".".join((name, *steps[:position]))]
            item = (value.items or list(value.entries.values()))[index]
            key = list(value.entries)[index] if value.entries else "$(index)"
            value, wanted = (item if step == EACH else Value.of(key, item.at)), wanted.item or _ANY
        elif setting.modules and step not in value.entries:  # Outputs are known only in part.
            return Value(Unknown(f"$({path})"), value.at)
        else:
            value, wanted = value[step], wanted.attributes.get(step, _ANY)
            value = Value.of(wanted.default, value.at) if value.is_null else value
    return value


def _passes(module: Module, test: Test, binding: Binding) -> bool | None:
    value = _read(module, test.path, binding)
    if test.check is Check.GIVEN:
        setting = module.settings.get(test.path.partition(".")[0])
        if not setting or setting.origin not in (Origin.FILE, Origin.VARIABLE):
            return not test.holds
        value = setting.value
        for key in test.path.split(".")[1:]:
            value = value[key]
    if test.check is Check.EXISTS:
        return test.holds
    return test.on_plain(value.data) if value.is_countable else None


def _essential(failed: list[tuple[Test, Value]]) -> list[tuple[Test, Value]]:
    """Leaves out "or it is empty" wherever another test says more about the same value."""

    def is_guard(test: Test) -> bool:
        inside = (other.path for other, _ in failed if not _allows_empty(other))
        owner = test.path.removesuffix(f".{EACH}")
        return _allows_empty(test) and any(
            owner == path or path.startswith(f"{owner}.") for path in inside
        )

    kept = (pair for pair in failed if not is_guard(pair[0]))
    return sorted(kept, key=lambda pair: pair[1].flag is not None)  # A switch is the circumstance.


def _allows_empty(test: Test) -> bool:
    if test.check in (Check.EXISTS, Check.GIVEN):
        return not test.holds
    empty = test.argument == ([""] if test.check is Check.ONE_OF else 0)
    is_empty = empty and test.check in (Check.ONE_OF, Check.LENGTH_AT_MOST)
    return test.holds and (test.check is Check.NULL or is_empty)


def _subject(test: Test) -> str:
    name = setting_name(test.path)
    return f"a key of {name.removesuffix('.' + KEYS)}" if name.endswith(KEYS) else name


def _words(test: Test) -> str:
    argument = test.argument
    if test.check is Check.FORMAT:
        argument = FORMATS[argument][1]
    elif test.check in (Check.ONE_OF, Check.ANY_CASE):
        texts = [as_text(each) or "empty" for each in argument]
        argument = listed([each for each in texts if "UNSPECIFIED" not in each] or texts)
    return _WORDS[test.check][not test.holds].format(argument)
