"""The domains to read, likeliest business sites first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from ...core.index.entries import domain_at
from ...core.matching.trade_names.vocabulary import vocabulary
from ...core.sources import CATALOGUE
from ...core.sources.domains import SETS_OF_SITES, known_sites
from ...core.store.indexed_sites import IndexWriter
from ...core.values.hosts import is_subdomain, listing_kind, site_root
from ...core.values.opposition import Opposition
from ...core.values.urls import has_known_suffix, host_of, site_url
from ...schemas.errors import InputError
from ...schemas.settings import Settings

_AT_ONCE = 2000
_SHORTEST_TRADE = 5  # in letters; shorter ones start many names by chance
_HEAD_LINES, _LONGEST_LINE = 50, 4096


def check_file(path: Path) -> None:
    """Refuses one that cannot be read, or that names no site."""
    if not any(map(root_of, _addresses_in(path))):
        raise InputError(f"{path} names no site. Give one domain or URL a line, or a list with a column of sites.")


def root_of(address: str) -> str | None:
    """None for what is not a business's own site. A bare name is tried with `www.` first, which most sites use."""
    if (url := site_url(address)) is None or not has_known_suffix(host := host_of(url)) or listing_kind(host):
        return None
    is_bare = address == host and host.count(".") == 1 and not is_subdomain(url)
    return f"https://www.{host}/" if is_bare else site_root(url)


def due_roots(settings: Settings, writer: IndexWriter, files: Sequence[Path]) -> Iterator[str]:
    """The files' new domains; then the data sets' new ones and those to renew, in turn. Some may come twice."""
    keep_s, opposition = settings.index_renew_days * 86400, Opposition(settings.home)

    def new(addresses: Iterable[str]) -> Iterator[str]:
        roots = filter(None, map(root_of, addresses))
        while some := {domain_at(root): root for root in islice(roots, _AT_ONCE)}:
            yield from map(some.__getitem__, writer.index.unknown(list(some), keep_s))

    given = new(chain.from_iterable(map(_addresses_in, files)))
    renewals = (entry.url for entry in writer.index.due(keep_s))
    in_turn = filter(None, chain.from_iterable(zip_longest(new(_in_data_sets(settings, writer)), renewals)))
    return (root for root in chain(given, in_turn) if not opposition.bars_host(host_of(root)))


def _in_data_sets(settings: Settings, writer: IndexWriter) -> Iterator[str]:
    for name in (name for name in SETS_OF_SITES if CATALOGUE[name].gives_contacts):
        for site in known_sites(settings, name):
            if not writer.bars(site.siren):
                yield site.address
            elif (root := root_of(site.address)) and writer.index.unknown([domain_at(root)], float("inf")):
                writer.index.withhold([domain_at(root)])  # so that no other list brings it in
    trades = vocabulary().families.keys()
    starts = tuple(trade for trade in trades if len(trade) >= _SHORTEST_TRADE)
    for is_likely in (True, False):
        yield from (s.address for s in known_sites(settings, "crux") if s.address.endswith(".fr") is is_likely)
        for name, *_ in known_sites(settings, "afnic"):
            if (name.startswith(starts) or not trades.isdisjoint(name.partition(".")[0].split("-"))) is is_likely:
                yield name


def _addresses_in(path: Path) -> Iterator[str]:
    """Plain lines are read as they come, so that such a file may be of any length."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = (line.strip() for line in iter(lambda: file.readline(_LONGEST_LINE), ""))
            lines = (line for line in lines if line and not line.startswith("#"))
            head = list(islice(lines, _HEAD_LINES))
            if 2 * sum(map(_is_one_address, head)) > len(head) or not head:
                yield from filter(_is_one_address, chain(head, lines))
                return
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    from ...core.lists import read_list  # loads Polars

    yield from read_list(path).companies["site_web"].drop_nulls()


def _is_one_address(line: str) -> bool:
    is_one_cell = not any(mark in line.partition("?")[0] for mark in ' \t,;"@')
    return is_one_cell and (url := site_url(line)) is not None and has_known_suffix(host_of(url))
