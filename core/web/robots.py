"""What a site's robots.txt lets siteproof read (RFC 9309)."""

import re
from dataclasses import dataclass

from protego import Protego

from .outcomes import Fetch, Outcome

MAX_ROBOTS_BYTES = 512_000
_AGENT = "siteproof"
_LONGEST_CRAWL_DELAY_S = 10
# A group is ours if its product token is, with or without a version. Protego would also take "site" for it.
_AGENT_LINE = re.compile(r"^(\W{0,9}user[- ]?agent[ \t]*:[ \t]*)([a-z_-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Robots:
    rules: Protego | None = None
    # Set when the file could not be read, in which case no page is asked for and this stands as the site's answer.
    failure: Fetch | None = None

    def allows(self, url: str) -> bool:
        return self.rules is None or bool(self.rules.can_fetch(url, _AGENT))

    @property
    def crawl_delay_s(self) -> float:
        return min((self.rules and self.rules.crawl_delay(_AGENT)) or 0, _LONGEST_CRAWL_DELAY_S)

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps) if self.rules else []


def _as_us_or_another(line: re.Match[str]) -> str:
    return line[1] + (_AGENT if line[2].lower() == _AGENT else "another")


def read_robots(fetch: Fetch) -> Robots:
    if fetch.ok and fetch.page:
        return Robots(Protego.parse(_AGENT_LINE.sub(_as_us_or_another, fetch.page.source)))
    redirected = fetch.final_url != fetch.url or fetch.outcome is Outcome.REDIRECT_LOOP
    return Robots(failure=fetch) if fetch.incomplete or not (fetch.page or redirected) else Robots()
