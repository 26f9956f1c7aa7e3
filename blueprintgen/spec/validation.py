"""The one adapter to cerberus: reads values as people type them, and puts errors at their line."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Network
from typing import Any

from cerberus import Validator, errors

from blueprintgen import yamlfile
from blueprintgen.findings import Finding, error, refuse_any
from blueprintgen.prose import did_you_mean, listed
from blueprintgen.spec import schema
from blueprintgen.spec.layers import items_of
from blueprintgen.spec.schema import child_rule
from blueprintgen.spec.schema.keys import CIDR, About, KeySchema
from blueprintgen.spec.source import Source
from blueprintgen.yamlfile import Mapping, Node, Scalar

MOST_ERRORS = 50  # in one section

_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
    "list": "a list",
    "dict": "keys and values",
}
_SHAPES: dict[type, str] = {list: "a list", dict: "a map"}
# What people bring along from a blueprint.
_TOOLKIT_WORDS = {
    "region": "Set `zone`: the region follows from it.",
    "deployment_name": "Did you mean name?",
    "vars": "A spec has no variables. A module's settings go under `overrides`.",
}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _Validator(Validator):  # type: ignore[misc]
    def _validate_type(self, data_type: str, field: str, value: object) -> None:
        """{'type': ['string', 'list']}"""  # cerberus reads this docstring as the rule's schema.
        if value is not False or not self.schema[field]["meta"].or_false:
            super()._validate_type(data_type, field, value)

    def _error(self, *arguments: object) -> None:
        """cerberus sorts all of its errors at each new one, which takes minutes for thousands."""
        if len(self._errors) < MOST_ERRORS:
            super()._error(*arguments)


def validate(root: Mapping, source: Source) -> dict[str, Any]:
    """The spec as plain values of the schema's types, or a refusal with every fault."""
    data: dict[str, Any] = _typed(root, schema.SPEC)
    # Checking the schema itself on every run would cost more than the rest; a test does it.
    validator = _Validator()
    validator._schema = schema.SPEC["schema"]
    validator.validate(data, normalize=False)
    refuse_any([*_findings(validator._errors, source), *_bad_ranges(data, schema.SPEC, source)])
    return data


def unsupported(data: Any, rule: KeySchema, source: Source, target: str) -> Iterator[Finding]:
    """The keys that are turned on though the target does not support them."""
    about: About = rule["meta"]
    if data and not about.suits(target):
        message = f"the {target} target does not support {source}: {about.why_only}"
        remedy = f"Remove it (`null` removes an inherited key), or use {listed(about.only)}."
        yield error("spec-unsupported", source.key_at, message, remedy)
    elif isinstance(data, dict):
        for key, value in data.items():
            if child := child_rule(rule, key):
                yield from unsupported(value, child, source / key, target)


def _typed(node: Node, rule: KeySchema | None) -> Any:
    if rule is None or rule["meta"].toolkit:
        return yamlfile.plain(node)
    if rule["type"] == "list" and not isinstance(node, Mapping):
        return [_typed(item, rule["schema"]) for item in items_of(node)]
    if isinstance(node, Mapping) and rule["type"] == "dict":
        return {key: _typed(child, child_rule(rule, key)) for key, child in node.entries.items()}
    return _typed_scalar(node.text, rule) if isinstance(node, Scalar) else yamlfile.plain(node)


def _typed_scalar(text: str, rule: KeySchema) -> object:
    """The schema, not YAML, decides the type: `"8"` is a count, and `1.30` a version."""
    word = text.strip()
    if rule["meta"].or_false and word.lower() in _FLAGS:
        return _FLAGS[word.lower()]
    if rule["type"] == "integer":
        return int(word) if re.fullmatch(r"-?[0-9](_?[0-9]){0,17}", word) else text
    if rule["type"] == "boolean":
        return _FLAGS.get(word.lower(), text)
    if "allowed" in rule:
        spellings = {_spelling(choice): choice for choice in rule["allowed"]}
        return spellings.get(_spelling(word), text)
    about: About = rule["meta"]
    return word.lower() if about.any_case else word if about.pattern else text


def _spelling(word: str) -> str:
    return word.lower().replace("_", "-")


def _findings(faults: list[Any], root: Source, *, of_keys: bool = False) -> Iterator[Finding]:
    for fault in faults:
        if fault.is_group_error:
            keys = fault.code == errors.KEYSRULES.code
            yield from _findings(fault.child_errors, root, of_keys=keys)
            continue
        source, parent, rule = root, schema.SPEC, schema.SPEC
        for key in fault.document_path:
            source, parent, rule = source / key, rule, child_rule(rule, key) or {}
        if of_keys:
            message = f"{fault.value!r} is not a legal name in {'.'.join(source.path[:-1])}"
            remedy = f"Use {parent['keysrules']['meta'].expects}."
            yield error("spec-key", source.key_at, message, remedy)
        elif fault.code == errors.UNKNOWN_FIELD.code:
            remedy = _remedy_for_key(source.path[-1], parent)
            yield error("spec-key", source.key_at, f"{source} is not a key of a spec", remedy)
        else:
            yield source.error(*_explain(fault, rule, source))


def _remedy_for_key(key: str, parent: KeySchema) -> str:
    if f"{key}s" in parent["schema"]:
        return f"Did you mean {key}s?"
    if homes := [".".join(path) for path, _ in schema.all_keys() if path[-1] == key]:
        return f"It belongs at {listed(homes)}."
    return _TOOLKIT_WORDS.get(key) or did_you_mean(key, parent["schema"])


def _explain(fault: Any, rule: KeySchema, source: Source) -> tuple[str, str]:
    shown = _SHAPES.get(type(fault.value), f"{fault.value!r:.100}")
    found = f"{source} is {shown}"
    if fault.code == errors.REQUIRED_FIELD.code:
        choices = f" It is {listed(rule['allowed'])}." if "allowed" in rule else ""
        return f"{source} is missing", f"Add it. {rule['meta'].help}{choices}"
    if fault.code == errors.UNALLOWED_VALUE.code:
        remedy = did_you_mean(str(fault.value), map(str, rule["allowed"]))
        return f"{found}, which is not one of its choices", remedy
    if fault.code == errors.REGEX_MISMATCH.code:
        return f"{found}, which has the wrong form", f"Use {rule['meta'].expects}."
    if fault.code in (errors.MIN_VALUE.code, errors.MAX_VALUE.code):
        return f"{found}, which is out of range", f"Use {rule['min']} to {rule['max']}."
    if fault.code == errors.MAX_LENGTH.code:
        return f"{source} has {len(fault.value)} entries", f"Use at most {fault.constraint}."
    return f"{found}, but must be {_KINDS[rule['type']]}", f"Write {_KINDS[rule['type']]} here."


def _bad_ranges(data: Any, rule: KeySchema, source: Source) -> Iterator[Finding]:
    """What a pattern cannot tell about a range."""
    if isinstance(data, dict | list) and isinstance(data, dict) == (rule["type"] == "dict"):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            if child := child_rule(rule, key):
                yield from _bad_ranges(value, child, source / key)
    elif rule["meta"].pattern == CIDR and re.fullmatch(CIDR, str(data)):
        try:
            block = IPv4Network(data, strict=False)
        except ValueError as failure:
            yield source.error(f"{data} is not a range: {failure}", f"Use {rule['meta'].expects}.")
            return
        address = data.partition("/")[0]
        if address != str(block.network_address):
            remedy = f"Write {block} for the whole range, or {address}/32 for one address."
            yield source.error(f"{data} has host bits set, so it is ambiguous", remedy)
