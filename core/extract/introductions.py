"""Standing on the company's site does not make a contact the company's.

Its lead must tie it to the company, and nothing on the way may speak of anyone else.
"""

import re
from enum import IntEnum
from functools import cached_property

from ...schemas.records import Company
from ..values.text import fold
from ..values.urls import path_of
from ..web.page import Page
from .attribution import Mention, Zone
from .introduction_words import addresses_customers, introduction_words, stems
from .json_ld import organisations, texts_of
from .leads import has_owners_cue, lead_of, without_its_address, without_publishers_details
from .markup import HEADINGS
from .own_words import OwnWords
from .page_text import PageText, page_text
from .sentences import Sentence, Sentences
from .topics import Topic, scores
from .wording import NAMING, Sense

_SECTION = 600  # characters for which a title holds
_AS_A_LABEL = re.compile(r":|^\W*(?:\w+\W+){0,2}\w*$|\d\W*$")
_OF_NO_STRANGER = (Sense.LABEL, Sense.OURS, Sense.MINE, Sense.PERSON)
_QUOTED = re.compile(r"[«“][^«“»”\n]{20,}\Z|\b(?:dit|a écrit|says) ?:\n[^\n]*\Z")


class Offer(IntEnum):
    """How plainly a contact is offered as the way to reach the company."""

    ANOTHERS = 0
    NONE = 1  # nothing ties it to the company, or its lead may speak of someone else
    LIKELY = 2  # it is tied, but not in so many words
    PLAIN = 3


