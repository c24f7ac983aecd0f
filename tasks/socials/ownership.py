"""Which of the profiles that a site links to are the company's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qs

from ...core.extract.attribution import Speaker, speaker_at
from ...core.extract.json_ld import organisations, texts_of, types_of
from ...core.extract.links import Link, footer_urls, links
from ...core.extract.page_text import page_text
from ...core.extract.stack.credits import credits_on
from ...core.extract.stack.not_builders import is_never_builders_name
from ...core.matching.trade_names import names_of
from ...core.values.hosts import site_label
from ...core.values.text import fold, words
from ...core.values.urls import host_of, web_url
from ...core.web.page import Page
from ...schemas.records import Company
from .placement import is_placed_as_own
from .profiles import Profile, profile_at

TEMPLATE_DEFAULT = "valeur par défaut d'un thème ou d'une plateforme"
AGENCY = "profil de l'agence web"
THIRD_PARTY = "profil d'un tiers"
PERSON = "profil d'une personne"
UNCLAIMED = "rien ne rattache ce profil à l'entreprise"
AMBIGUOUS = "plusieurs profils sans rien pour les départager"
SECOND = "un autre profil est mieux rattaché à l'entreprise"

_MOST_CANDIDATES = 60
_PLACEHOLDER = re.compile(
    r"(?:your|votre|vos|mon|ma|my)?(?:user(?:name)?|page|profile?|compte|account|company|entreprise|name|nom|handle|channel"
    r"|chaine|link|lien|example|exemple|test|demo|x{3,})(?:here|ici|name)?|facebook|instagram|twitter|linkedin|tiktok|youtube"
    r"|wix\w*|(?:shopify|squarespace|jimdo|webflow|prestashop|wordpress|weebly|godaddy|ionos|hostinger|envato)\w{0,10}"
)
_INVITATION = re.compile(
    r"facebook|insta|linkedin|twitter|tiktok|youtube|\b(?:x|fb|ig|in|suiv\w+|rejoi\w+|follow|actu\w*|news|abonne\w*|social)\b"
    r"|\b(?:notre|nos|nous|ma|mon|mes|our|us|ici|retrouv\w+|icone?s?|reseaux?|fa-\w+)\b"
)
_ANOTHERS = re.compile(r"partenaire|fournisseur|photographe|\bamie?s?\b|voisin|partner|supplier|\b(?:sa|son|leur) ")
_COMMON_WORDS = frozenset({
    "agence", "atelier", "boutique", "cabinet", "camping", "centre", "chateau", "domaine", "entreprise", "france",
    "garage", "groupe", "hotel", "institut", "limited", "maison", "paris", "restaurant", "saint", "salon", "service",
    "services", "societe", "studio",
})  # fmt: skip
_SHORTEST_NAME, _SHORTEST_WORD = 4, 5
_NAMES_A_NETWORK = re.compile(
    r"\.com(?i:(?<=(?:book|gram|edin|tter|ktok|tube)\.com)|(?<=[/.]x\.com)|(?<=fb\.com))|\.me(?<=fb\.me)"
)
# A link typed without "https://" is resolved as a page of the site.
_WITHOUT_SCHEME = re.compile(r"/((?:www\.)?(?:facebook|instagram|linkedin|twitter|tiktok|youtube)\.com/.+)")
_EMBEDDED = "page intégrée"
_DATA_URL = re.compile(
    r'"(https://(?:www\.)?(?:facebook|instagram|linkedin|twitter|x|tiktok|youtube)\.com/[^"\\\s]{1,200})\\?"'
)


@dataclass
class Candidate:
    profile: Profile
    page: Page  # where it was first seen
    matched_text: str
    links: list[tuple[Page, Link]] = field(default_factory=list)
    declared: bool = False  # in the company's own structured data
    rejected_as: str | None = None


def judged_profiles(pages: Sequence[Page], company: Company, *, by_name_only: bool) -> list[Candidate]:
    """Every profile seen. At most one for each network is left without a `rejected_as`."""
    candidates = _candidates(pages)
    if not candidates:
        return []
    label = words(site_label(pages[0].url))
    names = [list(name.words) for name in names_of(company)]
    names = [name for name in names if "".join(name) not in "".join(label)] if by_name_only else [*names, label]
    town = set(words(company.ville or ""))
    ranked: dict[str, list[tuple[tuple[int, ...], Candidate]]] = {}
    for candidate in candidates:
        likeness = _likeness(candidate.profile.handle, names, town) or int(_is_labelled_with(names, candidate))
        if by_name_only:  # the icons around an establishment's page are its chain's
            is_local = likeness == 2 or any(word in _key(candidate.profile.handle) for word in town if len(word) > 3)
            candidate.rejected_as = None if is_local else THIRD_PARTY
        elif likeness < 2:
            candidate.rejected_as = _objection(candidate, pages, is_alike=bool(likeness))
        if not candidate.rejected_as:
            ranked.setdefault(candidate.profile.network, []).append((_rank(candidate, likeness), candidate))
    for rivals in ranked.values():
        rivals.sort(key=lambda rival: rival[0], reverse=True)
        (rank, best), others = rivals[0], rivals[1:]
        # An address without a handle may be another spelling of the same profile; two strangers' names cannot.
        rival_names = [other for other_rank, other in others if other_rank == rank and other.profile.handle]
        if best.profile.handle and rival_names and not rank[1]:
            best.rejected_as = AMBIGUOUS
        for _, other in others:
            other.rejected_as = best.rejected_as or SECOND
    return candidates


def _candidates(pages: Sequence[Page]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for page in pages:
        for url, link in _addresses(page):
            if (profile := profile_at(url)) and (profile.url in found or len(found) < _MOST_CANDIDATES):
                candidate = found.setdefault(profile.url, Candidate(profile, page, url[:300]))
                if link:
                    candidate.links.append((page, link))
                else:
                    candidate.declared = True
    return list(found.values())


def _addresses(page: Page) -> Iterator[tuple[str, Link | None]]:
    if not _NAMES_A_NETWORK.search(page.source):  # spares parsing a page that no other reader parsed
        return
    for link in links(page):
        mistyped = _WITHOUT_SCHEME.search(link.url) if host_of(link.url) == page.host else None
        yield (mistyped and web_url(f"https://{mistyped[1]}")) or link.url, link
    yield from ((url, Link(url, _EMBEDDED)) for url in _embedded_pages(page))
    for thing in organisations(page):
        if "Person" not in types_of(thing):
            yield from ((url, None) for text in texts_of(thing, "sameAs") if (url := web_url(text)))
    if page_text(page).from_scripts:
        in_data = filter(None, map(web_url, _DATA_URL.findall(page.source)[:_MOST_CANDIDATES]))
        yield from ((url, Link(url, "")) for url in in_data)


def _embedded_pages(page: Page) -> Iterator[str]:
    """Facebook's page widget. Sites also show their town's news in one, so only a handle can vouch for it."""
    for node in page.tree.css(".fb-page[data-href], iframe[src*='facebook.com/plugins/page']")[:_MOST_CANDIDATES]:
        in_frame = parse_qs((node.attributes.get("src") or "").partition("?")[2]).get("href", [""])
        if url := web_url(node.attributes.get("data-href") or in_frame[0]):
            yield url


def _key(text: str) -> str:
    return "".join(words(text))


def _likeness(handle: str, names: list[list[str]], town: set[str]) -> int:
    """2 if the handle holds a whole name or most of one, 1 if it holds a telling word of one."""
    key = _key(handle)
    if len(key) < 3:
        return 0
    for joined in map("".join, names):
        is_most = len(key) > len(joined) * 0.7 and key in joined
        if key == joined or is_most or (len(joined) >= _SHORTEST_NAME and joined in key):
            return 2
    telling = {word for name in names for word in name if len(word) >= _SHORTEST_WORD} - _COMMON_WORDS - town
    return int(any(word in key for word in telling))


def _is_labelled_with(names: list[list[str]], candidate: Candidate) -> bool:
    labels = [_key(link.text) for _, link in candidate.links[:5]]
    return any(len(name) >= _SHORTEST_NAME and name in label for name in map("".join, names) for label in labels)


def _objection(candidate: Candidate, pages: Sequence[Page], *, is_alike: bool) -> str | None:
    """Why a profile that does not bear the company's name is not taken for its own."""
    profile, key = candidate.profile, _key(candidate.profile.handle)
    if key and (_PLACEHOLDER.fullmatch(key) or is_never_builders_name(key)):
        return TEMPLATE_DEFAULT
    for credit in (credit for page in pages for credit in credits_on(page)):
        name = _key(credit.name)
        is_linked = any(link == credit.link for _, link in candidate.links)
        if not is_alike and (is_linked or (len(name) >= _SHORTEST_NAME and name in key)):
            return AGENCY
    if profile.is_person:
        return PERSON
    if candidate.declared:
        return None
    if not is_alike and _signs_the_footer(key, candidate.page):
        return AGENCY
    if all(_is_in_others_words(page, link) for page, link in candidate.links[:5]):
        return THIRD_PARTY
    return None if is_alike or _is_claimed(candidate, key) else UNCLAIMED


