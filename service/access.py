"""Who may talk to the API, the pages and the Prefect server."""

import base64
import hmac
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
_POLICY = "default-src 'self' {}; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := literal_address(host)) else host == "localhost"


@dataclass
class AccessControl:
    """Any page open in the operator's browser can send requests to loopback, and a rebound name can read replies."""

    app: ASGIApp
    settings: Settings
    checks_token: bool = True
    extra_sources: str = ""  # what pages may use besides this server, in Content-Security-Policy terms

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = {"Content-Security-Policy": _POLICY.format(self.extra_sources)}
                MutableHeaders(scope=message).update(_HEADERS | policy)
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
        token = self.settings.token if self.checks_token else None
        if token and not hmac.compare_digest(_token_in(headers), token.get_secret_value().encode()):
            detail = "Give SITEPROOF_TOKEN as a bearer token, or as the password with any user name."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="siteproof"'})
        return None

    def _is_known_host(self, name: str) -> bool:
        if is_loopback(name) or self._is_listed(name):
            return True
        # Beyond loopback there is a token. An address stays open for Prefect's own clients: it cannot be rebound.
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


def _token_in(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""
