"""The credits that a page's footer or legal text gives: "Site réalisé par X", "Webmaster : X", "Website by X"."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from ...values.hosts import site_key, site_label
from ...values.text import fold, words
from ...values.urls import host_of, web_url
from ...web.page import Page, once_per_page
from ..links import Link, links
from ..markup import FOOTER_START
from ..page_text import PageText, Zone, page_text, printable

# In characters. Credits come in the first or last sections of legal text, and at the very end of other pages.
_LEGAL_HEAD, _LEGAL_TAIL, _FOOTER_TAIL, _LAST_LINES = 6000, 3000, 1500, 300
_SOURCE_TAIL = 100_000
_MOST_CUES = 20

_SITE = r"site(?: web| internet)?(?: vitrine| e-commerce)?"
_MADE = r"(?:realise|concu|cree|developpe|designe|fait|imagine)r?"
_MAKING = r"(?:realisation|conception|creation|developpement|web ?design|design)"
_MADE_EN = r"(?:designed|built|made|created|developed|crafted|design|development)"
_AND_MORE = r"(?:(?:,| et| and| &| ?/| -|) (?!par |by )[a-z]{3,15}){0,3}?"
_WITH_LOVE = r"(?: (?:avec|with) [^\n]{1,20}?)?"
_OF_SITE = rf"(?: (?:du|de ce|de) {_SITE}| {_SITE}| web)"
_TRADES = (
    r"(?:(?:,| et| &| ?/| -|) (?:realisation|conception|creation|developpement|design|hebergement|referencement"
    r"|maintenance|integration|graphisme|graphique|technique|seo)){0,4}"
)
_CUE = re.compile(
    # These name the site, so they hold anywhere in a sentence.
    rf"(?P<explicit>{_SITE}(?: [\w.-]{{3,40}}\.[a-z]{{2,4}})?(?: a ete| est)? {_MADE}{_AND_MORE}{_WITH_LOVE} par\b"
    rf"|{_MAKING}{_TRADES}{_OF_SITE}{_TRADES}(?: ?:| par\b| (?:a|ont) ete \w{{6,9}} par\b)"
    rf"|web ?(?:site|design)(?: (?:was |is )?{_MADE_EN}{_AND_MORE})? by\b|site {_MADE_EN}{_AND_MORE} by\b)"
    # The others must open their sentence: "Réalisé par X", but not "un soin réalisé par X".
    rf"|(?P<opening>{_MADE}{_AND_MORE}{_WITH_LOVE} par\b|{_MADE_EN}{_AND_MORE}{_WITH_LOVE} by\b|{_SITE} (?:par|by)\b"
    rf"|(?:{_MAKING}{_TRADES}|webmaster|webmestre|agence web|(?:createur|creatrice|concepteur|conceptrice|realisateur"
    rf"|developpeur|developpeuse|web ?designer){_OF_SITE}?)(?: ?:| par\b))"
    rf"|(?P<bare>(?:une )?{_MAKING}{_TRADES}{_OF_SITE}?{_TRADES}\b|webmaster\b)"
)
_STEM = re.compile(r"site|web|reali|conc|cre[ae]|devel|design|fait|imagine|built|made|crafted|agence web|une [rc]")
_LEAD_IN = re.compile(
    r"[\s:\1-\6-]{0,6}(?:(?:l'|la |the )?(?:agence(?: web| digitale| de communication)?|societe|entreprise)(?: ?:)? "
    r"(?<!\nagence )(?<! agence )|(?:nom|raison sociale|societe|agence) ?:\s{1,2}|(?:m\.|mme"
    r"|monsieur|madame) |[«\"] ?)?"
)
_END_OF_NAME = re.compile(r"[\n|·•©⟨(,;:»\"\x0e\x0f]| [-–—/] |(?<=\w\w)\.(?!\w)")
_PARTICLES = frozenset({"de", "du", "des", "la", "le", "et", "and", "of", "the", "en", "&", "+"})
# What follows a cue when no outsider is credited.
_NOBODY = re.compile(
    r"(?:(?:l|le|la|les|en|un|une|the|a) )?(?:utilisat\w+|client|internaute|visiteur|tiers|user"
    r"|interne|equipe|editeur|editrice|proprietaire|gerante?"
    r"|nous|nos|notre|moi|soi"
    r"|ses|vos|votre|your|our|us|me|ce|cette|site|developpement|conception|creation|realisation"
    r"|design|hebergement|hebergeur"
    r"|tous|toute?s?|all|copyright|mentions?|politique|contact|adresse|siret|tel|photos?|credits?"
    r"|completer|nom|x{2,}|non"
    r"|aucun|idem|identique|personnel(?:le)?|maison$|agence$|societe$|webmaster|article|propriete"
    r"|responsable|directeur)\b"
)
_NOT_THE_SITE = re.compile(r"(?:theme|template)[^\n]{0,40}$|(?:logo|photo|icon|illustration|video|image)[^\n|·]{0,30}$")
_LOGO_AFTER = (
    r"(?:\s{1,50}+|&nbsp;|</?(?:span|strong|b|br)\b[^<>]{0,100}>){0,6}+"
    r"""<a\s[^<>]{0,200}?href=["']([^"'<>]{1,300})["'][^<>]{0,300}>\s{0,50}<(?:img|svg)"""
)
_DETERMINER = re.compile(r"\b(?:le|la|du|de|des|ce|au|un|notre|votre|son|present|the|this|our|of|est|ete|is|was) $")
_LOOKS_ONLY = re.compile(r"(?:design(?:ed?)?|(?:conception|creation) graphique)(?: by| par| ?:)?")
_A_DATE = re.compile(r" (?:en|in|depuis|since) (?:19|20)\d\d")


class Credit(NamedTuple):
    name: str
    link: Link | None
    matched_text: str


@once_per_page
def credits_on(page: Page) -> list[Credit]:
    """Surest first, and a designer last. Whether the one credited can be a builder is for the caller to judge."""
    text = page_text(page)
    cues = list(islice(_cues(text), _MOST_CUES))
    cues.sort(key=lambda cue: (bool(_LOOKS_ONLY.fullmatch(cue[0])), cue.lastgroup != "explicit"))
    return [credit for cue in cues if (credit := _credit(cue, text, page))]


def _cues(text: PageText) -> Iterator[re.Match[str]]:
    folded, end, legal = text.folded, len(text.folded), text.legal_from
    head_end = min(end, legal + _LEGAL_HEAD) if legal < end else 0
    footer = min(end - _LAST_LINES, at if (at := folded.find(FOOTER_START)) >= 0 else end)
    tail = max(head_end, end - _LEGAL_TAIL) if legal < end else max(0, footer, end - _FOOTER_TAIL)
    reached = 0
    for start, stop in ((legal, head_end), (tail, end)):
        for stem in _STEM.finditer(folded, start, stop):
            at = stem.start()
            if at < reached or folded[at - 1].isalnum() or not (cue := _CUE.match(folded, at)):
                continue
            if text.zone_at(at) is Zone.BODY and at < end - _LAST_LINES:
                continue
            if cue.lastgroup == "explicit" or (_opens_sentence(text, at) and not _NOT_THE_SITE.search(text.before(at))):
                reached = cue.end()
                yield cue


def _opens_sentence(text: PageText, at: int) -> bool:
    """Footers often run their items together, so a capital will do. Not so in legal text, which writes "le Site"."""
    follows_word = text.before(at, 4).rstrip(" ")[-1:].isalpha()
    return not follows_word or (text.text[at].isupper() and not _DETERMINER.search(text.before(at, 12)))


def _credit(cue: re.Match[str], text: PageText, page: Page) -> Credit | None:
    if cue.lastgroup != "bare" and (logo := _logo_after(cue, page)):
        return Credit(host_of(logo.url).removeprefix("www."), logo, printable(text.text[cue.start() : cue.end()]))
    lead_in = _LEAD_IN.match(text.folded, cue.end())
    start = lead_in.end() if lead_in else cue.end()
    said = _END_OF_NAME.split(text.text[start : start + 100], maxsplit=1)[0].strip()
    on_next_line = "\n" in text.folded[cue.end() : start]
    name = _proper_name(said)
    link = _link_naming(name or said, page, fold(text.text[cue.start() : start + len(said)]))
    if link and not name and len(said.split()) <= 3:
        name = said
    if not name or _NOBODY.match(" ".join(words(name))) or _A_DATE.search(fold(said)):
        return None
    if cue.lastgroup == "bare":
        # In a footer this may be the menu of a firm that designs kitchens: only a link to the one named will do.
        is_title = on_next_line and text.zone_at(start) is Zone.LEGAL and len(said) <= len(name) + 2
        if not (is_title or (link and not on_next_line)):
            return None
    elif cue.lastgroup == "opening" and not link and len(said) > len(name) + 30:
        return None  # a sentence about the business, which happens to start like a credit
    return Credit(printable(name), link, printable(text.text[cue.start() : start + len(said)]))


def _logo_after(cue: re.Match[str], page: Page) -> Link | None:
    """A credit that ends its line may go on with a linked logo, which the text does not show."""
    if not cue.string[cue.end() : cue.end() + 4].lstrip(" :").startswith(("\n", "|", "-")):
        return None
    end_of_page = page.source[-_SOURCE_TAIL:]
    said = re.escape(cue[0].rstrip(" :")[-2:])
    logos = [web_url(href, page.url) for href in re.findall(rf"{said}(?: ?:)?{_LOGO_AFTER}", end_of_page)]
    return next((link for link in links(page) if link.url in logos and site_key(link.url) != site_key(page.url)), None)


def _proper_name(said: str) -> str:
    """The capitalised words that `said` starts with. A domain counts as one."""

    def is_name(word: str) -> bool:
        return word != word.lower() or bool(re.fullmatch(r"[\w-]{2,63}(?:\.[\w-]{2,63}){1,3}", word))

    parts = list(takewhile(lambda word: is_name(word) or word in _PARTICLES or word.isdigit(), said.split()[:6]))
    while parts and (parts[-1] in _PARTICLES or re.fullmatch(r"(?:19|20)\d\d", parts[-1])):
        parts.pop()
    if not parts or parts[0] in _PARTICLES or "@" in parts[0] or "[" in parts[0] or not any(map(is_name, parts)):
        return ""
    return " ".join(takewhile(lambda word: "@" not in word and fold(word) not in ("tous", "all"), parts))


def _link_naming(name: str, page: Page, credit: str) -> Link | None:
    """The link off the site that shows this name or the whole credit, or whose domain spells the name."""
    key, whole, own = "".join(words(name)), "".join(words(credit)), site_key(page.url)
    if len(key) < 2:
        return None
    for link in reversed(links(page)):
        shown = "".join(words(link.text[:100]))
        is_shown = len(shown) > 1 and (shown in (key, whole) or (key in shown and shown in whole) or whole in shown)
        is_spelt = key in link.url.replace("-", "") and site_label(link.url).replace("-", "").startswith(key)
        if (is_shown or is_spelt) and site_key(link.url) != own:
            return link
    return None
