"""Checks of search, the register's API, the sources that attest "no website" and the model endpoint."""

from functools import partial

from ...core.register.api import Api
from ...core.search import provider_names, routes_of
from ...core.search.provider import ALWAYS_FOUND
from ...core.search.replies import decoded
from ...core.search.routes import Route
from ...core.sources import current_copy
from ...core.web.gateway import Web
from ...schemas.errors import InputError, ServiceError
from ...schemas.settings import Settings
from ...tasks.presence import attestations, google_places
from .check import Check, DoubtError, require_path

_LA_POSTE = "356000000"
_MODEL = "the model endpoint"


def service_checks(web: Web) -> list[Check]:
    settings = web.settings
    register = "Check SITEPROOF_SIRENE_API_URL, or do without it: siteproof sources sync sirene."
    checks = [Check("register API", partial(_register, web), register, bool(current_copy(settings, "sirene")))]
    checks += _search_checks(web)
    if settings.attestations:
        checks.append(Check("attestations", partial(_attestations, settings)))
    if settings.places_key:
        checks.append(Check(google_places.SERVICE, partial(_places, web)))
    if settings.model_url:
        advice = "Check SITEPROOF_MODEL_URL (it usually ends in /v1), SITEPROOF_MODEL_NAME and SITEPROOF_MODEL_KEY."
        checks.append(Check("model", partial(_model, web), advice))
    return checks


def _search_checks(web: Web) -> list[Check]:
    try:
        routes = [route for name in provider_names(web.settings) for route in routes_of(name, web)]
    except InputError:
        routes = []
    advice = "Rows fall through to the next provider in SITEPROOF_SEARCH, if there is one."
    checks = [Check(f"search {route.label}", partial(_search, route), advice) for route in routes]
    return checks or [Check("search", partial(_no_search, web.settings))]


async def _no_search(settings: Settings) -> str:
    if provider_names(settings):
        raise ServiceError("not tried, because no exit works")
    return "turned off: sites are found from e-mails, open data and guessed domains"


async def _search(route: Route) -> str:
    if not (urls := await route.ask(ALWAYS_FOUND)):
        raise DoubtError(f"it answers, but finds nothing for “{ALWAYS_FOUND.text}”: check its engines")
    return f"{len(urls)} results"


async def _register(web: Web) -> str:
    reply = await Api(web).ask({"q": _LA_POSTE})
    if not reply.results:
        raise DoubtError("it answers, but does not find La Poste by its SIREN")
    return "answers"


async def _attestations(settings: Settings) -> str:
    attestations.fingerprint(settings)
    return f"{settings.attestations} can be read"


async def _places(web: Web) -> str:
    listings = await google_places.listings(ALWAYS_FOUND, web)
    if not listings:
        raise DoubtError(f"it answers, but finds nothing for “{ALWAYS_FOUND.text}”: its replies may have changed shape")
    # Were this field renamed, every company would seem to have no website.
    if not any(listing.website_uri for listing in listings):
        raise ServiceError("its reply's shape has changed (no `websiteUri`): unset SITEPROOF_PLACES_KEY")
    return "answers"


async def _model(web: Web) -> str:
    settings = web.settings
    reply = await web.services.request(
        _MODEL,
        "POST",
        f"{str(settings.model_url).rstrip('/')}/chat/completions",
        tries=1,
        timeout_s=settings.model_timeout_s,
        headers={"Authorization": f"Bearer {settings.model_key.get_secret_value()}"} if settings.model_key else {},
        json={"messages": [{"role": "user", "content": "Reply with the word OK."}]}
        | ({"model": settings.model_name} if settings.model_name else {}),
    )
    require_path(_MODEL, decoded(_MODEL, reply, object), "choices", 0, "message", "content")
    return "answers"
