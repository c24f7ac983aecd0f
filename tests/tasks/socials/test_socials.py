import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.values.urls import web_url
from siteproof.demo.web import Host
from siteproof.schemas.records import Company
from siteproof.tasks import socials
from siteproof.tasks.socials.ownership import judged_profiles
from siteproof.tasks.socials.profiles import profile_at
from tests.core.extract.stack.pages import html, page

FB = "https://www.facebook.com/"


def link(url, text=""):
    return f'<a href="{url}">{text}</a>'


def own(*pages, by_name_only=False, nom="Plomberie Martin"):
    candidates = judged_profiles(pages, Company(nom=nom, ville="Tarnos"), by_name_only=by_name_only)
    return [candidate.profile.url for candidate in candidates if not candidate.rejected_as]


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("http://fr-fr.facebook.com/Plomberie.Martin/?ref=bookmarks", f"{FB}plomberie.martin"),
        ("https://m.facebook.com/pg/martin40/reviews/", f"{FB}martin40"),
        ("https://facebook.com/profile.php?locale=fr&id=6155530", f"{FB}profile.php?id=6155530"),
        ("https://www.facebook.com/pages/Martin/123456789", f"{FB}pages/martin/123456789"),
        ("https://www.facebook.com/share/1AbCdEfG2h/?mibextid=x", f"{FB}share/1AbCdEfG2h"),
        ("https://instagram.com/Martin_40?igsh=x", "https://www.instagram.com/martin_40"),
        ("https://fr.linkedin.com/company/martin/about/", "https://www.linkedin.com/company/martin"),
        ("https://twitter.com/@Martin40", "https://x.com/martin40"),
        ("https://www.tiktok.com/@martin40?lang=fr", "https://www.tiktok.com/@martin40"),
        (f"https://youtube.com/channel/UC{'aB' * 11}/videos", f"https://www.youtube.com/channel/UC{'aB' * 11}"),
        ("https://fb.me/Martin40", f"{FB}martin40"),
        (f"{FB}sharer/sharer.php?u=x", None),
        (f"{FB}sharer.php?u=x", None),
        (f"{FB}share/p/1AbCdEfG2h/", None),
        (f"{FB}privacy/policy", None),
        (f"{FB}profile.php", None),
        (f"{FB}mairie/posts/123", None),
        (FB, None),
        ("https://twitter.com/intent/tweet?url=x", None),
        ("https://www.linkedin.com/shareArticle?url=x", None),
        ("https://www.instagram.com/p/Cx12/", None),
        ("https://www.youtube.com/watch?v=abc", None),
        ("https://developers.facebook.com/docs", None),
        ("https://notfacebook.com/martin", None),
    ],
)
def test_canonical_form(written, canonical):
    profile = profile_at(web_url(written))
    assert (profile and profile.url) == canonical


@given(
    st.sampled_from(["facebook", "instagram", "linkedin", "x", "tiktok", "youtube"]),
    st.lists(st.sampled_from(["p/", "pages/", "company/", "@", "c/", "/", "12345", "Ab", "é", "%2F", ".", "-", "%"])),
)
def test_a_canonical_address_is_its_own_canonical_form(network, pieces):
    if profile := profile_at(web_url(f"https://{network}.com/{''.join(pieces)}")):
        assert profile_at(web_url(profile.url)).url == profile.url


def test_the_first_link_on_the_page_is_not_taken_for_the_companys():
    body = link(f"{FB}mairiedetarnos", "La mairie") + f"<footer>{link(f'{FB}chauffage40')}</footer>"
    assert own(page(body)) == [f"{FB}chauffage40"]
    assert own(page(link(f"{FB}grohe") + link(f"{FB}plomberiemartin"))) == [f"{FB}plomberiemartin"]


@pytest.mark.parametrize(
    "body",
    [
        link(f"{FB}wix") + link("https://instagram.com/WixFrancais"),
        link(f"{FB}ThemeRexStudio") + link("https://x.com/envato") + link("https://instagram.com/votre_compte"),
        link("https://www.linkedin.com/in/jean-martin-12ab", "LinkedIn"),
        f"<footer>Site réalisé par {link('https://instagram.com/zr.dev', 'Zoé Roy')}</footer>",
        f"<footer>Site réalisé par Pixel Landes {link(f'{FB}pixellandes')}</footer>",
        f"<footer>© 2024 Pixel Landes {link(f'{FB}pixellandes')}</footer>",
        f"<p>Crédits photos : {link('https://instagram.com/lumiere', '@lumiere')}</p>",
        link(f"{FB}boulangerie.roy", "Boulangerie Roy"),
        link(f"{FB}grohe") + link(f"{FB}geberit"),
    ],
)
def test_other_peoples_profiles_are_left_out(body):
    assert own(page(body)) == []


