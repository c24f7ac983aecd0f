"""Reading a file in a process of its own, with bounded memory and time.

A few kilobytes of XLSX, Parquet or JSON can describe gigabytes of cells, and the libraries that
read them abort the process when memory runs out.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

from ...schemas.errors import InputError, SiteproofError
from .limits import check_cells, reading_budget
from .sheet import Sheet

Reader = Callable[[Path], Sheet]
_TOO_MUCH = "it needs far more memory or time than a list of its size. Copy the list alone into a new file, or use CSV"
# Each thread's stack counts against the limit, whatever the number of cores.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "2", "RUST_BACKTRACE": "0"}


def read_sandboxed(reader: Reader, path: Path) -> Sheet:
    child = subprocess.run(
        [sys.executable, "-P", "-c", f"from {__name__} import _child_main; _child_main()"],
        input=pickle.dumps((reader, path)),
        capture_output=True,
        env=os.environ | _ENVIRONMENT,
        check=False,
    )
    if child.returncode < 0 and child.returncode != -signal.SIGINT:
        raise InputError(f"Cannot read {path}: {_TOO_MUCH}.")
    if child.returncode:
        raise SiteproofError(f"Cannot read {path}: the process that reads it stopped with status {child.returncode}.")
    outcome: Sheet | InputError = pickle.loads(child.stdout)
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _child_main() -> None:
    reader, path = pickle.load(sys.stdin.buffer)
    memory_bytes, cpu_s = reading_budget(path.stat().st_size)
    for kind, limit in ((resource.RLIMIT_DATA, memory_bytes), (resource.RLIMIT_CPU, cpu_s), (resource.RLIMIT_CORE, 0)):
        current, ceiling = resource.getrlimit(kind)
        resource.setrlimit(kind, (limit if current == resource.RLIM_INFINITY else min(limit, current), ceiling))
    pickle.dump(_sheet_or_error(reader, path), sys.stdout.buffer)


def _sheet_or_error(reader: Reader, path: Path) -> Sheet | InputError:
    try:
        sheet = reader(path)
        check_cells(sheet.table, sheet.lines)
    except InputError as error:
        return error
    except MemoryError:
        return InputError(f"Cannot read {path}: {_TOO_MUCH}.")
    except (Exception, pl.exceptions.PanicException):  # each library has its own errors, which mean nothing to users
        return InputError(
            f"Cannot read {path}: it is damaged, has a password, or is not {path.suffix}. "
            "Open it in a spreadsheet, and save it as XLSX or CSV."
        )
    return sheet
