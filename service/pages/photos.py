"""The image proxy. The browser never contacts a company's site: photos come through the guard and the exits."""

import asyncio
import re

import anyio
from fastapi import HTTPException
from fastapi.responses import Response

from ...core.web.gateway import Web
from ...core.web.outcomes import Fetch
from ...schemas.settings import Settings

MAX_PHOTO_BYTES = 3_000_000
# Told by their first bytes, whatever the site calls them. SVG is left out: it can carry scripts.
_RASTER_TYPES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
}
_PHOTO_THREADS = anyio.CapacityLimiter(4)  # apart from the threads that serve pages, which slow sites must not use up


async def photo_reply(url: str, settings: Settings) -> Response:
    fetch = await anyio.to_thread.run_sync(lambda: asyncio.run(_fetch(url, settings)), limiter=_PHOTO_THREADS)
    if not (fetch.page and fetch.ok):
        raise HTTPException(502, f"The photo could not be fetched: {fetch.summary}.")
    body = fetch.page.body
    if fetch.page.truncated or len(body) > MAX_PHOTO_BYTES:
        raise HTTPException(502, "The photo is too large.")
    media_type = next((name for name, start in _RASTER_TYPES.items() if re.match(start, body, re.DOTALL)), None)
    if media_type is None:
        raise HTTPException(502, "The site did not send a JPEG, PNG, GIF, WebP or AVIF image.")
    return Response(body, media_type=media_type, headers={"Cache-Control": "private, max-age=3600"})


async def _fetch(url: str, settings: Settings) -> Fetch:
    async with Web(settings.model_copy(update={"max_page_bytes": MAX_PHOTO_BYTES})) as web:
        return await web.fetch(url)
