"""The e-mail addresses that a page shows, however they are written."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from stringzilla import count, find, rfind

from ..values.emails import mail_domain, normal_email
from ..values.hosts import is_webmail, site_key
from ..values.urls import domain_of, is_within
from ..web.page import AS_HTML, Page, once_per_page
from .attribution import Mention, speaker_at
from .json_ld import form_of, organisations, texts_of
from .limits import both_ends
from .markup import TARGET_START, visible_text
from .page_text import MAX_HITS, SHELL_TEXT_LENGTH, PageText, Zone, page_text
from .parties import Speaker, known_speaker
from .withdrawals import is_withdrawn

_SPELLED_AT = r"(?:at|ar?robase?|a|chez|@)"
_SPELLED_DOT = r" ?[\[({] ?(?:dot|point|\.) ?[\])}] ?| (?:dot|point) "
# Each starts with a literal, which the engine finds at C speed. The key is a cheaper test still.
_AT_SIGNS = {
    "@": re.compile("@"),
    "[": re.compile(rf"\[ ?{_SPELLED_AT} ?\]"),
    "(": re.compile(rf"\( ?{_SPELLED_AT} ?\)"),
    "{": re.compile(rf"\{{ ?{_SPELLED_AT} ?\}}"),
    "robas": re.compile(r" ar?robase? "),
    " at ": re.compile(" at "),
}
# A page with none of these holds no address, and its text is not even extracted.
_SIGNS_IN_MARKUP = [
    (key, re.compile(pattern.encode()))
    for key, pattern in (
        ("@", r'@(?!(?:media|font-face|keyframes|import|supports|charset)\s|(?:context|type|id|graph)"|\dx\.)'),
        ("#", r"#(?:0*64|[xX]0*40)"),
        ("%", "%40"),
        ("\\", r"\\u0040"),
        ("&", "&commat;"),
        *((opening, rf"\{opening} ?(?i:{_SPELLED_AT}|à|À) ?[\])}}]") for opening in "[({"),
        ("mail", r"mail(?:(?<=-cfemail)|(?<=-hidden-mail)|-protection#)"),
        ("robas", "robas"),
        (" dot ", " at "),
    )
]
_MOST_SIGNS, _MARGIN = 2000, 2000  # the margin, in bytes, takes in the rest of an address and of its line
_LONGEST_SIGN = 80  # with the name of a domain, between " at " and " dot "
_DOT = re.compile(_SPELLED_DOT)
_DOMAIN = re.compile(r"(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,6}[a-z]{2,24}+")
_SPELLED_DOMAIN = re.compile(rf" ?(?:[a-z0-9][a-z0-9-]{{0,62}}+(?:\.|{_SPELLED_DOT})){{1,6}}[a-z]{{2,24}}+")
# Matched on the reversed text, so that the scan starts from the sign.
_LOCAL_BACKWARDS = re.compile(r"[a-z0-9._+-]{1,64}+(?:'[a-z][a-z0-9._+-]{0,40}+)?(?![\w.+-])")
_SPELLED_LOCAL_BACKWARDS = re.compile(
    r" ?[a-z0-9._+-]{1,64}+(?:(?: ?[\])}] ?(?:tod|tniop|\.) ?[\[({] ?| (?:tod|tniop) )[a-z0-9._+-]{1,64}+){0,3}"
)
# What a missing space glues on: an ellipsis, a dash, the end of a telephone number.
_NOT_THE_NAME = re.compile(r".*\.\.|(?:(?<=\d[ .])\d\d|\d\d(?:[.-]?\d\d){4})[.-]?(?=[a-z])|[.+-]+")
_ELISION = re.compile(r"(?:[cjmnst]|qu|jusqu|[dl](?='(?:adresse|e-?mail)))'")  # unlike o'neil@ and l'atelier@
_ENCODED_SIGN = re.compile(r"&(?:#0*64|#[xX]0*40|#0*46|#1[01]\d;|commat)")
_USUAL_ENDING = re.compile(r"\.(?:fr|com|net|org|eu|co\.uk|org\.uk)(?=\.?[A-Z][a-zé])")
_FORMS = {
    f"{TARGET_START}mailto:": "mailto",
    f"{TARGET_START}cloudflare:": "encodage Cloudflare",
    f"{TARGET_START}script:": "assemblé par un script",
}


class Hit(NamedTuple):
    start: int
    end: int
    address: str
    spelled: bool


@once_per_page
def email_addresses(page: Page) -> list[Mention]:
    """Lower-case, repeats included. Placeholders and no-reply boxes are for the caller to weed out."""
    return _in_text(page_text(page), page) + _declared(page) if _signs(page) else []


def addresses_for_choice(page: Page) -> list[Mention]:
    """As `email_addresses`, without positions, and on most pages without extracting the whole text.

    An address on the site's own domain is the owner's whatever surrounds it, and a cue comes before what it introduces.
    So unless the page holds another kind, it is enough to read its start, as far as the last sign of an address, and
    its footer.
    """
    if not (signs := _signs(page)) or page.knows(page_text) or not page.is_html:
        return email_addresses(page)
    source, footer, footer_at = page.utf8, None, page.utf8.rfind(b"<footer")
    if signs[-1] > footer_at > 0 and count(source, "<footer") == len(footers := page.tree.tags("footer")):
        source, footer, signs = source[:footer_at], footers[-1], [at for at in signs if at < footer_at]
    if signs and signs[-1] + _MARGIN > len(source) // 2:
        return email_addresses(page)
    # Unlike any other part, the start of a page parses alone as it does in the whole.
    start = Page(page.url, source[: signs[-1] + _MARGIN], headers=AS_HTML) if signs else None
    text = PageText(
        (visible_text(start.tree) if start else "") + (visible_text(page.tree, footer) if footer else ""), page.url
    )
    found = _in_text(text, page) + _declared(start if start and not footer else page)
    is_settled = all(mention.speaker is not Speaker.OWNER or _is_on_own_host(mention.value, page) for mention in found)
    if not is_settled or text.builders_titles or (not found and len(text.text) < SHELL_TEXT_LENGTH):
        return email_addresses(page)
    return [mention._replace(position=None) for mention in found]


@once_per_page
def _signs(page: Page) -> list[int]:
    source, signs = page.utf8, list[int]()
    for key, sign in _SIGNS_IN_MARKUP:
        if (first := find(source, key)) >= 0:
            between_keys = sign.finditer(source, max(0, first - _LONGEST_SIGN), rfind(source, key) + _LONGEST_SIGN)
            signs += (found.start() for found in islice(between_keys, _MOST_SIGNS))
    signs.sort()
    return signs if len(signs) < _MOST_SIGNS else [0, len(source) // 2]  # too many to tell where they are


def _in_text(text: PageText, page: Page) -> list[Mention]:
    found = []
    for start, end, address, spelled in _without_fragments(sorted(_hits(text))):
        form = "écriture déguisée" if spelled else _form(text, page, start, end)
        speaker = _speaker_by_domain(address, page) or speaker_at(text, start)
        zone, shown = text.zone_at(start), text.excerpt(start, end)
        found.append(Mention(address, speaker, zone, shown, form, start, is_withdrawn(text, start, end)))
    return found


def _declared(page: Page) -> list[Mention]:
    found = []
    for thing in organisations(page)[:MAX_HITS]:
        for value in texts_of(thing, "email"):
            if declared := normal_email(value):
                speaker = _speaker_by_domain(declared, page) or Speaker.OWNER
                found.append(Mention(declared, speaker, Zone.DATA, f"email: {value}", form_of(thing)))
    return found


def is_on_site_domain(address: str, page: Page) -> bool:
    domain = mail_domain(address)
    return domain_of(domain) == _site_key(page) and not is_webmail(domain)


@once_per_page
def _site_key(page: Page) -> str | None:
    return site_key(page.url)


def _is_on_own_host(address: str, page: Page) -> bool:
    # On `martin.agency.fr`, an address at `agency.fr` may be the agency's.
    return is_within(mail_domain(address), page.host.removeprefix("www.")) and is_on_site_domain(address, page)


def _speaker_by_domain(address: str, page: Page) -> Speaker | None:
    return (
        Speaker.OWNER if _is_on_own_host(address, page) else known_speaker(domain_of(mail_domain(address)), page.host)
    )


def _hits(text: PageText) -> Iterator[Hit]:
    for key, pattern in _AT_SIGNS.items():
        if key in text.folded:
            for sign in both_ends(list(pattern.finditer(text.folded)), MAX_HITS):
                if hit := _around(text, *sign.span()):
                    yield hit


def _without_fragments(hits: list[Hit]) -> list[Hit]:
    """A link to `contact@a.fr` may show `Con` and `tact@a.fr`, which look like a label and an address."""
    return hits[:1] + [
        hit
        for link, hit in pairwise(hits)
        if hit.start - link.end > len(link.address) or not link.address[1:].endswith(hit.address)
    ]


def _form(text: PageText, page: Page, start: int, end: int) -> str:
    lead = text.text[max(0, start - 14) : start].rstrip()
    if hidden := next((form for mark, form in _FORMS.items() if lead.endswith(mark)), None):
        return hidden
    if text.scripts_from is not None and start >= text.scripts_from:
        return "données embarquées"
    return "entités HTML" if _has_encoded_sign(page) and text.text[start:end] not in page.source else "texte"


@once_per_page
def _has_encoded_sign(page: Page) -> bool:
    return page.holds("&") and bool(_ENCODED_SIGN.search(page.source))


def _around(text: PageText, at: int, after: int) -> Hit | None:
    """The address around an at sign, if there is one."""
    sign, left, right = text.folded[at:after], text.before(at, 90), text.folded[after : after + 120].partition("\n")[0]
    is_plain = sign == "@" and not left.endswith(" ") and not right.startswith(" ")
    domain = (_DOMAIN.match(right) if is_plain else None) or _SPELLED_DOMAIN.match(right)
    local = (_LOCAL_BACKWARDS if is_plain else _SPELLED_LOCAL_BACKWARDS).match(left[::-1])
    if not (domain and local):
        return None
    start, end = at - local.end(), after + domain.end()
    if glued := _USUAL_ENDING.search(text.text, after, end + 1):  # "a@b.fr.Horaires"
        end = glued.end()
    if lead := _NOT_THE_NAME.match(text.folded, start, at):
        start = lead.end()
    if elided := _ELISION.match(text.folded, start, at):
        start = elided.end()
    name, host = (_DOT.sub(".", part).strip() for part in (text.folded[start:at], text.folded[after:end]))
    # "Visit us at martin.fr", "Suivez-nous @martin.paris" and "book @ martin.fr" are not addresses.
    if sign == " at " and not _DOT.search(domain[0]):
        return None
    if sign == "@" and not is_plain and not is_webmail(host):
        is_a_name = "." in name or name in ("contact", "info") or text.before(start, 2).endswith(("\n", ": "))
        if not (is_a_name and left.endswith(" ") and right.startswith(" ")):
            return None
    # Folding turned "é" into "e", which would be another mailbox; and "//key@host" is a URL.
    if (
        not text.text[start:at].replace("’", "").isascii()
        or text.text[start - 1].isalpha()
        or text.before(start, 2).endswith(("%", "*", "//"))
    ):
        return None
    if not (as_typed := text.text[after:end].strip()).isascii() and is_plain:
        host = as_typed  # without its accents, it would be another domain
    if host.startswith("www.") or not (address := normal_email(f"{name}@{host}")):
        return None
    return Hit(start, end, address, spelled=not is_plain or " " in domain[0] or "(" in domain[0])
