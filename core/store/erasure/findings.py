"""Erasing from the journal."""

import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from itertools import filterfalse

import msgspec

from ....schemas.records import Evidence
from ....schemas.stages import READERS
from ...disk.sqlite import AMONG, as_json, compact
from ...proof.set_aside import is_set_aside
from ..identities import Traits
from ..journal import EvidenceByStage, Journal, decode_evidence
from ..mentions import cut_mentions, mentions, scrubbed, scrubbed_json
from ..redaction import bars_cell, redacted_cells, redacted_evidence
from .cut_quotes import held_values, with_trimmed_quotes
from .plan import Plan, bare_host
from .selection import SITE_STAGES

_Finding = tuple[str, dict[str, str | None], EvidenceByStage]  # its company, cells and evidence
Candidates = dict[int, _Finding]  # by ID
_CONTACT_READERS = [spec for spec in SITE_STAGES if spec.collects_contacts and spec.group == READERS]


def opposed_findings(plan: Plan, journal: Journal) -> Candidates:
    """Those that may mention the value."""
    return _findings_where(
        journal,
        lambda cells, evidence: plan.matches(cells) or plan.matches(evidence) or _quotes_a_piece(plan, evidence),
    )


def findings_at_opposed_sites(plan: Plan, journal: Journal) -> Candidates:
    sites = plan.opposed_sites
    return _findings_where(journal, lambda _, evidence: any(site in evidence for site in sites)) if sites else {}


def _findings_where(journal: Journal, test: Callable[[str, str], bool]) -> Candidates:
    with journal.transaction(write=False) as sql:
        return {
            id_: (company, msgspec.json.decode(cells), decode_evidence(evidence))
            for id_, company, cells, evidence in sql.execute("SELECT id, company_id, cells, evidence FROM findings")
            if test(cells, evidence)
        }


def _quotes_a_piece(plan: Plan, evidence: str) -> bool:
    quotes = (fact.matched_text for facts in decode_evidence(evidence).values() for fact in facts)
    return any(any(cut_mentions(plan.opposition, quote)) for quote in quotes if quote)


def companies_decided_before(journal: Journal, moment: float) -> set[str]:
    return {id_ for (id_,) in journal.read("SELECT DISTINCT company_id FROM findings WHERE decided_at < ?", moment)}


def note_opposed_findings(plan: Plan, candidates: Candidates) -> None:
    """Adds those that name an opposed SIREN, and the sites that gave it as theirs."""
    for id_, (company, cells, evidence) in candidates.items():
        if any(bars_cell(plan.opposition, name, cells.get(name)) for name in ("siren", "siren_site")):
            plan.findings.add(id_)
            plan.named.add(company)
        for fact in (fact for spec in SITE_STAGES for fact in evidence.get(spec.name, ())):
            # A proof quotes the publisher's own number, also where that made the site lose as a candidate.
            if (fact.accepted or fact.kind == "proof") and fact.value and plan.opposition.bars("siren", fact.value):
                plan.add_opposed_site(fact.url)
                if fact.accepted:
                    plan.findings.add(id_)
        if plan.opposition.bars_host(bare_host(cells.get("site_web")) or "") and "site_finder_match" in cells:
            plan.findings.add(id_)


def note_barred_readings(plan: Plan, candidates: Candidates) -> None:
    for id_, (company, cells, evidence) in candidates.items():
        if is_set_aside(plan.list_for(company), cells.get("site_web")):
            plan.findings.add(id_)
        facts = (fact for spec in _CONTACT_READERS for fact in evidence.get(spec.name, ()) if fact.accepted)
        if any(fact.value in cells.values() and _was_read_at_barred_site(plan, company, fact) for fact in facts):
            plan.barred_readings.add(id_)
            plan.findings.add(id_)


def _was_read_at_barred_site(plan: Plan, company: str, fact: Evidence) -> bool:
    """A fact with no status only links there, as a builder's credit does."""
    return fact.status is not None and plan.bars_site(fact.url, company)


def erase_from_journal(plan: Plan, journal: Journal, candidates: Candidates, companies: set[str]) -> int:
    """`companies` are the IDs of which nothing is to be left. Returns how many findings went or were rewritten."""
    with journal.transaction() as sql:
        companies = companies | _erase_from_traits(plan, sql)
        changed = sql.execute(
            f"DELETE FROM findings WHERE company_id {AMONG} OR id {AMONG} OR decided_at < ?",
            (as_json(companies), as_json(plan.findings), plan.before),
        ).rowcount
        for id_, (_, kept_cells, kept_evidence) in _redacted(plan, candidates):
            _, cells, evidence = candidates[id_]
            if (kept_cells, kept_evidence) != (cells, evidence):
                left = {name: value for name, value in kept_cells.items() if value or not cells.get(name, True)}
                row = (as_json(left), as_json(kept_evidence), id_)
                changed += sql.execute("UPDATE findings SET cells = ?, evidence = ? WHERE id = ?", row).rowcount
        _erase_companies(plan, sql, companies)
        scrub_column(plan, sql, "runs", "manifest")
    compact(journal.home / "journal.sqlite")
    return changed


