"""Holding a live site against a company before anything is read from it."""

from collections.abc import Iterator

from ...schemas.reasons import OPPOSED
from ...schemas.records import Company, Evidence, Verdict
from ..extract.attribution import Mention, Speaker
from ..extract.identifiers import UNLABELLED, sirens
from ..extract.page_discovery import PAGES_UNREAD, Pages, Topic
from ..extract.page_text import Zone, page_text
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import is_the_name, match_in_text, names_another_trade
from ..matching.trade_names.rarity import is_distinctive
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from ..web.page import Page
from ..web.site import Site
from . import reasons
from .agreement import SHORTEST_IN_DOMAIN, gives_its_street, is_in_another_street, locate, siren_of
from .facts import disclaimer, facts, spam
from .location import own_addresses
from .new_holders import disowns_it, has_lost_its_name, is_a_link_farm
from .objections import NO_OBJECTION, objection, owner_evidence
from .quoting import quote, without_domain
from .records import SiteFacts
from .redirects import has_left
from .self_naming import headlines, small_print
from .set_aside import stays_aside
from .signatures import is_signed, other_signer
from .subjects import is_only_its_subject
from .ties import is_identified, is_tied, shows_town

_CLAIM_OFFERS = ("evendiqu", "laim this")  # in either case


async def why_not_theirs(site: Site, company: Company) -> Verdict | None:
    """None if the site may be read for the company. It must have a home page."""
    assert site.home
    if opposed := await is_opposed(site, company):
        return Verdict(OPPOSED)
    if company.is_corrected("site_web"):
        return None
    if opposed is None and not siren_of(company):
        return Verdict(PAGES_UNREAD, conclusive=False)
    if (left := await has_left(site, company)) is None:
        return Verdict(PAGES_UNREAD, conclusive=False)
    if left:
        return Verdict(reasons.LEAVES, evidence=[_owner(site.home, reasons.LEAVES)])
    return None if _raises_no_doubt(site.home, company) else await objection_to(site, company)


async def is_opposed(site: Site, company: Company) -> bool | None:
    """Whether its publisher's SIREN is opposed, or it is set aside. None if that cannot be known today.

    With no SIREN opposed, nothing is fetched.
    """
    opposition = site.web.opposition
    numbers = await own_sirens(site, company) if "siren" in opposition.kinds else []
    if any(opposition.bars("siren", mention.value) for mention in numbers or ()) or await stays_aside(site, company):
        return True
    return None if numbers is None else False


async def own_sirens(site: Site, company: Company) -> list[Mention] | None:
    """Those that it gives as its own, up to the first page on which one is labelled. None if its notice is down."""
    own: list[Mention] = []
    async for page in (pages := Pages(site, company, Topic.LEGAL, Topic.TERMS, Topic.CONTACT)):
        own += [mention for mention in sirens(page) if mention.speaker is Speaker.OWNER]
        if any(mention.form != UNLABELLED for mention in own):
            break
    is_down = any(fetch.incomplete for fetch in pages.unread) and not any(
        page_text(p).has_legal_text for p in pages.read
    )
    return None if is_down and not own else own


