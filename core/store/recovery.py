"""Putting back in the journal the runs that it lacks, from results.duckdb and the runs' folders.

The journal may have been lost, or never copied with them. Afterwards every command works as usual, and nothing that
rebuilds the database can lose what only the database held. Recovered findings keep their evidence and are not reused.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
from duckdb import DuckDBPyConnection

from ...schemas.columns import INPUT_COLUMNS, output_columns, verification_columns
from ...schemas.manifest import Manifest
from ...schemas.stages import READERS, STAGES
from ..cells.frames import write_parquet
from ..disk.sqlite import as_json
from ..lists import CompanyList, save_list
from . import database
from .journal import Journal, last_number
from .layout import check_version, quoted
from .run_files import RunFiles

_BATCH_ROWS = 20_000
_MANIFESTS = """
    SELECT run_number, to_json(a) FROM (
        SELECT * REPLACE (epoch(started_at) AS started_at, epoch(finished_at) AS finished_at)
        FROM store.attempts WHERE run_number > ?) a"""
_FINDINGS = """
    WITH owners AS (
        SELECT finding, min(company_id) AS company_id
        FROM (SELECT unnest([*COLUMNS('^finding_')]) AS finding, company_id FROM store.list_rows) GROUP BY finding),
    facts AS (
        SELECT finding, to_json(map(list(stage ORDER BY stage), list(facts ORDER BY stage))) AS evidence
        FROM (SELECT finding, stage, list({kind: kind, value: value, url: url, status: http_status,
                                           matched_text: matched_text, accepted: accepted, note: note,
                                           observed_at: epoch(observed_at)} ORDER BY ordinal) AS facts
              FROM store.facts GROUP BY ALL) GROUP BY finding)
    SELECT finding, run_number, coalesce(company_id, ''), epoch(decided_at), cells, inconclusive,
        coalesce(evidence, '{}')
    FROM store.findings LEFT JOIN owners USING (finding) LEFT JOIN facts USING (finding) WHERE finding > ?"""
_CORRECTIONS = "SELECT company_id, company, field, value, rejects, epoch(corrected_at) FROM store.corrections"


def recover(journal: Journal) -> None:
    """Only numbers that the journal never gave out are taken, so a run that was deleted stays deleted."""
    home = journal.home
    with journal.transaction() as sql:
        last_run, manifests = last_number(sql, "runs"), {}
        if database.database_path(home).exists():
            with database.attached(home) as results:
                manifests = _from_database(results, sql, home, last_run) if check_version(results) else {}
        for number in (number for number in _folder_numbers(home) if number > last_run):
            files = RunFiles(home, number)
            if manifest := manifests.get(number) or _from_folder(files, number):
                manifests[number] = manifest
                _fit_to_folder(manifest, files, sql)
            _reserve(sql, "runs", number)
        for manifest in manifests.values():
            if manifest.status == "running":
                manifest.status = "interrupted"
                database.mark_for_rebuilding(home)
            row = (manifest.number, manifest.run_id, as_json(manifest))
            sql.execute("INSERT INTO runs VALUES (?, ?, ?)", row)


def _folder_numbers(home: Path) -> list[int]:
    return [int(folder.name) for folder in home.glob("runs/*") if folder.name.isdecimal()]


def _reserve(sql: sqlite3.Connection, table: str, number: int) -> None:
    """New rows get higher numbers, so that nothing on record points to one of them."""
    if number > last_number(sql, table):
        sql.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        sql.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, number))


def _from_database(
    results: DuckDBPyConnection, sql: sqlite3.Connection, home: Path, last_run: int
) -> dict[int, Manifest]:
    results.execute("SET TimeZone = 'UTC'")
    found = results.execute(_MANIFESTS, [last_run]).fetchall()
    manifests = {number: _manifest(number, msgspec.json.decode(text)) for number, text in found}
    if not manifests:
        return {}
    results.execute(_FINDINGS, [last_number(sql, "findings")])
    for some in iter(lambda: results.fetchmany(10_000), []):
        sql.executemany("INSERT INTO findings VALUES (?, 0, ?, ?, ?, 0, ?, ?)", map(_finding, some))
    _reserve(sql, "findings", results.execute("SELECT last_finding FROM store.state").fetchall()[0][0])
    if not last_run and check_version(results) > 1:
        insert = "INSERT INTO corrections (company_id, company, field, value, rejects, made_at) VALUES (?,?,?,?,?,?)"
        sql.executemany(insert, results.execute(_CORRECTIONS).fetchall())
    for manifest in manifests.values():
        _complete_folder(results, manifest, RunFiles(home, manifest.number))
    return manifests


def _manifest(number: int, attempt: dict[str, Any]) -> Manifest:
    reasons: dict[str, dict[str, int]] = {}
    for count in attempt["reasons"] or ():
        reasons.setdefault(count["stage"], {})[count["reason"]] = count["row_count"]
    groups = [STAGES[stage].group for stage in attempt["stages"]] or [READERS]  # an audit has no stages
    rows_done = dict.fromkeys(groups, attempt["rows_finished"])
    own = {"number": number, "rows": attempt["row_count"], "reasons": reasons, "rows_done": rows_done}
    return msgspec.convert({name: value for name, value in (attempt | own).items() if value is not None}, Manifest)


def _finding(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """The database knows which cells a finding wrote. Their values are in the rows."""
    *head, names, inconclusive, evidence = row
    cells = dict.fromkeys(names.split()) | ({"inconclusive": inconclusive.strip()} if inconclusive else {})
    return (*head, as_json(cells), evidence)


def _complete_folder(results: DuckDBPyConnection, manifest: Manifest, files: RunFiles) -> None:
    """With the batches and the list that it lacks. A waiting batch means nothing without the journal that it had."""
    size = _batch_size(files) or _BATCH_ROWS
    missing = [number for number in range(-(-manifest.rows // size)) if not files.batch(number).exists()]
    of_run = f"FROM store.list_rows WHERE run_number = {manifest.number}"
    if (files.input.exists() and not missing) or not results.execute(f"{of_run} LIMIT 1").fetchall():
        return
    files.folder.mkdir(parents=True, exist_ok=True)
    copy = files.folder / "rows.draft"
    select = "SELECT (list_row - 1)::UINTEGER AS row, * EXCLUDE (run_number, list_row)"
    results.execute(f"COPY ({select} {of_run}) TO {quoted(copy)} (FORMAT parquet)")
    stored = pl.read_parquet(copy.read_bytes())
    copy.unlink()
    rows = pl.int_range(manifest.rows, dtype=pl.UInt32, eager=True).to_frame("row")
    rows = rows.join(stored, "row", "left", maintain_order="left")
    for number in missing:
        if (batch := rows.slice(number * size, size))["company_id"].count():
            write_parquet(batch, files.batch(number))
    if not files.input.exists():
        save_list(_list_of(rows), files.input_draft)
        files.input_draft.rename(files.input)


def _list_of(rows: pl.DataFrame) -> CompanyList:
    """The user's other columns were never in the database, so the list is what names and places each company."""
    if_nameless = pl.when(pl.col("nom").is_null()).then(pl.col("siret", "site_web")).name.keep()
    table = rows.select("nom", "code_postal", "ville", if_nameless)
    empty = (pl.lit(None, pl.String).alias(name) for name in INPUT_COLUMNS if name not in table)
    companies = table.with_columns(empty).with_columns(rows["pays"].fill_null("FR"))
    lines = (rows["row"].cast(pl.Int64) + 2).alias("line")
    return CompanyList(table, companies, {name: name for name in table.columns}, lines)


