"""The addresses worth opening for a company, cheapest source first."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from enum import StrEnum
from itertools import islice, pairwise
from typing import NamedTuple

from ...core.extract.scope import inner_path
from ...core.index.lookup import index_of, look_up
from ...core.matching.names import strip_legal_form, strip_qualifier, written_names
from ...core.matching.places import town_key
from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.matching import bears_name
from ...core.matching.trade_names.nearness import CITIES
from ...core.matching.trade_names.rarity import is_rare, rarest_word
from ...core.proof import reasons
from ...core.proof.branch import brand_of
from ...core.proof.readable import is_listing
from ...core.search import Query, provider_names, search
from ...core.sources.afnic import open_index
from ...core.values.country import FRANCE, country_of
from ...core.values.hosts import (
    is_deployment_host,
    is_subdomain,
    is_webmail,
    site_key,
    site_root,
)
from ...core.values.text import words
from ...core.values.urls import host_of, site_url
from ...core.web.gateway import Web
from ...core.web.outcomes import Outcome
from ...schemas.errors import ServiceError
from ...schemas.records import Company, Evidence
from .directory_links import linked_sites
from .guesses import guessed_domains
from .lookalikes import lookalikes

# Where the guesses are cut: most sites are among the first, and the rest then cost nothing.
_LIKELY_WAVES, _OTHER_WAVES = (0, 2, 5, 12), (12, 24, 48, None)
_MOST_GUESSES_OPENED = 16  # on the real web, most short names exist
_MOST_RESULTS_OPENED, _MOST_CHAIN_PAGES, _MOST_NAMES_SEARCHED = 6, 3, 3


class Origin(StrEnum):
    """The values are written in evidence."""

    INDEX = "index des sites"
    EMAIL = "domaine de l'e-mail"
    HINT = "piste"
    GUESS = "domaine deviné"
    AFNIC = "liste des .fr"
    SEARCH = "recherche"
    CHAIN = "page du site de l'enseigne"
    DIRECTORY = "lien d'un annuaire"


class Candidate(NamedTuple):
    url: str  # a site's root, or one page of a chain's site
    origin: Origin

    def evidence(self, note: str, *, accepted: bool = False, status: int | None = None) -> Evidence:
        return Evidence("candidate", site_key(self.url), self.url, status, None, accepted, f"{self.origin} : {note}")


def address_rank(url: str) -> int:
    """0 for a domain or a tenant's site, 1 for a subdomain, 2 for a deployment host."""
    return 2 if is_deployment_host(host_of(url)) else int(is_subdomain(url))


def _queries(company: Company) -> Iterator[str]:
    """The name and the town; then the signs and acronyms; then the name's rare word."""
    town = company.ville or company.code_postal or ""
    is_cedex = "cedex" in words(town)
    if company.ville and (is_cedex or any(map(str.isdigit, town))):
        town = town_key(town).title()
    # In a city, names repeat from one district to the next; a CEDEX code belongs to few firms.
    if company.code_postal and (is_cedex or town_key(town) in CITIES):
        town = f"{town} {company.code_postal}"
    # Beside the list's own name, the legal one adds nothing that search would not find by it.
    written = (name for name in written_names(company) if name != company.nom_legal or company.nom in (None, name))
    names = (strip_legal_form(strip_qualifier(name, company.ville)) for name in written)
    asked = dict(islice({tuple(words(name)): name for name in names}.items(), _MOST_NAMES_SEARCHED))
    yield from (f"{name} {town}".strip() for name in asked.values())
    if (word := rarest_word(names_of(company)[0])) and is_rare(word) and (word,) not in asked:
        yield f"{word.title()} {town}".strip()


