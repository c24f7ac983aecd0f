"""Agencies that sign a site with a link and no sentence: a logo, a label, a lone link by the copyright line."""

import re
from collections.abc import Iterator

from ...matching.trade_names import from_words
from ...values.hosts import is_subdomain, site_key, site_label
from ...values.text import fold, words
from ...values.urls import host_of, path_of
from ...web.page import Page
from ..attribution_keywords import cues_in
from ..page_text import Zone, page_text, printable
from ..parties import Speaker
from .credits import WEB_NAME
from .foot import COPYRIGHT, SMALL_PRINT, OutsideLink, Signature, last_outside_links
from .not_builders import is_never_builders_name
from .versions import declarations

_WEB_TRADE = re.compile(
    r"(?:creation|conception|realisation|createur|creatrice|refonte)s? (?:(?:et|&) \w+ )?(?:d[eu] )?sites?\b"
    r"|agence (?:web|digitale|de com|seo)|web ?(?:design|agency|develop|master)|developpeu\w+ web|digital agency"
)
_CRAFT = r"(?:realisation|conception|creation|design|dev|developpement|referencement|code|credits? (?:du )?site)"
_MADE = r"(?:realis|concu|cree|develop|dev\b|design|code|fabriq|fait|made|built|crafted|mitonn|concoct|imagin|mis en)"
_ENDS_IN_MAKING = re.compile(
    rf"(?:{_WEB_TRADE.pattern})(?: web| internet)?(?:[^.]{{0,30}} par)?$"
    rf"|(?:^|[^a-z ] ?|(?:reserves|une|et) ){_CRAFT}(?: web| originale| graphique)?$|site signe$"
    rf"|(?:{_MADE}|{_CRAFT}|\b(?:site|boutique) (?:gere|propuls|offert))[^.]{{0,40}}\b(?:par|by)$"
    r"|site realise en (?:collaboration|partenariat) avec$"
)
# Words that say no more than "this is theirs".
_SIGNS = re.compile(r"(?:un |une |l')?(?:site(?: web| internet)?|credits?|agence|signe|par|by)?")
_BEFORE_HOLDER = re.compile(r"(?:©|copyright)[\d -]*$")
_SEPARATOR = re.compile(r"[\n|·]| [-/] |(?<=\w{4})\. ")
_FOR_A_PART = re.compile(
    r"(?:theme|template|photo|logo|icon|illustration|video|carte|plugin|module|mentions legales (?:ont|cre|real|gen))"
    r"(?!.*\bet (?:le )?site)"
)
_OTHER_TIE = re.compile(
    r"membre|member|partena|partner|groupe?\b|marque|brand|reseau|filiale|adherent|affili|certifi|agree|label|soutien"
    r"|financ|heberg|host|theme|template|photo|icon|service (?:de|by)|part of|propriete|trading|gener|modele|cookie"
    r"|mairie|\bville|commune|region|touris|federation|syndicat|chambre|\bordre|mediat(?:eu|i)|\bavis|paiement|asso\."
)
_A_CREDITS_CLASS = re.compile(r"credit|signature|agenc|author|realisation", re.IGNORECASE)
_HOME_PAGE = re.compile(r"/(?:(?:fr|en)/?|index\.\w+)?(?:\?.*)?")


def labelled_links(page: Page) -> Iterator[Signature]:
    """A logo after "Réalisé par", or a link of which it or its line says "Création de site internet"."""
    for link in last_outside_links(page):
        lead_in, said = _lead_in(link), fold(f"{link.text} {link.labels}")
        is_signed = not link.text and _introduces_agency(lead_in, Zone.FOOTER if link.is_at_foot else Zone.LEGAL)
        if link.is_at_foot and not is_signed:
            is_signed = bool(
                _ENDS_IN_MAKING.search(lead_in)
                or _WEB_TRADE.search(said)
                or _WEB_TRADE.match(link.after.partition("\n")[0].lstrip(" ,:(-"))
                or _WEB_TRADE.search(" ".join(words(path_of(link.url))))
                or _introduces_agency(said, Zone.FOOTER)
                or re.fullmatch(rf"{_CRAFT}|credits?|by", _without_own_name(link))
            )
        is_for_a_part = _FOR_A_PART.search(lead_in) or _FOR_A_PART.match(fold(link.text)) or _is_themes(link)
        if is_signed and not is_for_a_part:
            yield _signature(link)


