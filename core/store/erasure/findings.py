"""Erasing from the journal, and from Prefect's history."""

import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from ....schemas.errors import InputError
from ....schemas.records import Evidence
from ...disk import sqlite
from ..journal import Journal
from ..mentions import cut_mentions, scrubbed, scrubbed_json
from ..redaction import redacted_cells, redacted_evidence
from .plan import Plan

_Evidence = dict[str, list[Evidence]]
Candidate = tuple[int, str, dict[str, str | None], _Evidence]
_READ_FROM_A_SITE = "json_extract(cells, '$.sirene_match') IS NULL AND json_extract(cells, '$.opendata_match') IS NULL"
_AMONG = "company_id IN (SELECT value FROM json_each(?))"


def _json(data: object) -> str:
    return msgspec.json.encode(data).decode()


def matching_findings(plan: Plan, journal: Journal) -> list[Candidate]:
    """The ID, company, cells and evidence of each finding that may mention the value."""
    with journal.transaction(write=False) as sql:
        return [
            (id_, company, msgspec.json.decode(cells), msgspec.json.decode(evidence, type=_Evidence))
            for id_, company, cells, evidence in sql.execute("SELECT id, company_id, cells, evidence FROM findings")
            if plan.matches(cells) or plan.matches(evidence) or _quotes_a_piece(plan, evidence)
        ]


def _quotes_a_piece(plan: Plan, evidence: str) -> bool:
    quotes = (fact.matched_text for facts in msgspec.json.decode(evidence, type=_Evidence).values() for fact in facts)
    return any(any(cut_mentions(plan.opposition, quote)) for quote in quotes if quote)


def companies_decided_before(journal: Journal, moment: float) -> set[str]:
    with journal.transaction(write=False) as sql:
        return {id_ for (id_,) in sql.execute("SELECT company_id FROM findings WHERE decided_at < ?", (moment,))}


def erase_from_journal(plan: Plan, journal: Journal, candidates: list[Candidate]) -> int:
    """Returns how many findings were deleted or rewritten."""
    with journal.transaction() as sql:
        changed = sql.execute(
            f"DELETE FROM findings WHERE {_AMONG} OR ({_AMONG} AND {_READ_FROM_A_SITE})",
            (_json(plan.companies), _json(plan.companies_losing_site)),
        ).rowcount
        for id_, _, cells, evidence in candidates:
            kept_evidence = {stage: redacted_evidence(plan.opposition, facts) for stage, facts in evidence.items()}
            kept_cells = redacted_cells(plan.opposition, cells, kept_evidence.get("emails", ()))
            if (kept_cells, kept_evidence) != (cells, evidence):
                row = (_json({name: value for name, value in kept_cells.items() if value}), _json(kept_evidence), id_)
                changed += sql.execute("UPDATE findings SET cells = ?, evidence = ? WHERE id = ?", row).rowcount
        _scrub_column(plan, sql, "runs", "manifest")
    compact(journal.home / "journal.sqlite")
    return changed


def erase_from_prefect(plan: Plan, home: Path) -> None:
    """Run names, parameters, logs and artifacts can quote a site or a brief."""
    if plan.pattern and (path := home / "prefect" / "prefect.db").exists():
        if sqlite.is_damaged(path):
            sqlite.delete(path)
            return
        with closing(opened(path)) as sql:
            columns = sql.execute("""
                SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
                WHERE t.type = 'table' AND (c.type IN ('JSON', 'TEXT') OR c.type LIKE 'VARCHAR%')""").fetchall()
            for table, column in columns:
                _scrub_column(plan, sql, table, column)
        compact(path)


def _scrub_column(plan: Plan, sql: sqlite3.Connection, table: str, column: str) -> None:
    texts = sql.execute(f"""SELECT rowid, "{column}" FROM "{table}" WHERE typeof("{column}") = 'text'""")
    for rowid, text in [row for row in texts if plan.matches(row[1])]:
        if text.startswith(("{", "[", '"')) and sql.execute("SELECT json_valid(?)", (text,)).fetchone()[0]:
            data = msgspec.json.decode(text)
            new = text if (kept := scrubbed_json(plan.opposition, data)) == data else _json(kept)
        else:
            new = scrubbed(plan.opposition, text)
        if new != text:
            sql.execute(f'UPDATE OR REPLACE "{table}" SET "{column}" = ? WHERE rowid = ?', (new, rowid))


def opened(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=30, isolation_level=None)


def compact(path: Path) -> None:
    """Deleted text stays in free pages and in the write-ahead log until both are rewritten."""
    with closing(opened(path)) as sql:
        sql.execute("VACUUM")
        is_busy, *_ = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise InputError(f"Another program is reading {path}. Close it and run this command again.")
