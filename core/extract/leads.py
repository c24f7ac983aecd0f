"""A contact's lead: the text above it, back to what ties it to the company or else to its section's title."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .attribution import Speaker, Zone
from .attribution_keywords import cues_in
from .introduction_words import addresses_customers
from .own_words import OwnWords
from .sentences import Sentence
from .topics import Topic, scores
from .wording import NAMING, Sense, may_name_a_business

_PUBLISHING = re.compile(r"\b(?:edit|proprieta|propriete d|publi|redaction|appartient|exploit|owned|operated)")


class Lead(NamedTuple):
    sentences: list[Sentence]  # nearest first
    is_tied: bool  # by the last of them, which counts as a label


def lead_of(before: Iterable[Sentence], zone: Zone, *, is_frame: bool) -> Lead:
    """In the frame, a header or a footer, the line above is mostly an entry of a menu."""
    lead: list[Sentence] = []
    for it in before:
        is_past_the_title = bool(lead) and lead[-1].is_heading and lead[-1].sense is not Sense.LABEL
        if is_past_the_title and not (it.sense is Sense.OURS and it.is_heading):
            break
        heads_a_card = it.sense in NAMING and any(below.has_postcode for below in lead)
        is_a_cards = heads_a_card or it.sense is Sense.LABEL or it.said[:1].isdigit()
        is_menu = is_frame and it.is_entry and not (it.is_heading or is_a_cards)
        if it.sense is Sense.OURS or is_menu or _is_a_contact_title(it) or _is_the_publishers(it, zone):
            return Lead([*lead, it._replace(sense=Sense.LABEL)], is_tied=True)
        lead.append(it)
    return Lead(lead, is_tied=False)


def without_its_address(lead: Lead, own: OwnWords) -> Lead:
    """From the company's name or the contact title to the row's postcode, a name is a hamlet's or a building's."""
    if not lead.is_tied:
        return lead
    *lines, tie = lead.sentences
    if not (_is_a_contact_title(tie) if tie.is_heading else own.names_the_company(tie.said)):
        return lead
    end = max((at for at, it in enumerate(lines) if own.is_local(it.said)), default=len(lines))
    address = lines[end:]
    if any(not it.is_entry or it.is_heading or it.has_a_contact or may_name_a_business(it.said, own) for it in address):
        return lead
    return lead._replace(sentences=[*lines[:end], *(it._replace(sense=Sense.LABEL) for it in address), tie])


def without_publishers_details(lead: Lead) -> Lead:
    """Its legal name, premises and numbers may hold any word. A name below its address opens someone else's details."""
    kept, is_below_its_address = [], False
    for it in reversed(lead.sentences):
        is_a_detail = not (it.is_heading or it.said.endswith(".")) if it.is_above else it.has_postcode
        if is_below_its_address and it.sense in (Sense.PERSON, *NAMING) and not _has_a_role(it):
            kept.append(it._replace(sense=Sense.NAME))
        elif not is_a_detail or (it.sense is Sense.REFERRAL and not it.is_above):
            kept.append(it)
        is_below_its_address |= it.has_postcode
    return lead._replace(sentences=kept[::-1])


def has_owners_cue(said: str) -> bool:
    """In legal text."""
    return any(cue.speaker is Speaker.OWNER for cue in cues_in(f"{said}\n", Zone.LEGAL))


def _is_a_contact_title(it: Sentence) -> bool:
    is_title = it.is_heading or (it.is_entry and it.sense is not Sense.HARMLESS and not it.has_a_contact)
    return is_title and it.sense in (Sense.LABEL, Sense.MINE, Sense.HARMLESS) and Topic.CONTACT in scores(it.said, "")


def _is_the_publishers(it: Sentence, zone: Zone) -> bool:
    """An owner's cue may go with another's name, as a data protection officer's does, unless it names the publisher."""
    if zone is not Zone.LEGAL or it.sense is Sense.REFERRAL or not has_owners_cue(it.said):
        return False
    return it.sense not in (Sense.NAME, Sense.SOMEONE) or bool(_PUBLISHING.search(it.said))


def _has_a_role(it: Sentence) -> bool:
    """As in "Gérante : Julie Roy"."""
    return addresses_customers(it.said if it.sense is Sense.PERSON else it.said.rpartition(":")[0])
