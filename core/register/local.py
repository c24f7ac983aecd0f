"""Searching the synced copy of the register."""

from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Sequence
from functools import lru_cache

from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from ..matching.place_agreement import Place
from ..matching.places import city_of
from ..sources import Copy, current_copy
from .name_variants import Name
from .records import Candidates, Establishment
from .sorted_index import SortedIndex
from .speller import SHORTEST_WORD, Speller

# The version is in the file names: change it with the layout or the keys, and old copies are refused, not misread.
ESTABLISHMENTS, NAMES, WORDS = (f"{name}-v1.blocks" for name in ("establishments", "names", "words"))
PROSPECTS = "prospects-v1"
ALL_FRANCE = "00000"
_MOST_NAMESAKES, _MOST_WITH_A_STREET = 40, 2000
_RARE_SHARE, _ALWAYS_RARE_USES = 1 / 50_000, 5  # about 900 names in the whole register
_BRANCHES_READ = 5  # enough to know that a company has several in one place


def usable_copy(settings: Settings) -> Copy | None:
    copy = current_copy(settings, "sirene")
    if copy and not (copy.folder / ESTABLISHMENTS).exists():
        raise SiteproofError("The local register is in another version's format: run `siteproof sources sync sirene`.")
    return copy


def warm_up(copy: Copy) -> None:
    """Reading the names once, in order, is quicker than the scattered reads that a long list would make from disk."""
    buffer = bytearray(1 << 22)
    for path in (copy.folder / NAMES, copy.folder / WORDS, *copy.folder.glob("*.index")):
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass


class LocalRegister:
    """A line of the names index is `{city}{key}<TAB>{A or F}{siret}{commune}{postcode}`."""

    def __init__(self, copy: Copy) -> None:
        self.copy, self.source = copy, f"INSEE, base Sirene, {copy.date}"
        self._indexes = [SortedIndex(copy.folder / name) for name in (ESTABLISHMENTS, NAMES, WORDS)]
        self._establishments, self._names, words = self._indexes
        self._speller = Speller(words)
        self._by_city = lru_cache(maxsize=16)(self._read_by_city)  # a list may hold every branch of a chain

    def close(self) -> None:
        for index in self._indexes:
            index.close()

    def _read(self, identifier: str) -> list[Establishment]:
        return [Establishment(*line.split("\t")) for line in self._establishments.lines(identifier)]

    def is_seldom_used(self, word: str) -> bool:
        most = max(self.copy.rows * _RARE_SHARE, _ALWAYS_RARE_USES)
        return len(word) >= SHORTEST_WORD and self._speller.uses(word) <= most

    def company(self, siren: str) -> Establishment | None:
        """The establishment that best stands for it. It is diffusible, and open, if any of them is."""
        branches = self._read(siren) if len(siren) == 9 else []
        return max(branches, key=lambda at: (at.is_diffusible, at.is_open, at.head_office), default=None)

    async def establishment(self, siret: str) -> Establishment | None:
        return next(iter(self._read(siret)), None)

    def _read_by_city(self, siren: str) -> dict[str, list[Establishment]]:
        """`ALL_FRANCE` has the head office, and enough open establishments to stand for the rest."""
        branches, by_city = self._read(siren), defaultdict(list)
        for branch in branches:
            by_city[city_of(branch.commune)].append(branch)
        branches.sort(key=lambda branch: (not branch.head_office, not branch.is_open))
        return by_city | {ALL_FRANCE: branches[:_BRANCHES_READ]}

    async def branches(self, siren: str, place: Place, closed_too: bool = False) -> Candidates:
        by_city = self._by_city(siren)
        found = (branch for city in (ALL_FRANCE, *place.cities) for branch in by_city.get(city, ()))
        open_count = sum(branch.is_open for branch in by_city[ALL_FRANCE])
        return Candidates(list(dict.fromkeys(found)), open_count=open_count)

    async def search(self, names: Sequence[Name], place: Place) -> AsyncGenerator[Candidates, None]:
        """Open namesakes, then closed ones, then the open ones that are one typo away."""
        hits = self._hits(names, place)
        for state in "AF":
            if listed := [hit for hit in hits if hit[0] == state]:
                yield self._candidates(listed, place)
        if place.given:
            for name in names:
                name.allow_one_typo(self._speller.corrections)
            yield self._candidates([hit for hit in self._hits(names, place) if hit[0] == "A"], place)

    def _hits(self, names: Sequence[Name], place: Place) -> list[str]:
        keys = {variant.key for name in names for variant in name.variants}
        cities = place.cities if place.given else (ALL_FRANCE,)
        lines = (line for city in cities for key in keys for line in self._names.lines(f"{city}{key}\t"))
        return sorted({line.partition("\t")[2] for line in lines})

    def _candidates(self, hits: list[str], place: Place) -> Candidates:
        """With no street to tell them apart, reading every branch of a chain would change nothing."""
        if len(hits) > _BRANCHES_READ and not place.address:
            fits = {hit: place.area_fit(hit[15:20], hit[20:]) for hit in hits}
            if len(hits) > _MOST_NAMESAKES:
                top = max(fits.values())
                hits = [hit for hit in hits if fits[hit] is top]
            hits = _few_of_each_company(sorted(hits, key=lambda hit: -fits[hit]))
        if len(hits) > (_MOST_WITH_A_STREET if place.address else _MOST_NAMESAKES):
            return Candidates((), complete=False)
        return Candidates([found for hit in hits for found in self._read(hit[1:15])])


def open_register(settings: Settings) -> LocalRegister | None:
    """None until `siteproof sources sync sirene` has run. For one thread at a time; close it after use."""
    copy = usable_copy(settings)
    return LocalRegister(copy) if copy else None


def _few_of_each_company(hits: list[str]) -> list[str]:
    seen, kept = Counter[str](), []
    for hit in hits:
        seen[hit[1:10]] += 1
        if seen[hit[1:10]] <= _BRANCHES_READ:
            kept.append(hit)
    return kept
