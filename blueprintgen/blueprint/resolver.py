"""Evaluates variables and settings on demand, in gcluster's order of precedence."""

import re
from collections.abc import Iterator

from blueprintgen import yamlfile
from blueprintgen.blueprint import functions, syntax
from blueprintgen.blueprint.document import Declaration, Outline
from blueprintgen.blueprint.fallbacks import with_fallbacks
from blueprintgen.blueprint.interface import Interface
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.blueprint.module import Mention, Module, Origin, Setting, Unreadable
from blueprintgen.blueprint.outputs import outputs_of
from blueprintgen.blueprint.sources import Sources
from blueprintgen.blueprint.values import Unknown, Value
from blueprintgen.findings import Position, refusal
from blueprintgen.records import Record

MAX_DEPTH = 80  # of evaluation and of values; what lies deeper is unknown
MAX_WORK = 1_000_000  # characters parsed, and the Value.size of each result


# What Google's examples write in place of a value that the user must give.
_PLACEHOLDER = r"<[-\w ]+>(/\d+)?|[A-Z_]+_(NAME|ID|COUNT)|COMPUTE_(REGION|ZONE)|IP_ADDRESS/SUFFIX"
# What people leave for a script of their own to fill in.
_TEMPLATE_TOKEN = r"%%\w+%%|__[A-Z_]+__|@[A-Z_]+@|^\$\{[A-Z_]+\}$|^\{\{ ?\w+ ?\}\}$"
_NEVER_EMPTY = ("project_id", "deployment_name", "region", "zone")


class _Context(Record):
    """The module whose setting is being evaluated, and the modules that the setting has read."""

    module: str | None
    reads: dict[str, None]


