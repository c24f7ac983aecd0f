import asyncio
import json
import os
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import duckdb
import polars as pl
import pytest

from siteproof.core.index.entries import pack
from siteproof.core.lists import read_list, save_list
from siteproof.core.store.corrections import add_correction, corrections_in
from siteproof.core.store.database import database_path, publish
from siteproof.core.store.erasure import EXPIRED, delete_run, forget, purge
from siteproof.core.store.indexed_sites import IndexWriter
from siteproof.core.store.journal import Journal
from siteproof.core.store.opposed_rows import redacted_rows
from siteproof.core.store.rows import RunRows
from siteproof.core.values.opposition import Opposition
from siteproof.core.web.cache import PageCache
from siteproof.core.web.page import Page
from siteproof.schemas.errors import InputError
from siteproof.schemas.reasons import OPPOSED
from siteproof.schemas.records import Correction, Evidence, Verdict
from siteproof.schemas.settings import Settings
from tests.core.store.made_up_runs import LIST, STAGES, ask, interrupt, record_run
from tests.support.publishers import entry_of

CLOUDFLARE = "2a" + bytes(byte ^ 0x2A for byte in b"bonjour@zephyrin.fr").hex()
PAGES = {
    "https://zephyrin.fr/": "<p>bonjour [at] zephyrin [dot] fr, 05&nbsp;58 74 <b>19</b> 63, RCS 852 147 963",
    "https://blog.fr/": f'<a data-cfemail="{CLOUDFLARE}">x</a> <a href="tel:+33558741963">SIRET 85214796300012</a>',
    "https://okapi-auto.fr/": "<p>atelier@okapi-auto.fr",
}


def cache_pages(home, pages=PAGES):
    async def put():
        cache = PageCache(Settings(home=home))
        for url, html in pages.items():
            cache.put(Page(url, html.encode()))
        await cache.close()

    asyncio.run(put())


def cached_urls(home):
    with closing(sqlite3.connect(home / "pages.sqlite")) as sql:
        return [url for (url,) in sql.execute("SELECT url FROM pages")]


def everything_in(home):
    """The bytes of every file, and the contents of those that are compressed."""
    files = [path for path in home.rglob("*") if path.is_file()]
    texts = [path.read_bytes().decode(errors="replace") for path in files]
    texts += [pl.read_parquet(path).write_csv() for path in files if path.suffix == ".parquet"]
    texts += [str(ask(home, f"FROM store.{table}")) for table in ("list_rows", "facts", "attempts")]
    return "\n".join(texts)


def exported(home, manifest):
    with Journal(home) as journal:
        return RunRows(journal, journal.manifest(manifest.run_id)).output().to_dicts()


@pytest.mark.parametrize(
    ("value", "spellings", "left"),
    [
        ("Bonjour@Zephyrin.fr", ["bonjour@", "bonjour [at]"], {"email": "fournil@zephyrin.fr", "siren": "852147963"}),
        (
            "+33 (0)5 58 74 19 63",
            ["558741963", "58.74.19"],
            {"telephone": None, "phones_match": OPPOSED, "email": "bonjour@zephyrin.fr"},
        ),
        ("https://www.zephyrin.fr/a", ["zephyrin.fr"], {"site_web": None, "email": None, "siren": "852147963"}),
        (
            "852 147 963 00012",
            ["852147963", "852 147 963", "zephyrin.fr", "Zéphyrin"],
            {"siren": None, "email": None, "emails_match": OPPOSED},
        ),
    ],
)
def test_what_is_forgotten_is_gone_and_stays_gone(home, value, spellings, left):
    with pytest.raises(KeyboardInterrupt):
        record_run(home, during=interrupt)
    run = record_run(home, reuse=True)
    cache_pages(home)
    save_list(read_list(pl.DataFrame(LIST)), home / "jobs" / "upload")
    (home / "audits").mkdir()
    (home / "audits" / "zephyrin.fr.0123.json").write_text("bonjour@zephyrin.fr +33558741963")
    (home / "prefect").mkdir()
    with closing(sqlite3.connect(home / "prefect" / "prefect.db")) as sql, sql:
        sql.execute("CREATE TABLE artifact (data JSON)")
        sql.execute("INSERT INTO artifact VALUES (?)", (json.dumps(f"Brief\n{value.lower()}"),))
    with duckdb.connect(database_path(home)) as analyst:
        analyst.execute("CREATE TABLE mine AS SELECT 7; CREATE VIEW my_view AS FROM companies")
    assert all(spelling in everything_in(home) for spelling in spellings)

    forget(Settings(home=home), value)

    assert [spelling for spelling in spellings if spelling in everything_in(home)] == []
    assert cached_urls(home) == ["https://okapi-auto.fr/"]
    assert ask(home, "SELECT email, (FROM mine) FROM my_view WHERE nom = 'Garage Okapi'") == [
        ("atelier@okapi-auto.fr", 7)
    ]
    for manifest in (run, record_run(home)):
        bakery, garage = exported(home, manifest)
        assert {name: bakery[name] for name in left} == left
        assert (garage["remarque"], garage["telephone"]) == ("bon client", "+33559274185")
    assert [spelling for spelling in spellings if spelling in str(ask(home, "FROM store.facts"))] == []


