"""From the code that builds elements to the HTML it would build, as far as literals tell."""

from collections.abc import Iterable, Mapping
from html import escape

from .angular import component_markup
from .literals import TAGS, Named, is_element
from .syntax import FUNCTIONS, LITERALS, Path, Program, Scope, Value, bindings, last, name_of, unescaped

_UNSEEN_TAGS = frozenset({"input", "textarea", "select", "option", "style", "script", "svg", "title", "meta"})
_ATTRIBUTES = {"href": "href", "className": "class", "class": "class", "id": "id", "alt": "alt", "aria-label": "title"}
# The properties that a component of the site's own is likely to show.
_TITLES = ("title", "titre", "heading")
_TEXTS = ("label", "name", "subtitle", "text", "value", "content", "description", "address", "phone", "email", "lines")
_FORM_FIELD = frozenset({"placeholder", "onChange", "modelValue", "defaultValue"})
_SAME_TEXT = frozenset({"trim", "toUpperCase", "toLowerCase", "toString", "replace", "replaceAll", "split"})
_MOST_ITEMS = 100


class Renderer:
    def __init__(self, program: Program, named: Iterable[Named]) -> None:
        self._program = program
        self.shown: set[int] = set()  # the strings and elements that went into some markup
        self._by_ending: dict[Path, Value] = {}
        # Translations and settings often reach a component in ways that cannot be followed, but keep their keys.
        for path, value, *_ in sorted(named, key=lambda named: "fr" not in named.path):
            keys = tuple(".".join(path).split("."))
            for first in range(len(keys)):
                self._by_ending.setdefault(keys[first:], value)

    def view(self, value: Value) -> str:
        if value.type == "object":
            return component_markup(self._program.properties(value), self._program, self._bound_text)
        return self._element(value) if value.type == "call_expression" else self._string(value)

    def markup(self, expression: Value | None) -> str:
        """What an expression would show. Both sides of a condition are shown."""
        value = self._program.resolve(expression)
        if not isinstance(value, Value):
            return self._looked_up(value) if len(value) > 1 else ""
        if (kind := value.type) in LITERALS:
            self.shown.add(value.node.id)
            return self._string(value)
        if kind == "call_expression":
            return self._call(value)
        if kind == "array":
            return _joined(map(self.markup, self._items(value)))
        if kind == "ternary_expression":
            return f"{self.markup(value.field('consequence'))} {self.markup(value.field('alternative'))}"
        if kind.endswith("assignment_expression"):  # Vue caches what is constant
            return self.markup(value.field("right"))
        if kind == "binary_expression":
            operator, left, right = name_of(value.field("operator")), value.field("left"), value.field("right")
            if operator == "+":
                return _joined(map(self.markup, (left, right)))
            if operator in ("||", "??", "&&"):
                return (self.markup(left) if operator != "&&" else "") or self.markup(right)
        return self._returned(value, None) if kind in FUNCTIONS else ""

    def _looked_up(self, path: Path) -> str:
        # One key alone says too little, unless it is read from what a bundler exported under a name of its own.
        last_start = len(path) - (1 if len(path) < 2 or len(path[-2]) <= 2 else 2)
        endings = (path[first:] for first in range(last_start + 1))
        return next((self.markup(found) for ending in endings if (found := self._by_ending.get(ending))), "")

    def _bound_text(self, expression: Value) -> str:
        """An Angular template reads the fields of its component."""
        value = self._program.resolve(expression)
        return self.markup(value) if isinstance(value, Value) else self._looked_up(value)

    def _string(self, value: Value) -> str:
        (at, end), code, pieces = value.node.byte_range, value.scope.script.code, []
        self._program.spend((end - at) // 20)
        quote = str if b"</" in code[at:end] or b"<br" in code[at:end] else escape
        for part in value.children() if value.type == "template_string" else ():
            if part.type == "template_substitution":
                pieces += [quote(unescaped(code[at + 1 : part.node.start_byte].decode(errors="replace")))]
                pieces += [self.markup(last(part.children())) or "…"]
                at = part.node.end_byte - 1
        return "".join([*pieces, quote(unescaped(code[at + 1 : end - 1].decode(errors="replace")))])

    def _call(self, call: Value) -> str:
        if is_element(call):
            self.shown.add(call.node.id)
            return self._element(call)
        (receiver, method), arguments = call.method(), call.arguments()
        if receiver and method in _SAME_TEXT:
            return self.markup(receiver)
        if receiver and method == "concat":
            return _joined(map(self.markup, (receiver, *arguments)))
        if receiver and method == "join":
            return " ".join(map(self.markup, self._items(receiver))) or self.markup(receiver)
        if receiver and method in ("map", "flatMap") and arguments:
            return self._repeated(receiver, arguments[0])
        if len(arguments) == 2 and arguments[1].type in FUNCTIONS:  # Vue's `v-for`
            return self._repeated(*arguments)
        if not arguments or (receiver and method.startswith(("toLocale", "format", "get"))):
            return ""
        if arguments[0].type in LITERALS and name_of(arguments[0]) in TAGS:  # in Vue, an empty element
            return "<br>" if name_of(arguments[0]) == "br" else " "
        if arguments[0].type in LITERALS and (
            translated := self._by_ending.get(tuple(name_of(arguments[0]).split(".")))
        ):
            return self.markup(translated)
        if len(arguments) > 1 and arguments[1].type in ("object", "null", "identifier"):  # a component, in Vue
            return self._element(call)
        return self.markup(arguments[0])

    def _items(self, listed: Value) -> list[Value]:
        found = self._program.resolve(listed)
        is_list = isinstance(found, Value) and found.type in ("array", "object")
        return list(self._program.properties(found).values())[:_MOST_ITEMS] if is_list else []  # type: ignore[arg-type]

    def _repeated(self, listed: Value, function: Value) -> str:
        items: list[Value | None] = [*self._items(listed)] or [None]
        callback = self._program.resolve(function)
        if not (isinstance(callback, Value) and callback.type in FUNCTIONS):
            return ""
        return " ".join(self._returned(callback, item) for item in items)

    def _returned(self, function: Value, argument: Value | None) -> str:
        listed = function.field("parameters")
        first = next(iter(listed.children()), None) if listed else function.field("parameter")
        scope = Scope(function.scope.script, function.node, function.scope, dict(bindings(first, argument)))
        if (body := Value(function.node, scope).field("body")) is None or body.type != "statement_block":
            return self.markup(body)
        returns = (statement for statement in body.children() if statement.type == "return_statement")
        return "".join(self.markup(last(statement.children())) for statement in returns)

    def _element(self, call: Value) -> str:
        kind, given, *rest = call.arguments()
        tag, properties = self._tag(kind), self._properties(given)
        if tag in _UNSEEN_TAGS or not _FORM_FIELD.isdisjoint(properties):
            return " "
        inner = [properties.get("children"), properties.get("innerHTML")]
        inner.append(self._properties(properties.get("dangerouslySetInnerHTML")).get("__html"))
        if call.method()[1] not in ("jsx", "jsxs", "jsxDEV") and "children" not in properties:
            for child in (given, *rest) if given.type == "array" else rest:
                if child.type == "number":  # Vue's flags follow the children
                    break
                inner += self._properties(child).values() if child.type == "object" else [child]
        content = _joined(self.markup(child) for child in inner if child)
        if target := self._opened_by(properties.get("onClick")):
            return f'<a href="{target}">{content}</a>'
        if tag is None:
            return self._component(kind, properties, content)
        return f"<{tag}{self._attributes(properties)}>{content}" + ("" if tag in ("br", "hr", "img") else f"</{tag}>")

    def _component(self, kind: Value, properties: Mapping[str, Value], content: str) -> str:
        if "href" in properties or "to" in properties:
            tag = "a"
        elif content or not properties.keys().isdisjoint((*_TITLES, *_TEXTS)):
            tag = "div"
        else:  # an icon, which its maker was given the name of
            made = self._program.resolve(kind)
            names = made.arguments()[:1] if isinstance(made, Value) and made.type == "call_expression" else []
            return "".join(f'<i class="{escape(name_of(name))}"></i>' for name in names if name.type in LITERALS)
        shown = [("h3" if key in _TITLES else "p", properties.get(key)) for key in (*_TITLES, *_TEXTS)]
        lead = "".join(f"<{block}>{self.markup(value)}</{block}>" for block, value in shown if value)
        return f"<{tag}{self._attributes(properties)}>{lead}{content}</{tag}>"

    def _opened_by(self, handler: Value | None) -> str:
        """The address in `() => window.open(address)` or `() => location.href = address`."""
        function = self._program.resolve(handler) if handler else None
        step = last(function.children()) if isinstance(function, Value) and function.type in FUNCTIONS else None
        while step and step.type in ("statement_block", "expression_statement"):
            step = last(step.children())
        if step and step.type == "call_expression" and step.method()[1] == "open":
            target = self.markup(next(iter(step.arguments()), None))
        else:
            target = self.markup(step.field("right")) if step and step.type == "assignment_expression" else ""
        return target if target.startswith(("http", "mailto:", "tel:")) and '"' not in target else ""

    def _tag(self, kind: Value) -> str | None:
        found = self._program.resolve(kind)
        if isinstance(found, Value):
            name = name_of(found) if found.type in LITERALS else ""
        else:
            name = found[-1] if found else ""  # motion.h1
        return name if name in TAGS else None

    def _properties(self, given: Value | None) -> Mapping[str, Value]:
        found = self._program.resolve(given)
        return self._program.properties(found) if isinstance(found, Value) and found.type == "object" else {}

    def _attributes(self, properties: Mapping[str, Value]) -> str:
        values = {name: self.markup(properties[key]).strip() for key, name in _ATTRIBUTES.items() if key in properties}
        if "to" in properties and (target := self.markup(properties["to"])).startswith(("http", "mailto:", "tel:")):
            values["href"] = target  # a router's link, unless it leaves the app
        return "".join(f' {name}="{value}"' for name, value in values.items() if value and '"' not in value)


def _joined(pieces: Iterable[str]) -> str:
    """What is unknown leaves a mark, or `["mail", user, "@orange.fr"]` would spell an address."""
    listed = list(pieces)
    is_address = any(piece.startswith("@") or piece.endswith("@") for piece in listed)
    return "".join(piece or ("…" if is_address else " ") for piece in listed) if any(listed) else ""
