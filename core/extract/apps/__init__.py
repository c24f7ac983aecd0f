"""Reading a single-page app without a browser: its scripts' literals become pages. Nothing is executed."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

from ...web.outcomes import Fetch
from ...web.page import Page
from ...web.site import Site
from ..page_text import may_be_shell, page_text
from .scripts import fetch_footer, fetch_scripts

_MOUNT_POINTS = ("#root", "#app", "app-root", "#__next", "#__nuxt", "#q-app", "#svelte")
_STACK_BYTES = 256 * 2**20  # reserved, not used: the parser recurses in C once for each level of nesting


class App(NamedTuple):
    pages: list[Page]
    unread: list[Fetch]  # scripts that could not be looked at


def is_shell(page: Page) -> bool:
    """Whether the page shows next to nothing until its scripts run."""
    return may_be_shell(page) and page_text(page).from_scripts


def may_be_app(page: Page) -> bool:
    """Whether scripts may add to what the page shows: many apps come with a summary for search engines."""
    has_mount_point = page.tree.css_first(", ".join(_MOUNT_POINTS)) is not None
    return has_mount_point and page.tree.css_first("script[type=module], script[defer][src]") is not None


def has_scripted_footer(page: Page) -> bool:
    """Sites written by hand share one footer among their pages by having a script fill it in."""
    if page.tree.css_first("footer > *"):
        return False
    holders = page.tree.css("footer:empty, div[id*=footer]:empty, [data-include*=footer], [w3-include-html*=footer]")
    return bool(holders)


async def read_app(site: Site, shell: Page) -> App:
    """Done once a site, since every route of an app is served the same shell."""
    async with site.derived.setdefault((read_app, "lock"), asyncio.Lock()):
        if read_app not in site.derived:
            scripts, unread = await fetch_scripts(site, shell)
            pages = await asyncio.wrap_future(_parser_thread().submit(_pages_of, shell, scripts)) if scripts else []
            footer = await fetch_footer(site, shell, scripts) if has_scripted_footer(shell) else None
            site.derived[read_app] = App([footer, *pages] if footer else pages, unread)
    app: App = site.derived[read_app]
    return app


def script_text(script: Page) -> str:
    """All that readers can get out of one script."""
    pages = _parser_thread().submit(_pages_of, Page(script.url, b""), [script]).result()
    return "".join(page_text(page).text for page in pages)


def _pages_of(shell: Page, scripts: list[Page]) -> list[Page]:
    from .pages import pages_of  # most runs never load the parser

    return pages_of(shell, scripts)


@cache
def _parser_thread() -> ThreadPoolExecutor:
    """One app at a time, which bounds memory, and off the event loop, where other rows are waiting for replies."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        executor = ThreadPoolExecutor(1, "script-parser")
        executor.submit(int).result()
    finally:
        threading.stack_size(usual)
    return executor
