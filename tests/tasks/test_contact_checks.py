import pytest

from siteproof.core.engine.checking import checked
from siteproof.core.engine.stage import load_stage
from siteproof.core.web.visit import Visit
from siteproof.demo.web import Host
from siteproof.schemas.records import Action, Company
from siteproof.schemas.stages import STAGES
from tests.core.extract.pages import paths_asked, site

ROW = {"nom": "Menuiserie Martin", "ville": "Tarnos", "code_postal": "40220", "site_web": "martin.fr"}
STRANGER = (
    "<title>Garage Leroux</title><h1>Garage Leroux</h1><p>Réparation toutes marques.</p>"
    "<footer>© Garage Leroux, 2 quai Vert, 56000 Vannes, 02 97 21 12 90, contact@ancien.fr</footer>"
)


@pytest.fixture
def check(made_up_web, on_web):
    made_up_web.hosts |= {
        "martin.fr": site(
            "contact@martin.fr<footer>3 rue Haute, 40220 Tarnos, 05 59 64 12 90, fax 05 59 64 12 91</footer>",
            "paul@martin.fr, 06 71 45 12 90, vieux@disparu.fr",
            "<h2>Hébergeur</h2>aide@nuagix.fr",
        ),
        "nuagix.fr": Host(),
        "ancien.fr": Host({"/": STRANGER}),
        "avendre.fr": Host({"/": "<h1>avendre.fr</h1><p>Ce nom de domaine est à vendre."}),
        "sansmail.fr": Host(accepts_mail=False),
        "enpanne.fr": Host(dns_fails=True),
    }

    def run(stage, **cells):
        verdict = on_web(lambda web: load_stage(stage).check(Visit(Company(**ROW | cells), web)))
        return verdict.values[f"{STAGES[stage].checks}_check"]

    return run


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("Contact@Martin.fr", "confirmed"),
        ("paul@martin.fr", "confirmed"),
        ("direction@martin.fr", "unverified"),
        ("martin40@orange.fr", "unverified"),
        ("aide@nuagix.fr", "unverified"),
        ("contact@enpanne.fr", "unverified"),
        ("martin.tarnos@ancien.fr", "unverified"),
        ("vieux@disparu.fr", "outdated"),
        ("contact@sansmail.fr", "outdated"),
        ("contact@avendre.fr", "outdated"),
        ("contact@ancien.fr", "outdated"),
    ],
)
def test_a_given_address(check, address, outcome):
    assert check("emails", email=address) == outcome


def test_a_strangers_site_confirms_nothing(check):
    assert check("emails", site_web="ancien.fr", email="contact@ancien.fr") == "outdated"


def test_a_joined_address_costs_no_search_of_the_site(check, made_up_web):
    assert check("emails", email="martin40@orange.fr", joined="email") == "unverified"
    assert paths_asked(made_up_web) == []
    assert check("emails", email="paul@ancien.fr", joined="email") == "outdated"


@pytest.mark.parametrize(
    ("address", "kind"),
    [("martin@martin.fr", "generic"), ("martin40@orange.fr", "webmail"), ("paul@martin.fr", "nominative")],
)
@pytest.mark.usefixtures("check")
def test_a_joined_address_gets_its_type(on_web, address, kind):
    company = Company(**ROW, email=address, joined="email")
    verdict = on_web(lambda web: checked(load_stage("emails"), Action.VET, Visit(company, web)))
    assert verdict.values == {"email_type": kind}


@pytest.mark.parametrize(
    ("number", "outcome"),
    [
        ("05.59.64.12.90", "confirmed"),
        ("+33671451290", "confirmed"),
        ("05 59 64 12 91", "unverified"),
        ("04 78 45 12 90", "unverified"),
    ],
)
def test_a_given_number(check, number, outcome):
    assert check("phones", telephone=number) == outcome


def test_a_persons_rejection_beats_the_site(check):
    assert check("emails", email="contact@martin.fr", rejected="contact@martin.fr") == "outdated"
    assert check("phones", telephone="0559641290", rejected="+33559641290") == "outdated"
