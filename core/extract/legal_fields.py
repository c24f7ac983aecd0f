"""The fields of a legal notice, other than its numbers and address. Each reader gives the first sound value."""

import re
from collections.abc import Callable

from ..matching.names import legal_forms
from ..values.streets import ADJECTIVE, HOUSE_NUMBER, WAY
from ..values.text import fold
from .labels import Field, Label, values_after
from .page_text import PageText, printable
from .parties import Speaker, party_named_in

_COLON = r"(?= ?[:\n])"
_OF_SITE = r"(?: d[eu] (?:ce |present |notre )?site(?: web| internet)?)?"
_SITE_ADDRESS = r"(?: \S{1,80}\.[a-z]{2,10}/?)?"
_LINE_START = r"[\n\1-\6.)·|-] ?(?:l'|le |la )?"
_NAME_LABELS = (
    Label("raison sociale", _COLON),
    Label("denomination", rf"(?: sociale| ou raison sociale)?{_COLON}"),
    Label("edite", r"e?(?: et \w+)? par\b"),
    Label("edition", rf"{_OF_SITE}{_SITE_ADDRESS} est assuree par\b"),
    Label("nom de l", rf"(?:'entreprise|a societe){_COLON}"),
    Label("proprietaire", rf"{_OF_SITE}(?:{_COLON}| est\b)", _LINE_START),
    Label("editeur", rf"{_OF_SITE}(?:{_COLON}| est\b)", _LINE_START),
    Label("societe", _COLON, _LINE_START),
    Label("entreprise", _COLON, _LINE_START),
    Label("propriete", r"(?: exclusive)? d(?:e\b|')", r"site[^\n]{0,20}|est la "),
    Label("la societe ", before=r"\n"),
    Label("company name", _COLON),
    Label("operated by"),
    Label("trading ", r"(?:name|style) of\b"),
)
_FORM_LABELS = (
    Label("forme", rf" (?:juridique|sociale){_COLON}"),
    Label("statut", rf"(?: juridique| de l[\w' ]{{5,12}})?{_COLON}"),
)
_CAPITAL_LABELS = (Label("capital", r"(?: social| variable| minimum| fixe){0,2}(?: est)?(?: de\b| d'un montant de)?"),)
_MANAGER_LABELS = (
    Label("gerant", rf"e?s?(?:{_COLON}| est\b)"),
    Label("president", rf"e?(?:{_COLON}| est\b)"),
    Label("dirigeant", rf"e?(?:{_COLON}| est\b)"),
    Label("dirige", r"e? par\b"),
    Label("represent", rf"(?:ee?(?: legalement)? par\b|ante? legale?{_COLON})"),
    Label("publication", rf"{_OF_SITE}(?:{_COLON}| est\b)", r"(?:direct|responsable)\w* (?:de )?(?:la )?"),
)
_HOST_LABELS = (
    Label("hebergeur", rf"{_OF_SITE}{_SITE_ADDRESS}(?:{_COLON}| est\b)"),
    Label("hebergement", rf"{_OF_SITE}(?: web)?{_SITE_ADDRESS}(?:{_COLON}| (?:est )?(?:assure|fourni|realise) par\b)"),
    Label("heberge", r"e?s? (?:par|chez|via|sur(?: les serveurs d[e'])?)\b"),
    Label("stockage direct", r"[^\n]{0,160}? est\b"),
    Label("host", rf"(?:ed (?:by|with)\b|ing{_COLON})"),
)

