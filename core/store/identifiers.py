"""Telling what a user typed: an e-mail address, a phone number, a domain or a SIREN."""

import re
import unicodedata
from typing import NamedTuple

from ..values.opposition import NATIONAL_DIGITS, Kind

_EMAIL = re.compile(r"[^@\s/:;,<>]{1,64}@([^@\s/:;,<>]{3,253})")
_NUMBER = re.compile(r"(?:tel:|siren|siret|fr)?(\+?)([0-9]{9,17})")
_IN_PAIRS = re.compile(r"[0-9](?:\D[0-9]{2}){4}")
_SEPARATORS = re.compile(r"\(0\)|[\s.()/\-‐‑–]")
_DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.){1,10}[a-z][a-z0-9-]{1,62}")


class Identifier(NamedTuple):
    kind: Kind
    value: str


def identifier_in(text: str) -> Identifier | None:
    """A SIRET or a VAT number stands for its SIREN, and a URL for its domain."""
    text = unicodedata.normalize("NFKC", text).strip().lower().removeprefix("mailto:").strip("<>")
    if number := _NUMBER.fullmatch(compact := _SEPARATORS.sub("", text)):
        plus, digits = number.groups()
        if compact.startswith("fr"):
            return Identifier("siren", digits[2:]) if len(digits) == 11 else None
        is_bare = compact == digits and len(digits) == NATIONAL_DIGITS
        if is_bare and (_IN_PAIRS.fullmatch(text) or (not _is_siren(digits) and may_be_phone(digits))):
            return Identifier("phone", f"0{digits}")  # a spreadsheet took its zero
        if len(digits) in (9, 14) and not plus and not compact.startswith(("tel:", "00330", "0044")):
            return Identifier("siren", digits[:9])
        return Identifier("phone", digits) if len(digits) <= 15 else None
    if email := _EMAIL.fullmatch(text):
        from ..values.emails import normal_email

        return Identifier("email", normal_email(text) or text) if _domain_in(email[1]) else None
    domain = _domain_in(text) if "." in text and " " not in text else None
    return Identifier("domain", domain) if domain else None


def may_be_phone(nine_digits: str) -> bool:
    from ..values.phones import e164

    return not nine_digits.startswith("8") and e164(f"0{nine_digits}") is not None  # 08 is nobody's own line


def _is_siren(nine_digits: str) -> bool:
    from ..values.sirens import normal_siren

    return normal_siren(nine_digits) is not None


def _domain_in(text: str) -> str | None:
    from ..values.urls import host_of, site_url  # slow to load, and names and numbers do without

    url = site_url(text)
    host = host_of(url).removeprefix("www.") if url else ""
    return host if _DOMAIN.fullmatch(host) else None
