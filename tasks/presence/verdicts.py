"""The five values of the `presence` column."""

from enum import StrEnum

from ...schemas.records import Evidence, Verdict


class Presence(StrEnum):
    HAS_SITE = "has_site"
    WEAK_SITE = "weak_site"
    BROKEN = "broken"
    UNKNOWN = "unknown"
    NO_WEBSITE = "no_website"


def verdict(presence: Presence, reason: str, evidence: list[Evidence], *, conclusive: bool = True) -> Verdict:
    return Verdict(reason, {"presence": presence.value}, evidence, conclusive)
