"""`siteproof restore`."""

from pathlib import Path

from ..core.store import backup
from ..schemas.settings import load_settings
from .backup import print_contents


def restore(file: Path, /, *, replace: bool = False) -> None:
    """Fill the home folder from a backup. Data sets are not in it: sync them again.

    Args:
        file: A file that `siteproof backup` wrote.
        replace: Delete the runs and results that the home folder already holds. Its opposition list is kept.
    """
    settings = load_settings()
    print_contents(backup.restore(settings, file, replace=replace), f"restored to {settings.home}")