class Candidates:
    """`async for group in Candidates(company, web)`. Nothing is looked up ahead, so leave the loop at a proof."""

    def __init__(self, company: Company, web: Web) -> None:
        self._company, self._web = company, web
        self.evidence: list[Evidence] = []  # what was set aside without being opened
        self.unresolved: list[Candidate] = []  # the resolver could not tell whether these exist
        self._searched: list[str] = []  # every result so far
        self.search_failed = self.is_offline = False

    async def __aiter__(self) -> AsyncIterator[list[Candidate]]:
        """A new source is one more method here."""
        by_name = (self._from_the_row, self._guesses, self._results, self._chain_pages, self._directory_links)
        for source in (self._from_the_index, *(by_name if names_of(self._company) else ())):
            async for group in source():
                yield group

    async def _from_the_index(self) -> AsyncIterator[list[Candidate]]:
        """One at a time: the first will do, unless the site has changed."""
        for hit in look_up(index, self._company) if (index := index_of(self._web)) else ():
            yield [Candidate(hit.entry.url, Origin.INDEX)]

    async def _from_the_row(self) -> AsyncIterator[list[Candidate]]:
        domain = (self._company.email or "").rpartition("@")[2].lower()
        if domain and not is_webmail(domain):
            yield self._sites([domain], Origin.EMAIL)
        yield self._sites((self._company.site_hints or "").split(), Origin.HINT)

    def _sites(self, typed_urls: Iterable[str], origin: Origin) -> list[Candidate]:
        """A page stands for its site: whether the site is the company's is told from its home page."""
        roots: list[str] = []
        for url in filter(None, map(site_url, typed_urls)):
            if is_listing(url, self._company):
                self.evidence.append(Candidate(url, origin).evidence(reasons.LISTING))
            elif self._company.rejects(site_key(url)):
                self.evidence.append(Candidate(url, origin).evidence(reasons.REJECTED))
            else:
                roots += [f"https://{site_key(url)}/"] * (address_rank(url) == 1) + [site_root(url)]
        return [Candidate(root, origin) for root in dict.fromkeys(roots)]

    async def _guesses(self) -> AsyncIterator[list[Candidate]]:
        index = open_index(self._web.settings) if country_of(self._company.pays) is FRANCE else None
        guesses, room = guessed_domains(self._company, index), _MOST_GUESSES_OPENED
        for start, end in (*pairwise(_LIKELY_WAVES), *pairwise(_OTHER_WAVES)):
            # Names that are known to exist are a better bet than the unlikely guesses.
            if index and start == _OTHER_WAVES[0] and not self.is_offline:
                yield await self._existing(lookalikes(self._company, index), Origin.AFNIC)
            if room > 0 and not self.is_offline:
                existing = (await self._existing(guesses[start:end], Origin.GUESS))[:room]
                room -= len(existing)
                yield existing

    async def _existing(self, domains: list[str], origin: Origin) -> list[Candidate]:
        lookups = dict(zip(domains, await asyncio.gather(*map(self._web.dns.addresses, domains)), strict=True))
        if missing := [domain for domain, lookup in lookups.items() if not (lookup.failed or lookup.name_exists)]:
            note = f"{origin} : {Outcome.NO_SUCH_NAME}"
            self.evidence.append(Evidence("candidate", matched_text=" ".join(missing), accepted=False, note=note))
        if failed := [domain for domain, lookup in lookups.items() if lookup.failed]:
            self.is_offline = not await self._web.is_online()
            self.unresolved += [Candidate(f"https://{domain}/", origin) for domain in failed]
        return self._sites((domain for domain, lookup in lookups.items() if lookup.name_exists), origin)

    async def _results(self) -> AsyncIterator[list[Candidate]]:
        company = self._company
        for text in _queries(company) if provider_names(self._web.settings) else ():
            try:
                urls = await search(Query(text, company.pays), self._web)
            except ServiceError as error:
                self.search_failed = True
                self.evidence.append(
                    Evidence("search", text, None, None, str(error), False, reasons.SEARCH_UNAVAILABLE)
                )
                return
            self.evidence.append(Evidence("search", text, note=f"{len(urls)} résultat(s)"))
            self._searched += filter(None, map(site_url, urls))
            sites = sorted(self._sites(urls, Origin.SEARCH), key=lambda site: not bears_name(site.url, company))
            yield sites[:_MOST_RESULTS_OPENED]

    async def _chain_pages(self) -> AsyncIterator[list[Candidate]]:
        company = self._company
        known = dict.fromkeys((*filter(None, map(site_url, (company.site_hints or "").split())), *self._searched))
        inner = (url for url in known if (inner_path(url) or is_subdomain(url)) and not is_listing(url, company))
        pages = [url for url in inner if brand_of(company, url) and not company.rejects(site_key(url))]
        yield [Candidate(url, Origin.CHAIN) for url in pages[:_MOST_CHAIN_PAGES]]

    async def _directory_links(self) -> AsyncIterator[list[Candidate]]:
        yield self._sites(await linked_sites(self._searched, self._company, self._web), Origin.DIRECTORY)
