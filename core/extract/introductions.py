"""How a page introduces a contact. Standing on the company's site does not make it the company's: it must be tied.

Its lead, the text above it, is read backwards until something ties it to the company. Nothing on the way may speak of
anyone else.
"""

import re
from enum import IntEnum

from ...schemas.records import Company
from ..values.text import fold
from ..values.urls import path_of
from ..web.page import Page
from .attribution import Mention, Speaker, Zone
from .attribution_keywords import cues_in
from .introduction_words import introduction_words, stems
from .markup import HEADINGS, TARGET_END, TARGET_START
from .own_words import OwnWords
from .page_text import PageText, page_text
from .sentences import Sentence, Sentences
from .topics import Topic, scores
from .wording import Sense

_SECTION = 600  # characters for which a title holds
# "Un seul numéro", a question put to the visitor, or the text of the button next to it.
_CALL_TO_ACTION = re.compile(
    r"\b(?:seule?|ce|le|par) (?:numero|telephone|adresse|e?-?mail|courriel)\b(?! d)"
    rf"|\?$|[a-z]{{4}} {TARGET_START}\w+:(?:[^{TARGET_END}]*{TARGET_END})?[^a-z]*$"
)
_A_CONTACT, _A_POSTCODE = re.compile(r"@|\d\d"), re.compile(r"\b\d{5} [a-z]")
_AS_A_LABEL = re.compile(r":|^\W*(?:\w+\W+){0,2}\w*$|\d\W*$")
_QUOTED = re.compile(r"[«“][^«“»”\n]{20,}\Z")
_PUBLISHING = re.compile(r"\b(?:edit|proprieta|propriete d|publi|redaction|appartient|exploit|owned|operated)")
_NAMING = (Sense.NAME, Sense.REFERRAL)


class Offer(IntEnum):
    """How plainly a contact is offered as the way to reach the company."""

    ANOTHERS = 0
    NONE = 1  # nothing ties it to the company, or its lead may speak of someone else
    LIKELY = 2  # it is tied, but not in so many words
    PLAIN = 3


