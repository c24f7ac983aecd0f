import duckdb
import polars as pl
import pytest
from prefect.settings import PREFECT_API_AUTH_STRING, temporary_settings

from siteproof.cli import main
from siteproof.core.register import CompanyFilter
from siteproof.demo.world import demo_world
from siteproof.flows.prospects import find_prospects

ONE_LINE = (
    "SELECT company, motif_appel FROM companies WHERE motif_rang IS NOT NULL ORDER BY telephone IS NULL, motif_rang"
)


@pytest.fixture
def world(tmp_path, prefect_server):
    # Prefect read the environment when it was imported, which may have been for another test.
    with demo_world(tmp_path) as world, temporary_settings({PREFECT_API_AUTH_STRING: prefect_server.auth}):
        yield world


@pytest.mark.slow
def test_from_a_trade_and_a_department_to_a_call_list_and_its_sheets(world, tmp_path):
    output, sheets = tmp_path / "appels.xlsx", tmp_path / "fiches.html"
    plumbers = CompanyFilter.parse(naf="plombier", departement="53")
    calls = find_prospects(world.settings, plumbers, output=output, sheets=sheets)
    assert calls.rows.select("nom", "motif_rang").rows() == [
        ("CHAUFFAGE BRISSAULT", "1"),  # open data's dead site, which the engine dropped
        ("SANITAIRE LORVANE", "1"),
        ("PLOMBERIE GUESDRAN", "4"),
        ("AQUATHERM VAUCELIN", "5"),
        ("PLOMBERIE JORQUIN", None),
    ]
    assert pl.read_excel(output)["telephone"][0] == "+33261914407"
    assert sheets.read_text().count("<article>") == 5

    with duckdb.connect(world.settings.home / "results.duckdb", read_only=True) as database:
        assert set(database.execute(ONE_LINE).fetchall()) == set(calls.to_call.select("nom", "motif_appel").rows())

    clients = pl.DataFrame({"Société": ["Sanitaire Lorvane"]})
    again = find_prospects(world.settings, run_id=calls.manifest.run_id[:8], exclude=clients)
    assert (again.to_call.height, again.left_out["déjà client"]) == (3, 1)


@pytest.mark.slow
def test_an_enriched_list_is_looked_at_again_and_a_row_that_the_register_does_not_know_is_kept(world):
    row = {"nom": "Salon Ysaline Morvaux", "site_web": "coiffure-ysaline-morvaux.fr", "presence": "weak_site"}
    calls = find_prospects(world.settings, pl.DataFrame([row | {"presence_match": "site en ligne"}]))
    assert calls.to_call.select("siren", "motifs").rows() == [(None, "sans_https;sans_mobile")]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "one of a list"),
        (["list.csv", "--naf", "plombier"], "one of a list"),
        (["--naf", "plombiex", "--departement", "53"], "plombier"),
        (["list.csv", "--sheets", "fiches.pdf"], ".html"),
        (["list.csv", "--exclude", "calls.csv"], "input list"),
        (["list.csv", "--exclude", "missing.csv"], "missing.csv"),
        (["abc123"], "No run"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, capsys, arguments, said):
    for name in ("list.csv", "calls.csv"):
        (tmp_path / name).write_text("nom\nMartin\n")
    assert main(["prospects", *arguments, "-o", "calls.csv"]) == 2
    assert said in capsys.readouterr().err
    assert (tmp_path / "calls.csv").read_text() == "nom\nMartin\n"
