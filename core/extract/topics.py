"""Telling from a link's text and path, in French and English, what the page behind it is about."""

import re
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote

from ..values.text import words


class Topic(Enum):
    CONTACT = auto()
    LEGAL = auto()  # the legal notice
    TERMS = auto()  # terms and privacy policy, which stand in for the legal notice in the UK
    ABOUT = auto()
    PRICING = auto()


# For each topic: what names it outright, then what may lead to it.
_WORDINGS = {
    Topic.CONTACT: (
        r"(?:nous |me |page )?contact(?:s|er|ez|e)?(?: ?(?:us|nous|moi|me))?|(?:nos )?coordonnees|get in touch"
        r"|nous (?:joindre|ecrire)",
        r"contact(?!olog|less)\w*|nouscontacter|coordonnees|nous (?:trouver|joindre|ecrire|situer)|infos? pratiques?"
        r"|informations pratiques|plan d acces|^acces(?: et \w+| horaires)?$|find us|get in touch|enquir(?:y|ies)"
        r"|^(?:une|des) questions?$|^(?:demande de )?devis(?: gratuit)?$"
        r"|^nos (?:magasins|agences|boutiques|adresses|points de vente)$",
    ),
    Topic.LEGAL: (
        r"(?:mentions?|infos?|informations?|notices?) ?legale?s?|legal(?: notices?| information)?|imprint|impressum",
        r"mentions?(?: ?l\w+|$)|legale?s?\b|legals|company (?:information|details)|^credits$",
    ),
    Topic.TERMS: (
        r"cgv|cgu|conditions generales(?: \w+){0,3}|terms(?: (?:and )?conditions| of \w+)?|privacy(?: policy| notice)?"
        r"|(?:politique (?:de )?)?confidentialite",
        r"cg[uv]\b|conditions (?:generales|d utilisation|de vente)|terme?s\b|t cs?\b|privacy|confidentialite|rgpd|gdpr"
        r"|donnees personnelles|vie privee",
    ),
    Topic.ABOUT: (
        r"a ?propos(?: de (?:nous|moi))?|about(?: ?us| me)?|qui (?:sommes nous|suis je)",
        r"a ?propos|about\b|qui (?:sommes|suis)|(?:notre|l) (?:entreprise|histoire|equipe|societe)|^presentation$"
        r"|our story|who we are",
    ),
    Topic.PRICING: (
        r"(?:nos |les |mes |our )?(?:tarifs?|prix|prices|pricing|fees|rates|price list)",
        r"tarif\w*|prix\b|pric(?:es?|ing)\b|fees\b|rates\b|honoraires|forfaits?|formules|abonnements?|plans$"
        r"|^(?:la |notre )?carte$|^(?:nos )?menus$|^(?:nos )?(?:offres|prestations)$",
    ),
}
_PATTERNS = {topic: (re.compile(named), re.compile(rf"\b(?:{hint})")) for topic, (named, hint) in _WORDINGS.items()}
_ANY_TOPIC = re.compile(rf"\b(?:{'|'.join(pattern for pair in _WORDINGS.values() for pattern in pair)})")
_EXTENSION = re.compile(r"(?:/index)?\.(?:s?html?|php\d?|aspx?|jsp|cfm)\b")
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|jpe?g|png|gif|webp|svg|zip|docx?|xlsx?|mp[34]|vcf|ics|css|js|xml)(?:$|\?)|/cdn-cgi/|/wp-json/"
)
_LONGEST_TEXT, _LONGEST_SLUG = 10, 7  # in words; a longer one is an article's title


def scores(text: str, path: str) -> dict[Topic, int]:
    """How surely a link leads to each topic it may lead to. The higher the surer."""
    found = dict(_scores_of(text[:100], _LONGEST_TEXT))
    for topic, score in _scores_of_path(path.lower()).items():
        found[topic] = found.get(topic, 0) + score
    return found if found and not _NOT_A_PAGE.search(path.lower()) else {}


@lru_cache(maxsize=4096)
def _scores_of_path(path: str) -> dict[Topic, int]:
    folder, _, query = _EXTENSION.sub("", unquote(path[:300])).partition("?")
    name = folder.rstrip("/").rpartition("/")[2]
    return _scores_of(name) or _scores_of(" ".join(pair.partition("=")[2] for pair in query.split("&")))


@lru_cache(maxsize=4096)
def _scores_of(label: str, most_words: int = _LONGEST_SLUG) -> dict[Topic, int]:
    parts = words(label)
    label = " ".join(parts)
    if len(parts) > most_words or not _ANY_TOPIC.search(label):
        return {}
    rated = {
        topic: 3 if named.fullmatch(label) else bool(hint.search(label)) for topic, (named, hint) in _PATTERNS.items()
    }
    return {topic: int(score) for topic, score in rated.items() if score}
