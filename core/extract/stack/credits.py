"""Whom a footer or a legal notice credits with the site. Attribution says where an agency is introduced; this reads on
from there to its name."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from ...values.hosts import site_key, site_label
from ...values.text import fold, words
from ...web.page import Page, once_per_page
from ..attribution import Speaker, speaker_at
from ..attribution_keywords import cues_in
from ..links import Link, links
from ..markup import FOOTER_START, HEADINGS
from ..page_text import PageText, Zone, page_text, printable
from ..scanning import scanner
from .foot import NEAR, is_at_foot

# In characters. Credits come in legal text, in footers, by the copyright line and at the very end of a page.
_LEGAL_TEXT, _TAIL, _FOOTER = 25_000, 3000, 6000
_MOST_CUES, _MOST_FOOTERS, _LONGEST_LINE = 40, 3, 2000
# Attribution's keywords are costly to try, so only lines with one of these are shown to it.
_MAY_CREDIT = scanner(
    r"reali|con[cç]|cre[ae]|credit|devel|design|webm|presta"
    r"| by|propuls|agence|site [a-z]{0,8} ?par|edit|technique|mainten|fait avec|auteur du"
    r"|site (?:sign|cod|fab|mis|fait)"
)
_ALSO_MADE = re.compile(r"(?:,| et| &|/) ?(?:reali|concu|concep|cre[ae]|devel)")  # as in "hébergé et réalisé par"
_PUBLISHER = re.compile(r"edit(?:eur|rice|ion|e par)")
# The words that may stand between a cue and the name: "Conception ¶ Ce site a été réalisé avec soin par l'agence X".
_FILLER = re.compile(
    r"l[ea]?|les|ce|du|de|d|une?|et|a|ete|est|ont|sont|par|avec|en|the|this|and|by|with|was|is"
    r"|(?:web)?site|web|internet|present|vitrine|ligne|graphiques?|techniques?|entierement|oeuvre"
    r"|(?:realis|cre|developp|design|imagin|assur|confi|integr|referenc|effectu)e{1,2}s?|concue?s?|fait|mise?|maintenu"
    r"|realisation|conception|creation|developpement|(?:web)?design|integration|maintenance|referencement|refonte"
    r"|designed|developed|development|built|made|crafted|created"
    r"|amour|passion|soin|c.?ur|fierte|love|care|agence|digitale|communication|societe|entreprise"
    r"|studio|partenaire|prestataire|graphiste|webdesigner|developpeu(?:r|se)|freelance|independante?|originale"
    r"|nom|raison|sociale|denomination|commercial|m|mr|mme|monsieur|madame"
)
_TOKEN = re.compile(r"\x10[^\x11]*\x11|[\w-]+(?:\.[\w-]{2,})*|[^\w\s]|\n")
# As in the title "Éditeur du site Martin :".
_NAME_OF_THE_SITE = re.compile(r"(?:(?<=site)| du site) (?!par |by )[^\n:]{1,30}(?=:\n)")
# As in the title "Conception du site et stratégie numérique".
_END_OF_TITLE = re.compile(r"(?:,| et| &) [a-zà-ÿ' ,&]{3,50}(?=\n)")
_INTRODUCES = frozenset({"par", "by", ":", "\n", "est"})
_ALSO_INTRODUCES = re.compile(
    r"(?:confie\w{0,2} a|une (?:realisation|creation) d[eu']|site signe|(?:du site(?: web| internet)?|webmaster) -)\Z"
)
_IN_TITLE = re.compile(r"article|hebergement|edition|credits?|\d+|[ivx]+")
_STOPS = frozenset("[{<|\x0e\x0f")
_END_OF_NAME = re.compile(r" https?:|[\n|·•©⟨(,;:»\"”!\x0e\x0f\x10]| [-–—/] |(?<=\w\w)\.(?!\w)")
_BEFORE_NAME = re.compile(r"^(?:(?:M\.|Mr\.?|Mme|Monsieur|Madame) |https?://(?:www\.)?|[©@] ?)")
_DOMAIN = re.compile(r"[\w-]{2,63}(?:\.[\w-]{2,63}){0,2}\.[a-z]{2,10}")
_PARTICLES = frozenset({"de", "du", "des", "la", "le", "et", "and", "of", "the", "en", "&", "+", "x", "×"})
# What follows a cue when no outsider is credited.
_NOBODY = re.compile(
    r"(?:(?:l|le|la|les|en|un|une|the|a) )?(?:utilisat\w+|client|internaute|visiteur|tiers|user|interne|equipe|editeur"
    r"|editrice|proprietaire|gerante?|nous|nos|notre|moi|soi|ses|vos|votre|your|our|us|me|tous|toute?s?|all|copyright"
    r"|mentions?|politique|contact|adresse|siret|tel|photo\w*|credits?|completer|nom|prenom|x{2,}|non|aucun|idem"
    r"|e?-?mail|courrier|telephone|mes|mon|son|sa|leurs?|ces?|cette|des|identique|personnel(?:le)?|maison$|webmaster|article|propriete|responsable|directeur|hebergement|hebergeur|ia|ai"
    r"|janvier|fevrier|mars|avril|mai|juin|juillet|aout|septembre|octobre|novembre|decembre)\b"
)
_NOT_THE_SITE = re.compile(
    r"(?:theme|template)[^\n]{0,40}\Z"
    r"|(?:logo|photo|icon|illustration|video|image|mentions legales [^\n]*ete)(?:(?! - |\. )[^\n|·]){0,30}\Z"
)
_NAMES_THE_SITE = re.compile(r"site|web")
_DETERMINER = re.compile(r"\b(?:le|la|du|de|des|ce|au|un|notre|votre|son|present|the|this|our|of|est|ete|is|was) $")
# These may introduce a photographer or a platform, and so need a link or the word "site".
_VAGUE = re.compile(r"credit|power|propuls|referencement|graphisme")
_SECOND_BEST = re.compile(r"design(?:ed)?(?: by| par)?$|graphi|maintenance|webm|credit|power|propuls|referencement")
WEB_NAME = re.compile(r"web(?!site|mail|cam)|digital|pixel|studio|agence|agency|design|media(?!t)|dev\b|communication")
_A_DATE = re.compile(r" (?:en|in|depuis|since) (?:19|20)\d\d")


class Credit(NamedTuple):
    name: str
    link: Link | None
    matched_text: str


@once_per_page
def credits_on(page: Page) -> list[Credit]:
    """Whoever made it first, and a designer or a webmaster last. The caller judges whether each can be a builder."""
    text = page_text(page)
    cues = sorted(islice(_cues(text), _MOST_CUES), key=lambda cue: bool(_SECOND_BEST.search(text.folded, *cue)))
    return [credit for cue in cues if (credit := _credit(*cue, text, page))]


def _lines_that_may_credit(text: PageText) -> Iterator[tuple[int, int]]:
    folded, end = text.folded, len(text.folded)
    footers = [mark.start() for mark in re.finditer(FOOTER_START, folded)][-_MOST_FOOTERS:]
    small_print = (folded.rfind(mark) for mark in ("©", "droits reserv", "mentions legal"))
    regions = [(text.legal_from, _LEGAL_TEXT), *((at, _FOOTER) for at in footers), (max(0, end - _TAIL), _TAIL)]
    regions += [(max(0, at - NEAR), 2 * NEAR) for at in small_print if at >= 0]
    reached = 0
    for start, length in sorted(regions):
        while hit := _MAY_CREDIT.search(text.folded_bytes, max(start, reached), start + length):
            line_start = max(folded.rfind("\n", 0, hit.start()) + 1, hit.start() - _LONGEST_LINE, reached)
            reached = min(folded.find("\n", hit.end()) + 1 or end, hit.end() + _LONGEST_LINE)
            yield line_start, reached


def _cues(text: PageText) -> Iterator[tuple[int, int]]:
    for start, end in _lines_that_may_credit(text):
        zone, line = text.zone_at(end - 1), text.folded[start:end]
        if zone is Zone.BODY:
            if not is_at_foot(text, end - 1):
                continue
            zone = Zone.FOOTER
        for cue in cues_in(line, zone):
            at, said = start + cue.start, line[cue.start : cue.end]
            if cue.speaker is Speaker.AGENCY or (cue.speaker is Speaker.HOST and _ALSO_MADE.search(said)):
                if _is_about_the_site(text, at, said):
                    yield at, start + cue.end
            elif zone is Zone.LEGAL and _PUBLISHER.match(said) and speaker_at(text, at) is Speaker.AGENCY:
                yield at, start + cue.end


def _is_about_the_site(text: PageText, at: int, cue: str) -> bool:
    """ "Réalisé par X" must open its sentence or follow the word "site": "un soin réalisé par X" credits no agency."""
    before = text.before(at)
    if not cue.startswith("site") and _NOT_THE_SITE.search(before):
        return False
    if cue.startswith("site par"):
        return not _DETERMINER.search(before)
    if _NAMES_THE_SITE.search(cue) or re.search(r"\bsite\b[^\n]{0,45}$", before):
        return True
    # Footers often run their items together, so a capital will do.
    follows_word = before.rstrip(" ")[-1:].isalpha()
    if before.endswith(" et a ete "):
        return "site" in text.before(at, 150).rpartition("\n")[2]
    return not follows_word or before.endswith((" et ", " and ", "fierement ")) or text.text[at].isupper()


def _start_of_name(text: PageText, cue_start: int, cue_end: int, own_domain: str) -> tuple[int, str]:
    """Where the name starts, and what introduced it. "Création" is kept in "Réalisation : Création Web 33"."""
    if site_name := _NAME_OF_THE_SITE.match(text.folded, cue_end):
        cue_end = site_name.end()
    elif (title := _END_OF_TITLE.match(text.text, cue_end)) and _is_in_heading(text, cue_start):
        cue_end = title.end()
    start, introducer = cue_end, ""
    for token in _TOKEN.finditer(text.folded, cue_start, cue_end + 200):
        word, is_past_cue = token[0], token.end() > cue_end
        if word in _STOPS or (
            is_past_cue and word[0].isalnum() and not (_FILLER.fullmatch(word) or word.endswith(own_domain))
        ):
            break
        if word == "©" and introducer in ("", "\n"):
            break
        if word in _INTRODUCES or _ALSO_INTRODUCES.search(text.folded[max(0, token.end() - 30) : token.end()]):
            start, introducer = max(token.end(), cue_end), word
        elif is_past_cue and not text.text[start : token.start()].strip() and not text.text[token.start()].isupper():
            start = token.end()
    return start, introducer


def _credit(cue_start: int, cue_end: int, text: PageText, page: Page) -> Credit | None:
    start, introducer = _start_of_name(text, cue_start, cue_end, site_key(page.url))
    if _is_next_section(text, cue_start, start):
        return None
    rest = text.text[start : start + 120].lstrip()
    said = _END_OF_NAME.split(_BEFORE_NAME.sub("", rest), maxsplit=1)[0].strip()
    whole = text.text[cue_start : text.text.find(said, start) + len(said)]
    is_label = text.text.startswith((":", " :"), cue_start + len(whole))
    name = _proper_name(said)
    link = _link_naming(name or said, page, fold(whole))
    cue = text.folded[cue_start:start]
    if not name and len(said.split()) <= 3 and (link or _is_lower_case_name(said, cue, text, start)):
        name = said
    if link and name and said.startswith(link.text) and len(name) < len(link.text) and len(link.text.split()) <= 3:
        name = link.text  # "L'Envol numérique" has a word without a capital
    is_spelt = link and "".join(words(name)) == "".join(words(site_label(link.url)))
    if not name or is_label or (_is_nobody(name) and not is_spelt) or _A_DATE.search(fold(said)):
        return None
    is_under_title = introducer == "\n" and not re.search(r":|\b(?:par|by)\b", cue)
    if is_under_title and (text.zone_at(start) is not Zone.LEGAL or _follows_a_name(text, cue_start)):
        return None
    if cue.startswith("power") and not WEB_NAME.search(fold(f"{name} {link.url if link else ''}")):
        return None  # nearly always a platform, and no table knows them all
    if not link:
        is_prose = len(said) > len(name) + 2 and (is_under_title or (introducer == ":" and " " not in name))
        is_vague = _VAGUE.match(cue) and not _NAMES_THE_SITE.search(cue)
        if not introducer or is_prose or is_vague or _is_in_menu(name, page):
            return None
    elif not introducer and cue.rstrip().endswith(("avec", "with")):
        return None  # a tool
    return Credit(printable(name), link, printable(whole))


def _is_in_heading(text: PageText, position: int) -> bool:
    return text.text[text.text.rfind("\n", 0, position) + 1] in HEADINGS


def _is_next_section(text: PageText, cue_start: int, start: int) -> bool:
    """A section that holds only a logo is followed at once by a title of its own rank."""
    cue_line, name_line = (text.text.rfind("\n", 0, at) + 1 for at in (cue_start, start))
    title = text.text[cue_line]
    return name_line > cue_line and title in HEADINGS and text.text[name_line : name_line + 1] <= title


def _follows_a_name(text: PageText, cue_start: int) -> bool:
    """In "Zoé Roy, webmaster", the cue is no title for the next line."""
    before = text.before(cue_start).rpartition("\n")[2]
    is_title = all(_FILLER.fullmatch(word) or _IN_TITLE.fullmatch(word) for word in words(before))
    return before.endswith((", ", "- ")) and not is_title


def _is_lower_case_name(said: str, cue: str, text: PageText, start: int) -> bool:
    """Nothing but a name closes "Site réalisé par" at the foot of a page."""
    is_deliberate = cue.rstrip().endswith((" par", " by")) and is_at_foot(text, start)
    is_closed = _END_OF_NAME.match(text.text, text.text.find(said, start) + len(said)) and len(said.split()) <= 2
    return bool(is_deliberate and is_closed and re.fullmatch(r"[a-z][\w -]{2,}", said))


def _is_nobody(name: str) -> bool:
    parts = words(name)
    return all(_FILLER.fullmatch(part) for part in parts) or bool(_NOBODY.match(" ".join(parts)))


def _is_in_menu(name: str, page: Page) -> bool:
    """A heating engineer's menu reads "Maintenance ¶ Dépannage"."""
    return any(
        link.text == name and link.url != page.url for link in links(page) if site_key(link.url) == site_key(page.url)
    )


