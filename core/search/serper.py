"""Serper, which resells Google's results."""

from msgspec import Struct

from ..web.exits import Exit
from ..web.gateway import Web
from .provider import Provider, Query, RefusedError
from .replies import decoded


class _Result(Struct):
    link: str


class _Panel(Struct):
    website: str | None = None


class _Reply(Struct, rename="camel"):
    search_parameters: dict[str, object] | None = None
    organic: list[_Result] | None = None
    knowledge_graph: _Panel | None = None

    def __post_init__(self) -> None:
        if self.organic is None and self.search_parameters is None:
            raise ValueError("neither `organic` nor `searchParameters`")


async def _ask(query: Query, web: Web, _: Exit | None) -> list[str]:
    key = web.settings.serper_key
    reply = await web.services.request(
        "Serper",
        "POST",
        web.settings.serper_url,
        headers={"X-API-KEY": key.get_secret_value() if key else ""},
        json={"q": query.text, "gl": query.country.lower(), "hl": query.language, "num": 10},
    )
    if reply.status_code in (401, 403):
        raise RefusedError("Serper refused the key: check SITEPROOF_SERPER_KEY")
    if reply.status_code == 400 and "credits" in reply.text:
        raise RefusedError("Serper's credits are spent: buy more")
    found = decoded("Serper", reply, _Reply)
    panel = [found.knowledge_graph.website] if found.knowledge_graph and found.knowledge_graph.website else []
    return panel + [result.link for result in found.organic or ()]


PROVIDER = Provider(ask=_ask, per_second=5, needs="serper_key", keyed=True)
