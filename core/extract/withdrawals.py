"""Contacts that a page shows, and that must not be used: a former number, a fraudster's, a form's example."""

import re

from .markup import TARGET_END, TARGET_START
from .page_text import PageText

WITHDRAWN = "le site dit de ne pas l'utiliser"

_REACH = 130
_CONTACT = rf"(?:{TARGET_START}[^{TARGET_END}]*{TARGET_END} )?(?:[\w.+-]+@[\w.-]+|\+?\d[\d .-]{{8,16}})"
_BEFORE = re.compile(
    r"\b(?:ancien(?:ne)?s? (?:numero|tel|fixe|portable|ligne|adresse|e?-?mail)"
    r"|n'(?:utilisez|appelez|ecrivez|composez) plus"
    r"|(?:ne plus |inutile d[e' ]{1,2})(?:utiliser|appeler|ecrire|composer)|(?:avons|ai) (?:supprime|abandonne|resilie)"
    r"|usurp|escroc|fraud|arnaqu|passer pour(?: nous| moi)?|faux (?:numero|e?-?mail)|fausse adresse"
    r"|du type(?= *:? *$)|a saisir|au format)"
    # Up to the contact, unless the sentence turns to the one that may be used.
    r"(?:(?!\b(?:nous|notre|nouve|seul|contact|appel|ecri|signal|remplac))[^,;:.!?\n\d@]){0,50}"
    rf"(?:{_CONTACT} ?(?:et|ou) [a-z' ]{{0,16}})?[ :(+]*(?:{TARGET_START}\w+:(?:[^{TARGET_END}]*{TARGET_END})?[ (+]*)?$"
)
_AFTER = re.compile(
    r"[ )]*(?:,(?:[^,.\n\d@]{5,70},)? )?(?:n(?:e |')[a-z]{3,12}(?<!ez) plus|a ete (?:pirate|resilie|supprime|desactive)"
    r"|est (?:actuellement |temporairement )?(?:hors service|en panne|en derangement|remplace)"
    r"|(?:et |, )?(?:je|nous) n[a-z' ]{3,14} plus acces|is no longer)"
    r"|[^\n]{0,60}\n?[^\n]{0,40}\b(?:ces coordonnees|ce numero)[^\n\d@]{0,60} pas (?:nous|les? notres?)\b"
    r"|[^\n]{0,60}\b(?:rien a voir avec|ce n'est pas) nous"
    r"|\n[^\n\d@]{0,80}\bci-dessus (?:est|sont) ce(?:lui|lles?|ux) d"
)


def is_withdrawn(text: PageText, start: int, end: int) -> bool:
    return bool(_AFTER.match(text.folded, end) or _BEFORE.search(text.before(start, _REACH).rpartition("\n")[2]))
