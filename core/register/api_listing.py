"""Listing establishments through the API, which gives 10,000 companies a query and 100 establishments a company."""

from collections.abc import AsyncIterator

from ...schemas.errors import InputError
from ..matching.places import communes_for, communes_in, department_of_commune
from .api import MOST_SITES, PER_PAGE, Api
from .filters import CompanyFilter, headcount_codes
from .replies import Unit

Query = dict[str, list[str]]
MOST_RESULTS = 10_000
_COMMUNES_A_QUERY = 100  # keeps the URL short
_SYNC = "run `siteproof sources sync sirene` first"


def first_query(wanted: CompanyFilter) -> Query:
    if partial := [code for code in wanted.naf if not code[-1].isalpha()]:
        raise InputError(f"The API takes whole activity codes only, not {partial[0].rstrip('.')}: {_SYNC}.")
    return {
        "etat_administratif": ["A"],
        "activite_principale": list(wanted.naf),
        "departement": list(wanted.departement),
        "code_postal": list(wanted.code_postal),
        "tranche_effectif_salarie": headcount_codes(wanted.headcount) if wanted.headcount else [],
    }


def _halves(query: Query, name: str) -> list[Query]:
    values = query.get(name, [])
    middle = len(values) // 2
    return [query | {name: values[:middle]}, query | {name: values[middle:]}] if middle else []


def _by_place(query: Query) -> list[Query]:
    if "code_commune" in query:
        return _halves(query, "code_commune")
    if halves := _halves(query, "code_postal") or _halves(query, "departement"):
        return halves
    if query["code_postal"]:
        codes = list(communes_for(query["code_postal"][0], None))
    elif query["departement"]:
        codes = communes_in(query["departement"][0])
    else:
        return _halves(
            query | {"departement": sorted(set(map(department_of_commune, communes_in(None))))}, "departement"
        )
    starts = range(0, len(codes), _COMMUNES_A_QUERY)
    return [query | {"code_commune": codes[start : start + _COMMUNES_A_QUERY]} for start in starts]


def _narrower(query: Query) -> list[Query]:
    """Queries that together find what this one does."""
    parts = _halves(query, "activite_principale") or _halves(query, "tranche_effectif_salarie") or _by_place(query)
    if parts or "est_entrepreneur_individuel" in query:
        return parts
    return [query | {"est_entrepreneur_individuel": [value]} for value in ("false", "true")]


def _has_more_open_sites(unit: Unit) -> bool:
    sites = unit.matching_etablissements or []
    return len(sites) >= MOST_SITES and sites[-1].etat_administratif == "A"  # open ones come first


async def units(api: Api, query: Query, may_stop_early: bool = False) -> AsyncIterator[Unit]:
    """With repeats. `may_stop_early` reads a query to its cap before splitting it, since that may be enough."""
    joined = {name: ",".join(values) for name, values in query.items()}
    reply = await api.ask(joined)
    is_capped = reply.total_results >= MOST_RESULTS
    last_page = 0 if is_capped and not may_stop_early else min(max(reply.total_pages, 1), MOST_RESULTS // PER_PAGE)
    for page in range(1, last_page + 1):
        for unit in (reply if page == 1 else await api.ask(joined, page)).results:
            yield unit
            if _has_more_open_sites(unit) and (name := unit.nom_raison_sociale) and query.get("q", [name]) == [name]:
                for part in _by_place(query | {"q": [name]}):
                    async for more in units(api, part):
                        yield more
    if is_capped:
        if not (parts := _narrower(query)):
            raise InputError(f"Over {MOST_RESULTS:,} companies match in one commune, more than the API gives: {_SYNC}.")
        for part in parts:
            async for unit in units(api, part):
                yield unit
