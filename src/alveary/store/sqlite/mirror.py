"""One account's passages in memory, as columns in the order of their ids. The database stays the only truth."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from alveary.store.retrieval import Array
from alveary.store.sqlite.postings import Postings

_NUMBERS = {"id": "i8", "memory_pk": "i8", "number": "i4", "size": "i2", "traits": "i2", "time": "i8", "expiry": "i8"}
"""The first values of a row. After them come its `Facet`, its vector and its terms."""
_FLAGS = {"facet": "i4", "alive": "?", "embedded": "?"}
_BLOCK_ROWS = 1 << 15


class Facet(NamedTuple):
    """What filters ask about. Few combinations occur, so a row holds only the number of its own."""

    space: str
    vault: str
    state: str
    author: str
    project: str | None


class Mirror:
    def __init__(self, model: int, seq: int) -> None:
        self.model = model
        self.seq = seq
        self.last_id = 0
        self.length = 0
        self.can_expire = False
        self.facets: dict[Facet, int] = {}
        self.postings = Postings()
        self.blocks: list[Array] = []
        """The vectors, in blocks that never move: one growing matrix would need twice its memory to grow."""
        self._columns = {name: np.zeros(0, kind) for name, kind in (_NUMBERS | _FLAGS).items()}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.length]

    @property
    def is_wasteful(self) -> bool:
        """Whether most rows are of passages that have gone."""
        return self.length > 2 * int(np.count_nonzero(self["alive"])) + 2_000

    def extend(self, rows: Sequence[Any]) -> None:
        first, self.length = self.length, self.length + len(rows)
        if self.length > len(self._columns["id"]):
            for name, column in self._columns.items():
                self._columns[name] = np.zeros(2 * self.length, column.dtype)
                self._columns[name][:first] = column[:first]
        self._fill(np.arange(first, self.length), rows)
        self.postings.extend([row[-1] for row in rows])
        self.last_id = rows[-1][0]

    def refresh(self, first_id: int, last_id: int, rows: Sequence[Any]) -> None:
        """`rows` are all that is left of a range of ids. A passage's terms never change."""
        start, end = self["id"].searchsorted([first_id, last_id + 1])
        self["alive"][start:end] = False
        if rows:
            self._fill(self["id"].searchsorted([row[0] for row in rows]), rows)

    def vectors(self, at: Array, width: int) -> Array:
        """The vectors of some rising rows."""
        found = np.zeros((len(at), width), np.int8)
        for block, part, offsets in self._by_block(at) if width else ():
            found[part] = block[offsets]
        return found

    def _fill(self, at: Array, rows: Sequence[Any]) -> None:
        *values, vectors, _ = zip(*rows, strict=True)
        for name, column in zip(_NUMBERS, values, strict=False):
            self._columns[name][at] = column
        facets = list(zip(*values[len(_NUMBERS) :], strict=True))
        codes = {facet: self.facets.setdefault(Facet(*facet), len(self.facets)) for facet in set(facets)}
        self._columns["facet"][at] = [codes[facet] for facet in facets]
        self._columns["alive"][at] = True
        self._columns["embedded"][at] = embedded = np.array([vector is not None for vector in vectors])
        self.can_expire = self.can_expire or any(values[len(_NUMBERS) - 1])
        if embedded.any():
            packed = np.frombuffer(b"".join(filter(None, vectors)), np.int8)
            self._place(at[embedded], packed.reshape(np.count_nonzero(embedded), -1))

    def _place(self, at: Array, vectors: Array) -> None:
        while len(self.blocks) * _BLOCK_ROWS < self.length:
            self.blocks.append(np.zeros((_BLOCK_ROWS, vectors.shape[1]), np.int8))
        for block, part, offsets in self._by_block(at):
            block[offsets] = vectors[part]

    def _by_block(self, at: Array) -> list[tuple[Array, slice, Array]]:
        cuts = at.searchsorted(np.arange(len(self.blocks) + 1) * _BLOCK_ROWS).tolist()
        parts = zip(self.blocks, map(slice, cuts, cuts[1:]), strict=True)
        return [(block, part, at[part] % _BLOCK_ROWS) for block, part in parts if part.stop > part.start]
