import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.extract.stack.tools import tools_on
from siteproof.core.extract.stack.vendors import read_table, vendor_names, vendor_serving
from siteproof.core.web.page import Page
from siteproof.demo.web import Host
from siteproof.tasks import techstack
from tests.core.extract.stack.pages import html, page

CALENDLY = '<script src="https://assets.calendly.com/assets/external/widget.js"></script>'
SERVING_HOSTS = [entry for row in read_table("vendors.csv") for entry in row["serves"].split()]


def names(body="", head=""):
    return [tool.name for tool in tools_on([page(body, head)])]


def loader(url):
    return f"<script>var s=document.createElement('script');\ns.src='{url}';document.head.append(s)</script>"


@pytest.mark.parametrize(
    ("markup", "vendor"),
    [
        (CALENDLY, "Calendly"),
        ('<iframe data-src="//bookings.zenchef.com/results?rid=1"></iframe>', "Zenchef"),
        ('<link rel="stylesheet" href="https://static.axept.io/a.css">', "Axeptio"),
        ('<noscript><img src="https://www.facebook.com/tr?id=1&ev=PageView"></noscript>', "Meta Pixel"),
        ('<form action="https://formspree.io/f/abc"></form>', "Formspree"),
        ('<script>fetch("https://api.web3forms.com/submit", {method: "POST"})</script>', "Web3Forms"),
        ('<a href="https://www.doctolib.fr/dentiste/tarnos/anne-martin">RDV</a>', "Doctolib"),
        ('<a href="https://martin.4escape.io/">Réserver</a>', "4escape"),
        ('<a href="https://www.planity.com/contactif-40220-tarnos">Réserver</a>', "Planity"),
        (loader("https://client.crisp.chat/l.js"), "Crisp"),
        (loader("https://connect.facebook.net/de_DE/fbevents.js"), "Meta Pixel"),
        ('<script src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>', "Google Analytics"),
        ('<script src="https://www.googletagmanager.com/gtag/js?id=AW-1"></script>', "Google Ads"),
        ('<script src="/js/tarteaucitron/tarteaucitron.js"></script>', "tarteaucitron"),
        ('<link rel="stylesheet" href="/wp-content/themes/x/style.css">', "WordPress"),
        ('<script src="https://static.parastorage.com/services/a.js"></script>', "Wix"),
    ],
)
def test_a_vendor_is_seen_by_what_it_serves_receives_or_books(markup, vendor):
    assert names(markup) == [vendor]


@pytest.mark.parametrize(
    "markup",
    [
        "<p>We welcome dentally phobic patients. Book on Doctolib: https://www.doctolib.fr/dentiste/x/y</p>",
        "<style>:root{--wp--preset--shadow--crisp:0}</style>",
        '<script src="https://notcalendly.com/a.js"></script>',
        '<script src="https://calendly.com.example.fr/a.js"></script>',
        '<script src="https://example.fr/?from=calendly.com"></script>',
        '<script src="https://cdn.jsdelivr.net/npm/crisp.js"></script>',
        f"<!-- {CALENDLY} -->",
        '<link rel="preconnect" href="https://client.crisp.chat">',
        '<a href="https://www.doctolib.fr/">Doctolib</a>',
        '<a href="https://calendly.com/fr/privacy">Confidentialité</a>',
        '<a href="https://help.calendly.com/hc/articles/1">Aide</a>',
        '<a href="https://crisp.chat/fr/">Crisp</a>',
        '<a href="https://wa.me/?text=Regarde">Partager</a>',
        '<a href="https://fr.wordpress.org/wp-content/themes/x/">WordPress</a>',
        '<img src="https://voisin.fr/wp-content/themes/x/logo.png">',
        '<link rel="stylesheet" href="https://voisin.fr/wp-content/themes/x/style.css">',
        '<img src="https://cdn.shopify.com/s/files/1/robinet.jpg">',
        '<script src="https://connect.facebook.net/fr_FR/sdk.js"></script>',
        '<script>var blocked = ["https://static.hotjar.com/c.js"]</script>',
        '<script type="application/json">{"createElement.src": "https://static.hotjar.com/c.js"}</script>',
        "<script>/* s=document.createElement('script');s.src='https://client.crisp.chat/l.js' */</script>",
    ],
)
def test_lookalikes_are_not_vendors(markup):
    assert names(markup) == []


def test_the_generator_tag_outranks_assets_left_by_a_former_cms():
    head = '<link rel="stylesheet" href="/wp-includes/a.css"><meta name="Generator" content="Joomla! - Open Source">'
    assert names(head=head) == ["Joomla"]
    assert names(head='<meta name="generator" content="Astrologie Martin">') == []


@given(st.lists(st.sampled_from(vendor_names() + SERVING_HOSTS), max_size=20))
def test_no_text_is_ever_evidence(mentions):
    assert names(f"<p title='{' '.join(mentions)}'>{' https://'.join(mentions)}</p>") == []


