import socket

import pytest

from siteproof.core.sources.sync import refresh
from siteproof.core.values.opposition import Opposition
from siteproof.demo.web import Host
from siteproof.schemas.errors import InputError, SiteproofError
from siteproof.tasks.audit.brief import compose
from siteproof.tasks.audit.sectors import sector_of
from siteproof.tasks.audit.wording import wording
from tests.core.register.made_up import Firm, write_stock
from tests.support.publishers import pages_of
from tests.tasks.audit.clinic import BODY_WORD, CLINIC, HOME, clinic_page, made_up_audit


def test_the_brief_says_what_was_seen_and_asks_about_the_rest(clinic, brief_of):
    brief = brief_of()
    for fact in (
        "- Pages: 3 read, out of 3 discovered",
        "- Booking tool: **Calendly** on 1 of 3 pages (script, `assets.calendly.com`)",
        "- Chat or messaging: not detected",
        "- Builder: `Pixel Landes (pixel-landes.fr)`",
        "- Telephone: `+33536497128`",
        f"- E-mail: `accueil@{CLINIC}`",
        "- Enquiry form: on 1 of 3 pages",
        "- Sector: probably health",
        "- Booking: through Calendly",
        "- Do customers reach you by chat",
    ):
        assert fact in brief
    assert "Dentally" not in brief and "Do customers book" not in brief and "Asking for a quote" not in brief
    assert "Review" not in brief and "SITEPROOF" not in brief
    assert "**Calendly**, 1 page sur 3" in brief_of(lang="fr", offline=True)


@pytest.mark.parametrize("status", ["O", "P"])
def test_a_publisher_that_is_not_diffusible_has_no_contacts_in_its_brief(made_up_web, brief_of, tmp_path, status):
    refresh(made_up_web.settings(), "sirene", write_stock(tmp_path, [firm := Firm("BRINDOUX", status=status)]))
    made_up_web.hosts["brindoux.fr"] = Host(pages_of("Brindoux", siren=firm.siren))
    assert ("+33536491234" in brief_of("brindoux.fr")) is (status == "O")


def test_sixty_pages_most_useful_first_and_none_that_acts_or_is_barred(made_up_web, clinic, audit_of):
    posts = [f"/blog/article-{number}" for number in range(90)]
    shunned = ["/prive/a", "/?add-to-cart=3", "/wp-login.php", "/plaquette.pdf"]
    clinic["/"] = clinic_page("".join(f"<a href='{path}'>Lire</a>" for path in [*shunned, *posts]))
    clinic |= dict.fromkeys([*posts, "/tarifs", "/urgences"], clinic_page())
    clinic["/robots.txt"] = f"User-agent: *\nDisallow: /prive/\nSitemap: {HOME}index.xml"
    clinic["/index.xml"] = f"<sitemapindex><loc>{HOME}pages.xml</loc></sitemapindex>"
    clinic["/pages.xml"] = (
        f"<urlset><loc>{HOME}tarifs</loc><loc>{HOME}urgences</loc><loc>https://voisin.fr/</loc></urlset>"
    )
    crawl = audit_of().dump.crawl
    asked = {url for url in made_up_web.requests if not url.endswith((".xml", ".txt"))}
    assert (len(crawl.pages), crawl.discovered, crawl.sitemap) == (59, 96, f"{HOME}index.xml")
    assert crawl.failed == {f"{HOME}prive/a": "interdit par robots.txt"}
    assert asked == {page.url for page in crawl.pages} > {f"{HOME}tarifs", f"{HOME}urgences", f"{HOME}rdv"}


def test_one_dump_for_each_revision_and_no_body_in_it(made_up_web, clinic, audit_of):
    first, again = audit_of().dump, audit_of().dump
    clinic["/rdv"] = clinic_page()
    changed = audit_of().dump
    dumps = list((made_up_web.settings().home / "audits").iterdir())
    assert first.revision == again.revision != changed.revision
    assert {path.name for path in dumps} == {f"{CLINIC}.{dump.revision}.json" for dump in (first, changed)}
    assert not any(BODY_WORD in path.read_text() for path in dumps)


