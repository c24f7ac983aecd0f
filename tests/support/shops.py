"""Small sites with an e-mail each, and running lists of them."""

import asyncio
import subprocess
import sys
import time

import polars as pl
from aiohttp import web

from siteproof.core.engine.opening import open_enrichment
from siteproof.demo.web import Host
from tests.support.recording import work_through


def shop_page(number):
    return (
        f"<title>Maison {number}</title><h1>Maison {number}</h1><p>Épicerie fine et produits du terroir.</p>"
        f'<footer><a href="mailto:contact@maison-{number}.fr">Écrivez-nous</a></footer>'
    )


def publish_shops(made_up_web, count, held_back=()):
    """The list that names them. Shops in `held_back` hang for as long as they stay in it."""

    def handler_of(number):
        async def handler(request):
            while number in held_back:
                await asyncio.sleep(0.05)
            return web.Response(
                text=shop_page(number), content_type="text/html", status=200 if request.path == "/" else 404
            )

        return handler

    made_up_web.hosts |= {f"maison-{n}.fr": Host(handler=handler_of(n)) for n in range(count)}
    return pl.DataFrame(
        {"nom": [f"Maison {n}" for n in range(count)], "site_web": [f"maison-{n}.fr" for n in range(count)]}
    )


def emails_of(count):
    return [f"contact@maison-{n}.fr" for n in range(count)]


def run_list(settings, source, stages="emails", **options):
    with open_enrichment(settings, source, stages=stages, **options) as run:
        work_through(run)
    return run


def start_command(*arguments):
    command = [sys.executable, "-m", "siteproof", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result
