"""Telling a site that moved (a rebrand, .fr to .com) from a domain that now leads to someone else."""

from msgspec.structs import replace

from ...schemas.records import Company
from ..extract.email_addresses import email_addresses
from ..extract.page_discovery import Pages, Topic
from ..extract.scope import inner_path
from ..matching.trade_names import names_of
from ..values.hosts import site_key, site_label
from ..web.site import Site
from .agreement import gives_its_siren, namings
from .facts import facts
from .records import NameFact, Spot

_SHORTEST_NAME = 4  # in letters; shorter ones turn up by chance


def has_moved(site: Site) -> bool:
    """Whether its home page is on another domain than the one asked."""
    asked, home = site.attempts[0].url, site.home
    return home is not None and home.url != asked and site_key(home.url) != site_key(asked)


async def has_left(site: Site, company: Company) -> bool | None:
    """Whether it has moved to where nothing shows that the company still speaks. None if pages could not be read."""
    if not (site.home and has_moved(site)):
        return False
    asked, landing = site.attempts[0].url, site.home.url
    old, new = (site_label(url).replace("-", "") for url in (asked, landing))
    company = replace(company, other_names=f"{site_label(asked).replace('-', ' ')}|{company.other_names or ''}")
    letters = (old, *("".join(name.words) for name in names_of(company)))
    if old == new or any(name in new for name in letters if len(name) >= _SHORTEST_NAME):
        return False

    def is_signature(fact: NameFact) -> bool:
        """A page about the company on a group's or a broker's site bears its name too, but is not a home page."""
        is_title = fact.spot is Spot.HEADLINE and not inner_path(landing)
        return (is_title or fact.spot is Spot.SMALL_PRINT) and site_key(asked) not in fact.quote.lower()

    pages = Pages(site, company, Topic.LEGAL, Topic.CONTACT)
    async for page in pages:
        found = facts(pages.read, company.pays)
        if (
            any(is_signature(naming.fact) for naming in namings(company, found))
            or gives_its_siren(found, company)
            or any(address.value.endswith(f"@{site_key(asked)}") for address in email_addresses(page))
        ):
            return False
    return None if pages.incomplete or pages.needs_browser else True
