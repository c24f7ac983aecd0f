"""One establishment with its company, whether it came from the API or from the local copy."""

from collections.abc import Sequence
from typing import NamedTuple

from ..matching.place_agreement import Fit, Place

# Code: fewest and most staff, label.
HEADCOUNTS = {
    "NN": (0, 0, "non employeur ou inconnu"), "00": (0, 0, "0 salarié"), "01": (1, 2, "1 ou 2 salariés"),
    "02": (3, 5, "3 à 5 salariés"), "03": (6, 9, "6 à 9 salariés"), "11": (10, 19, "10 à 19 salariés"),
    "12": (20, 49, "20 à 49 salariés"), "21": (50, 99, "50 à 99 salariés"), "22": (100, 199, "100 à 199 salariés"),
    "31": (200, 249, "200 à 249 salariés"), "32": (250, 499, "250 à 499 salariés"),
    "41": (500, 999, "500 à 999 salariés"), "42": (1000, 1999, "1 000 à 1 999 salariés"),
    "51": (2000, 4999, "2 000 à 4 999 salariés"), "52": (5000, 9999, "5 000 à 9 999 salariés"),
    "53": (10000, 10**9, "10 000 salariés et plus"),
}  # fmt: skip
HEADCOUNT_LABELS = {code: label for code, (_, _, label) in HEADCOUNTS.items()}
UNKNOWN_DATE = "1900-01-01"
ACTIVE, CEASED, BRANCH_CLOSED = "actif", "fermé", "établissement fermé"  # the values of `etat`
SOLE_TRADER = "1000"


class Establishment(NamedTuple):
    """All text, empty when unknown or masked. The local copy stores the fields in this order."""

    siret: str
    state: str = ""  # A or F
    diffusion: str = ""  # P if either the establishment or its company objects to publication
    head_office: str = ""  # "1" or empty
    closed_on: str = ""
    signs: str = ""  # joined by "|", like the other lists of names
    street: str = ""
    postcode: str = ""
    town: str = ""
    commune: str = ""
    naf: str = ""
    naf_edition: str = ""
    legal_name: str = ""  # for a sole trader, the first name and then the surname in use
    birth_name: str = ""  # first name and birth surname, when they differ from the above
    trade_names: str = ""  # the company's acronym and usual names
    category: str = ""  # INSEE's catégorie juridique
    company_state: str = ""  # A or C
    company_naf: str = ""
    headcount: str = ""
    created_on: str = ""
    # From the API only, and not stored.
    head_name: str = ""
    head_role: str = ""
    turnover: str = ""
    turnover_year: str = ""

    @property
    def siren(self) -> str:
        return self.siret[:9]

    @property
    def is_open(self) -> bool:
        return self.state == "A" and self.company_state != "C"

    @property
    def is_diffusible(self) -> bool:
        return self.diffusion != "P"

    @property
    def is_person(self) -> bool:
        return self.category == SOLE_TRADER

    @property
    def other_names(self) -> list[str]:
        return [name for name in f"{self.signs}|{self.trade_names}".split("|") if name]

    def fit_with(self, place: Place) -> Fit:
        return place.fit(self.commune, self.postcode, self.street)


STORED_FIELDS = Establishment._fields[: Establishment._fields.index("head_name")]


class Candidates(NamedTuple):
    """What one search brought back."""

    establishments: Sequence[Establishment]
    complete: bool = True  # False when there were too many to read, so that a namesake may be missing
    open_count: int = 0  # for one company's branches: tells a sole open one from several, wherever they are
