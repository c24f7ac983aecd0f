import pytest
from aiohttp import web

from siteproof.core.extract.page_discovery import MAX_REQUESTS, Pages, Topic
from siteproof.core.extract.page_kind import PageKind
from siteproof.core.extract.topics import scores
from siteproof.core.proof import readable
from siteproof.core.values.urls import path_of
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.visit import Visit
from siteproof.demo.web import Host
from siteproof.schemas.records import Company, Verdict
from tests.core.extract.pages import OWN, paths_asked, site


def answers(status, **headers):
    async def handler(request):
        return web.Response(status=404 if request.path == "/robots.txt" else status, headers=headers)

    return Host(handler=handler)


@pytest.fixture
def walk(on_web):
    def run(url, *topics, **cells):
        async def work(gateway):
            visit = Visit(Company(**cells), gateway)
            pages = Pages(await visit.site(url), visit.company, *topics)
            return [path_of(page.url) async for page in pages], pages.incomplete

        return on_web(work)

    return run


@pytest.mark.parametrize(
    ("text", "path", "topic"),
    [
        ("Nous contacter", "/page-4.html", Topic.CONTACT),
        ("", "/index.php?page=contact", Topic.CONTACT),
        ("Get in touch", "/x", Topic.CONTACT),
        ("Infos", "/mentions-l%C3%A9gales/index.html", Topic.LEGAL),
        ("Mentions légales et politique de confidentialité du site", "/node/3", Topic.LEGAL),
        ("T&Cs", "/x", Topic.TERMS),
        ("Qui sommes-nous ?", "/x", Topic.ABOUT),
        ("Nos tarifs", "/x", Topic.PRICING),
        ("Mentions légales", "/mentions.pdf", None),
        ("Lire", "/blog/comment-bien-choisir-ses-lentilles-de-contact-en-hiver", None),
    ],
)
def test_what_a_link_leads_to(text, path, topic):
    rated = scores(text, path)
    assert topic in rated if topic else not rated


def test_links_spare_the_sitemap_and_the_surest_wins(made_up_web, walk):
    decoys = '<a href="/lentilles-contact">Lentilles</a><a href="https://pixel.fr/contact">Contact</a>'
    made_up_web.hosts["martin.fr"] = site(decoys)
    assert walk("martin.fr", Topic.LEGAL, Topic.CONTACT) == (["/", "/p3", "/p2"], False)
    assert paths_asked(made_up_web) == ["/", "/p3", "/p2"]


def test_the_sitemap_gives_what_links_do_not(made_up_web, walk):
    made_up_web.hosts["martin.fr"] = Host({
        "/": "<h1>Martin</h1>",
        "/robots.txt": "Sitemap: https://martin.fr/index.xml",
        "/index.xml": "<sitemapindex><loc>https://martin.fr/post.xml</loc><loc>https://martin.fr/page.xml</loc>",
        "/page.xml": "<urlset><loc>https://pixel.fr/contact</loc><loc><![CDATA[https://martin.fr/contact/]]></loc>",
        "/contact/": "<p>Bonjour",
    })  # fmt: skip
    assert walk("martin.fr", Topic.CONTACT) == (["/", "/contact/"], False)


def test_a_splash_screen_is_passed(made_up_web, walk):
    pages = {
        "/": '<meta http-equiv="Refresh" content="0; URL=site/">',
        "/site/": '<a href="c">Contact</a>',
        "/site/c": "x",
    }
    made_up_web.hosts["martin.fr"] = Host(pages)
    assert walk("martin.fr", Topic.CONTACT)[0] == ["/", "/site/", "/site/c"]


@pytest.mark.parametrize(
    ("home", "read"),
    [
        ('<script>window.location.replace("site/")</script>', ["/", "/site/"]),
        ("<body onload=\"setTimeout(function(){location.href='/site/'}, 500)\">", ["/", "/site/"]),
        ('<script>if (screen.width < 700) location = "/site/"</script>', ["/"]),
        ('<script>location = "/site/" + language</script>', ["/"]),
        ("<button onclick=\"location.href='/site/'\">Nous joindre</button>", ["/", "/site/"]),
    ],
)
def test_a_scripts_literal_target_is_followed(made_up_web, walk, home, read):
    made_up_web.hosts["martin.fr"] = Host({"/": home, "/site/": "<p>Bonjour"})
    assert walk("martin.fr", Topic.CONTACT)[0] == read


@pytest.mark.parametrize(("there", "read"), [("<h1>Mentions légales</h1>", ["/mentions-legales"]), ("<p>Oups", [])])
def test_a_legal_notice_that_only_a_script_links_to(made_up_web, walk, there, read):
    home = f'<h1>Martin</h1><p>{"Bienvenue. " * 30}<script src="/footer.js"></script>'
    made_up_web.hosts["martin.fr"] = Host({"/": home, "/mentions-legales": there})
    assert walk("martin.fr", Topic.LEGAL) == (["/", *read], False)


