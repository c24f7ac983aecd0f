"""Erasing from the site index."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...disk.sqlite import compact
from ...index.entries import Entry
from ...index.storage import FOR_GOOD, SiteIndex, open_index
from .. import database
from ..indexed_sites import entries_giving, text_of, without_opposed
from ..mentions import mentions
from .plan import Plan


@contextmanager
def erasing_from(index: SiteIndex) -> Iterator[None]:
    """Afterwards no byte of what was removed is left in its file, nor in the database once that is next loaded."""
    database.mark_for_rebuilding(index.path.parent)
    yield
    index.merge_terms()
    compact(index.path)


def note_indexed_sites(plan: Plan, home: Path) -> None:
    """Those that give an opposed SIREN as their own."""
    with open_index(home) as index:
        for entry in entries_giving(index, partial(plan.opposition.bars, "siren")) if index else ():
            plan.add_opposed_site(entry.url)


def erase_from_index(plan: Plan, home: Path) -> None:
    """A forgotten site is never read again. An expired one may be, and so may one that could be a stranger's."""
    with open_index(home) as index:
        if index is None:
            return
        expired: list[int] = []
        forgotten: list[Entry] = []
        amended: list[Entry] = []
        for _, key, entry in index.rows():
            if entry is None:
                continue
            if not plan.pattern:
                expired += [key] * (entry.read_at < plan.before or entry.domain in plan.hosts)
            elif entry.domain in plan.hosts:
                forgotten.append(entry)
            elif plan.matches(f"{text_of(entry)} | {entry.builder}"):
                if (kept := without_opposed(plan.opposition, entry)) is None:
                    forgotten.append(entry)
                elif kept != entry:
                    amended.append(kept)
        if expired or plan.pattern:  # even with no match: an entry that was replaced may be in the files' free space
            with erasing_from(index):
                index.delete(expired)
                for entry in forgotten:
                    is_proved = plan.bars_site(entry.url) or mentions(plan.opposition, text_of(entry))
                    index.withhold([entry.domain], until=FOR_GOOD if is_proved else None)
                index.add(amended, in_passing=True)
