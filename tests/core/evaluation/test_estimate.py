import socket

import polars as pl
import pytest

from siteproof.cli import main
from siteproof.core.engine.correcting import correct
from siteproof.core.engine.opening import open_enrichment
from siteproof.core.evaluation.estimate import estimate, long_run_notices
from siteproof.core.lists import read_list
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.schemas.settings import Settings
from tests.core.evaluation import trades
from tests.support.shops import publish_shops, run_list

STAGES = "site_finder,emails"


def names(count):
    return read_list(pl.DataFrame({"nom": [f"Garage {n}" for n in range(count)], "ville": "Dax"}))


def test_a_plan_sends_nothing_and_records_no_run(made_up_web, capsys, monkeypatch):
    pl.DataFrame({"Société": ["Garage Okapi"], "Commune": ["Dax"]}).write_csv("list.csv")
    monkeypatch.setattr(socket, "getaddrinfo", None)
    assert main(["enrich", "list.csv", "--plan"]) == 0
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("nom from 'Société'", "local register", "index", "search key", "no search"))
    assert made_up_web.requests == made_up_web.lookups == []
    with Journal(made_up_web.settings().home) as journal:
        assert journal.last_run_number() == 0


def test_the_plan_asks_what_the_run_then_asks(made_up_web):
    made_up_web.hosts |= {trades.domain(n): trades.site(n) for n in range(0, 12, 2)}
    settings = made_up_web.settings(search="none")
    first = run_list(settings, trades.listed(range(6)), STAGES)
    correct(settings, (first.manifest.run_id, 1), site=trades.domain(10))
    forget(settings, trades.domain(8))
    companies = trades.listed([*range(9), 7]).with_columns(site_web=pl.Series([None] * 8 + [trades.domain(8), None]))

    planned = estimate(settings, read_list(companies), STAGES)
    assert planned.known_rows == 6  # five remembered, and one opposed
    assert estimate(settings, read_list(companies), STAGES, fresh=True).known_rows == 1
    run = run_list(settings, companies, STAGES).manifest
    assert {group: one.asked for group, one in planned.groups.items()} == run.asked == {"site_finder": 2, "sites": 3}
    again = estimate(settings, read_list(companies), STAGES)
    assert (again.known_rows, again.costs.lookups, again.alternatives) == (10, 0, [])
    assert estimate(made_up_web.settings(), read_list(companies), STAGES).groups["site_finder"].asked == 7


def test_rates_come_from_earlier_runs(made_up_web):
    made_up_web.hosts |= {trades.domain(n): trades.site(n) for n in range(20)}
    settings = made_up_web.settings()
    before = estimate(settings, names(1000), STAGES)
    run_list(settings, trades.listed(range(20)), STAGES)  # each site is among the first guesses
    after = estimate(settings, names(1000), STAGES)
    assert (before.earlier_runs, after.earlier_runs) == (0, 1)
    assert after.costs.searches < 0.6 * before.costs.searches and after.costs.lookups < 0.6 * before.costs.lookups


def test_the_size_of_pages_is_learnt_and_kept_apart_from_that_of_results(made_up_web):
    settings = made_up_web.settings(search="none")
    listing = read_list(publish_shops(made_up_web, 60))
    before = estimate(settings, listing, STAGES).costs
    run_list(settings, listing.table, STAGES)
    after = estimate(settings, listing, STAGES, fresh=True).costs
    assert after.cache_bytes / after.requests < 0.25 * before.cache_bytes / before.requests
    assert estimate(made_up_web.settings(page_cache_mb=1), names(1000), STAGES).costs.cache_bytes == 1_000_000


def test_a_sample_speaks_for_a_long_list():
    has_site = pl.int_range(pl.len()) >= 9000
    listing = read_list(names(12_000).table.with_columns(site_web=pl.when(has_site).then(pl.lit("martin.fr"))))
    whole, sampled = (estimate(Settings(), listing, "site_finder", quickly=quickly) for quickly in (False, True))
    assert (sampled.rows, whole.known_rows) == (12_000, 3000)
    assert (sampled.known_rows, sampled.costs.seconds) == pytest.approx((3000, whole.costs.seconds), rel=0.1)


def test_the_slowest_limit_sets_the_time():
    def costs(stages, **settings):
        return estimate(Settings(dns_servers="127.0.0.1", **settings), names(10_000), stages).costs

    alone = costs("site_finder", search_rate=0.1)
    assert (alone.seconds, alone.set_by) == (pytest.approx(alone.searches * 10, rel=0.02), "search (ddgs)")
    exits = {"proxies": "http://127.0.0.1:1,http://127.0.0.1:2", "search_rate": 0.1}
    assert costs("site_finder", **exits).seconds == pytest.approx(alone.seconds / 2, rel=0.02)
    assert costs("site_finder", search="brave", brave_key="k", **exits).seconds == pytest.approx(
        alone.seconds, rel=0.02
    )
    register = costs("sirene", rate_share=0.5)
    assert register.seconds == pytest.approx(register.register_calls / 3, rel=0.02)
    assert costs(None, offline=True)[2:6] == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("rows", "site", "is_long"), [(5000, None, True), (500, None, False), (5000, "martin.fr", False)]
)
def test_only_a_run_of_over_an_hour_says_so(rows, site, is_long):
    companies = names(rows).table.with_columns(site_web=pl.lit(site, pl.String))
    with open_enrichment(Settings(workers=1), companies, stages="site_finder") as run:
        notices = long_run_notices(run.settings, run.record.journal, run.manifest, run.listing)
    assert ["about 2 h 4" in notice and "With no search" in notice for notice in notices] == [True] * is_long


def test_sites_found_while_the_register_was_down_are_sought_again_once_it_answers(made_up_web):
    settings = made_up_web.settings(search="none", sirene_api_url="https://down.made-up.fr")
    run_list(settings, trades.listed(range(3)), "sirene,site_finder")
    planned = estimate(settings, read_list(trades.listed(range(3))), "sirene,site_finder")
    assert (planned.groups["site_finder"].asked, planned.costs.register_calls) == (3, pytest.approx(4.5, abs=0.5))
    assert (planned.alternatives[-1].label, planned.alternatives[-1].costs.lookups) == (
        "If the register is still down",
        0,
    )


def test_the_publishers_of_sites_are_counted_only_where_the_api_is_asked(made_up_web):
    listing = read_list(pl.DataFrame({"site_web": [f"garage-{n}.fr" for n in range(1000)]}))
    alone, both, none = (estimate(made_up_web.settings(), listing, s) for s in ("sirene", "sirene,emails", "emails"))
    assert (both.costs.register_calls - alone.costs.register_calls, none.costs.register_calls) == (200, 0)
    assert both.alternatives[0].costs.register_calls == 0  # with the local register
