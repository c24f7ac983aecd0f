"""Which pages of a site speak for a company: all of them, or only those of one establishment of a chain."""

import re
from urllib.parse import unquote

from ...schemas.records import Company
from ..matching.names import is_named_in
from ..matching.trade_names import names_of
from ..values.hosts import site_label, site_root
from ..values.text import words
from ..values.urls import path_of, site_url
from ..web.page import Page
from ..web.site import Site
from .addresses import addresses
from .parties import Speaker
from .topics import scores

_FRONT_DOOR = re.compile(
    r"(?:/(?:[a-z]{2}(?:[-_][a-z]{2})?|index|accueil|home|default|site|web|wp|wordpress|www)(?:\.\w{2,5})?)*/?"
)
_FILE_ENDING = re.compile(r"(?:/index[\w.]{0,12}|\.\w{3,5})?/?$")


def is_company_home(root: Page, company: Company) -> bool:
    """Whether a site's front page is the company's after all: it bears its whole name, or gives its address alone."""
    postcodes = {found.postcode for found in addresses(root) if found.street and found.speaker is Speaker.OWNER}
    if postcodes and company.code_postal:
        return postcodes == {company.code_postal}
    return is_named_in(root.title, company.nom or "")


def inner_path(url: str) -> str:
    """The path below the site's root, without its query; empty for a home page in any language."""
    path = path_of(url).partition("?")[0].removeprefix(path_of(site_root(url)).rstrip("/"))
    return "" if _FRONT_DOOR.fullmatch(path.lower()) else path


def establishment_path(site: Site, company: Company) -> str | None:
    """What the paths of the company's pages start with, when the site as a whole is a chain's or a platform's."""
    given = site_url(site.url)
    if not (
        site.home and given and path_of(given) != "/" and inner_path(given) and (path := inner_path(site.home.url))
    ):
        return None
    label, in_path = "".join(words(site_label(site.home.url))), set(words(unquote(path)))
    names = [[word for word in name.words if len(word) > 2] for name in names_of(company)]
    place = {word for word in words(f"{company.ville or ''} {company.code_postal or ''}") if len(word) > 3}
    is_deep = path.strip("/").count("/") > 0 and not _FRONT_DOOR.fullmatch(path.rstrip("/").rpartition("/")[0].lower())
    in_label = [[word in label for word in name] for name in names if name]
    # martin.fr/plombier-tarnos is one of Martin's pages; campanile.com/hotels/tarnos is all that Campanile Tarnos has.
    is_branch = bool(place & in_path) and (is_deep or not place.isdisjoint(words(company.nom or "")))
    if any(map(all, in_label)) and not is_branch:
        return None
    is_in_path = any(word in in_path and word not in label for name in names for word in name)
    is_stranger = is_deep and bool(in_label) and not any(map(any, in_label))
    if not (is_branch or is_in_path or is_stranger):
        return None
    own = _FILE_ENDING.sub("", path_of(site.home.url).partition("?")[0], count=1)
    parent, _, last = own.rpartition("/")
    return parent if is_deep and max(scores("", last).values(), default=0) > 1 else own
