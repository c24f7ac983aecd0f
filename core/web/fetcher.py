"""Pages from the live web: robots.txt, the cache, redirects and sites that ask us to wait."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ...schemas.settings import Settings
from ..values.urls import host_of, origin_of, web_url
from .cache import PageCache
from .limits import RateLimiter
from .memo import Memo
from .outcomes import OUR_FAULTS, Fetch, Outcome, UnansweredError, is_passing_status
from .page import Page
from .retry import Retry, retry_after_s
from .robots import MAX_ROBOTS_BYTES, Robots, read_robots
from .site_client import SiteClient

MAX_REDIRECTS = 8
_MOST_VISITS = 3  # of one URL in a chain: from the cache, to be given a cookie, and to show it
_REDIRECTS = (301, 302, 303, 307, 308)
_SHORT_RETRY_AFTER_S = 3  # a longer one leaves the site for the next run
_DEFAULT_BACK_OFF_S = 60


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        client: SiteClient,
        cache: PageCache,
        rate_limiter: RateLimiter,
        is_opposed: Callable[[str], bool],
    ) -> None:
        self._settings, self._client, self._cache = settings, client, cache
        self._rate_limiter, self._is_opposed = rate_limiter, is_opposed
        self._robots = Memo(self._read_robots, keep_s=_keep_s, size=2048)
        self._replies = Memo(self._reply, keep_s=lambda _: 0)
        self._backing_off: dict[str, Page] = {}

    async def fetch(self, url: str, *, obey_robots: bool = True) -> Fetch:
        """Never raises. Every hop of a redirect is guarded, and checked against its own robots.txt."""
        hop, visits = web_url(url), Counter[str]()
        while hop and visits[hop] < _MOST_VISITS and visits.total() <= MAX_REDIRECTS:
            visits[hop] += 1
            if self._is_opposed(host_of(hop)):
                return Fetch(url, hop, Outcome.OPPOSED)
            crawl_delay_s = 0.0
            if obey_robots:
                robots = await self.robots(hop)
                if robots.failure:
                    return replace(robots.failure, url=url, final_url=hop)
                if not robots.allows(hop):
                    return Fetch(url, hop, Outcome.BARRED_BY_ROBOTS)
                crawl_delay_s = robots.crawl_delay_s
            has_looped = len(visits) < visits.total()
            page = await self._replies.get((hop, crawl_delay_s, has_looped))
            if isinstance(page, Outcome):
                return Fetch(url, hop, page)
            if page.status not in _REDIRECTS or "location" not in page.headers or "challenge" in page.headers:
                return Fetch(url, hop, Outcome.ANSWERED, page)
            hop = web_url(page.headers["location"], hop)
        return Fetch(url, hop or url, Outcome.REDIRECT_LOOP if hop else Outcome.BAD_URL)

    async def robots(self, url: str) -> Robots:
        return await self._robots.get(origin_of(url))

    def has_answered(self, url: str) -> bool:
        """Whether its server is known to be there, from having been asked for robots.txt."""
        return (robots := self._robots.kept(origin_of(url))) is not None and not robots.failure

    async def _read_robots(self, origin: str) -> Robots:
        return read_robots(await self.fetch(f"{origin}/robots.txt", obey_robots=False))

    async def _reply(self, request: tuple[str, float, bool]) -> Page | Outcome:
        url, crawl_delay_s, past_the_cache = request
        if page := (None if past_the_cache else self._cache.get(url)) or self._refusal_in_force(url):
            return page
        max_bytes = MAX_ROBOTS_BYTES if url.endswith("/robots.txt") else self._settings.max_page_bytes
        try:
            if crawl_delay_s:
                await self._rate_limiter.turn(host_of(url), 1 / crawl_delay_s)
            page = await self._client.get(url, max_bytes)
            asked_s = retry_after_s(page.headers.get("retry-after")) if page.status in (429, 503) else None
            if asked_s is not None and await Retry(_SHORT_RETRY_AFTER_S + 0.5).wait(asked_s):
                page = await self._client.get(url, max_bytes)
        except UnansweredError as error:
            return error.outcome
        if page.status == 429:
            self._backing_off[page.host.removeprefix("www.")] = replace(page, body=page.body[:20_000], derived={})
        elif not is_passing_status(page.status) and "challenge" not in page.headers:
            self._cache.put(page)
        return page

    def _refusal_in_force(self, url: str) -> Page | None:
        """A site that said "too many requests" is left alone for as long as it asked."""
        if not self._backing_off or not (refusal := self._backing_off.get(site := host_of(url).removeprefix("www."))):
            return None
        page = Page(url, refusal.body, refusal.status, refusal.headers)
        wait_s = retry_after_s(refusal.headers.get("retry-after")) or _DEFAULT_BACK_OFF_S
        if page.fetched_at < refusal.fetched_at + wait_s:
            return page
        del self._backing_off[site]
        return None


def _keep_s(robots: Robots) -> float:
    return 3600 if not robots.failure else 0 if robots.failure.outcome in OUR_FAULTS else 30
