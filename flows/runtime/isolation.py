"""Running a flow for the Python API without touching the caller's process.

Importing Prefect fixes its settings, replaces the logging configuration and closes open log files, and a flow takes
over signals. So the flow runs in a child process, unless the caller is itself a flow, which then gets a subflow.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from typing import TypeVar

from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from .server import start_prefect, use_server
from .startup import is_inside_flow

T = TypeVar("T")


def run_isolated(settings: Settings, work: Callable[[], T]) -> T:
    """`work` and its result are pickled."""
    if is_inside_flow():
        return outside_event_loop(work)
    server = start_prefect(settings)  # ours, so that it serves the next call too
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        child = subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, start_new_session=True)
    with child, ours:  # closing the pipe cancels the work, and the child is then waited for
        try:
            ours.send((settings.home, replace(server, process=None), work))
            ours.poll(None)  # unlike a read, this wait ends on Ctrl-C even once Polars has been imported
            outcome: T | BaseException = ours.recv()
        except (EOFError, ConnectionError):
            raise SiteproofError(f"The run's process ended with {child.wait()}. The same call carries on.") from None
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def outside_event_loop(work: Callable[[], T]) -> T:
    """`work` starts event loops, which a thread that already runs one, as in a notebook, cannot do."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        outcome: Future[T] = Future()
        threading.Thread(target=copy_context().run, args=(_settle, outcome, work), daemon=True).start()
        return outcome.result()
    return work()


def _settle(outcome: Future[T], work: Callable[[], T]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)


def _serve(parent: Connection) -> None:
    def cancel_when_parent_leaves() -> None:
        parent.poll(None)
        if not is_over.is_set():
            os.kill(os.getpid(), signal.SIGINT)

    is_over = threading.Event()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a caller in the background ignores it
    home, server, work = parent.recv()
    use_server(home, server)
    threading.Thread(target=cancel_when_parent_leaves, daemon=True).start()
    try:
        outcome = work()
    except (SiteproofError, OSError) as error:
        outcome = error
    except Exception:  # a bug, whose traceback would not cross the pipe, nor perhaps the error itself
        outcome = RuntimeError(traceback.format_exc())
    is_over.set()
    parent.send(outcome)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