class Introductions:
    """Of one page's contacts, for one company."""

    def __init__(self, page: Page, company: Company) -> None:
        self._page, self._text, self.own = page, page_text(page), OwnWords(page, company)
        self._sentences = Sentences(self._text, self.own)
        self._offers: dict[Mention, Offer] = {}  # each e-mail asks about the phones beside it

    def offer(self, mention: Mention) -> Offer:
        if mention not in self._offers:
            self._offers[mention] = self._offer(mention)
        return self._offers[mention]

    def _offer(self, mention: Mention) -> Offer:
        if (at := mention.position) is None:
            return Offer.PLAIN
        if (after := self._sentences.sense_after(at)) is Sense.REFERRAL:
            return Offer.ANOTHERS
        if _QUOTED.search(self._text.text, max(0, at - _SECTION), at):  # a customer's words
            return Offer.NONE
        title = _title_above(self._text, at)
        is_frame = mention.zone is Zone.FOOTER or (mention.zone is Zone.BODY and title is None)
        if not is_frame and self._is_about_others(title or ""):
            return Offer.PLAIN if self._invites(at, Sense.OURS) else Offer.ANOTHERS
        is_for_contacts = is_frame or self._is_for_contacts(title or "", mention.zone)
        if is_for_contacts and not is_frame and mention.zone is Zone.BODY and self._invites(at, Sense.MINE):
            return Offer.PLAIN
        lead, is_tied = self._lead(at, mention.zone, is_frame=is_frame)
        if any(self.own.is_elsewhere(it.said) for it in lead):
            return Offer.NONE
        if mention.zone is Zone.LEGAL and (is_for_contacts or is_tied):
            lead = _without_publishers_details(lead)
        elif is_tied and self.own.names_the_company(lead[-1].said) and not lead[-1].is_heading:
            lead = self._without_its_address(lead)
        offer = self._of_lead(lead, is_tied=is_tied, is_for_contacts=is_for_contacts)
        is_disowned = after in (Sense.SOMEONE, Sense.NAME) and not self._invites(at, Sense.OURS)
        return min(offer, Offer.NONE) if is_disowned else offer

    def _lead(self, at: int, zone: Zone, *, is_frame: bool) -> tuple[list[Sentence], bool]:
        """Back to what ties the contact to the company, or else to its section's title; and whether it is tied."""
        lead: list[Sentence] = []
        for it in self._sentences.before(at):
            is_past_the_title = bool(lead) and lead[-1].is_heading and lead[-1].sense is not Sense.LABEL
            if is_past_the_title and not (it.sense is Sense.OURS and it.is_heading):
                break
            heads_a_card = it.sense in _NAMING and any(_A_POSTCODE.search(below.said) for below in lead)
            is_menu = is_frame and it.is_entry and not (it.is_heading or it.sense is Sense.LABEL or heads_a_card)
            if it.sense is Sense.OURS or is_menu or _is_a_contact_title(it) or _is_the_publishers(it, zone):
                return [*lead, it._replace(sense=Sense.LABEL)], True
            lead.append(it)
        return lead, False

    def _without_its_address(self, lead: list[Sentence]) -> list[Sentence]:
        """Between the company's name and the row's postcode, a name is a hamlet's or a building's."""
        at = max((at for at, it in enumerate(lead) if self.own.is_local(it.said)), default=len(lead))
        return [*lead[: at + 1], lead[-1]] if lead[at + 1 :] and all(it.is_entry for it in lead[at + 1 :]) else lead

    def _of_lead(self, lead: list[Sentence], *, is_tied: bool, is_for_contacts: bool) -> Offer:
        told = [it for it in lead if it.sense is not Sense.LABEL]
        if any(it.sense is Sense.REFERRAL and not it.is_above for it in told):
            return Offer.ANOTHERS
        if self._leaves_a_doubt(lead, is_tied=is_tied):
            return Offer.NONE
        is_tied |= any(it.sense is Sense.MINE for it in told)
        is_placed = any(self.own.is_local(it.said) for it in lead)
        # Any other title opens another subject, or is a name made of ordinary words.
        has_another_subject = any(it.is_heading and not _is_about_us(it.said) for it in told)
        if has_another_subject and not (is_tied or (is_for_contacts and (is_placed or len(told) == 1))):
            return Offer.NONE
        is_a_desks = bool(lead) and lead[0].sense is Sense.LABEL and _addresses_customers(lead[0].said)
        if any(it.sense is Sense.PERSON and not (is_a_desks and _A_CONTACT.search(it.said)) for it in told):
            is_offered = is_for_contacts or is_placed or any(_addresses_customers(it.said) for it in lead)
        elif told and told[0].is_its_own and told[0].sense is Sense.HARMLESS:
            is_offered = (is_for_contacts and bool(_AS_A_LABEL.search(told[0].said))) or _addresses_customers(
                told[0].said
            )
        else:
            return Offer.PLAIN if is_tied or is_for_contacts else Offer.LIKELY
        return Offer.LIKELY if is_offered else Offer.NONE

    def _leaves_a_doubt(self, lead: list[Sentence], *, is_tied: bool) -> bool:
        """Whether it may speak of someone else. Above "je" or the row's own address, that takes a name."""
        subtitle = lead[-2] if is_tied and lead[1:] else None  # a trade just below the company's name is its own
        is_claimed = is_a_persons = False
        for it in lead:
            if it.sense in _NAMING or (is_a_persons and it.sense not in (Sense.LABEL, Sense.PERSON)):
                return True
            is_a_persons |= it.sense is Sense.PERSON
            is_claimed |= it.sense is Sense.MINE or (self.own.is_local(it.said) and not it.is_its_own)
            is_a_cards_title = it.sense is Sense.KINDS and it.is_entry and it is not subtitle
            is_its_label = it.sense is Sense.KINDS and (it.is_its_own or it.said.endswith(":"))
            if is_a_cards_title or (not is_claimed and (is_its_label or it.sense is Sense.SOMEONE)):
                return True
        return False

    def _is_about_others(self, title: str) -> bool:
        known = introduction_words()
        is_its_trade = all(stem in self.own for stem in set(stems(title)) - known.neutral)
        return bool(known.about_others.search(title)) and not is_its_trade

    def _invites(self, at: int, voice: Sense) -> bool:
        """An "appelez-nous" may close any section. A guest says "appelez-moi" too, but not in the contact section."""
        it = next((it for it in self._sentences.before(at) if it.sense is not Sense.LABEL or it.is_above), None)
        return it is not None and it.sense is voice and not introduction_words().inviting.isdisjoint(stems(it.said))

    def _is_for_contacts(self, title: str, zone: Zone) -> bool:
        if zone is Zone.LEGAL:
            return "contact" in title or _has_owners_cue(title, zone)
        path = path_of(self._page.url)
        return any(Topic.CONTACT in scores(said, path) for said in (title, fold(self._page.title)))


