"""`siteproof doctor`."""

import asyncio

from ...schemas.settings import load_settings
from ..terminal import print_lines


def doctor(*, accuracy: bool = False, sample: int = 200, seed: int = 0) -> int:
    """Make one small call to each configured service and exit, and say what to fix. Exits with 1 if anything failed.

    Args:
        accuracy: Instead, measure the site finder live, on companies whose site open data gives. Nothing is kept.
        sample: How many companies --accuracy looks up.
        seed: Another number draws another sample.
    """
    if accuracy:
        from .accuracy import print_accuracy

        return print_accuracy(load_settings(), sample, seed)
    from .running import Health, check_everything

    results = asyncio.run(check_everything(load_settings()))
    width = max(len(result.subject) for result in results)
    print_lines(f"{health:<4}  {subject:<{width}}  {detail}" for subject, health, detail in results)
    return int(any(result.health is Health.FAILED for result in results))
