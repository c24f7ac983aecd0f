"""Whether a link stands where a business gives its own profiles, and not where it writes about others."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from ...core.extract.limits import both_ends
from ...core.extract.links import MAX_LINKS, Link, base_url, footer_urls
from ...core.extract.topics import Topic, scores
from ...core.values.text import fold
from ...core.values.urls import path_of, web_url
from ...core.web.page import Page, once_per_page

_CUE = re.compile(
    r"(?P<others>(?<!votre )(?<!your )(?:partenaire|fournisseur|partner|supplier)|nos marques)"
    r"|(?:suiv|retrouv|rejoign|contact)ez[- ](?:nous|moi)|(?:nous|me) (?:suivre|retrouver|rejoindre|contacter)"
    r"|(?:follow|find|contact) (?:us|me)\b|^contacts?\b|reseaux sociaux|©"
    r"|\b(?:notre|nos|mon|ma|mes|our) (?:page|compte|chaine|reseaux|actu|facebook|insta)"
)
_FIRST_PERSON = re.compile(r"(?<!de )\b(?:notre|nos|nous|ma|mon|mes|moi|our|us)\b")  # not "de notre brasseur"
_FRAME_TAGS = frozenset({"header", "footer", "nav"})
_FRAME_NAME = re.compile(
    r"(?:^| )(?:(?:site|main)[-_]?)?(?:header|masthead|footer|nav|top[-_]?bar|contact|copyright)", re.IGNORECASE
)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_REACH = 120  # in characters before the link
_MOST_STEPS, _MOST_ANCHORS = 60, 30


def is_placed_as_own(page: Page, link: Link, *, is_on_several_pages: bool) -> bool:
    """By its own words, else by what leads up to it, else by the page that it is on."""
    if _FIRST_PERSON.search(fold(link.text)):
        return True
    signs = {_sign_before(anchor) for anchor in _anchors(page).get(link.url, [])[:_MOST_ANCHORS]}
    if True in signs or False in signs:
        return True in signs
    if page.is_from_script:  # an app's components are read apart from the header or the footer that holds them
        return True
    return is_on_several_pages or link.url in footer_urls(page) or Topic.CONTACT in scores("", path_of(page.url))


@once_per_page
def _anchors(page: Page) -> dict[str | None, list[LexborNode]]:
    by_url: dict[str | None, list[LexborNode]] = {}
    for anchor in both_ends(page.tree.css("a[href]"), MAX_LINKS):
        by_url.setdefault(web_url((anchor.attrs.get("href") or "").strip(), base_url(page)), []).append(anchor)
    return by_url


def _sign_before(anchor: LexborNode) -> bool | None:
    """The nearest decides: "suivez-nous", "nos partenaires", or the edge of a header, a footer or a contact block."""
    reach, is_framed = _REACH, False
    for node, is_around in _way_back(anchor):
        if is_around:
            if node.tag == "article" and is_framed:  # an article has a header and a footer of its own
                return None
            is_framed = is_framed or _is_frame(node)
        elif reach > 0 and not is_framed:
            said = _words_outside_links(node)[-reach:]
            if cues := list(_CUE.finditer(said)):
                return not cues[-1]["others"]
            # What comes before a title is about something else.
            reach = 0 if node.is_element_node and node.css_first(_HEADINGS) else reach - len(said)
    return is_framed or None


def _way_back(node: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """What precedes the node and what is around it, nearest first."""
    steps = 0
    while (parent := node.parent) is not None and node.tag != "body":
        while (earlier := node.prev) is not None and steps < _MOST_STEPS:
            node, steps = earlier, steps + 1
            if node.tag not in ("script", "style", "svg", "-comment"):
                yield node, False
        yield (node := parent), True


def _is_frame(node: LexborNode) -> bool:
    if node.tag in _FRAME_TAGS:
        return True
    # Themes put such classes on what wraps the whole page too.
    is_named = _FRAME_NAME.search(f"{node.attributes.get('id')} {node.attributes.get('class')}")
    return bool(is_named) and node.tag != "body" and not node.css_first("main, footer")


def _words_outside_links(node: LexborNode) -> str:
    """A menu's "Partenaires" says nothing of the link beside it."""
    text = node.text(separator=" ")
    for anchor in node.css("a")[-_MOST_ANCHORS:] if node.is_element_node else ():
        text = text.replace(anchor.text(separator=" "), "", 1)
    return "©".join(map(fold, " ".join(text.split())[-_REACH:].split("©")))
