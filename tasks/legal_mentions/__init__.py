"""The `legal_mentions` stage: who publishes the site, according to the site."""

from ...core.engine.stage import SiteStage
from ...core.extract import legal_fields
from ...core.extract.addresses import addresses_in
from ...core.extract.attribution import Speaker, Zone
from ...core.extract.identifiers import UNLABELLED, sirens, vat_number
from ...core.extract.labels import Field
from ...core.extract.page_discovery import Pages, Topic
from ...core.extract.page_text import page_text
from ...core.proof.readable import readable_site
from ...core.values.country import FRANCE
from ...core.web.page import Page
from ...core.web.visit import Visit
from ...schemas.records import Company, Evidence, Verdict
from .registration import own_siren, rcs_entry

FOUND = "SIREN trouvé sur le site"
SAME = "SIREN du site identique à celui de la ligne"
DIFFERS = "SIREN du site différent de celui de la ligne"
NO_SIREN = "mentions légales sans SIREN"
NO_NOTICE = "aucune mention légale sur les pages lues"

_ANOTHER_PUBLISHER = "éditeur sous un autre SIREN que celui de la ligne"
_OF_THE_SITE = ("hebergeur",)
_MOST_REJECTIONS = 10


async def read_legal_mentions(visit: Visit) -> Verdict:
    if isinstance(site := await readable_site(visit), Verdict):
        return site
    company = visit.company
    expected = company.siren or (company.siret or "")[:9] or None
    pages = Pages(site, company, Topic.LEGAL, Topic.TERMS, Topic.CONTACT)
    async for page in pages:
        if (
            page is not site.home
            and page_text(page).has_legal_text
            and (company.pays != FRANCE.code or own_siren(pages.read, expected, company))
        ):
            break
    # The legal notice is surer than a footer.
    read = sorted(pages.read, key=lambda page: not page_text(page).has_legal_text)
    found = own_siren(read, expected, company)
    if found and pages.chain and any(mention.value == found[1].value != expected for mention in sirens(pages.chain)):
        found = None
    siren = found[1].value if found else None
    values, evidence = _fields(read, siren, company)
    if differs := bool(siren and expected and siren != expected):
        values = _set_aside(values, evidence)
    if found:
        values["siren_site"] = found[1].value
        evidence.insert(0, found[1].evidence("siren_site", found[0]))
    evidence += _other_sirens(read, siren)
    if siren:
        return Verdict(DIFFERS if differs else SAME if expected else FOUND, values, evidence)
    verdict = pages.not_found(NO_SIREN if values.keys() - {"adresse_postale"} else NO_NOTICE, evidence)
    verdict.values = values
    return verdict


def _fields(read: list[Page], siren: str | None, company: Company) -> tuple[dict[str, str], list[Evidence]]:
    values, evidence = {}, []
    for page in read:
        for column, field in _on_page(page, siren, company.pays).items():
            if field and column not in values:
                values[column] = field.value
                evidence.append(
                    Evidence(
                        column, field.value, page.url, page.status, field.matched_text, observed_at=page.fetched_at
                    )
                )
    return values, evidence


def _set_aside(values: dict[str, str], evidence: list[Evidence]) -> dict[str, str]:
    """Another publisher's name, head and address are not the row's. They stay in the evidence."""
    for fact in evidence:
        if fact.kind not in _OF_THE_SITE:
            fact.accepted, fact.note = False, _ANOTHER_PUBLISHER
    return {column: value for column, value in values.items() if column in _OF_THE_SITE}


def _on_page(page: Page, siren: str | None, country: str) -> dict[str, Field | None]:
    text, numbers = page_text(page), [mention for mention in sirens(page) if mention.value == siren]
    places = addresses_in(page, country)
    own_places = [place for place in places if place.street and place.speaker is Speaker.OWNER]
    place = min(own_places, key=lambda place: (place.zone is not Zone.LEGAL, place.zone is Zone.BODY), default=None)
    found = {
        "tva_intracom": next((Field(vat, m.matched_text) for m in numbers if (vat := vat_number(m))), None),
        "adresse_postale": Field(str(place), place.matched_text) if place else None,
    }
    if numbers or text.has_legal_text:
        name, capital = legal_fields.company_name(text), legal_fields.capital(text)
        found |= {
            "raison_sociale": name,
            "forme_juridique": legal_fields.legal_form(text, name, capital),
            "capital_social": capital,
            "rcs": rcs_entry(text, siren) if siren else None,
            "dirigeant": legal_fields.manager(text),
            "hebergeur": legal_fields.host(text),
        }
    return found


def _other_sirens(read: list[Page], siren: str | None) -> list[Evidence]:
    others = {m.value: (page, m) for page in read for m in sirens(page) if m.value != siren and m.form != UNLABELLED}
    return [m.evidence("siren_site", page, "autre SIREN cité") for page, m in list(others.values())[:_MOST_REJECTIONS]]


STAGE = SiteStage(name="legal_mentions", read=read_legal_mentions)
