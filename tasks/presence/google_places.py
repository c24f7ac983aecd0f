"""Google Places, asked whether a company's listing shows a website. Only the listing's ID is kept."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime

from msgspec import Struct

from ...core.disk.sqlite import connect
from ...core.matching.names import strip_legal_form
from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.matching import NameMatch, match_in_text
from ...core.matching.trade_names.nearness import Nearness, is_same_street, nearness
from ...core.search.provider import Query
from ...core.search.replies import decoded
from ...core.web.gateway import Web
from ...schemas.errors import ServiceError
from ...schemas.records import Company, Evidence, Verdict
from ...schemas.settings import Settings
from .verdicts import Presence, verdict

LISTS_NO_SITE = "fiche Google sans site web"
LISTS_A_SITE = "fiche Google avec un site, non prouvé"
UNAVAILABLE = "Google Places indisponible"

SERVICE = "Google Places"
_FIELDS = ("id", "displayName", "formattedAddress", "addressComponents", "businessStatus", "websiteUri")
_PER_SECOND = 8
_ADVICE = {
    400: "refused the request: check SITEPROOF_PLACES_KEY",
    403: "refused the key: enable Places API (New) and billing for its project",
}
_USAGE = "CREATE TABLE IF NOT EXISTS requests (month TEXT PRIMARY KEY, count INTEGER NOT NULL)"


class _Name(Struct):
    text: str


class _Component(Struct, rename="camel"):
    long_text: str = ""
    types: list[str] = []


class Listing(Struct, rename="camel"):
    id: str
    display_name: _Name
    formatted_address: str = ""
    address_components: list[_Component] = []
    business_status: str | None = None
    website_uri: str | None = None

    def part(self, *kinds: str) -> str:
        return next((part.long_text for kind in kinds for part in self.address_components if kind in part.types), "")


class _Reply(Struct):
    places: list[Listing] = []


def _count_request(settings: Settings) -> int:
    """This month's requests, this one included, across every run that shares the home folder."""
    with closing(connect(settings.home / "places.sqlite", _USAGE)) as usage:
        counting = """INSERT INTO requests VALUES (?, 1)
                      ON CONFLICT DO UPDATE SET count = count + (count <= ?) RETURNING count"""
        rows = usage.execute(counting, (f"{datetime.now(UTC):%Y-%m}", settings.places_max_requests)).fetchall()
    return int(rows[0][0])


async def listings(query: Query, web: Web) -> list[Listing]:
    settings = web.settings
    if settings.offline or settings.places_key is None:
        raise ServiceError(f"{SERVICE} was not asked: this run is offline or has no key")
    if refusal := web.derived.get(listings):  # a bad key must not use up the month's requests
        raise ServiceError(refusal)
    if await asyncio.to_thread(_count_request, settings) > settings.places_max_requests:
        raise ServiceError(f"{SERVICE} was not asked: this month's SITEPROOF_PLACES_MAX_REQUESTS are spent")
    mask = ",".join(f"places.{name}" for name in _FIELDS)
    reply = await web.services.request(
        SERVICE,
        "POST",
        settings.places_url,
        per_second=_PER_SECOND,
        headers={"X-Goog-Api-Key": settings.places_key.get_secret_value(), "X-Goog-FieldMask": mask},
        json={
            "textQuery": query.text,
            "languageCode": query.language,
            "regionCode": query.country,
            "pageSize": 5,
            "includePureServiceAreaBusinesses": True,
        },
    )
    if reply.status_code in _ADVICE:
        raise ServiceError(web.derived.setdefault(listings, f"{SERVICE} {_ADVICE[reply.status_code]}"))
    return decoded(SERVICE, reply, _Reply).places


def _is_the_company(listing: Listing, company: Company) -> bool:
    """Search returns near misses too."""
    is_named = any(
        match_in_text(listing.display_name.text, name, company) is NameMatch.FULL for name in names_of(company)
    )
    is_near = nearness(listing.part("postal_code"), listing.part("locality", "postal_town"), company) is Nearness.SAME
    return is_named and is_near and (not company.adresse or is_same_street(listing.formatted_address, company))


async def verdict_on(company: Company, web: Web) -> Verdict | None:
    """None without a key, and when no one open listing is surely the company's."""
    name = company.enseigne or company.nom or company.nom_legal
    if web.settings.places_key is None or not name or not company.has_place:
        return None
    text = " ".join(filter(None, (strip_legal_form(name), company.adresse, company.code_postal, company.ville)))
    try:
        found = await listings(Query(text, company.pays), web)
    except ServiceError as error:
        failure = Evidence("listing", matched_text=str(error), accepted=False, note=UNAVAILABLE)
        return verdict(Presence.UNKNOWN, UNAVAILABLE, [failure], conclusive=False)
    matched = [listing for listing in found if _is_the_company(listing, company)]
    if len(matched) != 1 or matched[0].business_status != "OPERATIONAL":
        return None
    presence, reason = (
        (Presence.UNKNOWN, LISTS_A_SITE) if matched[0].website_uri else (Presence.NO_WEBSITE, LISTS_NO_SITE)
    )
    return verdict(
        presence, reason, [Evidence("listing", matched[0].id, note=f"{SERVICE} : nom et adresse concordants")]
    )