def test_a_legal_notice_whose_link_is_dead(made_up_web, walk):
    home = f'<h1>Martin</h1><p>{"Bienvenue. " * 30}<a href="/ml">Mentions légales</a><script src="/a.js"></script>'
    made_up_web.hosts["martin.fr"] = Host({"/": home, "/mentions-legales": "<h1>Mentions légales</h1>"})
    assert walk("martin.fr", Topic.LEGAL) == (["/", "/mentions-legales"], False)


def test_a_missing_page_is_an_answer_and_a_barred_one_is_not(made_up_web, walk):
    menu = "".join(
        f'<a href="/{topic}-{n}">{topic}</a>' for topic in ("contact", "legal", "cgv", "about") for n in range(9)
    )
    made_up_web.hosts["martin.fr"] = Host({"/": menu})
    assert walk("martin.fr", *Topic) == (["/"], False)
    assert len(paths_asked(made_up_web)) == 1 + MAX_REQUESTS
    made_up_web.hosts["roux.fr"] = Host({"/": menu, "/robots.txt": "User-agent: *\nDisallow: /contact"})
    assert walk("roux.fr", Topic.CONTACT) == (["/"], True)


def test_an_establishment_keeps_to_its_own_pages(made_up_web, walk):
    menu = "".join(f'<a href="{path}/contact">Contact</a>' for path in ("", "/hotels/tarnos-sud", "/hotels/tarnos"))
    paths = (
        "/",
        "/contact",
        "/hotels/tarnos",
        "/hotels/tarnos/contact",
        "/hotels/tarnos-sud/contact",
        "/plombier-tarnos",
    )
    made_up_web.hosts["dormio.fr"] = Host({path: menu + path for path in paths})
    branch, _ = walk("dormio.fr/hotels/tarnos", Topic.CONTACT, nom="Dormio Tarnos", ville="Tarnos")
    assert branch == ["/hotels/tarnos", "/hotels/tarnos/contact"]
    whole, _ = walk("dormio.fr/plombier-tarnos", Topic.CONTACT, nom="Dormio", ville="Tarnos")
    assert whole == ["/plombier-tarnos", "/", "/contact"]


def test_why_a_site_cannot_be_read(made_up_web, on_web):
    made_up_web.hosts |= {
        "barred.fr": Host({"/": "x", "/robots.txt": "User-agent: *\nDisallow: /"}),
        "down.fr": answers(503),
        "closed.fr": answers(403),
        "guarded.fr": answers(403, **{"cf-mitigated": "challenge"}),
        "parked.fr": Host({"/": "<h1>parked.fr</h1><p>Ce nom de domaine est à vendre."}),
        "shell.fr": Host({"/": '<div id="root"></div><script src="/app.js"></script>'}),
        "sold.fr": answers(301, Location="https://casino.com/"),
        "casino.com": Host({"/": "<title>Casino</title><p>Jouez avec Martin"}),
        "tofacebook.fr": answers(301, Location="https://www.facebook.com/martin"),
        "roux.fr": answers(301, Location="https://roux.com/"),
        "roux.com": site(),
        "ancien.fr": answers(301, Location="https://boisea.fr/"),
        "boisea.fr": site(legal=f"<p>SIREN {OWN}"),
    }
    expected = {
        None: (readable.NO_SITE, True),
        "gone.fr": (Outcome.NO_SUCH_NAME, True),
        "barred.fr": (Outcome.BARRED_BY_ROBOTS, False),
        "down.fr": (readable.UNREACHABLE, False),
        "closed.fr": (readable.ACCESS_DENIED, False),
        "guarded.fr": (PageKind.CHALLENGE, False),
        "parked.fr": (PageKind.PARKED, True),
        "shell.fr": "https://shell.fr/",
        "sold.fr": (readable.LEAVES, True),
        "tofacebook.fr": (readable.SOCIAL_PAGE, True),
        "www.pagesjaunes.fr/pros/1": (readable.LISTING_PAGE, True),
        "roux.fr": "https://roux.com/",
        "ancien.fr": "https://boisea.fr/",
    }

    async def read(gateway):
        visits = {url: Visit(Company(nom="Martin", siren=OWN, site_web=url), gateway) for url in expected}
        found = {url: await readable.readable_site(visit) for url, visit in visits.items()}
        return {
            url: (it.reason, it.conclusive) if isinstance(it, Verdict) else it.home.url for url, it in found.items()
        }

    assert on_web(read) == expected


def test_no_name_is_gone_while_nothing_resolves(made_up_web, verdict_of):
    made_up_web.hosts.clear()
    verdict = verdict_of("emails", site_web="martin.fr")
    assert (verdict.reason, verdict.conclusive) == (readable.UNREACHABLE, False)
