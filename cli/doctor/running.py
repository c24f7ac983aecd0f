"""One small call to each configured service and exit."""

import asyncio
from enum import StrEnum
from typing import NamedTuple

from ...core.disk.files import check_writable
from ...core.web.gateway import Web
from ...schemas.errors import InputError, SiteproofError
from ...schemas.settings import Settings
from .check import Check, DoubtError
from .data_sets import data_set_checks
from .network import network_checks
from .services import service_checks
from .store import store_checks


class Health(StrEnum):
    FINE = "ok"
    DOUBTFUL = "warn"
    FAILED = "FAIL"


class CheckResult(NamedTuple):
    subject: str
    health: Health
    detail: str


async def check_everything(settings: Settings) -> list[CheckResult]:
    try:
        settings.home.mkdir(parents=True, exist_ok=True)
        check_writable(settings.home / "results.duckdb")
    except (OSError, InputError) as error:
        return [CheckResult("home", Health.FAILED, f"{error} Set SITEPROOF_HOME to a folder that you can write to.")]
    results = [await _run(check) for check in store_checks(settings)]
    if settings.offline:
        return [
            *results,
            CheckResult("network", Health.DOUBTFUL, "nothing was tried, because SITEPROOF_OFFLINE is set"),
        ]
    async with Web(settings.model_copy(update={"outage_wait_s": 0})) as web:  # no check waits for the network
        # The exits first: a dead one is then resting, and no service is blamed for it.
        results += await asyncio.gather(*map(_run, network_checks(web)))
        results += await asyncio.gather(*map(_run, [*service_checks(web), *data_set_checks(web)]))
    return results


async def _run(check: Check) -> CheckResult:
    try:
        return CheckResult(check.subject, Health.FINE, await check.run())
    except DoubtError as doubt:
        return CheckResult(check.subject, Health.DOUBTFUL, str(doubt))
    except SiteproofError as error:
        health = Health.DOUBTFUL if check.optional else Health.FAILED
        return CheckResult(check.subject, health, f"{str(error).rstrip('.')}. {check.advice}")