def _is_claimed(candidate: Candidate, key: str) -> bool:
    """A supplier's link says "Instagram" too, so where it stands must also speak for it."""
    is_on_several_pages = len({page.url for page, _ in candidate.links}) > 1
    offered = [(page, link) for page, link in candidate.links if _is_offered_as_own(link, key)]
    return any(is_placed_as_own(page, link, is_on_several_pages=is_on_several_pages) for page, link in offered[:5])


def _signs_the_footer(key: str, page: Page) -> bool:
    """A name in the copyright line that is neither the company's nor the site's is that of whoever made the site."""
    signed = page_text(page).folded.rpartition("©")
    line = signed[2][:80].partition("\n")[0] if signed[1] else ""
    return len(key) >= _SHORTEST_NAME and key in _key(line) and key not in _key(page.title)


def _is_in_others_words(page: Page, link: Link) -> bool:
    text = page_text(page)
    at = text.text.rfind(link.text) if len(link.text) > 3 else -1
    return at >= 0 and text.text.find(link.text) == at and speaker_at(text, at) is not Speaker.OWNER


def _is_offered_as_own(link: Link, key: str) -> bool:
    """An icon, a network's name or "follow us". A link that shows another name is a recommendation."""
    shown = _key(link.text)
    said = fold(link.text)
    if _ANOTHERS.search(said):
        return False
    return len(shown) < 3 or bool(_INVITATION.search(said)) or (link.text[0] == "@" and shown == key)


def _rank(candidate: Candidate, likeness: int) -> tuple[int, ...]:
    in_footer = any(link.url in footer_urls(page) for page, link in candidate.links)
    pages = len({page.url for page, _ in candidate.links})
    return not candidate.profile.is_person, likeness, in_footer, pages, candidate.declared
