"""Candidate retrieval: the one part of search that differs by dialect.

A dialect gives a `Retrieval`. It finds passages and counts terms, and never ranks: the analyzer, the keyword score
and the ranker above it are the same for every database. A search goes:

1. `Retrieval.view` opens the passages that the caller may see. Nothing else may show in any figure that it gives.
2. `View.statistics` counts the query's terms, from which the ranker weighs them.
3. `View.pool` returns the candidates for a `Probe`, as plain arrays.
4. `passages.shown` loads the winners, through the visibility predicate once more.

A term is an integer below 2**40. `Passage.terms` says how a row holds them.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from alveary.caller import Caller

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from alveary.store.database import Tx

    Array = NDArray[Any]
else:
    Array = Any

TERM_BITS = 40
Period = tuple[int, int]
"""From and to, both included."""


class Filters(NamedTuple):
    """All of them apply before any cut."""

    terms: Sequence[int] = ()
    """A passage must hold every one. Each passage holds a term for each of its memory's tags."""
    vaults: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    author: str | None = None
    projects: Sequence[str | None] = ()
    state: str | None = None
    exclude_pk: int | None = None


class Probe(NamedTuple):
    """What to look for. The *seeds* are the best passages of at least `size` memories by each of:

    - the dot product with `vector`, among passages with a vector of the view's model;
    - the sum of the `weights` of the `terms` that they hold (an estimate will do; common terms may be skipped);
    - if there are `periods`, both again among the memories updated in any of them, and the latest of those.
    """

    vector: bytes | None
    terms: Sequence[int] = ()
    weights: Sequence[float] = ()
    """A term of weight 0 is only counted."""
    size: int = 40
    reach: int = 0
    """How many memories to bring along from just before and just after each seed's, in the order of ids."""
    periods: Sequence[Period] = ()


class Statistics(NamedTuple):
    passages: int
    mean_size: float
    frequencies: list[int]
    """How many passages hold each term. Large counts may be estimates."""
    unembedded: int
    """How many passages wait for a vector. An estimate will do, if zero means none."""


class Pool(NamedTuple):
    """The seeds, the first passage of each seed's memory, and the first passage of each memory in reach.

    Every array has a row for each passage, in the order of ids, and all of them pass the filters.
    """

    ids: Array
    places: Array
    """Rising, and equal within a memory. Memories that follow each other within the filters differ by exactly 1."""
    numbers: Array
    """0 for a memory's first passage."""
    sizes: Array
    traits: Array
    times: Array
    """The memory's `updated_at`."""
    confirmed: Array
    affinity: Array
    """1 for the caller's project, -1 for another, and 0 if the memory or the caller has none."""
    vectors: Array
    """int8, as wide as the probe's vector (no columns without one). Zeros where there is none of the view's model."""
    counts: Array
    """How often the passage holds each of the probe's terms: a column for each."""


class View(Protocol):
    def statistics(self, terms: Sequence[int]) -> Statistics:
        """Over all that the caller may see, whatever the filters. Looking for a typo asks for a thousand terms."""

    def pool(self, filters: Filters, probe: Probe) -> Pool: ...


class Retrieval(Protocol):
    def view(self, tx: "Tx", caller: Caller, model: int) -> AbstractContextManager[View]:
        """`model` is the tag of the vectors to use."""

    def added(self, tx: "Tx", account_id: int, ids: Sequence[int]) -> None:
        """Called in the write transaction that inserted these passages. Ids come sorted."""

    def changed(self, tx: "Tx", account_id: int, ids: Sequence[int]) -> None:
        """Likewise when passages were deleted, got a vector, or their memory's row changed."""
