"""What an address alone tells: its type, and whether anyone reads it."""

import re
import tomllib
from enum import StrEnum
from pathlib import Path

from ...core.extract.stack.not_builders import is_theme_shop
from ...core.values.hosts import is_webmail

_WORDS = {
    name: frozenset(text.split())
    for name, text in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
_WORD = re.compile(r"[a-z]+")
_TO_REMOVE = re.compile(r"(?:no|anti|pasde|stop)[._-]?spam|remove[._-]?(?:this|me)|(?:a|to)[._-]?(?:enlever|supprimer)")
_TELEMETRY_KEY = re.compile(r"[0-9a-f-]{24,}")


class MailboxType(StrEnum):
    """In order of preference."""

    GENERIC = "generic"
    WEBMAIL = "webmail"
    NOMINATIVE = "nominative"


def mailbox_type(address: str, brand: str) -> MailboxType:
    """`brand` is the site's name, run together: a box named after the business is not a person's."""
    name, _, domain = address.partition("@")
    if is_webmail(domain):
        return MailboxType.WEBMAIL
    parts = _WORD.findall(name)
    is_role = not _WORDS["generic"].isdisjoint(parts) or is_special(address)
    return MailboxType.GENERIC if is_role or "".join(parts) == brand else MailboxType.NOMINATIVE


def is_special(address: str) -> bool:
    """For data protection, jobs, the press and the like."""
    return not _WORDS["special"].isdisjoint(_WORD.findall(address.partition("@")[0]))


def flaw(address: str, *, on_site_domain: bool) -> str | None:
    """Why this is nobody's mailbox, for evidence."""
    name, _, domain = address.partition("@")
    letters = "".join(_WORD.findall(name))
    if _TELEMETRY_KEY.fullmatch(name):
        return "identifiant technique"
    if _TO_REMOVE.search(address):
        return "adresse à corriger à la main"
    if letters in _WORDS["unread"] or "noreply" in letters:
        return "boîte sans réponse"
    is_placeholder = (
        letters in _WORDS["placeholder_names"]
        or (not on_site_domain and domain.partition(".")[0].replace("-", "") in _WORDS["placeholder_domains"])
        or (not on_site_domain and is_theme_shop(domain))
        or (re.sub(r"[._-]", "", name) in _WORDS["placeholder_people"] and is_webmail(domain))
    )
    return "adresse d'exemple" if is_placeholder else None
