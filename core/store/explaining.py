"""Finding a company in the database, with its latest verdict for each stage and the evidence."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from duckdb import DuckDBPyConnection

from ...schemas import reasons
from ...schemas.columns import STAGE_COLUMNS, check_column, match_column
from ...schemas.errors import InputError
from ...schemas.records import Evidence, Verdict
from ...schemas.stages import STAGES
from ..values.text import words
from .identifiers import identifier_in
from .layout import quoted
from .layout.fragments import GROUPS, NAME

_NO_ANSWER = (reasons.NOT_PROCESSED, reasons.UNDONE)
_SEARCHED = {
    "siren": ("siren", "siren_site"),
    "domain": ("site_web", "email"),
    "email": ("email", "emails"),
    "phone": ("telephone",),
}


@dataclass
class Explanation:
    title: str  # the company's name and place
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    decided: dict[str, tuple[str, datetime]] = field(default_factory=dict)  # by stage: in which run, and when
    corrections: list[tuple[str, str, bool, datetime]] = field(default_factory=list)  # field, value, rejects, when


def matching_companies(database: DuckDBPyConnection, query: str, *, holders_only: bool = False) -> list[str]:
    """Their IDs, best first. A value that no company holds is looked for among the rejected candidates."""
    if identifier := identifier_in(query):
        pattern = quoted(_pattern(*identifier))
        holds = " OR ".join(f"regexp_matches({name}, {pattern})" for name in _SEARCHED[identifier.kind])
        cited = f"(SELECT finding FROM store.facts WHERE regexp_matches(coalesce(value, url), {pattern}))"
        found = _companies(database, holds)
        if not found and not holders_only:
            found = _companies(database, " OR ".join(f"finding_{group} IN {cited}" for group in GROUPS))
        if found or identifier.kind != "domain":  # "S.A.Martin" is a name
            return found
    if not (parts := words(query)):
        raise InputError("Give a name, a SIREN, a domain, an e-mail address or a phone number.")
    described = _folded("concat_ws(' ', nom, enseigne, nom_legal, code_postal, ville)")
    has_all = " AND ".join(f"regexp_matches({described}, '\\b{word}')" for word in parts[:20])
    whole_name = r"\W*".join(["", *parts, ""])
    is_exact = f"regexp_full_match({_folded(NAME)}, '{whole_name}')"
    return _companies(database, f"{has_all} AND {is_exact}") or _companies(database, has_all)


def _folded(text: str) -> str:
    return f"replace(strip_accents(lower({text})), 'œ', 'oe')"


def _pattern(kind: str, value: str) -> str:
    if kind == "phone":
        return r"\D*".join(value[-9:]) + "$"
    shapes = {"siren": "^{}", "domain": "(?i)(^|[/.@]){}([/:]|$)", "email": "(?i)(^|;){}(;|$)"}
    return shapes[kind].format(re.escape(value))


def _companies(database: DuckDBPyConnection, condition: str) -> list[str]:
    found = database.execute(f"""
        SELECT company_id FROM store.current_rows r WHERE ({condition}) AND {NAME} IS NOT NULL
        GROUP BY company_id ORDER BY max(run_number) DESC, min(list_row)""")
    return [company_id for (company_id,) in found.fetchall()]


def explanation_of(database: DuckDBPyConnection, company_id: str) -> Explanation:
    cursor = database.execute(f"""
        SELECT {NAME} AS company, * FROM store.current_rows r WHERE company_id = {quoted(company_id)}
        ORDER BY run_number DESC, list_row""")
    names = [name for name, *_ in cursor.description]
    rows = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
    explanation = Explanation(", ".join(filter(None, (rows[0][name] for name in ("company", "code_postal", "ville")))))
    explanation.corrections = database.execute(f"""
        SELECT field, value, rejects, corrected_at FROM corrections
        WHERE company_id = {quoted(company_id)} OR field = 'siren' AND value = {quoted(rows[0]["siren"])}
        ORDER BY corrected_at""").fetchall()
    latest = {}
    for stage in STAGE_COLUMNS:
        if ran := [row for row in rows if row[match_column(stage)]]:
            latest[stage] = next((row for row in ran if row[match_column(stage)] not in _NO_ANSWER), ran[0])
    ids = ", ".join(str(row[STAGES[stage].finding] or 0) for stage, row in latest.items()) or "0"
    findings, facts = _findings(database, ids), _facts(database, ids)
    for stage, row in latest.items():
        finding = row[STAGES[stage].finding]
        cells, inconclusive, run_id, decided_at = findings.get(finding, ([], [], "", None))
        is_decided = match_column(stage) in cells and row[match_column(stage)] not in reasons.BY_A_PERSON
        values = {name: row[name] for name in STAGE_COLUMNS[stage] if row[name] and (name in cells or not is_decided)}
        if (cell := STAGES[stage].checks) and row[check_column(cell)]:
            values[check_column(cell)] = row[check_column(cell)]
        explanation.verdicts[stage] = Verdict(
            row[match_column(stage)], values, facts[finding, stage] if is_decided else [], stage not in inconclusive
        )
        if is_decided and decided_at:
            explanation.decided[stage] = run_id, decided_at
    return explanation


def _findings(database: DuckDBPyConnection, ids: str) -> dict[int, tuple[list[str], list[str], str, datetime]]:
    found = database.execute(f"""
        SELECT finding, split(cells, ' '), split(coalesce(inconclusive, ''), ' '), coalesce(run_id, ''), decided_at
        FROM store.findings LEFT JOIN store.attempts USING (run_number) WHERE finding IN ({ids})""")
    return {row[0]: row[1:] for row in found.fetchall()}


def _facts(database: DuckDBPyConnection, ids: str) -> defaultdict[tuple[int, str], list[Evidence]]:
    facts = defaultdict(list)
    for finding, stage, *fact in database.execute(f"""
        SELECT finding, stage, kind, value, url, http_status, matched_text, accepted, note, epoch(observed_at)
        FROM store.facts WHERE finding IN ({ids}) ORDER BY ordinal""").fetchall():
        facts[finding, stage].append(Evidence(*fact))
    return facts
