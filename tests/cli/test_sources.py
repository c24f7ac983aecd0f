import subprocess
import sys

import pytest

from siteproof.cli import main
from siteproof.core.sources import current_copy
from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from siteproof.schemas.settings import load_settings
from tests.core.sources.samples import afnic_csv, osm_csv


def test_the_listing_shows_date_size_and_licence(tmp_path, capsys):
    (path := tmp_path / "202611_names.csv").write_bytes(afnic_csv("martin.fr", "durand.fr"))
    refresh(load_settings(), "afnic", [path])
    assert main(["sources"]) == 0
    lines = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines() if line.strip()}
    assert lines["afnic"][:2] == ["2026-11-01", "2"] and "kB" in lines["afnic"]
    assert lines["osm"] == ["on", "first", "use", "ODbL", "1.0"]
    assert lines["sirene"][:2] == ["not", "synced"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["insee"], "Unknown data set"),
        (["afnic", "--from", "nowhere.csv"], "no such file"),
        (["rge", "osm", "--from", __file__], "exactly one"),
        ([], "No set is synced yet"),
    ],
)
def test_what_cannot_work_is_refused_at_once(arguments, message, capsys):
    assert main(["sources", "sync", *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_with_no_name_every_synced_set_is_refreshed_despite_a_failure(made_up_web, monkeypatch, tmp_path):
    settings = made_up_web.settings()
    for name, content in {"osm": osm_csv([{"name": "Zinc", "com_insee": "35238"}]), "afnic": afnic_csv("a.fr")}.items():
        (tmp_path / name).write_bytes(content)
        refresh(settings, name, [tmp_path / name])
    made_up_web.hosts["files.example.fr"] = Host({"/names.csv": afnic_csv("a.fr", "b.fr")})
    monkeypatch.setenv("SITEPROOF_AFNIC_URL", "https://files.example.fr/names.csv")
    monkeypatch.setenv("SITEPROOF_OSM_URL", "https://files.example.fr/gone.zip")
    done = subprocess.run([sys.executable, "-m", "siteproof", "sources", "sync"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "siteproof: osm answered HTTP 404")
    assert "Traceback" not in done.stderr
    assert done.stdout.startswith("afnic: 2 rows") and "osm" not in done.stdout
    assert [current_copy(settings, name).rows for name in ("osm", "afnic")] == [1, 2]