def test_a_forgotten_company_is_skipped_even_without_the_register(home):
    record_run(home)
    forget(Settings(home=home), "852147963")
    bakery, garage = exported(home, record_run(home, stages=("site_finder",)))
    assert (bakery["site_finder_match"], garage["site_web"]) == (OPPOSED, "https://okapi-auto.fr/")


def test_beside_a_run_the_value_is_opposed_at_once_and_erased_later(home):
    def try_to_forget(_):
        with pytest.raises(InputError, match="on the opposition list, but not yet erased"):
            forget(Settings(home=home), "atelier@okapi-auto.fr")

    garage = exported(home, record_run(home, during=try_to_forget))[1]
    assert (garage["email"], garage["emails"], garage["emails_match"]) == (None, None, OPPOSED)


def test_under_a_writer_the_database_is_rebuilt_at_the_next_chance(home):
    record_run(home)
    with duckdb.connect(database_path(home)), pytest.raises(InputError, match="still holds"):
        forget(Settings(home=home), "atelier@okapi-auto.fr")
    assert publish(home) is None
    assert "atelier" not in everything_in(home)


@pytest.mark.parametrize("value", ["Martin", "", "gmail.com", "https://www.facebook.com/martin", "co.uk", "12345"])
def test_what_names_nobody_or_everybody_is_refused(home, value):
    with pytest.raises(InputError):
        forget(Settings(home=home), value)
    assert not Opposition(home)


def test_redacting_rows_leaves_the_frame_given_as_it_was(home):
    (opposition := Opposition(home)).add("email", "a@b.fr")
    found = pl.DataFrame({"email": ["a@b.fr", "c@b.fr"], "emails": ["a@b.fr;d@b.fr", None]})
    assert redacted_rows(opposition, found).rows() == [("d@b.fr", "d@b.fr"), ("c@b.fr", None)]
    assert found["email"][0] == "a@b.fr"


def test_purge_counts_from_first_collection(home):
    settings = Settings(home=home)
    record_run(home, table={"nom": ["Boulangerie Zéphyrin"], "ville": ["Dax cedex"]}, days_ago=1100)
    record_run(home, table={"nom": ["Garage Okapi"], "ville": ["Pau"]}, days_ago=1090)
    recent = record_run(home)
    cache_pages(home)
    (home / "audits").mkdir()
    (old_dump := home / "audits" / "ancien.fr.0123.json").write_text("{}")
    os.utime(old_dump, (0, 0))
    assert purge(settings, dry_run=True).companies == 2 and "Zéphyrin" in everything_in(home)

    purge(settings)

    assert "Zéphyrin" not in everything_in(home) and "852147963" not in everything_in(home)
    assert cached_urls(home) == ["https://blog.fr/", "https://okapi-auto.fr/"] and not old_dump.exists()
    assert [row["emails_match"] for row in exported(home, recent)] == [EXPIRED, "trouvé"]
    assert ask(home, "SELECT company, (SELECT count(*) FROM runs) FROM companies") == [("Garage Okapi", 3)]
    assert purge(settings).companies == 0