def _proper_name(said: str) -> str:
    """The capitalised words that `said` starts with. A domain counts as one."""

    def is_name(word: str) -> bool:
        return "@" not in word and (word != word.lower() or bool(_DOMAIN.fullmatch(word)))

    parts = list(takewhile(lambda word: is_name(word) or word in _PARTICLES or word.isdigit(), said.split()[:6]))
    parts = list(takewhile(lambda word: fold(word) not in ("tous", "all", "mentions", "siret"), parts))
    while parts and (parts[-1] in _PARTICLES or re.fullmatch(r"(?:19|20)\d\d", parts[-1])):
        parts.pop()
    return " ".join(parts) if parts and parts[0] not in _PARTICLES and any(map(is_name, parts)) else ""


def _link_naming(name: str, page: Page, credit: str) -> Link | None:
    """The link off the site that shows this name or the whole credit, or whose domain spells the name."""
    key, whole, own = "".join(words(name)), "".join(words(credit)), site_key(page.url)
    if len(key) < 2:
        return None
    for link in reversed(links(page)):
        shown = "".join(words(link.text[:100]))
        is_shown = len(shown) > 1 and (shown.startswith(key) or (key in shown and shown in whole) or whole in shown)
        is_spelt = key in link.url.replace("-", "") and site_label(link.url).replace("-", "").startswith(key)
        if (is_shown or is_spelt) and site_key(link.url) != own:
            return link
    return None
