"""Handlers for `Host(handler=...)`. All but `everywhere` leave robots.txt missing, so that the page is asked for."""

import asyncio
import gzip

from aiohttp import web


def on_pages(handler):
    async def route(request):
        return web.Response(status=404) if request.path == "/robots.txt" else await handler(request)

    return route


def everywhere(status=200, body=b"<p>Bonjour</p>", delay_s=0, content_type="text/html", **headers):
    async def handler(_):
        await asyncio.sleep(delay_s)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.Response(status=status, body=body, headers={"Content-Type": content_type} | named)

    return handler


def answers(*args, **options):
    return on_pages(everywhere(*args, **options))


def streams(chunk, pause_s):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        for _ in range(10_000):
            await response.write(chunk)
            await asyncio.sleep(pause_s)
        return response

    return on_pages(handler)


def bomb(megabytes):
    return answers(body=gzip.compress(b" " * 1_000_000) * megabytes, Content_Encoding="gzip")


def raw(reply):
    """Writes these bytes, and hangs up."""

    async def handler(request):
        request.transport.write(reply)
        request.transport.close()
        return web.Response()

    return on_pages(handler)


async def resets(request):
    request.transport.abort()
    return web.Response()


class Crowd:
    """Counts the requests in flight at once."""

    def __init__(self):
        self.now = self.peak = 0

    async def __call__(self, _):
        self.now += 1
        self.peak = max(self.peak, self.now)
        await asyncio.sleep(0.03)
        self.now -= 1
        return web.Response(text="")
