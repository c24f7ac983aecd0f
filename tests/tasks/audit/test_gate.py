import hashlib
import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.extract.stack.builder import Basis, Builder
from siteproof.core.extract.stack.tools import Tool
from siteproof.core.extract.stack.vendors import Category, read_table
from siteproof.tasks.audit.brief import compose
from siteproof.tasks.audit.claims import forbidden_claims, own_words
from siteproof.tasks.audit.gate import GateError, problems_in, publish
from siteproof.tasks.audit.replies import Observation, Reply
from siteproof.tasks.audit.reviews import Review
from siteproof.tasks.audit.wording import wording
from tests.tasks.audit.clinic import HOME, made_up_audit

HOSTILE = [
    "9 €",
    "5/5",
    " - ",
    "Crisp",
    "no booking",
    "`",
    "``",
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "## X",
    "<b>",
    "[a](b)",
    "\\",
]


def with_line(audit, section, line):
    heading = f"## {wording(audit.lang).sections[section]}\n"
    return compose(audit).replace(heading, f"{heading}{line}\n")


@pytest.mark.parametrize(
    ("section", "line", "problem"),
    [
        ("stack", "The site gets 7/10.", "a score"),
        ("stack", "It is a 6 out of 10.", "a score"),
        ("stack", "Note de huit.", "a score"),
        ("stack", "Visits fall by 30%.", "a score"),
        ("stack", "That costs £2,000 a month.", "money"),
        ("stack", "Environ 300 euros.", "money"),
        ("stack", "They run on dentally.", "vendor"),
        ("stack", "The practice has no chat.", "absence"),
        ("stack", "It doesn’t take payments.", "absence"),
        ("stack", "Le cabinet n’a pas de formulaire.", "absence"),
        ("stack", "<script>alert(1)</script>", "markup"),
        ("follow_up", "Verdict: what was seen holds up.", "verdict"),
        ("follow_up", "Their follow-up is weak.", "verdict"),
    ],
)
def test_a_failure_names_the_line_and_leaves_the_previous_brief(tmp_path, section, line, problem):
    audit, path = made_up_audit(), tmp_path / "brief.md"
    publish(compose(audit), audit, path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    text = with_line(audit, section, line)
    with pytest.raises(GateError, match=rf"line {text.splitlines().index(line) + 1}: [^:]*{problem}"):
        publish(text, audit, path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("discovered", "allowed"), [(5, True), (6, False)])
def test_the_website_verdict_needs_three_fifths_of_the_pages(discovered, allowed):
    audit = made_up_audit(pages=made_up_audit().dump.crawl.pages * 3, discovered=discovered)
    assert (not list(problems_in(with_line(audit, "website", "Verdict: mixed."), audit))) is allowed


def test_every_section_and_the_stamp_must_be_there():
    audit = made_up_audit()
    assert "Structured data" in next(problems_in(compose(audit).replace("## Structured data\n", ""), audit))
    assert "run ID" in next(problems_in(compose(audit).replace("run-1", "run-0"), audit))


def test_the_manifest_ties_the_brief_to_its_run_and_crawl(tmp_path):
    audit, path = made_up_audit(), tmp_path / "brief.md"
    publish(compose(audit), audit, path)
    manifest = json.loads((tmp_path / "brief.md.manifest.json").read_text())
    assert manifest["brief_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (manifest["run_id"], manifest["crawl_revision"]) == ("run-1", audit.dump.crawl.revision)
    assert f"Run `run-1`, {manifest['date']}" in path.read_text()


@given(st.lists(st.sampled_from(HOSTILE) | st.text(max_size=4), max_size=8).map("".join), st.sampled_from(["en", "fr"]))
def test_no_text_from_a_site_fails_the_gate_or_adds_markup(text, lang):
    def audit_with(said):
        builder = Builder(said, None, Basis.CREDIT, HOME + said, said)
        contacts = {"phone": [], "email": [said], "social": []}
        return made_up_audit(lang, text=said, site=said, builder=builder, contacts=contacts, legal_page=HOME + said)

    brief = compose(audit := audit_with(f"x{text}"))
    assert list(problems_in(brief, audit)) == []
    assert list(map(own_words, brief.splitlines())) == list(map(own_words, compose(audit_with("x")).splitlines()))
    assert not re.search(r"[<>\[\]]", brief)


def test_a_titles_prices_and_ratings_stay_out_of_the_brief():
    assert "`Pizza Nino - … - …`" in compose(made_up_audit(text="Pizza Nino - dès 9 € - 4,8/5"))


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_no_sentence_or_vendor_of_our_own_trips_the_gate(lang):
    sentences = []
    for part in msgspec.structs.astuple(wording(lang)):
        sentences += part.values() if isinstance(part, dict) else [part]
    assert [text for text in sentences if forbidden_claims(own_words(re.sub(r"{\w+}", "…", text)), [])] == []
    tools = [Tool(row["name"], Category(row["category"]), [HOME], [], [], "") for row in read_table("vendors.csv")]
    for shown in (tools, tools[::2], tools[1::2]):
        assert list(problems_in(compose(audit := made_up_audit(lang, tools=shown)), audit)) == []


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_no_label_counts_as_a_verdict_in_a_review_that_may_give_none(lang):
    observations = [Observation(name, "…") for name in wording(lang).labels]
    review = Review("accepted", Reply(observations, ["… ?"], None))
    audit = made_up_audit(lang, discovered=9, reviews={"website": review, "follow_up": review})
    assert list(problems_in(compose(audit), audit)) == []


def test_both_languages_have_the_same_entries():
    english, french = (msgspec.structs.astuple(wording(lang)) for lang in ("en", "fr"))
    assert [list(part) for part in english if isinstance(part, dict)] == [
        list(p) for p in french if isinstance(p, dict)
    ]
