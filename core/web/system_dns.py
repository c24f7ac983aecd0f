"""c-ares, driven by the event loop.

aiodns runs it on a thread, where each answer has to win the interpreter lock: that costs 1.7 times the processor
time, and halves the rate beside a busy loop.
"""

import asyncio
from collections.abc import Sequence

import pycares

_TICK_S = 0.1

Reply = tuple[pycares.DNSResult | None, int | None]  # the answer, or c-ares's error number


class SystemDns:
    def __init__(self, servers: Sequence[str]) -> None:
        self._loop = asyncio.get_running_loop()
        self._sockets: set[int] = set()
        self._closed = False
        self.asked = self.pending = 0
        # c-ares cuts its first wait to as little as 250 ms once a resolver has been quick, and doubles it each try.
        self._channel = pycares.Channel(servers=servers, timeout=2, tries=6, sock_state_cb=self._watch)
        self._tick()

    async def ask(self, name: str, kind: str, timeout_s: float) -> Reply:
        reply: asyncio.Future[Reply] = self._loop.create_future()

        def settle(result: pycares.DNSResult | None, error: int | None) -> None:
            if not (reply.done() or self._closed):
                reply.set_result((result, error))

        deadline = self._loop.call_later(timeout_s, settle, None, pycares.errno.ARES_ETIMEOUT)
        self.asked += 1
        self.pending += 1
        try:
            self._channel.query(name, getattr(pycares, f"QUERY_TYPE_{kind}"), callback=settle)
            return await reply
        except pycares.AresError as error:
            return None, error.args[0]
        finally:
            self.pending -= 1
            deadline.cancel()

    def _watch(self, socket: int, readable: bool, writable: bool) -> None:
        if self._closed:  # pycares closes its last sockets later, from another thread
            return
        self._forget(socket)
        if readable:
            self._loop.add_reader(socket, self._channel.process_read_fd, socket)
        if writable:
            self._loop.add_writer(socket, self._channel.process_write_fd, socket)
        if readable or writable:
            self._sockets.add(socket)

    def _forget(self, socket: int) -> None:
        self._loop.remove_reader(socket)
        self._loop.remove_writer(socket)
        self._sockets.discard(socket)

    def _tick(self) -> None:
        """Lets c-ares ask again where no answer came."""
        self._channel.process_fd(pycares.ARES_SOCKET_BAD, pycares.ARES_SOCKET_BAD)
        self._next_tick = self._loop.call_later(_TICK_S, self._tick)

    def close(self) -> None:
        self._next_tick.cancel()
        self._channel.cancel()
        self._closed = True
        for socket in list(self._sockets):
            self._forget(socket)
        self._channel.close()
