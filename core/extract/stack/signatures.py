"""Agencies that sign a site without a sentence: a linked logo, a lone link by the copyright line, their own servers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ...matching.trade_names import from_words
from ...values.hosts import site_key, site_label
from ...values.text import fold, words
from ...values.urls import host_of, path_of, web_url
from ...web.page import Page, once_per_page
from ..attribution_keywords import cues_in
from ..links import links
from ..page_text import Zone, page_text, printable
from ..parties import Party, Speaker, party_named_in, party_with
from .credits import WEB_NAME
from .not_builders import is_never_builders_host, is_never_builders_name
from .resources import Way, resources_of
from .vendors import with_parents
from .versions import declarations

_LAST_LINKS = 12  # of the page: a signature comes at its very end
_MOST_LEVELS, _LONGEST_LINE, _LAST_LINES = 4, 250, 400
_WEB_TRADE = re.compile(
    r"(?:creation|conception|realisation|createur|refonte)s? (?:d[eu] )?sites?\b|agence (?:web|digitale|de com)"
    r"|web ?(?:design|agency|develop)|developpeu\w+ web|digital agency"
)
_ENDS_IN_MAKING = re.compile(
    rf"(?:(?:{_WEB_TRADE.pattern})(?: web| internet)?"
    r"|(?:^|[^a-z ] ?|reserves )(?:realisation|conception|creation|design|by|site signe))\W*$"
)
_FOR_A_PART = re.compile(r"(?:theme|template|photo|logo|icon|illustration)[^|·]{0,40}$")
_AGENCY_COPYRIGHT = re.compile(
    r"© ?(?:\d{4}(?: ?- ?\d{4})? )?((?:[A-Z][\w'-]{1,20} ){0,2}(?:Web(?:[dD]esign)?|Digitale?|Pixels?)"
    r"(?: [A-Z][\w'-]{1,20}){0,2})(?= ?[\n.|·–—-])"
)
_SMALL_PRINT = re.compile(r"©|copyright|droits r[ée]serv|rights reserved|mentions? l[ée]gal", re.IGNORECASE)
_OTHER_TIE = re.compile(
    r"membre|member|partena|partner|groupe?\b|marque|brand|reseau|filiale|adherent|affili|certifi|agree|label|soutien|financ"
    r"|heberg|host|theme|template|photo|icon|service (?:de|by)|part of|propriete|trading|gener|modele|cookie"
)


class Signature(NamedTuple):
    name: str
    domain: str | None
    matched_text: str


class _OutsideLink(NamedTuple):
    url: str
    text: str
    labels: str  # its title, and its image's
    line: str  # the short text that it stands in


def _agency_at(host: str) -> Party | None:
    party = next(filter(None, map(party_with, with_parents(host))), None)
    return party if party and party.speaker is Speaker.AGENCY else None


def known_agencies(page: Page) -> Iterator[Signature]:
    """One whose servers hold the site or its code, that its generator tag names, or that its last links lead to."""
    code = (resource.url for resource in resources_of(page) if resource.way is Way.STYLESHEET)
    signed = (link.url for link in _last_outside_links(page) if path_of(link.url).count("/") == 1)
    shown = [(_agency_at(host_of(url)), url) for url in (page.url, *code, *signed)]
    named = (*map(str, declarations(page)), *(f"{link.text} {link.labels}" for link in _last_outside_links(page)))
    shown += [(party_named_in(fold(text)), text) for text in named]
    for party, seen in shown:
        if party and party.speaker is Speaker.AGENCY:
            yield Signature(party.name, party.identifiers[0], seen[:200])


def labelled_links(page: Page) -> Iterator[Signature]:
    """A logo after "Réalisé par", or a link that says of itself "Création de site internet"."""
    for link in _last_outside_links(page):
        said = fold(f"{link.text} {link.labels}")
        lead_in = fold(link.line).rpartition(fold(link.text))[0] if link.text else fold(link.line)
        is_introduced = _ENDS_IN_MAKING.search(lead_in) or (not link.text and _introduces_agency(lead_in))
        if (is_introduced or _WEB_TRADE.search(said) or _introduces_agency(said)) and not _FOR_A_PART.search(lead_in):
            yield _signature(link)


def lone_link(page: Page) -> Iterator[Signature]:
    """The only link off the site in the small print, to a home page, when nothing says that it is a partner's."""
    found = {site_key(link.url): link for link in _last_outside_links(page) if _SMALL_PRINT.search(link.line)}
    for link in found.values() if len(found) == 1 else ():
        is_home_page = path_of(link.url).partition("?")[0] == "/"
        is_named_like_one = WEB_NAME.search(fold(f"{site_label(link.url)} {link.text}"))
        name, (lead_in, _, rest) = words(link.text), link.line.rpartition(link.text or "\n")
        stands_alone = not rest.strip(" .") and lead_in.rstrip().endswith(tuple("|·•-–—/.")) and "asso." not in link.url
        is_a_sign_off = stands_alone and len(name) <= 2 and not from_words(name).trades
        if (
            is_home_page
            and (is_named_like_one or is_a_sign_off)
            and not _OTHER_TIE.search(fold(link.line + link.labels))
        ):
            yield _signature(link)