def _is_a_contact_title(it: Sentence) -> bool:
    is_title = it.is_heading or (it.is_entry and it.sense is not Sense.HARMLESS and not _A_CONTACT.search(it.said))
    return is_title and it.sense in (Sense.LABEL, Sense.MINE, Sense.HARMLESS) and Topic.CONTACT in scores(it.said, "")


def _is_the_publishers(it: Sentence, zone: Zone) -> bool:
    """An owner's cue may go with another's name, as a data protection officer's does, unless it names the publisher."""
    if zone is not Zone.LEGAL or it.sense is Sense.REFERRAL or not _has_owners_cue(it.said, zone):
        return False
    return it.sense not in (Sense.NAME, Sense.SOMEONE) or bool(_PUBLISHING.search(it.said))


def _without_publishers_details(lead: list[Sentence]) -> list[Sentence]:
    """Its legal name, premises and numbers may hold any word. A name below its address opens someone else's details."""
    kept, is_below_its_address = [], False
    for it in reversed(lead):
        has_address = bool(_A_POSTCODE.search(it.said))
        is_a_detail = not (it.is_heading or it.said.endswith(".")) if it.is_above else has_address
        if is_below_its_address and it.sense in (Sense.PERSON, *_NAMING) and not _has_a_role(it):
            kept.append(it._replace(sense=Sense.NAME))
        elif not is_a_detail or (it.sense is Sense.REFERRAL and not it.is_above):
            kept.append(it)
        is_below_its_address |= has_address
    return kept[::-1]


def _has_a_role(it: Sentence) -> bool:
    """As in "Gérante : Julie Roy"."""
    return _addresses_customers(it.said if it.sense is Sense.PERSON else it.said.rpartition(":")[0])


def _is_about_us(title: str) -> bool:
    return _addresses_customers(title) or not introduction_words().first_person.isdisjoint(stems(title))


def _addresses_customers(said: str) -> bool:
    known, spelt = introduction_words(), set(stems(said))
    return bool(spelt & known.inviting or spelt & known.purposes or _CALL_TO_ACTION.search(said))


def _has_owners_cue(said: str, zone: Zone) -> bool:
    return any(cue.speaker is Speaker.OWNER for cue in cues_in(f"{said}\n", zone))


def _title_above(text: PageText, at: int) -> str | None:
    """None in the page's header, above its first title. Empty when the last one is too far up to hold."""
    start = max(text.folded.rfind(f"\n{mark}", 0, at) for mark in HEADINGS)
    if start < 0:
        return None if at < _SECTION else ""
    return text.folded[start + 2 : at].partition("\n")[0] if at - start < _SECTION else ""