def _raises_no_doubt(home: Page, company: Company) -> bool:
    """From the home page's title and addresses. Most rows end here, so it fetches nothing."""
    if not (names := names_of(company)) and not siren_of(company):
        return True
    title, is_placed = without_domain(home.title, home.url), company.has_place
    # The page's text is slow to extract, and only a row with a place needs it anyway.
    if spam(home) or ((is_placed or any(map(home.holds, _CLAIM_OFFERS))) and disclaimer(home)):
        return False
    # A name alone, which may be a legal one unlike the brand, is at odds only with its own domain or its trade.
    is_name_alone = not (is_placed or siren_of(company))
    if is_name_alone and not (_is_only_in_domain(company, home, title) or names_another_trade(title, company)):
        return True
    bears = is_the_name if is_placed else match_in_text  # only a row with a place can be tied by more
    if not any(bears(text, name, company) for text in _headlines(home, title) for name in names):
        return False
    if not is_placed:
        return True
    if located := locate(company, own_addresses(home, company.pays)):
        if all(place.fact.zone is Zone.BODY for place in located) and not _is_signed(home, company):
            return False
        if siren_of(company) and not any(map(is_distinctive, names)):  # a namesake's SIREN may be on another page
            return any(place.is_same_street for place in located)
        return any(place.nearness for place in located) and not is_in_another_street(company, located)
    # Its other pages may place it elsewhere, which counts against a rare name only abroad or beside another SIREN.
    is_unique = not siren_of(company) and any(map(is_distinctive, names))
    return is_unique and shows_town(home, company) and _is_signed(home, company)


def _is_signed(home: Page, company: Company) -> bool:
    lines = (without_domain(fact.quote, home.url) for fact in small_print(home))
    return any(match_in_text(line, name, company) for line in lines for name in names_of(company))


def _headlines(home: Page, title: str) -> Iterator[str]:
    yield title  # which is most often enough
    yield from (without_domain(fact.quote, home.url) for fact in headlines(home))


async def objection_to(site: Site, company: Company) -> Verdict | None:
    """Reads the pages that proof would, until one ties the site to the company."""
    pages, against = Pages(site, company, Topic.LEGAL, Topic.CONTACT, Topic.TERMS), None
    async for _ in pages:
        against = objection(company, found := facts(pages.read, company.pays))
        # A phone or a town alone may yet be outweighed by another SIREN.
        is_settled = gives_its_street(found, company) or found.sirens or not siren_of(company)
        if against is NO_OBJECTION and is_settled and is_signed(found, company) and is_tied(pages.read, found, company):
            break
    if against and against is not NO_OBJECTION:
        verdict = Verdict(against.reason, evidence=[*against.evidence, *siren_evidence(found)])
    elif reason := _doubt(pages.read, found, company, is_named=against is NO_OBJECTION):
        verdict = Verdict(reason, evidence=[_owner(pages.read[0], reason)])
    elif signer := other_signer(found, company):
        verdict = Verdict(reasons.SEEMS_ANOTHERS, evidence=[owner_evidence(signer, reasons.SEEMS_ANOTHERS)])
    else:
        return None
    if pages.incomplete:  # the page that was not read may name the company
        verdict.reason, verdict.conclusive = PAGES_UNREAD, False
    return verdict


def _doubt(pages: list[Page], site: SiteFacts, company: Company, *, is_named: bool) -> str | None:
    if not is_named and has_lost_its_name(pages, site, company):
        return reasons.NO_LONGER_NAMED
    if is_a_link_farm(pages, site) or (disowns_it(pages[0], company) and not is_identified(site, company)):
        return reasons.SEEMS_ANOTHERS
    if is_only_its_subject(pages[0], site, company):
        return reasons.SEEMS_ANOTHERS
    return None if is_tied(pages, site, company) else reasons.NOT_TIED


def siren_evidence(site: SiteFacts) -> list[Evidence]:
    """Erasure finds by it what was stored for a row that did not give the number."""
    return [fact.evidence(fact.value, "SIREN de l'éditeur") for fact in site.sirens[:1] if fact.form != UNLABELLED]


def _is_only_in_domain(company: Company, home: Page, title: str) -> bool:
    """Whether the domain has a word of the company's own, and the title has none."""
    own = {word for name in names_of(company) for word in name.core if word.isalpha()} - vocabulary().premises
    label = site_label(home.url)
    return any(word in label for word in own if len(word) >= SHORTEST_IN_DOMAIN) and own.isdisjoint(words(title))


def _owner(home: Page, reason: str) -> Evidence:
    return Evidence("owner", quote(home.title) or home.host, home.url, home.status, None, False, reason)
