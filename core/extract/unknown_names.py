"""Contacts given under the name of a person or a brand that nothing on the page ties to the company."""

import re
from collections.abc import Sequence
from itertools import islice

from ...schemas.records import Company
from ..matching.place_agreement import same_street
from ..matching.trade_names import names_of
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold, words
from ..values.urls import path_of
from ..web.page import Page
from .addresses import addresses
from .attribution import Mention, Speaker, Zone
from .attribution_keywords import cues_in
from .page_text import PageText, page_text
from .proper_names import CAPITALISED_WORDS, brand_in, person_in
from .topics import Topic, scores

# In characters.
_REACH, _SECTION, _OPENING_OF_A_NOTICE = 220, 600, 300
_MOST_LOOKED_AT, _SHORTEST_IN_A_DOMAIN = 60, 4
# What follows the name on a card: at most a few words about it, a postal address, labels and other contacts.
_REST_OF_A_CARD = re.compile(
    r"(?:(?:,| \(| -| –|\n) ?[^\n\d:.!?\x10\1-\6]{3,40}?)??(?:[,\n][^\n]{0,50}?\n?\b\d{5} [^\n\d]{2,30}?)??"
    r"(?i:\x10[^\x11]*(?:\x11|\Z)|[\w.+-]+@[\w.-]+|[^\w\1-\6]|\d"
    r"|\b(?:t[ée]l(?:[ée]phone)?|e?-?mail|portable|mobile|au|à|par)\b){1,60}+"
)
_BEFORE_A_BUSINESS = re.compile(r"(?:^|[:(,.-]|\b(?:chez|par|avec|aupres de|voir|contacte[rz]|appele[rz]))\W*$")
_PLACES = frozenset({"za", "zi", "zac", "zone", "parc", "residence", "espace", "centre", "salle", "ecole", "lycee"})
_WE = re.compile(r"\b(?:nous|notre|nos|moi)\b")
_OUR = re.compile(r"\n\W?(?:votre|vos|notre|nos) (?!clients?|ami)\w+\W*$")  # "Vos hôtes"
_SIGNING_OFF = re.compile(r"\b(?:bientot|cordialement|amicalement|au plaisir[^\n]{0,40})\W*$")
_ROLE = re.compile(
    r"\b(?:(?:(?:co-?)?(?:gerant|fondat)|dirigeant|direct(?:eur|rice|ion)|president|proprietaire|secretai?r|tresorier)\w*"
    r"(?P<of> (?:de|du|des|d')\b[^\n,:(]{1,40})?|responsable|commercial|conseiller|associee?\b|chargee? d|chef d"
    r"|assistante?|je suis|je m'appelle|sire[nt]|owner|founder|manager|director)"
)
# What someone is the head of, when it is this company.
_ITSELF = frozenset({
    "publication", "redaction", "site", "notre", "entreprise", "societe", "atelier", "agence", "cabinet", "maison",
    "etablissement", "lieux",
})  # fmt: skip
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
    for found in reversed(list(CAPITALISED_WORDS.finditer(text.text, max(0, end - _REACH), end))):
        person = person_in(found[0])
        is_its = _stands_for_the_contact(text, found, end, is_person=bool(person))
        if is_its and (name := person or brand_in(found[0])):
            return None if _is_tied(name, found.start(), end, page, company) else found.start()
    return None


def _stands_for_the_contact(text: PageText, name: re.Match[str], end: int, *, is_person: bool) -> bool:
    """It opens the contact's card, or is the last person named on its line. A street may have the same name."""
    before, between = text.before(name.start(), _REACH).rpartition("\n")[2], text.folded[name.end() : end]

    def is_a_card() -> bool:
        return bool(_REST_OF_A_CARD.fullmatch(text.text, name.end(), end))

    if "\n" in between:
        is_its = not words(before) and is_a_card()
    elif is_person:
        is_its = not _WE.search(between)
    else:
        is_its = bool(_BEFORE_A_BUSINESS.search(before)) and is_a_card()
    lead_in = words(re.split("[:,(]", before)[-1])[-3:]
    return is_its and (vocabulary().ways | _PLACES).isdisjoint([*lead_in, *words(name[0])[:1]])


def _is_tied(name: list[str], start: int, end: int, page: Page, company: Company) -> bool:
    text = page_text(page)
    if 0 <= start - text.legal_from < _OPENING_OF_A_NOTICE:  # the publisher comes first
        return True
    signature = text.folded.rpartition("©")[2][:80] if "©" in text.folded else ""
    own = {*words(f"{page.title} {signature}"), *(word for known in names_of(company) for word in known.words)}
    label = site_label(page.url)
    is_its_name = any(word in own or (len(word) >= _SHORTEST_IN_A_DOMAIN and word in label) for word in name)
    if is_its_name or _OUR.search(text.before(start)) or _SIGNING_OFF.search(text.before(start)):
        return True
    if company.code_postal and any(
        found.postcode == company.code_postal and start < (found.position or 0) < end
        for found in addresses(page)
        if same_street(found.street, company.adresse) is not False
    ):
        return True
    spelling = re.compile(rf"\b{max(name[-2:], key=len)}\b")
    return any(_has_a_role(text, said.start(), own) for said in islice(spelling.finditer(text.folded), 8))


def _has_a_role(text: PageText, at: int, own_words: set[str]) -> bool:
    """The name is a main title, or the lines around it or its section's title give it a place in the company."""
    above, _, line = text.before(at, 120).rpartition("\n")
    below = text.folded[at : at + 80].split("\n")[:2]
    around = [above.rpartition("\n")[2], line + below[0], *below[1:]]
    itself = (own_words | _ITSELF) - vocabulary().small
    roles = _ROLE.finditer("\n".join(around))
    if line.startswith("\1") or any(not role["of"] or itself.intersection(words(role["of"])) for role in roles):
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
