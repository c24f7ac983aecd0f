"""Erasing from the audits, the logs and Prefect's history. No result rests on them."""

from collections import defaultdict
from pathlib import Path

from ...disk import sqlite
from ..mentions import mentions
from .findings import scrub_column
from .plan import Plan


def erase_from_audits(plan: Plan, home: Path) -> int:
    """Returns how many dumps and briefs went."""
    by_site = defaultdict(list)
    for path in filter(Path.is_file, (home / "audits").rglob("*")):
        stem = path.name.removesuffix(".manifest.json").removesuffix(".md").removesuffix(".json")
        by_site[stem.rpartition(".")[0]].append(path)  # without the revision or the language
    deleted = [
        path
        for site, paths in by_site.items()
        if site in plan.hosts or any(_is_due(plan, path) for path in paths)
        for path in paths
    ]
    for path in deleted:
        path.unlink()
    return len(deleted)


def erase_from_logs(plan: Plan, home: Path) -> None:
    """Emptied rather than deleted, since `serve` may have them open."""
    for pattern in ("runs/*/*.log", "logs/*.log", "prefect/*.log"):
        for path in home.glob(pattern):
            if _is_due(plan, path):
                path.write_bytes(b"")


def _is_due(plan: Plan, path: Path) -> bool:
    if (is_expired := path.stat().st_mtime < plan.before) or not plan.pattern:
        return is_expired
    text = f"{path.name} {path.read_text(errors='replace')}"
    return plan.matches(text) and mentions(plan.strict or plan.opposition, text.replace("\\n", " "))


def erase_from_prefect(plan: Plan, home: Path) -> None:
    """Run names, parameters, logs and artifacts can quote a site or a brief."""
    if plan.pattern and sqlite.exists_unless_damaged(path := home / "prefect" / "prefect.db"):
        with sqlite.opened(path) as sql:
            columns = sql.execute("""
                SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
                WHERE t.type = 'table' AND (c.type IN ('JSON', 'TEXT') OR c.type LIKE 'VARCHAR%')""").fetchall()
            for table, column in columns:
                scrub_column(plan, sql, table, column)
        sqlite.compact(path)
