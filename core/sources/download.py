"""Downloads that carry on where they stopped, and never join the halves of two versions of a file."""

import hashlib
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any

import httpx

from ...schemas.errors import ServiceError
from ..web.gateway import Web
from ..web.outcomes import is_passing_status
from ..web.retry import Retry, retry_after_s
from .catalogue import is_large
from .progress import report
from .source import MissingFileError

_CONTENT_RANGE = re.compile(r"bytes (\d{1,15})-\d{1,15}/(\d{1,15})")
_SILENCE_S, _IMPATIENT_SILENCE_S = 90, 20  # Wikidata may think for a minute before its first byte
_LEAST_PATIENCE_S = 1


class StatusError(ServiceError):
    def __init__(self, service: str, reply: httpx.Response) -> None:
        super().__init__(f"{service} answered HTTP {reply.status_code}")
        self.status = reply.status_code
        self.asked_s = retry_after_s(reply.headers.get("retry-after"))


class Downloader:
    """Files land in `folder`, which is kept after a failed download. Unless `patient`, a busy service is a failure."""

    def __init__(self, name: str, web: Web, folder: Path, patient: bool = True) -> None:
        self.name, self.web, self.settings, self.folder = name, web, web.settings, folder
        self._patience_s = max(web.settings.outage_wait_s * patient, _LEAST_PATIENCE_S)
        self._has_answered = False
        self._silence_s = _SILENCE_S if patient else _IMPATIENT_SILENCE_S

    async def file(self, url: str, filename: str, *, compressed: bool = False) -> Path:
        """The whole file, dated as the server dates it. Raises StatusError or another ServiceError.

        `compressed` is for exports made on the fly: they travel faster so, and could not be resumed anyway.
        """
        path = self.folder / filename
        furthest, retry = _size(path), Retry(self._patience_s)
        while True:
            try:
                await self._continue(url, path, "gzip" if compressed else "identity")
                return path
            except ServiceError as error:
                if _size(path) > furthest and _version_file(path).exists():
                    furthest = _size(path)
                    retry.reset()
                await self._wait_or_raise(error, retry)

    async def newest(self, urls: Sequence[str]) -> Path:
        """The first of these files that exists."""
        for url in urls:
            with suppress(MissingFileError):
                return await self.file(url, url.rpartition("/")[2])
        raise MissingFileError(
            f"{self.name} has no recent list at that address. Download it from its publisher and pass it with --from, "
            f"or set SITEPROOF_{self.name.upper()}_URL"
        )

    async def span(self, url: str, start: int, end: int, etag: str) -> bytes:
        """The bytes from `start` up to `end` of the version of a file that has this ETag."""
        headers = {"Accept-Encoding": "identity", "Range": f"bytes={start}-{end - 1}"}
        reply = await self.reply(url, 206, headers=headers | ({"If-Match": etag} if etag else {}))
        if _extent(reply)[0] != start or len(reply.content) != end - start:
            raise ServiceError(f"{self.name} sent other bytes than those asked for")
        return reply.content

    async def reply(self, url: str, status: int = 200, **options: Any) -> httpx.Response:
        """A reply with this status, small enough to hold in memory. `options` are httpx's."""
        retry = Retry(self._patience_s)
        while True:
            try:
                async with self._stream(url, **options) as reply:
                    if reply.status_code != status:
                        raise StatusError(self.name, reply)
                    await reply.aread()
                    return reply
            except ServiceError as error:
                await self._wait_or_raise(error, retry)

    @asynccontextmanager
    async def _stream(self, url: str, **options: Any) -> AsyncIterator[httpx.Response]:
        services = self.web.services
        async with services.stream(
            self.name, "GET", url, self._silence_s, follow_redirects=True, download=is_large(self.name), **options
        ) as reply:
            self._has_answered = True
            yield reply

    async def _wait_or_raise(self, error: ServiceError, retry: Retry) -> None:
        """A server that has never answered is not waited for: its address may be wrong, or we may be offline."""
        refusal = error if isinstance(error, StatusError) else None
        may_pass = is_passing_status(refusal.status) if refusal else not isinstance(error, MissingFileError)
        if not (self._has_answered and may_pass and await retry.wait(refusal.asked_s if refusal else None)):
            raise error

    async def _continue(self, url: str, path: Path, encoding: str) -> None:
        version_file = _version_file(path)
        known = version_file.read_text() if version_file.exists() and _size(path) else ""
        # From the last byte held, so that a file already whole is confirmed like any other.
        start = _size(path) - 1 if known else 0
        headers = {"Accept-Encoding": encoding}
        if known:
            headers |= {"Range": f"bytes={start}-", "If-Range": known.partition("\n")[0]}
        async with self._stream(url, headers=headers) as reply:
            first, total = _extent(reply)
            version = _version(url, reply, total)
            # Compared here as well, since some servers honour Range and ignore If-Range.
            stale = known and (reply.status_code == 416 or (reply.status_code == 206 and version != known))
            if reply.status_code == 404:
                raise MissingFileError(f"{self.name} answered HTTP 404")
            if not stale:
                if reply.status_code not in (200, 206) or first is None or first not in (0, start):
                    raise StatusError(self.name, reply)
                await self._save(reply, path, first, total, version)
                return
        version_file.unlink()
        await self._continue(url, path, encoding)

    async def _save(self, reply: httpx.Response, path: Path, first: int, total: int | None, version: str) -> None:
        with path.open("ab") as file:
            file.truncate(first)
            _version_file(path).unlink(missing_ok=True)
            if version:
                _version_file(path).write_text(version)
            done = first
            async for chunk in reply.aiter_bytes():
                done += file.write(chunk)
                report(f"{self.name}: {path.name}", done, total)
        if total is not None and done != total:
            raise ServiceError(f"{self.name} sent a truncated {path.name}: {done:,} of {total:,} bytes")
        if modified := parsedate_tz(reply.headers.get("last-modified", "")):
            os.utime(path, (mktime_tz(modified),) * 2)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _version_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.version")


def _extent(reply: httpx.Response) -> tuple[int | None, int | None]:
    """The position of the reply's first byte in the file, and the file's size."""
    if reply.status_code == 206:
        found = _CONTENT_RANGE.fullmatch(reply.headers.get("content-range", ""))
        return (int(found[1]), int(found[2])) if found else (None, None)
    length = reply.headers.get("content-length", "")
    return 0, int(length) if length.isdecimal() and "content-encoding" not in reply.headers else None


def _version(url: str, reply: httpx.Response, total: int | None) -> str:
    """What tells this version of the file from any other, its If-Range value first. Empty if nothing does."""
    etag = reply.headers.get("etag", "")
    validator = etag if etag.startswith('"') else reply.headers.get("last-modified")
    if not (validator and validator.isascii() and total):
        return ""
    return f"{validator}\n{total}\n{hashlib.sha256(url.encode()).hexdigest()}"
