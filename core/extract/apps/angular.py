"""Angular compiles a template to numbered instructions, whose minified names say nothing: their arguments tell."""

from collections.abc import Callable, Iterator, Mapping
from html import escape

from ..markup import BLOCK_TAGS, HEADINGS
from .literals import TAGS
from .syntax import FUNCTIONS, LITERALS, Program, Value, name_of

_HEADINGS = [f"h{level}" for level in range(1, len(HEADINGS) + 1)]
_BLOCKS = frozenset(BLOCK_TAGS.split())


def component_markup(definition: Mapping[str, Value], program: Program, text_of: Callable[[Value], str]) -> str:
    constants = program.resolve(definition.get("consts"))
    attributes = program.properties(constants) if isinstance(constants, Value) and constants.type == "array" else {}
    markup = _template(definition["template"], attributes, program, text_of)
    is_footer = "footer" in name_of(definition.get("selectors"))
    return f"<footer>{markup}</footer>" if is_footer else markup


def _template(
    function: Value, attributes: Mapping[str, Value], program: Program, text_of: Callable[[Value], str]
) -> str:
    """Flat but for headings and links, since an element that closes itself is written like one that opens."""
    slots, gaps, closing, slot, is_updating = dict[int, str](), set[int](), "", 0, False
    for arguments in _instructions(function):
        program.spend()
        if arguments is None:  # the elements are made; what follows fills in their bindings
            slot, is_updating = 0, bool(slots)
            continue
        number = int(first) if arguments and (first := name_of(arguments[0])[:6]).isdecimal() else None
        if is_updating:
            if number is not None or not arguments:
                slot += (number or 1) * (len(arguments) < 2)
            elif slot in gaps:
                slots[slot] = "".join(map(text_of, arguments)) + slots[slot]
        elif number is None:
            if not arguments and slots:
                slots[slot], closing = slots[slot] + closing, ""
        elif len(arguments) == 1:
            slots[slot := number] = ""
            gaps.add(slot)
        elif arguments[1].type not in LITERALS:  # a conditional or repeated part
            inner = program.resolve(arguments[1])
            is_template = isinstance(inner, Value) and inner.type in FUNCTIONS
            slots[slot := number] = _template(inner, attributes, program, text_of) if is_template else ""  # type: ignore[arg-type]
        elif (tag := name_of(arguments[1])) in TAGS or (
            tag.islower() and "-" in tag and tag.replace("-", "").isalpha()
        ):
            slots[slot := number], closes = _opening(tag, attributes.get(name_of(arguments[-1])))
            closing = closes or closing
        else:
            slots[slot := number] = escape(tag)
    return "".join(slots.values())


def _opening(tag: str, attributes: Value | None) -> tuple[str, str]:
    listed = [escape(name_of(item)) for item in attributes.children()] if attributes else []
    if tag == "a" and "href" in listed[:-1]:
        return f'<a href="{listed[listed.index("href") + 1]}">', "</a>"
    if tag in _HEADINGS:
        return f"<{tag}>", f"</{tag}>"
    if tag == "i":
        return f'<i class="{" ".join(listed)}"></i>', ""
    return "<footer>" if tag == "footer" else "<br>" if tag in _BLOCKS else " ", ""


def _instructions(function: Value) -> Iterator[list[Value] | None]:
    """The arguments of each call in running order, and None at each test of `1 & flags` or `2 & flags`."""
    pending: list[Value | list[Value]] = [function]
    while pending:
        if isinstance(value := pending.pop(), list):
            yield value
        elif value.type == "call_expression":
            callee = value.field("function")
            pending += [value.arguments(), *([callee] if callee and callee.type == "call_expression" else [])]
        elif value.type == "binary_expression" and name_of(value.field("operator")) == "&":
            yield None
        else:
            pending += reversed(value.children())
