"""How a page introduces a contact. Standing on the company's site does not make it the company's: it must be offered.

The words before it are read backwards, past labels, addresses and other contacts, up to the first that say something.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

from ...schemas.records import Company
from ..values.text import fold
from ..values.urls import path_of
from ..web.page import Page
from .addressees import Addressees, is_a_street
from .attribution import Mention, Speaker, Zone
from .attribution_keywords import cues_in
from .introduction_words import introduction_words, stems
from .markup import FOOTER_END, FOOTER_START, HEADINGS, TARGET_END, TARGET_START
from .page_text import PageText, page_text
from .topics import Topic, scores

# In characters.
_REACH, _SECTION, _LABEL = 260, 600, 60
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}|.\d\d\d|. \d\d)\. (?=[A-ZÀ-Ý])|[!?] | [|·•] ")
_REFERRING_BACK = re.compile(r"\b(?:(?:l[ea]|les|lui) (?:joindre|contacter|ecrire)|l'appeler|son|leur|ils?|elles?)\b")
# A word with no colon or preposition after it is the text of the button next to it.
_BESIDE_A_LINK = re.compile(rf"[a-z]{{4}} {TARGET_START}\w+:(?:[^{TARGET_END}]*{TARGET_END})?[^a-z]*$")
_THE_NUMBER = re.compile(r"\b(?:seule?|ce|le|par) (?:numero|telephone|adresse|e?-?mail|courriel)\b(?! d)")
_IN_BRACKETS_AFTER = re.compile(r"(?:[^\n(a-z]{0,20}|[\w.+-]+@[\w.-]+ ?)\(([^\n)]{3,40})\)")


class Offer(IntEnum):
    """How plainly a contact is offered as the way to reach the company."""

    ANOTHERS = 0
    NONE = 1  # it is given for something, and nothing says that this is the company's business
    LIKELY = 2
    PLAIN = 3


class Introductions:
    """Of one page's contacts, for one company."""

    def __init__(self, page: Page, company: Company) -> None:
        self._page, self._text, self._addressees = page, page_text(page), Addressees(page, company)

    def offer(self, mention: Mention) -> Offer:
        if (at := mention.position) is None:
            return Offer.PLAIN
        if (aside := _IN_BRACKETS_AFTER.match(self._text.folded, at)) and self._addressees.is_another(*aside.span(1)):
            return Offer.ANOTHERS
        title = _title_above(self._text, at)
        is_frame = mention.zone is Zone.FOOTER or (mention.zone is Zone.BODY and title is None)
        if not is_frame and self._is_about_others(title or ""):
            return Offer.PLAIN if self._is_our_invitation(at) else Offer.ANOTHERS
        is_for_contacts = is_frame or self._is_for_contacts(title or "", mention.zone)
        is_publishers = is_for_contacts and mention.zone is Zone.LEGAL
        offer = self._said_before(at, mention.zone, is_frame=is_frame, is_publishers=is_publishers)
        if offer in (None, Offer.NONE) and is_for_contacts:
            return Offer.PLAIN if offer is None else Offer.LIKELY
        return Offer.LIKELY if offer is None else offer

    def _said_before(self, at: int, zone: Zone, *, is_frame: bool, is_publishers: bool) -> Offer | None:
        """None if nothing is said of it.

        In a header or a footer, the line above is only an entry of a menu; in the publisher's details, its premises.
        """
        known, who = introduction_words(), self._addressees
        least, refers_back, is_far = None, False, False
        for is_earlier, (start, end) in enumerate(_sentences_before(self._text, at)):
            said = self._text.folded[start:end].strip()
            is_far |= who.is_far(said)
            if not (spelt := set(stems(said)) - known.neutral) or (is_earlier and is_a_street(said)):
                continue
            is_label = said.endswith(":") or not (is_frame or len(said) > _LABEL or said.endswith((".", "!", "?")))
            is_about_it = not is_earlier or is_label or refers_back
            may_introduce = is_about_it or (zone is Zone.LEGAL and not least)  # a clause, then its details
            if may_introduce and not (is_earlier and is_publishers) and who.is_another(start, end):
                return Offer.ANOTHERS
            if not is_about_it:
                break
            is_we, invites = bool(spelt & known.first_person), bool(spelt & known.inviting)
            rest = spelt - known.inviting - known.first_person
            own, purposes = set(filter(who.is_own, rest)), rest & known.purposes
            if (is_we and invites) or (rest == own | purposes and (rest or is_we)):
                return Offer.PLAIN
            # Legal text invites the reader to write to all sorts of people, for all sorts of purposes.
            is_for_customers = zone is not Zone.LEGAL and (invites or purposes or _THE_NUMBER.search(said))
            if own or is_we or is_for_customers or _has_owners_cue(said, zone):
                least = Offer.LIKELY
            refers_back = bool(_REFERRING_BACK.search(said))
            if rest and not refers_back:
                if least or (not is_far and (is_earlier or _BESIDE_A_LINK.search(said))):
                    return least
                return Offer.LIKELY if not is_far and who.is_a_person_or_place(start, end) else Offer.NONE
        return least

    def _is_about_others(self, title: str) -> bool:
        known = introduction_words()
        is_its_trade = all(map(self._addressees.is_own, set(stems(title)) - known.neutral))
        return bool(known.about_others.search(title)) and not is_its_trade

    def _is_our_invitation(self, at: int) -> bool:
        """A call to action may close any section. A visitor or a neighbour says "me", not "nous"."""
        start, end = next(_sentences_before(self._text, at), (at, at))
        spelt = set(stems(self._text.folded[start:end]))
        is_ours = not spelt.isdisjoint(stems("nous us devis")) and not self._addressees.is_another(start, end)
        return is_ours and not spelt.isdisjoint(introduction_words().inviting)

    def _is_for_contacts(self, title: str, zone: Zone) -> bool:
        if zone is Zone.LEGAL:
            return "contact" in title or ("legal" not in title and _has_owners_cue(title, zone))
        path = path_of(self._page.url)
        return any(Topic.CONTACT in scores(said, path) for said in (title, fold(self._page.title)))


def _has_owners_cue(said: str, zone: Zone) -> bool:
    return any(cue.speaker is Speaker.OWNER for cue in cues_in(f"{said}\n", zone))


def _title_above(text: PageText, at: int) -> str | None:
    """None in the page's header, above its first title. Empty when the last one is too far up to hold."""
    start = max(text.folded.rfind(f"\n{mark}", 0, at) for mark in HEADINGS)
    if start < 0:
        return None if at < _SECTION else ""
    return text.folded[start + 2 : at].partition("\n")[0] if at - start < _SECTION else ""


def _sentences_before(text: PageText, at: int) -> Iterator[tuple[int, int]]:
    """Their spans, nearest first, up to a title or the footer's edge."""
    end, reach = at, max(0, at - _REACH)
    while end > reach:
        line = max(reach, text.text.rfind("\n", reach, end) + 1)
        if text.text[line] in (FOOTER_START, FOOTER_END):
            return
        starts = [line, *(stop.end() for stop in _SENTENCE_END.finditer(text.text, line, end))]
        yield from reversed(list(zip(starts, [*starts[1:], end], strict=True)))
        if text.text[line] in HEADINGS:
            return
        end = line - 1
