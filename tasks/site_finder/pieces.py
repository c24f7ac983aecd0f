"""The pieces that businesses build their domain names from."""

from functools import cache
from pathlib import Path

from ...core.matching.places import department_of
from ...core.matching.trade_names import NON_PROFIT, TradeName, town_words, trade_of
from ...core.matching.trade_names.vocabulary import vocabulary
from ...core.values.country import FRANCE, country_of
from ...schemas.records import Company

Words = tuple[str, ...]
_ELIDED = ("l", "d")
_TOWN_LINKS = frozenset({"sur", "sous", "en", "les", "le", "la", "de", "du", "des", "d", "et", "aux", "upon", "on"})
# Bodies that are no firm, though their name holds no word such as "association".
_BODIES = frozenset({
    "alliance", "chambre", "collectif", "conseil", "cte", "confederat", "fede", "federat", "foyer", "groupement",
    "interprofession", "ligue", "mission", "mouvement", "ordre", "organisation", "reseau", "secours", "syndic",
})  # fmt: skip
_KIND_OF_FAMILY = {
    "hotel": "lodging", "camping": "lodging", "holidays": "lodging", "tourism": "tourism", NON_PROFIT: "non_profit",
    **dict.fromkeys(("building", "garden", "garage", "transport"), "craft"),
}  # fmt: skip


def kind_of(company: Company, name: TradeName) -> str:
    """Kinds of business have their own habits. Outside France, the kind is the country."""
    if (country := country_of(company.pays)) is not FRANCE:
        return country.code
    families = vocabulary().families.get(trade_of(company, name) or "", [])
    kind = next((kind for family, kind in _KIND_OF_FAMILY.items() if family in (*families, *name.families)), None)
    return kind or ("non_profit" if name.words[0] in _BODIES else "other")


def table(filename: str) -> list[list[str]]:
    """The rows of a tab-separated file beside this one."""
    lines = Path(__file__).with_name(filename).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def _regions() -> dict[str | None, Words]:
    return {code: tuple(region.split()) for region, codes in table("regions.tsv") for code in codes.split()}


def _glued(words: Words) -> Words:
    """Elided words join their neighbour: "labeille", "ricks"."""
    glued: list[str] = []
    for previous, word in zip(("", *words), words, strict=False):
        if previous in _ELIDED or (word == "s" and glued):
            glued[-1] += word
        else:
            glued.append(word)
    return tuple(glued)


def _short_town(town: Words) -> Words:
    """La Seyne-sur-Mer is "la seyne"."""
    return town[: next((at for at, word in enumerate(town) if at and word in _TOWN_LINKS), len(town))]


def _initials(words: Words) -> Words:
    return ("".join(word if word.isdecimal() else word[0] for word in words),) if len(words) > 1 else ()


def pieces_of(company: Company, name: TradeName) -> dict[str, Words]:
    """The examples are for "Hôtel Restaurant de la Baie de Somme" in Cayeux-sur-Mer. A piece may be empty."""
    known, phrase, core = vocabulary(), name.phrase, name.core
    start = phrase.index(core[0]) if core else len(phrase)
    has_article = start > 0 and phrase[start - 1] in known.articles
    town = tuple(town_words(company))
    trade = trade_of(company, name)
    past_premises = phrase[start + 1 :] if core[1:] and core[0] in known.premises else ()
    own = tuple(word for word in core if word not in known.premises)
    postcode, significant = company.code_postal or "", name.significant
    area = department_of(postcode) if country_of(company.pays).has_gazetteer else postcode[:-3].strip()
    last_trade = max((at for at, word in enumerate(name.words) if word in known.families), default=0)
    is_the_towns = not core or "tourism" in name.families or (bool(town) and max(town, key=len) in name.words)
    return {
        "name": _glued(name.words),  # hotel restaurant de la baie de somme
        "name_split": name.words,  # the same, with "l" and "d" as words
        "name_bare": significant,  # hotel restaurant baie somme
        "name_tail": _glued(name.words[1:]) if name.words[0] in known.articles else (),  # less a first article
        "name_end": significant[-2:] if significant[2:] else (),  # baie somme
        "name_start": significant[:2],  # hotel restaurant
        "name_rest": _glued(name.words[1:]) if name.words[0] in name.trades else (),  # restaurant de la baie de somme
        "name_from_trade": _glued(name.words[last_trade:]) if last_trade else (),  # restaurant de la baie de somme
        "head": significant[:1] if significant[1:] else (),  # hotel
        "trade": (trade,) if trade else (),  # hotel
        "trades": name.trades if name.trades[1:] else (),  # hotel restaurant
        "phrase": _glued(phrase),  # de la baie de somme
        "phrase_split": phrase,
        "titled": _glued(phrase[start - 1 :]) if has_article else (),  # la baie de somme
        "inner": _glued(phrase[start:]),  # baie de somme
        "estate": _glued(past_premises),  # "du lac" in "Camping Domaine du Lac"
        "core": core,  # baie somme
        "own": own,  # the core less words such as "domaine"
        "opening": _glued(phrase[: start + 1]),  # de la baie
        "first": own[:1],  # baie
        "first_two": core[:2],
        "last": own[-1:],  # somme
        "longest": (max(own, key=len),) if own[1:] else (),  # somme
        "last_two": core[-2:],
        "initials": _initials(significant),  # hrbs
        "all_initials": _initials(name.words),  # hrdlbds
        "short_initials": _initials(significant[:4]) if significant[4:] else (),  # acronyms stop early
        "three_initials": _initials(significant[:3]) if significant[3:] else (),  # hrb
        "two_initials": _initials(significant[:2]) if significant[2:] else (),  # hr
        "initials_but_last": _initials(significant[:-1]),  # hrb, as in "hrb-somme"
        "initials_rest": _initials(significant[1:]) if significant[3:] else (),  # rbs
        "core_initials": _initials(core),  # bs
        "town": _glued(town),  # cayeux sur mer
        "town_short": _glued(_short_town(town)),  # cayeux
        "own_town": _glued(town) if is_the_towns else (),  # for the few that may take the town's name alone
        "own_town_short": _glued(_short_town(town)) if is_the_towns else (),
        "region": _regions().get(area, ()),  # somme
        "area": ("".join(filter(str.isalnum, area.lower())),) if area else (),  # 80, or the UK outward code
    }


def spellings(pieces: dict[str, Words]) -> dict[str, str]:
    """What patterns are filled with: `core` is "baiesomme", and `core-` is "baie-somme"."""
    joints = ("", "-")
    return {f"{piece}{joint}": joint.join(words) for piece, words in pieces.items() if words for joint in joints}
