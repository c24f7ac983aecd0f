"""Reading a service's JSON reply, and noticing when its shape has changed."""

from typing import TYPE_CHECKING, TypeVar

import msgspec

from ...schemas.errors import ServiceError
from ..web.outcomes import is_passing_status
from .provider import BusyError

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")


def decoded(service: str, reply: "httpx.Response", shape: type[T]) -> T:
    """Unknown keys are ignored."""
    if reply.status_code != 200:
        kind = BusyError if is_passing_status(reply.status_code) else ServiceError
        raise kind(f"{service} answered HTTP {reply.status_code}")
    try:
        return msgspec.json.decode(reply.content, type=shape)
    except msgspec.DecodeError as error:
        raise ServiceError(f"{service} sent a reply whose shape has changed ({error})") from None