class Resolver:
    def __init__(self, outline: Outline, sources: Sources) -> None:
        self.mentions: list[Mention] = []
        self.unreadable: list[Unreadable] = []
        self._outline = outline
        self._located = {
            name: sources.locate(module.source.text, module.settings.entries)
            for name, module in outline.modules.items()
        }
        self._interfaces = {name: each.interface for name, each in self._located.items()}
        # An entry of None marks one that is being resolved.
        self._variables: dict[str, Value | None] = {}
        self._modules: dict[str, Module | None] = {}
        self._outputs: dict[str, dict[str, object]] = {}
        self._depth = 0
        self._work = 0

    def variables(self) -> dict[str, Value]:
        """Every variable. A blank or a placeholder is null here, and unknown where it is used."""
        keys = self._outline.variables.keys
        return {name: self._variable(name) or Value(None, at) for name, at in keys.items()}

    def modules(self) -> dict[str, Module]:
        return {name: module for name in self._outline.modules if (module := self._module(name))}

    def evaluate(self, node: yamlfile.Node) -> Value:
        return self._node(node, _Context(None, {}))

    def _variable(self, name: str) -> Value | None:
        node = self._outline.variables.entries.get(name)
        if node and name not in self._variables:
            self._variables[name] = None
            value = self.evaluate(node)
            self._variables[name] = Value(None, node.at) if _is_placeholder(name, value) else value
        elif node and self._variables[name] is None:
            cause = f"the variable {name} depends on itself"
            self.unreadable.append(Unreadable(cause, f"$(vars.{name})", None, node.at))
        known = self._variables.get(name)
        return None if known is None or known.is_null else known

    def _module(self, name: str) -> Module | None:
        declared = self._outline.modules.get(name)
        if declared and name not in self._modules:
            self._modules[name] = None
            self._depth += 2
            self._modules[name] = with_fallbacks(self._resolve(declared))
            self._depth -= 2
        return self._modules.get(name)

    def _read(self, reference: syntax.Reference, at: Position) -> Value:
        found: Value | None = None
        if self._depth > MAX_DEPTH:
            return _too_deep(at)
        if reference.module is None:
            found = self._variable(reference.name)
        elif module := self._module(reference.module):
            if module.id not in self._outputs:
                self._outputs[module.id] = outputs_of(module)
            if reference.name in self._outputs[module.id]:
                found = Value.of(self._outputs[module.id][reference.name], at)
        return self._bounded(found or Value(Unknown(f"$({reference})"), at), at)

    def _bounded(self, value: Value, at: Position) -> Value:
        self._spend(value.size, at)
        return value if value.depth <= MAX_DEPTH else _too_deep(at)

    def _spend(self, work: int, at: Position) -> None:
        self._work += work
        if self._work > MAX_WORK:
            message = "the variables and expressions expand to more than any real blueprint holds"
            raise refusal("input-limit", at, message, "Look for values that repeat each other.")

    def _node(self, node: yamlfile.Node, site: _Context) -> Value:
        if isinstance(node, yamlfile.Scalar):
            literal = node.value
            if isinstance(literal, str) and "(" in literal:
                return self._string(literal, node.at, site)
            return Value(literal, node.at)
        self._depth += 1
        if isinstance(node, yamlfile.Sequence):
            value = Value([self._node(item, site) for item in node.items], node.at)
        else:
            entries = node.entries.items()
            value = Value({key: self._node(item, site) for key, item in entries}, node.at)
        self._depth -= 1
        return value

    def _string(self, text: str, at: Position, site: _Context) -> Value:
        if "$(" in text or text.startswith("(("):
            self._spend(len(text), at)  # before it is parsed, as an alias may repeat a long one
        try:
            return self._expression(syntax.parse_string(text), at, site)
        except syntax.ExpressionError as failure:
            self.unreadable.append(Unreadable(str(failure), failure.excerpt, site.module, at))
        except syntax.UnsupportedError:
            pass
        words = re.findall(r"[\w-]+", text)
        for name in self._outline.variables.keys.keys() & re.findall(r"\bvars?\.([\w-]+)", text):
            self.mentions.append(Mention(syntax.Reference(None, name), site.module, at))
        site.reads.update(dict.fromkeys(word for word in words if word in self._outline.modules))
        return Value(Unknown(text if "$(" in text else f"${text}"), at)

    def _expression(self, expression: syntax.Expression, at: Position, site: _Context) -> Value:
        if isinstance(expression, syntax.Literal):
            return Value(expression.value, at)
        if self._depth > MAX_DEPTH:
            return _too_deep(at)
        self._depth += 1
        if isinstance(expression, syntax.Reference):
            self.mentions.append(Mention(expression, site.module, at))
            if expression.module:
                site.reads[expression.module] = None
            value = self._read(expression, at)
        else:
            arguments = [self._expression(argument, at, site) for argument in expression.arguments]
            value = self._bounded(functions.call(expression.function, arguments, at), at)
        self._depth -= 1
        return value

    def _resolve(self, declared: Declaration) -> Module:
        located = self._located[declared.id]
        interface = located.interface
        settings = {}
        for name, node in declared.settings.entries.items():
            site = _Context(declared.id, {})
            value, at = self._node(node, site), declared.settings.keys[name]
            settings[name] = Setting(value, Origin.FILE, at, tuple(site.reads))
        if interface:
            self._apply_use(declared, interface, settings)
            settings.update(list(self._implicit(declared, interface, settings)))
        return Module(
            id=declared.id,
            kind=ModuleKind(interface.kind if interface else ""),
            source=declared.source.text,
            packer=declared.packer,
            group=self._outline.groups[declared.group].name,
            use={used.text: used.at for used in declared.use},
            settings=settings,
            interface=interface,
            release=located.release,
            missing=located.missing,
            at=declared.at,
            source_at=declared.source.at,
            listed_outputs=declared.outputs,
        )

    def _apply_use(
        self, declared: Declaration, interface: Interface, settings: dict[str, Setting]
    ) -> None:
        """The first module to offer a scalar wins. Lists add up, the later modules' items first."""
        offers: dict[str, list[yamlfile.Scalar]] = {}
        for used in declared.use:
            other = self._interfaces.get(used.text)
            for name in other.outputs if other else interface.lists:
                if interface.takes(name) and name not in settings and name != "labels":
                    offers.setdefault(name, []).append(used)
        for name, offered in offers.items():
            sources = offered if name in interface.lists else offered[:1]
            values = [self._read(syntax.Reference(used.text, name), used.at) for used in sources]
            value, at = values[0], sources[0].at
            if name in interface.lists:
                value = Value(list(functions.flatten(values[::-1])), at)
            settings[name] = Setting(value, Origin.USE, at, tuple(used.text for used in sources))

    def _implicit(
        self, declared: Declaration, interface: Interface, given: dict[str, Setting]
    ) -> Iterator[tuple[str, Setting]]:
        """The other inputs, from variables of the same name or the module's defaults."""
        variables = self._outline.variables.keys
        # A third-party module in `use` may have an output for any input.
        third_party = next(
            (use.text for use in declared.use if not self._interfaces.get(use.text)), ""
        )
        for name in (*interface.required, *interface.defaults):
            default = interface.defaults.get(name)
            if name in given:
                continue
            if name in variables:
                value = self._read(syntax.Reference(None, name), variables[name])
                yield name, Setting(value, Origin.VARIABLE, variables[name])
                continue
            if name == interface.id_input:
                default = declared.id
            elif third_party:
                default = f"$({third_party}.{name})"
            elif name in interface.required:
                continue
            yield name, Setting(Value.of(default, declared.at), Origin.DEFAULT, declared.at)


def _is_placeholder(name: str, value: Value) -> bool:
    if value.text == "":
        return name in _NEVER_EMPTY
    text = value.text or ""
    is_one_line = "\n" not in text  # A script may have anything in it.
    return bool(
        re.fullmatch(_PLACEHOLDER, text) or (is_one_line and re.search(_TEMPLATE_TOKEN, text))
    )


def _too_deep(at: Position) -> Value:
    return Value(Unknown(f"$(the value at {at.line}:{at.column})"), at)
