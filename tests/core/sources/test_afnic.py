import random
from datetime import UTC, datetime, timedelta

import pytest

from siteproof.core.sources.afnic import open_index
from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from siteproof.schemas.errors import ServiceError
from tests.core.sources.samples import afnic_csv, zipped

NAMES = (
    "menuiserie-lablaude.fr",
    "LABLAUDE.fr",
    "la-blaude.fr",
    "lablaude.asso.fr",
    "café-lablaude.fr",
    "blau-lab-aude.fr",
)


@pytest.fixture
def index(import_file, settings):
    import_file("afnic", afnic_csv(*NAMES) + b"lablaude-sas.fr;PARIS;01-02-2015;03-04-2020\n")
    return open_index(settings)


def test_there_is_no_index_before_a_sync(settings):
    assert open_index(settings) is None


def test_withdrawn_names_do_not_exist(index):
    asked = [*(f"filler{number}.fr" for number in range(600)), "lablaude.fr", "lablaude-sas.fr", "lablaude.com"]
    assert index.exists(asked) == {"lablaude.fr"}


def test_a_word_is_found_through_hyphens_and_accents_shortest_first(index):
    assert index.containing("Lablaude", 10) == [
        "lablaude.fr", "la-blaude.fr", "xn--caf-lablaude-deb.fr", "lablaude.asso.fr", "menuiserie-lablaude.fr",
    ]  # fmt: skip
    assert index.containing("la blaude", 2) == ["lablaude.fr", "la-blaude.fr"]
    assert index.containing(["lablaude", "café"]) == ["xn--caf-lablaude-deb.fr"]


@pytest.mark.parametrize("word", ["asso", "la", "", '" OR "lab', "%", []])
def test_suffixes_short_words_and_operators_find_nothing(index, word):
    assert index.containing(word) == []


def test_it_agrees_with_a_plain_search(import_file, settings):
    rng = random.Random(1)
    names = {"".join(rng.choices("abc-", k=rng.randint(3, 9))) + ".fr" for _ in range(400)}
    import_file("afnic", afnic_csv(*names))
    for _ in range(50):
        parts = ["".join(rng.choices("abc", k=size)) for size in (rng.randint(3, 5), rng.randint(1, 3))]
        expected = [name for name in names if all(part in name.replace("-", "") for part in parts)]
        assert open_index(settings).containing(parts, 5) == sorted(expected, key=lambda name: (len(name), name))[:5]


def test_the_newest_published_month_is_taken(made_up_web):
    def path(days_ago):
        return f"/{datetime.now(UTC) - timedelta(days_ago):%Y%m}_OPENDATA_A-NomsDeDomaineEnPointFr.zip"

    settings = made_up_web.settings(afnic_url="https://files.example.fr")
    made_up_web.hosts["files.example.fr"] = host = Host()
    with pytest.raises(ServiceError, match="--from"):
        refresh(settings, "afnic")
    host.pages = {path(days): zipped({"a.csv": afnic_csv(name)}) for days, name in ((65, "new.fr"), (130, "old.fr"))}
    assert refresh(settings, "afnic").date.replace("-", "")[:6] == path(65)[1:7]
    assert open_index(settings).exists(["new.fr", "old.fr"]) == {"new.fr"}
