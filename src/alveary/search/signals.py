"""The evidence for each candidate memory, as named signals of about 0 to 1."""

from typing import NamedTuple

import numpy as np

from alveary import clock
from alveary.search import traits
from alveary.search.embedder import cosines, paired_cosines, quantized
from alveary.search.query import Query
from alveary.store.retrieval import Array, Pool

_KINSHIP_RANGE = 0.42
"""How far above the pool's mean a passage's cosine with a word must be, to count as saying that word."""
_MOST_KINSHIP = 0.85
"""Below the word itself: to the model, "backend" is nearly "frontend"."""
_DENSITY_SHARE = 0.15
_LATER_PASSAGE = 0.8
"""A long text says what it is about at its start, and touches on much else further down."""
_NEIGHBOURS = {-2: 0.7, -1: 0.9, 1: 0.7, 2: 0.5}
"""How far a memory borrows the words of those written just before and after it."""
_FLOWING = 0.35
"""The mean cosine of neighbours from which they count in full."""
_SITTING_GAP = clock.HOUR
_SITTING_REACH = 8
_FADE = 7 * clock.DAY
_DETAILS = traits.TIME | traits.NAME | traits.NUMBER


class Evidence(NamedTuple):
    """Each array has a value for each memory of the pool."""

    rows: Array
    """The pool's row of its best passage."""
    literal: Array
    """The share of the query's weight whose very terms that passage holds."""
    embedded: Array
    """Whether the model could compare it with the query."""
    rule: Array
    """Whether it is a standing rule, where the query asks for advice."""
    signals: dict[str, Array]


def gather(query: Query, pool: Pool) -> Evidence:
    """The columns of `pool.counts` are the query's terms, and then the marks of their being a subject."""
    counts = pool.counts.T[: len(query.terms)]
    held = counts > 0
    weights = np.array([each.weight for each in query.terms], np.float32)
    literal = _share(weights * [not each.dates for each in query.terms], held)
    lengths = (0.5 + 0.5 * pool.sizes / max(query.statistics.mean_size, 1)).astype(np.float32)
    said = held * np.float32(1 - _DENSITY_SHARE) + 2 * _DENSITY_SHARE * counts / (counts + lengths)
    # A passage without a vector is taken to mean what its words suggest.
    meaning, blandness, embedded = 0.6 * literal, np.zeros(len(literal)), np.zeros(len(literal), bool)
    if query.vectors is not None:
        probes = np.concatenate([query.vectors, quantized(pool.vectors.sum(axis=0, dtype=np.float32))[None]])
        closeness = (cosines(probes, pool.vectors) - query.noise) / (1 - query.noise)
        embedded = np.asarray(pool.vectors[:, :16].any(axis=1))
        meaning, blandness = np.where(embedded, closeness[0], meaning), np.where(embedded, closeness[-1], 0.5)
        said = np.maximum(said, _kinship(closeness[1:-1], embedded))
        weights = weights * _agreement(closeness[1:-1], held & embedded, np.asarray(query.vectors[1:].any(axis=1)))

    # What the reader said, an assistant most often, is in long replies and not in short first-hand statements.
    firsthand = not query.wants & traits.OF_READER
    is_first = pool.numbers == 0
    said = said * np.where(is_first, np.float32(1), np.float32(_LATER_PASSAGE if firsthand else 1))
    words, starts = _share(weights, said), np.flatnonzero(is_first)
    rows = np.lexsort((-words - meaning, pool.places))[starts]
    kind, opening, times = pool.traits[rows], pool.traits[starts], pool.times[rows]
    slots = _slots(pool.places[starts], times)
    flow = _flow(query, pool.vectors[starts], slots)
    exact = [each.singles_out for each in query.terms]
    wanted = query.wants & _DETAILS | (traits.TIME if query.periods else 0)
    signals: dict[str, Array] = {
        "words": words[rows],
        "meaning": meaning[rows],
        "meaning alone": meaning[rows] * (1 - flow),
        "exact": _share(weights * exact, held)[rows],
        "context": _share(weights, _with_neighbours(np.maximum(said[:, rows], said[:, starts]), slots, flow)),
        "sitting": _sitting(words[rows] + meaning[rows], slots) * flow,
        "time": _timeliness(query, times),
        "subject": np.asarray(pool.counts[starts, len(query.terms) :].any(axis=1)),
        "detail": kind & wanted > 0,
        "firsthand": (opening & traits.OF_SELF > 0) & firsthand,
        "long": (kind & traits.PART > 0) & firsthand,
        "bland": blandness[rows],
    }
    return Evidence(rows, literal[rows], embedded[rows], opening & query.wants & traits.RULE > 0, signals)


