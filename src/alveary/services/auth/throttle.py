"""Limits on what anyone may try without a credential. They are counted in the store, so replicas share them."""

import math
from typing import NamedTuple

from alveary import clock
from alveary.errors import TooManyRequests
from alveary.services.app import App
from alveary.store.auth import sign_ins
from alveary.store.database import Tx
from alveary.tokens import fingerprint


class Limit(NamedTuple):
    what: str
    most: int
    period: int
    whose: str

    @property
    def bucket(self) -> str:
        """Hashed, since people type their password into the field for the name."""
        return fingerprint(repr(self))


def count(app: App, *limits: Limit) -> None:
    """Count one attempt against each limit, or refuse it."""
    # A flood that is already past its limit must not queue for the write lock.
    with app.store.read() as tx:
        _require_room(tx, limits)
    with app.store.write(None) as tx:
        _require_room(tx, limits)
        for limit in limits:
            sign_ins.count_attempt(tx, limit.bucket, limit.period)


def forgive(app: App, *limits: Limit) -> None:
    with app.store.write(None) as tx:
        for limit in limits:
            sign_ins.uncount_attempt(tx, limit.bucket)


def _require_room(tx: Tx, limits: tuple[Limit, ...]) -> None:
    for limit in limits:
        made, ends = sign_ins.attempts_made(tx, limit.bucket)
        if made >= limit.most:
            raise TooManyRequests(limit.what, math.ceil((ends - clock.now()) / clock.SECOND))
