"""Which of the user's columns is which of ours."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from siteproof.schemas.columns import INPUT_COLUMNS, STAGE_COLUMNS, output_columns
from siteproof.tasks.text import words

IDENTIFYING_COLUMNS = ("nom", "enseigne", "siren", "siret", "site_web")
_SMALL_WORDS = frozenset({"de", "du", "l", "la", "d"})
_LONGEST_HEADER = 100


def _key(header: str) -> str:
    return "".join(word for word in words(header[:_LONGEST_HEADER]) if word not in _SMALL_WORDS)


_ALIASES = tomllib.loads(Path(__file__).with_name("headers.toml").read_text(encoding="utf-8"))
_KEYS = {
    column: [_key(header) for header in (column, *_ALIASES.get(column, ()))]
    for column in (*INPUT_COLUMNS, *output_columns(tuple(STAGE_COLUMNS)))
}
# In a list of people, "Nom" is a surname, and the company is in another column.
_SIGNS_OF_PEOPLE = frozenset({"prenom", "prenoms", "firstname", "civilite", "fonction", "jobtitle"})
_NAMES_OF_PEOPLE = frozenset({"nom", "noms", "name", "names", "nomcomplet"})
# Stage columns that are also aliases of an input column, and a column that only our own output has beside them.
_WRITTEN_WITH = {"raison_sociale": "siren_site", "nom_legal": "sirene_match", "adresse_postale": "siren_site"}


def match_headers(headers: Sequence[str]) -> dict[str, str]:
    """Our column name -> the user's header."""
    ours = [header for header in _WRITTEN_WITH if _is_our_output(header, headers)]
    free: dict[str, str] = {}
    for header in headers:
        if header not in ours:
            free.setdefault(_key(header), header)
    lists_people = not _SIGNS_OF_PEOPLE.isdisjoint(free)
    matched = {header: header for header in ours}
    for column, keys in _KEYS.items():
        present = [key for key in keys if key in free]
        if lists_people:
            present.sort(key=_NAMES_OF_PEOPLE.__contains__)
        if present and column not in matched:
            matched[column] = free.pop(present[0])
    # A header spelled exactly as a stage column leaves no room for a second one: it serves as both.
    return {header: header for header in headers if header in _KEYS} | matched


def _is_our_output(header: str, headers: Sequence[str]) -> bool:
    """Whether an earlier run added this column, rather than the user."""
    companion = _WRITTEN_WITH[header]
    if header not in headers or companion not in headers:
        return False
    return companion == "sirene_match" or headers.index(companion) < headers.index(header)


def unique_headers(headers: Sequence[str | None]) -> list[str]:
    """A frame cannot hold blank or repeated names, so those are marked with their place."""
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        name = header or ""
        while not name or name in names:
            name += _mark(place)
        names[name] = None
    return list(names)


def saved_headers(names: Sequence[str]) -> list[str]:
    """The inverse of `unique_headers`, for the formats that allow any header."""
    return [name.removesuffix(_mark(place)) for place, name in enumerate(names, 1)]


def _mark(place: int) -> str:
    return f"[column {place}]"
