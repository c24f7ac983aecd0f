"""Searching the register through the API Recherche d'entreprises."""

import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from itertools import islice

import msgspec

from ...schemas.errors import InputError, ServiceError
from ..matching.names import strip_legal_form
from ..matching.place_agreement import Place
from ..values.text import words
from ..web.gateway import Web
from .name_variants import Name
from .records import Candidates, Establishment
from .replies import Refusal, Reply, Unit

SERVICE = "API Recherche d'entreprises"
PER_PAGE, MOST_SITES = 25, 100  # the API's own limits
IN_FLIGHT = 6  # calls, for one caller
_ALWAYS = {
    "minimal": "true",
    "include": "siege,matching_etablissements,dirigeants,finances",
    "per_page": str(PER_PAGE),
    "limite_matching_etablissements": str(MOST_SITES),
}
_MOST_PAGES, _MOST_SEARCHES = 4, 3  # for one row
_SHORTEST_QUERY = 3  # with no filter
_FAILURES_TO_GIVE_UP, _GIVEN_UP_FOR_S = 6, 15  # in a row; and until it is tried again


class RefusedQueryError(InputError):
    """HTTP 400: the service works, and says what is wrong with the query."""


class Api:
    source = SERVICE

    def __init__(self, web: Web) -> None:
        self._web = web
        self._failures, self._failed_at = 0, 0.0

    async def ask(self, query: Mapping[str, str], page: int = 1) -> Reply:
        """Waits for a service that is busy or down, then raises ServiceError."""
        if self._failures >= _FAILURES_TO_GIVE_UP and time.monotonic() - self._failed_at < _GIVEN_UP_FOR_S:
            raise ServiceError(f"{SERVICE} is not answering")  # such as a ban, which more requests would only prolong
        try:
            reply = await self._send(query, page)
        except ServiceError:
            self._failures, self._failed_at = self._failures + 1, time.monotonic()
            raise
        self._failures = 0
        return reply

    async def _send(self, query: Mapping[str, str], page: int) -> Reply:
        settings = self._web.settings
        url = f"{settings.sirene_api_url.rstrip('/').removesuffix('/search')}/search"
        reply = await self._web.services.request(
            SERVICE,
            "GET",
            url,
            per_second=settings.sirene_api_rate,
            timeout_s=settings.timeout_s,
            params={name: value for name, value in query.items() if value} | {"page": str(page)} | _ALWAYS,
        )
        try:
            if reply.status_code == 400:
                why = msgspec.json.decode(reply.content, type=Refusal).erreur[:300]
                raise RefusedQueryError(f"{SERVICE} refused the query: {''.join(filter(str.isprintable, why))}")
            if reply.status_code == 200:
                return msgspec.json.decode(reply.content, type=Reply)
        except msgspec.DecodeError:
            raise ServiceError(f"{SERVICE} sent a reply that is not of the expected shape") from None
        raise ServiceError(f"{SERVICE} answered HTTP {reply.status_code}")

    def is_seldom_used(self, word: str) -> bool:
        return False  # only a local copy has counted them

    async def unit(self, identifier: str) -> Unit | None:
        reply = await self.ask({"q": identifier})
        return next((unit for unit in reply.results if unit.siren == identifier[:9] and unit.sites), None)

    async def company(self, siren: str) -> Establishment | None:
        """Its head office."""
        unit = await self.unit(siren)
        return unit.establishments()[0] if unit else None

    async def establishment(self, siret: str) -> Establishment | None:
        unit = await self.unit(siret)
        return next((found for found in unit.establishments() if found.siret == siret), None) if unit else None

    async def branches(self, siren: str, place: Place, closed_too: bool = False) -> Candidates:
        """A SIREN brings back the head office alone, so the others are searched by name."""
        if not (unit := await self.unit(siren)):
            return Candidates(())
        known = unit.establishments()
        open_count = unit.nombre_etablissements_ouverts or 0
        has_others = open_count > sum(branch.is_open for branch in known) or (
            closed_too and unit.nombre_etablissements != len(known)
        )
        if not (has_others and place.communes and known[0].legal_name):
            return Candidates(known, open_count=open_count)
        found = await self._candidates(strip_legal_form(known[0].legal_name), place)
        own = [branch for branch in found.establishments if branch.siren == siren]
        branches = {branch.siret: branch for branch in known + own}
        return Candidates(list(branches.values()), found.complete or bool(own), open_count)

    async def search(self, names: Sequence[Name], place: Place) -> AsyncGenerator[Candidates, None]:
        """Every word must match and no typo is forgiven, so each search leaves out more."""
        asked: dict[tuple[str, ...], str] = {}
        for terms in zip(*(name.search_terms() for name in names), strict=True):
            for text in terms:
                asked.setdefault(tuple(words(text)), text)
        for text in islice((text for key, text in asked.items() if key), _MOST_SEARCHES):
            yield await self._candidates(text, place)

    async def _candidates(self, text: str, place: Place) -> Candidates:
        if len(text) < _SHORTEST_QUERY and not place.communes:
            return Candidates((), complete=False)
        # By commune, not postcode: a CEDEX code matches nothing, and a masked postcode would hide its company.
        query = {"q": text, "code_commune": ",".join(place.communes)}
        first = await self.ask(query)
        complete = first.total_pages <= _MOST_PAGES
        replies = [first, *[await self.ask(query, page) for page in range(2, first.total_pages + 1) if complete]]
        found = {site.siret: site for reply in replies for unit in reply.results for site in unit.establishments()}
        return Candidates(list(found.values()), complete)
