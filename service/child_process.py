"""Processes that cannot outlive `serve`: each reads a pipe that closes when its holders are gone, however they died."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Self

from ..schemas.errors import SiteproofError

STOP_TIMEOUT_S = 40
_MAX_LOG_BYTES = 10_000_000


class ChildProcess:
    """Runs a module of this package, in a process group of its own: Ctrl-C is for `serve`, which stops it in order."""

    def __init__(self, module: str, logs: Path, *arguments: object, inherits: Sequence[int]) -> None:
        self.name, self._log = module.replace("_", " "), logs / f"{module}.log"
        logs.mkdir(exist_ok=True)
        if self._log.exists() and self._log.stat().st_size > _MAX_LOG_BYTES:
            self._log.replace(self._log.with_suffix(".old.log"))
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *map(str, arguments)]
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=inherits, process_group=0
            )
        assert self._process.stdin
        self.parent_pipe = self._process.stdin

    def check(self) -> None:
        if self._process.poll() is not None:
            raise SiteproofError(f"The {self.name} stopped. See {self._log}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.parent_pipe.close()
        try:
            self._process.wait()
        finally:
            with suppress(ProcessLookupError, PermissionError):  # what it left, if it was killed
                os.killpg(self._process.pid, signal.SIGKILL)


def on_parent_exit(stop: Callable[[], object]) -> None:
    """In a child: call `stop`, from another thread, when the pipe closes. A child that lingers is then killed."""
    parent_pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(parent_pipe, 1)
        threading.Timer(STOP_TIMEOUT_S, kill_process_group).start()
        stop()

    threading.Thread(target=watch, daemon=True).start()


def kill_process_group() -> NoReturn:
    """In a child: end it, and everything that it started."""
    sys.stderr.flush()
    os.killpg(os.getpid(), signal.SIGKILL)
    raise AssertionError
