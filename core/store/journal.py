"""The journal: every finding and manifest, durable the moment it is made. DuckDB is loaded from it."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from ...schemas.columns import verification_columns
from ...schemas.errors import InputError, SiteproofError
from ...schemas.manifest import Manifest
from ...schemas.records import Evidence
from ...schemas.stages import STAGES
from ..disk.sqlite import AMONG, as_json, connect, is_damage
from .run_files import RunFiles

# Append only: step N brings a journal of version N - 1 to version N.
MIGRATIONS = (
    (
        "CREATE TABLE runs (number INTEGER PRIMARY KEY AUTOINCREMENT, run_id TEXT, manifest TEXT)",
        "CREATE INDEX runs_by_id ON runs (run_id)",
        """CREATE TABLE findings (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL, run INTEGER NOT NULL, company_id TEXT NOT NULL,
            decided_at REAL NOT NULL, conclusive INTEGER NOT NULL, cells TEXT NOT NULL, evidence TEXT NOT NULL
        )""",
        "CREATE INDEX findings_by_key ON findings (key)",
    ),
    (
        "CREATE TABLE identities (key INTEGER, company_id TEXT, PRIMARY KEY (key, company_id)) WITHOUT ROWID",
        "CREATE TABLE traits (company_id TEXT PRIMARY KEY, traits TEXT NOT NULL, same_as TEXT) WITHOUT ROWID",
        "CREATE TABLE unidentified_runs AS SELECT number FROM runs",
        """CREATE TABLE corrections (
            id INTEGER PRIMARY KEY AUTOINCREMENT, company_id TEXT NOT NULL, listed_as TEXT, company TEXT,
            field TEXT NOT NULL, value TEXT NOT NULL, rejects INTEGER NOT NULL, made_at REAL NOT NULL
        )""",
    ),
    # Earlier versions erased less. While this has a row, the opposition list is still to be applied to their runs.
    ("CREATE TABLE erasure_owed AS SELECT number FROM runs LIMIT 1",),
)

EvidenceByStage = dict[str, list[Evidence]]
decode_evidence = msgspec.json.Decoder(EvidenceByStage).decode


class Finding(msgspec.Struct, array_like=True, gc=False):
    """The verdicts of one group of stages on one company."""

    key: int  # a hash of everything that the verdicts depend on
    company_id: str
    conclusive: bool  # for at least one stage
    # A JSON object: the values found and the `<stage>_match` reasons; then, as words, the stages that are
    # `inconclusive`, those worth a `retry`, and each `stage:column` that is `withdrawn`.
    cells: str
    evidence: str  # a JSON object: a list of Evidence for each stage
    completes: int | None = None  # the finding that already holds the group's other stages
    decided_at: float | None = None  # if earlier than now
    # For the site index, and not journalled: the entries made on the way, or the busy address that put a domain off.
    sites: list[bytes] = []
    put_off: str | None = None


class Journal:
    """Safe to share between threads."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._turn = threading.Lock()
        with _explained(home):
            self._connection = connect(home / "journal.sqlite")
        self._migrate()
        if self._may_lack_runs():
            from .recovery import recover  # slow to load, and needed only after a loss

            recover(self)

    def _may_lack_runs(self) -> bool:
        """If this file is new, or older than the rest of the home folder."""
        if last := self.last_run_number():
            return RunFiles(self.home, last + 1).folder.exists() and last == self.last_run_number()
        return (self.home / "results.duckdb").exists() or (self.home / "runs").exists()

    def last_run_number(self) -> int:
        with self.transaction(write=False) as sql:
            return last_number(sql, "runs")

    def _migrate(self) -> None:
        [(version,)] = self.read("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError(f"{self.home} was written by a later siteproof. Upgrade, or use another SITEPROOF_HOME.")
        if version < len(MIGRATIONS):
            with self.transaction() as sql:
                (version,) = sql.execute("PRAGMA user_version").fetchone()  # another process may have been first
                for statement in (statement for step in MIGRATIONS[version:] for statement in step):
                    sql.execute(statement)
                sql.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        with self._turn, _explained(self.home), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def read(self, query: str, *values: object) -> list[Any]:
        with self.transaction(write=False) as sql:
            return sql.execute(query, values).fetchall()

    def add_findings(self, run: int, findings: Sequence[Finding]) -> None:
        # Rows go in and out as one JSON value: row by row, each step has to win back the interpreter lock.
        with self.transaction() as sql:
            findings = [_completed(sql, finding) if finding.completes else finding for finding in findings]
            sql.execute(
                """INSERT INTO findings (run, decided_at, key, company_id, conclusive, cells, evidence)
                   SELECT ?, coalesce(json_extract(value, '$[6]'), ?), json_extract(value, '$[0]'),
                          json_extract(value, '$[1]'), json_extract(value, '$[2]'), json_extract(value, '$[3]'),
                          json_extract(value, '$[4]')
                   FROM json_each(?)""",
                (run, time.time(), as_json(findings)),
            )

    def known_cells(self, keys: Sequence[int], run: int, since: float) -> bytes:
        """The findings for these keys that are this run's own, or conclusive and made after `since`.

        As JSON Lines: their cells, with `key`, `finding` (the ID) and `run`.
        """
        [(lines,)] = self.read(
            f"""SELECT CAST(group_concat('{{"key":' || key || ',"finding":' || id || ',"run":' || run || ','
                                         || substr(cells, 2), char(10)) AS BLOB)
                FROM findings  -- by ID, so that the table is read in its own order
                WHERE id IN (SELECT id FROM findings WHERE key {AMONG})
                  AND (run = ? OR (conclusive AND decided_at >= ?))""",
            as_json(keys), run, since,
        )  # fmt: skip
        return bytes(lines or b"")

    def evidence_of(self, finding: int) -> EvidenceByStage:
        found = self.read("SELECT evidence FROM findings WHERE id = ?", finding)
        return decode_evidence(found[0][0]) if found else {}

    def next_run_number(self) -> int:
        with self.transaction() as sql:
            return int(sql.execute("INSERT INTO runs DEFAULT VALUES").lastrowid or 0)

    def save(self, manifest: Manifest) -> None:
        with self.transaction() as sql:
            row = (manifest.run_id, as_json(manifest), manifest.number)
            sql.execute("UPDATE runs SET run_id = ?, manifest = ? WHERE number = ?", row)

    def manifests(self, limit: int = -1) -> list[Manifest]:
        """Newest first."""
        return self._manifests("TRUE ORDER BY number DESC LIMIT ?", limit)

    def manifest(self, run_id: str) -> Manifest:
        """By its ID, or the start of it. Of a resumed job, the latest attempt that got as far as keeping its list."""
        found = self._manifests("run_id >= ? AND run_id < ? ORDER BY number DESC", run_id, f"{run_id}~")
        if not run_id or len({manifest.run_id for manifest in found}) != 1:
            problem = "Several runs start with" if found else "No run has the ID"
            raise InputError(f"{problem} {run_id!r}. `siteproof runs` lists them.")
        return next((one for one in found if RunFiles(self.home, one.number).input.exists()), found[0])

    def attempts(self, run_id: str) -> list[Manifest]:
        """Newest first. A job that was resumed has several."""
        return self._manifests("run_id = ? ORDER BY number DESC", run_id)

    def _manifests(self, condition: str, *values: object) -> list[Manifest]:
        rows = self.read(f"SELECT manifest FROM runs WHERE manifest NOT NULL AND {condition}", *values)
        return [self._with_true_status(msgspec.json.decode(text, type=Manifest)) for (text,) in rows]

    def _with_true_status(self, manifest: Manifest) -> Manifest:
        if manifest.status != "running" or RunFiles(self.home, manifest.number).is_held():
            return manifest
        # Read again: the run may have ended well since it was read.
        [(text,)] = self.read("SELECT manifest FROM runs WHERE number = ?", manifest.number)
        manifest = msgspec.json.decode(text, type=Manifest)
        if manifest.status == "running":
            manifest.status = "interrupted"
        return manifest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._connection.close()


def last_number(sql: sqlite3.Connection, table: str) -> int:
    """The highest ever given out, though that row may have been deleted."""
    return int(sql.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()[0])


def _completed(sql: sqlite3.Connection, finding: Finding) -> Finding:
    """With the stages of the earlier finding that it does not answer itself. It expires when those do."""
    earlier = sql.execute("SELECT cells, evidence, decided_at FROM findings WHERE id = ?", (finding.completes,))
    if (row := earlier.fetchone()) is None:
        return finding
    old_cells, old_evidence, cells, evidence = map(msgspec.json.decode, (*row[:2], finding.cells, finding.evidence))
    for spec in [spec for spec in STAGES.values() if spec.match in old_cells and spec.match not in cells]:
        names = (*spec.columns, spec.match, *verification_columns((spec.name,)))
        cells |= {name: old_cells[name] for name in names if name in old_cells}
        evidence |= {spec.name: old_evidence[spec.name]} if spec.name in old_evidence else {}
        for flag in ("inconclusive", "retry", "withdrawn"):
            if words := [word for word in old_cells.get(flag, "").split() if word.partition(":")[0] == spec.name]:
                cells[flag] = " ".join([*cells.get(flag, "").split(), *words])
    return Finding(finding.key, finding.company_id, True, as_json(cells), as_json(evidence), decided_at=row[2])


def damaged_journal(home: Path) -> SiteproofError:
    return SiteproofError(
        f"{home / 'journal.sqlite'} is damaged. Restore a backup with `siteproof restore --replace`, or move this file "
        "aside: the runs are then recovered from results.duckdb and runs/."
    )


@contextmanager
def _explained(home: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise damaged_journal(home) from error
        raise SiteproofError(f"Cannot use the journal in {home}: {error}.") from error
