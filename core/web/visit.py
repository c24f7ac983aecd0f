"""One row's trip to the web."""

from dataclasses import dataclass, field

from ...schemas.records import Company
from .gateway import Web
from .site import Site, open_site


@dataclass
class Visit:
    """Its stages share the sites opened, and so their pages."""

    company: Company
    web: Web
    _sites: dict[str, Site] = field(default_factory=dict)

    @property
    def opened(self) -> list[Site]:
        return list(self._sites.values())

    async def site(self, url: str) -> Site:
        if url not in self._sites:
            site = self._sites[url] = await open_site(self.web, url)
            if site.home:
                self._sites.setdefault(site.home.url, site)
        return self._sites[url]
