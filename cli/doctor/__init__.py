"""`siteproof doctor`."""

import asyncio

from ...schemas.settings import load_settings
from ..terminal import print_lines


def doctor() -> int:
    """Make one small call to each configured service and exit, and say what to fix. Exits with 1 if anything failed."""
    from .checkup import Health, check_everything

    findings = asyncio.run(check_everything(load_settings()))
    width = max(len(finding.subject) for finding in findings)
    print_lines(f"{health:<4}  {subject:<{width}}  {detail}" for subject, health, detail in findings)
    return int(any(finding.health is Health.FAILED for finding in findings))
