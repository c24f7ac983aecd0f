"""The manual's commands run, and its tables leave nothing out."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from siteproof.cli import COMMANDS, application
from siteproof.demo.world import demo_world
from siteproof.schemas import reasons
from siteproof.schemas.columns import STAGE_COLUMNS
from siteproof.schemas.settings import Settings
from tests.support.shops import start_command

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}


def blocks(page, language=r"\w*"):
    return [
        code
        for kind, code in re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.M | re.S)
        if re.fullmatch(language, kind)
    ]


def commands(page):
    lines = re.findall(r"^(?:\$ |\.venv/bin/)?siteproof ([a-z].*)", "".join(blocks(page)), re.M)
    return [shlex.split(re.sub(r"\[(--.*?)\]", r"\1", line), comments=True) for line in lines]


@pytest.mark.parametrize("words", [words for page in PAGES for words in commands(page)], ids=" ".join)
def test_each_documented_command_is_understood(words):
    command, _, _ = application().parse_args(words, exit_on_error=False)
    assert command.__module__ == f"siteproof.cli.{words[0]}"


@pytest.mark.slow
def test_the_commands_of_the_readme_and_of_the_runs_page_succeed(tmp_path, monkeypatch, prefect_server):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    with demo_world(tmp_path) as world:
        addresses = {name: value for name, value in world.settings if name.endswith("_url") and value}
        for name, value in (
            {f"SITEPROOF_{name.upper()}": url for name, url in addresses.items()} | world.web.environment()
        ).items():
            monkeypatch.setenv(name, value)
        for words in commands(ROOT / "README.md") + commands(ROOT / "docs/runs.md"):
            if words != ["serve"]:  # it runs until stopped, and has tests of its own
                command = start_command(*words)
                printed = command.communicate()[0]
                assert command.returncode == 0, (words, printed)
        for code in blocks(ROOT / "README.md", "python") + blocks(ROOT / "docs/runs.md", "python"):
            subprocess.run([sys.executable, "-c", code], check=True)


def test_every_setting_column_shared_reason_and_command_is_documented():
    settings = set(re.findall(r"SITEPROOF_(\w+)", PAGES[ROOT / "docs/settings.md"]))
    assert settings == {name.upper() for name in Settings.model_fields}
    shared = [value for name, value in vars(reasons).items() if name.isupper() and isinstance(value, str)]
    names = [*shared, *(column for columns in STAGE_COLUMNS.values() for column in columns)]
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs/runs.md"]] == []
    assert [name for name in COMMANDS if f"siteproof {name}" not in "".join(PAGES.values())] == []


def test_links_between_pages_lead_somewhere():
    targets = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page])]
    assert [link for page, link in targets if not (page.parent / link).exists()] == []
    assert {page.name for page in PAGES} - {Path(link).name for _, link in targets} == {"README.md"}
