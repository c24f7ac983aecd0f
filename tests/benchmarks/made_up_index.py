"""An index of any size in which every domain is a live business's, with the skew of real names and places."""

import time
from functools import cache
from random import Random

from stdnum import luhn

from siteproof.core.extract.page_text import Zone
from siteproof.core.index.entries import LIVE, Entry
from siteproof.core.index.terms import terms_of
from siteproof.core.proof.records import AddressFact, NameFact, PhoneFact, SirenFact, SiteFacts, Source, Spot
from siteproof.schemas.records import Company
from tests.benchmarks.made_up_register import TRADES, made_up_words, place_table


@cache
def _tables():
    return [word.title() for word in made_up_words(300_000, 1)], place_table()[::7].rows()


def _words(rng, count, flatness=60):
    words = _tables()[0]
    return " ".join(words[int(flatness * (len(words) / flatness) ** rng.random() - flatness)] for _ in range(count))


def business(number):
    """Its row as the register completes it, its sign and its domain. Half have a legal name unlike the sign."""
    rng = Random(number)
    _, postcode, town = rng.choice(_tables()[1])
    sign = f"{rng.choice(TRADES).title()} {_words(rng, rng.choice((1, 2, 2)))}"
    digits = str(10_000_000 + number)
    company = Company(
        nom=f"SARL {_words(rng, 2)}" if number % 2 else sign,
        siren=digits + luhn.calc_check_digit(digits),
        adresse=f"{rng.randrange(1, 90)} rue {_words(rng, 2)}",
        code_postal=postcode,
        ville=town,
    )
    return company, sign, f"{sign.lower().replace(' ', '-')}-{number}.fr"


def entry(number):
    """Two in three give their SIREN."""
    (company, sign, domain), rng, now = business(number), Random(-number), int(time.time())
    home, legal = (Source(f"https://www.{domain}/{path}", 200, now) for path in ("", "mentions-legales/"))
    address, phone = f"{company.adresse}, {company.code_postal} {company.ville}", f"{500_000_000 + number}"
    lines = (f"© 2026 {sign}. Tous droits réservés", f"Le site est édité par {company.nom}, au capital de 5 000 euros")
    lines += tuple(
        f"{_words(rng, 2, 5)} de {_words(rng, 3, 5).lower()}" for _ in range(3)
    )  # to weigh what real entries do
    titles = (f"{sign} - {_words(rng, 4, 5).lower()}", _words(rng, 5, 5).capitalize())
    siren = SirenFact(legal, f"RCS {company.ville} {company.siren}", company.siren, Zone.LEGAL, "RCS")
    facts = SiteFacts(
        home,
        "fr",
        NameFact(legal, company.nom, Spot.SMALL_PRINT),
        (*(NameFact(home, t, Spot.HEADLINE) for t in titles), *(NameFact(legal, t, Spot.SMALL_PRINT) for t in lines)),
        (siren,) if number % 3 else (),
        (AddressFact(home, address, company.code_postal, company.ville, company.adresse, Zone.FOOTER),),
        (PhoneFact(home, f"Tél. 0{phone}", f"+33{phone}", Zone.FOOTER),),
    )
    return Entry(home.url, LIVE, now, True, facts, "WordPress", _words(rng, 2), terms=terms_of(facts))


def entries(numbers):
    return list(map(entry, numbers))
