"""The pieces that businesses build their domain names from."""

from functools import cache
from pathlib import Path

from ...core.matching.places import department_of, town_key
from ...core.matching.trade_names import TradeName, trade_of
from ...core.matching.trade_names.vocabulary import vocabulary
from ...schemas.records import Company

Words = tuple[str, ...]
_ELIDED = ("l", "d")
_TOWN_LINKS = frozenset({"sur", "sous", "en", "les", "le", "la", "de", "du", "des", "d", "et", "aux", "upon", "on"})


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
    town = tuple(town_key(company.ville or "").split())
    trade = trade_of(company, name)
    past_premises = phrase[start + 1 :] if core[1:] and core[0] in known.premises else ()
    own = tuple(word for word in core if word not in known.premises)
    area = department_of(company.code_postal) if company.pays == "FR" else (company.code_postal or "")[:-3].strip()
    is_the_towns = not core or "tourism" in name.families or (bool(town) and max(town, key=len) in name.words)
    return {
        "name": _glued(name.words),  # hotel restaurant de la baie de somme
        "name_split": name.words,  # the same, with "l" and "d" as words
        "name_bare": name.significant,  # hotel restaurant baie somme
        "name_tail": _glued(name.words[1:]) if name.words[0] in known.articles else (),  # less a first article
        "name_end": name.significant[-2:] if name.significant[2:] else (),  # baie somme
        "name_start": name.significant[:2],  # hotel restaurant
        "name_rest": _glued(name.words[1:]) if name.words[0] in name.trades else (),  # restaurant de la baie de somme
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
        "last_two": core[-2:],
        "initials": _initials(name.significant),  # hrbs
        "all_initials": _initials(name.words),  # hrdlbds
        "short_initials": _initials(name.significant[:4]) if name.significant[4:] else (),  # acronyms stop early
        "initials_rest": _initials(name.significant[1:]) if name.significant[3:] else (),  # rbs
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
