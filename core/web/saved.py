"""A saved copy of a site, as a source of pages in place of the live web."""

from mimetypes import guess_type
from pathlib import Path
from urllib.parse import unquote

from ..values.urls import host_of, path_of
from .outcomes import Fetch, Outcome
from .page import Page
from .robots import Robots


class SavedPages:
    """`folder` is the root of the site at `url`, as `wget --mirror` leaves it."""

    def __init__(self, folder: Path, url: str, max_page_bytes: int = 3_000_000) -> None:
        self._folder, self._host, self._max_bytes = folder.resolve(), host_of(url).removeprefix("www."), max_page_bytes

    async def robots(self, url: str) -> Robots:
        return Robots()

    async def fetch(self, url: str, *, obey_robots: bool = True) -> Fetch:
        if host_of(url).removeprefix("www.") != self._host:
            return Fetch(url, url, Outcome.OFFLINE)
        if (file := self._file_for(url)) is None:
            return Fetch(url, url, Outcome.ANSWERED, Page(url, b"", 404))
        with file.open("rb") as opened:
            body, truncated = opened.read(self._max_bytes), bool(opened.read(1))
        kind = None if file.suffix == ".php" else guess_type(file.name)[0]
        # A server redirects a folder's address, and relative links depend on it.
        is_folder = file.name.startswith("index.") and not url.partition("?")[0].endswith(("/", file.name))
        final = url.partition("?")[0] + "/" if is_folder else url
        page = Page(final, body, headers={"content-type": kind or "text/html"}, truncated=truncated)
        return Fetch(url, final, Outcome.ANSWERED, page)

    def _file_for(self, url: str) -> Path | None:
        name = unquote(path_of(url).partition("?")[0]).strip("/")
        for spelling in (name, f"{name}.html", f"{name}/index.html", f"{name}/index.htm"):
            try:
                file = (self._folder / spelling.lstrip("/")).resolve()
                if file.is_relative_to(self._folder) and file.is_file():
                    return file
            except (OSError, ValueError, RuntimeError):  # too long, a null byte or a loop of links
                return None
        return None
