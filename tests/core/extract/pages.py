"""Made-up pages for the readers' tests."""

from siteproof.core.web.page import Page
from siteproof.demo.web import Host

OWN, AGENCY = "732829320", "404833048"  # SIRENs with a right check digit
MENU = '<nav><a href="/">Accueil</a><a href="/p2">Contact</a><a href="/p3">Mentions légales</a></nav>'


def page_of(html, path="/", host="martin.fr"):
    return Page(f"https://{host}{path}", html.encode(), headers={"content-type": "text/html; charset=utf-8"})


def notice(html):
    return page_of(html, "/mentions-legales")


def site(home="", contact="", legal="", **more):
    bodies = {"/": f"<h1>Menuiserie Martin</h1>{home}", "/p2": contact, "/p3": f"<h1>Mentions légales</h1>{legal}"}
    return Host({path: f"{MENU}<main>{body}</main>" for path, body in bodies.items()}, **more)


def paths_asked(made_up_web):
    return [f"/{url.split('/', 3)[3]}" for url in made_up_web.requests if "robots" not in url and "control" not in url]
