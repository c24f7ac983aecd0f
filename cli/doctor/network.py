"""Checks of the exits and the resolver."""

from functools import partial

from ...core.values.urls import host_of, web_url
from ...core.web.exits import Exit
from ...core.web.gateway import Web
from ...schemas.errors import InputError, ServiceError
from .check import Check, DoubtError

_NEVER_REGISTERED = "siteproof-doctor.invalid"


def network_checks(web: Web) -> list[Check]:
    through_proxy = "Check its address, login and password in SITEPROOF_PROXIES."
    direct = "Check this machine's connection, or set SITEPROOF_PROXIES."
    exits = [
        Check(f"exit {e.label}", partial(_exit, e, web), through_proxy if e.proxy_url else direct)
        for e in web.exits.all
    ]
    resolver = "Check the connection, SITEPROOF_DNS_SERVERS or SITEPROOF_DOH_URL."
    return [*exits, Check("resolver", partial(_resolver, web), resolver)]


def _control_host(web: Web) -> str:
    if (url := web_url(web.settings.control_url)) is None:
        raise InputError("SITEPROOF_CONTROL_URL is not a URL")
    return host_of(url)


async def _exit(exit_: Exit, web: Web) -> str:
    host, settings = _control_host(web), web.settings
    reply = await web.services.request(
        host, "GET", settings.control_url, exit_=exit_, tries=1, timeout_s=settings.timeout_s
    )
    if reply.status_code == 407:
        raise ServiceError("the proxy refused the login")
    return f"reaches {host}"


async def _resolver(web: Web) -> str:
    host = _control_host(web)
    if not (lookup := await web.dns.addresses(host)).records:
        raise ServiceError(f"{host} was not resolved ({lookup.outcome})")
    if (await web.dns.addresses(_NEVER_REGISTERED)).records:
        raise DoubtError("it gives an address for names that do not exist: set SITEPROOF_DOH_URL to use another")
    return f"resolves {host}"
