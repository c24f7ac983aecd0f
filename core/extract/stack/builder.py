"""Who built a site: by its credit, else by a signature, its theme's name, or whose legal pages it links to."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice

from msgspec import Struct

from ....schemas.records import Company
from ...matching.trade_names import names_of
from ...values.country import COUNTRIES
from ...values.hosts import is_subdomain, listing_kind, site_key, site_label
from ...values.text import fold, words
from ...values.urls import host_of, path_of
from ...web.page import Page
from ..attribution import Speaker, speaker_at
from ..links import Link, links
from ..page_text import Zone, page_text
from ..topics import Topic, scores
from .credits import Credit, credits_on
from .foot import is_at_foot
from .named_agencies import known_agencies, unlinked_signature
from .not_builders import is_never_builders_host, is_never_builders_name
from .resources import resources_of
from .signed_links import author_tag, labelled_links, lone_link

_THEME = re.compile(r"/(?:themes|templates)/([a-zA-Z][\w-]{2,40})/")
_THEME_SUFFIX = re.compile(r"(?:child|enfant|theme|starter|base|v?\d+)+$")
_A_THEMES_PAGE = re.compile(r"themes?\b|template")
_STOCK_FOOTER = re.compile(r"(?:propulse par|powered by) (?:wordpress|joomla|drupal|blogger|hugo|prestashop|shopify)")
_WRITTEN_FOR_THE_SITE = re.compile(r"\b(?:web)?site\b|\bweb ?design|agence|creation|communication|graphiste|digitale")
# "Studio" and "agence" are also a photographer's and an estate agent's words, and Weber is a surname.
_MAKES_SITES = re.compile(r"web(?!site|mail|cam|er)|digital|pixel")
_NATIONAL_SUFFIXES = tuple(country.domain_suffix for country in COUNTRIES.values())
_OWNS = "proprietaire|gerante?|president|fondat(?:eur|rice)|representee? par|owner|owned by|founder"
_PUBLISHES = "editeur|editrice|edite par|direct(?:eur|rice)|publication"
_NO_CREDIT_BETWEEN = r"(?:(?!reali|conc|cre[ae]|devel|design|webm| by\b| par\b).){0,45}\Z"
# Agencies also sign as the publisher or in the copyright line, so those roles do not count against a linked credit.
_OWNER = re.compile(rf"(?:{_OWNS}){_NO_CREDIT_BETWEEN}", re.DOTALL)
_COPYRIGHT_HOLDER = re.compile(rf"(?:copyright|©){_NO_CREDIT_BETWEEN}", re.DOTALL)
_PUBLISHER = re.compile(rf"(?:{_PUBLISHES}){_NO_CREDIT_BETWEEN}", re.DOTALL)
_MOST_CANDIDATES = 20
_MOST_LEGAL_HOSTS = 2  # more is a cookie banner's list of suppliers
_SHORTEST_NAME = 4  # in letters; shorter ones turn up inside others by chance


class Basis(StrEnum):
    """Strongest first. The values are written in evidence."""

    CREDIT = "crédit"
    KNOWN_AGENCY = "signature d'une agence connue"
    COPYRIGHT_LINE = "ligne de copyright"
    THEME = "nom du thème"
    LEGAL_LINKS = "liens légaux vers son site"


_SIGNATURES = {
    known_agencies: Basis.KNOWN_AGENCY,
    labelled_links: Basis.CREDIT,
    author_tag: Basis.CREDIT,
    lone_link: Basis.COPYRIGHT_LINE,
    unlinked_signature: Basis.COPYRIGHT_LINE,
}


class Builder(Struct, frozen=True):
    name: str
    domain: str | None
    basis: Basis
    url: str  # the page that shows it
    matched_text: str

    @property
    def is_only_a_lead(self) -> bool:
        """A partner, a supplier or a franchisor leaves the same traces, so only a name can tell that an agency did."""
        is_said = not self.domain and "realisation" in words(self.matched_text)  # "© Martin - Réalisation Kiwi"
        is_inferred = self.basis not in (Basis.CREDIT, Basis.KNOWN_AGENCY) and not is_said
        return is_inferred and not _MAKES_SITES.search(fold(self.label))

    @property
    def label(self) -> str:
        return f"{self.name} ({self.domain})" if self.domain and self.domain not in self.name.lower() else self.name


def builder_of(pages: Sequence[Page], company: Company) -> Builder | None:
    """`pages` starts with the home page."""
    for find in (_credited, _by_signature, _by_theme, _by_legal_links):
        found = [
            builder
            for builder in islice(find(pages), _MOST_CANDIDATES)
            if not (_is_company(builder, pages, company) or _may_be_the_themes(builder, pages))
        ]
        if found:
            # The legal page and the footer often credit the same one, and only one of them gives a link.
            first = words(found[0].name)[:1]
            return next((other for other in found if other.domain and words(other.name)[:1] == first), found[0])
    return None


def _credited(pages: Sequence[Page]) -> Iterator[Builder]:
    for page in pages:
        for credit in credits_on(page):
            if not is_never_builders_name(credit.name) and (builder := _from_credit(credit, page)):
                yield builder


def _by_signature(pages: Sequence[Page]) -> Iterator[Builder]:
    for find, basis in _SIGNATURES.items():
        for page in pages:
            for name, domain, seen in find(page):
                if basis is not Basis.COPYRIGHT_LINE or not _is_talked_about(site_label(domain or name), pages):
                    yield Builder(name, domain, basis, page.url, seen)


def _is_talked_about(name: str, pages: Sequence[Page]) -> bool:
    """A business writes about its suppliers, its network and its other brands, and not about its web agency."""
    spelling = re.compile(r"[ '-]?".join("".join(words(name))) + r"\b")
    return any(
        not is_at_foot(text, mention.start()) and speaker_at(text, mention.start()) is Speaker.OWNER
        for text in map(page_text, pages)
        for mention in islice(spelling.finditer(text.folded), _MOST_CANDIDATES)
    )


def _from_credit(credit: Credit, page: Page) -> Builder | None:
    domain = None
    if credit.link:
        host = host_of(credit.link.url)
        # A freelancer links to a profile, which gives no domain and does not disqualify.
        is_profile = (listing_kind(host) or host == "github.com") and path_of(credit.link.url) != "/"
        is_tenant = site_key(credit.link.url).count(".") > 1 and not is_subdomain(credit.link.url)  # zoe.wixsite.com
        if not is_profile and is_never_builders_host(host) and not is_tenant:
            return None
        if _A_THEMES_PAGE.search(path_of(credit.link.url)):
            return None
        domain = None if is_profile else host.removeprefix("www.")
    return Builder(credit.name, domain, Basis.CREDIT, page.url, credit.matched_text)


def _outside_links(page: Page) -> list[Link]:
    own = site_key(page.url)
    away = (link for link in links(page) if host_of(link.url) != page.host and site_key(link.url) != own)
    return [link for link in away if not is_never_builders_host(host_of(link.url))]


def _by_theme(pages: Sequence[Page]) -> Iterator[Builder]:
    """Thousands of public themes have names like an agency's, so one counts only if the page links to its namesake."""
    home = pages[0]
    themes = {found[1]: resource.url for resource in resources_of(home) if (found := _THEME.search(resource.url))}
    if not themes or "theme" in page_text(home).folded[-400:]:  # "Theme by X" credits a theme shop
        return
    outside = {site_label(link.url).replace("-", ""): site_key(link.url) for link in _outside_links(home)}
    for theme, url in themes.items():
        name = _THEME_SUFFIX.sub("", "".join(words(theme))).removeprefix("theme")
        if name in outside and not is_never_builders_name(name):
            yield Builder(outside[name], outside[name], Basis.THEME, home.url, path_of(url)[:200])


