"""Telling the name of a person or of a brand from other capitalised words."""

import re

from ..matching.places import postcodes_of
from ..matching.trade_names.rarity import is_a_word
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import words

_SHORTEST_BRAND = 4  # in letters; shorter ones are abbreviations
_CAPITALISED = r"[A-ZÀ-Ý][^\W\d]{0,20}(?:['’-][^\W\d]{1,20}){0,2}"
CAPITALISED_WORDS = re.compile(
    rf"(?<![\w'’.@-])(?:(?:M|Mr|Dr|Me)\. )?{_CAPITALISED}(?: (?:(?:de|du|et|&) )?{_CAPITALISED}){{0,3}}+(?![\w@])"
)
_CIVILITIES = frozenset({"m", "mr", "mme", "mlle", "monsieur", "madame", "dr", "docteur", "maitre"})
_CHANNELS = frozenset({"whatsapp", "viber", "instagram", "infos", "resa", "conciergerie"})


def person_in(written: str) -> list[str]:
    """The words of a full name. Only insiders go by a first name alone."""
    known = vocabulary()
    spelt = [word for word in words(written) if word not in known.small]
    if titled := [at for at, word in enumerate(spelt[:-1]) if word in _CIVILITIES]:
        return [word for word in spelt[titled[0] + 1 :] if word not in _CIVILITIES]
    at = next((at for at, word in enumerate(spelt) if word in known.first_names), None)
    if at is None or any(map(postcodes_of, (written, *(part for part in written.split() if "-" in part)))):
        return []
    if at and (spelt[at - 1] in known.people or not is_a_word(spelt[at - 1])):  # the surname comes first
        return spelt[at - 1 :]
    return spelt[at:] if spelt[at + 1 :] and spelt[at + 1] not in known.boundaries else []


def brand_in(written: str) -> list[str]:
    """The words of a name that is not made of ordinary ones, as a label is, nor of a place."""
    known = vocabulary()
    spelt = [word for word in words(written) if word not in known.small and word not in known.boundaries]
    coined = (word for word in spelt if len(word) >= _SHORTEST_BRAND and word not in _CHANNELS)
    is_coined = any(not (word in known.families or word in known.first_names or is_a_word(word)) for word in coined)
    return spelt if is_coined and not any(map(postcodes_of, (written, *written.split()))) else []
