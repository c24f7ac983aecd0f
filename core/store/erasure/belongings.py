"""The sites and contacts on record for the companies that are forgotten, whoever said that they were theirs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl

from ....schemas.manifest import Manifest
from ....schemas.settings import Settings
from ....schemas.stages import STAGES
from ...disk.sqlite import AMONG, as_json
from ...proof import reasons
from ...proof.set_aside import addresses_of, is_set_aside, sharing
from ...sources import CATALOGUE
from ...sources.contacts import Contacts, contacts_copy
from ...values.emails import mail_domain
from ...values.hosts import is_webmail, listing_kind, site_key
from ...values.opposition import Kind
from ...values.phones import e164
from ...values.urls import has_known_suffix, host_of, path_of, site_url
from ..corrections import corrections_for_stored_rows
from ..identities import Traits
from ..journal import Journal
from .plan import Plan
from .selection import SITE_STAGES, all_batches, goes_whole, is_unidentified, matching_rows

_Cells = dict[str, Any]
_READING = STAGES["emails"].finding
_REFUSALS = (*reasons.NOT_THE_COMPANYS, reasons.REJECTED)


@dataclass
class _Record:
    """What rows, corrections and data sets say."""

    values: set[str] = field(default_factory=set)  # URLs in normal form, e-mail addresses, and phones as E.164
    read_at: dict[str, str] = field(default_factory=dict)  # for a contact, the key of the site that gave it
    confirmed: set[str] = field(default_factory=set)  # the keys of the sites that a person said were its own
    refused: set[str] = field(default_factory=set)  # those of the sites found to be someone else's
    rejected: set[str] = field(default_factory=set)  # the keys of what a person rejected

    def add(self, values: Iterable[str | None]) -> None:
        self.values.update(filter(None, map(_normal, filter(None, values))))

    def add_cells(self, cells: _Cells) -> None:
        sites = [cells.get(name) for name in ("site_web", "site_web_new", "email_source")]
        contacts = [cells.get(name) for name in ("email", "email_new", "telephone", "telephone_new")]
        self.add((*sites, *contacts, *(cells.get("emails") or "").split(";")))
        self.rejected.update((cells.get("rejected") or "").split())
        if sites[0] and any((cells.get(spec.match) or "").endswith(_REFUSALS) for spec in SITE_STAGES):
            self.refused.add(site_key(sites[0]))
        if cells.get("former_site"):
            self.refused.add(site_key(cells["former_site"]))

    def kept(self) -> set[str]:
        """With the site at a mailbox's domain, unless more is known of its place there."""
        values = {value for value in self.values if self.rejected.isdisjoint((_key(value), self.read_at.get(value)))}
        domains = {site_url(mail_domain(value)) for value in values if _kind(value) == "email"}
        known = set(map(_key, values))
        values |= {url for url in domains if url and site_key(url) not in known}
        strangers = self.rejected | self.refused.difference(self.confirmed, self.read_at.values())
        return {value for value in values if _key(value) not in strangers}


def set_belongings_aside(plan: Plan, settings: Settings, journal: Journal, manifests: list[Manifest]) -> set[str]:
    """Once the plan has its companies. Returns the list's entries for what was set aside."""
    found = _on_record(plan, journal, manifests)
    found.add(_in_open_data(plan, settings))
    values, entries = found.kept(), set[str]()
    opposition = plan.opposition
    for url in (value for value in values if _kind(value) == "site" and _may_be_its_own(value)):
        if not opposition.bars_host(host_of(url)):
            entries |= opposition.set_aside("site", *addresses_of(url))
            plan.add_site(url)
            plan.look_for("domain", host_of(url).removeprefix("www."))
    contacts = {value for value in values if _kind(value) != "site"}
    for contact in contacts:
        plan.look_for(_kind(contact), contact)
    shared = _note_other_companies(plan, journal, manifests, contacts)
    for contact in contacts - shared:
        entries |= opposition.set_aside(_kind(contact), contact)
    return entries


