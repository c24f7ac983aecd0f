"""From markup to lines of text, in a few passes that each run in C.

Walking a parsed tree in Python costs ten times as much, and most inner pages then need no parse at all.
"""

import re
from html import unescape
from urllib.parse import unquote

from .obfuscation import from_cloudflare, from_joomla, from_script

# Control characters that carry the page's structure into its text. A heading's line starts with chr(its level).
HEADINGS, FOOTER_START, FOOTER_END = "\1\2\3\4\5\6", "\x0e", "\x0f"
# These two enclose what a link holds but does not show, before its text: mailto:a@b.fr, tel:0102, cloudflare:a@b.fr.
TARGET_START, TARGET_END = "\x10", "\x11"
_BREAK, _SEAM = "\x1e", "\x1f"  # where a block, or an inline element, started or ended
_MAX_REWRITES = 20_000

# Up to the end of a tag. It cannot fail, so no position is scanned twice.
_REST = r"""[^>=]*+(?:=(?:"[^"]*+"?|'[^']*+'?|)[^>=]*+)*+>?"""
_UNSEEN = "script|style|svg|title|textarea|select|iframe|joomla-hidden-mail"
_UNSEEN_OR_STRUCTURE = re.compile(
    rf"<(?=[!sStTiIhHfFj]|/[fF])(?:!--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->)?"
    rf"|(?i:({_UNSEEN})(?=[\s>]){_REST}(?:(?<=/>)|[^<]*+(?:<(?!/\1)[^<]*+)*+)|(h[1-6]|/?footer)(?=[\s>]){_REST}))"
)
_STRUCTURE = {f"h{level}": _BREAK + mark for level, mark in enumerate(HEADINGS, 1)} | {
    "footer": _BREAK + FOOTER_START + _BREAK,
    "/footer": _BREAK + FOOTER_END + _BREAK,
}
_FOOTER_BY_NAME = re.compile(r"""footer(?:[-_](?:wrap\w*|container|area|section|widgets|bottom|main))?["' ]""")
_OPENS_FOOTER = re.compile(
    r"""<(?:div|section)\s[^<>]*(?:id|class)=["'](?:[^"'<>]* )?(?:(?:site|main|page|elementor-location)[-_])?"""
)
_TARGET = re.compile(
    r"""=(?<=[fFl]=)["']?+(?:(?<=cfemail=["'])|(?= ?(?i:mailto:|tel:|callto:|[mailto]{0,6}&\#|"""
    r"""(?:https?://[^/"'<>]{1,80})?/cdn-cgi/l/email-protection\#)))"""
    rf"""((?:(?<=")[^"<>]*+|[^"'<>]*+))["']?{_REST}"""
)
_DECOY = re.compile(r""":(?<=display:) ?none;?["']>[^<>]{0,40}</span>""")
_BLOCKS = "div|p|li|br|h[1-6]|ul|ol|t[dhr]|table|d[dtl]|section|article|aside|header|nav|main|address|form|hr|button|label|blockquote|figcaption|center"  # noqa: E501
_BLOCK_TAGS = re.compile(rf"</?+(?:{_BLOCKS}|{_BLOCKS.upper()})(?![\w-]){_REST}(?:\s*+<[a-zA-Z/]{_REST})*+")
_OTHER_TAGS = re.compile(rf"<[a-zA-Z/!?]{_REST}(?:<[a-zA-Z/]{_REST})*+")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,8});?")
_TIGHT_SEAM = re.compile(rf"{_SEAM}(?:(?<=[@('’]{_SEAM})|(?=[@.,)]))")
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile(rf"{_BREAK}[ {_BREAK}]++")
_EMPTY_HEADING = re.compile(rf"\n([{HEADINGS}])[ \n]++")
_PLAIN = dict.fromkeys("\n\r\t\xa0\u202f\u2009" + _SEAM, " ") | dict.fromkeys(
    "\u200b\u200c\u200d\u200e\u202a\u202c\u202d\u2060\ufeff\xad", ""
)


def flatten(html: str) -> str:
    """One line for each block or line break, without scripts, styles or comments. Starts and ends with a newline."""
    text = _UNSEEN_OR_STRUCTURE.sub(_what_remains, html, _MAX_REWRITES)
    if FOOTER_START not in text:
        text = _with_named_footer(text)
    text = _DECOY.sub('">', _TARGET.sub(_show_target, text, _MAX_REWRITES))
    text = _OTHER_TAGS.sub(_SEAM, _BLOCK_TAGS.sub(_BREAK, text))
    text = _TIGHT_SEAM.sub("", decode_entities(text))
    for odd, plain in _PLAIN.items():
        text = text.replace(odd, plain)
    text = _BLANK_LINES.sub("\n", _SPACES.sub(" ", f"{_BREAK}{text}{_BREAK}")).replace(_BREAK, "\n")
    return _EMPTY_HEADING.sub(r"\n\1", text)


def decode_entities(text: str) -> str:
    # `unescape` alone raises on a number of thousands of digits.
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text, 10 * _MAX_REWRITES) if "&" in text else text


def _what_remains(element: re.Match[str]) -> str:
    name = (element[1] or element[2] or "").lower()
    if name == "script" and (written := from_script(element[0])):
        return _enclosed(f"script: {decode_entities(written).rpartition('mailto:')[2]}")
    if name == "joomla-hidden-mail":
        return _enclosed(f"script: {from_joomla(element[0])}")
    return _STRUCTURE.get(name, "")


def _with_named_footer(html: str) -> str:
    """Marks a `<div id="footer">`, which is taken to run to the end of the page."""
    for _, name in zip(range(50), _FOOTER_BY_NAME.finditer(html), strict=False):
        tag = html.rfind("<", max(0, name.start() - 400), name.start())
        if tag > len(html) // 3 and _OPENS_FOOTER.fullmatch(html, tag, name.start()):
            return html[:tag] + _STRUCTURE["footer"] + html[tag:]
    return html


def _show_target(attribute: re.Match[str]) -> str:
    target = decode_entities(attribute[1][:2000]).strip()
    scheme, colon, rest = target.partition(":")
    if colon and scheme.lower() in ("mailto", "tel", "callto"):
        target = f"{scheme.lower().replace('callto', 'tel')}:{unquote(rest.partition('?')[0])}"
    elif attribute[0].endswith(">") and (address := from_cloudflare(target.rpartition("#")[2])):
        target = f"cloudflare:{decode_entities(address).partition('?')[0]}"
    else:
        return attribute[0]
    return ">" + _enclosed(target)


def _enclosed(target: str) -> str:
    return f" {TARGET_START}{target.replace('<', ' ').replace('>', ' ')[:200]}{TARGET_END} "
