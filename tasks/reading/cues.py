"""The words with which a page hands the floor to someone. Patterns match folded text, from the start of a word."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from siteproof.tasks.reading.parties import PARTIES, Speaker

_SITE = r"(?:du |de ce |de notre )?site(?: web| internet)?"
_MADE = r"(?:realisee?|concue?|creee?|developpee?|designe|imagine|propulse|fait|mise? en (?:ligne|place|page))"
_AND_MORE = r"(?:,? (?:et |& )?[a-z]{4,12}){0,2}"
# A word is a label when it ends its line or a colon follows: "Réalisation : X", but not "réalisation de vos travaux".
_LABEL = (
    rf"(?:(?:,| et| &| ?/| -) [a-z]{{4,15}}){{0,2}}(?: {_SITE}| web| internet| graphiques?| techniques?)?(?= ?(?::|\n))"
)

_ANYWHERE = {
    Speaker.OWNER: (
        "editeur", "editrice", f"edition {_SITE}", "edite par", "editee par", f"proprietaire(?: {_SITE}|(?= ?[:\n]))",
        "est la propriete", "appartient a", "exploite par", r"direct\w{2,4} (?:de )?(?:la )?(?:publication|redaction)",
        "responsable (?:de |du )?(?:la )?(?:publication|redaction|traitement|editorial|site)", "mentions? legales?",
        "identite de l", "identification de l", "informations legales", "nous (?:contacter|joindre|ecrire|trouver)",
        "contactez[ -]nous", "ecrivez[ -]nous", "nous contactant", "nos coordonnees", "me contacter",
        "contactez[ -]moi",
        "pour toute (?:question|demande|information|remarque)", "exercer (?:ces|vos|ce|ses|leurs?) droits?",
        "droits? d'acces", "delegue a la protection", "propriete intellectuelle", "donnees personnelles",
        "notre service client", "tous droits reserves", "copyright", "all rights reserved", "contact us", "email us",
        "call us", "get in touch", "owned (?:and operated )?by", "operated by", "data controller", "who we are",
        "our registered", "trading (?:name|as)",
    ),
    Speaker.HOST: (
        "hebergeur", f"hebergee?s?{_AND_MORE} (?:par|chez)", f"hebergement (?:{_SITE}|web|internet)",
        "hosted (?:by|with)",
        "web ?host(?:ing)?(?= ?[:\n])", "hosting (?:provider|company|by)", "2,? rue kellermann",
    ),
    Speaker.AGENCY: (
        f"site(?: web| internet)?(?: a ete| est)? {_MADE}{_AND_MORE} (?:par|avec)",
        "site(?: web| internet)? (?:par|by)",
        "webmaster", "webmestre", "web ?design(?:er)?(?= ?:| by| par)", "website (?:[a-z]{4,10} (?:and |& )?){0,2}by",
        "designed (?:and [a-z]{4,10} |& [a-z]{4,10} )?by", "developed by", "powered by", "propulse par",
        *(f"{word} {_SITE}(?= ?:| par)" for word in ("creation", "realisation", "conception")),
    ),
    Speaker.MEDIATOR: (
        "mediat(?:eur|rice|ion) (?:de la |de |a la )?consommation", "mediat(?:eur|ion) (?:du )?tourisme", "ombudsman",
    ),
    Speaker.REGULATOR: ("commission nationale (?:de l')?informatique", "information commissioner"),
    Speaker.OTHER: (
        "credits? photos?", "credits? photographiques?", "photos? (?:credits?|by)", "nos partenaires(?= ?[:\n])",
        "liens utiles(?= ?:)", "numeros (?:d'urgence|utiles)", "centre anti-?poison",
    ),
}  # fmt: skip
# Elsewhere, "Hébergement" is a campsite's lodging and "réalisé par" a mason's wall.
_IN_SMALL_PRINT = {
    Speaker.AGENCY: (
        *(f"{word}{_AND_MORE} par" for word in ("realisee?", "concue?", "creee?",
        "developpee?")), "une? (?:realisation|creation) ",
        *(f"{word}{_LABEL}(?= ?:)" for word in ("realisation", "conception", "creation", "design")),
        "built by", "made by", "created by", "design by",
    ),
}  # fmt: skip
_IN_LEGAL_TEXT = {
    Speaker.OWNER: ("edition(?= ?[:\n])", "coordonnees(?= ?\n)", "presentation du site", "le vendeur",
    "gerante?(?= ?:)"),
    Speaker.HOST: (
        f"hebergement{_LABEL}", "hebergement (?:est |sont )?(?:assure|fourni|realise)", "hebergee?s? (?:sur|en|aupres)",
        "prestataire d'hebergement", "stockage direct", f"hosting{_LABEL}", "nom de domaine(?= ?[:\n])", "registrar",
    ),
    Speaker.AGENCY: (
        *(f"{word}{_LABEL}" for word in (
            "realisation", "conception", "creation", "createur", "creatrice", "concepteur", "conceptrice",
            "realisateur",
            "developpement", "developpeur", "developpeuse", "design", "graphisme", "maintenance", "referencement",
            "prestataire", "credits?", "integration",
        )),
        *(f"{word}{_AND_MORE} {_SITE}" for word in ("realisation", "conception", "creation", "developpement")),
        "agence (?:web|digitale|de communication)", "responsable technique", "prestataire technique",
    ),
    Speaker.MEDIATOR: ("mediateur", "mediatrice", "mediation(?! numerique| culturelle| animale)", "dispute resolution"),
    Speaker.REGULATOR: (
        "autorite (?:de controle|de tutelle|des marches|competente)",
        "conseil (?:national |departemental |regional )?de l'ordre",
        "ordre (?:national )?des", "agence regionale de sante", "supervisory authority", "regulated by",
    ),
    Speaker.OTHER: (
        "assureur", "assurances?(?: [a-z]{2,15}){0,3}(?= ?[:\n])", "assuree? (?:par|aupres)", "souscrite? aupres",
        "garantie financiere", "garant(?= ?:)", "photograph(?:e|ies?)(?= ?:)", "photos?(?= ?:)",
        "sous-traitants?(?= ?[:\n])",
        "generateur de", "insurer", "insured (?:by|with)",
    ),
}  # fmt: skip
_NAMED = {
    speaker: tuple(p.spelling.replace("|", r"\b|") + r"\b" for p in PARTIES if p.speaker is speaker)
    for speaker in Speaker
}


class Cue(NamedTuple):
    start: int
    end: int
    speaker: Speaker


@lru_cache
def _patterns(small_print: bool, legal: bool) -> tuple[re.Pattern[str], list[tuple[Speaker, re.Pattern[str]]]]:
    tables = [_ANYWHERE, *([_IN_SMALL_PRINT] if small_print else []), *([_IN_LEGAL_TEXT, _NAMED] if legal else [])]
    each = {speaker: "|".join(cue for table in tables for cue in table.get(speaker, ())) for speaker in Speaker}
    # Named groups would tell the speaker at once, but stop the engine from skipping alternatives on their first letter.
    return re.compile(rf"\b(?:{'|'.join(each.values())})"), [(who, re.compile(cues)) for who, cues in each.items()]


def cues_in(folded: str, start: int, end: int, *, small_print: bool, legal: bool) -> Iterator[Cue]:
    """`small_print` is a footer or legal text."""
    any_cue, by_speaker = _patterns(small_print, legal)
    for cue in any_cue.finditer(folded, start, end):
        yield Cue(*cue.span(), next(who for who, cues in by_speaker if cues.match(folded, cue.start(), end)))
