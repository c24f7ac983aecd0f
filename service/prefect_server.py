"""The Prefect server of `serve`, with its UI and scheduler, behind the same access control as the pages."""

import gc
import os
import socket
import sys
from pathlib import Path

from .child_process import kill_process_group, on_parent_exit


def main() -> None:
    def stop() -> None:
        if server is None:
            kill_process_group()
        server.should_exit = True

    server = None
    on_parent_exit(stop)
    gc.set_threshold(50_000)  # start-up makes millions of objects that all stay alive
    import uvicorn
    from prefect.server.api.server import create_app

    from ..flows.runtime.prefect_database import migrate
    from ..schemas.settings import load_settings
    from .access import AccessControl

    migrate(Path(os.environ["PREFECT_HOME"]))
    # Prefect checks the token itself, since its UI asks for it on a page that has to load without one.
    extra_sources = "'unsafe-inline' 'unsafe-eval' data: blob:"
    app = AccessControl(create_app(final=True), load_settings(), extra_sources=extra_sources)
    gc.freeze()
    # Connections are kept longer than Prefect's clients keep theirs, so that none is closed as it is reused.
    config = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_keep_alive=60, timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    server.run([socket.socket(fileno=int(sys.argv[1]))])
    kill_process_group()


if __name__ == "__main__":
    main()
