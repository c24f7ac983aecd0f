import duckdb
import pytest

from siteproof.core.index import index_path
from siteproof.core.index.companies import list_companies
from siteproof.core.index.entries import Entry, pack
from siteproof.core.index.storage import SiteIndex
from siteproof.core.register import CompanyFilter
from siteproof.core.sources.sync import refresh
from siteproof.core.store import backup, erasure
from siteproof.core.store.database import database_path, publish
from siteproof.core.store.indexed_sites import IndexWriter, screen_index
from siteproof.flows.sync import sync_set
from siteproof.schemas.errors import InputError
from siteproof.schemas.settings import load_settings
from tests.core.register.made_up import Firm, write_stock
from tests.support.publishers import entry_of, siren

ZOE = {"domain": "zoe.fr", "title": "Zoé", "phone": "05 36 49 00 00"}


@pytest.fixture
def settings():
    return load_settings()


def write(settings, *entries):
    with IndexWriter(settings) as writer:
        writer.add(map(pack, entries))
    assert publish(settings.home) is None


def sites(settings, column="domain"):
    with duckdb.connect(database_path(settings.home), read_only=True) as database:
        return [cell for (cell,) in database.execute(f"SELECT {column} FROM sites ORDER BY domain").fetchall()]


def leaves_a_trace(settings, entry):
    """In the database, in the full-text index, or as a packed entry in a free page."""
    stored = b"".join(path.read_bytes() for path in settings.home.iterdir() if path.is_file())
    return any(trace in stored for trace in (b"brindoux", pack(entry)))


def brindoux(**about):
    return entry_of("brindoux.fr", "Brindoux", **{"siren": siren(1)} | about)


@pytest.mark.parametrize("value", ["brindoux.fr", siren(1), "05 36 49 12 34"])
def test_a_forgotten_site_leaves_no_trace_and_does_not_come_back(settings, value):
    write(settings, entry := brindoux(), entry_of(**ZOE))
    assert leaves_a_trace(settings, entry)
    erasure.forget(settings, value)
    assert sites(settings) == ["zoe.fr"]
    assert not leaves_a_trace(settings, entry)
    with SiteIndex(settings.home) as index:
        assert index.unknown(["brindoux.fr"], keep_s=0) == []
    write(settings, entry)
    assert sites(settings) == ["zoe.fr"]


def test_a_builder_who_objects_is_struck_from_its_clients_entries(settings):
    write(settings, Entry("https://zoe.fr/", "site", 1, builder="Brindoux (brindoux.fr)"))
    erasure.forget(settings, "brindoux.fr")
    assert sites(settings, "builder") == [None]


def test_purge_takes_what_was_read_before_the_limit(settings):
    write(settings, old := brindoux(age_days=4 * 365), entry_of(**ZOE))
    erasure.purge(settings)
    assert sites(settings) == ["zoe.fr"]
    assert not leaves_a_trace(settings, old)


@pytest.mark.parametrize("is_known_first", [True, False])
def test_nothing_is_kept_of_a_unit_that_is_not_diffusible(settings, tmp_path, is_known_first):
    hidden, shown = Firm(("Anne", "Petit"), status="P"), Firm("ZOE")
    entries = [brindoux(siren=hidden.siren), entry_of(**ZOE, siren=shown.siren)]
    write(settings, *[] if is_known_first else entries)
    refresh(settings, "sirene", write_stock(tmp_path, [hidden, shown]), False)
    screen_index(settings)
    write(settings, *entries if is_known_first else [])
    assert sites(settings, "(siren, nom_legal, naf, etat)") == [(shown.siren, "ZOE", "70.10Z", "actif")]
    assert not leaves_a_trace(settings, entries[0])


OWNER = "(title, publisher, code_postal, ville, telephone)"


def test_an_owner_who_gives_a_siren_is_shown_only_once_known_to_be_diffusible(settings, tmp_path):
    hidden, shown = Firm(("Anne", "Petit"), status="P"), Firm("ZOE")
    too_new, unnumbered = entry_of("neuf.fr", "Neuf", siren=siren(1)), entry_of("okapi.fr", "Okapi")
    write(settings, brindoux(siren=hidden.siren), too_new, unnumbered, entry_of(**ZOE, siren=shown.siren))
    assert sites(settings, "siren") == [hidden.siren, siren(1), None, shown.siren]
    assert [sum(map(bool, owner)) for owner in sites(settings, OWNER)] == [0, 0, 5, 0]
    refresh(settings, "sirene", write_stock(tmp_path, [hidden, shown]), False)
    publish(settings.home)  # before the index is screened
    assert [sum(map(bool, owner)) for owner in sites(settings, OWNER)] == [0, 0, 5, 5]


def test_a_sync_fills_the_owners_in_though_it_removes_nobody(settings, tmp_path):
    write(settings, entry_of(**ZOE, siren=(shown := Firm("ZOE")).siren))
    sync_set.fn("sirene", write_stock(tmp_path, [shown]), False)
    assert sites(settings, "telephone") == ["+33536490000"]


def test_owners_that_an_earlier_version_loaded_are_taken_out_of_the_view(settings):
    write(settings, brindoux())
    with SiteIndex(settings.home) as index, duckdb.connect(database_path(settings.home)) as database:
        database.execute("UPDATE store.sites SET publisher = 'Anne Petit'")
        database.execute("UPDATE store.sites_loaded SET origin = ?", [f"{index.state().origin} "])
    publish(settings.home)
    assert sites(settings, "publisher") == [None]


def test_companies_are_listed_with_or_without_an_indexed_site(settings, tmp_path):
    firms = [Firm("ALPHA"), Firm("2MJ"), Firm("ZOE"), Firm("OMEGA")]
    refresh(settings, "sirene", write_stock(tmp_path, firms), False)

    def names(**criteria):
        return list_companies(CompanyFilter(departement="40", **criteria), settings)["nom"].to_list()

    with pytest.raises(InputError, match="no site index"):
        names(indexed_site=False)
    write(settings, brindoux(siren=firms[1].siren), entry_of(**ZOE))
    assert names(indexed_site=True) == ["2MJ", "ZOE"]
    assert names(indexed_site=False) == ["ALPHA", "OMEGA"]
    assert names(indexed_site=True, limit=1) == ["2MJ"]


def test_the_view_follows_the_index_through_a_change_a_backup_and_its_deletion(settings, tmp_path):
    write(settings, brindoux(), entry_of(**ZOE))
    backup.back_up(settings, tmp_path / "backup.tar.gz")
    write(settings, brindoux(siren=siren(2)))
    assert sites(settings, "siren") == [siren(2), None]
    backup.restore(settings, tmp_path / "backup.tar.gz", replace=True)
    assert sites(settings, "siren") == [siren(1), None]
    index_path(settings.home).unlink()
    publish(settings.home)
    assert sites(settings) == []
