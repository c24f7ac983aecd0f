import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from siteproof.core.web import tls
from siteproof.core.web.outcomes import Fetch, Outcome
from siteproof.core.web.page import Page
from siteproof.core.web.site import Site
from siteproof.schemas.records import Company
from siteproof.tasks.presence.weaknesses import weaknesses_of

URL = "https://martin.fr/"
SOUND = "<meta name=viewport content='width=device-width'><p>Tél. 02 61 91 40 12</p><p>Mentions légales</p>"


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days=days):%b %d %H:%M:%S %Y} GMT"


@pytest.mark.parametrize(
    ("issued", "expires", "old", "found", "is_weak"),
    [
        (-85, 5, False, ["certificat_a_echeance"], False),
        (-60, 30, False, [], False),
        (-3, 3, False, [], False),
        (-30, 60, True, ["tls_ancien"], True),
    ],
)
def test_only_a_certificate_that_missed_its_renewal_is_about_to_expire(issued, expires, old, found, is_weak):
    headers = {tls.VALID_FROM: in_days(issued), tls.VALID_UNTIL: in_days(expires)}
    headers |= {tls.OLD_PROTOCOL: "1"} if old else {}
    home = Fetch(URL, URL, Outcome.ANSWERED, Page(URL, SOUND.encode(), headers=headers))
    lacks, _, facts = asyncio.run(weaknesses_of(Site(None, URL, [home]), Company(nom="Martin")))
    assert ([fact.value for fact in facts], bool(lacks)) == (found, is_weak)
