"""E-mail addresses hidden from harvesters in ways that a browser undoes for the visitor."""

import re
from base64 import b64decode

_CLOUDFLARE = re.compile(r"(?:[0-9a-f]{2}){6,300}")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4}){0,40}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_OPERAND = r"""(?:'[^'\n]{0,600}+'|"[^"\n]{0,600}+"|\b\w{1,50}+)"""
_VARIABLE = re.compile(rf"\b(\w{{1,50}}+) ?= ?({_OPERAND}(?: ?\+ ?{_OPERAND}){{0,30}}+)")
_SUM = re.compile(rf"{_OPERAND}(?: ?\+ ?{_OPERAND}){{1,30}}+")
_TERM = re.compile(r"""'([^']*)'|"([^"]*)"|(\w+)""")
_LONE_AT_SIGN = re.compile(r"""['"](?:@|&#0?64;)['"]""")
_LONGEST_SCRIPT = 3000  # an obfuscated address takes a few lines; longer scripts are programs


def from_cloudflare(code: str) -> str | None:
    if not _CLOUDFLARE.fullmatch(code):
        return None
    key, *hidden = bytes.fromhex(code)
    return bytes(byte ^ key for byte in hidden).decode(errors="replace")


def from_joomla(*halves: str) -> str:
    """`<joomla-hidden-mail>` holds the two halves in base64."""
    return "@".join(b64decode(half).decode(errors="replace") for half in halves if _BASE64.fullmatch(half))


def from_script(code: str) -> str | None:
    """The address that a short script adds up from strings and variables, as in `user + '@' + 'martin.fr'`."""
    if len(code) > _LONGEST_SCRIPT or not _LONE_AT_SIGN.search(code):
        return None
    variables = dict[str, str]()

    def value(expression: str) -> str:
        return "".join(
            single or double or variables.get(name, " " if name else "")
            for single, double, name in _TERM.findall(expression)
        )[:2000]

    for name, expression in _VARIABLE.findall(code):
        variables[name] = value(expression)
    sums = [*variables.values(), *map(value, _SUM.findall(code))]
    return next((text for text in sums if re.search(r"(?:@|&#0?64;)[^.]{1,600}?(?:\.|&#0?46;)", text)), None)
