"""Small business sites with a legal notice, and their entries in the index."""

import time

from stdnum import luhn

from siteproof.core.index.entries import LIVE, Entry
from siteproof.core.index.terms import terms_of
from siteproof.core.proof.facts import facts
from siteproof.core.web.page import Page

HERE, FAR = "3 rue Haute, 40220 Tarnos", "8 rue Basse, 59000 Lille"


def siren(number):
    return (digits := str(50_000_000 + number)) + luhn.calc_check_digit(digits)


def pages_of(title, address=HERE, publisher=None, siren=None, seat=None, phone="05 36 49 12 34", body="", credit=""):
    menu = '<a href="/contact">Contact</a> <a href="/mentions-legales">Mentions légales</a>'
    footer = f"<footer><p>© {title}</p><p>{address}</p><p>Tél. {phone}</p>{menu}<p>{credit}</p></footer>"
    number = f"<p>SIREN : {siren}</p>" if siren else ""
    head = f'<html lang="fr"><meta name="generator" content="WordPress 6.4"><title>{title}</title>'
    return {
        "/": f"{head}<h1>{title}</h1><p>Bienvenue chez nous.</p>{body}{footer}",
        "/contact": f"<title>Contact</title><h1>Contact</h1><p>Passez nous voir.</p>{footer}",
        "/mentions-legales": (
            f"<title>Mentions légales</title><h1>Mentions légales</h1><h2>Éditeur du site</h2>"
            f"<p>Raison sociale : {publisher or title}</p>{number}<p>Siège social : {seat or address}</p>"
            f"<h2>Hébergeur</h2><p>Octelia SAS, 9 rue Neuve, 59100 Roubaix, RCS Lille 500 009 998</p>{footer}"
        ),
    }


def entry_of(domain, title, age_days=0, **about):
    read_at = int(time.time() - age_days * 86400)
    pages = [
        Page(f"https://{domain}{path}", html.encode(), headers={"content-type": "text/html"}, fetched_at=read_at)
        for path, html in pages_of(title, **about).items()
    ]
    found = facts(pages)
    return Entry(f"https://{domain}/", LIVE, read_at, facts=found, terms=terms_of(found))