def _redacted(plan: Plan, candidates: Candidates) -> Iterator[tuple[int, _Finding]]:
    kept: Candidates = {}
    for id_, (company, cells, evidence) in candidates.items():
        opposition, is_barred = plan.list_for(company), partial(_was_read_at_barred_site, plan, company)
        left = {
            stage: redacted_evidence(opposition, [*filterfalse(is_barred, facts)]) for stage, facts in evidence.items()
        }
        kept[id_] = (company, redacted_cells(opposition, cells, left.get("emails", ())), left)
    held = held_values(kept.values()) if plan.trims_quotes else None
    for id_, (company, cells, left) in kept.items():
        yield id_, (company, cells, with_trimmed_quotes(plan.opposition, left, held[company]) if held else left)


def expire_unattributed_contacts(journal: Journal) -> None:
    """Those of companies whose SIREN is not known may be a forgotten one's, so their sites are read again."""
    with journal.transaction() as sql:
        sql.execute(f"""
            UPDATE findings SET conclusive = 0
            WHERE conclusive AND json_extract(cells, '$.siren_site') IS NULL
              AND EXISTS (SELECT 1 FROM json_each(cells) WHERE key {AMONG})
              AND company_id NOT IN (SELECT company_id FROM traits WHERE json_extract(traits, '$[0]') NOT NULL)""",
            (as_json([spec.match for spec in _CONTACT_READERS]),),
        )  # fmt: skip


def _erase_from_traits(plan: Plan, sql: sqlite3.Connection) -> set[str]:
    """Returns the IDs of the companies that go, which no run need still hold."""
    companies = set()
    for company, text in sql.execute("SELECT company_id, traits FROM traits").fetchall():
        traits = msgspec.json.decode(text, type=Traits)
        if traits.siret in plan.sirets or (plan.pattern and bars_cell(plan.opposition, "siren", traits.siren)):
            companies.add(company)
        elif plan.matches(text):
            kept = [None if mentions(plan.opposition, trait) else trait for trait in traits]
            sql.execute("UPDATE traits SET traits = ? WHERE company_id = ?", (as_json(kept), company))
    return companies


def _erase_companies(plan: Plan, sql: sqlite3.Connection, companies: set[str]) -> None:
    """Their identities and corrections, and any correction that holds an opposed value."""
    aliases = sql.execute(f"SELECT company_id FROM traits WHERE same_as {AMONG}", (as_json(companies),))
    ids = as_json(companies.union(alias for (alias,) in aliases))
    for table in ("identities", "traits"):
        sql.execute(f"DELETE FROM {table} WHERE company_id {AMONG}", (ids,))
    corrections = sql.execute("SELECT id, company_id, field, value, rejects FROM corrections").fetchall()
    opposed = as_json([id_ for id_, *correction in corrections if _is_barred(plan, *correction)])
    sql.execute(f"DELETE FROM corrections WHERE coalesce(listed_as, company_id) {AMONG} OR id {AMONG}", (ids, opposed))
    scrub_column(plan, sql, "corrections", "company")


def _is_barred(plan: Plan, company: str, field: str, value: str, rejects: bool) -> bool:
    """An earlier word on a row that nothing tells from the forgotten company must not give it back its site."""
    opposition = plan.opposition if rejects else plan.list_for(company)
    return mentions(opposition, value) or (field == "site_web" and is_set_aside(opposition, value))


def scrub_column(plan: Plan, sql: sqlite3.Connection, table: str, column: str) -> None:
    texts = sql.execute(f"""SELECT rowid, "{column}" FROM "{table}" WHERE typeof("{column}") = 'text'""")
    for rowid, text in [row for row in texts if plan.matches(row[1])]:
        if text.startswith(("{", "[", '"')) and sql.execute("SELECT json_valid(?)", (text,)).fetchone()[0]:
            data = msgspec.json.decode(text)
            new = text if (kept := scrubbed_json(plan.opposition, data)) == data else as_json(kept)
        else:
            new = scrubbed(plan.opposition, text)
        if new != text:
            sql.execute(f'UPDATE OR REPLACE "{table}" SET "{column}" = ? WHERE rowid = ?', (new, rowid))
