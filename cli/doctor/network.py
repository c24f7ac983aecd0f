"""Checks of the exits and the resolver."""

import time
from functools import partial

import pycurl

from ...core.values.urls import host_of, port_of, web_url
from ...core.web.control import control_urls, greet
from ...core.web.exits import Exit
from ...core.web.gateway import Web
from ...core.web.outcomes import UnansweredError
from ...schemas.errors import InputError, ServiceError
from .check import Check, DoubtError

_ENOUGH_BYTES = 10_000
_PROXY_SAYS = {
    401: "the proxy refused the login",
    402: "the proxy's quota is spent",
    403: "the proxy refused the login or the destination",
    407: "the proxy refused the login, or its quota is spent",
}


def network_checks(web: Web) -> list[Check]:
    through_proxy = "Check its address, login and password in SITEPROOF_PROXIES."
    direct = "Check this machine's connection, or set SITEPROOF_PROXIES."
    exits = [
        Check(f"exit {e.label}", partial(_exit, e, web), through_proxy if e.proxy_url else direct)
        for e in web.exits.all
    ]
    resolver = "Check the connection, SITEPROOF_DNS_SERVERS, SITEPROOF_DOH_URL or SITEPROOF_CONTROL_URL."
    return [*exits, Check("resolver", partial(_resolver, web), resolver)]


def _control_url(web: Web) -> str:
    if web_url(web.settings.control_url) is None:
        raise InputError("SITEPROOF_CONTROL_URL is not a URL")
    return control_urls(web.settings)[0]


async def _exit(exit_: Exit, web: Web) -> str:
    """Fetches as a run would: through the guard, and on both ports, since proxies treat them differently."""
    host = host_of(control := _control_url(web))
    if not await exit_.health.held_since(time.monotonic()):
        raise ServiceError(await _why_down(exit_, control, web))
    urls = [f"https://{host}/", f"http://{host}/"] if port_of(control) in (80, 443) else [control]
    schemes = [url.partition(":")[0].upper() for url in urls]
    for url, scheme in zip(urls, schemes, strict=True):
        try:
            await web.client.get(url, _ENOUGH_BYTES, only=exit_)
        except UnansweredError as error:
            raise ServiceError(f"it connects, but {host} could not be read over {scheme} ({error.outcome})") from None
    return f"reads {host} over {' and '.join(schemes)}"


async def _why_down(exit_: Exit, url: str, web: Web) -> str:
    address = None if exit_.proxy_url else await web.dns.address_once(host_of(url))
    if not (exit_.proxy_url or address):
        return f"{host_of(url)} was not resolved"
    reply = await greet(exit_, url, address)
    if reply.error == pycurl.E_PEER_FAILED_VERIFICATION:
        return (
            f"something else answers for {host_of(url)}: sign in to the network if it has a captive portal, "
            "or set SSL_CERT_FILE if it inspects TLS"
        )
    if reply.error == pycurl.E_SSL_CACERT_BADFILE:
        return "the file of trusted authorities cannot be read: check SSL_CERT_FILE"
    if reply.is_proxy_unreached:
        return "the proxy could not be reached"
    if reply.proxy_status:
        return _PROXY_SAYS.get(reply.proxy_status, f"the proxy answered {reply.proxy_status} for {host_of(url)}")
    return f"{host_of(url)} could not be reached"


async def _resolver(web: Web) -> str:
    host = host_of(_control_url(web))
    if not await web.dns.health.held_since(time.monotonic()):
        raise ServiceError(f"it does not resolve {host}, or gives one address for every name")
    if web.dns.adverts:
        raise DoubtError(
            "it gives an address for names that do not exist. Runs see through that, but slowly: "
            "set SITEPROOF_DOH_URL to use another"
        )
    return f"resolves {host}"
