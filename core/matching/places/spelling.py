"""One spelling for each town."""

import re
from functools import lru_cache

from ...values.text import fold, words

SAINT = {"st": "saint", "ste": "sainte", "sts": "saints", "stes": "saintes"}
_ABBREVIATIONS = SAINT | {"s": "sur", "ss": "sous"}
_ARTICLES = ("le", "la", "les", "l")
_ARTICLE_LAST = re.compile(r"\((le|la|les|l)'?\)")
_DISTRICT = re.compile(r"(paris|lyon|marseille) ?(?:(\d{1,2}) ?(?:er|e|eme|ieme|em)?)?(?: arr[a-z]*)?")


def _town_words(town: str) -> list[str]:
    text = fold(town)
    if article := _ARTICLE_LAST.search(text):  # "Mans (Le)"
        text = f"{article[1]} {text[: article.start()]}"
    found = words(text)
    if "cedex" in found:
        found = found[: found.index("cedex")]
    found = [word for word in found if not (word.isdecimal() and len(word) == 5)]
    # A last "s" is an English possessive, not "s/".
    return [_ABBREVIATIONS.get(word, word) for word in found[:-1]] + [SAINT.get(word, word) for word in found[-1:]]


@lru_cache(maxsize=65536)
def town_and_district(town: str) -> tuple[str, int | None]:
    """The town's key, and the number of its arrondissement if one is given."""
    found = _town_words(town)
    key = " ".join(word for word in found if not word.isdecimal())
    if city := _DISTRICT.fullmatch(" ".join(found)) or _DISTRICT.fullmatch(key):
        return city[1], int(city[2]) if city[2] else None
    return key, None


def town_key(town: str) -> str:
    """Folded words: "St-Étienne CEDEX 2" is "saint etienne" and "Paris 8e" is "paris"."""
    return town_and_district(town)[0]


def loose_key(key: str) -> str:
    """Without the article and the spaces, which people get wrong."""
    first, _, rest = key.partition(" ")
    return (rest if first in _ARTICLES and rest else key).replace(" ", "")
