from datetime import UTC, datetime

import polars as pl
import pytest

from siteproof.core.engine.exporting import export_run
from siteproof.schemas.columns import output_columns
from siteproof.schemas.errors import InputError
from siteproof.schemas.settings import Settings
from tests.core.store.made_up_runs import record_run

CRM = {
    "Réf. client": ["007", "008", "009"],
    "Société": ["Boulangerie Zéphyrin", "Garage Okapi", "Fleurs Ibis"],
    "Ville": ["Dax", "Pau", "Agen"],
    "Site web": ["à trouver", "okapi-auto.fr", None],
    "Tél": ["05 58 74 19 63", None, None],
    "Remarque": ["rappeler", None, None],
}


@pytest.fixture
def export(tmp_path):
    def export(table=CRM, **options):
        stages = ("site_finder", "emails", "phones")
        run = record_run(tmp_path / "home", table=table, stages=stages, columns=tuple(output_columns(stages)))
        done = export_run(Settings(home=tmp_path / "home"), run.run_id, tmp_path / "out.csv", **options)
        return pl.read_csv(tmp_path / "out.csv", infer_schema=False), done

    return export


def test_changed_rows_come_under_the_users_key_and_headers(export):
    rows, done = export(changed_only=True)
    assert rows.to_dict(as_series=False) == {
        "Réf. client": ["007", "008"],
        "Site web": ["https://zephyrin.fr/", "okapi-auto.fr"],
        "Tél": ["05 58 74 19 63", "+33559274185"],
    }
    today = datetime.now(UTC).astimezone().date().isoformat()
    assert pl.read_csv(done.changes_path, infer_schema=False).rows() == [
        ("007", "1", "Boulangerie Zéphyrin", "Site web", "à trouver", "https://zephyrin.fr/",
         "SIREN vérifié sur le site", "https://zephyrin.fr/", today),
        ("008", "2", "Garage Okapi", "Tél", None, "+33559274185", "trouvé", "https://okapi-auto.fr/", today),
    ]  # fmt: skip


def test_changes_can_be_limited_to_some_columns_and_rows(export):
    rows, _ = export(changed_only=True, columns="email", rows=[1, 2])
    assert rows.to_dicts() == [{"Réf. client": "008", "email": "atelier@okapi-auto.fr"}]


def test_a_key_that_changes_keeps_its_old_value(export):
    rows, _ = export(changed_only=True, columns="site_web", key="site web")
    assert rows.to_dicts() == [{"Site web": "à trouver", "site_web_new": "https://zephyrin.fr/"}]


def test_a_list_with_no_key_and_no_contact_gets_its_names_and_the_contacts(export):
    rows, done = export({"nom": ["Garage Okapi", "Fleurs Ibis"], "note": ["a", "b"]}, changed_only=True)
    assert done.key is None
    assert rows.rows() == [("Garage Okapi", "https://okapi-auto.fr/", "atelier@okapi-auto.fr", "+33559274185")]


def test_no_change_gives_a_header_alone(export):
    rows, done = export(changed_only=True, rows=[2])
    assert (rows.shape, done.rows) == ((0, 1), 0)


@pytest.mark.parametrize("wanted", [[1], pl.col("Ville") == "Pau"])
def test_chosen_rows_and_columns(export, wanted):
    rows, done = export(columns="email", rows=wanted)
    assert rows.columns == [*CRM, "email", "site_web_new"]
    assert (rows["email"].to_list(), done.rows) == (["atelier@okapi-auto.fr"], 1)


def test_a_condition_on_a_missing_column_is_refused(export):
    with pytest.raises(InputError, match="lacks"):
        export(rows=pl.col("Région") == "Est")
