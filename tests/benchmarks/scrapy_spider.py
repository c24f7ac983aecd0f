"""The peer: a Scrapy spider with broad-crawl settings that reads the same pages for the same e-mails."""

import csv
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer

from tests.benchmarks.shops_server import address_of


class InstantResolver(CachingThreadedResolver):
    """Scrapy cannot be pointed at a resolver on another port, so it gets its addresses for free."""

    def getHostByName(self, name, timeout=()):  # noqa: N802
        return defer.succeed(address_of(name))


class Contacts(scrapy.Spider):
    name = "contacts"

    async def start(self):
        with Path(sys.argv[1]).open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                yield scrapy.Request(row["site_web"])

    def parse(self, response, unread=None):
        if link := response.css('a[href^="mailto:"]::attr(href)').get():
            print(link.removeprefix("mailto:"))
            return
        if unread is None:
            unread = response.css('a[href*="contact"]::attr(href), a[href*="mentions"]::attr(href)').getall()
        if unread:
            yield response.follow(unread[0], cb_kwargs={"unread": unread[1:]}, priority=1)


TUNED = {
    "CONCURRENT_REQUESTS": 256,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "RETRY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "TWISTED_DNS_RESOLVER": InstantResolver,
}

if __name__ == "__main__":
    crawler = CrawlerProcess(TUNED)
    crawler.crawl(Contacts)
    crawler.start()
