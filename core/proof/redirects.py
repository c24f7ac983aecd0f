"""Telling a site that moved (a rebrand, .fr to .com) from a domain that now leads to someone else."""

from ...schemas.records import Company
from ..extract.attribution import Speaker, Zone, passages
from ..extract.email_addresses import email_addresses
from ..extract.identifiers import sirens
from ..extract.page_discovery import Pages, Topic
from ..extract.scope import inner_path, is_named, names_of
from ..values.hosts import site_key, site_label
from ..values.text import words
from ..web.page import Page
from ..web.site import Site

_SHORTEST_NAME = 4  # in letters; shorter ones turn up by chance


async def has_left(site: Site, company: Company) -> bool:
    """Whether the home page is on another domain, where nothing shows that the company still speaks."""
    asked, home = site.attempts[-1].url, site.home
    if home is None or home.url == asked or site_key(home.url) == site_key(asked):
        return False
    old, new = (words(site_label(url)) for url in (asked, home.url))
    names = [name for name in (old, *names_of(company)) if len("".join(name)) >= _SHORTEST_NAME]
    if "".join(old) == "".join(new) or any("".join(name) in "".join(new) for name in names):
        return False
    # A page about the company on a group's or a broker's site bears its name too, but is not a home page.
    if not inner_path(home.url) and site_key(asked) not in home.title.lower() and is_named(home.title, names):
        return False
    async for page in Pages(site, company, Topic.LEGAL, Topic.CONTACT):
        if _is_signed(page, company, site_key(asked), names):
            return False
    return True


def _is_signed(page: Page, company: Company, old_domain: str, names: list[list[str]]) -> bool:
    siren = company.siren or (company.siret or "")[:9]
    small_print = (
        p.text for p in passages(page) if p.speaker is Speaker.OWNER and (p.zone is Zone.LEGAL or "©" in p.text)
    )
    return (
        any(found.value == siren and found.speaker is Speaker.OWNER for found in sirens(page))
        or any(found.value.endswith(f"@{old_domain}") for found in email_addresses(page))
        or any(is_named(text, names) for text in small_print)
    )
