"""Third parties that no cue introduces: what gives them away is a name that is not the company's."""

import re

from ...schemas.records import Company
from ..matching.places import department_of
from ..matching.trade_names import names_of
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import is_webmail, site_label
from ..values.text import words
from ..values.urls import domain_of
from ..web.page import Page
from .addresses import addresses
from .attribution import Mention, Speaker, Zone
from .attribution_keywords import cues_in
from .page_text import PageText, page_text

_REACH, _MOST_LINES, _SHORTEST_NAME = 260, 4, 4
_BLOCK_START = re.compile(r"\n(?=[\1-\6\x0e\x0f])")
_FORMS = r"(?:sasu?|sarl|eurl|sa|gmbh|ltd|inc|llc|bv)"
_ENTITY = re.compile(
    rf"(?m)^[\1-\6]?(?:(?:la societe|l'agence|agence|studio|{_FORMS}) (?!au |a |dont )([a-z][^\n,\d]{{2,40}})"
    rf"|([a-z][^\n,:]{{2,30}}?),? {_FORMS}\b)"
)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@([a-z0-9.-]{3,80}[a-z])")


def is_strangers(mention: Mention, page: Page, company: Company) -> bool:
    if (at := mention.position) is None or mention.speaker is not Speaker.OWNER:
        return False
    text = page_text(page)
    lead = "\n".join(_BLOCK_START.split(text.before(at, _REACH))[-1].split("\n")[-_MOST_LINES:])
    named = _second_entity(page, lead, at) if mention.zone is Zone.LEGAL else None
    if not named and (mention.zone is not Zone.LEGAL or _follows_the_publisher(page, text.text.rfind("\n", 0, at))):
        named = _named_domain(text, lead, at)
    if not named:
        return False
    name, start = named
    lines = lead[lead.rfind("\n", 0, start + 1) + 1 :].splitlines(keepends=True)
    if mention.zone is Zone.LEGAL:  # a title may be just above
        lines += [line for line in lead[:start].splitlines(keepends=True)[-1:] if not re.search(r"\d{5}", line)]
    if any(cue.speaker is Speaker.OWNER for line in lines for cue in cues_in(line, mention.zone)):
        return False
    signature = text.folded.rpartition("©")[2][:60] if "©" in text.folded else ""
    own = ["".join(known.core or known.words) for known in names_of(company)] + [_key(site_label(page.url))]
    is_own = any(len(known) >= _SHORTEST_NAME and known in _key(lead[start:] + name) for known in own)
    calls_itself = f"{page.title} {signature} {' '.join(word for known in names_of(company) for word in known.words)}"
    return not is_own and _key(name) not in _key(f"{calls_itself} {page.host}")


def _named_domain(text: PageText, lead: str, at: int) -> tuple[str, int] | None:
    """As in "Loca Sud, 04 78 45 12 90, contact@locasud.fr": a name, and close below it an address at that name."""
    below = _BLOCK_START.split("\n".join(text.folded[at : at + _REACH // 2].split("\n")[:2]))[0]
    nearby = "\n".join(lead.split("\n")[-2:]) + below
    for domain in _ADDRESS.findall(below if "@" in below.partition(" ")[0] else nearby)[:3]:
        label = _key(domain_of(domain).partition(".")[0])
        if len(label) >= _SHORTEST_NAME and not is_webmail(domain):
            for line in lead.split("\n"):
                spelt = words(_ADDRESS.sub("", line).replace("&", " et "))
                if label in "".join(spelt) or label in "".join(w for w in spelt if w not in vocabulary().small):
                    return label, lead.find(line)
    return None


def _follows_the_publisher(page: Page, line: int) -> bool:
    own = (found for found in addresses(page) if found.zone is Zone.LEGAL and found.speaker is Speaker.OWNER)
    return any((found.position or line) < line for found in own)


def _second_entity(page: Page, lead: str, at: int) -> tuple[str, int] | None:
    """A company with an address in another department, further down a legal notice than the publisher's."""
    entities = list(_ENTITY.finditer(lead))
    if not entities or "siege" in lead[: entities[-1].start()]:
        return None
    start, name = at - len(lead) + entities[-1].start(), entities[-1][1] or entities[-1][2]
    own = [found for found in addresses(page) if found.zone is Zone.LEGAL and found.speaker is Speaker.OWNER]
    above = {department_of(found.postcode) for found in own if (found.position or 0) < start}
    its = [department_of(found.postcode) for found in own if start <= (found.position or 0) < start + _REACH]
    is_new = name.strip() not in page_text(page).folded[:start]
    return (name, entities[-1].start()) if above and its and its[0] not in above and is_new else None


def _key(text: str) -> str:
    return "".join(words(text))
