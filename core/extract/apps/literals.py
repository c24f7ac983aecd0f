"""One pass over a script: where it builds elements, and the named strings that it holds."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from .syntax import FUNCTIONS, LITERALS, Path, Script, Value, name_of

# Libraries hold few of these, so most of their code is never visited.
_SIGN_OF_CONTENT = re.compile(
    rb"""children|@\w|\d\d[ .]?\d\d[ .]?\d\d|[\xc2\xc3\xe2]|\\x[c-f]|\\u00|\bmailto:|\btel:|https://|[A-Z][a-z]+ \w"""
    rb"""|</|["'`](?:h[1-6]|div|p|a|footer|section|main)["'`]|[=!]==|\.includes\("""
)
_COMPARISONS = ("==", "===", "!=", "!==")
_TESTS = frozenset({"includes", "indexOf", "has", "some", "startsWith", "endsWith", "eq"})
_BUILDERS = frozenset({"jsx", "jsxs", "jsxDEV", "createElement"})
# A record with one of these is an account, an order or a request, not something to display.
_PRIVATE_KEYS = frozenset({"password", "role", "status", "created_at", "createdAt", "token", "method", "uid"})
TAGS = frozenset({
    "a", "address", "article", "aside", "b", "blockquote", "br", "button", "dd", "details", "div", "dl", "dt", "em",
    "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "i", "img", "input",
    "label", "li", "main", "meta", "nav", "ol", "option", "p", "script", "section", "select", "small", "span",
    "strong", "style", "summary", "svg", "table", "tbody", "td", "textarea", "th", "thead", "title", "tr", "u", "ul",
})  # fmt: skip


class Named(NamedTuple):
    """A string with the keys that lead to it, outermost first."""

    path: Path
    value: Value
    record: int  # shared by the strings of one object
    is_variable: bool = False


@dataclass
class Literals:
    views: list[Value] = field(default_factory=list)  # elements, HTML strings and Angular components; outermost first
    named: list[Named] = field(default_factory=list)
    compared: list[Value] = field(default_factory=list)  # what the code tests other values against


def literals_of(script: Script) -> Literals:
    signs = [sign.start() for sign in _SIGN_OF_CONTENT.finditer(script.code)] + [len(script.code)]
    found = Literals()
    # A path of None is a place whose strings no visitor sees, such as a call's argument.
    pending: list[tuple[Value, Path | None, int]] = [(script.root, None, 0)]
    while pending:
        value, path, record = pending.pop()
        kind, (start, end) = value.type, value.node.byte_range
        if kind in LITERALS:
            _add_string(value, path, record, found)
        if kind == "string" or (signs[bisect_left(signs, start)] >= end and not path):
            continue
        script.program.spend()
        if kind == "object":
            inner = _members(value, path, found)
        elif kind in ("variable_declarator", "assignment_expression"):
            target, assigned = value.field("left"), value.field("value") or value.field("right")
            key = name_of(target.field("property")) if target and target.type == "member_expression" else ""
            inner = [(assigned, (key,), 0)] if assigned else []
        elif kind == "call_expression":
            inner = _call(value, found)
        elif kind in ("array", "parenthesized_expression"):
            inner = [(child, path, record or value.node.id) for child in value.children()]
        else:
            if kind == "binary_expression" and name_of(value.field("operator")) in _COMPARISONS:
                found.compared += [side for side in value.children() if side.type != "number"]
            is_result = kind in FUNCTIONS or kind == "return_statement"
            inner = [(child, () if is_result and child.type == "object" else None, 0) for child in value.children()]
        pending += reversed(inner)
    return found


def is_element(call: Value) -> bool:
    """`jsx("p", {children})`, `createElement(Link, null, text)` or Vue's `h("p", null, text)`, however minified."""
    arguments = call.arguments()
    if not arguments or call.method()[1] in _BUILDERS:
        return len(arguments) > 1
    if len(arguments) == 1:
        return False
    if arguments[0].type in LITERALS:
        return name_of(arguments[0]) in TAGS and arguments[1].type not in LITERALS
    return arguments[1].type == "object" and "children" in call.scope.script.program.properties(arguments[1])


def _add_string(value: Value, path: Path | None, record: int, found: Literals) -> None:
    code = value.scope.script.code[value.node.start_byte : value.node.end_byte]
    if b"</" in code and re.search(rb"<(?:p|div|a|span|h[1-6]|li|section|footer|address|strong)[\s>]", code):
        found.views.append(value)
    elif code.startswith((b"mailto:", b"tel:"), 1):
        found.named.append(Named(path or (), value, record))
    elif path:
        found.named.append(Named(path, value, record, is_variable=path == ("",)))


def _members(value: Value, path: Path | None, found: Literals) -> list[tuple[Value, Path | None, int]]:
    properties = value.scope.script.program.properties(value)
    if "decls" in properties and "template" in properties:
        found.views.append(value)
        return []
    is_private, within = not _PRIVATE_KEYS.isdisjoint(properties), tuple(filter(None, path or ()))
    start, end = value.node.byte_range
    return [
        # The options of a call are not shown, but may hold what is, such as translations.
        (member, None if is_private or (path is None and member.type != "object") else (*within, key), value.node.id)
        for key, member in properties.items()
        if start <= member.node.start_byte < end  # not those spread from another object
    ]


def _call(call: Value, found: Literals) -> list[tuple[Value, Path | None, int]]:
    (receiver, method), arguments, callee = call.method(), call.arguments(), call.field("function")
    if is_element(call):
        found.views.append(call)
    elif receiver and method in _TESTS:
        found.compared += [receiver, *arguments]
    elif method in ("parse", "freeze") and isinstance(data := call.scope.script.program.resolve(call), Value):
        if data.type in ("object", "array"):
            return [(data, (), 0)]
    elif method == "d" and len(arguments) == 2 and arguments[1].type == "array":  # what a webpack module exports
        return [(export, () if export.type != "string" else None, 0) for export in arguments[1].children()]
    elif callee and callee.type == "identifier" and len(arguments) == 1 and arguments[0].type in LITERALS:
        return [(arguments[0], ("",), 0)]  # Svelte's text nodes
    return [(part, None, 0) for part in call.children()]