def _is_legal(link: Link) -> bool:
    found = scores(link.text, path_of(link.url))
    return Topic.LEGAL in found or Topic.TERMS in found


def _by_legal_links(pages: Sequence[Page]) -> Iterator[Builder]:
    """Only for a site without legal pages of its own: beside those, such links are a widget's or an insurer's."""
    home = pages[0]
    candidates = {site_key(link.url): link for link in _outside_links(home) if _is_legal(link)}
    if len(pages) < 2 or not 0 < len(candidates) <= _MOST_LEGAL_HOSTS:
        return
    if any(site_key(link.url) == site_key(home.url) and _is_legal(link) for link in links(home)):
        return
    everywhere = set(candidates)
    for page in pages[1:]:
        everywhere &= {site_key(link.url) for link in _outside_links(page) if _is_legal(link)}
    for domain, link in candidates.items():
        if domain in everywhere:
            yield Builder(domain, domain, Basis.LEGAL_LINKS, home.url, f"{link.text} {link.url}"[:200])


def _may_be_the_themes(builder: Builder, pages: Sequence[Page]) -> bool:
    """A theme comes with a linked "Designed by X" in its footer, and no table knows all their makers.

    That stock line is in English, or translated beside "Propulsé par". It counts only with a sign of being this site's.
    """
    if not builder.domain or builder.basis is Basis.KNOWN_AGENCY:
        return False
    said, label = fold(builder.matched_text), site_label(builder.domain)
    if "by" in words(said) and f"/wp-content/plugins/{label}" in pages[0].source:
        return True
    is_local = builder.domain.endswith(_NATIONAL_SUFFIXES) or builder.domain.count(".") > 1  # zoe.vercel.app
    if is_local or _WRITTEN_FOR_THE_SITE.search(f"{said} {label}"):
        return False
    texts, name = list(map(page_text, pages)), fold(builder.name)
    places = [(text, at.start()) for text in texts for at in re.finditer(re.escape(name), text.folded)]
    if any(not is_at_foot(text, at) and text.zone_at(at) is Zone.LEGAL for text, at in places[:_MOST_CANDIDATES]):
        return False
    return "by" in words(said) or any(_STOCK_FOOTER.search(text.folded, at - 100, at + 100) for text, at in places[:4])


