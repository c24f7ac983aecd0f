"""Which of the user's columns is which of ours, from the words of each header and from what its cells hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from ...schemas.columns import INPUT_COLUMNS, STAGE_COLUMNS, match_column
from .cell_kinds import Sample
from .header_words import (
    COMPANY,
    VOCABULARY,
    Certainty,
    claims,
    has_only_known_words,
    header_words,
    is_bare_name,
    may_be_ours,
    named_columns,
    names_a_person,
    person_sign,
)
from .headers import LINK_SUFFIX, unmarked
from .mapping import OUR_COLUMNS

PLACE = "place"  # postcode and town in one cell
_PLACE_COLUMNS = ("adresse", "code_postal", "ville", "pays", PLACE)
_TOLD_BY_CELLS = ("siret", "site_web", "email", "telephone", "adresse")
_STAGE_COLUMNS = [column for column in OUR_COLUMNS if column not in INPUT_COLUMNS]
_STAGE_FORMS = {column: re.compile(form) for column, form in VOCABULARY["stage_forms"].items()}
# Columns of legal_mentions that are also names of an input column. In our own output, they follow siren_site.
_ALSO_INPUTS = ("raison_sociale", "adresse_postale")


@dataclass
class ColumnMatch:
    headers: dict[str, str] = field(default_factory=dict)  # our column -> the user's, whose empty cells we may fill
    fallbacks: dict[str, list[str]] = field(default_factory=dict)  # read where those give nothing, and never written
    person_header: str | None = None  # a column of names that was left, as they are people's

    def sources(self) -> dict[str, list[str]]:
        sources = {column: [header] for column, header in self.headers.items()}
        return sources | {column: sources.get(column, []) + more for column, more in self.fallbacks.items()}


def match_columns(table: pl.DataFrame, chosen: Mapping[str, str | None]) -> ColumnMatch:
    """`chosen` is the user's word on some columns."""
    return _Matcher(table, chosen).match()


