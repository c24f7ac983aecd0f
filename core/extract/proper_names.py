"""Telling the name of a person from other capitalised words."""

import re

from ..matching.trade_names.rarity import is_a_word
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import words

_CAPITALISED = r"[A-ZÀ-Ý][^\W\d]{0,20}(?:['’-][^\W\d]{1,20}){0,2}"
CAPITALISED_WORDS = re.compile(
    rf"(?<![\w'’.@-])(?:(?:M|Mr|Dr|Me)\. )?{_CAPITALISED}(?: (?:(?:de|du|et|&) )?{_CAPITALISED}){{0,3}}+(?![\w@])"
)
_CIVILITIES = frozenset({"m", "mr", "mme", "mlle", "monsieur", "madame", "dr", "docteur", "maitre", "famille"})


def is_a_person(written: str) -> bool:
    """It opens with a title or a first name, puts a surname before one, or has no ordinary word."""
    known = vocabulary()
    spelt = [word for word in words(written) if word not in known.small]
    is_a_noun = any(is_a_word(word) or word.endswith("erie") for word in spelt)  # the dictionary lacks many shops
    if not is_a_noun or spelt[0] in _CIVILITIES or spelt[0] in known.first_names:
        return True
    return spelt[-1] in known.first_names and (spelt[0] in known.people or not is_a_word(spelt[0]))
