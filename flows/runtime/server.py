"""Giving flows a Prefect server to report to. Importing this module does not import Prefect."""

import atexit
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from .startup import is_inside_flow, quick_imports

_START_TIMEOUT_S = 300  # the first start builds Prefect's database, which is slow on a small machine
# With Prefect's five, each call to a server that has gone takes a minute.
_FEW_RETRIES = {"PREFECT_CLIENT_MAX_RETRIES": "1"}


def prefect_environment(home: Path) -> dict[str, str]:
    """For every process that loads Prefect: its state under our home, no usage data, no log noise."""
    return {
        "PREFECT_HOME": str(home / "prefect"),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "DO_NOT_TRACK": "1",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    }


def served_address_file(home: Path) -> Path:
    """`siteproof serve` writes {"api_url": ..., "auth": ...} here, readable by its owner only."""
    return home / "prefect" / "server.json"


@dataclass(frozen=True)
class Server:
    api_url: str
    auth: str | None = None
    process: subprocess.Popen[bytes] | None = None
    is_temporary: bool = False


_servers: dict[Path, Server] = {}  # for each home: the one that this process started, or was handed


def use_server(home: Path, server: Server) -> None:
    if server.is_temporary:
        _servers[home] = server


def start_prefect(settings: Settings) -> Server:
    """Returns at once, so that a temporary server starts while the caller does other things."""
    if is_inside_flow():
        return Server("")  # a subflow reports wherever its parent does
    if api_url := os.environ.get("PREFECT_API_URL"):
        return Server(api_url)
    if served := _served(settings.home):
        return served
    known = _servers.get(settings.home)
    if known is None or (known.process and known.process.poll() is not None):
        known = _servers[settings.home] = _temporary(settings.home)
    return known


def _served(home: Path) -> Server | None:
    try:
        server = Server(**json.loads(served_address_file(home).read_text()))
        url = urlsplit(server.api_url)
        socket.create_connection((url.hostname, url.port or (443 if url.scheme == "https" else 80)), 1).close()
    except (OSError, ValueError):
        return None
    return server


def _temporary(home: Path) -> Server:
    """It watches its standard input, so it also ends if we are killed."""
    (home / "prefect").mkdir(parents=True, exist_ok=True)
    auth = f"siteproof:{secrets.token_urlsafe()}"
    environment = os.environ | prefect_environment(home) | {"PREFECT_SERVER_API_AUTH_STRING": auth}
    with socket.create_server(("127.0.0.1", 0)) as listener, _temporary_log(home).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "siteproof.flows.runtime.temporary_server", str(listener.fileno())],
            pass_fds=[listener.fileno()], env=environment, cwd=home, stdin=subprocess.PIPE, stdout=log, stderr=log,
        )  # fmt: skip
        server = Server(f"http://127.0.0.1:{listener.getsockname()[1]}/api", auth, process, is_temporary=True)
    atexit.register(_stop, process)
    return server


def _temporary_log(home: Path) -> Path:
    return home / "prefect" / "temporary-server.log"


def _stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    process.stdin.close()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def prefect_runtime(settings: Settings, while_starting: Callable[[], object] = bool) -> Iterator[None]:
    """Import and call flows inside this block. They report to PREFECT_API_URL, `serve`, or a temporary server.

    `while_starting` is called only if there is a server to wait for.
    """
    if is_inside_flow():
        yield
        return
    server = start_prefect(settings)
    no_proxy = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    with _environment(prefect_environment(settings.home) | {"no_proxy": no_proxy} | _FEW_RETRIES):
        with quick_imports():  # while the server starts
            import_module("fastapi.encoders")  # Prefect loads it for a flow's parameters
            import_module("prefect.flow_engine")
            from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        # Importing Polars makes the system resume a wait after Ctrl-C, so a flow waiting on a task would not see it.
        signal.siginterrupt(signal.SIGINT, True)
        auth = server.auth or PREFECT_API_AUTH_STRING.value()
        with temporary_settings({PREFECT_API_URL: server.api_url, PREFECT_API_AUTH_STRING: auth}):
            if server.process:
                while_starting()
            _wait_until_healthy(server, settings.home)
            try:
                yield
            finally:
                _flush()
                if server.process and server.process.stdin:  # it stops while the command loads its results
                    _servers.pop(settings.home, None)
                    server.process.stdin.close()


def _wait_until_healthy(server: Server, home: Path) -> None:
    import httpx
    from prefect import get_client

    timeout_s = _START_TIMEOUT_S if server.is_temporary else 10
    with get_client(sync_client=True, httpx_settings={"timeout": timeout_s}) as client:
        error = client.api_healthcheck()
    if error:
        advice = f"See {_temporary_log(home)}." if server.is_temporary else "Start it, or unset PREFECT_API_URL."
        where = httpx.URL(server.api_url).copy_with(userinfo=b"")
        raise SiteproofError(f"The Prefect server at {where} does not answer ({type(error).__name__}). {advice}")


def _flush() -> None:
    """Task states and logs are sent in the background. A server that has gone is not waited for."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=10)
    APILogWorker.drain_all(timeout=10)
