"""What a precondition is, and the conditions that the tables are written in."""

import re
from collections.abc import Callable, Mapping

from blueprintgen.blueprint.module import Module
from blueprintgen.blueprint.values import Value
from blueprintgen.prose import listed
from blueprintgen.records import Record
from blueprintgen.rules.registry import Problem, Problems


class Condition(Record):
    words: str  # completes "it must ...", such as "be at least 1"
    test: Callable[[Value], bool | None]  # None when it cannot tell, or does not apply

    def judge(self, value: Value) -> bool | None:
        return None if value.is_unknown else self.test(value)


class Precondition(Record):
    """A setting must meet a condition, whenever all the settings in `when` meet theirs.

    A setting is a path such as `docker.enabled`, in which `*` stands for each item or entry.
    """

    kinds: str  # module kinds, separated by spaces
    setting: str
    must: Condition
    when: Mapping[str, Condition] = {}
    since: str | None = None  # the first release to have it, if earlier ones had the setting
    until: str | None = None  # the first release without it

    def holds_for(self, module: Module) -> bool:
        too_early = self.since and module.before(self.since)
        too_late = self.until and not module.before(self.until)
        takes_it = module.interface and module.interface.takes(self.setting.partition(".")[0])
        return bool(takes_it and not too_early and not too_late)

    def problems(self, module: Module) -> Problems:
        reasons = {}
        for path, condition in self.when.items():
            met = [each for each in values_at(module, path) if condition.judge(each)]
            if not met:
                return
            reasons[setting_name(path)] = met[0]
        name = setting_name(self.setting)
        for value in values_at(module, self.setting):
            if self.must.judge(value) is not False:
                continue
            at, remedy = value.at, f"It must {self.must.words}."
            message = f"{name} of {module.id} cannot be {shown(value)}"
            if reasons:
                causes = (f"{path} is {shown(each)}" for path, each in reasons.items())
                message += f" while {listed(causes, 'and')}"
                remedy = f"{name} must then {self.must.words}."
                if not module.is_given(name.partition(".")[0]):
                    at = next(iter(reasons.values())).at
            yield Problem(at, message, remedy, root=(module.id, name, at), since=self.since)


def values_at(module: Module, path: str) -> list[Value]:
    setting, *keys = path.split(".")
    values = [module.value(setting)]
    for key in keys:
        if key == "*":
            values = [child for each in values for child in each.items or each.entries.values()]
        else:
            values = [each[key] for each in values]
    return values


def setting_name(path: str) -> str:
    return path.replace(".*", "")


def shown(value: Value) -> str:
    if value.is_null:
        return "unset"
    text = value.partial_text
    shown = text if len(text) <= 60 else f"{text[:60]}..."
    return f"'{shown}'" if isinstance(value.data, str) else shown


SET = Condition("be set", lambda value: value.is_set)
UNSET = Condition("be off or null", lambda value: not value.is_set)
NULL = Condition("be null", lambda value: value.is_null)
NOT_NULL = Condition("have a value", lambda value: not value.is_null)


def of_text(words: str, test: Callable[[str], object]) -> Condition:
    """A condition on text, which null does not fail."""
    return Condition(words, lambda value: None if value.text is None else bool(test(value.text)))


def of_number(words: str, test: Callable[[int], bool]) -> Condition:
    """A condition on a whole number, which null does not fail."""
    return Condition(words, lambda value: None if value.number is None else test(value.number))


def one_of(*choices: str) -> Condition:
    return of_text(f"be {listed(choices)}", lambda text: text in choices)


def none_of(*choices: str) -> Condition:
    return of_text(f"not be {listed(choices)}", lambda text: text not in choices)


def matches(pattern: str, words: str | None = None) -> Condition:
    """The whole text matches."""
    return of_text(words or f"match {pattern}", lambda text: re.fullmatch(pattern, text, re.DOTALL))


def starts_with(*prefixes: str) -> Condition:
    return of_text(f"start with {listed(prefixes)}", lambda text: text.startswith(prefixes))


def at_least(least: int) -> Condition:
    return of_number(f"be at least {least}", lambda number: number >= least)


def between(least: int, most: int) -> Condition:
    return of_number(f"be from {least} to {most}", lambda number: least <= number <= most)


def item_count(least: int, most: int | None = None) -> Condition:
    def test(value: Value) -> bool | None:
        if not value.is_countable or value.text is not None:
            return None
        return len(value.items) >= least and (most is None or len(value.items) <= most)

    words = f"at least {least}" if most is None else f"{least} to {most}"
    return Condition(f"have {words} items", test)


def path_like(form: str) -> Condition:
    """A resource's path. The modules count its parts and look no closer."""
    return of_text(f"have the form {form}", lambda text: text.count("/") == form.count("/"))


def either_key(one: str, other: str) -> Condition:
    def test(value: Value) -> bool | None:
        pair = (value[one], value[other])
        if not value.entries or any(each.is_unknown for each in pair):
            return None
        return pair[0].is_null != pair[1].is_null

    return Condition(f"have exactly one of {one} and {other}", test)


def _is_distinct(value: Value) -> bool:
    texts = [item.text for item in value.items if item.text is not None]
    return len(set(texts)) == len(texts)


DISTINCT = Condition("name nothing twice", _is_distinct)
NETWORK_ID = path_like("projects/PROJECT/global/networks/NAME")
