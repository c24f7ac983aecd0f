"""`siteproof purge`."""

from ..core.store import erasure
from ..schemas.settings import load_settings
from .forget import print_erased


def purge(*, dry_run: bool = False) -> None:
    """Erase every company first collected more than SITEPROOF_RETENTION_DAYS ago. There is no undoing.

    Args:
        dry_run: Only count them.
    """
    settings = load_settings()
    erased = erasure.purge(settings, dry_run=dry_run)
    print(f"Companies first collected more than {settings.retention_days:g} days ago: {erased.companies:,}")
    if not dry_run:
        print_erased(erased)
