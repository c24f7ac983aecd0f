"""From a parsed page to the lines of text that a visitor sees."""

import re
from collections.abc import Callable
from html import unescape
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..values.emails import normal_email
from ..values.text import fold
from .limits import both_ends
from .obfuscation import from_cloudflare, from_joomla, from_script
from .split_addresses import INLINE_EDGE, rejoined

# Control characters that carry the page's structure into its text. A heading's line starts with chr(its level).
HEADINGS, FOOTER_START, FOOTER_END = "\1\2\3\4\5\6", "\x0e", "\x0f"
# These two enclose what markup says and does not show, before its text: mailto:a@b.fr, tel:0102, an icon's "fax".
TARGET_START, TARGET_END = "\x10", "\x11"
_BREAK = "\x1e"  # where a block starts or ends

# What an element writes before and after its content. With None for the latter, its content is left out.
Marks = tuple[str, str | None]
_BLOCK: Marks = (_BREAK, _BREAK)
_INLINE: Marks = (INLINE_EDGE, INLINE_EDGE)
_UNSEEN: Marks = ("", None)
_FOOTER: Marks = (_BREAK + FOOTER_START + _BREAK, _BREAK + FOOTER_END + _BREAK)
FAX_ICON = f"{TARGET_START}fax{TARGET_END}"
_MOST_MARKED, _MOST_SCRIPTS, _MOST_HEADERS, _MOST_NODES_IN_DECOY, _LONGEST_DECOY = 2000, 200, 20, 8, 60

_FOOTER_NAME = re.compile(
    r"(?:^| )(?:(?:site|main|page|elementor-location)[-_])?footer"
    r"(?:[-_](?:wrap\w*|container|area|section|widgets|bottom|main))?(?: |$)"
)
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden|font-size: ?0(?![.\d])", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "invisible", "is-hidden", "displaynone", "nospam", "sr-only"})
_CLASS_RULE = re.compile(r"\.([\w-]{1,40}) ?\{([^{}]{0,200})")
_FAX_NAME = re.compile(r"(?<![a-z])(?:fax|print(?:er)?|telecopie)(?![a-z])")
_PHONE = re.compile(r"(?:\d[ .-]?){10}")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,8});?")
_TIGHT_EDGE = re.compile(rf"{INLINE_EDGE}(?:(?<=[('’]{INLINE_EDGE})|(?=[.,)]))")
_EMPTY_HEADING = re.compile(rf"\n([{HEADINGS}])[ \n]++")
_SPACES = re.compile("  +")
_OTHER_SPACES = "\n\r\t\x0b\x0c\x1c\x1d\x85\xa0\u2009\u2028\u202f" + INLINE_EDGE
_INVISIBLE = "\u200b\u200c\u200d\u200e\u202a\u202c\u202d\u2060\ufeff\xad"


def visible_text(tree: LexborHTMLParser, start: LexborNode | None = None) -> str:
    """One line for each block or line break, from `start` to the end. Starts and ends with a newline."""
    marked = _marked(tree)
    text = _text(start or tree.root, marked)
    if (whole := rejoined(text, tree)) != text and (decoys := _hidden_by_class(tree)):
        whole = rejoined(_text(start or tree.root, marked | decoys), tree)
    text = _BREAK.join(filter(None, map(str.strip, whole.split(_BREAK))))
    if INLINE_EDGE in text:
        text = _TIGHT_EDGE.sub("", text)
    for space in _OTHER_SPACES:
        text = text.replace(space, " ")
    text = (_SPACES.sub(" ", text) if "  " in text else text).replace(_BREAK, "\n")
    return _EMPTY_HEADING.sub(r"\n\1", f"\n{text}\n") if text else "\n"


