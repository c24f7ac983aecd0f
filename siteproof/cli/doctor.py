"""`siteproof doctor`."""

import asyncio

from siteproof.schemas.settings import load_settings, without_credentials


def doctor() -> int:
    """Make one small call to each configured service and exit, and say what to fix. Exits with 1 if anything failed."""
    from siteproof.checkup import Health, check_everything

    findings = asyncio.run(check_everything(load_settings()))
    width = max(len(finding.subject) for finding in findings)
    for subject, health, detail in findings:
        shown = " ".join(map(without_credentials, "".join(filter(str.isprintable, detail)).split()))
        print(f"{health:<4}  {subject:<{width}}  {shown}")
    return int(any(finding.health is Health.FAILED for finding in findings))
