"""The sums of money in a page's text, and whether each is the price of something on offer."""

import re
from collections.abc import Iterator
from itertools import islice

from price_parser.parser import parse_number

from ...core.extract.page_text import MAX_HITS, PageText, Zone, page_text
from ...core.web.page import Page
from .offers import LARGEST_AMOUNT, Offer

_CURRENCIES = {"€": "EUR", "eur": "EUR", "£": "GBP", "gbp": "GBP", "chf": "CHF", "$": "USD", "usd": "USD"}
_SIGN = re.compile(r"[€£$]|(?<![a-z])(?:eur(?=(?:os?)?\b)|gbp\b|chf\b|usd\b)", re.IGNORECASE)
_NUMBER = r"(?:[0-9]{1,3}(?:[ .,][0-9]{3}){1,3}|[0-9]{1,8})(?:[.,][0-9]{1,2})?"
_NUMBER_BEFORE = re.compile(rf"(?<![\w.,])({_NUMBER})[ \n]?\Z")
_RANGE_START = re.compile(rf"\b(?:[Dd]e|[Ee]ntre) ({_NUMBER}) (?:à|et) \Z")  # de 30 à 50 €
_NUMBER_AFTER = re.compile(rf" ?({_NUMBER})(?![0-9])")
_CENTS = re.compile(r"([0-9]{2})\b(?![.,][0-9]| ?[€%])")  # 12€50
_SPELLED_OUT = re.compile(r"(?:os?)?", re.IGNORECASE)
_CONTEXT = 70

# Patterns match folded text, in which a currency sign may be "?". For each reason: what precedes, and what follows.
_NOT_PRICES = {
    "capital social": (r"capital\b[^\n]{0,40}\n?", r" de capital"),
    "frais ou seuil de livraison": (
        r"(?:livraison|frais de port|\bport\b|expedition|franco|shipping|delivery|postage"
        r"|commande minimum|minimum de commande"
        r"|minimum order|orders? (?:over|above)|offerte?s? (?:des|a partir|pour|au-dela))[^\n]{0,45}",
        r"[^\n0-9]{0,8}(?:d'achats?|de commande|de (?:frais de )?(?:port|livraison)|(?:for )?(?:delivery|shipping))",
    ),
    "tarif téléphonique": (
        r"(?:\b0 ?8 ?[0-9]{2}(?:[ .]?[0-9]){6}|\bappel\b|\bcalls? cost)[^\n]{0,25}",
        r" ?(?:ttc ?)?(?:/|par |la |per |l')? ?(?:min\b|mn\b|minute|appel|sms)",
    ),
    "remise, aide ou cadeau": (
        r"(?:(?:remise|reduction|economi[sz]\w*|rembours\w*|\bprimes?\b|\baides? (?:de|jusqu)"
        r"|subvention|credit d'impot|gagne[zr]"
        r"|parrain\w*|bon d'achat|(?:carte|cheque|bon)s? cadeaux?|gift (?:card|voucher)|\bsave"
        r"|discount|\bvaleur|jusqu'a|up to)"
        r"[^\n0-9]{0,25}|(?:^|[\s(])-)",
        r" ?(?:de (?:remise|reduction|prime|credit)|d'(?:economie|aide)|offerts?|rembourses?|off\b|discount|cashback)",
    ),
    "supplément, caution ou taxe": (
        r"(?:(?:supplement\w*|\bsupp?\b|\bextra\b|\boption\b|caution|acompte|arrhes"
        r"|depot de garantie|taxe|frais d[e']|franchise"
        r"|eco-?part\w*|deposit|surcharge|amende|penalite|indemnite|annulation|cancellation)[^\n]{0,40}|\+ ?)",
        r"[^\n0-9]{0,15}(?:supplement|en sus|de caution|d'acompte|de frais|extra\b|deposit)",
    ),
    "montant qui n'est pas un prix": (
        r"(?:chiffre d'affaires|turnover|\bpanier|\bbasket|sous-total|budget|salaire|salary"
        r"|remuneration|assur(?:e|ance)|insur"
        r"|liability|plafond|\bdons?\b|collecte|moins de|plus de|under|over)[^\n0-9]{0,25}",
        r" ?(?:k\b|m\b|millions?|milliards?|billion|bn\b|brut|(?:public )?liability|collectes|recoltes)",
    ),
}
_OBJECTIONS = [(why, re.compile(rf"(?:{before})\Z"), re.compile(after)) for why, (before, after) in _NOT_PRICES.items()]
IN_LEGAL_TEXT = "montant dans un texte légal"

