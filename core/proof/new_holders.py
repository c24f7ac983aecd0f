"""Signs, in a site's text, that the company's domain or premises have passed to someone else."""

import re
from collections.abc import Sequence
from itertools import islice

from ...schemas.records import Company
from ..extract.page_text import page_text
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import bears_name, match_in_text
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import fold, words
from ..web.page import Page
from .phone_zones import has_national_phone
from .quoting import without_domain
from .records import SiteFacts
from .ties import shows_town

_DISOWNED = re.compile(
    r"(?:l'ancien(?:ne)?|(?:(?:aucun|sans) (?:lien|rapport)|rien a voir|pas confondre) avec) ([^\n,.]{4,60})"
    r"|(?<= )(?:(?:a|ont) (?:definitivement )?"
    r"(?:ferme(?! (?:pour (?!de bon|toujours)|jusqu|du |exception|tempor|provis))|cesse|ete liquid)"
    r"|n'existe(?:nt)? plus)"
)
_EVEN_UNDER_ITS_TITLE = re.compile(r"liquid|cesse$|du meme nom")  # a liquidator's page, or a namesake's
_MOST_DISOWNED = 10
_FULL_PAGE, _NAME, _OPENING = 1000, 60, 12_000  # characters
_FEWEST_TOPICS = 3


def has_lost_its_name(pages: list[Page], site: SiteFacts, company: Company) -> bool:
    """The domain is the company's name, and its pages have no word of it."""
    home = pages[0]
    if not bears_name(home.url, company):
        return False
    is_reachable = site.addresses or has_national_phone(company, site.phones)
    is_unplaced = site.names and company.ville and not (site.addresses or shows_town(home, company))
    if not is_reachable and len(page_text(home).text) >= _FULL_PAGE:
        shown = [f"{fold(page.title)} {page_text(page).folded}" for page in pages]
    elif site.publisher or site.sirens or is_unplaced:
        # The name may be only in its logo's file or its social links.
        shown = [page.source for page in pages]
    else:
        return False
    own = {word for name in names_of(company) for word in name.core or name.words}
    run_together = ("".join(words(without_domain(text, home.url))) for text in shown)
    return not any(word in text for text in run_together for word in own)


def is_a_link_farm(pages: list[Page], site: SiteFacts) -> bool:
    """Those who buy a domain for its links keep its name, write on whatever pays, and give no way to find them."""
    if site.addresses or site.phones or site.sirens:
        return False
    text = _singular([word for page in pages for word in words(page_text(page).folded[:_OPENING])])
    topics = set(map(_singular, (*vocabulary().spam, *vocabulary().paid_topics)))
    return sum(phrase in text for phrase in topics) >= _FEWEST_TOPICS


def _singular(spelt: Sequence[str]) -> str:
    return f" {' '.join(word.removesuffix('s') for word in spelt)} "


def disowns_it(home: Page, company: Company) -> bool:
    """As the business that took over its premises does: "l'ancienne Librairie du Port", "… a fermé"."""
    text, names = page_text(home), names_of(company)
    title = set(words(home.title))
    is_its_title = any(match_in_text(home.title, name, company) and title.issuperset(name.trades) for name in names)
    called = (
        text.text[slice(*said.span(1))] if said[1] else text.text[max(0, said.start() - _NAME) : said.start()]
        for said in islice(_DISOWNED.finditer(text.folded), _MOST_DISOWNED)
        if not is_its_title or _EVEN_UNDER_ITS_TITLE.search(said[0])
    )
    return any("du meme nom" in fold(said) or match_in_text(said, name, company) for said in called for name in names)