def decode_entities(text: str) -> str:
    """For text outside HTML elements. `unescape` alone raises on a number of thousands of digits."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text, 200_000) if "&" in text else text


def _text(node: LexborNode | None, marked: dict[int, Marks]) -> str:
    """Visits each node once. `marked` overrules what an element's tag says."""
    parts: list[str] = []
    write, opened, parent = parts.append, list[tuple[LexborNode, str]](), node and node.parent
    while parent and parent.is_element_node:
        opened.append((parent, _BREAK))
        parent = parent.parent
    opened.reverse()
    marks_of = _BY_TAG.get
    while node is not None:
        if (tag := node.tag_id) == _TEXT:
            write(node.text_content or "")
        else:
            marks = (marked and marked.get(node.mem_id)) or marks_of(tag, _custom)
            before, after = marks if type(marks) is tuple else marks(node)  # type: ignore[operator]
            if after is None:
                write(before)
            elif (child := node.first_child) is None:
                write(before + after)
            elif child.tag_id == _TEXT and child.next is None:  # as most are, so it is spared the stack
                write(f"{before}{child.text_content}{after}")
            else:
                write(before)
                opened.append((node, after))
                node = child
                continue
        while (following := node.next) is None and opened:
            node, after = opened.pop()
            write(after)
        node = following
    text = "".join(parts)
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return INLINE_EDGE.join(filter(None, text.split(INLINE_EDGE)))


def _marked(tree: LexborHTMLParser) -> dict[int, Marks]:
    marked: dict[int, Marks] = {}
    telling = "[hidden], [style*=none], [data-cfemail], [class*=fax], [itemprop=faxNumber]"
    for node in both_ends(tree.css(telling), _MOST_MARKED):
        attributes = node.attributes
        names = f"{attributes.get('class')} {attributes.get('itemprop')}".lower().replace("faxnumber", "fax")
        if address := from_cloudflare(attributes.get("data-cfemail") or ""):
            marked[node.mem_id] = (_target("cloudflare", address), None)
        elif "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or ""):
            if _is_decoy(node):
                marked[node.mem_id] = _UNSEEN
        elif _FAX_NAME.search(names) and "tel" not in names and "phone" not in names:
            edge = _BREAK if _BY_TAG.get(node.tag_id) is _BLOCK else " "
            marked[node.mem_id] = (f"{edge}{FAX_ICON} ", edge)
    for cell in _under_a_fax_header(tree):
        marked[cell.mem_id] = (f"{_BREAK}{FAX_ICON} ", _BREAK)
    for node in both_ends(tree.tags("script"), _MOST_SCRIPTS):
        if address := from_script(node.text()):
            marked[node.mem_id] = (_target("script", decode_entities(address).rpartition("mailto:")[2]), None)
    if not tree.tags("footer"):
        for node in tree.css("[id*=footer], [class*=footer]")[:50]:
            is_named = _FOOTER_NAME.search(f"{node.id or ''} {node.attrs.get('class') or ''}")
            if is_named and node.tag in ("div", "section") and not node.css_first("main, h1"):
                marked[node.mem_id] = _FOOTER
                break
    return marked


def _under_a_fax_header(tree: LexborHTMLParser) -> list[LexborNode]:
    """The text runs row by row, which parts a cell from its column's title."""
    header = next(
        (th for th in tree.tags("th")[:_MOST_HEADERS] if _FAX_NAME.fullmatch(fold(th.text()).strip(" :"))), None
    )
    if not (header and (row := header.parent) and (group := row.parent) and group.parent) or row.css_first("td"):
        return []
    column = [cell.mem_id for cell in row.iter()].index(header.mem_id) + 1
    return group.parent.css(f"td:nth-child({column})")[:_MOST_MARKED]


def _hidden_by_class(tree: LexborHTMLParser) -> dict[int, Marks]:
    """Costs too much to ask of every page, and matters only within an address."""
    rules = _CLASS_RULE.findall(" ".join(" ".join(style.text() for style in tree.tags("style")).split()))
    hiding, marked = _HIDING_CLASSES | {name for name, rule in rules if _HIDING_STYLE.search(rule)}, {}
    for node in both_ends(tree.css(":is(span, i, b, em, small, font):is([class], [style])"), _MOST_MARKED):
        names = node.attrs.get("class") or ""
        is_hidden = not hiding.isdisjoint(names.split()) or _HIDING_STYLE.search(node.attrs.get("style") or "")
        if (is_hidden or "icon" in names or "symbols" in names) and _is_decoy(node) and "@" not in node.text():
            marked[node.mem_id] = _UNSEEN if is_hidden else (" ", None)
    return marked