def _from_folder(files: RunFiles, number: int) -> Manifest | None:
    if not (details := files.input / "list.json").exists():
        return None
    rows = pl.scan_parquet(files.input / "companies.parquet", glob=False).select(pl.len()).collect().item()
    written = next((set(batch.columns) for _, batch in _batches(files)), set())
    stages = tuple(name for name, spec in STAGES.items() if spec.match in written and not _lacks_finding(name, written))
    started_at = details.stat().st_mtime
    return Manifest(
        number=number, kind="enrich", name=f"recovered run {number}", status="interrupted", started_at=started_at,
        rows=rows, stages=stages or ("sirene",),
    )  # fmt: skip


def _lacks_finding(stage: str, columns: set[str]) -> bool:
    """Every batch has the register's reason, whether that stage ran or not."""
    return STAGES[stage].identifies and STAGES[stage].finding not in columns


def _batches(files: RunFiles) -> Iterator[tuple[int, pl.DataFrame]]:
    """Finished or waiting, with their numbers."""
    for path in sorted(files.folder.glob("*-*.parquet")):
        with suppress(pl.exceptions.PolarsError):  # whoever reads the run names the file
            yield int(path.stem.rpartition("-")[2]), pl.read_parquet(path.read_bytes())


def _batch_size(files: RunFiles) -> int | None:
    return next((batch["row"][0] // number if number else batch.height for number, batch in _batches(files)), None)


def _fit_to_folder(manifest: Manifest, files: RunFiles, sql: sqlite3.Connection) -> None:
    """What only the batches tell: their size, their format, and the findings that they point to."""
    manifest.batch_rows = _batch_size(files) or _BATCH_ROWS
    for _, batch in _batches(files):
        if "finding_site_finder" in batch or "listed_id" in batch:
            manifest.verify |= any(batch[name].count() for name in batch.columns if name.endswith("_check"))
            checks = verification_columns(manifest.stages) if manifest.verify else ()
            manifest.columns = (*output_columns(manifest.stages), *checks)
        _reserve(sql, "findings", batch.select(pl.max_horizontal(pl.col("^finding_.*$").max())).item() or 0)
