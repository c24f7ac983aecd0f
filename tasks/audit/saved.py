"""A saved copy of a site, served to the crawl and the readers in place of the web."""

from mimetypes import guess_type
from pathlib import Path
from urllib.parse import unquote

from ...core.values.urls import host_of, path_of
from ...core.web.gateway import Web
from ...core.web.outcomes import Fetch, Outcome
from ...core.web.page import Page
from ...core.web.robots import Robots
from ...schemas.settings import Settings


class SavedWeb(Web):
    """`folder` is the site's root, as `wget --mirror` leaves it. Whatever the settings, nothing leaves the machine."""

    def __init__(self, settings: Settings, folder: Path, url: str) -> None:
        super().__init__(settings.model_copy(update={"offline": True}))
        self._folder, self._host = folder.resolve(), host_of(url).removeprefix("www.")
        self.fetch, self.robots = self._read, self._no_rules

    async def _no_rules(self, url: str) -> Robots:
        return Robots()

    async def _read(self, url: str, *, obey_robots: bool = True) -> Fetch:
        if self.opposition.bars_host(host_of(url)):
            return Fetch(url, url, Outcome.OPPOSED)
        if host_of(url).removeprefix("www.") != self._host:
            return Fetch(url, url, Outcome.OFFLINE)
        if (file := self._file_for(url)) is None:
            return Fetch(url, url, Outcome.ANSWERED, Page(url, b"", 404))
        with file.open("rb") as opened:
            body = opened.read(self.settings.max_page_bytes)
        kind = None if file.suffix == ".php" else guess_type(file.name)[0]
        # A server redirects a folder's address, and relative links depend on it.
        is_folder = file.name.startswith("index.") and not url.partition("?")[0].endswith(("/", file.name))
        final = url.partition("?")[0] + "/" if is_folder else url
        return Fetch(url, final, Outcome.ANSWERED, Page(final, body, headers={"content-type": kind or "text/html"}))

    def _file_for(self, url: str) -> Path | None:
        name = unquote(path_of(url).partition("?")[0]).strip("/")
        for spelling in (name, f"{name}.html", f"{name}/index.html", f"{name}/index.htm"):
            try:
                file = (self._folder / spelling.lstrip("/")).resolve()
                if file.is_relative_to(self._folder) and file.is_file():
                    return file
            except (
                OSError,
                ValueError,
                RuntimeError,
            ):  # too long, a null byte or a loop of links: no file has that name
                return None
        return None
