"""Candidate retrieval on SQLite: each process mirrors the passages in memory, and follows a log of changes."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.retrieval import View
from alveary.store.sqlite.dialect import driver

if TYPE_CHECKING:
    from alveary.store.sqlite.mirror import Mirror

LOG_LENGTH = 20_000
"""A process that falls further behind than this loads everything again."""

_CHUNK = 1_024
_HEADS = """SELECT (SELECT coalesce(max(id), 0) FROM passages WHERE account_id = ?),
    (SELECT coalesce(max(seq), 0) FROM passage_changes)"""
_CHANGES = "SELECT first_id, last_id FROM passage_changes WHERE seq > ? AND account_id = ?"
_ROWS = """SELECT p.id, p.memory_pk, p.number, p.size, p.traits, m.updated_at, coalesce(m.expires_at, 0),
    m.space, m.vault, m.state, m.author, m.project, CASE p.model WHEN ? THEN p.vector END, p.terms
    FROM passages p CROSS JOIN memories m ON m.pk = p.memory_pk
    WHERE p.id BETWEEN ? AND ? AND p.account_id = ? ORDER BY p.id"""


class MirroredRetrieval:
    def __init__(self) -> None:
        self._mirrors: dict[int, Mirror] = {}
        self._locks: dict[int, threading.Lock] = {}

    @contextmanager
    def view(self, tx: Tx, caller: Caller, model: int) -> Iterator[View]:
        from alveary.store.sqlite.mirror_view import MirrorView

        with self._locks.setdefault(caller.account_id, threading.Lock()):
            yield MirrorView(self._current(tx, caller.account_id, model), caller)

    def added(self, tx: Tx, account_id: int, ids: Sequence[int]) -> None:
        """A mirror knows new passages by their ids."""

    def changed(self, tx: Tx, account_id: int, ids: Sequence[int]) -> None:
        for first, last in _runs(ids):
            entry = "INSERT INTO passage_changes (account_id, first_id, last_id) VALUES (?, ?, ?)"
            seq = driver(tx).execute(entry, (account_id, first, last)).lastrowid or 0
            driver(tx).execute("DELETE FROM passage_changes WHERE seq <= ?", (seq - LOG_LENGTH,))

    def _current(self, tx: Tx, account_id: int, model: int) -> "Mirror":
        from alveary.store.sqlite.mirror import Mirror

        connection = driver(tx)
        last_id, seq = connection.execute(_HEADS, (account_id,)).fetchone()
        # Out of the table while it changes, so that a failure halfway leaves no half-updated mirror.
        mirror = self._mirrors.pop(account_id, None)
        if mirror is None or mirror.model != model or mirror.is_wasteful or seq - mirror.seq >= LOG_LENGTH:
            mirror = Mirror(model, seq)
        if seq > mirror.seq:
            for first, last in connection.execute(_CHANGES, (mirror.seq, account_id)).fetchall():
                last = min(last, mirror.last_id)
                mirror.refresh(first, last, connection.execute(_ROWS, (model, first, last, account_id)).fetchall())
            mirror.seq = seq
        # Another thread may have moved the mirror past this snapshot, whose last passages may be gone by now.
        if last_id > mirror.last_id and seq == mirror.seq:
            cursor = connection.execute(_ROWS, (model, mirror.last_id + 1, last_id, account_id))
            while rows := cursor.fetchmany(_CHUNK):
                mirror.extend(rows)
        self._mirrors[account_id] = mirror
        return mirror


def _runs(ids: Sequence[int]) -> list[tuple[int, int]]:
    """Sorted ids as ranges without gaps."""
    members = set(ids)
    firsts = [id_ for id_ in ids if id_ - 1 not in members]
    return list(zip(firsts, (id_ for id_ in ids if id_ + 1 not in members), strict=True))
