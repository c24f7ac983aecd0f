"""Contacts given under the name of a person or a brand that nothing on the page ties to the company."""

import re
from collections.abc import Sequence
from itertools import islice

from ...schemas.records import Company
from ..matching.place_agreement import same_street
from ..matching.places import postcodes_of
from ..matching.trade_names import names_of
from ..matching.trade_names.rarity import is_a_word
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold, words
from ..values.urls import path_of
from ..web.page import Page
from .addresses import addresses
from .attribution import Mention, Speaker, Zone
from .attribution_keywords import cues_in
from .page_text import PageText, page_text
from .topics import Topic, scores

# In characters.
_REACH, _SECTION, _OPENING_OF_A_NOTICE = 220, 600, 300
_MOST_LOOKED_AT, _SHORTEST_BRAND = 60, 4
_CAPITALISED = r"[A-ZÀ-Ý][^\W\d]{0,20}(?:['’-][^\W\d]{1,20}){0,2}"
# The name, then at most a few words about it, a postal address, labels and other contacts.
_NAME_BEFORE = re.compile(
    rf"(?<![\w'’.@-])(?P<name>(?:(?:M|Mr|Dr|Me)\. )?{_CAPITALISED}(?: (?:(?:de|du|et|&) )?{_CAPITALISED}){{0,3}}+)"
    r"(?:(?:,| \(| -| –|\n) ?[^\n\d:.!?\x10]{3,40}?)??(?:[,\n][^\n]{0,50}?\n?\b\d{5} [^\n\d]{2,30}?)??"
    r"(?i:\x10[^\x11]*(?:\x11|\Z)|[\w.+-]+@[\w.-]+|[^\w\1-\6]|\d|\b(?:t[ée]l(?:[ée]phone)?|e?-?mail|portable|mobile|au|à|par)\b){1,60}+\Z"
)
_CIVILITIES = frozenset({"m", "mr", "mme", "mlle", "monsieur", "madame", "dr", "docteur", "maitre"})
_CHANNELS = frozenset({"whatsapp", "viber", "instagram", "infos", "resa"})
_INSIDER = re.compile(
    r"\b(?:(?:co-?)?gerante?|dirigeante?|direct(?:eur|rice|ion)|president|(?:co-?)?fondat|proprietaire|responsable"
    r"|secretaire?|secretariat|tresorier|commercial|conseill|associee?|chargee? d|chef d|assistante?|vos hotes"
    r"|(?:votre|vos|notre|nos) (?!clients?|ami)\w+ ?[:,\n]|je suis|je m'appelle|siret|siren"
    r"|owner|founder|manager|director)"
)
_SECTION_TITLE = re.compile(r"\n[\1-\6]([^\n]{1,80})")
_WAY_TO_REACH = re.compile(r"\b(?:reserv|rendez-vous|renseignement|equipe|bureau|praticien|booking|team)")


def under_unknown_names(mentions: Sequence[Mention], page: Page, company: Company) -> set[Mention]:
    """Among the owner's contacts of one kind on a page.

    A contact page that gives nothing but people's cards offers them as the way to reach the company, so those stay.
    """
    named = {m: at for m in mentions[:_MOST_LOOKED_AT] if (at := _unknown_name_at(m, page, company)) is not None}
    if {mention.value for mention in mentions} - {mention.value for mention in named}:
        return set(named)
    return {mention for mention, at in named.items() if not _is_contact_card(page, at)}


def _unknown_name_at(mention: Mention, page: Page, company: Company) -> int | None:
    if mention.position is None or mention.zone not in (Zone.BODY, Zone.LEGAL):
        return None
    text, end = page_text(page), mention.position
    start = max(0, end - _REACH)
    while found := _NAME_BEFORE.search(text.text, start, end):
        if (name := _proper_words(found["name"])) and _stands_for_the_contact(text, found):
            return None if _is_tied(name, found.start(), end, page, company) else found.start()
        start = found.end("name")
    return None


