"""The words with which a page hands the floor to someone. Patterns match folded text, from the start of a word.

Each pattern starts with a plain letter or digit and has no capturing group.
"""

import re
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from siteproof.tasks.reading.page_text import Zone
from siteproof.tasks.reading.parties import PARTIES, Speaker

_SITE = r"(?:du |de ce |de notre )?site(?: web| internet)?"
_MADE = r"(?:realisee?|concue?|creee?|developpee?|designe|imagine|propulse|fait|mise? en (?:ligne|place|page))"
_AND_MORE = r"(?:,? (?:et |& )?[a-z]{4,12}){0,2}"
# A word is a label when it ends its line or a colon follows: "Réalisation : X", but not "réalisation de vos travaux".
_LABEL = (
    rf"(?:(?:,| et| &| ?/| -) [a-z]{{4,15}}){{0,2}}(?: {_SITE}| web| internet| graphiques?| techniques?)?(?= ?(?::|\n))"
)
# What may come before such a word on its line. It is not a label in "Martin Création" or "date de création :".
_BEFORE_LABEL = re.compile(r"(?:^|[^a-z :]|\b(?:l[ea]|et|notre|votre|site|web|[ivx]{1,4}|article \w{1,3} ?:)) ?$")
_BEFORE_NOUN = ("de ", "d'", "en ")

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
        "hebergeur", f"hebergee?{_AND_MORE} (?:par|chez)(?! l'habitant| nos| vos)",
        f"hebergement (?:{_SITE}|web|internet)",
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
        *(f"{word}(?=[^\\n:]{{0,40}}:){_LABEL}" for word in ("realisation", "conception", "creation", "design")),
        "built by", "made by", "created by", "design by",
    ),
}  # fmt: skip
_IN_LEGAL_TEXT = {
    Speaker.OWNER: (
        f"edition{_LABEL}", "coordonnees(?= ?\n)", "presentation du site", "le vendeur",
        # These take in the regulator's name, which would otherwise be a cue.
        "inscrite? (?:a|au|aupres) [^\n,]{0,45}?ordre", "declar[a-z]{1,5} (?:a la |aupres de la )?cnil",
    ),
    Speaker.HOST: (
        f"hebergement{_LABEL}", "hebergement (?:est |sont )?(?:assure|fourni|realise)",
        "hebergee?s? (?:sur|en|via|aupres)",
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
        "agence (?:web|digitale|de communication)(?= ?:)", "responsable technique", "prestataire technique",
    ),
    Speaker.MEDIATOR: ("mediateur", "mediatrice", f"mediation{_LABEL}", "mediation (?:des litiges|propose|suivant)",
    "dispute resolution"),
    Speaker.REGULATOR: (
        "autorite (?:de controle|de tutelle|des marches|competente)",
        "conseil (?:national |departemental |regional )?de l'ordre",
        "ordre (?:national )?des", "agence regionale de sante", "supervisory authority", "regulated by",
    ),
    Speaker.OTHER: (
        "assureur", f"assurances?(?: [a-z]{{2,15}}){{0,3}}{_LABEL}", "assuree? (?:par|aupres)", "souscrite? aupres",
        "garantie financiere", "garant(?= ?:)", "photograph(?:e|ies?)(?= ?:)", "photos?(?= ?:)",
        "sous-traitants?(?= ?[:\n])",
        "generateur de",
        *(f"{thing}[^\\n.]{{0,25}}? (?:editee?|exploitee?) par" for thing in ("service ", "plateforme", "solution")),
        "insurer", "insured (?:by|with)",
    ),
}  # fmt: skip
_NAMED = {
    speaker: tuple(rf"{name}\b" for party in PARTIES if party.speaker is speaker for name in party.spellings)
    for speaker in Speaker
}
_TABLES = {
    Zone.BODY: (_ANYWHERE,),
    Zone.FOOTER: (_ANYWHERE, _IN_SMALL_PRINT),
    Zone.LEGAL: (_ANYWHERE, _IN_SMALL_PRINT, _IN_LEGAL_TEXT, _NAMED),
}
_LONGEST_REMEMBERED_LINE = 300


class Cue(NamedTuple):
    start: int
    end: int
    speaker: Speaker


def cues_in(line: str, zone: Zone) -> tuple[Cue, ...]:
    # Menus and footers repeat from page to page, and each reader asks about the same lines.
    return _remembered(line, zone) if len(line) <= _LONGEST_REMEMBERED_LINE else _cues_in(line, zone)


def _cues_in(line: str, zone: Zone) -> tuple[Cue, ...]:
    any_cue, meanings = _pattern(zone)
    found = ((match, *meanings[(match.lastindex or 1) - 1]) for match in any_cue.finditer(line))
    return tuple(
        Cue(*match.span(), speaker) for match, cue, speaker in found if not cue.endswith(_LABEL) or _is_label(match)
    )


def _is_label(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 16) : word.start()]
    has_colon = word.string.startswith((":", " :"), word.end())
    return not before.endswith(_BEFORE_NOUN) if has_colon else bool(_BEFORE_LABEL.search(before))


_remembered = lru_cache(maxsize=4096)(_cues_in)


@cache
def _pattern(zone: Zone) -> tuple[re.Pattern[str], list[tuple[str, Speaker]]]:
    """Sorted by first letter, so that the engine tries few cues a word. An empty group ends each, to tell which won."""
    cues = sorted(
        ((cue, speaker) for table in _TABLES[zone] for speaker, cues in table.items() for cue in cues),
        key=lambda pair: pair[0][0],
    )
    branches = (
        f"{letter}(?:{'|'.join(f'{cue[1:]}()' for cue, _ in group)})"
        for letter, group in groupby(cues, key=lambda pair: pair[0][0])
    )
    return re.compile(rf"\b(?:{'|'.join(branches)})"), cues
