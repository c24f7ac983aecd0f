"""An e-mail address in its normal form: lower case, with an accented domain in Punycode."""

import re

from .urls import has_known_suffix, host_of, web_url

_WORD = r"[a-z0-9_+-]{1,64}(?:'[a-z0-9_+-]{1,64})?"
_ADDRESS = re.compile(rf"{_WORD}(?:\.{_WORD}){{0,8}}@(?:[a-z0-9][a-z0-9-]{{0,62}}\.){{1,6}}[a-z]{{2,24}}")
_ACCENTED_DOMAIN = re.compile(r"[\w.-]{4,253}")
_FILE_TYPES = ("zip", "mov", "md", "py", "sh", "map")  # also top-level domains


def normal_email(text: str) -> str | None:
    """None for anything but one whole address."""
    name, _, domain = text.strip().lower().removeprefix("mailto:").replace("’", "'").rpartition("@")
    if not domain.isascii() and _ACCENTED_DOMAIN.fullmatch(domain) and (url := web_url(f"https://{domain}")):
        domain = host_of(url)
    address = f"{name}@{domain}"
    is_whole = len(address) <= 254 and _ADDRESS.fullmatch(address) and domain.rpartition(".")[2] not in _FILE_TYPES
    return address if is_whole and has_known_suffix(domain) else None


def mail_domain(address: str) -> str:
    return address.rpartition("@")[2]
