"""What the register's verdicts do to the stages that follow."""

import polars as pl

import siteproof
from siteproof.core.sources.sync import refresh
from siteproof.schemas import reasons
from siteproof.schemas.settings import Settings
from tests.core.register.made_up import BAYONNE, Firm, site, write_stock
from tests.core.sources.samples import rge_json


def test_no_contact_comes_from_a_closed_hidden_or_slipped_identifier(tmp_path, monkeypatch, prefect_server):
    monkeypatch.setenv("SITEPROOF_OFFLINE", "true")
    firms = [
        Firm("DARRIGADE", site(closed_on="2026-03-01"), state="C"),
        Firm("DISCRETIS", status="P"),
        Firm("CAZENAVE"),
        Firm("VOILERIE ADOUR", site(BAYONNE)),
    ]
    refresh(Settings(), "sirene", write_stock(tmp_path, firms))
    phones = [{"siret": firm.sirets[0], "telephone": f"055900000{number}"} for number, firm in enumerate(firms)]
    (tmp_path / "rge.json").write_bytes(rge_json(phones))
    refresh(Settings(), "rge", [tmp_path / "rge.json"])
    pl.DataFrame({
        "nom": ["Darrigade", "Discretis", "Cazenave"],
        "ville": "Tarnos",
        "siren": [firms[0].siren, firms[1].siren, firms[3].siren],
        "nom_legal": [firms[0].name, firms[1].name, firms[3].name],
    }).write_csv(tmp_path / "list.csv")  # fmt: skip
    siteproof.enrich(tmp_path / "list.csv", output=tmp_path / "out.csv", stages="sirene,opendata")
    rows = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert rows["opendata_match"].to_list()[:2] == [reasons.CLOSED, reasons.NOT_DIFFUSIBLE]
    assert rows["telephone"].to_list() == [None, None, "+33559000002"]
    assert rows.select("siren", "siren_new").row(2) == (firms[3].siren, firms[2].siren)
