"""A script's syntax tree, and what its names stand for. Nothing is executed: only literals are followed."""

import re
import time
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ...values.urls import web_url

FUNCTIONS = frozenset({"arrow_function", "function_expression", "function_declaration", "method_definition"})
LITERALS = frozenset({"string", "template_string"})
_SCOPES = FUNCTIONS | {"statement_block", "for_statement", "for_in_statement"}
_SAME_ITEMS = frozenset({"filter", "slice", "sort", "reverse", "flat"})
_MOST_STEPS, _MAX_DEPTH, _READ_SIZE = 1_500_000, 10_000, 4096
_SECONDS_A_BYTE = 1e-6  # five times what a bundle takes
_DEPTH_CHANGES = bytes.maketrans(b"([{)]}", b"\x01\x01\x01\xff\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"([{)]}"))
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.DOTALL)
_CONTROLS = {"n": "\n", "r": " ", "t": " ", "b": " ", "f": " ", "v": " ", "0": " ", "\n": ""}

Path = tuple[str, ...]  # property names, in order


class OverBudgetError(Exception):
    pass


class Value(NamedTuple):
    node: Node
    scope: "Scope"

    @property
    def type(self) -> str:
        return self.node.type

    def field(self, name: str) -> "Value | None":
        node = self.node.child_by_field_name(name)
        return node and Value(node, self.scope)

    def children(self) -> list["Value"]:
        scope = Scope(self.scope.script, self.node, self.scope) if self.type in _SCOPES else self.scope
        return [Value(node, scope) for node in self.node.named_children if node.type != "comment"]

    def arguments(self) -> list["Value"]:
        listed = self.field("arguments")
        return listed.children() if listed and listed.type == "arguments" else []

    def method(self) -> tuple["Value | None", str]:
        """For a call to `a.b()`, `a` and "b"."""
        callee = self.field("function")
        while callee and callee.type in ("parenthesized_expression", "sequence_expression"):
            callee = last(callee.children())
        if callee and callee.type == "member_expression":
            return callee.field("object"), name_of(callee.field("property"))
        return None, name_of(callee) if callee and callee.type == "identifier" else ""


# What a name stands for: the properties in `Path` of a value, which is None when only running the code would tell.
Binding = tuple[Value | None, Path]


class Scope:
    def __init__(
        self, script: "Script", node: Node, parent: "Scope | None", bound: Mapping[str, Binding] | None = None
    ) -> None:
        self.script, self._node, self._parent, self._bound = script, node, parent, bound or {}
        script.program.scopes.append(self)

    def binding(self, name: str) -> Binding:
        scope: Scope | None = self
        while scope:
            if found := scope._bound.get(name) or scope._declared.get(name):
                return found
            scope = scope._parent
        return self.script.imported(name)

    @cached_property
    def _declared(self) -> dict[str, Binding]:
        here, declared = Value(self._node, self), dict[str, Binding]()
        if here.type in FUNCTIONS or here.type == "for_in_statement":
            names = here.field("parameters") or here.field("parameter") or here.field("left")
            return dict(bindings(names, None))
        self.script.program.spend(self._node.named_child_count)
        for node in self._node.named_children:
            statement = Value(node.child_by_field_name("declaration") or node, self)
            if statement.type in ("lexical_declaration", "variable_declaration"):
                for declarator in statement.children():
                    declared.update(bindings(declarator.field("name"), declarator.field("value")))
            elif statement.type in ("function_declaration", "class_declaration"):
                declared[name_of(statement.field("name"))] = (statement, ())
        return declared


def bindings(pattern: Value | None, value: Value | None, path: Path = ()) -> Iterator[tuple[str, Binding]]:
    """The names that a declaration or a parameter brings in."""
    if pattern is None:
        return
    if pattern.type == "identifier":
        yield name_of(pattern), (value, path)
    elif pattern.type == "shorthand_property_identifier_pattern":
        yield name_of(pattern), (value, (*path, name_of(pattern)))
    elif pattern.type == "pair_pattern":
        yield from bindings(pattern.field("value"), value, (*path, name_of(pattern.field("key"))))
    elif pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        yield from bindings(pattern.field("left"), value, path)
    else:
        for part in pattern.children():
            yield from bindings(part, value if pattern.type == "object_pattern" else None, path)


class Script:
    def __init__(self, program: "Program", url: str, code: bytes) -> None:
        self.program, self.url, self.code = program, url, code
        root = _parse(code)
        self.root = Value(root, Scope(self, root, None))

    def imported(self, name: str) -> Binding:
        url, exported = self._links[0].get(name, (None, ""))
        if (source := self.program.scripts.get(url or "")) and (local := source._links[1].get(exported)):
            return local, ()
        return None, ()

    @cached_property
    def _links(self) -> tuple[dict[str, tuple[str | None, str]], dict[str, Value]]:
        """Its imports and its exports."""
        imports, exports = {}, {}
        for statement in self.root.children():
            if statement.type in ("import_statement", "export_statement"):
                url = web_url(name_of(statement.field("source")), self.url)
                for specifier in _specifiers(statement):
                    name = specifier.field("name") or specifier
                    alias = name_of(specifier.field("alias") or name)
                    if specifier.type == "import_specifier":
                        imports[alias] = (url, name_of(name))
                    else:
                        exports[alias] = name
        return imports, exports


