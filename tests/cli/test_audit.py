import json
import subprocess
import sys

import duckdb
import pytest

from siteproof.cli import main
from siteproof.core.lists.reading import READ_EXTENSIONS
from siteproof.demo.web import Host
from siteproof.tasks.audit.target import audited_url
from tests.tasks.audit.clinic import CLINIC, clinic_pages

SELVES = (
    "localhost", "http://LOCALHOST.:8000/", "app.localhost", "127.1", "http://2130706433/", "0x7f000001", "0177.0.0.1",
    "http://[::1]/", "::1", "[::ffff:127.0.0.1]", "0.0.0.0", "0", "[::]", "127.0.0.1.", "http://a.fr@127.0.0.1/",
)  # fmt: skip


@pytest.mark.parametrize("address", SELVES)
def test_this_machine_is_refused_in_any_spelling(address, tmp_path, capsys):
    (brief := tmp_path / "brief.md").write_text("previous")
    assert main(["audit", address, "--write-to", str(brief)]) == 2
    assert "this machine" in capsys.readouterr().err
    assert brief.read_text() == "previous"


def test_the_refusal_loads_nothing_slow():
    code = (
        "import sys; from siteproof.cli import main; status = main(['audit', '127.1', '--write-to', 'b.md']);"
        "print(status, sorted({'prefect', 'polars', 'aiohttp'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "2 []\n"


def test_a_name_that_only_looks_like_localhost_is_ordinary():
    assert audited_url("user:secret@localhost-dental.co.uk") == "https://localhost-dental.co.uk/"


@pytest.mark.parametrize(
    "arguments",
    [
        ["ftp://a.fr", "--write-to", "b.md"],
        ["a.fr", "--write-to", "no/such/folder/b.md"],
        ["a.fr", "--write-to", "b.md", "--from", "missing.json"],
        ["missing.json", "--write-to", "b.md"],
    ],
)
def test_bad_input_is_refused_before_any_work(arguments, tmp_path):
    assert main(["audit", *arguments]) == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("extension", sorted({*READ_EXTENSIONS} - {".json"}))  # that one is an evidence dump
def test_a_list_in_any_format_is_not_taken_for_an_address(extension, tmp_path, capsys):
    assert main(["audit", f"missing{extension}", "--write-to", "briefs", "--offline"]) == 2
    assert "There is no file" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_runs_go_on_record_and_a_failed_one_leaves_the_previous_brief(made_up_web, tmp_path, capsys):
    made_up_web.hosts[CLINIC] = Host(clinic_pages())
    brief = tmp_path / "brief.md"
    assert main(["audit", CLINIC, "--write-to", "brief.md"]) == 0
    written, manifest = brief.read_text(), json.loads((tmp_path / "brief.md.manifest.json").read_text())

    (tmp_path / "list.csv").write_text(
        f"nom,site_web\nOrmes,{CLINIC}\nSans site,\nDisparu,disparu.fr\nBis,www.{CLINIC}"
    )
    assert main(["audit", "list.csv", "--write-to", "briefs", "--lang", "fr"]) == 1
    assert "disparu.fr" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "briefs").glob("*.md")] == [f"{CLINIC}.md"]

    del made_up_web.hosts[CLINIC]
    assert main(["audit", CLINIC, "--write-to", "brief.md"]) == 1
    assert brief.read_text() == written
    with duckdb.connect(tmp_path / "home" / "results.duckdb", read_only=True) as database:
        runs = database.sql("select run_id::text, status, output_hash from runs order by started_at").fetchall()
    assert runs[0] == (manifest["run_id"], "completed", manifest["brief_sha256"])
    assert [status for _, status, _ in runs[1:]] == ["failed", "failed"]
    assert manifest["run_id"] in written
