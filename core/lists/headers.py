"""Which of the user's columns is which of ours."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from ...schemas.columns import INPUT_COLUMNS, STAGE_COLUMNS, output_columns
from ..values.text import words

IDENTIFYING_COLUMNS = ("nom", "enseigne", "siren", "siret", "site_web")
_SMALL_WORDS = frozenset({"de", "du", "l", "la", "d"})
_LONGEST_HEADER = 100


def _key(header: str) -> str:
    unmarked = header[:_LONGEST_HEADER].partition("[column ")[0]
    return "".join(word for word in words(unmarked) if word not in _SMALL_WORDS)


_ALIASES = tomllib.loads(Path(__file__).with_name("headers.toml").read_text(encoding="utf-8"))
_KEYS = {
    column: [_key(header) for header in (column, *_ALIASES.get(column, ()))]
    for column in (*INPUT_COLUMNS, *output_columns(tuple(STAGE_COLUMNS)))
}
# In a list of people, "Nom" is a surname, and the company is in another column.
_SIGNS_OF_PEOPLE = frozenset({"prenom", "prenoms", "firstname", "civilite", "fonction", "jobtitle"})
_NAMES_OF_PEOPLE = frozenset({"nom", "noms", "name", "names", "nomcomplet"})
# Columns of legal_mentions that are also aliases of an input column. In our own output, they follow siren_site.
_ALSO_ALIASES = ("raison_sociale", "adresse_postale")


def match_headers(headers: Sequence[str]) -> dict[str, str]:
    """Our column name -> the user's header."""
    after_siren_site = headers[headers.index("siren_site") :] if "siren_site" in headers else ()
    matched = {header: header for header in _ALSO_ALIASES if header in after_siren_site}
    free: dict[str, str] = {}
    for header in headers:
        if header not in matched:
            free.setdefault(_key(header), header)
    for header in list(free.values()):
        if "(" in header and (key := _key(header.partition("(")[0])) not in _NAMES_OF_PEOPLE:
            free.setdefault(key, header)  # "SIRET (14 chiffres)"
    lists_people = not _SIGNS_OF_PEOPLE.isdisjoint(free)
    for column, keys in _KEYS.items():
        present = [key for key in keys if key in free and free[key] not in matched.values()]
        if lists_people:
            present.sort(key=_NAMES_OF_PEOPLE.__contains__)
        if present:
            matched.setdefault(column, free[present[0]])
    if "nom_legal" in matched:
        matched.setdefault("nom", matched["nom_legal"])
    # A header spelled exactly as a stage column leaves no room for a second one: it serves as both.
    return {header: header for header in headers if header in _KEYS} | matched


def unique_headers(headers: Sequence[str | None]) -> list[str]:
    """A frame cannot hold blank or repeated names, so those are marked with their place."""
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        name = header or ""
        while not name or name in names or is_pattern(name):
            name += _mark(place)
        names[name] = None
    return list(names)


def is_pattern(name: str) -> bool:
    """Whether Polars would take this column name for a regex."""
    return name.startswith("^") and name.endswith("$")


def saved_headers(names: Sequence[str]) -> list[str]:
    """The inverse of `unique_headers`, for the formats that allow any header."""
    return [name.removesuffix(_mark(place)) for place, name in enumerate(names, 1)]


def _mark(place: int) -> str:
    return f"[column {place}]"
