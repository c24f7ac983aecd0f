"""Which hosts and origins may talk to the API, the pages and the Prefect server."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.web.guard import literal_address
from ..schemas.settings import Settings

_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def content_policy(extra_sources: str) -> dict[str, str]:
    policy = f"default-src 'self' {extra_sources}; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    return {"Content-Security-Policy": policy}


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := literal_address(host)) else host == "localhost"


@dataclass
class AccessControl:
    """Any page open in the operator's browser can send requests to loopback, and a rebound name can read replies."""

    app: ASGIApp
    settings: Settings
    extra_sources: str = ""  # what pages may use besides this server, in Content-Security-Policy terms

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | content_policy(self.extra_sources)).items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_known_host(_host_name(f"//{host}")):
            return JSONResponse({"detail": "Unknown Host. Add its name to SITEPROOF_ALLOWED_HOSTS."}, 403)
        same_origin = origin is None or origin.lower() in (f"http://{host}", f"https://{host}")
        if not (same_origin or self._is_listed(_host_name(origin or ""))):
            return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
        return None

    def _is_known_host(self, name: str) -> bool:
        if is_loopback(name) or self._is_listed(name):
            return True
        # An address stays open for Prefect's own clients: it cannot be rebound.
        is_open = not self.settings.allowed_hosts or literal_address(name) is not None
        return is_open and not is_loopback(self.settings.host)

    def _is_listed(self, name: str) -> bool:
        return name in map(str.lower, self.settings.allowed_hosts)


def _host_name(url: str) -> str:
    try:
        parts = urlsplit(url)
        return "" if parts.path or "@" in url else parts.hostname or ""
    except ValueError:
        return ""