def _share(weights: Array, matches: Array) -> Array:
    """The weighted share of the terms (rows) that each column matches."""
    shares: Array = np.einsum("t,tp->p", weights / (weights.sum() + np.float32(1e-9)), matches)
    return shares


def _kinship(closeness: Array, embedded: Array) -> Array:
    """How far each passage says each term in other words."""
    usual = (closeness * embedded).sum(axis=1, keepdims=True) + 0.5
    usual /= np.count_nonzero(embedded) + 5
    kinship: Array = np.minimum((closeness - usual) / _KINSHIP_RANGE, _MOST_KINSHIP) * embedded
    return kinship


def _agreement(closeness: Array, held: Array, has_vector: Array) -> Array:
    """A word counts for less if the passages that hold it are not about it, like the filler of a wordy question."""
    mean = ((closeness * held).sum(axis=1) + 0.2) / (held.sum(axis=1, dtype=np.float32) + 1)
    agreement: Array = np.where(has_vector, np.maximum(mean, 0.02), 0.3) ** 0.7
    return agreement


def _slots(places: Array, times: Array) -> Array:
    """Positions on a line, on which memories are near only if they were written in a row and in one sitting."""
    apart = _SITTING_REACH + 1
    steps = np.where(np.abs(times[1:] - times[:-1]) > _SITTING_GAP, apart, np.minimum(places[1:] - places[:-1], apart))
    return np.concatenate([[_SITTING_REACH], steps]).cumsum()


def _flow(query: Query, vectors: Array, slots: Array) -> float:
    """1 where each memory follows on from the one before, as in a conversation, and near 0 for unrelated notes."""
    if query.vectors is None:
        return 0.5
    before = np.flatnonzero(slots[1:] - slots[:-1] == 1)
    if not len(before):
        return 0.0
    mean = (paired_cosines(vectors[before], vectors[before + 1]).mean() - query.noise) / (1 - query.noise)
    return min(max(float(mean) / _FLOWING, 0), 1) ** 2


def _with_neighbours(said: Array, slots: Array, flow: float) -> Array:
    """An answer seldom repeats the words of its question."""
    line = np.zeros((len(said), slots[-1] + _SITTING_REACH), np.float32)
    line[:, slots] = said
    for offset, share in _NEIGHBOURS.items():
        said = np.maximum(said, line.take(slots + offset, axis=1) * (share * flow))
    return said


def _sitting(own: Array, slots: Array) -> Array:
    """How well the best memory of the same sitting does, from 0 for the pool's mean to 1 for its best."""
    line = np.zeros(slots[-1] + _SITTING_REACH + 1, np.float32)
    mean = own.mean()
    line[slots] = (own - mean + 1e-3) / (own.max() - mean + 1e-3)
    best: Array = line.take(slots + np.arange(-_SITTING_REACH, _SITTING_REACH + 1)[:, None]).max(axis=0)
    return np.maximum(best, 0)


def _timeliness(query: Query, times: Array) -> Array:
    """1 within a named period. It fades slowly after one, since people tell of things afterwards."""
    if not query.periods:
        return np.zeros(len(times))
    starts, ends = np.array(query.periods).T[:, :, None]
    distance = np.maximum(np.maximum(3 * (starts - times), times - ends), 0).min(axis=0)
    return np.where(distance > 0, 0.7 * np.exp(-distance / _FADE), 1)
