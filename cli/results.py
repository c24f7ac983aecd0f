"""The database as the read commands see it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from ..core.store.database import publish, reading
from ..schemas.settings import load_settings


@contextmanager
def latest_results() -> Iterator[DuckDBPyConnection]:
    home = load_settings().home
    notice = publish(home)
    with reading(home) as database:
        if notice:
            print(f"Note: {notice}", file=sys.stderr)
        yield database