def test_offline_rebuilds_from_a_dump_or_a_saved_site_without_any_call(
    made_up_web, clinic, model, brief_of, tmp_path, monkeypatch
):
    online = brief_of()
    (saved := tmp_path / "saved").mkdir()
    (tmp_path / "secret.html").write_text(clinic_page())
    for path, source in clinic.items():
        (saved / f"{path[1:] or 'index'}.html").write_text(source + "<a href='/..%2Fsecret.html'>Lire</a>")
    calls = len(made_up_web.requests), len(made_up_web.lookups)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("looked a name up"))
    assert brief_of(offline=True) == online
    from_copy = brief_of(source=saved, offline=True, **model.settings)
    assert "**Calendly** on 1 of 3 pages" in from_copy and f"accueil@{CLINIC}" in from_copy
    assert "saved copy" in from_copy and "HTTPS" not in from_copy
    assert (len(made_up_web.requests), len(made_up_web.lookups)) == calls


def test_a_dump_that_was_edited_or_is_another_sites_is_refused(made_up_web, clinic, audit_of):
    audit_of()
    (dump,) = (made_up_web.settings().home / "audits").iterdir()
    with pytest.raises(InputError, match=r"not on voisin\.fr"):
        audit_of("voisin.fr", source=dump)
    with pytest.raises(InputError, match="No evidence"):
        audit_of("voisin.fr", offline=True)
    dump.write_text(dump.read_text().replace("Calendly", "Crisp"))
    with pytest.raises(InputError, match="changed"):
        audit_of(offline=True)


def test_a_site_that_cannot_be_read_gets_no_brief_of_things_not_detected(made_up_web, audit_of):
    made_up_web.hosts[CLINIC] = Host({"/": "<title>Domain for sale</title><h1>This domain is for sale</h1>"})
    with pytest.raises(SiteproofError, match="parqué"):
        audit_of()


def test_the_opposition_list_holds_for_briefs(made_up_web, clinic, brief_of):
    opposition = Opposition(made_up_web.settings().home)
    opposition.add("email", f"accueil@{CLINIC}")
    assert "accueil@" not in brief_of()
    opposition.add("domain", CLINIC)
    with pytest.raises(InputError, match="opposition"):
        brief_of(offline=True)


def test_the_naf_code_outranks_what_the_site_says_of_itself():
    crawl = made_up_audit().dump.crawl
    assert sector_of(crawl, "43.22A") == ("trades", "naf", ["quote"])
    assert sector_of(crawl, None) == ("health", "types", ["book"])


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_brief_opens_with_the_company_and_what_matters(clinic, brief_of, lang):
    old = "<meta name='generator' content='Joomla! 1.5'></head>"
    clinic["/"] = clinic["/"].replace("</head>", old) + "<a href='/mentions-legales'>Mentions légales</a><p>© 2012</p>"
    clinic["/mentions-legales"] = (
        "<h1>Mentions légales</h1><p>Raison sociale : Cabinet des Ormes</p><p>Gérante : Zoé Roy"
    )
    _, company, highlights, questions, *_ = brief_of(lang=lang).split("\n## ")
    assert "`Zoé Roy`" in company and "`Cabinet des Ormes`" in company and "+33536497128" in company
    assert "`generator: Joomla! 1.5`" in highlights and "© 2012" in highlights
    assert wording(lang).follow_ups["logiciel_en_fin_de_vie"] in questions.splitlines()[2]


def test_the_lists_cells_outrank_the_legal_notice_in_the_company_block():
    row = {"nom": "Les Ormes", "dirigeant_nom": "Paul Petit", "effectif": "3 à 5 salariés"}
    brief = compose(made_up_audit(row=row, publisher={"dirigeant": "Zoé Roy", "siren_site": "552032534"}))
    assert "- Ask for: `Paul Petit`\n- Staff: `3 à 5 salariés`\n- SIREN: `552032534`" in brief


def test_an_earlier_releases_dump_keeps_its_revision():
    assert made_up_audit().dump.revision == "8ee2c43dad001489"
