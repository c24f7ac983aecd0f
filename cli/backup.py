"""`siteproof backup`."""

import sys
from pathlib import Path

from ..core.store.backup import Contents, back_up
from ..schemas.settings import load_settings


def backup(file: Path, /) -> None:
    """Write the runs, results, corrections and opposition list to one file. Runs may be going meanwhile.

    Args:
        file: The .tar.gz to write. It replaces an earlier backup of that name, and nothing else.
    """
    print_contents(back_up(load_settings(), file), f"backed up to {file}")


def print_contents(contents: Contents, outcome: str) -> None:
    print(f"{contents.runs:,} run{'s' * (contents.runs != 1)} {outcome}")
    if contents.notice:
        print(f"Note: {contents.notice}", file=sys.stderr)