def copyright_holder(page: Page) -> Iterator[Signature]:
    """One that is named like an agency: "© 2019 Pixel Web"."""
    for found in _AGENCY_COPYRIGHT.finditer(page_text(page).text[-_LAST_LINES:]):
        if " " in found[1] and not is_never_builders_name(found[1]):
            yield Signature(found[1], None, found[0])


def _introduces_agency(folded: str) -> bool:
    cues = cues_in(f"{folded}\n", Zone.FOOTER)
    return bool(cues) and cues[-1].speaker is Speaker.AGENCY and not folded.startswith("power", cues[-1].start)


def _signature(link: _OutsideLink) -> Signature:
    domain = host_of(link.url).removeprefix("www.")
    is_trade = _WEB_TRADE.search(fold(link.text)) or _introduces_agency(fold(link.text))
    is_name = len(link.text.split()) <= 3 and link.text != link.text.lower() and not is_trade
    return Signature(
        link.text.strip("© ") if is_name else domain, domain, printable(f"{link.line} {link.labels} {link.url}")[-200:]
    )


@once_per_page
def _last_outside_links(page: Page) -> list[_OutsideLink]:
    found = []
    # An app's scripts hold its footer anywhere.
    for anchor in page.tree.css("footer a[href]" if page.is_from_script else "a[href]")[-_LAST_LINKS:]:
        href = anchor.attributes.get("href") or ""
        if "//" not in href[:8] or f"//{page.host}/" in href or not (url := web_url(href, page.url)):
            continue
        is_outsider = not is_never_builders_host(host_of(url)) and site_key(url) != site_key(page.url)
        if is_outsider and _is_at_foot(url, line := _line_around(anchor), page):
            nodes = (anchor, *anchor.css("img")[:1])
            labels = (node.attributes.get(name) for node in nodes for name in ("title", "aria-label", "alt"))
            found.append(_OutsideLink(url, _text_of(anchor), " ".join(filter(None, labels))[:200], line))
    return found


def _is_at_foot(url: str, line: str, page: Page) -> bool:
    is_in_footer = any(link.in_footer and link.url == url for link in links(page))
    return is_in_footer or "".join(words(line))[-30:] in "".join(words(page_text(page).text[-_LAST_LINES:]))


def _text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def _line_around(anchor: LexborNode) -> str:
    own, node = _text_of(anchor), anchor.parent
    for _ in range(_MOST_LEVELS):
        if node is None or len(text := _text_of(node)) > _LONGEST_LINE:
            break
        if text != own:
            return text
        node = node.parent
    return own
