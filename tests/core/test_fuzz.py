"""Names, addresses and URLs from random pieces. Quick and seeded; FUZZ_SECONDS=600 makes it a long search."""

import os
import random
import re
import time

import pytest

from siteproof.core.extract.addresses import addresses, uk_addresses
from siteproof.core.extract.scope import inner_path
from siteproof.core.lists.sites import first_site
from siteproof.core.matching.names import name_parts, strip_legal_form, strip_qualifier
from siteproof.core.matching.place_agreement import Place, street_of
from siteproof.core.matching.places import communes_for
from siteproof.core.matching.trade_names import names_of
from siteproof.core.matching.trade_names.matching import match_in_label, match_in_text
from siteproof.core.matching.trade_names.nearness import nearness
from siteproof.core.proof.facts import facts
from siteproof.core.proof.judge import judge
from siteproof.core.register import name_variants
from siteproof.core.values.hosts import listing_kind, site_key, site_label, site_root
from siteproof.core.values.urls import host_of, origin_of, path_of, port_of, site_url, web_url
from siteproof.core.web.guard import names_this_machine
from siteproof.core.web.site import variants
from siteproof.schemas.records import Company
from siteproof.tasks.site_finder.guesses import guessed_domains
from siteproof.tasks.socials.profiles import profile_at
from tests.core.extract.pages import page_of

SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
ODD = [*"  -'’.,;:/|&()[]«»\"\n\t_ßœİǅ²½٣™😀\u200b\u0301", " - ", "x" * 70]
NAME = (
    "SARL|S.A.S.|Ste|St|Ets|Ltd|M.|Hôtel|Camping|Boulangerie|Association|Ibis|de la|du|Le|L'|et|Martin|Lablaude|Anne"
    "|Agence de|site de|Tarnos|Paris|40|1|s"
)
PLACE = (
    "3|12 bis|rue|av.|ZA|BP 12|Haute|de Paris|40220|75011|20000|97400|40 220|00000|Tarnos|St-Denis|Paris 11e|CEDEX 9"
    "|France|à|High Street|LS1 2HA|Leeds|<br>|<footer>"
)
URL = (
    "http://|https://|HTTP:|//|www.|a|é|xn--|.fr|.co.uk|.wixsite.com|sites.google.com|facebook.com|linkedin.com/company"
    "|youtube.com|profile.php?id=|127|0x7f|[::1]|:80|:0|@|?|#|%|%2e|%00|\\|..|/|/|index.html"
)


def text_of(rng, pieces, joint=" "):
    chosen = (rng.choice(ODD if rng.random() < 0.25 else pieces.split("|")) for _ in range(rng.randint(1, 8)))
    return "".join(piece + rng.choice([joint, joint, ""]) for piece in chosen)


def names(rng):
    name, shown, town = text_of(rng, NAME), text_of(rng, NAME), rng.choice([None, "Tarnos", text_of(rng, NAME)])
    company = Company(nom=name, ville=town, code_postal=rng.choice([None, "40220"]), pays=rng.choice(["FR", "GB"]))
    yield company, shown
    for shorter in (strip_legal_form(name), strip_qualifier(name, town), *name_parts(name)):
        assert set(shorter) <= {*name, " "}
    for domain in guessed_domains(company, None):
        assert re.fullmatch(r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.[a-z]+)+", domain)
    for trade_name in names_of(company):
        match_in_text(shown, trade_name, company), match_in_label(shown, trade_name, company)
    name_variants.names_of(company)
    elsewhere = page_of(f"<title>{shown}</title><footer>8 rue Basse, 59000 Lille</footer>")
    assert not (town == "Tarnos" and company.pays == "FR" and judge(company, facts([elsewhere], company.pays)).proves)


def places(rng):
    address, town = text_of(rng, PLACE), text_of(rng, PLACE)
    company = Company(nom="Martin", adresse=address, ville=town, code_postal=rng.choice([None, "40220", "75011"]))
    yield company
    street, page = street_of(address), page_of(f"<title>Martin</title><p>{address} {town}</p>")
    assert street.is_named_like(street) == bool(street.words)
    assert all(len(code) == 5 for code in communes_for(company.code_postal, town))
    Place.of(company), judge(company, facts([page], company.pays))
    for found in addresses(page):
        assert len(found.postcode) == 5
        nearness(found.postcode, found.town, company)
    assert all(found.postcode[-4] == " " for found in uk_addresses(page))


def urls(rng):
    typed = rng.choice(["", "https://", "https://a.fr/", "https://facebook.com/"]) + text_of(rng, URL, "")
    yield typed
    names_this_machine(typed)
    for url in filter(None, (site_url(typed), first_site(typed), web_url(typed, "https://a.fr/b/"))):
        assert web_url(url) == url == origin_of(url) + path_of(url)
        assert "@" not in origin_of(url)
        assert 0 <= port_of(url) < 65536
        assert {host_of(variant).removeprefix("www.") for variant in variants(url)} >= {
            host_of(url).removeprefix("www.")
        }
        assert url.startswith(origin_of(site_root(url)))
        site_key(url), site_label(url), inner_path(url), listing_kind(host_of(url))
        assert not (profile := profile_at(url)) or web_url(profile.url)


@pytest.mark.parametrize("case", [names, places, urls])
def test_no_input_breaks_a_parser(case):
    rng, deadline, count = random.Random(None if SECONDS else 1), time.monotonic() + SECONDS, 0
    while (count := count + 1) <= 300 or time.monotonic() < deadline:
        given = next(checks := case(rng))
        try:
            next(checks, None)
        except Exception as error:
            error.add_note(f"given {given!r}")
            raise
    print(f"{count:,} cases")
