"""Requests that should always succeed, by which our own network and the exits are judged."""

import pycurl

from ...schemas.settings import Settings
from ..values.urls import web_url
from .exits import Exit
from .transfer import Transfer, pinned_to

_SECOND_OPINION = "https://www.wikipedia.org/"  # so that one host's bad day does not stop every run


def control_urls(settings: Settings) -> list[str]:
    is_default = settings.control_url == Settings.model_fields["control_url"].default
    return [web_url(settings.control_url) or "https://malformed.invalid/", *[_SECOND_OPINION] * is_default]


async def greet(exit_: Exit, url: str, address: str | None = None) -> Transfer:
    """A TLS handshake and no request. The connection is new: a captive portal may let older ones be."""
    options = {pycurl.CONNECT_ONLY if url.startswith("https:") else pycurl.NOBODY: True, pycurl.FRESH_CONNECT: True}
    return await exit_.send(url, options | (pinned_to(address) if address else {}))
