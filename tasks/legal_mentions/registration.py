"""The publisher's SIREN and its entry in the trade register."""

import re

from ...core.extract.attribution import Mention, Speaker, Zone
from ...core.extract.identifiers import UNLABELLED, sirens
from ...core.extract.labels import Field, Label, values_after
from ...core.extract.page_text import PageText
from ...core.extract.strangers import is_strangers
from ...core.web.page import Page
from ...schemas.records import Company

_RCS_LABELS = (
    Label("rcs", r"\b"),
    Label("r.c.s", r"\.?"),
    Label("registre du commerce", r"(?: et des societes)?(?: \(rcs\))?"),
)
_CAPITALISED = r"[A-ZÉÈ][^\W\d_]{1,25}"
_COURT = re.compile(
    rf"(?:n°)?[\d .AB]{{0,20}}?(?:de |d['’]|du |\()?({_CAPITALISED}(?:(?:[-'’](?:[a-zè]{{1,4}}[-'’]){{0,2}}"
    rf"| ){_CAPITALISED}){{0,3}})"
)
_NOT_A_COURT = re.compile(
    r"(?:^| )(?:SIRE[NT]|TVA|APE|NAF|Code|Capital|Num[ée]ro|No|Si[èe]ge|Adresse|T[ée]l\w*|Sous|FR|Dir\w+|Respons\w+"
    r"|E?mail)\b.*",
    re.I,
)


def own_siren(pages: list[Page], expected: str | None, company: Company) -> tuple[Page, Mention] | None:
    """The row's own SIREN if the owner gives it; else its first in small print, or the only one."""
    own = [(page, mention) for page in pages for mention in sirens(page) if mention.speaker is Speaker.OWNER]
    own = [(page, mention) for page, mention in own if not company.rejects(mention.value)]
    labelled = [(page, m) for page, m in own if m.form != UNLABELLED and not is_strangers(m, page, company)]
    only_one = labelled if len({mention.value for _, mention in labelled}) == 1 else []
    in_order = (
        *(found for found in own if found[1].value == expected),
        *(found for found in labelled if found[1].zone is not Zone.BODY),
        *only_one,
    )
    return in_order[0] if in_order else None


def rcs_entry(text: PageText, siren: str) -> Field | None:
    """As in "RCS Lyon 552 032 534", when the page names the court's town."""
    for field in values_after(text, _RCS_LABELS):
        if (court := _COURT.match(field.value)) and (town := _NOT_A_COURT.sub("", court[1])):
            return Field(f"RCS {town} {siren[:3]} {siren[3:6]} {siren[6:]}", field.matched_text)
    return None
