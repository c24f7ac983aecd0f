"""The telephone numbers that a page shows, in E.164."""

import re
from collections.abc import Iterator

from ..values.country import FRANCE
from ..values.phones import e164
from ..web.page import Page
from .attribution import Mention, Speaker, speaker_at
from .json_ld import form_of, organisations, texts_of
from .limits import both_ends
from .markup import FAX_ICON, TARGET_END, TARGET_START
from .page_text import MAX_HITS, PageText, Zone, page_text, printable
from .parties import known_speaker
from .withdrawals import is_withdrawn

FAX, LINK, LABELLED, BARE = "fax", "lien tel:", "texte avec libellé", "texte"
BY_FAX_ICON = "lien tel: après une icône de fax"  # which looks like a desk telephone, and is used as one

_GROUP = re.compile(r"\d+")
_LABEL = re.compile(
    r"\b(?:(?P<both>(?:tel|telephone|phone)\.? ?(?:/|et|&|and|-) ?fax|fax ?(?:/|et|&) ?tel\w*)|(?P<fax>fax"
    r"|telecopi\w+|f(?= ?[.:]|[ (+]+$))"
    r"|(?P<phone>tel\b|tel(?=\d)|telephon\w*|phone|mobile|portable|port\b|mob\b|fixe|appel\w*|call|whatsapp|standard"
    r"|t(?= ?[.:]|[ (+]+$))"
    r"|(?P<other>sire[nt]|rcs|tva|vat|iban|rpps|adeli|finess|orias|ref\b|reference|ean|isbn|licence|agrement"
    r"|company (?:no|number)|police(?! (?:municipale|nationale|secours))|contrat|decennale|immatricul\w*|matricule"
    r"|(?:commande|facture|dossier|client|adherent|compte|lot|serie|declaration|certificat|permis) n(?:°|o\b|um)|code\b"
    r"|placeholder|exemple|example|ex\b|format))"
)
_LINK_TARGET = re.compile(f"{TARGET_START}tel:[^{TARGET_END}]*{TARGET_END}")
_FAX_AFTER = re.compile(
    r"(?: ?[(\[](?:fax|telecopie)[)\]]|[ :-]{1,3}(?:fax|telecopie)\.?(?=\n(?![ \x10(+]*(?:tel:)?\+?\d)))"
)
_PHONE_AFTER = re.compile(r" ?[(\[](?:tel|telephone|fixe|portable|mobile|standard)\.?[)\]]")
_SERIAL_NUMBER = re.compile(r"(?:n ?[°º]|\bno\b|\bnum(?:ero)?\b|#)[^\n]{0,30}$")
_LIST_OF = re.compile(r"\b(?:departements?|dept|secteurs?|zones?|interv\w+|tailles?|lignes?|semaines?|les|dans le)\b")
_SPENT = re.compile(r".*\d\d(?: ?\([a-z.]{3,10}\))?")  # up to an earlier number, and its label
_ALL_HOURS = re.compile(r"/ ?(?:7|24) (?:[-·] )?$")  # "7j/7", "24/24"
_SWISS = re.compile(r"0[1-7]\d[ /.]\d{3}[ .]\d\d[ .]\d\d")  # it has as many digits as a French number
_DATE_OR_HOURS = re.compile(r"\d\d[./-]\d\d[./-](?:19|20)\d\d\b|\d\d\.\d\d ?- ?\d\d\.\d\d|.*/.* ")


def phone_numbers(page: Page, country: str = "FR") -> list[Mention]:
    """Valid numbers, repeats included. A fax has the form `FAX`; placeholders are for the caller to weed out."""
    if (key := (phone_numbers, country)) not in page.derived:
        mentions = (*_in_text(page_text(page), country), *_declared(page, country))
        page.derived[key] = [m._replace(speaker=known_speaker(m.value, page.host) or m.speaker) for m in mentions]
    found: list[Mention] = page.derived[key]
    return found


def is_owners_contact(mention: Mention) -> bool:
    """No cue gives it to a third party, and it is not a fax."""
    return mention.speaker is Speaker.OWNER and mention.form != FAX


def _in_text(text: PageText, country: str) -> Iterator[Mention]:
    runs = [(start, end) for start, end in text.numbers if end - start >= 10]
    for run in both_ends(runs, MAX_HITS):
        for start, end, number in _split(text.folded, *run, country):
            if form := _form(text, start, end):
                speaker, zone, shown = speaker_at(text, start), text.zone_at(start), text.excerpt(start, end)
                yield Mention(number, speaker, zone, shown, form, start, is_withdrawn(text, start, end))