_PER = r"[ \n]?(?:(?:h\.?t\.?|t\.?t\.?c\.?|\+ ?vat)[ \n]?)?(?:/ ?|par |per |la |le |l'|an? |de l')"
_PERIODS = {
    period: re.compile(rf"(?:{_PER}(?:pers\w{{0,4}}\.? ?(?:/ ?|et par |par ))?(?:{units})|{adverbs})\b")
    for period, units, adverbs in (
        ("month", "mois|month|mo", " (?:ht |ttc )?(?:mensuels?|monthly|pcm)"),
        ("year", "an|annee|year|yr|annum", " (?:ht |ttc )?(?:annuels?|yearly|annually)"),
        ("week", "semaine|sem|week", " weekly"),
        ("night", "nuit|nuitee|night", " nightly"),
        ("day", "jour|journee|j|day", " daily"),
        ("hour", "heure|h|hour|hr", " hourly"),
        ("person", "pers|personne|joueur|adulte|person|head", " ?pp"),
        ("m2", "m2|m²|metre carre", " psm"),
        ("kg", "kg|kilo", " kg"),
    )
}
_TAX = re.compile(
    r"[^\n0-9]{0,15}?(?:(?P<HT>\bh\.?t\b|hors tax|\+ ?vat|ex\w{0,7}\.? vat)|(?P<TTC>\bt\.?t\.?c\b|inc\w{0,6}\.? vat))"
)


def written_offers(page: Page) -> Iterator[Offer]:
    """Those that are not prices come too, with the reason."""
    text = page_text(page)
    for sign in islice(_SIGN.finditer(text.text), 3 * MAX_HITS):
        if not (found := _number_beside(text.text, sign)):
            continue
        start, end, written = found
        amount = parse_number(written)
        if amount is None or not 0 < amount < LARGEST_AMOUNT:
            continue
        after = text.folded[end : end + _CONTEXT]
        period = next((period for period, pattern in _PERIODS.items() if pattern.match(after)), None)
        tax = _TAX.match(after)
        currency = _CURRENCIES[sign[0].casefold()]
        yield Offer(
            amount, currency, period, tax and tax.lastgroup, text.excerpt(start, end), _objection(text, start, after)
        )


def _number_beside(text: str, sign: re.Match[str]) -> tuple[int, int, str] | None:
    """The span of the whole sum, and its number. Euros follow their number, and pounds precede it."""
    before = _NUMBER_BEFORE.search(text, max(0, sign.start() - 24), sign.start())
    after = _NUMBER_AFTER.match(text, sign.end())
    if after and (not before or sign[0] in "£$"):
        return sign.start(), after.end(), after[1]
    if not before:
        return None
    if before[1].isdigit() and (cents := _CENTS.match(text, sign.end())):
        return before.start(), cents.end(), f"{before[1]},{cents[1]}"
    ending = _SPELLED_OUT.match(text, sign.end())
    lowest = _RANGE_START.search(text, max(0, before.start() - 30), before.start()) or before
    return lowest.start(1), ending.end() if ending else sign.end(), lowest[1]


def _objection(text: PageText, start: int, after: str) -> str | None:
    before = text.before(start, _CONTEXT)
    for why, precedes, follows in _OBJECTIONS:
        if precedes.search(before) or follows.match(after):
            return why
    return IN_LEGAL_TEXT if text.zone_at(start) is Zone.LEGAL else None
