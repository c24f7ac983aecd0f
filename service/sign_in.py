"""The token, and the link that signs a browser in with it."""

import base64
import hmac
import secrets
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..core.disk.files import replacing
from ..schemas.settings import Settings

_COOKIE_LIFE_S = 30 * 86400


def service_token(settings: Settings) -> str:
    """The operator's, or one made at the first start and kept, so that links and programs outlast a restart."""
    if settings.token:
        return settings.token.get_secret_value()
    path = settings.home / "token"
    if not (path.exists() and path.read_text().strip()):
        with replacing(path) as draft:
            draft.chmod(0o600)  # before the token is in it
            draft.write_text(secrets.token_hex(24))
    return path.read_text().strip()


@dataclass
class TokenRequired:
    """On every address but the style sheet and script, which the sign-in page needs."""

    app: ASGIApp
    token: str

    def __post_init__(self) -> None:
        # A browser sends a host's cookies to all its ports. So the cookie is not the token, which also opens Prefect,
        # and its name tells two services apart.
        digest = hmac.new(self.token.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie = f"siteproof-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"].startswith("/static/")
        reply = None if is_open else self._reply_to(Request({**scope, "type": "http"}))
        await (reply or self.app)(scope, receive, send)

    def _reply_to(self, request: Request) -> Response | None:
        is_page = not request.url.path.startswith("/api/")
        typed = request.query_params.get("token") if is_page else None
        if typed and _is_same(typed.strip(), self.token):
            return self._signed_in(request)
        if _is_same(request.cookies.get(self._cookie_name, ""), self._cookie):
            return None
        if _is_same(_token_in(request.headers.get("authorization", "")), self.token):
            return None
        if is_page and "text/html" in request.headers.get("accept", ""):
            from .rendering import render  # not loaded before the Prefect server has been started

            return render(request, "sign_in.html", 401, is_wrong=typed is not None)
        detail = "Give the token as a bearer token, or as the password with any user name."
        # A browser would answer a Basic challenge with a dialog of its own.
        scheme = "Bearer" if "sec-fetch-mode" in request.headers else "Basic"
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": f'{scheme} realm="siteproof"'})

    def _signed_in(self, request: Request) -> Response:
        """Leads to the same page, without the token in its address."""
        url = request.url.remove_query_params("token")
        reply = RedirectResponse("/" + url.path.lstrip("/\\") + (url.query and f"?{url.query}"), 303)
        reply.set_cookie(self._cookie_name, self._cookie, _COOKIE_LIFE_S, secure=url.is_secure, httponly=True)
        return reply


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _token_in(authorization: str) -> str:
    scheme, _, credentials = authorization.partition(" ")
    try:
        if scheme.lower() == "basic":
            return base64.b64decode(credentials).partition(b":")[2].decode()
        return credentials.encode("latin-1").decode() if scheme.lower() == "bearer" else ""
    except ValueError:
        return ""
