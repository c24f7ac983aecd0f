import pytest

from siteproof.core.register.officers import Officer, head_among
from siteproof.demo.web import Host
from siteproof.schemas import reasons
from siteproof.tasks import officers
from tests.core.register.made_up import MASK, Firm, MadeUpApi, decide

COLUMNS = ("dirigeant_nom", "dirigeant_fonction", "chiffre_affaires", "chiffre_affaires_annee")


def person(role, surname="ROY (PETIT)", first_names="ANNE-LAURE MARIE"):
    return {"type_dirigeant": "personne physique", "nom": surname, "prenoms": first_names, "qualite": role}


def company(role, firm):
    return {"type_dirigeant": "personne morale", "siren": firm.siren, "denomination": firm.name, "qualite": role}


AUDITOR = person("Commissaire aux comptes titulaire", "COMPTE", "LUC")
HOLDING = Firm("ROY INVEST", officers=[person("Gérant")], finances={"2024": {"ca": 9}})
FIRMS = {
    Firm("A", officers=[AUDITOR, person("Gérant")], finances={"2024": {"ca": 512000, "resultat_net": 1}}): (
        "Anne-Laure Roy", "Gérant", "512000", "2024",
    ),
    Firm("B", officers=[AUDITOR, person("Liquidateur")], finances={"2023": {"ca": 0}}): (None,) * 4,
    Firm(("PAUL", "LARRIEU"), officers=[person(None, "LARRIEU", "PAUL")]): (
        "Paul Larrieu", "Entrepreneur individuel", None, None,
    ),
    Firm("C", status="P", officers=[person("Gérant", MASK, MASK)], finances={"2024": {"ca": 5}}): (None,) * 4,
    Firm("D", state="C", officers=[person("Gérant")], finances={"2019": {"ca": 5}}): (None,) * 4,
}  # fmt: skip
SUBSIDIARY = Firm("E", officers=[AUDITOR, company("Président de SAS", HOLDING)])


@pytest.fixture
def settings(made_up_web):
    made_up_web.hosts["127.0.0.1"] = Host(handler=MadeUpApi([*FIRMS, HOLDING, SUBSIDIARY]))
    return made_up_web.settings(sirene_api_url=f"http://127.0.0.1:{made_up_web.http_port}", sirene_api_rate=5000)


@pytest.mark.parametrize("options", [{}, {"stage": officers.STAGE}], ids=["sirene", "officers"])
def test_both_stages_give_the_head_and_the_turnover(settings, options):
    verdicts = decide(settings, *({"siren": firm.siren} for firm in FIRMS), **options)
    assert [tuple(map(verdict.values.get, COLUMNS)) for verdict in verdicts] == list(FIRMS.values())
    assert [verdict.reason for verdict in verdicts[3:]] == [reasons.NOT_DIFFUSIBLE, reasons.CLOSED]


def test_a_holding_is_followed_to_its_own_head(settings):
    (verdict,) = decide(settings, {"siret": SUBSIDIARY.sirets[0]}, stage=officers.STAGE)
    role = "Gérant de ROY INVEST, Président de SAS"
    assert verdict.values == {"dirigeant_nom": "Anne-Laure Roy", "dirigeant_fonction": role}


@pytest.mark.parametrize(
    ("roles", "head"),
    [
        (["Administrateur", "Président du conseil d’administration", "Directeur Général"], "Directeur Général"),
        (["Directeur Général", "Président de SAS"], "Président de SAS"),
        (["Autre", "Associé, Gérant"], "Gérant"),
        (["Vice-président", "Président du conseil de surveillance", "Directeur général délégué", None], None),
        (["Gérant, Liquidateur", "Administrateur judiciaire"], None),
    ],
)
def test_who_is_in_charge(roles, head):
    found = head_among([Officer("ROY", "ANNE", role) for role in roles])
    assert (found and found.role) == head
