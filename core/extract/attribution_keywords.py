"""Finding in a line the words that introduce a party. They are listed in attribution_keywords.toml."""

import re
import tomllib
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from .page_text import Zone
from .parties import PARTIES, Speaker

_TABLES = {
    Zone.BODY: ("anywhere",),
    Zone.FOOTER: ("anywhere", "small_print"),
    Zone.LEGAL: ("anywhere", "small_print", "legal_text"),
}
# What may come before a label on its line. There is none in "Martin Création" or "date de création :".
_BEFORE_LABEL = re.compile(r"(?:^|[^a-z :]|\b(?:l[ea]|et|notre|votre|site|web|[ivx]{1,4}|article \w{1,3} ?:)) ?$")
_BEFORE_NOUN = ("de ", "d'", "en ")
_LONGEST_REMEMBERED_LINE = 300


class Cue(NamedTuple):
    start: int
    end: int
    speaker: Speaker


def cues_in(line: str, zone: Zone) -> tuple[Cue, ...]:
    # Menus and footers repeat from page to page, and each reader asks about the same lines.
    return _remembered(line, zone) if len(line) <= _LONGEST_REMEMBERED_LINE else _cues_in(line, zone)


def _cues_in(line: str, zone: Zone) -> tuple[Cue, ...]:
    any_cue, meanings = _pattern(zone)
    found = ((match, *meanings[(match.lastindex or 1) - 1]) for match in any_cue.finditer(line))
    return tuple(
        Cue(*match.span(), speaker) for match, cue, speaker in found if not cue.endswith("<label>") or _is_label(match)
    )


def _is_label(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 16) : word.start()]
    has_colon = word.string.startswith((":", " :"), word.end())
    return not before.endswith(_BEFORE_NOUN) if has_colon else bool(_BEFORE_LABEL.search(before))


_remembered = lru_cache(maxsize=4096)(_cues_in)


@cache
def _pattern(zone: Zone) -> tuple[re.Pattern[str], list[tuple[str, Speaker]]]:
    """Sorted by first letter, so that the engine tries few cues a word. An empty group ends each, to tell which won."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    cues = [(cue, Speaker[who]) for name in _TABLES[zone] for who, listed in tables[name].items() for cue in listed]
    if zone is Zone.LEGAL:
        cues += [(rf"{name}\b", party.speaker) for party in PARTIES for name in party.spellings]
    cues.sort(key=lambda pair: pair[0][0])
    pattern = "|".join(
        f"{letter}(?:{'|'.join(f'{cue[1:]}()' for cue, _ in group)})"
        for letter, group in groupby(cues, key=lambda pair: pair[0][0])
    )
    for name, meaning in tables["shorthands"].items():
        pattern = pattern.replace(f"<{name}>", meaning)
    return re.compile(rf"\b(?:{pattern})"), cues
