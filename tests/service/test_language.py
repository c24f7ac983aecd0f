import ast
import re
from pathlib import Path

import pytest

import siteproof
from siteproof.service.language import (
    MESSAGE_CONTEXT,
    catalogue,
    preferred_language,
    translated_message,
)
from siteproof.service.rendering import environment
from tests.service.reading import texts

FRENCH = {"accept-language": "fr-FR,fr;q=0.9,en;q=0.8"}


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("fr-CA,en;q=0.5", "fr"),
        ("en-GB,fr;q=0.5", "en"),
        ("de, FR;q=0.7", "fr"),
        ("de", "en"),
        ("", "en"),
        (";,", "en"),
    ],
)
def test_the_first_language_that_we_have_is_chosen(header, language):
    assert preferred_language(header) == language


def test_the_catalogue_has_each_sentence_of_the_templates_and_no_other():
    templates = environment("en", "UTC")
    sources = (templates.loader.get_source(templates, name)[0] for name in templates.list_templates())
    used = {first_of(found) for source in sources for _, _, found in templates.extract_translations(source)}
    assert {first_of(entry.id) for entry in catalogue("fr") if entry.id and not entry.context} == used


def first_of(forms):
    return forms if isinstance(forms, str) else forms[0]


def test_a_translation_needs_no_value_that_its_english_lacks():
    def placeholders(forms):
        return set(re.findall(r"%\(\w+\)s|\{\w+\}", first_of(forms)))

    assert [one.id for one in catalogue("fr") if one.id and placeholders(one.string) - placeholders(one.id)] == []


def test_the_words_of_each_message_are_still_those_of_the_source():
    """Whoever rewords an error is told here that its French would no longer be found."""
    root = Path(siteproof.__file__).parent
    paths = (
        path for package in ("core", "flows", "schemas", "service", "tasks") for path in (root / package).rglob("*.py")
    )
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    written = "\n".join(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    messages = [entry.id for entry in catalogue("fr") if entry.context == MESSAGE_CONTEXT]
    phrases = {one: re.split(r"\{\w+\}|[.:;(]", one) for one in messages}
    reworded = [one for one in messages if not all(phrase.strip() in written for phrase in phrases[one])]
    assert not reworded, "Change these in service/fr.po too:\n" + "\n".join(reworded)


def test_a_message_is_translated_sentence_by_sentence_and_an_unknown_one_is_kept():
    assert (
        translated_message("This job has no row 7. Anything {else}.", "fr")
        == "Cette liste n’a pas de ligne 7. Anything {else}."
    )


def test_a_page_and_an_error_follow_the_browser(client, demo_run):
    job = f"/jobs/{demo_run.run_id}"
    assert texts(client.get(job), "h1 .pill") == ["Completed"]
    assert texts(client.get(job, headers=FRENCH), "h1 .pill") == ["Terminée"]
    assert client.get("/api/jobs/x", headers=FRENCH).json()["detail"] == "Cette liste n’existe pas, ou a été supprimée."


@pytest.mark.parametrize(
    ("content", "french"),
    [
        ("Export\nnom,ville\nAlba,Dax\n", "Les lignes situées au-dessus de l’en-tête sont ignorées (ligne 1)."),
        ("nom,siret\n" + "Alba,12\n" * 7, "(lignes 2, 3, 4, 5, 6 et 2 autres)."),
        ("<!doctype html><html><body><p>Connexion", "Impossible de lire a.csv : c’est une page web, pas une liste."),
    ],
)
def test_what_the_list_reader_says_reaches_the_page_in_french(client, content, french):
    [notice] = texts(client.post("/preview", files={"file": ("a.csv", content)}, headers=FRENCH), ".notice")
    assert french in notice


@pytest.mark.parametrize(
    ("fields", "french"),
    [
        ({"naf": "plombir", "departement": "53"}, "'plombir' n’est ni un métier connu"),
        ({"naf": "plombier", "departement": "Mayen"}, "'MAYEN' n’est pas un numéro de département"),
        ({"naf": "43.91", "departement": "53"}, "43.91 désigne un métier en NAF rév. 2"),
        ({"naf": "plombier", "ville": "Nullepart"}, "'Nullepart' n’est pas une commune"),
        ({"naf": "plombier", "ville": "Saint-Denis"}, "Plusieurs communes s’appellent"),
    ],
)
def test_a_mistake_in_the_search_for_prospects_is_told_in_french(client, fields, french):
    assert client.post("/api/jobs/prospects", data=fields, headers=FRENCH).json()["detail"].startswith(french)
