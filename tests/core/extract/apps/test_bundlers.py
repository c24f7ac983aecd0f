import shutil
import subprocess
from pathlib import Path

import pytest

from siteproof.demo.web import Host
from tests.core.extract.pages import OWN

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js and npm")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("sample"), tmp_path_factory.mktemp("apps") / "sample")
    subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    subprocess.run(["node", "build.mjs"], cwd=folder, check=True)
    return folder / "dist"


@pytest.mark.parametrize("name", ["vite-react", "vite-vue", "webpack-react"])
def test_a_bundled_app_is_read_like_any_site(built, made_up_web, verdict_of, name):
    files = {f"/{path.relative_to(built / name)}": path.read_bytes() for path in (built / name).rglob("*.*")}
    made_up_web.hosts["martin.fr"] = Host(files | {"/": files["/index.html"]})
    row = {"nom": "Menuiserie Martin", "ville": "Tarnos", "code_postal": "40220", "site_web": "martin.fr"}
    emails, phones, notice = (verdict_of(stage, **row) for stage in ("emails", "phones", "legal_mentions"))
    assert emails.values["emails"] == "atelier40@orange.fr"
    assert [seen.value for seen in phones.evidence if seen.accepted] == ["+33559641290"]
    assert (notice.values["siren_site"], notice.values["hebergeur"]) == (OWN, "Nuagix")
    assert notice.evidence[0].url.endswith(".js")