def test_a_quote_that_ends_inside_the_address_loses_that_piece(home):
    quote = "Tél. 05 58 74 19 63, du mardi au samedi, ou par écrit -odile.marchal@ora"
    phones = Verdict("trouvé", {"telephone": "+33558741963"}, [Evidence("telephone", matched_text=quote)])
    record_run(home, {"phones": phones})
    forget(Settings(home=home), "odile.marchal@orange.fr")
    assert "marchal" not in everything_in(home) and "par écrit -[effacé]" in everything_in(home)


@pytest.mark.parametrize(
    ("typed", "kinds", "phone", "siren"),
    [
        ("558741963", ("phone",), None, "741963852"),
        ("741963852", ("siren",), "+33558741963", None),
        ("552100554", ("siren", "phone"), "+33558741963", "741963852"),
    ],
)
def test_nine_digits_are_what_the_record_holds_them_as(home, typed, kinds, phone, siren):
    run = record_run(home)
    assert forget(Settings(home=home), typed).taken_as == kinds
    bakery, garage = exported(home, run)
    assert (bakery["telephone"], garage["siren"]) == (phone, siren)


def test_corrections_go_with_their_value_or_their_company(home):
    record_run(home)
    ids = dict(ask(home, "SELECT company, company_id FROM companies"))
    with Journal(home) as journal:
        for name, field, value in (
            ("Boulangerie Zéphyrin", "telephone", "+33611223344"),
            ("Garage Okapi", "email", "patron@okapi-auto.fr"),
            ("Garage Okapi", "telephone", "+33655667788"),
        ):
            add_correction(journal, Correction(ids[name], None, name, field, value, False, 0.0))
    forget(Settings(home=home), "siren 852147963")
    forget(Settings(home=home), "patron@okapi-auto.fr")
    with Journal(home) as journal:
        assert [correction.value for correction in corrections_in(journal)] == ["+33655667788"]


def test_a_deleted_run_leaves_the_others_their_evidence_and_does_not_come_back(home):
    first, second = record_run(home), record_run(home, reuse=True)
    evidence = ask(home, f"SELECT count(*) FROM evidence WHERE run_id = '{second.run_id}'")
    delete_run(Settings(home=home), first.run_id)
    assert ask(home, "SELECT count(*) FROM evidence") == evidence != [(0,)]
    delete_run(Settings(home=home), second.run_id)
    assert (publish(home), ask(home, "FROM runs"), list((home / "runs").iterdir())) == (None, [], [])


def test_a_namesake_that_shared_an_id_in_format_1_keeps_its_results(home):
    table = {"nom": ["Boulangerie Zéphyrin", "Garage Okapi"], "ville": ["Dax", "Pau"]}
    run = record_run(home, table=table)
    batch = home / "runs/1/batch-00000.parquet"
    pl.read_parquet(batch.read_bytes()).with_columns(company_id=pl.lit("0123456789abcdef")).write_parquet(batch)
    forget(Settings(home=home), "siren 852147963")
    assert [row["email"] for row in exported(home, run)] == [None, "atelier@okapi-auto.fr"]
    assert ask(home, f"FROM verdicts WHERE company_id = '0123456789abcdef' AND reason = '{OPPOSED}'") == []
    assert ask(home, "SELECT count(*) > 0 FROM evidence WHERE value = 'atelier@okapi-auto.fr'") == [(True,)]


SIREN = "912345675"
NOTICE = "<h1>Mentions légales</h1><p>Éditeur du site : Zéphyrin, SIREN 912&#160;345&#160;675, 40100 Dax"
UNIDENTIFIED = {
    "sirene": Verdict("aucune correspondance"),
    "site_finder": Verdict("nom vérifié sur le site", {"site_web": "https://zephyrin.fr/"}),
    "phones": Verdict("rien"),
}


