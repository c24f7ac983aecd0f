"""Telling a full line from slow hosts: a few hosts slow a few answers, and a full line slows them all."""

from collections import deque
from math import inf

_ANSWERS = 48
_ALWAYS_FINE_S = 0.5
_TOLERATED_SLOWDOWN = 2


class Congestion:
    def __init__(self) -> None:
        self._latest_s: deque[float] = deque(maxlen=_ANSWERS)
        self._best_s = inf

    def answered_in(self, seconds: float) -> None:
        self._latest_s.append(seconds)

    def is_felt(self) -> bool:
        """Whether the usual answer now takes much longer than it has at best."""
        if len(self._latest_s) < _ANSWERS:
            return False
        # Above the median, which answers on connections already open would hold down.
        usual_s = sorted(self._latest_s)[_ANSWERS * 3 // 4]
        self._best_s = min(self._best_s, usual_s)
        return usual_s > max(_ALWAYS_FINE_S, _TOLERATED_SLOWDOWN * self._best_s)
