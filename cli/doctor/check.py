"""What a check is."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from ...schemas.errors import ServiceError


class Check(NamedTuple):
    subject: str
    run: Callable[[], Awaitable[str]]  # says what it saw; raises a SiteproofError if that is wrong
    advice: str = ""  # what to do then
    optional: bool = False  # a default run does not need it, so its failure is a warning


class DoubtError(Exception):
    """It answered, but not as expected of one that works."""


def require_path(service: str, reply: object, *path: str | int) -> None:
    """That a JSON reply still holds something at this path."""
    for step in path:
        has_key = isinstance(reply, dict) and step in reply
        has_item = isinstance(reply, list) and isinstance(step, int) and step < len(reply)
        if not (has_key or has_item):
            where = ".".join(map(str, path))
            raise ServiceError(f"{service} sent a reply whose shape has changed (no `{where}`)")
        reply = reply[step]  # type: ignore[index]
