"""What one caller can find in a mirror."""

from collections.abc import Callable, Sequence

import numpy as np

# isort: split
# After NumPy: it enters NumPy halfway, which breaks both for good if another thread is just importing that.
import numkong

from alveary import clock
from alveary.caller import Caller
from alveary.store.records import OPEN_SPACE
from alveary.store.retrieval import Array, Filters, Pool, Probe, Statistics
from alveary.store.sqlite.mirror import Facet, Mirror

_POSTINGS_BUDGET = 20_000
"""Terms choose seeds from the rarest on, until this many postings, or a fifth of the rows, have been read."""
_SCAN_SHARE = 0.3
"""If a filter leaves more of the vectors than this, reading them all is faster than picking them out."""
_SIZE_SAMPLE = 5_000
_NOTHING = np.zeros(0, np.intp)


class MirrorView:
    def __init__(self, mirror: Mirror, caller: Caller) -> None:
        self._mirror = mirror
        self._project = caller.project
        self._found: dict[int, tuple[Array, Array]] = {}
        self._sought: set[int] = set()
        # This only keeps hidden rows from taking a place or swaying a score. The SQL predicate has the last word.
        spaces = {OPEN_SPACE, *caller.grants}
        self._visible = self._narrowed(mirror["alive"], lambda facet: facet.space in spaces)
        if mirror.can_expire:
            self._visible = self._visible & ((mirror["expiry"] == 0) | (mirror["expiry"] > clock.now()))
        self._count = int(np.count_nonzero(self._visible))

    def statistics(self, terms: Sequence[int]) -> Statistics:
        mirror, found = self._mirror, self._postings(terms)
        frequencies = [len(found[term][0]) if term in found else 0 for term in terms]
        step = 1 + mirror.length // _SIZE_SAMPLE
        sizes = mirror["size"][::step][self._visible[::step]]
        unembedded = int(np.count_nonzero(self._visible > mirror["embedded"]))
        return Statistics(self._count, int(sizes.sum()) / max(len(sizes), 1), frequencies, unembedded)

    def pool(self, filters: Filters, probe: Probe) -> Pool:
        mirror, allowed = self._mirror, self._allowed(filters)
        heads = np.flatnonzero(allowed & (mirror["number"] == 0))
        scores = [self._closeness(probe.vector, allowed), self._overlap(probe, allowed)]
        seeds = [_best(each, heads, probe.size) for each in scores]
        if probe.periods:
            within = np.any([(mirror["time"] >= start) & (mirror["time"] <= end) for start, end in probe.periods], 0)
            seeds += [_best(each * within, heads, probe.size // 2) for each in scores if len(each)]
            seeds.append(heads[within[heads]][-probe.size :])
        chosen = np.concatenate(seeds)
        around = (heads.searchsorted(chosen, "right") - 1)[:, None] + np.arange(-probe.reach, probe.reach + 1)
        rows = _distinct(np.concatenate([chosen, heads.take(around.ravel(), mode="clip")]))
        facets = mirror["facet"][rows]
        return Pool(
            ids=mirror["id"][rows],
            places=heads.searchsorted(rows, "right"),
            numbers=mirror["number"][rows],
            sizes=mirror["size"][rows],
            traits=mirror["traits"][rows],
            times=mirror["time"][rows],
            confirmed=np.array([facet.state == "confirmed" for facet in mirror.facets], bool)[facets],
            affinity=np.array([self._affinity(facet) for facet in mirror.facets], np.int8)[facets],
            vectors=mirror.vectors(rows, len(probe.vector or b"")),
            counts=self._counts(rows, probe.terms),
        )

    def _affinity(self, facet: Facet) -> int:
        return 0 if None in (facet.project, self._project) else 1 if facet.project == self._project else -1

    def _postings(self, terms: Sequence[int]) -> dict[int, tuple[Array, Array]]:
        """The visible postings of at least these terms."""
        if new := [term for term in terms if term not in self._sought]:
            self._sought.update(new)
            for term, (rows, counts) in self._mirror.postings.find(new).items():
                if self._count < self._mirror.length:
                    seen = self._visible.take(rows)
                    rows, counts = rows.compress(seen), counts.compress(seen)
                if len(rows):
                    self._found[term] = rows, counts
        return self._found

    def _narrowed(self, mask: Array, accepts: Callable[[Facet], bool]) -> Array:
        accepted = [accepts(facet) for facet in self._mirror.facets]
        return mask if all(accepted) else mask & np.array(accepted).take(self._mirror["facet"])

    def _allowed(self, filters: Filters) -> Array:
        mirror = self._mirror
        allowed = self._narrowed(self._visible, lambda facet: _passes(facet, filters))
        for term in filters.terms:
            holds = np.zeros(mirror.length, bool)
            holds[self._postings([term]).get(term, (_NOTHING,))[0]] = True
            allowed = allowed & holds
        if filters.since is not None:
            allowed = allowed & (mirror["time"] >= filters.since)
        if filters.until is not None:
            allowed = allowed & (mirror["time"] <= filters.until)
        if filters.exclude_pk is not None:
            allowed = allowed & (mirror["memory_pk"] != filters.exclude_pk)
        return allowed

    def _closeness(self, vector: bytes | None, allowed: Array) -> Array:
        mirror = self._mirror
        if vector is None or not mirror.blocks:
            return _NOTHING
        query, scores = np.frombuffer(vector, np.int8)[None], np.zeros(mirror.length, np.float32)
        for number, block in enumerate(mirror.blocks):
            part = slice(number * len(block), (number + 1) * len(block))
            wanted = allowed[part]
            count = np.count_nonzero(wanted)
            if count > len(wanted) * _SCAN_SHARE:
                np.multiply(np.asarray(numkong.dot(block[: len(wanted)], query)), wanted, out=scores[part])
            elif count:
                rows = np.flatnonzero(wanted)
                scores[part][rows] = np.asarray(numkong.dot(block.take(rows, axis=0), query))
        return scores

    def _overlap(self, probe: Probe, allowed: Array) -> Array:
        mirror, found = self._mirror, self._postings(probe.terms)
        weighted = zip(probe.terms, probe.weights, strict=True)
        lists = [(found[term][0], weight) for term, weight in weighted if weight and term in found]
        if not lists:
            return _NOTHING
        scores = np.zeros(mirror.length, np.float32)
        budget = max(_POSTINGS_BUDGET, mirror.length // 5)
        for rows, weight in sorted(lists, key=lambda entry: len(entry[0])):
            if allowed is not self._visible:
                rows = rows.compress(allowed.take(rows))
            # Of two passages that hold the same terms, the shorter is more about them.
            np.add.at(scores, rows, np.float32(weight) / (mirror["size"].take(rows) + np.float32(200)))
            if (budget := budget - len(rows)) <= 0:
                break
        return scores

    def _counts(self, rows: Array, terms: Sequence[int]) -> Array:
        found, wanted = self._postings(terms), rows.astype(np.int32)
        counts = np.zeros((len(terms), len(rows)), np.uint8)
        for line, term in zip(counts, terms, strict=True):
            if term in found:
                holders, times = found[term]
                at = holders.searchsorted(wanted)
                np.multiply(times.take(at, mode="clip"), holders.take(at, mode="clip") == wanted, out=line)
        return counts.T


def _passes(facet: Facet, filters: Filters) -> bool:
    return (
        (not filters.vaults or facet.vault in filters.vaults)
        and (not filters.projects or facet.project in filters.projects)
        and filters.author in (None, facet.author)
        and filters.state in (None, facet.state)
    )


def _best(scores: Array, heads: Array, size: int) -> Array:
    """The rows with the highest positive scores, from `size` memories if there are as many."""
    chosen, wanted = [], size
    while True:
        rows = _top(scores, size)
        chosen.append(rows)
        places = _distinct(heads.searchsorted(rows, "right"))
        wanted -= len(places)
        if len(rows) < size or wanted <= size // 4:
            return np.concatenate(chosen)
        # Long memories took most of the places, so look again without them.
        if len(chosen) == 1:
            scores = scores.copy()
        for place in places.tolist():
            scores[heads[place - 1] : heads[place] if place < len(heads) else None] = 0


def _top(scores: Array, size: int) -> Array:
    # The size-th best of a sample is no better than that of all, and far cheaper to find.
    sample = scores[:: max(1, len(scores) // (size * 64))]
    floor = np.sort(sample)[-size] if len(sample) >= size else 0
    rows = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    if len(rows) <= size:
        return rows
    # Of equals, the latest. The sort is stable so that every process picks the same ones.
    values = scores[rows]
    rows = rows[values >= np.sort(values)[-size]]
    return np.asarray(rows[scores[rows].argsort(kind="stable")[-size:]])


def _distinct(values: Array) -> Array:
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])
