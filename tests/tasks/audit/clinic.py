"""A made-up dental practice, and an audit of it that needs no server."""

from datetime import date

from siteproof.core.extract.stack.resources import Way
from siteproof.core.extract.stack.tools import Tool
from siteproof.core.extract.stack.vendors import Category
from siteproof.tasks.audit.brief import Audit
from siteproof.tasks.audit.dump import Crawl, Dump, PageFacts
from siteproof.tasks.audit.findings import findings_of
from siteproof.tasks.audit.projection import REVIEWERS
from siteproof.tasks.audit.reviews import Review
from siteproof.tasks.audit.wording import wording

CLINIC = "cabinet-des-ormes.fr"
HOME = f"https://{CLINIC}/"
BODY_WORD = "zibeline"


def clinic_page(extra="", title="Cabinet dentaire des Ormes"):
    return (
        f"<html><head><title>{title}</title><meta name='viewport' content='width=device-width'></head><body>"
        f"<nav><a href='/'>Accueil</a><a href='/rdv'>Prendre rendez-vous {BODY_WORD}</a>"
        "<a href='/contact'>Contact</a></nav>"
        f"<h1>Votre dentiste à Tarnos</h1><p>Dentally phobic? {f'Une {BODY_WORD} vous accueille. ' * 8}</p>{extra}"
        f"<footer>Site réalisé par <a href='https://pixel-landes.fr/'>Pixel Landes</a> ({BODY_WORD})</footer>"
    )


def clinic_pages():
    contact = f"<p>Tél. 05 36 49 71 28</p><p>accueil@{CLINIC}</p><form><textarea name='message'></textarea></form>"
    return {
        "/": clinic_page(),
        "/rdv": clinic_page("<script src='https://assets.calendly.com/assets/external/widget.js'></script>"),
        "/contact": clinic_page(contact),
    }


def made_up_audit(lang="en", *, text="Cabinet des Ormes", reviews=None, row=None, **changes):
    page = PageFacts(HOME, text, [text], ["Dentist"], True, True, False, True, False)
    calendly = Tool("Calendly", Category.BOOKING, [HOME], ["calendly.com"], [Way.LINK], "https://calendly.com/x")
    contacts = {"phone": [], "email": [], "social": []}
    fields = {"site": CLINIC, "pages": [page], "discovered": 1, "failed": {}, "sitemap": None, "legal_page": None}
    crawl = Crawl(
        **fields | {"tools": [calendly], "builder": None, "contacts": contacts, "workflow_links": {}} | changes
    )
    today, findings = date(2027, 1, 4), findings_of(crawl, row or {}, wording(lang))
    reviews = {name: Review("rejected") for name in REVIEWERS} | (reviews or {})
    return Audit("run-1", today, lang, Dump(crawl.revision, today, crawl), findings, reviews)
