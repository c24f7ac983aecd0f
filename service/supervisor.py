"""Starting the service's processes, and stopping them in order."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

from filelock import lock_descriptor

from ..flows.runtime.server import prefect_environment, prefect_runtime, served_address_file
from ..schemas.errors import InputError
from ..schemas.settings import Settings
from .child_process import ChildProcess
from .sign_in import service_token

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_CHECK_EVERY_S = 0.2


@dataclass(frozen=True)
class Addresses:
    pages: str
    prefect_ui: str
    token: str


def run_service(settings: Settings, on_start: Callable[[], object], on_ready: Callable[[Addresses], object]) -> None:
    """Returns only by an exception: KeyboardInterrupt, or an error if one of the processes dies."""
    with ExitStack() as stack:
        lock = stack.enter_context(_service_lock(settings))
        listener = stack.enter_context(_listen(settings.host, settings.port, "--port"))
        os.environ.update(_environment(settings))
        token = service_token(settings)
        children = _start_prefect(settings, token, lock, stack)
        on_start()
        from ..flows.deployments import timetable  # loaded while the server starts

        timetable()  # refuses a bad schedule here, where the operator sees it
        # The runner holds the server's pipe too: if `serve` is killed, it still has somewhere to report to.
        pipes = [lock.fileno(), *(child.parent_pipe.fileno() for child in children)]
        children.append(stack.enter_context(ChildProcess("runner", settings.home / "logs", inherits=pipes)))
        from .app import prefect_ui_url, serving

        check_pages = stack.enter_context(serving(settings, token, listener))
        checks = [check_pages, *(child.check for child in children)]
        _watch(checks, until=served_address_file(settings.home).exists)
        on_ready(Addresses(_url(listener), prefect_ui_url(), token))
        _watch(checks)


def _watch(checks: list[Callable[[], None]], until: Callable[[], bool] = lambda: False) -> None:
    while not until():
        for check in checks:
            check()
        time.sleep(_CHECK_EVERY_S)


@contextmanager
def _service_lock(settings: Settings) -> Iterator[IO[str]]:
    """The lock yielded is shared with the children, so the next `serve` waits for those of one that was killed."""
    folder = settings.home / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "serve.lock").open("w") as ours, (folder / "serve-children.lock").open("w") as shared:
        if not lock_descriptor(ours.fileno(), blocking=False):
            raise InputError(f"`siteproof serve` is already running on {settings.home}.")
        lock_descriptor(shared.fileno())
        served_address_file(settings.home).unlink(missing_ok=True)
        try:
            yield shared
        finally:
            served_address_file(settings.home).unlink(missing_ok=True)


def _listen(host: str, port: int, option: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port} ({error}). Choose another with {option}.") from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = _ANY_ADDRESS.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _environment(settings: Settings) -> dict[str, str]:
    """For this process and its children."""
    return prefect_environment(settings.home) | {
        "SITEPROOF_HOME": str(settings.home),
        "SITEPROOF_HOST": settings.host,
        "PYTHONSAFEPATH": "1",  # Prefect starts flows with `python -m`, which would put this folder on the import path
        "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    }


def _start_prefect(settings: Settings, token: str, lock: IO[str], stack: ExitStack) -> list[ChildProcess]:
    """Starts a server, unless PREFECT_API_URL names one. Either way, that variable then leads to it."""
    if os.environ.get("PREFECT_API_URL"):
        with prefect_runtime(settings):  # says so if it does not answer
            return []
    with _listen(settings.host, settings.prefect_port, "--prefect-port") as listener:
        no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        values = {
            "PREFECT_API_URL": f"{_url(listener)}/api",
            "PREFECT_API_AUTH_STRING": token,
            "PREFECT_SERVER_API_AUTH_STRING": token,
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": _url(listener),
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(settings.home / "prefect" / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
            "no_proxy": ",".join(filter(None, (no_proxy, _ANY_ADDRESS.get(settings.host, listener.getsockname()[0])))),
        }
        os.environ.update(values)
        inherits = [listener.fileno(), lock.fileno()]
        server = ChildProcess("prefect_server", settings.home / "logs", listener.fileno(), inherits=inherits)
        return [stack.enter_context(server)]
