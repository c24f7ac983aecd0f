"""Whom a sentence tells the visitor to contact: the company, or someone else."""

import re

from ...schemas.records import Company
from ..matching.places import department_of, postcodes_of, town_key
from ..matching.trade_names import from_words, names_of
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from ..web.page import Page
from .introduction_words import introduction_words, stems
from .page_text import Zone, page_text
from .proper_names import CAPITALISED_WORDS, person_in

_SHORTEST_PART, _LONGEST_STREET = 4, 60
_BUILDINGS = frozenset({"batiment", "immeuble", "etage", "parking", "za", "zi", "zac"})
_POSTCODE = re.compile(r"\b(\d{5}) [a-z]")
_CLAUSE_END = re.compile(r"[,;:(]| - | ou ")
_RECOMMENDING = re.compile(
    r"\b(?:(?:recommand|conseill)(?:e|ons) (?!de |d'|vivement d|et )|travaill(?:e|ons) avec|de (?:notre|ma) part"
    r"|(?:contactez|appelez|joignez|ecrivez)-(?:les|leur)\b|(?:voyez|voir|traitez)(?: directement)? avec)"
)
# In "Votre assureur veut un devis, appelez-nous" or "chez Planity ou au", what comes first is beside the point.
_TURN = re.compile(r"-(?:nous|moi)\b|\b(?:nous |me |m')(?:contact|joindre|appel|ecri)\w*|, nous | ou (?=par |au )")
_ARTICLE = r"(?:(?:l[ea]|les|d[eu]|des|au|a|votre) |[dl]'){0,2}"
_BEFORE_ADDRESSEE = re.compile(
    r"\b(?:(?:contact|appel)e[rz]|joindre|saisir|aupres|chez|adresse[rz](?:-vous)?|(?:assure|gere|confie)e?s? (?:par|a)"
    rf"|(?:tel|telephone|numero|courriel|e?-?mail)(?= d[eu]s? l| du ))(?: directement| gratuitement)? {_ARTICLE}"
)
_BEFORE_AGENT = re.compile(rf"\bpar {_ARTICLE}(?:[a-z]{{5,12}} )?")
_BEFORE_A_FIRM = re.compile(
    r"\b(?:par l[ea]|par l'|au|a la|a l'|de la|du) ?(?:cabinet|agence|societe|entreprise) (?:de )?"
)
_RUNNING = re.compile(r"\b(?:edite|publie|exploite|represente|dirige|gere|tenu|detenu|fonde)e?s?(?: et \w+)? $")


class Addressees:
    """Positions are in the page's text."""

    def __init__(self, page: Page, company: Company) -> None:
        names = " ".join(word for name in names_of(company) for word in name.words)
        self._text, self._known, self._label = page_text(page), introduction_words(), site_label(page.url)
        self._own = set(stems(f"{names} {page.title} {town_key(company.ville or '')}")) - self._known.neutral
        self._trades = {family for word in words(f"{names} {page.title}") for family in from_words([word]).families}
        self._department = department_of(company.code_postal)

    def is_own(self, stem: str) -> bool:
        """A word of the company's names or town, or of the page's title or domain; or short for one, as "labo" is."""
        if len(stem) < _SHORTEST_PART:
            return stem in self._own
        return stem in self._label or any(word.startswith(stem) for word in self._own)

    def is_far(self, said: str) -> bool:
        """It gives an address in another department than the row's."""
        return bool(self._department) and any(
            department_of(code) != self._department for code in _POSTCODE.findall(said)
        )

    def is_a_person_or_place(self, start: int, end: int) -> bool:
        """Whose name it is, `unknown_names` tells; whose address, `branches`."""
        names = [name[0] for name in CAPITALISED_WORDS.finditer(self._text.text, start, end)]
        first_names = vocabulary().first_names
        is_named = any(person_in(name) or postcodes_of(name) or first_names.intersection(words(name)) for name in names)
        return is_named or is_a_street(self._text.folded[start:end])

    def is_another(self, start: int, end: int) -> bool:
        folded = self._text.folded
        start = max((turn.end() for turn in _TURN.finditer(folded, start, end)), default=start)
        clauses = [stems(clause) for clause in _CLAUSE_END.split(folded[start:end]) if not is_a_street(clause)]
        return (
            bool(_RECOMMENDING.search(folded, start, end))
            or any(word in self._known.others and not self.is_own(word) for clause in clauses for word in clause)
            or any(map(self._is_another_business, clauses))
            or any(self._is_unknown(lead.end(), end) for lead in _BEFORE_ADDRESSEE.finditer(folded, start, end))
            or self._is_credited(start, end)
            or self._names_a_firm(start, end)
        )

    def _is_another_business(self, clause: list[str]) -> bool:
        """It opens with a trade that is not the site's; or, if the site's is unknown, with a trade and another name."""
        head, *name = [word for word in clause if word not in vocabulary().small] or [""]
        families = vocabulary().families.get(head) or vocabulary().families.get(f"{head}s")
        if not families or self._is_familiar(head):
            return False
        return self._trades.isdisjoint(families) if self._trades else bool(name) and not self._is_familiar(name[0])

    def _is_familiar(self, stem: str) -> bool:
        known = self._known
        return self.is_own(stem) or any(
            stem in it for it in (known.neutral, known.inviting, known.purposes, known.first_person)
        )

    def _is_unknown(self, start: int, end: int) -> bool:
        addressee = _CLAUSE_END.split(self._text.folded[start:end])[0]
        if not (spelt := stems(addressee)) or self._is_familiar(spelt[0]):
            return False
        return not self.is_a_person_or_place(start, start + len(addressee))

    def _is_credited(self, start: int, end: int) -> bool:
        """In small print, whatever was done "par" a name was done by a supplier, unless it is running the business."""
        text = self._text
        for lead in () if text.zone_at(end) is Zone.BODY else _BEFORE_AGENT.finditer(text.folded, start, end):
            name = CAPITALISED_WORDS.search(text.text, lead.start(), end)
            if name and name.start() <= lead.end() and not _RUNNING.search(text.before(lead.start())):
                return not self._is_familiar_name(name[0])
        return False

    def _names_a_firm(self, start: int, end: int) -> bool:
        """As in "confié au cabinet Conformis". At the start of a sentence, it may be the company's legal name."""
        text = self._text
        for lead in _BEFORE_A_FIRM.finditer(text.folded, start, end):
            name = CAPITALISED_WORDS.match(text.text, lead.end(), end)
            if name and not (postcodes_of(name[0]) or _RUNNING.search(text.before(lead.start()).removesuffix("par "))):
                return not self._is_familiar_name(name[0])
        return False

    def _is_familiar_name(self, name: str) -> bool:
        return any(map(self._is_familiar, set(stems(name)) - vocabulary().small - self._known.purposes))


def is_a_street(said: str) -> bool:
    """Or another line of an address."""
    opens_one = len(said) <= _LONGEST_STREET and not (vocabulary().ways | _BUILDINGS).isdisjoint(words(said)[:3])
    return opens_one or bool(_POSTCODE.search(said))
