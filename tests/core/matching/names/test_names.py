import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.matching.names import legal_forms, name_parts, name_words, strip_legal_form, strip_qualifier
from siteproof.core.values.text import words


@pytest.mark.parametrize(
    ("name", "stripped"),
    [
        ("SAS LABLAUDE Diégo", "LABLAUDE Diégo"),
        ("S.A.R.L. A B C", "A B C"),
        ("S A R L DUPONT", "DUPONT"),
        ("Dupont (sas)", "Dupont"),
        ("Ets Martin & Cie", "Martin"),
        ("Société Civile Immobilière du Lac", "du Lac"),
        ("Dupont SARL Peinture", "Dupont Peinture"),
        ("Elm Dental Ltd.", "Elm Dental"),
        ("Ste Dupont", "Dupont"),
        ("Ste Marie", "Ste Marie"),
        ("Chacun sa route", "Chacun sa route"),
        ("Scierie Sasha", "Scierie Sasha"),
        ("Limited Edition", "Limited Edition"),
        ("SARL", "SARL"),
    ],
)
def test_legal_forms(name, stripped):
    assert strip_legal_form(name) == stripped


def test_forms_are_named_under_one_spelling():
    assert legal_forms("Ets Dupont (E.U.R.L.)") == {"sarl"}


@pytest.mark.parametrize(
    ("name", "stripped"),
    [
        ("NALDEO - SITE DE TARNOS", "NALDEO"),
        ("Naldeo (Tarnos)", "Naldeo"),
        ("Naldeo agence de Tarnos", "Naldeo"),
        ("Naldeo - 40", "Naldeo"),
        ("Naldeo - Eau et déchets", "Naldeo - Eau et déchets"),
        ("Grande Agence de Voyages", "Grande Agence de Voyages"),
        ("Agence de Tarnos", "Agence de Tarnos"),
        ("Tarnos - Bureau des fêtes", "Tarnos - Bureau des fêtes"),
    ],
)
def test_qualifiers(name, stripped):
    assert strip_qualifier(name, "Tarnos") == stripped


def test_words_and_parts():
    assert name_words("SARL Hôtel St-Éloi - Agence Nord") == ["hotel", "saint", "eloi"]
    assert name_parts("Auberge Jean-Marc (DUPONT Yannick)") == ["Auberge Jean-Marc", "DUPONT Yannick"]


@given(
    st.lists(
        st.sampled_from(["SARL", "sa", "(", ")", " - ", "Site", "Pau", " ", "&", "cie", "."]) | st.text(max_size=2)
    )
)
def test_a_name_is_never_stripped_to_nothing(pieces):
    name = "".join(pieces)
    assert bool(name_words(name, "Pau")) == bool(words(name))
