"""What a search provider declares, and how it fails."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from ...schemas.errors import ServiceError
from ..values.country import country_of
from ..web.exits import Exit
from ..web.gateway import Web


class Query(NamedTuple):
    text: str
    country: str = "FR"

    @property
    def language(self) -> str:
        return country_of(self.country).language


ALWAYS_FOUND = Query("mairie de Paris")


class RefusedError(ServiceError):
    """The provider said no, and would say it again: a block, a bad key or spent credit."""


class BusyError(ServiceError):
    """It answered with a status that may pass."""


@dataclass(frozen=True, kw_only=True)
class Provider:
    # The result URLs, best first. Raises ServiceError rather than return an empty list that it cannot vouch for.
    ask: Callable[[Query, Web, Exit | None], Awaitable[list[str]]]
    per_second: float
    needs: str | None = None  # the setting without which it cannot work
    # Its limits belong to the key, so no other exit is tried; and its terms do not clearly allow keeping results.
    keyed: bool = False
    hides_blocks: bool = False  # a blocked exit gets an empty reply, so at a rotating gateway one is not enough
