"""An establishment's own page on its chain's site, which a directory's page about it closely resembles."""

from ...schemas.records import Company
from ..matching.place_agreement import same_street
from ..matching.trade_names import TradeName, names_of, town_words
from ..matching.trade_names.matching import is_named_after_places, match_in_text
from ..matching.trade_names.nearness import Nearness
from ..matching.trade_names.rarity import is_rare
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from . import reasons
from .agreement import Location, locate
from .judge import Decision
from .records import SMALL_PRINT, AddressFact, NameFact, SiteFacts, Spot

_LONGEST_BRAND = 3  # in words


def brand_of(company: Company, url: str) -> tuple[str, ...] | None:
    """The words of one of the company's names that make this domain its chain's."""
    label, known = site_label(url).replace("-", ""), vocabulary()
    for name in names_of(company):
        for at, word in enumerate(name.words):
            for network in known.networks.get(word, ()):
                is_its_domain = label.startswith("".join(network)) or label == known.network_domains.get(word)
                if is_its_domain and name.words[at : at + len(network)] == network:
                    return network
        # Any other brand opens the name. "Camping du Morbihan" is no branch of morbihan.com.
        openings = (name.phrase[:length] for length in range(1, _LONGEST_BRAND + 1))
        brand = next((opening for opening in openings if "".join(opening) == label), None)
        if brand and any(map(is_rare, brand)) and not is_named_after_places(name):
            return brand
    return None


def judge_branch(company: Company, page: SiteFacts) -> Decision | None:
    """`page` holds the facts of that one page. It must be about this establishment, and not a list of them."""
    if not (brand := brand_of(company, page.home.url)) or page.disclaimer:
        return None
    shown = locate(company, (fact for fact in page.addresses if fact.postcode and fact.zone not in SMALL_PRINT))
    if not shown or not _is_its_address(shown, company):
        return None
    titles = (fact for fact in page.names if fact.spot is Spot.HEADLINE)
    title = next((t for t in titles for name in names_of(company) if _is_its_title(t, name, brand, company)), None)
    if title is None:
        return None
    return Decision(reasons.BY_CHAIN_PAGE, (title.evidence(" ".join(brand), f"nom, {title.spot}"), shown[0].evidence))


def _is_its_address(shown: list[Location], company: Company) -> bool:
    """The first one, since the nearest other branches often follow. One town may have two of them."""
    streets = [place.fact.street for place in shown if place.nearness and isinstance(place.fact, AddressFact)]
    if not (shown[0].nearness and streets[0]) or same_street(company.adresse, streets[0]) is False:
        return False
    is_alone = all(same_street(streets[0], street) is not False for street in streets)
    return shown[0].is_same_street or (shown[0].nearness is Nearness.SAME and is_alone)


def _is_its_title(title: NameFact, name: TradeName, brand: tuple[str, ...], company: Company) -> bool:
    said = set(words(title.quote))
    if set(name.core) <= set(brand):  # "Biocoop", in Tarnos
        return set(brand) <= set(name.words) & said and set(town_words(company)) <= said
    return bool(match_in_text(title.quote, name, company)) or set(name.core) <= said
