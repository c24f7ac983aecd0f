"""Whether a link to a booking, ordering or payment page opens the site's own page there, or another business's."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from ....schemas.records import Company
from ...matching.trade_names import from_words, names_of
from ...values.hosts import site_label
from ...values.text import fold, words
from ...web.page import Page
from ..attribution import Speaker, speaker_at
from ..links import Link
from ..markup import FOOTER_START, HEADINGS
from ..page_text import page_text

_MOST_UNNAMED_PAGES = 2  # at one vendor; more is a list of other people's
_SECTION_LENGTH, _SHORTEST_WORD = 600, 4
_INVITATION = re.compile(
    r"reserv|rendez|rdv|command|book|order|appointment|schedul|agenda|creneau|disponibilit|availab|consult|appel|call"
    r"|pay|paie|regl|achet|buy|offr|cadeau|gift|billet|ticket|inscri|adher|don\b|donat|soutien|soutenir|livr|deliver|emporter"
    r"|devis|contact|ecri|message|formulaire|demande|demo|essai|clique|click|\bici\b|\bhere\b|en ligne|online|https?:"
)
_SOMEONE_ELSE = re.compile(
    r"partenaires?\b(?! de reservation)|partners?\b|recommand(?:ons|e\b|ations)"
    r"|we recommend|confrere|consoeur|collegue|voisin"
    r"|bonnes adresses|nos amis|a proximite|alentours|nearby|ou (?:manger|dormir)|liens utiles"
)


def is_sites_own(link: Link, vendor_name: str, siblings: Collection[str], page: Page, company: Company) -> bool:
    """`siblings` are all the pages at that vendor that this page links to."""
    address = "".join(words(unquote(link.url)))
    names = (*names_of(company), from_words(words(site_label(page.url))))
    if any(word in address for name in names for word in name.core if len(word) >= _SHORTEST_WORD):
        return True
    label = fold(link.text)
    is_invitation = not words(label) or _INVITATION.search(label) or words(vendor_name)[0] in label
    return bool(is_invitation) and len(siblings) <= _MOST_UNNAMED_PAGES and not _is_among_others(link, page)


def _is_among_others(link: Link, page: Page) -> bool:
    text = page_text(page)
    if not link.text or (at := text.text.find(link.text)) < 0:
        return False
    start = max(0, at - _SECTION_LENGTH)
    headings = sorted(text.text.rfind(mark, start, at) for mark in HEADINGS + FOOTER_START)
    # Its own sentence, and the titles above it. A menu's "Nos partenaires" is neither.
    starts = [position for position in headings[-2:] if position >= 0]
    if len(text.folded[(line := text.text.rfind("\n", 0, at) + 1) : at].split()) > 1:
        starts.append(line)
    lines = (text.folded[position : text.folded.find("\n", position)][:300] for position in starts)
    return any(map(_SOMEONE_ELSE.search, lines)) or speaker_at(text, at) is Speaker.AGENCY
