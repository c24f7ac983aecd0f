"""The text that a JavaScript shell carries as data: Next.js, Nuxt, Gatsby and the like."""

import json
import re
from itertools import islice

from ..web.page import Page

_MAX_SCRIPTS, _MAX_STRINGS, _MAX_LENGTH = 200, 20_000, 1_000_000
_STATE = re.compile(r"__(?:NUXT|next_f|INITIAL_\w{1,20}|PRELOADED_STATE|APOLLO_STATE|remixContext|SITE_DATA)")
_STRING = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"?(:?)')
_TELLING_KEY = re.compile(r"phone|^tel|mobile|fax|siren|siret|placeholder|example|author", re.IGNORECASE)
_PROSE = re.compile(r"[ @]|^tel:|^\+?\d{5}")


def embedded_markup(page: Page) -> str:
    """The strings of the page's data scripts, one a paragraph. A key that says what its value is comes as a label."""
    scripts = [
        script.text()
        for script in page.tree.css("script:not([src])")[:_MAX_SCRIPTS]
        if script.attrs.get("type") == "application/json" or _STATE.search(script.text()[:200])
    ]
    return "<p>".join(_strings("\n".join(scripts)[:_MAX_LENGTH], nested=False))


def _strings(code: str, *, nested: bool) -> list[str]:
    found, label = [], ""
    for literal in islice(_STRING.finditer(code), _MAX_STRINGS):
        if literal[2]:
            label = f"{literal[1][:40]} : " if _TELLING_KEY.search(literal[1][:40]) else ""
            continue
        try:
            text = json.loads(f'"{literal[1]}"', strict=False) if "\\" in literal[1] else literal[1]
        except ValueError:
            continue
        if '":' in text and not nested:  # React streams its data as JSON within strings
            found += _strings(text, nested=True)
        elif _PROSE.search(text):
            found.append(label + text.encode(errors="replace").decode())
        label = ""
    return found
