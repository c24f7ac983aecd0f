"""The e-mail addresses that a page shows, however they are written."""

import re
from collections.abc import Iterator
from itertools import islice

from siteproof.tasks.hosts import is_webmail, site_key
from siteproof.tasks.reading.json_ld import organisations, texts_of
from siteproof.tasks.reading.markup import TARGET_START
from siteproof.tasks.reading.page_text import MAX_HITS, PageText, Zone, page_text
from siteproof.tasks.reading.parties import Speaker, party_with
from siteproof.tasks.reading.speakers import Mention, speaker_at
from siteproof.tasks.web.page import Page, once_per_page
from siteproof.tasks.web.urls import domain_of, has_known_suffix

_SPELLED_AT = r"(?:at|arobase?|arrobase|a|chez|@)"
_SPELLED_DOT = r" ?[\[({] ?(?:dot|point|\.) ?[\])}] ?| (?:dot|point) "
# Each starts with a literal, which the engine finds at C speed. The key is a cheaper test still.
_AT_SIGNS = {
    "@": re.compile("@"),
    "[": re.compile(rf"\[ ?{_SPELLED_AT} ?\]"),
    "(": re.compile(rf"\( ?{_SPELLED_AT} ?\)"),
    "{": re.compile(rf"\{{ ?{_SPELLED_AT} ?\}}"),
    "robas": re.compile(r" ar?robase? "),
    " at ": re.compile(" at "),
}
_DOT = re.compile(_SPELLED_DOT)
# Matched on the reversed text, so that the scan starts from the sign.
_LOCAL_BACKWARDS = re.compile(r" ?([a-z0-9_+-][a-z0-9._+-]{0,63})(?![\w.+-])")
_DOMAIN = re.compile(r" ?((?:[a-z0-9][a-z0-9-]{0,62}+\.){1,6}[a-z]{2,24}+)")
_WHOLE = re.compile(r"[a-z0-9_+-]{1,64}(?:\.[a-z0-9_+-]{1,64}){0,8}@(?:[a-z0-9][a-z0-9-]{0,62}\.){1,6}[a-z]{2,24}")
_USUAL_ENDING = re.compile(r"\.(?:fr|com|net|org|eu|co\.uk|org\.uk)(?=\.?[A-Z][a-zé])")
_FILE_TYPES = ("zip", "mov", "md", "py", "sh", "map")  # also top-level domains
_FORMS = {f"{TARGET_START}mailto:": "mailto", f"{TARGET_START}cloudflare:": "encodage Cloudflare"}
SPELLED_OUT = "écriture déguisée"


@once_per_page
def email_addresses(page: Page) -> list[Mention]:
    """Lower-case, repeats included. Placeholders and no-reply boxes are for the caller to weed out."""
    text, found = page_text(page), []
    for start, end, address, spelled in sorted(_hits(text)):
        lead = text.text[max(0, start - 14) : start].rstrip()
        form = next((form for mark, form in _FORMS.items() if lead.endswith(mark)), SPELLED_OUT if spelled else "texte")
        if form == "texte":
            form = "données embarquées" if text.from_scripts and address not in page.source else form
        if (
            form == "texte"
            and text.text[start:end] not in page.source
            and ("&#" in page.source or "&commat;" in page.source)
        ):
            form = "entités HTML"
        speaker = _speaker_by_domain(address, page) or speaker_at(text, start)
        found.append(Mention(address, speaker, text.zone_at(start), text.excerpt(start, end), form))
    for thing in organisations(page)[:MAX_HITS]:
        for value in texts_of(thing, "email"):
            if is_address(address := value.lower().removeprefix("mailto:")):
                speaker = _speaker_by_domain(address, page) or Speaker.OWNER
                found.append(Mention(address, speaker, Zone.DATA, f"email: {value}", "JSON-LD"))
    return found


def is_address(text: str) -> bool:
    domain = text.rpartition("@")[2]
    return (
        len(text) <= 254
        and bool(_WHOLE.fullmatch(text))
        and domain.rpartition(".")[2] not in _FILE_TYPES
        and has_known_suffix(domain)
    )


def is_on_site_domain(address: str, page: Page) -> bool:
    domain = address.rpartition("@")[2]
    return domain_of(domain) == site_key(page.url) and not is_webmail(domain)


def _speaker_by_domain(address: str, page: Page) -> Speaker | None:
    if is_on_site_domain(address, page):
        return Speaker.OWNER
    party = party_with(domain_of(address.rpartition("@")[2]))
    return party.speaker if party else None


def _hits(text: PageText) -> Iterator[tuple[int, int, str, bool]]:
    """The span of each address, the address, and whether it was spelled out."""
    for key, pattern in _AT_SIGNS.items():
        if key in text.folded:
            for sign in islice(pattern.finditer(text.folded), MAX_HITS):
                if hit := _around(text, *sign.span()):
                    yield hit


def _around(text: PageText, at: int, after: int) -> tuple[int, int, str, bool] | None:
    sign, left, right = text.folded[at:after], text.before(at, 90), text.folded[after : after + 120]
    is_spaced = left.endswith(" ") or right.startswith(" ")
    spelled = sign != "@" or is_spaced
    plain_right = _DOT.sub(".", right)
    # "Visit us at martin.fr" and "Suivez-nous @martin.paris" are not addresses.
    if sign == " at " and not _DOT.search(right.partition("\n")[0][:50]):
        return None
    if not (domain := _DOMAIN.match(right if not spelled and _DOMAIN.match(right) else plain_right)):
        return None
    if sign == "@" and is_spaced and not (left.endswith(" ") and right.startswith(" ")) and not is_webmail(domain[1]):
        return None
    plain_left = _DOT.sub(".", left) if spelled else left
    if not (local := _LOCAL_BACKWARDS.match(plain_left[::-1])) or domain[1].startswith("www."):
        return None
    name, host = local[1][::-1].rpartition("..")[2].lstrip(".-+"), domain[1]
    start, end = at - local.end() + len(local[1]) - len(name), after + domain.end()
    if domain.string is not right and domain.string != right:
        spelled, end = True, min(end + len(right) - len(plain_right), after + len(right))
    elif glued := _USUAL_ENDING.search(text.text, after, end + 1):  # "a@b.fr.Horaires"
        host, end = text.folded[after : glued.end()].strip(), glued.end()
    # Folding turned "é" into "e", which would be another mailbox; and "//key@host" is a URL.
    is_odd = (sign == "@" and not text.text[start:at].isascii()) or text.folded[start - 1 : start] in ("?", "%", "*")
    if is_odd or text.before(start, 2) == "//" or not is_address(address := f"{name}@{host}"):
        return None
    return start, end, address, spelled
