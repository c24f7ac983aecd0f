"""Reading a reply that libcurl refuses and browsers accept: a header with no colon, an encoding that is none."""

import re
import select
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TypeVar

import pycurl

from ..values.urls import path_of
from .transfer import Options, Transfer

T = TypeVar("T")

MALFORMED = (pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING)  # the first is no longer FTP's alone
_MOST_HEAD_BYTES = 256_000
_REPLY = re.compile(rb"\s*HTTP/\d\.\d +(\d{3}).*?\r?\n\r?\n", re.DOTALL)


def ask_leniently(refused: Transfer, max_bytes: int) -> Transfer:
    """Blocks. Asks again in HTTP/1.0, whose reply has no framing to get wrong. Gives `refused` back if that fails."""
    options: Options = refused.options | {pycurl.CONNECT_ONLY: True, pycurl.HTTPPROXYTUNNEL: True}
    again = Transfer(refused.url, options, max_bytes)
    lines = [f"GET {path_of(again.url)} HTTP/1.0", f"Host: {again.url.split('/')[2]}", *options[pycurl.HTTPHEADER]]
    request = "\r\n".join([*lines, f"User-Agent: {options[pycurl.USERAGENT].decode()}", "", ""]).encode()
    deadline, received = time.monotonic() + options[pycurl.TIMEOUT_MS] / 1000, bytearray()
    try:
        with closing(again.handle()) as curl:
            curl.perform()
            _when_ready(curl, partial(curl.send, request), select.POLLOUT, deadline)
            while len(received) <= max_bytes + _MOST_HEAD_BYTES:
                if not (chunk := _when_ready(curl, partial(curl.recv, 65536), select.POLLIN, deadline)):
                    break
                received += chunk
    except (pycurl.error, TimeoutError):
        again.error = pycurl.E_PARTIAL_FILE
    reply = _REPLY.match(received, endpos=_MOST_HEAD_BYTES)
    if not reply:
        return refused
    again.read_head([bytes(reply[0])])
    again.status, again.certificate = int(reply[1]), refused.certificate
    body, declared = bytes(received[reply.end() :]), again.headers.get("content-length", "")
    if declared.isdecimal() and len(declared) < 16 and len(body) < min(int(declared), max_bytes):
        again.error = pycurl.E_PARTIAL_FILE
    again.keep(body)
    is_encoded = again.headers.get("content-encoding") in ("gzip", "br", "deflate", "zstd")
    return refused if is_encoded or "transfer-encoding" in again.headers else again


def _when_ready(curl: pycurl.Curl, act: Callable[[], T], event: int, deadline: float) -> T:
    socket = select.poll()
    socket.register(curl.getinfo(pycurl.ACTIVESOCKET), event)
    while (left_s := deadline - time.monotonic()) > 0:
        try:
            return act()
        except BlockingIOError:
            socket.poll(left_s * 1000)
    raise TimeoutError