def _is_company(builder: Builder, pages: Sequence[Page], company: Company) -> bool:
    """Under any name that it goes by, or as the person whom its legal text or copyright line calls the owner."""
    home = pages[0]
    name = site_label(builder.name) if builder.name == builder.domain else builder.name
    key, parts = "".join(words(name)), set(words(name))
    for own in (*(known.words for known in names_of(company)), words(site_label(home.url))):
        joined = "".join(own)
        if parts <= set(own) or (len(key) >= _SHORTEST_NAME and key in joined):
            return True
        if len(joined) >= _SHORTEST_NAME and (set(own) <= parts or key.startswith(joined)):
            return True
    if len(key) >= _SHORTEST_NAME and key in "".join(words(home.title)):
        return True
    roles = [_OWNER]
    if not builder.domain and builder.basis is Basis.CREDIT:
        # Generated notices put the owner in every role, "Webmaster :" too. "Réalisé par" is written on purpose.
        is_deliberate = not {"par", "by"}.isdisjoint(words(builder.matched_text))
        roles += [_COPYRIGHT_HOLDER] if is_deliberate else [_COPYRIGHT_HOLDER, _PUBLISHER]
    return any(_is_called(role, parts, page) for role in roles for page in pages)


def _is_called(role: re.Pattern[str], name: set[str], page: Page) -> bool:
    """In any order: "Jean Dupont" is "DUPONT Jean"."""
    text = page_text(page)
    for mention in islice(re.finditer(rf"{max(sorted(name), key=len)}\b", text.folded), 20):
        around = text.folded[max(0, mention.start() - 40) : mention.end() + 40]
        is_called = name <= set(words(around)) and role.search(text.before(mention.start(), 70))
        if is_called and speaker_at(text, mention.start()) is Speaker.OWNER:
            return True
    return False
