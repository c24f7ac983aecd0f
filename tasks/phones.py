"""The `phones` stage: the company's own number, in E.164."""

import re
from collections import defaultdict

from ..core.engine.stage import SiteStage
from ..core.extract.attribution import Mention, Speaker, Zone
from ..core.extract.page_discovery import Pages, Topic
from ..core.extract.phone_numbers import BARE, FAX, LABELLED, LINK, phone_numbers
from ..core.proof.readable import readable_site
from ..core.web.page import Page
from ..core.web.visit import Visit
from ..schemas.records import Evidence, Verdict

FOUND = "téléphone trouvé sur le site"
NONE_OWN = "aucun téléphone de l'entreprise sur les pages lues"

_MOST_EVIDENCE = 20
_MOST_NUMBERS = 12  # a page with more is a list, in which only the footer and structured data speak for the site
# A link alone weighs least: templates leave their own number in it, behind the right text.
_WEIGHTS = {LINK: 1, BARE: 2, LABELLED: 3, "JSON-LD": 2}
_PLACEHOLDER = re.compile(r"1234567|2345678|9876543|02030405|01020304|11223344|22334455|(\d\d)\1{3}$|0{6}$")
_SPECIAL_RATE = ("+338", "+448", "+449")
_NORTH_AMERICA = ("US", "CA")


async def read_phones(visit: Visit) -> Verdict:
    if isinstance(site := await readable_site(visit), Verdict):
        return site
    company = visit.company
    pages, rejected = Pages(site, company, Topic.CONTACT, Topic.LEGAL, Topic.ABOUT), dict[str, Evidence]()
    async for page in pages:
        barred = {mention.value for mention in phone_numbers(pages.chain, company.pays)} if pages.chain else set()
        own, others = _sorted_out(page, company.pays, barred)
        rejected = others | rejected
        if own:
            evidence = [*own, *(seen for seen in rejected.values() if seen.value != own[0].value)]
            return Verdict(FOUND, {"telephone": str(own[0].value)}, evidence[:_MOST_EVIDENCE])
    return pages.not_found(NONE_OWN, list(rejected.values())[:_MOST_EVIDENCE])


def _sorted_out(page: Page, country: str, barred: set[str]) -> tuple[list[Evidence], dict[str, Evidence]]:
    """The company's numbers, best first, and the others."""
    by_number = defaultdict[str, list[Mention]](list)
    for mention in phone_numbers(page, country):
        by_number[mention.value].append(mention)
    own, others = [], {}
    for number, mentions in by_number.items():
        said = [mention for mention in mentions if mention.speaker is Speaker.OWNER and mention.form != FAX]
        doubt = (
            "numéro du réseau, pas de l'établissement"
            if number in barred
            else _doubt(mentions, country, len(by_number))
        )
        if doubt or not said:
            others[number] = mentions[0].evidence("telephone", page, doubt)
            continue
        weight = sum(_WEIGHTS[form] for form in {mention.form for mention in said})
        weight += 2 * any(mention.zone is Zone.FOOTER for mention in said)
        own.append(((number.startswith(_SPECIAL_RATE), -weight), said[0].evidence("telephone", page)))
    return [evidence for _, evidence in sorted(own, key=lambda ranked: ranked[0])], others


def _doubt(mentions: list[Mention], country: str, numbers_on_page: int) -> str | None:
    number, forms = mentions[0].value, {mention.form for mention in mentions}
    if FAX in forms and LABELLED not in forms:
        return "numéro de fax"
    # Themes come with an American number.
    if _PLACEHOLDER.search(number) or (number.startswith("+1") and country not in _NORTH_AMERICA):
        return "numéro d'exemple"
    if numbers_on_page > _MOST_NUMBERS and all(mention.zone is Zone.BODY for mention in mentions):
        return "parmi une liste de numéros"
    return None


STAGE = SiteStage(name="phones", read=read_phones)