def _split(folded: str, start: int, end: int, country: str) -> Iterator[tuple[int, int, str]]:
    """A run of digits may hold a postcode and two numbers side by side."""
    groups, taken_to = [group.span() for group in _GROUP.finditer(folded, start, end)], start
    for first, (left, _) in enumerate(groups):
        plus = "+" if folded[max(0, left - 2) : left].rstrip(" (").endswith("+") else ""
        follows = folded[groups[first - 1][0] : left] if first else ""
        is_set_apart = len(follows) > 4 or (follows.endswith(" · ") and not folded.startswith(" · ", groups[first][1]))
        is_set_apart = is_set_apart or bool(_ALL_HOURS.search(folded, max(0, left - 8), left))
        may_start = not first or groups[first - 1][1] == taken_to or is_set_apart
        if left < taken_to or not may_start or (folded[left - 1].isalpha() and folded[left - 3 : left] != "tel"):
            continue
        if not plus and folded[left] != "0":
            if not folded.startswith(("33", "44"), left) or not (
                folded.endswith("tel:", 0, left) or "(0)" in folded[left : left + 6]
            ):
                continue
            plus = "+"
        for _, right in reversed(groups[first : first + 10]):
            written = folded[left:right]
            count, is_national = sum(map(str.isdigit, written)), not plus and not written.startswith("00")
            if not 10 <= count <= (11 if is_national else 15) or (is_national and _DATE_OR_HOURS.match(written)):
                continue
            if is_national and country == FRANCE.code and _SWISS.fullmatch(written):
                continue
            if is_national and count == 11 and country == FRANCE.code and len(_GROUP.findall(written)) > 3:
                continue
            if number := e164(plus + written, country):
                yield left - len(plus), right, number
                taken_to = right
                break


def _form(text: PageText, start: int, end: int) -> str | None:
    """None for a number that its label says is something else."""
    is_link = text.text.endswith(f"{TARGET_START}tel:", 0, start)
    lines = text.before(start - 5 * is_link, 70).split("\n")
    # The label is on the number's line, or alone on the line above; one that already has its number is spent.
    lead = _LINK_TARGET.sub("", lines[-1])
    is_in_link = is_link or (lines[-1].rstrip(" (+").endswith(TARGET_END) and lead != lines[-1])
    if len(lines) > 1 and not lead.strip(f" :(+{TARGET_START}") and _may_be_label(lines[-2]):
        lead = lines[-2]
    lead = _SPENT.sub("", lead)
    labels = list(_LABEL.finditer(lead))
    kind = "phone" if _PHONE_AFTER.match(text.folded, end) else labels[-1].lastgroup if labels else None
    if kind == "fax" and is_in_link and "fax" not in lead.replace(FAX_ICON, "") and FAX_ICON in lead:
        return BY_FAX_ICON
    if kind == "fax" or _FAX_AFTER.match(text.folded, end):
        return FAX
    if is_link or kind:
        return LINK if is_link else None if kind == "other" else LABELLED
    return BARE if is_in_link or not _is_something_else(text.folded[start:end], lead) else None


def _may_be_label(line: str) -> bool:
    return len(line) < 25 or (len(line) < 60 and line.endswith((":", "°")))


def _is_something_else(written: str, lead: str) -> bool:
    """With no label to say "telephone": a serial number, or a rising list of days, hours or departments."""
    groups = _GROUP.findall(written)
    if len(groups) == 1:
        return bool(_SERIAL_NUMBER.search(lead))
    is_rising = len(groups) == 5 and all(len(group) == 2 for group in groups) and groups == sorted(set(groups))
    return is_rising and (groups[-1] <= "31" or bool(_LIST_OF.search(lead)))


def _declared(page: Page, country: str) -> Iterator[Mention]:
    for thing in organisations(page)[:MAX_HITS]:
        for key, form in (("telephone", form_of(thing)), ("faxNumber", FAX)):
            for value in texts_of(thing, key)[:3]:
                if (number := e164(value[:30], country)) and (form != FAX or value not in texts_of(thing, "telephone")):
                    yield Mention(number, Speaker.OWNER, Zone.DATA, printable(f"{key}: {value[:30]}"), form)
