"""The SIRENs that a page shows, alone or within a SIRET, an RCS entry or a VAT number."""

import re

from stdnum.fr import siret, tva

from ..values.sirens import normal_siren
from ..web.page import Page, once_per_page
from .attribution import Mention, speaker_at
from .json_ld import form_of, organisations, texts_of
from .page_text import MAX_HITS, Zone, page_text, printable
from .parties import Speaker, known_speaker

_DIGITS = re.compile(r"(?<!\d)(\d(?:[ .-]?\d){8})(?:(?:[ .-]?\d){5})?(?!\d)")
_VAT = re.compile(r"\bfr[ .-]{0,2}([\da-z] ?[\da-z](?:[ .-]{0,2}\d){9})(?!\d)")
# The last label before a number says what it is. One number in ten passes the check digit by chance.
_LABEL = re.compile(
    r"\b(?:(?P<SIRET>s\.?i\.?r\.?e\.?t)|(?P<SIREN>s\.?i\.?r\.?e\.?n|siene|immatricul|identifi(?:cation|ant|ee)"
    r"|enregistre|rne\b"
    r"|r\.?m\b|repertoire des metiers|numero d'entreprise|registration|registered)|(?P<RCS>r\.? ?c\.? ?s|r\.?c\b"
    r"|registre du commerce)"
    r"|(?P<other>duns|tel\b|telephone|phone|fax|iban|rpps|adeli|finess|orias|cnil|capital|police|contrat|ref\b"
    r"|licence|rna\b))"
)
UNLABELLED = "numéro sans libellé"


@once_per_page
def sirens(page: Page) -> list[Mention]:
    """Each value is nine digits with a right check digit. `form` is SIREN, SIRET, RCS, TVA, JSON-LD or `UNLABELLED`.

    An unlabelled number confirms a SIREN that is already known, and says nothing by itself.
    """
    text, found = page_text(page), list[Mention]()
    for start, end in text.numbers:
        if end - start < 9 or len(found) >= MAX_HITS:
            continue
        if vat := _VAT.search(text.folded, max(0, start - 7), end):
            readings = [(vat, _digits(vat[1])[-9:], "TVA")] if tva.is_valid(_compact(vat[1])) else []
        else:
            readings = [(number, _digits(number[1]), "") for number in _DIGITS.finditer(text.folded, start, end)]
        for hit, number, known_form in readings:
            if normal_siren(number) and (form := known_form or _form(text.folded, hit)):
                speaker = known_speaker(number, page.host) or speaker_at(text, hit.start())
                found.append(Mention(number, speaker, text.zone_at(start), text.excerpt(*hit.span()), form, start))
    for thing in organisations(page)[:MAX_HITS]:
        for key in thing.keys() & ("siret", "siren", "taxID", "vatID"):
            for value in texts_of(thing, key):
                if declared := normal_siren(value):
                    speaker = known_speaker(declared, page.host) or Speaker.OWNER
                    found.append(
                        Mention(declared, speaker, Zone.DATA, printable(f"{key}: {value[:60]}"), form_of(thing))
                    )
    return found


def vat_number(mention: Mention) -> str | None:
    """The French VAT number of that SIREN, if the matched text spells it out with the right key."""
    for vat in _VAT.finditer(mention.matched_text.lower()):
        if (number := _compact(vat[1])).endswith(mention.value) and tva.is_valid(number):
            return f"FR{number}"
    return None


def _form(folded: str, number: re.Match[str]) -> str | None:
    before = folded[max(0, number.start() - 110) : number.start()]
    labels = list(_LABEL.finditer("\n".join(before.split("\n")[-3:])))
    if labels and labels[-1].lastgroup != "other":
        named = [label.lastgroup for label in labels if label.lastgroup != "other"]
        return "RCS" if "RCS" in named[-2:] and named[-1] != "SIRET" else named[-1]
    if folded[number.end() : number.end() + 9].replace(".", "").lstrip(" (,-").startswith("rcs"):
        return "RCS"
    if siret.is_valid(_digits(number[0])):  # two check digits agree
        return "SIRET"
    is_phone = before.endswith(("+", "+33 ", "(0)", "(0) "))
    return None if is_phone or (labels and "\n" not in labels[-1].string[labels[-1].end() :]) else UNLABELLED


def _digits(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def _compact(text: str) -> str:
    return re.sub(r"[ .-]", "", text).upper()