def _is_decoy(hidden: LexborNode) -> bool:
    """What is hidden and short is never shown. Tabs, dialogs and a number behind a button are, after a click."""
    if next(islice(hidden.traverse(include_text=True), _MOST_NODES_IN_DECOY, None), None) is not None:
        return False
    text = hidden.text().strip()
    return len(text) <= _LONGEST_DECOY and not _PHONE.search(text)


def _target(kind: str, value: str) -> str:
    return (
        f" {TARGET_START}{kind}:{' '.join(decode_entities(value[:2000]).partition('?')[0].split())[:200]}{TARGET_END} "
    )


def _link_target(href: str) -> str:
    scheme, _, rest = href.strip().partition(":")
    if (scheme := scheme.lower()) in ("mailto", "tel", "callto"):
        return _target(scheme.replace("callto", "tel"), unquote(rest.removeprefix("mailto:").strip("/")))
    if "email-protection#" in href and (address := from_cloudflare(href.rpartition("#")[2])):
        return _target("cloudflare", address)
    if "@" in href and (address := normal_email(href.removeprefix("http://").removeprefix("https://").strip("/"))):
        return _target("mailto", address)
    return ""


def _link(node: LexborNode) -> Marks:
    return (target, INLINE_EDGE) if (target := _link_target(node.attrs.get("href") or "")) else _INLINE


def _form(node: LexborNode) -> Marks:
    return _BREAK + _link_target(node.attrs.get("action") or "") + _BREAK, _BREAK


def _icon(node: LexborNode) -> Marks:
    """An image, a drawing or an empty `<i>`."""
    if node.tag == "i" and node.first_child is not None:
        return _INLINE
    attributes = node.attributes
    if node.tag == "svg" and (symbol := node.first_child) is not None and symbol.tag == "use":
        attributes |= symbol.attributes
    said = " ".join([(attributes.get(name) or "")[-60:] for name in ("class", "alt", "src", "href", "xlink:href")])
    is_fax = ("fax" in (said := said.lower()) or "print" in said) and _FAX_NAME.search(said.replace("-print-", ""))
    return f" {FAX_ICON} " if is_fax else INLINE_EDGE, None


def _custom(node: LexborNode) -> Marks:
    if node.tag == "joomla-hidden-mail":
        return _target("script", from_joomla(node.attrs.get("first") or "", node.attrs.get("last") or "")), None
    return _INLINE if node.is_element_node else _UNSEEN


BLOCK_TAGS = (
    "div p li br ul ol td th tr table dd dt dl section article aside header nav main address hr button label "
    "blockquote figcaption center caption summary details fieldset legend pre"
)
_MARKS: dict[str, Marks | Callable[[LexborNode], Marks]] = {
    BLOCK_TAGS: _BLOCK,
    "span b strong em u font small html body head": _INLINE,
    "script style title textarea select iframe template meta link wbr del s strike": _UNSEEN,
    **{f"h{level}": (_BREAK + mark, _BREAK) for level, mark in enumerate(HEADINGS, 1)},
    "footer": _FOOTER,
    "dialog": (_BREAK, _FOOTER[1]),  # what it began, such as a host's section, ends with it
    "a area": _link,
    "form": _form,
    "img svg i": _icon,
}
_SAMPLE = LexborHTMLParser("text")
_TEXT = next(node.tag_id for node in _SAMPLE.css("body")[0].iter(include_text=True))
_BY_TAG = {_SAMPLE.create_node(tag).tag_id: marks for tags, marks in _MARKS.items() for tag in tags.split()}
