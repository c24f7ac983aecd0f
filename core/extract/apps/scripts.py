"""Fetching the scripts that a single-page app is made of, the likeliest first."""

import asyncio
import re
from collections.abc import Iterator
from html import escape
from itertools import islice

from ...values.urls import domain_of, host_of, path_of, web_url
from ...web.outcomes import Fetch
from ...web.page import AS_HTML, Page
from ...web.site import Site
from ..links import base_url

MAX_SCRIPTS, MAX_BYTES = 24, 6_000_000
_AT_ONCE, _MOST_NAMED = 4, 400
_ENTRY, _LIKELY, _IMPORTED, _OTHER = range(4)

_LIBRARY = re.compile(
    r"polyfill|[-.]es5[-.]|legacy|jquery|bootstrap|vendor|framework|workbox|registersw|gtag|analytics|/cdn-cgi/|/~flock"
    r"|admin|dashboard|login"
)
_LIKELY_NAME = re.compile(
    r"mention|legal|contact|footer|layout|index|home|accueil|app|main|config|site|const|company|info|about|propos|\bfr\b"
)
_IMPORT = re.compile(rb"""(?:from|import)\s?(\(?)\s?["'`](\.{0,2}/[^"'`\s]{1,200}\.m?js)["'`]""")
# Webpack spells a chunk's address from its number: "static/js/" + id + "." + {12: "9f3c"}[id] + ".chunk.js"
_TERM = r"""(?:"[^"]{0,80}"|\(?\{[^{}]{0,20000}+\}\[\w+\](?:\|\|\w+\))?|\w{1,8}\b)"""
_CHUNK_ADDRESS = re.compile(rf"""(?:return ?|=>)(?:\w+\.p\+)?((?:{_TERM}\+){{1,8}}"[\w.-]{{0,30}}\.js")""")
_FOOTER_FILE = re.compile(rb"""["'`]([\w./-]{0,80}?(?:footer|pied)[\w-]{0,20}\.html?)["'`?]""")
_CHUNK_LOAD = re.compile(r"\.e\((\d{1,6})\)")  # all there is to go by when the formula holds no table
_CHUNK = re.compile(r'"?([\w-]{1,80})"?:"([^"]{1,80})"')


async def fetch_scripts(site: Site, shell: Page) -> tuple[list[Page], list[Fetch]]:
    """The site's own scripts, and those that could not be looked at."""
    wanted = dict.fromkeys(_entry_scripts(shell), _ENTRY)
    inline = "\n".join(node.text() for node in shell.tree.css("script[type=module]:not([src])"))
    scripts = [Page(shell.url, inline.encode(), fetched_at=shell.fetched_at)] if inline else []
    asked, unread, fresh, size = set[str](), list[Fetch](), [shell], 0
    while size < MAX_BYTES:
        for url, rank in (named for script in fresh for named in islice(_named_in(script), _MOST_NAMED)):
            wanted[url] = min(rank, wanted.get(url, rank))
        waiting = [url for url in sorted(wanted, key=wanted.__getitem__) if url not in asked and _is_own(url, shell)]
        if not (batch := waiting[: min(_AT_ONCE, MAX_SCRIPTS - len(asked))]):
            break
        asked.update(batch)
        fresh = []
        for fetch in await asyncio.gather(*map(site.fetch, batch)):
            if not (fetch.ok and fetch.page):
                unread += [fetch] if fetch.status not in (404, 410) else []
            # A server that answers every path with the shell has no such script.
            elif not fetch.page.body.lstrip().startswith(b"<") and (size := size + len(fetch.page.body)) <= MAX_BYTES:
                fresh.append(fetch.page)
        scripts += fresh
    return list({script.url: script for script in scripts}.values()), unread


async def fetch_footer(site: Site, page: Page, scripts: list[Page]) -> Page | None:
    """The piece of HTML that a script fetches for the page's footer, with its links resolved as they are there."""
    named = next(filter(None, (_FOOTER_FILE.search(script.body) for script in (page, *scripts))), None)
    url = web_url(named[1].decode(), base_url(page)) if named else None
    if not (url and _is_own(url, page) and (fetch := await site.fetch(url)).ok and fetch.page):
        return None
    markup = f'<base href="{escape(base_url(page))}"><footer>{fetch.page.source}</footer>'
    return Page(url, markup.encode(), 200, AS_HTML, fetch.page.fetched_at, is_from_script=True)


def _entry_scripts(shell: Page) -> Iterator[str]:
    # A site that moved may keep the <base> of its former address.
    base = base_url(shell) if domain_of(host_of(base_url(shell))) == domain_of(shell.host) else shell.url
    for node in shell.tree.css("script[src]:not([nomodule])")[:_MOST_NAMED]:
        if url := web_url(node.attrs.get("src") or "", base):
            yield url


def _is_own(url: str, shell: Page) -> bool:
    path = path_of(url).lower()
    name = path[path.rfind("/") :] if "/cdn-cgi/" not in path else path
    return domain_of(host_of(url)) == domain_of(shell.host) and not _LIBRARY.search(name)


def _named_in(script: Page) -> Iterator[tuple[str, int]]:
    imports = (
        (found[2].decode(errors="replace"), _OTHER if found[1] else _IMPORTED)
        for found in _IMPORT.finditer(script.body)
    )
    for addresses in (imports, ((address, _OTHER) for address in _webpack_chunks(script))):
        for address, rank in addresses:
            if url := web_url(address, script.url):
                yield url, _LIKELY if _LIKELY_NAME.search(address.rpartition("/")[2].lower()) else rank


def _webpack_chunks(script: Page) -> Iterator[str]:
    for formula in _CHUNK_ADDRESS.finditer(script.source) if b'.js"' in script.body else ():
        terms = [(term, dict(_CHUNK.findall(term))) for term in re.findall(_TERM, formula[1])]
        listed = next((list(names) for _, names in reversed(terms) if names), None)
        if not listed and ".u=" in script.source[max(0, formula.start() - 20) : formula.start()]:
            listed = _CHUNK_LOAD.findall(script.source)
        for chunk in listed or ():
            address = "".join(term[1:-1] if term[0] == '"' else names.get(chunk, chunk) for term, names in terms)
            # It is relative to the app's root, which this script is somewhere below.
            root, folder, _ = path_of(script.url).rpartition(f"/{address.partition('/')[0]}/")
            yield f"{root}/{address}" if folder else address
