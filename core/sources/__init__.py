"""Local copies of the register and of open data sets. Light to import: a set's own module is loaded only when used."""

from ...schemas.settings import Settings
from .catalogue import CATALOGUE
from .copies import Copy, current_copy
from .source import BadDataError, Built, Source

__all__ = ["CATALOGUE", "BadDataError", "Built", "Copy", "Source", "credits_for", "current_copy", "source_dates"]


def source_dates(settings: Settings) -> dict[str, str]:
    """The date of each set that is synced."""
    return {name: copy.date for name in CATALOGUE if (copy := current_copy(settings, name))}


def credits_for(dates: dict[str, str]) -> list[str]:
    """The attribution lines owed by an export that drew on these sets."""
    return [f"{about.credit}, {dates[name]} ({about.licence})" for name, about in CATALOGUE.items() if name in dates]
