"""Copying what is new from the journal and the run folders into DuckDB. Each step commits with its own bookmark."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import msgspec
from duckdb import DuckDBPyConnection

from ...schemas import reasons
from ...schemas.columns import TRACKED_COLUMNS, origin_column
from ...schemas.errors import SiteproofError
from ...schemas.manifest import Manifest
from ...schemas.records import Origin
from ...schemas.stages import REGISTER
from .corrections import corrections_for_stored_rows, corrections_in, corrections_version, was_ever_corrected
from .journal import Journal
from .layout import column_types
from .layout.fragments import ROW_COLUMNS, file_name, json_lines, quoted
from .loading_sites import has_new_sites, load_sites
from .run_files import RunFiles

_FINDINGS_AT_ONCE, _ROWS_AT_ONCE = 50_000, 200_000
_FINDING_TYPES = """{
    id: 'BIGINT', run: 'INTEGER', decided_at: 'DOUBLE', cells: 'MAP(VARCHAR, VARCHAR)',
    evidence: 'MAP(VARCHAR, STRUCT(kind VARCHAR, value VARCHAR, url VARCHAR, status INTEGER, matched_text VARCHAR,
                                   accepted BOOLEAN, note VARCHAR, observed_at DOUBLE)[])'
}"""
_FINDINGS_AS_JSON = """
    SELECT CAST(group_concat('{"id":' || id || ',"run":' || run || ',"decided_at":' || decided_at
        || ',"cells":' || cells || ',"evidence":' || evidence || '}' || char(10), '') AS BLOB)
    FROM findings WHERE id BETWEEN ? AND ?"""
_CORRECTION_TYPES = """{
    company_id: 'VARCHAR', company: 'VARCHAR', field: 'VARCHAR', value: 'VARCHAR', rejects: 'BOOLEAN', made_at: 'DOUBLE'
}"""


@dataclass(frozen=True)
class Pending:
    manifests: list[Manifest]
    findings: range
    corrections: bool
    sites: bool

    def __bool__(self) -> bool:
        return bool(self.manifests or self.findings or self.corrections or self.sites)


def pending(database: DuckDBPyConnection, journal: Journal) -> Pending:
    known = database.execute("SELECT run_number, status FROM store.attempts").fetchall()
    numbers = {number for (number,) in journal.read("SELECT number FROM runs WHERE run_id NOT NULL")}
    if not numbers.issuperset(number for number, _ in known):
        raise SiteproofError(f"results.duckdb has runs that the journal in {journal.home} lacks. Move it aside.")
    unsettled = numbers - {number for number, status in known if status != "running"}
    oldest = min(unsettled, default=0)
    latest = journal.manifests(sum(number >= oldest for number in numbers)) if unsettled else []
    manifests = [manifest for manifest in reversed(latest) if manifest.number in unsettled]
    [(loaded,)] = database.execute("SELECT corrections_version FROM store.state").fetchall()
    findings, has_corrections = _new_findings(database, journal), loaded != corrections_version(journal)
    return Pending(manifests, findings, has_corrections, has_new_sites(database, journal.home))


def _new_findings(database: DuckDBPyConnection, journal: Journal) -> range:
    [(loaded,)] = database.execute("SELECT last_finding FROM store.state").fetchall()
    [(last,)] = journal.read("SELECT coalesce(max(id), 0) FROM findings")
    return range(loaded + 1, last + 1)


def load(database: DuckDBPyConnection, journal: Journal, scratch: Path) -> None:
    manifests = pending(database, journal).manifests
    # Listed before the findings are read, so that no row lands without its own.
    batches = {manifest.number: _new_batches(database, journal, manifest, scratch) for manifest in manifests}
    findings = _new_findings(database, journal)
    for start in findings[::_FINDINGS_AT_ONCE]:
        _load_findings(database, journal, start, min(start + _FINDINGS_AT_ONCE, findings.stop) - 1, scratch)
    for manifest in manifests:
        files, step = list(batches[manifest.number].items()), max(_ROWS_AT_ONCE // (manifest.batch_rows or 1), 1)
        for start in range(0, len(files), step):
            _load_rows(database, manifest.number, dict(files[start : start + step]))
    if manifests:
        _load_manifests(database, manifests, scratch)
    _load_corrections(database, journal, scratch)
    load_sites(database, journal.home, scratch)


def _new_batches(database: DuckDBPyConnection, journal: Journal, manifest: Manifest, scratch: Path) -> dict[int, Path]:
    files = RunFiles(journal.home, manifest.number)
    if not files.input.exists():
        return {}
    loaded = database.execute(f"SELECT batch FROM store.batches WHERE run_number = {manifest.number}").fetchall()
    due = sorted(set(range(-(-manifest.rows // manifest.batch_rows))) - {number for (number,) in loaded})
    found = {number: files.batch(number) for number in due if files.batch(number).exists()}
    was_resumed = len(journal.attempts(manifest.run_id)) > 1
    cut_short = [
        number for number in due if number not in found and (was_resumed or files.waiting_batch(number).exists())
    ]
    if cut_short and manifest.status != "running":
        from .rows import RunRows  # Polars is slow to load, and needed only after a run was cut short

        rows = RunRows(journal, manifest)
        for number in cut_short:
            with suppress(SiteproofError):  # a damaged file, which `doctor` names, must not hold up every later load
                rows.batch(number).write_parquet(path := scratch / f"{manifest.number}-{number}.parquet")
                found[number] = path
    return {number: path for number, path in found.items() if _is_readable(database, path)}


def _is_readable(database: DuckDBPyConnection, path: Path) -> bool:
    try:
        database.execute(f"FROM parquet_file_metadata({file_name(path)})").fetchall()
    except duckdb.Error:
        return False
    return True


def _load_corrections(database: DuckDBPyConnection, journal: Journal, scratch: Path) -> None:
    """`store.list_rows` keeps what each run decided, so that a correction can be undone."""
    version, corrections = corrections_version(journal), corrections_in(journal)
    with _transaction(database):
        database.execute(f"""
            DELETE FROM store.corrections; DELETE FROM store.corrected_rows;
            UPDATE store.state SET corrections_version = {quoted(version)}""")
        if not was_ever_corrected(journal):
            return
        import polars as pl

        from ..cells.corrections import in_stored_rows

        (listed := scratch / "corrections.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(corrections))
        path, to_apply = scratch / "corrected.parquet", corrections_for_stored_rows(journal)
        ids = ", ".join(quoted(one.company_id) for one in to_apply)
        origins = ", ".join(map(origin_column, TRACKED_COLUMNS))
        database.execute(f"""
            INSERT INTO store.corrections SELECT company_id, company, field, value, rejects, {_moment("made_at")}
            FROM {json_lines(listed, _CORRECTION_TYPES)};
            COPY (FROM store.list_rows WHERE company_id IN (
                SELECT unnest([{ids}]::VARCHAR[]) UNION ALL SELECT company_id FROM store.list_rows
                WHERE rejected IS NOT NULL OR {quoted(Origin.CORRECTED.value)} IN ({origins})))
            TO {quoted(path)}""")
        rows = in_stored_rows(pl.read_parquet(path.read_bytes()), to_apply)
        # A row whose SIREN was taken back is still filed under that company, of which it says nothing.
        stays = pl.col(REGISTER.match).ne_missing(reasons.UNDONE)
        rows.with_columns(pl.when(stays).then(pl.col(list(ROW_COLUMNS))).name.keep()).write_parquet(path)
        database.execute(
            f"INSERT INTO store.corrected_rows FROM read_parquet({file_name(path)}, hive_partitioning = false)"
        )


def _load_findings(database: DuckDBPyConnection, journal: Journal, first: int, last: int, scratch: Path) -> None:
    path = scratch / "findings.jsonl"
    with path.open("wb") as file:
        for start in range(first, last + 1, 1000):
            [(lines,)] = journal.read(_FINDINGS_AS_JSON, start, min(start + 999, last))
            file.write(lines or b"")
    source = json_lines(path, _FINDING_TYPES)
    with _transaction(database):
        database.execute(f"""
            INSERT INTO store.findings
            SELECT id, run, {_moment("decided_at")}, ' ' || array_to_string(map_keys(cells), ' ') || ' ',
                ' ' || cells['inconclusive'] || ' '
            FROM {source};

            INSERT INTO store.facts
            SELECT id, stage, ordinal, f.kind, f.value, f.accepted, f.note, f.url, f.status, f.matched_text,
                {_moment("f.observed_at")}
            FROM (SELECT id, stage, unnest(facts) AS f, unnest(range(1, len(facts) + 1)) AS ordinal
                  FROM (SELECT id, unnest(map_keys(evidence)) AS stage, unnest(map_values(evidence)) AS facts
                        FROM {source}));

            UPDATE store.state SET last_finding = {last}""")


def _load_rows(database: DuckDBPyConnection, run: int, batches: dict[int, Path]) -> None:
    files = ", ".join(map(file_name, batches.values()))
    source = f"read_parquet([{files}], hive_partitioning = false, union_by_name = true)"
    columns = [name for name in column_types(database, f"FROM {source}") if name in ROW_COLUMNS]
    if "finding_sites" in columns:  # in format 1, it is also the finding of site_finder
        own = "finding_site_finder" if "finding_site_finder" in columns else "NULL"
        columns = [*(name for name in columns if name != own), f"coalesce({own}, finding_sites) AS finding_site_finder"]
    with _transaction(database):
        database.execute(f"""
            INSERT INTO store.list_rows BY NAME
            SELECT {run} AS run_number, "row" + 1 AS list_row, company_id, {", ".join(columns)} FROM {source};
            INSERT INTO store.batches SELECT {run}, unnest({list(batches)})""")


def _load_manifests(database: DuckDBPyConnection, manifests: list[Manifest], scratch: Path) -> None:
    path = scratch / "runs.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines([_run_row(manifest) for manifest in manifests]))
    with _transaction(database):
        database.execute(f"""
            DELETE FROM store.attempts WHERE run_number IN {[manifest.number for manifest in manifests]};
            INSERT INTO store.attempts BY NAME FROM {json_lines(path, column_types(database, "store.attempts"))}""")


def _run_row(manifest: Manifest) -> dict[str, object]:
    counts = ((stage, reason, rows) for stage, counts in manifest.reasons.items() for reason, rows in counts.items())
    return msgspec.structs.asdict(manifest) | {
        "run_number": manifest.number,
        "row_count": manifest.rows,
        "rows_finished": manifest.rows_finished,
        "started_at": datetime.fromtimestamp(manifest.started_at, UTC),
        "finished_at": manifest.finished_at and datetime.fromtimestamp(manifest.finished_at, UTC),
        "reasons": [{"stage": stage, "reason": reason, "row_count": rows} for stage, reason, rows in counts],
    }


def _moment(seconds: str) -> str:
    return f"epoch_ms(({seconds} * 1000)::BIGINT)"


@contextmanager
def _transaction(database: DuckDBPyConnection) -> Iterator[None]:
    """After an error the connection is closed, which rolls back."""
    database.begin()
    yield
    database.commit()