def tie_in_the_index(home):
    with IndexWriter(Settings(home=home)) as writer:
        writer.add([pack(entry_of("zephyrin.fr", "Zéphyrin", siren=SIREN))])


def tie_in_a_large_cache(home):
    cache_pages(home, {"https://zephyrin.fr/mentions-legales": NOTICE})
    os.truncate(home / "pages.sqlite", 300_000_000)


def tie_in_a_namesakes_search(home):
    lost = Evidence("proof", SIREN, "https://zephyrin.fr/mentions", 200, f"SIREN {SIREN}", accepted=False)
    address = Evidence("proof", None, "https://zephyrin.fr/", 200, "3 rue du Four", accepted=False)
    table = {"nom": ["Boulangerie Zéphyrin"], "ville": ["Lille"]}
    record_run(
        home, {"site_finder": Verdict("rien", {}, [lost, address])}, table=table, stages=("sirene", "site_finder")
    )


def tie_in_a_correction(home):
    [(company_id,)] = ask(home, "SELECT company_id FROM companies WHERE ville = 'Dax'")
    with Journal(home) as journal:
        add_correction(journal, Correction(company_id, "0123", "Boulangerie Zéphyrin", "siren", SIREN, False, 0.0))


@pytest.mark.parametrize(
    "tie", [tie_in_the_index, tie_in_a_large_cache, tie_in_a_namesakes_search, tie_in_a_correction]
)
def test_a_siren_takes_its_sites_contacts_wherever_the_two_were_tied(home, tie):
    run = record_run(home, UNIDENTIFIED)
    tie(home)
    forget(Settings(home=home), f"siren {SIREN}")
    assert [row["email"] for row in exported(home, run)] == [None, "atelier@okapi-auto.fr"]
    assert [trace for trace in ("bonjour@", "rue du Four") if trace in everything_in(home)] == []


def test_an_erasure_cut_short_still_knows_the_site_that_only_the_index_tied(home, monkeypatch):
    run = record_run(home, UNIDENTIFIED)
    tie_in_the_index(home)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("siteproof.core.store.erasure.runs.erase_from_jobs", Mock(side_effect=KeyboardInterrupt))
        forget(Settings(home=home), f"siren {SIREN}")
    forget(Settings(home=home), f"siren {SIREN}")
    assert exported(home, run)[0]["email"] is None and "bonjour@" not in everything_in(home)
    assert not (home / "erasing.txt").exists()


@pytest.mark.parametrize("value", ["zephyrin.fr", f"siren {SIREN}"])
def test_what_was_read_after_a_redirect_goes_with_the_site_that_it_led_to(home, value):
    old_address = Verdict("nom vérifié sur le site", {"site_web": "https://ancien-fournil.fr/"})
    run = record_run(home, {"site_finder": old_address})
    tie_in_the_index(home)
    forget(Settings(home=home), value)
    assert [row["telephone"] for row in exported(home, run)] == [None, "+33559274185"]
    assert "558741963" not in everything_in(home)


def test_a_siren_that_a_site_only_cites_leaves_that_site_alone(home):
    cited = Evidence("siren_site", SIREN, "https://zephyrin.fr/mentions", 200, f"Hébergeur : {SIREN}", accepted=False)
    run = record_run(home, {"legal_mentions": Verdict("rien", {}, [cited])}, stages=(*STAGES, "legal_mentions"))
    forget(Settings(home=home), f"siren {SIREN}")
    assert exported(home, run)[0]["email"] == "bonjour@zephyrin.fr" and SIREN not in everything_in(home)


def test_a_value_that_a_later_stage_dropped_does_not_stay_in_a_waiting_batch(home):
    verdicts = {
        "opendata": Verdict("trouvé", {"email": "perdu@ancien.fr"}),
        "emails": Verdict("rien", withdrawn=("email",)),
    }
    with pytest.raises(KeyboardInterrupt):
        record_run(home, verdicts, table={"nom": ["Boulangerie Zéphyrin"], "ville": ["Dax"]}, during=interrupt)
    forget(Settings(home=home), "perdu@ancien.fr")
    assert "perdu@" not in everything_in(home)
