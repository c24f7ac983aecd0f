"""One run of `siteproof index`."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.engine.deciding import Job
from ...core.engine.dispatcher import Dispatcher
from ...core.engine.record import Record, recorded_run
from ...core.index import index_path
from ...core.index.entries import Entry, domain_at
from ...core.sources import current_copy, source_dates
from ...core.sources.domains import SETS_OF_SITES
from ...core.store.indexed_sites import screen_index
from ...core.store.journal import Finding
from ...schemas.errors import InputError, NothingReachedError
from ...schemas.manifest import Manifest
from ...schemas.records import Company
from ...schemas.settings import Settings
from .domains import check_file, due_roots, root_of
from .frontier import Domain, Frontier

WITHHELD = "non conservé (opposition ou unité non diffusible)"
UNREACHED = "non lu (panne de notre côté)"
_TO_READ = "à lire"

# Domains out at once, of them at one shared address, and the longest pause between two rounds of handing out.
# A cluster is fed in large rounds, since each is a task on every worker.
_OUT_A_WORKER, _LOCAL_PACE = 600, (12, 0.5)
_OUT_ON_A_CLUSTER, _CLUSTER_PACE = 50_000, (150, 60.0)
_MOST_TRIES = 2
_MOST_UNREACHED_IN_A_ROW = 1000
_REQUESTS_A_DOMAIN = 4
_PACE_OVER_S = 300
_GROWTH_WORTH_TELLING = 0.05  # for a scheduled run, which would otherwise have every list decided again each night
_MERGE_FROM = 10_000  # domains read


class _Inbox(Dispatcher):
    """Findings go to the run, and not to the journal."""

    def __init__(self, settings: Settings, record: Record) -> None:
        super().__init__(settings, record)
        self.findings: deque[tuple[Finding, Entry | None]] = deque()

    def keep(self, findings: list[Finding]) -> None:
        kept = iter(self.index_writer.add(packed for finding in findings for packed in finding.sites))
        self.findings.extend((finding, next(kept) if finding.sites else None) for finding in findings)


class Indexing:
    def __init__(
        self, settings: Settings, record: Record, files: Sequence[Path], limit: int | None, *, is_scheduled: bool
    ) -> None:
        self.settings, self.record, self.manifest = settings, record, record.manifest
        self.dispatcher = _Inbox(settings.model_copy(update={"page_cache_mb": 0}), record)
        self._writer, self._files, self._limit = self.dispatcher.index_writer, files, limit
        self._least_growth = _GROWTH_WORTH_TELLING if is_scheduled else 0
        self._most_out = _OUT_ON_A_CLUSTER if settings.dask_address else _OUT_A_WORKER * settings.workers
        per_address, self._round_s = _CLUSTER_PACE if settings.dask_address else _LOCAL_PACE
        self._frontier = Frontier(per_address)
        self._tries: Counter[int] = Counter()
        self._unreached_in_a_row = 0
        self._progress: deque[tuple[float, int]] = deque()
        self.states: Counter[str] = Counter()
        self.is_listed = False

    @property
    def total(self) -> int:
        return self._frontier.total

    @property
    def done(self) -> int:
        return sum(list(self.states.values()))

    @property
    def seconds_left(self) -> float | None:
        """At the pace of the last minutes, and no less than the most crowded address needs at its rate."""
        if len(progress := list(self._progress)) < 2 or progress[0][1] == progress[-1][1]:
            return None
        (then, done_then), (now, done) = progress[0], progress[-1]
        at_one_address = self._frontier.longest_queue * _REQUESTS_A_DOMAIN / self.settings.address_rate
        return max((self.total - done) * (now - then) / (done - done_then), at_one_address)

    def list_domains(self) -> int:
        screen_index(self.settings)
        self._frontier.extend(self._until_stopped(due_roots(self.settings, self._writer, self._files)), self._limit)
        self.is_listed = True
        return self.total

    def _until_stopped(self, roots: Iterator[str]) -> Iterator[str]:
        for root in roots:
            self.dispatcher.check()
            yield root

    def read_domains(self) -> None:
        frontier, next_round, refill_at = self._frontier, 0.0, 0
        while frontier:
            self.dispatcher.check()
            if (now := time.monotonic()) >= next_round or len(frontier.out) <= refill_at:
                for domains, first in zip(
                    frontier.take(self._most_out - len(frontier.out)), (True, False), strict=True
                ):
                    if domains:
                        self.dispatcher.site_pool.submit(list(map(_job, domains)), first=first)
                next_round, refill_at = now + self._round_s, len(frontier.out) // 2
                self._note_pace(now)
            time.sleep(0.05)
            while self.dispatcher.findings:
                self._receive(*self.dispatcher.findings.popleft())
            if self._unreached_in_a_row >= _MOST_UNREACHED_IN_A_ROW:
                break
        self._finish(is_cut_short=bool(frontier))

    def _note_pace(self, now: float) -> None:
        self._progress.append((now, self.states.total()))
        while self._progress[0][0] < now - _PACE_OVER_S:
            self._progress.popleft()
        self._writer.index.announce_growth(self._least_growth)

    def _receive(self, finding: Finding, entry: Entry | None) -> None:
        domain = self._frontier.returned(finding.key)
        if finding.put_off:
            self._frontier.put_back(domain._replace(address=finding.put_off))
        elif finding.sites:
            self._unreached_in_a_row = 0
            self.states[entry.state if entry else WITHHELD] += 1
            if entry and entry.leads_to:
                self._follow(entry.leads_to)
        else:
            self._unreached_in_a_row += 1
            self._tries[domain.position] += 1
            if self._tries[domain.position] < _MOST_TRIES:
                self._frontier.put_back(domain)
            else:
                self.states[UNREACHED] += 1

    def _follow(self, url: str) -> None:
        """A domain that another leads to may be on no list. It is noted first, in case this run does not get to it."""
        index = self._writer.index
        if (root := root_of(url)) and index.unknown([domain_at(root)], float("inf")):
            index.add([Entry(root, _TO_READ, 0, is_whole=False)], in_passing=True)
            self._frontier.extend([root], self._limit, first=True)

    def _finish(self, *, is_cut_short: bool) -> None:
        self._writer.index.announce_growth(self._least_growth)
        if self.states.total() >= max(_MERGE_FROM, self._writer.index.state().added * _GROWTH_WORTH_TELLING):
            self._writer.index.merge_terms()
        if is_cut_short or (self.states and self.states[UNREACHED] == self.states.total()):
            raise NothingReachedError("No domain could be read. `siteproof doctor` says why. What was read is kept.")
        if unreached := self.states[UNREACHED]:
            self.manifest.notices.append(f"{unreached:,} domains could not be looked at. The next run tries again.")

    def note_progress(self) -> None:
        manifest, states = self.manifest, Counter(dict(self.states))
        manifest.rows, manifest.rows_done = self.total, {"domains": states.total()}
        manifest.reasons, manifest.paused = {"index": dict(states.most_common())}, self.dispatcher.paused
        with self.dispatcher.changed:
            manifest.traffic = {exit_: dict(counts) for exit_, counts in self.dispatcher.traffic.items()}

    def save_progress(self) -> None:
        self.note_progress()
        self.record.save()

    def close(self) -> None:
        self.dispatcher.close()
        self.note_progress()

    def release(self) -> None:
        self.close()
        self._frontier.close()


def _job(domain: Domain) -> Job:
    return Job(domain.position, "", {}, Company(site_web=domain.url), may_put_off=not domain.address)


@contextmanager
def open_indexing(
    settings: Settings, files: Sequence[Path] = (), limit: int | None = None, *, is_scheduled: bool = False
) -> Iterator[Indexing]:
    """Refuses what can be refused before an index is created, and puts the run on record."""
    dates = source_dates(settings)
    if limit is not None and limit < 1:
        raise InputError("The limit is a number of domains, from 1.")
    if settings.offline:
        raise InputError("The index is read from the live web, and SITEPROOF_OFFLINE is set.")
    if not (files or index_path(settings.home).exists() or dates.keys() & SETS_OF_SITES):
        raise InputError("No domain is known yet. Run `siteproof sources sync afnic crux`, or give --from FILE.")
    for path in files:
        check_file(path)
    manifest = Manifest(kind="index", name="site index", source_dates=dates)
    if not current_copy(settings, "sirene"):
        manifest.notices.append(
            "For sites that give a SIREN, `siteproof sources sync sirene` fills in the owners in the `sites` view."
        )
    with _alone(settings.home), recorded_run(settings, manifest) as record:
        run = Indexing(settings, record, files, limit, is_scheduled=is_scheduled)
        try:
            yield run
        finally:
            run.release()


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    """Two runs would read the same domains."""
    try:
        lock = FileLock(home / "indexing.lock", timeout=0).acquire()
    except Timeout:
        raise InputError("Another `siteproof index` is already going.") from None
    with lock:
        yield
