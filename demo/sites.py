"""The made-up companies' sites, and the pages that could be mistaken for them."""

import struct
import zlib
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from ..core.matching.names import name_words
from .firms import Firm
from .web import Host, MadeUpWeb

_DIRECTORY = "artisans-a-la-carte.fr"
_HEADINGS = {"/": "", "/contact": "Contact", "/mentions-legales": "Mentions légales"}
_PHOTO_WIDTH, _PHOTO_HEIGHT = 640, 400


def publish_sites(web: MadeUpWeb, firms: list[Firm]) -> None:
    template = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True).get_template("site.html")
    for firm in firms:
        results = web.search_results.setdefault(max(name_words(firm.nom)[-2:], key=len), [])
        if firm.site:
            pages: dict[str, str | bytes] = {"/photos/devanture.png": _photo(firm.colour)}
            pages |= {path: template.render(firm=firm, path=path, heading=title) for path, title in _HEADINGS.items()}
            web.hosts[firm.site] = Host(pages, https=not firm.dated)
        if firm.in_search:
            results.append(f"https://{firm.site}/")
        if firm.email:
            web.hosts.setdefault(firm.email.partition("@")[2], Host())
        if firm.parked:
            web.hosts[firm.parked] = Host({"/": f"<title>{firm.parked}</title><p>Ce domaine est à vendre.</p>"})
        if firm.in_directory:
            web.hosts[_DIRECTORY] = _directory(firm)
            results.append(f"https://{_DIRECTORY}/annuaire/{firm.siret}")


def _directory(firm: Firm) -> Host:
    owner = "Artisans à la carte"
    frame = f"<title>{{}}{owner}</title><nav><a href='/'>{owner}</a></nav>{{}}<footer>© {owner}, 75011 Paris</footer>"
    entry = f"<h1>{escape(firm.nom)}</h1><p>{firm.street}, {firm.code_postal} {firm.ville}. SIRET {firm.siret}</p>"
    home = "<h1>Trouvez un artisan près de chez vous</h1><p>Des milliers de professionnels, classés par métier.</p>"
    return Host({"/": frame.format("", home), f"/annuaire/{firm.siret}": frame.format(f"{firm.nom} - ", entry)})


def _photo(colour: str) -> bytes:
    """A PNG of a striped shop awning over a window."""
    paint, cream, glass = bytes.fromhex(colour[1:]), b"\xf6\xf0\xe4", b"\xcf\xe0\xe8"
    awning = (paint * 40 + cream * 40) * (_PHOTO_WIDTH // 80)
    front = cream * 50 + glass * 340 + cream * 50 + paint * 150 + cream * 50
    lines = [awning] * 130 + [cream * _PHOTO_WIDTH] * 40 + [front] * (_PHOTO_HEIGHT - 170)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", _PHOTO_WIDTH, _PHOTO_HEIGHT, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + line for line in lines)),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