@pytest.mark.parametrize(
    ("body", "handle"),
    [
        (link("www.facebook.com/martin40"), "martin40"),
        (f"<footer>{link('www.facebook.com/eau40')}</footer>", "eau40"),
        (link(f"{FB}eau40", "Voir nos chantiers"), "eau40"),
        (link(f"{FB}eau40", "Notre partenaire"), None),
        (f'<div class="fb-page" data-href="{FB}martin40"></div>', "martin40"),
        (f'<iframe src="{FB}plugins/page.php?href=https%3A%2F%2Ffacebook.com%2Fmartin40"></iframe>', "martin40"),
        (f'<div class="fb-page" data-href="{FB}villedetarnos"></div>', None),
    ],
)
def test_profiles_offered_in_other_ways(body, handle):
    assert own(page(body)) == ([FB + handle] if handle else [])


EAU = link(f"{FB}eau40", "Facebook")


@pytest.mark.parametrize(
    ("body", "is_own"),
    [
        (f"<p>Nous posons la robinetterie Aqualis : {EAU}</p>", False),
        (f'<div class="social">{link(f"{FB}eau40")}</div>', False),
        (f"<article><header><h3>Aqualis</h3>{EAU}</header></article>", False),
        (f"<p>Suivez-nous !</p><div><h3>Aqualis</h3>{EAU}</div>", False),
        (f"<p>Aqualis : {link(f'{FB}eau40', 'Suivez-les sur Facebook')}</p>", False),
        (f"<footer><h4>Nos fournisseurs</h4><ul><li>{EAU}</li></ul></footer>", False),
        (link(f"{FB}eau40", "Le Facebook de notre brasseur"), False),
        (f"<header>{EAU}</header>", True),
        (f"<footer><p>Votre partenaire chauffage</p>{EAU}</footer>", True),
        (f'<div class="top-bar">{EAU}</div>', True),
        (f"<nav><ul><li>{link('/f', 'Fournisseurs')}</li><li>{EAU}</li></ul></nav>", True),
        (f"<h2>Nos partenaires</h2><footer>{EAU}</footer>", True),
        (f"<div>© Martin {EAU}</div>", True),
        (f'<section id="contact">{EAU}</section>', True),
        (f"<h2>Nous contacter</h2><p>{EAU}</p>", True),
        (f"<p>Suivez-nous sur {EAU}</p>", True),
    ],
)
def test_an_unfamiliar_handle_needs_a_tie_to_the_company(body, is_own):
    assert own(page(body)) == [f"{FB}eau40"] * is_own


def test_a_sole_traders_personal_profile_is_the_businesss():
    profile = "https://www.linkedin.com/in/jean-martin-12ab"
    assert own(page(link(profile)), nom="Jean Martin") == [profile]


def test_structured_data_speaks_for_the_business_and_not_its_author():
    data = {"@type": "Plumber", "sameAs": [f"{FB}eau40"], "author": {"sameAs": "https://x.com/pixel"}}
    assert own(page(f'<script type="application/ld+json">{json.dumps(data)}</script>')) == [f"{FB}eau40"]


def test_open_graph_names_the_publishers_profile():
    tags = f'<meta property="article:publisher" content="{FB}pm40"><meta property="article:author" content="{FB}lea">'
    assert own(page(tags)) == [f"{FB}pm40"]


def test_a_branch_does_not_get_its_chains_profiles():
    body = link(f"{FB}plomberiemartin") + link("https://instagram.com/martin_tarnos")
    assert own(page(body), by_name_only=True) == ["https://www.instagram.com/martin_tarnos"]


def test_the_stage_reads_the_contact_page_and_fetches_no_profile(made_up_web, verdict_of):
    home = html(link("/contact", "Contact") + link(f"{FB}wix"))
    made_up_web.hosts["plomberie-martin.fr"] = Host({"/": home, "/contact": html(link("https://x.com/eau40"))})
    verdict = verdict_of("socials", site_web="plomberie-martin.fr")
    assert (verdict.reason, verdict.values) == (socials.FOUND, {"social_twitter": "https://x.com/eau40"})
    assert [(seen.value, seen.accepted) for seen in verdict.evidence] == [
        (f"{FB}wix", False),
        ("https://x.com/eau40", True),
    ]
    assert verdict_of("socials", site_web="facebook.com/Eau40").values == {"social_facebook": f"{FB}eau40"}
    assert set(made_up_web.lookups) == {"plomberie-martin.fr"}
