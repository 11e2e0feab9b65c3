"""An inverted index in a few sorted arrays: five bytes for each term of each passage."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alveary.store.retrieval import Array

_SEGMENT_ROWS = 1 << 14
"""A segment sorts as one array of 64-bit keys: 40 bits of term, 16 of row and 8 of count.

Larger ones would be a little faster to read, but the heap would keep the memory that sorting them takes.
"""
_WAITING_ROWS = 4_096


class _Segment(NamedTuple):
    first: int
    size: int
    terms: Array
    starts: Array
    """Where each term's postings begin, and where the last one's end."""
    rows: Array
    counts: Array

    @classmethod
    def of(cls, first: int, size: int, keys: Array) -> "_Segment":
        keys.sort()
        terms = keys >> 24
        starts = np.flatnonzero(np.append(True, terms[1:] != terms[:-1])[: len(keys)])
        rows = (keys >> 8).astype(np.uint16).astype(np.int32) + first
        bounds = np.append(starts, len(keys)).astype(np.int32)
        return cls(first, size, terms[starts].astype(np.int64), bounds, rows, keys.astype(np.uint8))

    def keys(self) -> Array:
        terms = np.repeat(self.terms.astype(np.uint64), np.diff(self.starts))
        keys: Array = terms << 24 | (self.rows - self.first).astype(np.uint64) << 8 | self.counts
        return keys


class Postings:
    """Rows are only appended. Segments of like size merge, so a write costs little and a read meets few of them."""

    def __init__(self) -> None:
        self._segments: list[_Segment] = []
        self._waiting: list[bytes] = []

    def extend(self, packed: Sequence[bytes]) -> None:
        """Add rows, each as its `Passage.terms`. They are sorted in when a search needs them."""
        self._waiting += packed
        if len(self._waiting) >= _WAITING_ROWS:
            self._sort_in()

    def find(self, terms: Sequence[int]) -> dict[int, tuple[Array, Array]]:
        """For each term that some row holds: the rising rows, and the count in each."""
        if self._waiting:
            self._sort_in()
        wanted = np.array(list(dict.fromkeys(terms)), np.int64)
        pieces: dict[int, list[tuple[Array, Array]]] = {}
        for segment in self._segments:
            if not len(segment.terms):
                continue
            at = segment.terms.searchsorted(wanted)
            held = segment.terms.take(at, mode="clip") == wanted
            at = at[held]
            spans = zip(
                wanted[held].tolist(), segment.starts[at].tolist(), segment.starts[at + 1].tolist(), strict=True
            )
            for term, start, end in spans:
                pieces.setdefault(term, []).append((segment.rows[start:end], segment.counts[start:end]))
        return {term: found[0] if len(found) == 1 else _joined(found) for term, found in pieces.items()}

    def _sort_in(self) -> None:
        packed, self._waiting = self._waiting, []
        entries = np.frombuffer(b"".join(packed), "<u8")
        rows = np.repeat(np.arange(len(packed), dtype=np.uint64), [len(terms) // 8 for terms in packed])
        keys, size = entries >> 8 << 24 | rows << 8 | entries & 255, len(packed)
        while self._segments and self._segments[-1].size <= min(max(size, 32), _SEGMENT_ROWS - size):
            last = self._segments.pop()
            keys, size = np.concatenate([last.keys(), keys + (last.size << 8)]), last.size + size
        first = sum(segment.size for segment in self._segments)
        self._segments.append(_Segment.of(first, size, keys))


def _joined(pieces: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    rows, counts = zip(*pieces, strict=True)
    return np.concatenate(rows), np.concatenate(counts)
