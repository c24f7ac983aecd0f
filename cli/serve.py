"""`siteproof serve`."""

import os
import signal
import sys

from ..schemas.settings import Settings, load_settings
from ..service.supervisor import Addresses, run_service


def serve(*, host: str | None = None, port: int | None = None, prefect_port: int | None = None) -> None:
    """Start the Prefect UI, the schedules, the jobs API and the evidence pages.

    Args:
        host: The address to listen on; 127.0.0.1 by default.
        port: For the pages and the jobs API; 8420 by default. 0 takes any free port.
        prefect_port: For the Prefect server and its UI; 4200 by default. Unused if PREFECT_API_URL is set.
    """
    options = {"host": host, "port": port, "prefect_port": prefect_port}
    settings = load_settings(**{name: value for name, value in options.items() if value is not None})
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop)
    try:
        run_service(settings, lambda: _say("Starting..."), lambda addresses: _show(addresses, settings))
    except KeyboardInterrupt:
        _say("Stopped. Jobs that were running carry on at the next start.")


def _stop(*_: object) -> None:
    raise KeyboardInterrupt


def _show(addresses: Addresses, settings: Settings) -> None:
    from ..core.engine.inbox import inbox_folder

    # A token that the operator chose is known to them. Other accounts read the journal, and it is kept.
    if settings.token:
        sign_in, token = "", "SITEPROOF_TOKEN"
    elif _prints_to_journal():
        sign_in, token = "", f"in the file {settings.home / 'token'}"
    else:
        sign_in, token = f"/?token={addresses.token}", addresses.token
    _say(
        f"Pages       {addresses.pages}{sign_in}\n"
        f"Jobs API    {addresses.pages}/docs\n"
        f"Prefect UI  {addresses.prefect_ui}\n"
        f"Token       {token}\n"
        f"Inbox       {inbox_folder(settings)}\n"
        "Ready. Open the first link. Ctrl-C stops everything."
    )


def _prints_to_journal() -> bool:
    """A child whose output was redirected still inherits systemd's variable, so the stream itself is compared."""
    try:
        output = os.fstat(sys.stdout.fileno())
    except (AttributeError, OSError):  # closed, or not a file
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}"


def _say(text: str) -> None:
    print(text, flush=True)