# Longest first, so that "SASU" is not read as "SAS".
_FORMS = {
    "SASU": "sasu|societe par actions? simplifiees? (?:unipersonnelle|a associe unique)",
    "SELARL": "selarl|societe d'exercice liberal a responsabilite limitee",
    "EURL": "eurl|entreprise unipersonnelle a responsabilite limitee",
    "SAS": "sas|societe par actions? simplifiees?",
    "SARL": "sarl|societe a responsabilite limitee",
    "SA": "societe anonyme|sa(?= au capital| a conseil| a directoire|$)",
    "SCI": "sci|societe civile immobiliere",
    "SNC": "snc|societe en nom collectif",
    "EI": "ei|entrepr(?:ise|eneure?) individuel(?:le)?|(?:micro|auto)[ -]?entrepr(?:ise|eneure?|eneuse)",
    "Association": "association(?= (?:loi|regie|declaree|a but)|$)",
    "Ltd": "ltd|limited",
    **{
        form: form.lower()
        for form in ("SELAS", "SCM", "SCP", "SCOP", "SCIC", "SCEA", "EARL", "GAEC", "GIE", "EIRL", "LLP")
    },
}
_FORM = re.compile(rf"\b(?:{'|'.join(f'(?P<{form}>{spelling})' for form, spelling in _FORMS.items())})\b")
_LEAD_IN = re.compile(
    rf"(?:(?:la soci[ée]t[ée]|l['’]entreprise|l['’]association|la(?= (?:{'|'.join(_FORMS)})\b))\s:? ?"
    r"|(?:Nom|Raison sociale|Société|Hébergeur) ?: ?)",
    re.I,
)
_END_OF_NAME = re.compile(
    r"[,;(|\x10·•] ?| [-–—/] |(?<=\w\w)(?<!\b(?:Dr|Mr|Me|St))(?<!\b(?:Mme|Ets|Ste))\.(?: |$)"
    r"| (?:RCS|SIRE[NT])\b"
    r"| (?:est (?:une?|la|le) |au capital|capital|dont|situ[ée]|sise?\b|immatricul|inscrit"
    r"|domicili|ayant|en (?:sa )?qualité|et (?:est"
    r"|de ses|sont)|ou de"
    r"|soci[ée]t[ée] |SAS au|SARL au|r[ée]sidant|which|whose|registered|a company)"
)
_UP_TO_CLOSING_QUOTE = re.compile(r'[«"“ ]*([^«»"“”]*(?:[«"“][^«»"“”]+[»"”])?)')  # «Roux», or Hôtel «du Port»
_NUMBER = re.compile(r" (?=\d)")
_STREET = re.compile(rf"{HOUSE_NUMBER}(?:{ADJECTIVE})?{WAY}\b")
_NOT_A_NAME = re.compile(
    r"(?:(?:le |ce |les )(?:present|site|contenu|direct|respons|pages|info)|en vertu|conformement|l'ensemble|https?"
    r"|www|nous |il )|.*(?:[:@]|a (?:completer|renseigner|definir|preciser))"
)
_TITLE = re.compile(
    r"(?:(?:son |sa )?(?:g[ée]rante?|pr[ée]sidente?),? )?(?:(?:M|Mr|Mme|Mlle|Monsieur|Madame|Dr|Me)\.? )?"
)
_AMOUNT = re.compile(r"(\d{1,3}(?:[ .]\d{3}){1,3}|\d{1,12})(?:[,.](\d\d?))? ?(?:€|eur|EUR|Eur|E\b)")
# What follows a label whose value is missing.
_OTHER_LABELS = frozenset({
    "raison sociale", "denomination", "denomination sociale", "nom", "societe", "adresse", "siege social", "siret",
    "siren", "forme juridique", "capital social", "contact", "hebergeur", "hebergement", "telephone", "email",
    "mentions legales",
})  # fmt: skip
_LONGEST_NAME = 8  # in words


def company_name(text: PageText) -> Field | None:
    return _first(text, _NAME_LABELS, _name)


def legal_form(text: PageText, *clues: Field | None) -> Field | None:
    """From its label, else from the text around other fields: the company's name, its capital."""
    if labelled := _first(text, _FORM_LABELS, form_in):
        return labelled
    for field in filter(None, clues):
        if form := form_in(field.value) or form_in(field.matched_text):
            return Field(form, field.matched_text)
    return None


def capital(text: PageText) -> Field | None:
    return _first(text, _CAPITAL_LABELS, _euros)


def manager(text: PageText) -> Field | None:
    """By law the director of publication is the legal representative, so stands in when no manager is named."""
    return _first(text, _MANAGER_LABELS, _person)


def host(text: PageText) -> Field | None:
    return _first(text, _HOST_LABELS, _host, Speaker.HOST) or _first(text, _HOST_LABELS, _host, Speaker.AGENCY)


def _first(
    text: PageText, labels: tuple[Label, ...], clean: Callable[[str], str | None], speaker: Speaker = Speaker.OWNER
) -> Field | None:
    found = values_after(text, labels, speaker)
    return next((Field(value, field.matched_text) for field in found if (value := clean(field.value))), None)


def _name(line: str) -> str | None:
    line = line[lead.end() :] if (lead := _LEAD_IN.match(line)) else line
    line = _UP_TO_CLOSING_QUOTE.split(_before_street(line), maxsplit=1)[1]
    name = printable(_END_OF_NAME.split(line, maxsplit=1)[0]).strip(" .")
    is_proper = (
        name[:1].isupper() or (name[:1].isdigit() and not name.replace(" ", "").isdigit()) or bool(legal_forms(name))
    )
    is_sound = (
        is_proper and 1 < len(name) <= 80 and name.count(" ") < _LONGEST_NAME and not _NOT_A_NAME.match(fold(name))
    )
    return name if is_sound and not _FORM.fullmatch(fold(name)) and fold(name) not in _OTHER_LABELS else None


def _before_street(line: str) -> str:
    starts = (hit.start() for hit in _NUMBER.finditer(line) if _STREET.match(fold(line[hit.end() :])))
    return line[: next(starts, None)]


def form_in(line: str) -> str | None:
    form = _FORM.search(fold(line).replace(".", ""))
    return form.lastgroup if form else None


def _euros(line: str) -> str | None:
    amount = _AMOUNT.match(line)
    if not amount or not (whole := int(re.sub(r"\D", "", amount[1]))):
        return None
    return f"{whole}.{amount[2]}" if int(amount[2] or 0) else str(whole)


def _person(line: str) -> str | None:
    title = _TITLE.match(line)
    name = _name(line[title.end() :] if title else line)
    if not name or legal_forms(name) or not 2 <= len(parts := name.split()) <= 4:
        return None
    return (
        name
        if all(part[0].isupper() or part in ("de", "du", "le", "la") for part in parts)
        and not any(map(str.isdigit, name))
        else None
    )


def _host(line: str) -> str | None:
    party = party_named_in(fold(line))
    return party.name if party else _name(line)