class _Matcher:
    def __init__(self, table: pl.DataFrame, chosen: Mapping[str, str | None]) -> None:
        self.names, self.chosen = table.columns, chosen
        self.samples = {column.name: Sample(column) for column in table}
        self.found = ColumnMatch({column: header for column, header in chosen.items() if header})
        self.free = [header for header in self.names if header not in chosen.values()]
        self.lists_people = any(person_sign(name) and not self.samples[name].holds_legal_forms() for name in self.names)

    def match(self) -> ColumnMatch:
        after_siren_site = self.names[self.names.index("siren_site") :] if "siren_site" in self.names else []
        for column in _STAGE_COLUMNS:
            if column not in _ALSO_INPUTS or column in after_siren_site:
                self._take_stage_column(column)
        self._leave_personal_columns()
        for column in VOCABULARY["columns"]:
            self._take_input(column)
        for column in _ALSO_INPUTS:
            self._take_stage_column(column)
        self._read_unnamed_columns()
        headers = self.found.headers
        if "nom_legal" in headers and "nom" not in self.chosen:
            headers.setdefault("nom", headers["nom_legal"])
        for column in _ALSO_INPUTS:  # spelled exactly so, it leaves no room for a second one, and serves as both
            if column in headers.values() and column not in self.chosen:
                headers.setdefault(column, column)
        self.found.headers = dict(sorted(headers.items(), key=lambda pair: self.names.index(pair[1])))
        return self.found

    def _take(self, column: str, candidates: list[str]) -> None:
        if candidates and column not in self.chosen and column not in self.found.headers:
            self.found.headers[column] = candidates[0]
            self.free.remove(candidates[0])

    def _also_read(self, column: str, candidates: list[str]) -> None:
        if candidates and column not in self.chosen:
            self.found.fallbacks.setdefault(column, []).extend(candidates)
            self.free = [header for header in self.free if header not in candidates]

    def _take_stage_column(self, column: str) -> None:
        # `EMAIL_SOURCE` can only be ours, where `Etat` could be anyone's.
        exact = [name for name in self.free if unmarked(name.lower() if "_" in column else name) == column]
        if form := _STAGE_FORMS.get(column):
            samples = self.samples
            ours = [name for name in exact if not samples[name].cells or samples[name].share(form.fullmatch) >= 0.9]
            is_our_output = any(match_column(stage) in self.names for stage in _stages_writing(column))
            self._take(column, exact[-1:] if is_our_output else ours)
        else:
            self._take(column, exact or [header for header in self.free if _spells(header, column)])

    def _leave_personal_columns(self) -> None:
        """In a list of people, a bare `Nom` is a surname, and a bare `Ville` gives way to the company's place."""
        if not self.lists_people:
            return
        personal = [header for header in self.free if is_bare_name(header) and self._holds_people(header)]
        self.found.person_header = next(iter(personal), None)
        places = [header for header in self.free if any(self._names_outright(header, c) for c in _PLACE_COLUMNS)]
        of_company = [header for header in places if header_words(header) & COMPANY and self.samples[header].cells]
        if any(self._names_outright(header, column) for header in of_company for column in _PLACE_COLUMNS[:3]):
            personal += [header for header in places if not header_words(header) & COMPANY]
        self.free = [header for header in self.free if header not in personal]

    def _holds_people(self, header: str) -> bool:
        """Unless another column names the person, and this one does not repeat it."""
        naming = [name for name in self.names if names_a_person(name) and name != header]
        if all(person_sign(name) == "first_name" for name in naming):
            return True
        names, *parts = (pl.lit(self.samples[name].rows).str.to_lowercase() for name in (header, *naming))
        repeats = (pl.select(names.str.contains(part, literal=True)).to_series() for part in parts)
        return any(2 * repeated.sum() > repeated.count() for repeated in repeats)

    def _take_input(self, column: str) -> None:
        candidates = [
            header for header in self.free if not header.endswith(LINK_SUFFIX) and self._may_be(header, column)
        ]
        candidates.sort(key=lambda header: self._order(header, column))
        if column == PLACE:
            if not {"code_postal", "ville"} <= self.found.headers.keys() | self.chosen.keys():
                self._also_read(PLACE, candidates[:1])
            return
        self._take(column, candidates)
        if column in ("site_web", "email", "telephone"):
            self._also_read(
                column, [name for name in self.free if name == f"{self.found.headers.get(column)}{LINK_SUFFIX}"]
            )
        if column in ("site_web", "siret"):
            others = (header for header in candidates[1:] if has_only_known_words(header, column))
            self._also_read(column, [header for header in others if self.samples[header].confirms(column)])

    def _names_outright(self, header: str, column: str) -> bool:
        if not (claim := claims(header).get(column)):
            return False
        if claim.certainty is Certainty.SURE or unmarked(header) == column:
            return True
        return claim.certainty is Certainty.LIKELY and not self.samples[header].contradicts(column)

    def _may_be(self, header: str, column: str) -> bool:
        if self._names_outright(header, column):
            return True
        if column not in claims(header):
            return False
        # A second address line may hold the town; no other header is taken for what it only might be.
        if any(
            self._names_outright(header, other) and (column, other) != (PLACE, "adresse") for other in claims(header)
        ):
            return False
        if column == "nom" and (self.lists_people or (len(self.names) > 1 and not self.found.headers)):
            return False  # "Title" is then a job's, or a book's
        return self.samples[header].confirms(column)

    def _order(self, header: str, column: str) -> tuple[object, ...]:
        claim, sample = claims(header)[column], self.samples[header]
        is_companys = bool(header_words(header) & COMPANY) and (column == "nom" or self.lists_people)
        # An empty column of contacts is there to be filled. Any other gives way to one that holds something.
        is_of_no_use = sample.contradicts(column) or (not sample.cells and column not in ("email", "telephone"))
        if column == "nom" and not self.lists_people:
            is_of_no_use |= 3 * sample.rows.count() < len(sample.rows)
        is_exact = header == column != "nom"
        is_possible = claim.certainty is Certainty.POSSIBLE
        return not is_exact, is_possible, is_of_no_use, claim.remoteness, claim.certainty, not is_companys, claim

    def _read_unnamed_columns(self) -> None:
        """A column whose header says nothing is read if its cells leave no doubt, but is not ours to fill."""
        if not self.chosen and not any(map(named_columns, self.names)):
            return  # the header may be the first company
        for column in _TOLD_BY_CELLS:
            if column not in self.found.sources():
                unnamed = (header for header in self.free if may_be_ours(header) and not _names_a_column(header))
                told = (h for h in unnamed if len(self.samples[h].cells) > 1 and self.samples[h].confirms(column))
                self._also_read(column, [header for header in [next(told, None)] if header])
        if (emails := self.found.headers.get("emails")) and "email" not in self.found.sources():
            self._also_read("email", [emails] if self.samples[emails].cells else [])


def _stages_writing(column: str) -> list[str]:
    return [stage for stage, columns in STAGE_COLUMNS.items() if column in columns]


def _names_a_column(header: str) -> bool:
    return not header.endswith(LINK_SUFFIX) and bool(named_columns(header, Certainty.SURE))


def _spells(header: str, column: str) -> bool:
    """Whether the header is another spelling of a stage's column that can mean nothing else."""
    return header_words(header) in map(header_words, VOCABULARY["stage_spellings"].get(column, ()))
