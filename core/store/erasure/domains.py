"""The domains that were proved to be a forgotten company's alone. Its site may show no SIREN to know it by later."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from ....schemas.manifest import Manifest
from ....schemas.stages import STAGES
from ...cells.frames import passing
from ...proof import reasons
from ...values.emails import mail_domain
from ...values.hosts import is_webmail, listing_kind, site_key
from ...values.urls import has_known_suffix, path_of, site_url
from ..corrections import corrections_in
from ..journal import Journal
from .plan import Plan, bare_host
from .selection import all_batches

_FINDER = STAGES["site_finder"]
_PROOFS = (reasons.BY_SIREN, reasons.BY_NAME_AND_ADDRESS, reasons.BY_NAME, reasons.MOVED)

_Row = dict[str, Any]


def own_domains(plan: Plan, journal: Journal, manifests: list[Manifest]) -> set[str]:
    owners = defaultdict(list)
    for row in _proved_rows(plan, journal, manifests):
        if host := _whole_host(row["site_web"]):
            owners[host].append(row)
    shared = {host for host, rows in owners.items() if any(_shows_another_siren(plan, journal, row) for row in rows)}
    for host, row in _rows_at(set(owners), journal, manifests):
        if _is_another_company(plan, row, {owner["code_postal"] for owner in owners[host]}):
            shared.add(host)
    return owners.keys() - shared


def _proved_rows(plan: Plan, journal: Journal, manifests: list[Manifest]) -> Iterator[_Row]:
    """Those of an opposed SIREN, unless a person has since corrected its site or its identity."""
    disputed = {
        one.company_id for one in corrections_in(journal)
        if one.field == "site_web" or (one.field == "siren" and one.rejects == plan.opposition.bars("siren", one.value))
    }  # fmt: skip
    # This cannot be undone, so it does not rest on the proofs of version 0.1, whose rules were looser.
    for batch in all_batches(journal, [run for run in manifests if run.rules_version > 1]):
        if _FINDER.match in batch.cells:
            is_opposed = passing(batch.who["siren"], lambda siren: plan.opposition.bars("siren", siren))
            is_proved = pl.col(_FINDER.match).is_in(_PROOFS) & pl.col(_FINDER.finding).is_not_null()
            yield from batch.cells.filter(is_opposed, is_proved, ~pl.col("company_id").is_in(disputed)).iter_rows(
                named=True
            )


def _whole_host(site: str | None) -> str | None:
    """None for a page or a folder of a host, and for a host on which anyone can have a site or a mailbox."""
    if not (url := site and site_url(site)) or path_of(url) != "/" or not (host := bare_host(url)):
        return None
    has_tenants = site_key(f"https://tenant.{host}/") != site_key(url)
    return None if has_tenants or is_webmail(host) or listing_kind(host) or not has_known_suffix(host) else host


def _shows_another_siren(plan: Plan, journal: Journal, row: _Row) -> bool:
    """As its publisher's: a chain's, or a sister company's."""
    facts = journal.evidence_of(row[_FINDER.finding]).get(_FINDER.name, ())
    values = (fact.value or "" for fact in facts if fact.kind == "proof" and fact.accepted)
    return any(len(value) == 9 and value.isdigit() and not plan.opposition.bars("siren", value) for value in values)


def _rows_at(hosts: set[str], journal: Journal, manifests: list[Manifest]) -> Iterator[tuple[str, _Row]]:
    """Those whose site or mailbox is at one of these hosts or under it, with that host."""
    for batch in all_batches(journal, manifests if hosts else []):
        may_be = pl.any_horizontal(pl.col("site_web", "email").str.contains_any(list(hosts)))
        for row in batch.cells.with_columns(batch.who["siren"]).filter(may_be).iter_rows(named=True):
            used = (f".{bare_host(row['site_web'])}", f".{mail_domain(row['email'] or '')}")
            yield from ((host, row) for host in hosts if any(name.endswith(f".{host}") for name in used))


def _is_another_company(plan: Plan, row: _Row, postcodes: set[str | None]) -> bool:
    """With no SIREN to tell, a row somewhere else is taken for another member of a chain."""
    if sirens := list(filter(None, (row["siren"], row.get("siren_site")))):
        return not all(plan.opposition.bars("siren", siren) for siren in sirens)
    return row["code_postal"] is not None and row["code_postal"] not in postcodes
