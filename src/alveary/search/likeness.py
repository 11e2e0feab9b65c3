"""The memories that are most like a given passage."""

import numpy as np

from alveary.search.embedder import Embedder, cosines
from alveary.search.passages import counts_of
from alveary.search.query import MOST_TERMS, rarity
from alveary.search.request import Ranked
from alveary.store.passages import Passage
from alveary.store.retrieval import Array, Filters, Pool, Probe, View


def nearest(view: View, filters: Filters, passage: Passage, limit: int, embedder: Embedder | None) -> list[Ranked]:
    """By cosine, or by shared terms if the passage has no vector that means anything."""
    if passage.vector and any(passage.vector):
        pool = view.pool(filters, Probe(passage.vector, size=2 * limit))
        if not len(pool.ids):
            return []
        noise = embedder.noise if embedder else 0.0
        scores = (cosines(np.frombuffer(passage.vector, np.int8)[None], pool.vectors)[0] - noise) / (1 - noise)
    else:
        pool, scores = _by_terms(view, filters, passage, limit)
    best: dict[int, Ranked] = {}
    rows = zip(scores.tolist(), pool.ids.tolist(), pool.places.tolist(), strict=True)
    for score, id_, place in sorted(rows, reverse=True):
        best.setdefault(place, Ranked(id_, min(score, 1.0)))
    return list(best.values())[:limit]


def _by_terms(view: View, filters: Filters, passage: Passage, limit: int) -> tuple[Pool, Array]:
    terms = list(counts_of(passage.terms))[: 2 * MOST_TERMS]
    statistics = view.statistics(terms)
    weights = [rarity(frequency, statistics) for frequency in statistics.frequencies]
    pool = view.pool(filters, Probe(None, terms, weights, size=2 * limit))
    # The root puts a share of terms on about the scale of a cosine.
    return pool, np.sqrt(((pool.counts > 0) * weights).sum(axis=1) / (sum(weights) or 1))
