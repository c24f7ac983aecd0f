"""One page of a long list."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    """Past either end, it is the page at that end."""

    total: int
    asked: int
    size: int = 50

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def number(self) -> int:
        return min(max(self.asked, 1), self.last)

    @property
    def span(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)
