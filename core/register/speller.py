"""Corrects a word against the register's own vocabulary.

Among 44 million names nearly every word has a one-letter neighbour, so a word that the register itself uses is taken
as meant: Gautier is not a slip for Gauthier.
"""

from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .sorted_index import SortedIndex

SHORTEST_WORD, LONGEST_WORD = 5, 30
_TIMES_COMMONER = 200  # the register has its own typos: a word this much rarer than its neighbour is one
_COMMONEST_TYPO = 100
_WORDS_KEPT = 100_000


class Speller:
    """Each word is stored twice, as `>{length}{word}` and `<{length}{initial}{word reversed}`, with its count.

    One slip leaves either the first half of a word or the second intact. The initial is taken as right.
    """

    def __init__(self, index: SortedIndex) -> None:
        self._index = index
        self.uses = lru_cache(maxsize=_WORDS_KEPT)(self._uses)
        self.corrections = lru_cache(maxsize=_WORDS_KEPT)(self._corrections)

    def _uses(self, word: str) -> int:
        """In how many of the register's names."""
        return sum(int(line.partition("\t")[2]) for line in self._index.lines(f">{len(word):02}{word}\t"))

    def _corrections(self, word: str) -> list[str]:
        if len(word) > LONGEST_WORD:
            return []
        uses = self.uses(word)
        if uses > _COMMONEST_TYPO:
            return []
        found, half, backwards = set(), (len(word) + 1) // 2, word[::-1]
        for length in (len(word) - 1, len(word), len(word) + 1):
            ahead = self._near(word, f">{length:02}", word[:half], length, uses)
            behind = self._near(backwards, f"<{length:02}{word[0]}", backwards[: len(word) - half - 1], length, uses)
            found |= {*ahead, *(near[::-1] for near in behind)}
        return sorted(found - {word})

    def _near(self, word: str, heading: str, start: str, length: int, uses: int) -> list[str]:
        lines = self._index.lines(heading + start)
        first, last = len(heading), len(heading) + length
        stored = [line[first:last] for line in lines]
        near = process.extract(word, stored, scorer=OSA.distance, score_cutoff=1, limit=None)
        return [found for found, _, at in near if int(lines[at][last + 1 :]) > uses * _TIMES_COMMONER]
