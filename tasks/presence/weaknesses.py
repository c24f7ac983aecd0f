"""What a site that is up can lack, each as a fact with its quote. Nothing is said of what could not be read."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from ...core.extract.addresses import addresses_in
from ...core.extract.attribution import Speaker, Zone
from ...core.extract.email_addresses import email_addresses
from ...core.extract.page_discovery import Pages, Topic
from ...core.extract.page_text import page_text, printable
from ...core.extract.phone_numbers import phone_numbers
from ...core.extract.scanning import scanner
from ...core.extract.stack.versions import unsupported_software
from ...core.values.country import FRANCE
from ...core.values.urls import path_of
from ...core.web.outcomes import Outcome
from ...core.web.page import Page
from ...core.web.site import Site
from ...core.web.tls import TlsFacts, tls_facts
from ...schemas.call_reasons import CallReason
from ...schemas.records import Company, Evidence

WEAKNESS = "weakness"  # the kind of evidence: its value is a CallReason, and its note completes "Le site …"
# What a visitor meets makes a `weak_site`, in these words. The other weaknesses are only reasons to call.
_LACKS: dict[str | None, str] = {
    CallReason.NO_HTTPS: "sans HTTPS valide",
    CallReason.OLD_TLS: "chiffrement obsolète",
    CallReason.NO_MOBILE_LAYOUT: "sans affichage mobile",
    CallReason.NO_CONTACT_DETAILS: "sans coordonnées",
}

_EXPIRING_WITHIN = timedelta(days=14)
_OLD_COPYRIGHT_YEARS = 4
_HEAVY_BYTES = 2_500_000  # of markup alone; page builders reach 2 MB
_LAST_LINES = 600  # in characters: where a copyright line stands on a page with no footer
_DESKTOP_WIDTH = re.compile(r"(?<![\w-])width ?= ?(?:[7-9]\d\d|\d{4})")
_COPYRIGHT = re.compile(
    r"(?:©|copyright)(?:(?!depuis|since| en )[^\n\d]){0,50}((?:19|20)\d\d)(?: ?[-/] ?(?:20)?(\d\d)\b|( ?- ?\n))?"
)
_YEAR = re.compile(r"\b20\d\d\b")
_LEGAL_WORDS = scanner(r"(?i)(?:mention|info|notice)\w*[ _-]?legal|\blegal\b|impressum|\bcg[uv]\b|conditions generales")


async def weaknesses_of(site: Site, company: Company) -> tuple[list[str], bool, list[Evidence]]:
    """What makes the site a weak one, whether all of that could be checked, and every weakness as evidence."""
    pages = Pages(site, company, Topic.CONTACT, Topic.LEGAL, Topic.ABOUT)
    has_contact, home = await _has_contact_details(pages, company), pages.read[0]
    has_https, facts = _has_https(site, home), list[Evidence]()
    if has_https is False:
        secure = next((fetch for fetch in site.attempts if fetch.url.startswith("https:")), None)
        seen = f"{secure.url} : {secure.summary}" if secure else "adresse en http"
        facts.append(_fact(CallReason.NO_HTTPS, home, "n'a pas de HTTPS valide", seen))
    if has_contact is False:
        facts.append(_fact(CallReason.NO_CONTACT_DETAILS, home, "n'affiche pas de coordonnées", _none_on(pages)))
    today = datetime.fromtimestamp(home.fetched_at, UTC).date()
    facts += [*_of_tls(home, today), *_of_layout(home)]
    if not pages.establishment:  # a chain's software and notices are not the company's to mend
        facts += [*_of_software(home, today), *_of_copyright(home, today), *_of_weight(home)]
        facts += await _of_legal_notice(site, company)
    facts.sort(key=lambda fact: list(CallReason).index(CallReason(str(fact.value))))
    is_complete = has_https is not None and not (has_contact is None and pages.incomplete)
    return [_LACKS[fact.value] for fact in facts if fact.value in _LACKS], is_complete, facts


def _fact(reason: CallReason, page: Page, predicate: str, seen: str) -> Evidence:
    return Evidence(WEAKNESS, reason.value, page.url, page.status, printable(seen), True, predicate, page.fetched_at)


def _none_on(pages: Pages) -> str:
    return f"rien de tel sur les pages lues : {', '.join(path_of(page.url)[:60] for page in pages.read)}"


def _is_wholly_read(pages: Pages) -> bool:
    return not (pages.incomplete or any(page.truncated or page_text(page).from_scripts for page in pages.read))


def _has_https(site: Site, home: Page) -> bool | None:
    if home.url.startswith("https:"):
        return True
    # A closed port is the usual way to have no HTTPS. Silence or a server error may pass.
    secure = [fetch for fetch in site.attempts if fetch.url.startswith("https:")]
    is_unsure = any(fetch.incomplete and fetch.outcome is not Outcome.CONNECTION_FAILED for fetch in secure)
    return None if is_unsure else False


def _of_tls(home: Page, today: date) -> Iterator[Evidence]:
    tls = tls_facts(home) or TlsFacts()
    if tls.old_protocol:
        predicate = "utilise un chiffrement que les navigateurs refusent"
        yield _fact(CallReason.OLD_TLS, home, predicate, "connexion possible seulement en TLS ancien")
    if tls.expires_on and tls.issued_on and _is_overdue(tls.expires_on - today, tls.expires_on - tls.issued_on):
        day = f"{tls.expires_on:%d/%m/%Y}"
        predicate = f"a un certificat de sécurité qui expire le {day}"
        yield _fact(CallReason.CERTIFICATE_EXPIRING, home, predicate, f"certificat valable jusqu'au {day}")


def _is_overdue(left: timedelta, lifetime: timedelta) -> bool:
    """Automatic renewal comes with a third of the lifetime left, and some certificates last only six days."""
    return timedelta(0) <= left < min(_EXPIRING_WITHIN, lifetime / 6)


def _of_layout(home: Page) -> Iterator[Evidence]:
    viewports = [node.attrs.get("content") or "" for node in home.tree.css("meta[name=viewport i]")]
    if all(map(_DESKTOP_WIDTH.search, viewports)) and not (
        _has_version_for_phones(home) or page_text(home).from_scripts
    ):
        seen = f"viewport: {viewports[0][:100]}" if viewports else "aucune balise viewport"
        yield _fact(CallReason.NO_MOBILE_LAYOUT, home, "n'est pas adapté aux téléphones", seen)


def _has_version_for_phones(home: Page) -> bool:
    """Then the page that was read is not the one that a phone gets."""
    domain = home.host.removeprefix("www.")
    return (
        "user-agent" in home.headers.get("vary", "").lower()
        or home.tree.css_first("link[rel=alternate][media]") is not None
        or any(home.holds(f"//{label}.{domain}") for label in ("m", "mobile"))
    )


def _of_software(home: Page, today: date) -> Iterator[Evidence]:
    for name, found in {found.software: found for found in unsupported_software(home, today)}.items():
        # The table gives one date for all the oldest versions: that of the latest of them.
        unpatched = f"sans correctif de son éditeur depuis au moins {found.since:%m/%Y}"
        predicate = f"tourne sous {name} {found.version} ({unpatched})"
        yield _fact(CallReason.END_OF_LIFE, home, predicate, str(found.declared))


def _of_copyright(home: Page, today: date) -> Iterator[Evidence]:
    """The latest year at the foot of the page decides, unless a script writes this year over it."""
    text = page_text(home)
    start = max(0, len(text.text) - _LAST_LINES)
    lines = [line for line in _COPYRIGHT.finditer(text.folded, start) if text.zone_at(line.start()) is not Zone.LEGAL]
    if not lines or any(line[3] for line in lines) or text.from_scripts:
        return
    years = [*(line[1] for line in lines), *(f"20{line[2]}" for line in lines if line[2])]
    year = max(map(int, years + _YEAR.findall(text.folded, lines[0].start())))
    if today.year - year >= _OLD_COPYRIGHT_YEARS and "getFullYear" not in home.source:
        predicate = f"affiche encore un copyright de {year}"
        yield _fact(CallReason.OLD_COPYRIGHT, home, predicate, text.excerpt(*lines[-1].span()))


def _of_weight(home: Page) -> Iterator[Evidence]:
    if len(home.body) >= _HEAVY_BYTES:
        size = f"{'plus de ' * home.truncated}{len(home.body) / 1e6:.1f} Mo".replace(".", ",")
        predicate = f"a une page d'accueil très lourde ({size} de code)"
        yield _fact(CallReason.HEAVY_HOME_PAGE, home, predicate, f"{size} de HTML, images et scripts externes exclus")


async def _of_legal_notice(site: Site, company: Company) -> list[Evidence]:
    """French law asks for one. The mere words count as one, since it may be a PDF, a pop-up or on another domain."""
    if company.pays != FRANCE.code:
        return []
    pages = Pages(site, company, Topic.LEGAL)
    async for page in pages:
        text = page_text(page)
        if text.has_legal_text or _LEGAL_WORDS.search(text.folded_bytes) or _LEGAL_WORDS.search(page.utf8):
            return []
    if not _is_wholly_read(pages):
        return []
    return [_fact(CallReason.NO_LEGAL_NOTICE, pages.read[0], "n'affiche pas de mentions légales", _none_on(pages))]


async def _has_contact_details(pages: Pages, company: Company) -> bool | None:
    async for page in pages:
        if (
            any(found.speaker is Speaker.OWNER for found in email_addresses(page))
            or any(found.speaker is Speaker.OWNER for found in phone_numbers(page, company.pays))
            or any(found.speaker is Speaker.OWNER and found.street for found in addresses_in(page, company.pays))
        ):
            return True
    return False if _is_wholly_read(pages) else None