def _on_record(plan: Plan, journal: Journal, manifests: list[Manifest]) -> _Record:
    corrections, record, listed = corrections_for_stored_rows(journal), _Record(), set[str]()
    # A person said that the row is not that company's.
    disputed = {
        one.company_id for one in corrections
        if one.field == "siren" and one.rejects == plan.opposition.bars("siren", one.value)
    }  # fmt: skip
    for batch in all_batches(journal, manifests):
        for row in batch.cells.filter(goes_whole(plan, batch)).iter_rows(named=True):
            listed.add(row["company_id"])
            if row["company_id"] not in disputed:
                record.add_cells(row)
                _add_pages_read(record, journal, row.get(_READING))
    unlisted = _add_deleted_runs(record, plan, journal, listed | disputed)
    for one in corrections:
        if one.field != "siren" and one.company_id in (listed | unlisted) - disputed:
            if one.rejects:
                record.rejected.add(_key(_normal(one.value) or ""))
            else:
                record.add([one.value])
                record.confirmed.add(site_key(one.value))
    return record


def _add_pages_read(record: _Record, journal: Journal, finding: int | None) -> None:
    """The row's own address may only redirect to them."""
    evidence = journal.evidence_of(finding) if finding else {}
    for fact in (fact for stage in ("emails", "phones") for fact in evidence.get(stage, ())):
        if fact.accepted and fact.value and fact.url and fact.status and fact.kind in ("email", "telephone"):
            record.add((fact.value, fact.url))
            record.read_at[fact.value] = site_key(fact.url)


def _add_deleted_runs(record: _Record, plan: Plan, journal: Journal, listed: set[str]) -> set[str]:
    """The journal remembers companies that no run holds any more. Returns their IDs."""
    companies: defaultdict[str, _Cells] = defaultdict(dict)
    for company, text in journal.read("SELECT company_id, traits FROM traits"):
        traits = msgspec.json.decode(text, type=Traits)
        if company not in listed and traits.siren and plan.opposition.bars("siren", traits.siren):
            companies[company]["site_web"] = traits.site
    query = f"SELECT id, company_id, cells FROM findings WHERE company_id {AMONG} ORDER BY id"
    for finding, company, cells in journal.read(query, as_json(list(companies))):
        companies[company] |= msgspec.json.decode(cells)
        record.add_cells(companies[company])
        _add_pages_read(record, journal, finding)
    record.add(cells["site_web"] for cells in companies.values())
    return set(companies)


def _in_open_data(plan: Plan, settings: Settings) -> Iterator[str]:
    """Under its SIREN, whether or not a run has joined it."""
    sirens = sorted(value for kind, value in plan.opposition.recognised if kind == "siren")
    for name in (name for name, about in CATALOGUE.items() if about.gives_contacts):
        if copy := contacts_copy(settings, name):
            contacts = Contacts(copy)
            for _, entry in contacts.find(sirens):
                values = (*(url for _, url in entry.sites), *entry.emails, *entry.phones)
                yield from (value for value in values if _key(value) not in contacts.shared)


def _note_other_companies(plan: Plan, journal: Journal, manifests: list[Manifest], contacts: set[str]) -> set[str]:
    """Those with a SIREN keep the sites that they have. Returns the `contacts` that one of them has too."""
    shared, strict = set(), plan.opposition.strict
    for batch in all_batches(journal, manifests):
        is_another = ~(goes_whole(plan, batch) | is_unidentified(batch.who))
        rows = batch.cells.with_columns(batch.who["siren"]).filter(is_another)
        plan.identified.update(rows["company_id"])
        may_share = matching_rows(plan, rows.select(pl.col("^(site_web|email|emails|telephone)$")))
        for row in rows.filter(pl.col("siren").is_not_null(), may_share).iter_rows(named=True):
            (record := _Record()).add_cells(row)
            shared |= (values := record.kept()) & contacts
            sites = (value for value in values if _kind(value) == "site" and is_set_aside(strict, value))
            plan.opposition.add("sharer", *(sharing(row["siren"], url) for url in sites))
    return shared


def _kind(value: str) -> Kind:
    return "site" if "://" in value else "email" if "@" in value else "phone"


def _normal(value: str) -> str | None:
    if "@" in value and "/" not in value:
        return value.lower()
    return site_url(value) if any(map(str.isalpha, value)) else e164(value)


def _key(value: str) -> str:
    return site_key(value) if _kind(value) == "site" else value


def _may_be_its_own(url: str) -> bool:
    """Not a directory or a webmail, nor the front of a host on which anyone can have a site."""
    host = host_of(url).removeprefix("www.")
    is_a_platform = site_key(f"https://tenant.{host}/") != site_key(f"https://{host}/") and path_of(url) == "/"
    is_a_listing = listing_kind(host) or (is_webmail(host) and site_key(url) == host)
    return has_known_suffix(host) and not (is_a_platform or is_a_listing)
