"""A Prefect server for one command, on a socket that its parent opened. It ends when its standard input closes.

Prefect's own temporary server starts only once the first flow is called, outlives a parent that is killed, and checks
its migrations at every start.
"""

import gc
import os
import signal
import socket
import sys
import threading
from pathlib import Path

from .prefect_database import migrate

_SETTINGS = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",  # it imports every integration
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",  # automations, whose service builds a second copy of the API
}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which still has states to report
    os.environ.update(_SETTINGS)
    gc.disable()  # start-up makes millions of objects that all stay alive
    import uvicorn

    started = threading.Event()

    def stop_with_parent() -> None:
        sys.stdin.buffer.read()
        if not started.is_set():
            os._exit(0)
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    from prefect.server.api.server import create_app

    migrate(Path(os.environ["PREFECT_HOME"]))
    app = create_app(ephemeral=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2))
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    started.set()
    # Off the main thread, uvicorn leaves signals alone.
    serving = threading.Thread(target=server.run, args=([socket.socket(fileno=int(sys.argv[1]))],))
    serving.start()
    serving.join()
    os._exit(0)


if __name__ == "__main__":
    main()
