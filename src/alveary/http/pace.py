"""The rate limit per credential. Each replica counts for itself, so that a call costs no write."""

import math
from time import monotonic

from alveary.errors import TooManyRequests

CALLS_A_MINUTE = 12_000

_MINUTE = 60


class Pace:
    """Counts start afresh each minute, which also forgets idle credentials. Use it from the event loop only."""

    def __init__(self, calls_a_minute: int) -> None:
        self._most = calls_a_minute
        self._made: dict[str, int] = {}
        self._ends = 0.0

    def count(self, credential_id: str) -> None:
        now = monotonic()
        if now >= self._ends:
            self._made, self._ends = {}, now + _MINUTE
        made = self._made[credential_id] = self._made.get(credential_id, 0) + 1
        if self._most and made > self._most:
            raise TooManyRequests(f"calls: the limit is {self._most:,} a minute", math.ceil(self._ends - now))