class Introductions:
    """Of one page's contacts, for one company."""

    def __init__(self, page: Page, company: Company, *, with_menus: bool = False) -> None:
        self._page, self._company, self._text = page, company, page_text(page)
        self.own, self._with_menus = OwnWords(page, company, with_menus=with_menus), with_menus
        self._sentences = Sentences(self._text, self.own)
        self._offers: dict[Mention, Offer] = {}  # each e-mail asks about the phones beside it

    def offer(self, mention: Mention) -> Offer:
        if mention not in self._offers:
            offer = self._offer(mention)
            if offer is Offer.NONE and not self._with_menus and self._is_in_frame(mention):
                offer = self._knowing_menus.offer(mention)
            self._offers[mention] = offer
        return self._offers[mention]

    def is_beyond_doubt(self, mention: Mention) -> bool:
        """Past any "contactez-nous", nothing is said of anyone else, up to the company's name or postal address."""
        if (at := mention.position) is None or (mention.zone is Zone.BODY and self._is_in_frame(mention)):
            return True
        for it in self._sentences.before(at):
            if self.own.is_local(it.said) or (it.sense is Sense.OURS and self.own.names_the_company(it.said)):
                return True
            if it.sense not in _OF_NO_STRANGER and not (it.sense is Sense.HARMLESS and it.is_entry):
                return False
        return self.own.is_signed or not self._company.code_postal

    @cached_property
    def _knowing_menus(self) -> "Introductions":
        """A menu's entries may share a contact's line. Listing the links is slow, so it is done only for a doubt."""
        return Introductions(self._page, self._company, with_menus=True)

    @cached_property
    def _is_data_anothers(self) -> bool:
        """The structured data gives contacts under other names only, as a theme's or a cloned site's does."""
        cards = (thing for thing in organisations(self._page) if "telephone" in thing or "email" in thing)
        names = [fold(" ".join(texts_of(thing, "name"))) for thing in cards]
        return bool(names) and all(name and not any(stem in self.own for stem in stems(name)) for name in names)

    def _is_in_frame(self, mention: Mention) -> bool:
        """In the header or the footer."""
        is_above_titles = mention.zone is Zone.BODY and _title_above(self._text, mention.position or 0) is None
        return is_above_titles or mention.zone is Zone.FOOTER

    def _offer(self, mention: Mention) -> Offer:
        if (at := mention.position) is None:
            return Offer.NONE if self._is_data_anothers else Offer.PLAIN
        if (after := self._sentences.sense_after(at)) is Sense.REFERRAL:
            return Offer.ANOTHERS
        if is_quoted(self._text, at):
            return Offer.ANOTHERS
        title, is_frame = _title_above(self._text, at), self._is_in_frame(mention)
        if not is_frame and self._is_about_others(title or ""):
            return Offer.PLAIN if self._invites(at, Sense.OURS) else Offer.ANOTHERS
        is_for_contacts = is_frame or self._is_for_contacts(title or "", mention.zone)
        if is_for_contacts and not is_frame and mention.zone is Zone.BODY and self._invites(at, Sense.MINE):
            return Offer.PLAIN
        lead = lead_of(self._sentences.before(at), mention.zone, is_frame=is_frame)
        if self._is_at_anothers_address(lead.sentences, mention.zone):
            return Offer.NONE
        is_publishers = mention.zone is Zone.LEGAL and (is_for_contacts or lead.is_tied)
        lead = without_publishers_details(lead) if is_publishers else without_its_address(lead, self.own)
        offer = self._of_lead(lead.sentences, is_tied=lead.is_tied, is_for_contacts=is_for_contacts)
        is_disowned = after in (Sense.SOMEONE, Sense.NAME) and not self._invites(at, Sense.OURS)
        return min(offer, Offer.NONE) if is_disowned else offer

    def _is_at_anothers_address(self, lead: list[Sentence], zone: Zone) -> bool:
        """In another department: another branch's; or, in a notice copied from elsewhere, another publisher's."""
        if not self.own.is_elsewhere(next((it.said for it in lead if it.has_postcode), "")):
            return False
        return self.own.is_placed or (
            zone is Zone.LEGAL and not any(self.own.names_the_company(it.said) for it in lead)
        )

    def _of_lead(self, lead: list[Sentence], *, is_tied: bool, is_for_contacts: bool) -> Offer:
        told = [it for it in lead if it.sense is not Sense.LABEL]
        if any(it.sense is Sense.REFERRAL and not it.is_above for it in told):
            return Offer.ANOTHERS
        if self._leaves_a_doubt(lead, is_tied=is_tied):
            return Offer.NONE
        is_placed = any(self.own.is_local(it.said) for it in lead)
        # A title that is not about the company opens another subject, or is a name made of ordinary words.
        has_another_subject = any(it.is_heading and not _is_about_us(it.said) for it in told)
        if has_another_subject and not (is_tied or (is_for_contacts and (is_placed or len(told) == 1))):
            return Offer.NONE
        is_tied |= any(it.sense is Sense.MINE for it in told)
        is_a_desks = bool(lead) and lead[0].sense is Sense.LABEL and addresses_customers(lead[0].said)
        if any(it.sense is Sense.PERSON and not (is_a_desks and it.has_a_contact) for it in told):
            is_family = any(stem in self.own for it in told for stem in stems(it.said))
            is_offered = is_for_contacts or is_placed or is_family or any(addresses_customers(it.said) for it in lead)
        elif told and told[0].is_its_own and told[0].sense is Sense.HARMLESS:
            said = told[0].said
            is_offered = (is_for_contacts and bool(_AS_A_LABEL.search(said))) or addresses_customers(said)
        else:
            return Offer.PLAIN if is_tied or is_for_contacts else Offer.LIKELY
        return Offer.LIKELY if is_offered else Offer.NONE

    def _leaves_a_doubt(self, lead: list[Sentence], *, is_tied: bool) -> bool:
        """Whether it may speak of someone else. Above "je" or the row's own address, that takes a name."""
        subtitle = lead[-2] if is_tied and lead[1:] else None  # a trade just below the company's name is its own
        is_claimed = is_a_persons = False
        for it in lead:
            if it.sense in NAMING or (is_a_persons and it.sense not in (Sense.LABEL, Sense.PERSON)):
                return True
            is_a_persons |= it.sense is Sense.PERSON
            is_claimed &= not it.is_heading
            is_a_cards_title = it.sense is Sense.KINDS and it.is_entry and it is not subtitle
            is_its_label = it.sense is Sense.KINDS and (it.is_its_own or it.said.endswith(":"))
            if is_a_cards_title or (not is_claimed and (is_its_label or it.sense is Sense.SOMEONE)):
                return True
            is_claimed |= it.sense is Sense.MINE or (self.own.is_local(it.said) and not it.is_its_own)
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
            return "contact" in title or has_owners_cue(title)
        path = path_of(self._page.url)
        return any(Topic.CONTACT in scores(said, path) for said in (title, fold(self._page.title)))


def is_quoted(text: PageText, at: int) -> bool:
    """As a customer's words are, or a fraudster's leaflet."""
    return bool(_QUOTED.search(text.text, max(0, at - _SECTION), at))


def _is_about_us(title: str) -> bool:
    return addresses_customers(title) or not introduction_words().first_person.isdisjoint(stems(title))


def _title_above(text: PageText, at: int) -> str | None:
    """None in the page's header, above its first title. Empty when the last one is too far up to hold."""
    start = max(text.folded.rfind(f"\n{mark}", 0, at) for mark in HEADINGS)
    if start < 0:
        return None if at < _SECTION else ""
    return text.folded[start + 2 : at].partition("\n")[0] if at - start < _SECTION else ""
