"""The one retry policy, for sites, proxies, services and downloads."""

import asyncio
import time
from email.utils import mktime_tz, parsedate_tz
from math import inf

LONGEST_DELAY_S = 5
_DELAYS_S = (0.1, 0.4, 1.5, 3, LONGEST_DELAY_S)  # the last one repeats


def retry_after_s(header: str | None) -> float | None:
    """Retry-After holds seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(header or "")) else None
    except (ValueError, OverflowError):
        return None


class Retry:
    """Growing waits, for at most `tries` tries, none of which starts more than `patience_s` after the first."""

    def __init__(self, patience_s: float, tries: float = inf) -> None:
        self._patience_s, self._tries = patience_s, tries
        self.reset()

    def reset(self) -> None:
        """Call after progress."""
        self.failures, self._deadline = 0, time.monotonic() + self._patience_s

    def delay_s(self, asked_s: float | None = None) -> float | None:
        """Counts a failure. None means give up. `asked_s` is the other side's Retry-After."""
        delay_s = max(asked_s or 0, _DELAYS_S[min(self.failures, len(_DELAYS_S) - 1)])
        self.failures += 1
        return delay_s if self.failures < self._tries and time.monotonic() + delay_s <= self._deadline else None

    async def wait(self, asked_s: float | None = None) -> bool:
        """Call after a failure that may pass. False, at once, means give up."""
        if (delay_s := self.delay_s(asked_s)) is not None:
            await asyncio.sleep(delay_s)
        return delay_s is not None
