"""Signs, in a site's text, that the company's domain or premises have passed to someone else."""

import re
from itertools import islice

from ...schemas.records import Company
from ..extract.page_text import page_text
from ..matching.places import town_key
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import bears_name, match_in_text
from ..values.text import fold, words
from ..web.page import Page
from . import reasons
from .phone_zones import has_national_phone
from .quoting import without_domain
from .records import SiteFacts

_FORMER, _MOST_FORMER = re.compile(r"l'ancien(?:ne)? ([^\n,.]{4,60})"), 10
_FULL_PAGE = 1000  # characters


def sign_of_new_holder(pages: list[Page], site: SiteFacts, company: Company) -> str | None:
    """The reason not to read the site, if any."""
    if _has_lost_its_name(pages, site, company):
        return reasons.NO_LONGER_NAMED
    return reasons.SEEMS_ANOTHERS if _calls_it_former(pages[0], company) else None


def _has_lost_its_name(pages: list[Page], site: SiteFacts, company: Company) -> bool:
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


def _calls_it_former(home: Page, company: Company) -> bool:
    """As the business that took over its premises does: "dans les murs de l'ancienne Librairie du Port"."""
    text, names = page_text(home), names_of(company)
    if any(match_in_text(home.title, name, company) for name in names):
        return False
    called = (text.text[slice(*former.span(1))] for former in islice(_FORMER.finditer(text.folded), _MOST_FORMER))
    return any(match_in_text(said, name, company) for said in called for name in names)


def shows_town(home: Page, company: Company) -> bool:
    longest = max(town_key(company.ville or "").split(), key=len, default="")
    return bool(longest) and (longest in fold(home.title) or longest in page_text(home).folded)