def _specifiers(value: Value) -> Iterator[Value]:
    for child in value.children():
        if child.type.endswith("_specifier"):
            yield child
        elif child.type in ("import_clause", "named_imports", "export_clause"):
            yield from _specifiers(child)


class Program:
    """Scripts that may import one another, and the work that is left to spend on them."""

    def __init__(self, codes: Mapping[str, bytes]) -> None:
        self._steps_left = _MOST_STEPS
        self.scopes: list[Scope] = []
        self._properties: dict[tuple[int, Scope], dict[str, Value]] = {}
        self._json: dict[int, Value | None] = {}
        self.scripts = {url: Script(self, url, code) for url, code in codes.items()}

    def close(self) -> None:
        """Trees take forty times their scripts' size, and the collector would be slow to see these cycles."""
        for holder in (*self.scopes, *{scope.script for scope in self.scopes}, self):
            vars(holder).clear()

    def spend(self, steps: int = 1) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise OverBudgetError

    def resolve(self, value: Value | None, path: Path = ()) -> Value | Path:
        """The literal, function or call that an expression leads to; else the properties asked of an unknown."""
        for _ in range(60):  # names may refer to each other in a circle
            self.spend()
            if value is None:
                break
            kind = value.type
            if kind in ("identifier", "shorthand_property_identifier"):
                value, more = value.scope.binding(name_of(value))
                path = more + path
            elif kind in ("parenthesized_expression", "sequence_expression"):
                value = last(value.children())
            elif kind == "member_expression":
                path = (name_of(value.field("property")), *path)
                value = value.field("object")
            elif kind == "subscript_expression":
                key = self.resolve(value.field("index"))
                if not (isinstance(key, Value) and key.type in ("string", "number")):
                    break
                value, path = value.field("object"), (name_of(key), *path)
            elif kind == "call_expression" and (inner := self._passed_through(value, is_opened=bool(path))):
                value, path = inner, path[path[:1] == ("value",) :]  # Vue's `ref(x).value`
            elif not path:
                return value
            elif kind in ("object", "array") and (found := self.properties(value).get(path[0])):
                value, path = found, path[1:]
            else:
                break
        return path

    def properties(self, value: Value) -> dict[str, Value]:
        """An object's, or an array's by their position."""
        if (key := (value.node.id, value.scope)) not in self._properties:
            found = self._properties[key] = {}
            self.spend(value.node.named_child_count)
            for index, member in enumerate(value.children()):
                if member.type == "spread_element":
                    if isinstance(spread := self.resolve(last(member.children())), Value) and spread.type == value.type:
                        prefix = f"{index}." if value.type == "array" else ""
                        found.update({prefix + name: item for name, item in list(self.properties(spread).items())})
                elif value.type == "array":
                    found[str(index)] = member
                else:
                    name = member.field("key") or member.field("name") or member
                    found[name_of(name)] = member.field("value") or member
        return self._properties[key]

    def _passed_through(self, call: Value, *, is_opened: bool) -> Value | None:
        """What a call gives back more or less as it was."""
        receiver, method = call.method()
        if receiver and method in _SAME_ITEMS:
            return receiver
        arguments = call.arguments()
        if len(arguments) != 1:
            return None
        if method == "parse" and arguments[0].type in LITERALS:
            if call.node.id not in self._json:
                statement = last(Script(self, "", f"({name_of(arguments[0])})".encode()).root.children())
                self._json[call.node.id] = statement and last(statement.children())
            return self._json[call.node.id]
        is_data = arguments[0].type in ("object", "array") or method in ("freeze", "values")
        return arguments[0] if is_data or (is_opened and arguments[0].type == "identifier") else None


def _parse(code: bytes) -> Node:
    """Some text that is no program would take the parser minutes or gigabytes. It is read as ending early."""
    depths = accumulate(memoryview(code.translate(_DEPTH_CHANGES, _NOT_BRACKETS)).cast("b"))
    deadline = time.thread_time() + (0.2 + len(code) * _SECONDS_A_BYTE) * (max(depths, default=0) <= _MAX_DEPTH)
    return (
        Parser(_language())
        .parse(lambda at, _: code[at : at + _READ_SIZE] if time.thread_time() < deadline else b"")
        .root_node
    )


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def last(values: list[Value]) -> Value | None:
    return values[-1] if values else None


def name_of(value: Value | None) -> str:
    """An identifier's name, or a literal's text."""
    if value is None:
        return ""
    script, (start, end) = value.scope.script, value.node.byte_range
    script.program.spend((end - start) // 100)
    text = script.code[start:end].decode(errors="replace")
    return unescaped(text[1:-1]) if value.type in LITERALS else text


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(lambda it: _CONTROLS.get(it[4], it[4]) if it[4] else chr(int(it[it.lastindex or 1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
