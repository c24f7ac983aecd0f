"""Listing establishments through the API, which gives 10,000 companies a query and 100 establishments a company."""

from collections.abc import AsyncIterator

from ...schemas.errors import InputError, ServiceError
from ..matching.places import communes_for, communes_in, department_of_commune
from .api import MOST_SITES, PER_PAGE, Api, RefusedQueryError
from .filters import CompanyFilter, headcount_codes
from .replies import Reply, Unit
from .trades import is_2025

Query = dict[str, list[str]]
MOST_RESULTS = 10_000
_COMMUNES_A_QUERY = 100  # keeps the URL short
_OVERSEAS_DEPARTMENTS = ("971", "972", "973", "974", "976")
_SYNC = "run `siteproof sources sync sirene` first"


def _in_communes(query: Query, codes: list[str]) -> list[Query]:
    starts = range(0, len(codes), _COMMUNES_A_QUERY)
    return [query | {"code_commune": codes[start : start + _COMMUNES_A_QUERY]} for start in starts]


def _queries(wanted: CompanyFilter, codes: list[str]) -> list[Query]:
    query = {
        "etat_administratif": ["A"],
        "activite_principale": codes,
        "departement": list(wanted.departement),
        "code_postal": list(wanted.code_postal),
        "tranche_effectif_salarie": headcount_codes(wanted.headcount) if wanted.headcount else [],
    }
    if wanted.ville:
        return _in_communes(query, wanted.communes())
    if not (wanted.departement or wanted.code_postal):  # with no place at all, the API shows head offices only
        everywhere = set(map(department_of_commune, communes_in(None)))
        query["departement"] = sorted(code for code in everywhere if len(code) == 2 or code in _OVERSEAS_DEPARTMENTS)
    return [query]


def _halves(query: Query, name: str) -> list[Query]:
    values = query.get(name, [])
    middle = len(values) // 2
    return [query | {name: values[:middle]}, query | {name: values[middle:]}] if middle else []


def _by_place(query: Query) -> list[Query]:
    if "code_commune" in query:
        return _halves(query, "code_commune")
    if halves := _halves(query, "code_postal") or _halves(query, "departement"):
        return halves
    postcodes = query["code_postal"]
    return _in_communes(
        query, list(communes_for(postcodes[0], None) if postcodes else communes_in(*query["departement"]))
    )


def _narrower(query: Query) -> list[Query]:
    """Queries that together find what this one does."""
    parts = _halves(query, "activite_principale") or _halves(query, "tranche_effectif_salarie") or _by_place(query)
    if parts or "est_entrepreneur_individuel" in query:
        return parts
    return [query | {"est_entrepreneur_individuel": [value]} for value in ("false", "true")]


def _has_more_open_sites(unit: Unit) -> bool:
    sites = unit.matching_etablissements or []
    return len(sites) >= MOST_SITES and sites[-1].etat_administratif == "A"  # open ones come first


class ApiListing:
    def __init__(self, api: Api, wanted: CompanyFilter) -> None:
        self._api, self._wanted = api, wanted
        self.missed = 0  # companies that the API counted and never sent

    async def units(self) -> AsyncIterator[Unit]:
        """With repeats. Each version of the NAF is asked for apart, since the API refuses one that it does not know."""
        activities = self._wanted.activities()
        codes = sorted({code for activity in activities for code in (*activity.codes, *activity.counterparts)})
        if partial := [code for code in codes if not code[-1].isalpha()]:
            raise InputError(f"The API takes trades and whole codes only, not {partial[0].rstrip('.')}: {_SYNC}.")
        versions = [[code for code in codes if is_2025(code) is new] for new in (False, True)]
        refusals: dict[bool, RefusedQueryError] = {}
        for version in filter(None, versions) if codes else [codes]:
            for number, query in enumerate(_queries(self._wanted, version)):
                try:
                    first = await self._ask(query)
                except RefusedQueryError as error:
                    if number or not version:
                        raise
                    refusals[is_2025(version[0])] = error
                    break
                async for unit in self._read(query, first, may_stop_early=bool(self._wanted.limit)):
                    yield unit
        # A refusal is harmless if every activity could be asked for in the other version.
        for activity in activities:
            if refusals and all(is_2025(code) in refusals for code in (*activity.codes, *activity.counterparts)):
                raise InputError(
                    f"{refusals[is_2025(activity.codes[0])]} It may not know that version of the NAF: give the trade "
                    f"in words or the other version's code, or {_SYNC}."
                )

    async def _ask(self, query: Query, page: int = 1) -> Reply:
        return await self._api.ask({name: ",".join(values) for name, values in query.items()}, page)

    async def _read(self, query: Query, first: Reply, may_stop_early: bool = False) -> AsyncIterator[Unit]:
        """`may_stop_early` reads a query to its cap before splitting it, since that may be enough."""
        is_capped, seen = first.total_results >= MOST_RESULTS, set[str]()
        pages = 1 if is_capped and not may_stop_early else min(max(first.total_pages, 1), MOST_RESULTS // PER_PAGE)
        for page in range(1, pages + 1):
            try:
                reply = first if page == 1 else await self._ask(query, page)
            except ServiceError:
                continue  # the count below falls short, and narrower queries make up for it
            for unit in reply.results:
                seen.add(unit.siren)
                yield unit
                name = unit.nom_raison_sociale
                if _has_more_open_sites(unit) and name and query.get("q", [name]) == [name]:
                    async for more in self._read_all(_by_place(query | {"q": [name]})):
                        yield more
        if len(seen) >= first.total_results and not is_capped:
            return
        # The order of results may also change between pages, which repeats some companies and hides others.
        if parts := _narrower(query):
            async for unit in self._read_all(parts):
                yield unit
        elif is_capped:
            raise InputError(f"Over {MOST_RESULTS:,} companies match in one commune, more than the API gives: {_SYNC}.")
        else:
            self.missed += first.total_results - len(seen)

    async def _read_all(self, queries: list[Query]) -> AsyncIterator[Unit]:
        for query in queries:
            async for unit in self._read(query, await self._ask(query)):
                yield unit
