"""The terms that a site is filed under, and the queries that a company is sought by. They only gather candidates."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from ...schemas.records import Company
from ..matching.places import SAINT, communes_for, postcodes_of, towns_of
from ..matching.places.table import by_code
from ..matching.trade_names import TradeName, names_of
from ..matching.trade_names.rarity import is_rare
from ..matching.trade_names.vocabulary import vocabulary
from ..proof.records import AddressFact, SiteFacts
from ..values.hosts import site_label
from ..values.text import words

SIREN, _PHONE, _POSTCODE, _LABEL = "0s", "0t", "0p", "0d"  # what such terms start with
_BOILERPLATE = frozenset({
    "copyright", "tous", "droits", "reserves", "all", "rights", "reserved", "mentions", "legales", "accueil", "www",
    "est", "edite", "editeur", "siege", "siret", "siren", "rcs", "euros", "tel",
})  # fmt: skip
_MOST_WORDS, _MOST_POSTCODES, _LONGEST_TOWN = 32, 40, 6


def terms_of(site: SiteFacts) -> str:
    label, known = words(site_label(site.home.url)), vocabulary()
    said = (word for fact in filter(None, (site.publisher, *site.names)) for word in words(fact.quote))
    spelt = (
        long for word in (*label, *said) for long in (SAINT.get(word) or known.abbreviations.get(word, word)).split()
    )
    stems = list(dict.fromkeys(_stem(word) for word in spelt if _may_name(word)))[:_MOST_WORDS]
    postcodes = [postcode for address in site.addresses for postcode in _postcodes_at(address)]
    numbers = [*(SIREN + fact.value for fact in site.sirens), *(phone_term(fact.value) for fact in site.phones)]
    terms = [*numbers, *(_POSTCODE + postcode for postcode in postcodes)]
    # FTS5 goes through every site that has a word, so a word is filed with its department.
    terms += [area + stem for area in _areas(postcodes) for stem in stems]
    return " ".join(dict.fromkeys([*terms, _LABEL + "".join(label)] if terms else ()))


def _areas(postcodes: Iterable[str]) -> Iterable[str]:
    return dict.fromkeys(postcode[:2] for postcode in postcodes)


def _may_name(word: str) -> bool:
    return word not in vocabulary().small and word not in _BOILERPLATE


def phone_term(e164: str) -> str:
    return _PHONE + e164.lstrip("+")


def name_query(company: Company) -> str | None:
    """Any of its names, in the words of a site of its area or glued together in a domain."""
    spellings = [stems for name in names_of(company) for stems in _spellings(name) if all(stems)]
    options = (
        " ".join(area + stem for stem in stems) for area in _areas(_postcodes_of(company)) for stems in spellings
    )
    return any_of((*options, label_query(company)))


def label_query(company: Company) -> str | None:
    """Any of its names as a whole domain."""
    spellings = (spelt for name in names_of(company) for spelt in (name.core, name.words, name.significant) if spelt)
    return any_of(_LABEL + "".join(spelt) for spelt in spellings)


def place_query(company: Company) -> str | None:
    return any_of(_POSTCODE + postcode for postcode in _postcodes_of(company))


def _postcodes_of(company: Company) -> list[str]:
    communes = communes_for(company.code_postal, company.ville) if company.ville else ()
    postcodes = [company.code_postal or "", *(postcode for code in communes for postcode in by_code()[code].postcodes)]
    return [postcode for postcode in postcodes[:_MOST_POSTCODES] if postcode.isdecimal()]


def any_of(options: Iterable[str | None]) -> str | None:
    return f"({either})" if (either := " OR ".join(dict.fromkeys(filter(None, options)))) else None


def _spellings(name: TradeName) -> Iterator[tuple[str, ...]]:
    own = [word for word in name.core or name.significant if _may_name(word)]
    yield from ((_stem("".join(spelt)),) for spelt in (own, name.significant))
    # Any two of the longest words, since the register cuts some short.
    yield from combinations(map(_stem, sorted(own, key=len)[-3:]), 2)
    if len(own) == 2 and any(rare := list(map(is_rare, own))) and not all(rare):  # it may stand without the other
        yield (_stem(own[rare.index(True)]),)


def _stem(word: str) -> str:
    return word if len(word) < 4 else word.removesuffix("s")


def _postcodes_at(address: AddressFact) -> Iterable[str]:
    """Its town's too, if it gives none or a CEDEX code. The town may be followed by other words."""
    own = [address.postcode] if address.postcode and address.postcode.isdecimal() else []
    if towns_of(address.postcode):
        return own
    said = words(address.town)[:_LONGEST_TOWN]
    known = next(filter(None, (postcodes_of(" ".join(said[:end])) for end in range(len(said), 0, -1))), ())
    return [*own, *[postcode for postcode in known if not own or postcode[:2] == own[0][:2]][:_MOST_POSTCODES]]
