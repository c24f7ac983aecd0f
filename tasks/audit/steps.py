"""The three steps of an audit, as plain functions: gather the evidence, assess it, write the brief."""

import asyncio
import time
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from ...core.values.opposition import Opposition
from ...core.values.urls import host_of
from ...core.web.gateway import Web
from ...core.web.outcomes import Outcome
from ...core.web.saved import SavedPages
from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...schemas.records import Company
from ...schemas.settings import Settings
from .brief import Audit, compose
from .collecting import collect
from .dump import Crawl, Dump, file_stem, latest_dump, load_dump, save_dump, site_name
from .findings import findings_of
from .gate import publish
from .reviews import Review, reviews_of
from .target import audited_url
from .wording import Lang, wording


def _today(settings: Settings) -> date:
    return datetime.now(ZoneInfo(settings.timezone)).date()


def kept_brief_path(settings: Settings, url: str, lang: Lang) -> Path:
    """Where a brief goes when no file is named, as in a run started from Prefect's UI."""
    folder = settings.home / "audits" / "briefs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{file_stem(site_name(url))}.{lang}.md"


def gather(settings: Settings, company: Company, source: Path | None = None) -> Dump:
    """From `source` (a dump or a saved site's folder), else from the web, or from the latest dump when offline."""
    url = audited_url(company.site_web or "")
    name = site_name(url)
    if Opposition(settings.home).bars_host(host_of(url)):
        raise InputError(f"No brief on {name}: {Outcome.OPPOSED}.")
    if settings.offline and not (source := source or latest_dump(settings.home, name)):
        raise InputError(f"No evidence on {name} is kept. Audit it online once, or give --from a dump or a saved site.")
    if source and not source.is_dir():
        if (dump := load_dump(source)).crawl.site != name:
            raise InputError(f"{source} is the evidence on {dump.crawl.site!r}, not on {name}.")
        return dump

    async def crawl() -> Crawl:
        # A brief carries today's date, so it takes no page from an earlier run's cache.
        saved = SavedPages(source, url, settings.max_page_bytes) if source else None
        async with Web(settings, fresh_since=time.time(), pages=saved) as web:
            return await collect(web, url, company)

    return save_dump(settings.home, asyncio.run(crawl()), _today(settings))


def assess(settings: Settings, run_id: str, dump: Dump, lang: Lang, row: Mapping[str, str] | None = None) -> Audit:
    findings = findings_of(dump.crawl, row or {}, wording(lang))

    async def review() -> dict[str, Review]:
        async with Web(settings) as web:
            return await reviews_of(web, dump.crawl, findings, wording(lang))

    return Audit(run_id, _today(settings), lang, dump, findings, asyncio.run(review()))


def write(audit: Audit, path: Path, manifest: Manifest) -> str:
    """Returns the brief. Why a review was left out goes on the run's record."""
    manifest.notices += [
        f"{audit.dump.crawl.site}: the {name} review was left out: {review.problems[-1]}"
        for name, review in audit.reviews.items()
        if review.problems and not review.reply
    ]
    publish(text := compose(audit), audit, path)
    return text