@given(st.sampled_from(SERVING_HOSTS), st.from_regex(r"[a-z]{1,8}", fullmatch=True))
def test_hosts_match_on_label_boundaries(entry, label):
    host, _, path = entry.partition("/")
    assert vendor_serving(f"https://{label}.{host}/{path}")
    assert vendor_serving(f"https://{host}.{label}.test/{path}") is None
    assert vendor_serving(f"https://{label}{'.'.join(host.split('.')[-2:])}/{path}") is None


def test_the_stage_counts_pages_seen_out_of_pages_read(made_up_web, verdict_of):
    menu = '<a href="/contact">Contact</a><a href="/mentions-legales">Mentions légales</a><a href="/cgv">CGV</a>'
    manager = '<script src="https://www.googletagmanager.com/gtm.js?id=GTM-1"></script>'
    pages = {"/": html(menu + manager), "/contact": html(CALENDLY * 2), "/mentions-legales": html(), "/cgv": html()}
    made_up_web.hosts["plomberie-martin.fr"] = Host(pages)
    verdict = verdict_of("techstack", site_web="plomberie-martin.fr")
    assert (verdict.reason, verdict.values) == (techstack.DETECTED, {"tech_booking": "Calendly"})
    seen = next(evidence for evidence in verdict.evidence if evidence.value == "Calendly")
    assert (seen.url, seen.note) == ("https://plomberie-martin.fr/contact", "booking : 1 page sur 3 (script)")
    assert not any("cgv" in url or "calendly" in url for url in made_up_web.requests)


def test_a_lead_on_the_builder_stays_in_the_evidence(made_up_web, verdict_of):
    foot = '<a href="/contact">Contact</a><a href="https://kalvorix.fr/mentions-legales">Mentions légales</a>'
    made_up_web.hosts["plomberie-martin.fr"] = Host({"/": html(foot), "/contact": html(f"<h1>Contact</h1>{foot}")})
    verdict = verdict_of("techstack", site_web="plomberie-martin.fr")
    assert verdict.values == {}
    assert [(seen.value, seen.accepted) for seen in verdict.evidence if seen.kind == "builder"] == [
        ("kalvorix.fr", False)
    ]


def test_not_detected_and_could_not_look_are_different_reasons(made_up_web, verdict_of):
    made_up_web.hosts["plomberie-martin.fr"] = Host({"/": html()})
    made_up_web.hosts["en-panne.fr"] = Host(dns_fails=True)
    bare, down = (verdict_of("techstack", site_web=site) for site in ("plomberie-martin.fr", "en-panne.fr"))
    assert (bare.reason, bare.values, bare.conclusive) == (techstack.NOT_DETECTED, {}, True)
    assert not down.conclusive


def fork(slug, label="Réserver"):
    return f'<a href="https://www.thefork.fr/restaurant/{slug}-r1">{label}</a>'


@pytest.mark.parametrize(
    ("markup", "is_own"),
    [
        (fork("le-gourmet"), True),
        (f"<nav><a href='/p'>Nos partenaires</a></nav><h1>Bienvenue</h1>{fork('le-gourmet')}", True),
        (f"<h2>Nos partenaires</h2>{fork('chez-martin', 'Chez Martin')}", True),
        (fork("le-gourmet", "Le Gourmet"), False),
        (f"<h2>Nos bonnes adresses</h2><h3>Le Gourmet</h3>{fork('le-gourmet')}", False),
        (f"<p>Pour dîner, nous recommandons Le Gourmet : {fork('le-gourmet')}</p>", False),
        (fork("un") + fork("deux") + fork("trois"), False),
    ],
)
def test_another_businesss_booking_link_is_not_the_sites_tool(markup, is_own):
    assert names(markup) == ["TheFork"] * is_own


@pytest.mark.parametrize(
    ("url", "head", "headers", "platform"),
    [
        ("https://martin.fr/", "", {"server": "WiziServer"}, ["WiziShop"]),
        ("https://martin.fr/", "", {"x-generator": "Drupal 10 (https://www.drupal.org)"}, ["Drupal"]),
        ("https://martin.fr/", '<meta name="author" content="Lovable">', {}, ["Lovable"]),
        ("https://martin.fr/", "", {"x-servedby": "simplebo"}, ["Simplébo"]),
        ("https://martin.fr/", '<meta name="generator" content="Thelia V2">', {}, ["Thelia"]),
        ("https://martin.fr/", '<script src="//js.fw.azko.fr/main.js"></script>', {}, ["Azko"]),
        ("https://martin.fr/", '<script src="https://st0.sitew.com/a.js"></script>', {}, ["SiteW"]),
        ("https://martin.cmonsite.fr/", "", {}, ["CmonSite"]),
        ("https://martin.fr/", '<meta name="author" content="Hugo Martin">', {"server": "AkamaiGHost"}, []),
    ],
)
def test_a_platform_may_show_only_in_a_header_a_tag_or_the_address(url, head, headers, platform):
    assert [tool.name for tool in tools_on([Page(url, html(head=head).encode(), headers=headers)])] == platform
