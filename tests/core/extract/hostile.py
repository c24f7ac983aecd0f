"""Pages built to crash or stall a reader, and every reader at once."""

from siteproof.core.extract import legal_fields
from siteproof.core.extract.addresses import addresses, uk_addresses
from siteproof.core.extract.attribution import passages
from siteproof.core.extract.contacts import offers
from siteproof.core.extract.identifiers import sirens
from siteproof.core.extract.json_ld import json_ld
from siteproof.core.extract.links import entry_links, links
from siteproof.core.extract.page_discovery import sitemap_locations
from siteproof.core.extract.page_text import page_text
from siteproof.core.extract.phone_numbers import phone_numbers
from siteproof.core.extract.topics import scores
from siteproof.schemas.records import Company
from siteproof.tasks.emails.choice import Choice
from siteproof.tasks.legal_mentions.registration import rcs_entry

# Each is an opening, then a piece to repeat.
FLOODS = [
    *(("<p>", piece) for piece in (
        "1", "0 ", "@", "a@", "a@b.", "a@roux.fr ", "(at)", " at a dot ", "[", "&#64;", "&#1", "&", " ", "<",
        "é", "\x0e", "04 78 45 12 90 ", "Fax 0478451290<br>", "75001 Paris ",
        "3 rue A 75001 B<br>", "SIREN 732829320 ", "FR44732829320 ", "LS21 1AB ", "hébergeur éditeur ",
        "Hébergeur<br>", "hébergé par a@roux.fr 0478451290 ", "capital ", "rcs ", "Aa-",
        "0478451290 a@roux.fr.<br>", "ancien numéro 0478451290 et ",
        "appelez chez Roux par le cabinet Roux. 0478451290<br>", "Bois Flotté : 0478451290 b@orange.fr<br>",
        "Oui ! " * 80 + "0478451290 b@orange.fr ", "3 rue A, " * 50 + "0478451290 ",
    )),
    *(("", piece) for piece in (
        "<div>", "<a ", '<a b="', "<!--", "<script>", "<h1>", "<footer>", "<svg ", '<a href="/contact">Contact</a>',
        '<a href="mailto:', '<a href="mailto:a@roux.fr">', ' href=&#', '<i data-cfemail="5a3b1a38743c28">', "<loc>",
        "<script>a='@'+a+a;a=a+a+a+a+a</script>", "<joomla-hidden-mail first=\"A===\">",
        '<div class="footer"><a href=a>', "/ld+json>", "<b>x</b>", "<span hidden>", "a<b class=x>@</b>",
        "<i class=fax>", '<p onclick="location=\'/a\'">', '<p itemprop=email content="a@roux.fr">', "<style>.a{",
        "<table><tr><th>Fax<tr><td>0478451290",
    )),
    ("<p>&#", "9"),
    ('<script type="application/ld+json">', '{"a":'),
    ('<script type="application/ld+json">{"telephone":', "9"),
    ('<script type="application/ld+json">[', '{"email":"a@roux.fr","telephone":"0478451290","postalCode":"75001"},'),
    ('<script type="application/json">', '"\\ud800 a@roux.fr",'),
    ('<script type="application/json">', '\\"'),
]  # fmt: skip


def _legal_fields(page):
    text = page_text(page)
    name = legal_fields.company_name(text)
    return [
        name,
        legal_fields.legal_form(text, name, legal_fields.capital(text)),
        legal_fields.manager(text),
        legal_fields.host(text),
        rcs_entry(text, "732829320"),
    ]


def _emails(page):
    choice = Choice(Company(nom="Martin"))
    choice.add(page)
    return [candidate.evidence for candidate in choice.ranked()]


READERS = {
    "emails": _emails,
    "phones": lambda page: list(offers(phone_numbers(page), page, Company(nom="Martin"))),
    "sirens": sirens,
    "addresses": lambda page: addresses(page) + uk_addresses(page),
    "legal fields": _legal_fields,
    "passages": passages,
    "JSON-LD": lambda page: len(json_ld(page)),
    "links": lambda page: [link for link in links(page) if scores(link.text, link.url)] + entry_links(page),
    "sitemap": sitemap_locations,
}
