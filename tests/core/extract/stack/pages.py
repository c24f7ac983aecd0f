from siteproof.core.web.page import Page


def html(body="", head="", title="Plomberie Martin"):
    intro = "<p>Dépannage, chauffage et salles de bains à Tarnos et dans tout le sud des Landes, depuis trente ans.</p>"
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{intro * 2}{body}</body></html>"


def page(body="", head="", path="/", **options):
    source = html(body, head, **options).encode()
    return Page(f"https://plomberie-martin.fr{path}", source, headers={"content-type": "text/html; charset=utf-8"})
