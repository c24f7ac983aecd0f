import pytest

from siteproof.cli import main
from siteproof.service.supervisor import Addresses

TOKEN = "3f9a" * 12


@pytest.mark.parametrize("journal", ["this stream", "another stream", None])
def test_the_token_is_printed_anywhere_but_in_the_journal(tmp_path, monkeypatch, journal):
    addresses = Addresses(pages="http://127.0.0.1:8420", prefect_ui="http://127.0.0.1:4200", token=TOKEN)
    monkeypatch.setattr("siteproof.cli.serve.run_service", lambda _, __, on_ready: on_ready(addresses))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.delenv("JOURNAL_STREAM", raising=False)
    with (path := tmp_path / "output").open("w") as output, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", output)
        if journal:
            stream = (path if journal == "this stream" else tmp_path).stat()
            patch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
        assert main(["serve"]) == 0
    printed = path.read_text()
    if journal == "this stream":
        assert TOKEN not in printed and str(tmp_path / "home/token") in printed
    else:
        assert f"Pages       {addresses.pages}/?token={TOKEN}\n" in printed and f"Token       {TOKEN}\n" in printed
