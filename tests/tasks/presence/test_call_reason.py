from datetime import UTC, date, datetime

import pytest
from aiohttp import web

from siteproof.core.extract.stack.versions import unsupported_software
from siteproof.core.web.page import Page
from siteproof.demo.web import Host

YEAR = datetime.now(UTC).year
MOBILE = '<meta name="viewport" content="width=device-width">'
LEGAL = '<a href="/ml.pdf">Mentions légales</a>'


def site(head=MOBILE, foot=LEGAL, body="", **options):
    page = f"<head><title>Martin</title>{head}</head><p>Tél. 02 61 91 40 12</p>{body}<footer>{foot}</footer>"
    return Host({"/": page}, **options)


def answering(status, body="", **headers):
    async def handler(_):
        return web.Response(status=status, text=body, content_type="text/html", headers=headers)

    return Host(handler=handler)


@pytest.mark.parametrize(
    ("host", "rank", "codes", "quoted"),
    [
        (None, "1", "domaine_inexistant", "https://martin.fr/"),
        (Host(), "1", "site_disparu", "HTTP 404"),
        (Host({"/": "<title>martin.fr</title><p>Ce domaine est à vendre.</p>"}), "1", "domaine_parque", "martin.fr"),
        (answering(403, "<title>Account Suspended</title>"), "1", "site_suspendu", "« Account Suspended »"),
        (site(https=False), "4", "sans_https", "http://martin.fr/"),
        (site(head="", foot=f"{LEGAL} © 2014 Martin"), "4", "sans_mobile;copyright_ancien", "© 2014 Martin"),
        (site(foot="Martin"), "5", "sans_mentions_legales", "pages lues : /"),
        (site(foot=f"{LEGAL} Copyright 2009-16"), "5", "copyright_ancien", "copyright de 2016"),
        (site(MOBILE + '<meta name="generator" content="Joomla! 1.5">'), "5", "logiciel_en_fin_de_vie", "Joomla! 1.5"),
        (site(body=f"<i title='{'x' * 2_600_000}'></i>"), "5", "accueil_lourd", "2,6 Mo"),
    ],
)
def test_a_reason_to_call_comes_with_what_was_seen(made_up_web, verdict_of, host, rank, codes, quoted):
    if host:
        made_up_web.hosts["martin.fr"] = host
    cells = verdict_of("presence", nom="Martin", site_web="martin.fr").values
    assert (cells["motif_rang"], cells["motifs"]) == (rank, codes)
    assert quoted in cells["motif_preuve"]
    assert "martin.fr" in cells["motif_appel"]
    assert (cells["presence"] == "has_site") == (rank == "5")


@pytest.mark.parametrize(
    "host",
    [
        site(),
        site(foot=f"{LEGAL} © 2009 - {YEAR} Martin"),
        site(foot=f"{LEGAL} © 2009 - <script>year()</script>"),
        site(foot=f"{LEGAL} © <b id=y>2019</b><script>y.innerText = new Date().getFullYear()</script>"),
        site(foot=f"{LEGAL} © Martin, depuis 1987"),
        site(foot=f"{LEGAL} © 2012 Martin, mis à jour en {YEAR}"),
        site(foot='<button data-open="mentions-legales">Infos</button>'),
        Host({"/": '<div id="app"></div><script src="/a.js"></script>'}),
        answering(500),
        answering(403),
        Host(dns_fails=True),
    ],
)
def test_what_is_sound_or_could_not_be_read_is_no_reason_to_call(made_up_web, verdict_of, host):
    made_up_web.hosts["martin.fr"] = host
    assert verdict_of("presence", nom="Martin", site_web="martin.fr").values.keys() == {"presence"}


@pytest.mark.parametrize(
    ("markup", "vary", "is_unfit"),
    [
        ("", ["Accept-Encoding"], True),
        ("", ["Accept-Encoding,User-Agent"], False),
        ("", ["Accept-Encoding", "user-agent"], False),
        ('<link rel="alternate" media="handheld" href="/m/">', [], False),
        ('<a href="https://m.martin.fr/">Version mobile</a>', [], False),
        ('<script>if (screen.width < 700) location = "//mobile.martin.fr"</script>', [], False),
        ('<a href="https://m.facebook.com/martin">Facebook</a>', [], True),
    ],
)
def test_a_site_with_a_version_for_phones_is_not_called_unfit_for_them(made_up_web, verdict_of, markup, vary, is_unfit):
    async def handler(_):
        page = f"<title>Martin</title>{markup}<p>Tél. 02 61 91 40 12</p><footer>{LEGAL}</footer>"
        return web.Response(text=page, content_type="text/html", headers=[("Vary", value) for value in vary])

    made_up_web.hosts["martin.fr"] = Host(handler=handler)
    cells = verdict_of("presence", nom="Martin", site_web="martin.fr").values
    assert cells.get("motifs") == ("sans_mobile" if is_unfit else None)


def test_a_legal_notice_is_only_expected_in_france(made_up_web, verdict_of):
    made_up_web.hosts["martin.be"] = site(foot="Martin")
    assert "mentions" not in str(verdict_of("presence", nom="Martin", site_web="martin.be", pays="BE").values)


@pytest.mark.parametrize(
    ("url", "code"),
    [("facebook.com/martin", "reseau_social_seul"), ("https://www.pagesjaunes.fr/pros/1", "annuaire_seul")],
)
def test_a_social_or_directory_page_ranks_second(verdict_of, url, code):
    cells = verdict_of("presence", nom="Martin", site_web=url).values
    assert (cells["motif_rang"], cells["motifs"]) == ("2", code)


def test_a_dead_site_that_was_dropped_is_still_a_reason_but_no_site_at_all_is_none(verdict_of):
    cells = verdict_of("presence", nom="Martin", former_site="https://martin.fr/").values
    assert (cells["presence"], cells["motifs"]) == ("unknown", "domaine_inexistant")
    assert verdict_of("presence", nom="Martin").values == {"presence": "unknown"}


@pytest.mark.parametrize(
    ("generator", "headers", "expected"),
    [
        ("", {"x-powered-by": "PHP/7.4.33"}, [("PHP", date(2022, 11, 28))]),
        ("", {"server": "Apache/2.2.22 (Debian) PHP/5.4.45"}, [("PHP", date(2015, 9, 14))]),
        ("", {"x-powered-by": "PHP/8.2.1"}, []),
        ("", {"x-powered-by": "PHP/8"}, []),
        ("WordPress 4.6.1", {}, [("WordPress", date(2025, 7, 31))]),
        ("WordPress 4.10", {}, []),
        ("Slider for WordPress 2.1", {}, []),
        ("Drupal 7 (http://drupal.org)", {}, [("Drupal", date(2025, 1, 5))]),
        ("Joomla! - Open Source Content Management", {}, []),
    ],
)
def test_end_of_life_is_judged_on_the_version_that_the_site_states(generator, headers, expected):
    page = Page("https://martin.fr/", f'<meta name="generator" content="{generator}">'.encode(), headers=headers)
    assert [(found.software, found.since) for found in unsupported_software(page, date(2026, 6, 1))] == expected