def _stands_for_the_contact(text: PageText, found: re.Match[str]) -> bool:
    """On another line, a name must be a card's first line, and not a street or the end of a sentence."""
    line_start = text.text.rfind("\n", 0, found.start()) + 1
    before = words(text.folded[line_start : found.start()])
    if not vocabulary().ways.isdisjoint([*before[-3:], *words(found["name"])[:1]]):
        return False
    return "\n" not in found[0] or not before


def _proper_words(written: str) -> list[str]:
    """Those of a full name or a brand. A label has none, nor a first name alone, by which only insiders go."""
    known, spelt = vocabulary(), words(written)
    if titled := [at for at, word in enumerate(spelt[:-1]) if word in _CIVILITIES]:
        return [word for word in spelt[titled[0] + 1 :] if word not in known.small | _CIVILITIES]
    spelt = [word for word in spelt if word not in known.small | known.boundaries | _CHANNELS]
    if postcodes_of(written):
        return []
    for at, word in enumerate(spelt):
        if word in known.first_names:
            follows_surname = at and (spelt[at - 1] in known.people or not is_a_word(spelt[at - 1]))
            return spelt[at - 1 :] if follows_surname else spelt[at:] if spelt[at + 1 :] else []
    is_coined = any(len(word) >= _SHORTEST_BRAND and not is_a_word(word) for word in spelt)
    return spelt if is_coined and not any(map(postcodes_of, written.split())) else []


def _is_tied(name: list[str], start: int, end: int, page: Page, company: Company) -> bool:
    text = page_text(page)
    if 0 <= start - text.legal_from < _OPENING_OF_A_NOTICE:  # the publisher comes first
        return True
    signature = text.folded.rpartition("©")[2][:80] if "©" in text.folded else ""
    own = {*words(f"{page.title} {signature}"), *(word for known in names_of(company) for word in known.words)}
    label = site_label(page.url)
    if any(word in own or (len(word) >= _SHORTEST_BRAND and word in label) for word in name):
        return True
    if company.code_postal and any(
        found.postcode == company.code_postal and start < (found.position or 0) < end
        for found in addresses(page)
        if same_street(found.street, company.adresse) is not False
    ):
        return True
    spelling = re.compile(rf"\b{max(name[-2:], key=len)}\b")
    return any(_has_a_role(text, said.start()) for said in islice(spelling.finditer(text.folded), 8))


def _has_a_role(text: PageText, at: int) -> bool:
    """The name is a main title, or the lines around it or its section's title give it a place in the company."""
    above, _, line = text.before(at, 120).rpartition("\n")
    below = text.folded[at : at + 80].split("\n")[:2]
    around = [above.rpartition("\n")[2], line + below[0], *below[1:]]
    if line.startswith("\1") or _INSIDER.search("\n".join(around) + "\n"):
        return True
    zone = text.zone_at(at)
    introducing = [line, *([around[0], _section_title(text, at)] if zone is Zone.LEGAL else [])]
    cues = (cue for said in introducing if "mention" not in said for cue in cues_in(f"{said}\n", zone))
    return any(cue.speaker is Speaker.OWNER for cue in cues)


def _section_title(text: PageText, at: int) -> str:
    """That above the name's own line, which may itself be a heading."""
    titles = _SECTION_TITLE.findall(text.folded, max(0, at - _SECTION), text.folded.rfind("\n", 0, at))
    return titles[-1] if titles else ""


def _is_contact_card(page: Page, at: int) -> bool:
    text = page_text(page)
    if text.zone_at(at) is Zone.LEGAL or len(words(text.before(at).rpartition("\n")[2])) > 1:
        return False
    title = _section_title(text, at)
    is_about_contact = any(Topic.CONTACT in scores(said, path_of(page.url)) for said in (title, fold(page.title)))
    return is_about_contact or bool(_WAY_TO_REACH.search(title))
