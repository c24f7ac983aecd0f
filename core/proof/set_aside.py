"""The sites and contacts that a forgotten company had. They may be a stranger's, so a row can still claim them."""

from collections.abc import Iterator

from ...schemas.records import Company
from ..extract.identifiers import UNLABELLED
from ..extract.page_discovery import Pages, Topic
from ..extract.scope import inner_path
from ..values.hosts import site_key, site_root
from ..values.opposition import Opposition
from ..values.urls import host_of, path_of, site_url
from ..web.site import Site
from .agreement import gives_its_siren, gives_its_street, siren_of
from .facts import facts
from .records import SiteFacts

_TRACKING = ("utm_", "fbclid", "gclid")


def addresses_of(url: str) -> list[str]:
    """What to set aside for a URL in normal form. An inner page's host may have other tenants: only its front goes."""
    return [f"{_root(url)}/", _page(url) + _query(url)] if inner_path(url) else [_root(url)]


def is_set_aside(opposition: Opposition, url: str | None) -> bool:
    """`opposition` is a list that counts what is set aside."""
    if "site" not in opposition.kinds or not (url := url and site_url(url)):
        return False
    root = _root(url)
    parents = (root.split(".", depth)[-1] for depth in range(root.count(".") - site_key(url).count(".") + 1))
    front = [] if inner_path(url) else [f"{root}/"]
    return any(opposition.bars("site", address) for address in (*parents, *front)) or _is_its_page(opposition, url)


def _is_its_page(opposition: Opposition, url: str) -> bool:
    page = _page(url)
    ends = (end for end in range(len(_root(url)) + 1, len(page) + 1) if page[end : end + 1] in ("", "/"))
    return any(opposition.bars("site", page[:end] + query) for end in ends for query in ("", _query(url)))


def _root(url: str) -> str:
    return host_of(url).removeprefix("www.") + path_of(site_root(url)).rstrip("/")


def _page(url: str) -> str:
    return _root(url) + inner_path(url).rstrip("/")


def _query(url: str) -> str:
    """It may be all that tells one tenant from the next."""
    query = "&".join(part for part in url.partition("?")[2].split("&") if not part.startswith(_TRACKING))
    return query and f"?{query}"


def sharing(siren: str, url: str) -> str:
    """How the list says that another company on record had the site too."""
    return f"{siren} {site_key(url)}"


def has_a_publisher(site: SiteFacts | None) -> bool:
    return site is not None and any(number.form != UNLABELLED for number in site.sirens)


async def stays_aside(site: Site, company: Company) -> bool:
    """Unless it is shown to be another company's. For a site that gives no opposed SIREN as its own."""
    opposition, siren = site.web.opposition.strict, siren_of(company)
    if not (urls := [url for url in _ways_in(site) if is_set_aside(opposition, url)]):
        return False
    if company.is_corrected("site_web") or (siren and all(opposition.bars("sharer", sharing(siren, u)) for u in urls)):
        return False
    # A chain or a platform publishes its members' pages, which are theirs all the same.
    is_whole_site = not any(_is_its_page(opposition, url) for url in urls)
    pages = Pages(site, company, Topic.LEGAL, Topic.TERMS, Topic.CONTACT)
    async for _ in pages:
        found = facts(pages.read, company.pays)
        is_its_own = siren and (gives_its_siren(found, company) or gives_its_street(found, company))
        if is_its_own or (is_whole_site and has_a_publisher(found)):
            return False
    return True


def _ways_in(site: Site) -> Iterator[str]:
    return filter(None, (site_url(site.url), site.home.url if site.home else None))