def author_tag(page: Page) -> Iterator[Signature]:
    """It is as often the owner or a theme's maker, so it needs a link at the foot to its namesake, or a web trade."""
    for declared in declarations(page):
        if declared.source != "author" or is_never_builders_name(declared.content):
            continue
        for link in last_outside_links(page):
            if link.is_at_foot and _spells(declared.content, link) and not _has_other_tie(link):
                yield _signature(link)._replace(matched_text=f"{declared} {link.url}"[:200])
        name, *rest = re.split(r",| [-–|:] ", declared.content)
        if rest and _WEB_TRADE.search(fold(" ".join(rest))) and not _WEB_TRADE.search(fold(name)):
            yield Signature(name.strip(), None, str(declared))


def lone_link(page: Page) -> Iterator[Signature]:
    """The only link off the site in the small print, to a home page, when nothing says that it is a partner's."""
    found = {
        site_key(link.url): link
        for link in last_outside_links(page)
        if _is_in_small_print(link) and not _has_other_tie(link)
    }
    for link in found.values() if len(found) == 1 else ():
        if not _HOME_PAGE.fullmatch(path_of(link.url)) or is_subdomain(link.url):
            continue
        is_its_name = not link.text or _spells(link.text, link)
        is_sign_off = is_its_name and not from_words(words(link.text or site_label(link.url))).trades
        lead_in = _lead_in(link)
        # Alone after "©", it may be the company's main domain or its group's, which a legal notice would then name.
        may_be_owner = _BEFORE_HOLDER.search(lead_in) and not page_text(page).has_legal_text
        is_in_line = SMALL_PRINT.search(lead_in) and not may_be_owner
        is_unexplained = _SIGNS.fullmatch(lead_in) or is_in_line or _follows_separator(link)
        if WEB_NAME.search(fold(f"{site_label(link.url)} {link.text}")) or (is_sign_off and is_unexplained):
            yield _signature(link)


def _lead_in(link: OutsideLink) -> str:
    """The last words before it, back to a separator."""
    return _SEPARATOR.split(re.sub(r"[^\w©]+\Z", "", link.before))[-1].strip()


def _follows_separator(link: OutsideLink) -> bool:
    return link.before.rstrip(" ").endswith(tuple("\n|·-/."))


def _is_in_small_print(link: OutsideLink) -> bool:
    """Labels and partners have logos all over a footer, so a logo must be on the very line or be styled as a credit."""
    if not link.is_at_foot:
        return False
    if SMALL_PRINT.search(link.line) or _A_CREDITS_CLASS.search(link.classes):
        return True
    return bool(link.text and COPYRIGHT.search(link.before))


def _has_other_tie(link: OutsideLink) -> bool:
    lead_in = "" if _follows_separator(link) and SMALL_PRINT.search(link.line) else _lead_in(link)
    is_tool = lead_in.endswith(("avec", "with", "powered by")) and not WEB_NAME.search(site_label(link.url))
    said = fold(f"{lead_in} {link.text} {link.labels} {link.url}")
    return is_tool or _is_themes(link) or bool(_OTHER_TIE.search(said))


def _is_themes(link: OutsideLink) -> bool:
    return bool(re.search(r"(?:theme|template)(?!.*\bsite\b)", f"{link.line} {path_of(link.url)}"))


def _spells(name: str, link: OutsideLink) -> bool:
    key, label = "".join(words(name)), "".join(words(site_label(link.url)))
    return min(len(key), len(label)) > 2 and (label in key or key in label)


def _without_own_name(link: OutsideLink) -> str:
    """What is left of "Réalisation Kiwi" in a link to kiwi.fr."""
    label = "".join(words(site_label(link.url)))
    return " ".join(word for word in words(link.text) if word not in label)


def _introduces_agency(folded: str, zone: Zone) -> bool:
    cues = cues_in(f"{folded}\n", zone)
    if not cues or cues[-1].speaker is not Speaker.AGENCY:
        return False
    return not re.match(r"power|credit|.* avec", folded[cues[-1].start : cues[-1].end])


def _signature(link: OutsideLink) -> Signature:
    domain, said = host_of(link.url).removeprefix("www."), fold(link.text)
    is_trade = _WEB_TRADE.search(said) or re.match(rf"\W*(?:{_CRAFT}|credits?|by|par)\b", said)
    is_name = len(said.split()) <= 3 and link.text != link.text.lower() and not _introduces_agency(said, Zone.FOOTER)
    seen = printable(f"{link.line} {link.labels} {link.url}")[-200:]
    return Signature(link.text.strip("© ") if is_name and not is_trade else domain, domain, seen)
