"""From a request to passages in order. The same code ranks for every database."""

import numpy as np

from alveary import clock
from alveary.search import precedence, relevance, traits
from alveary.search.embedder import Embedder
from alveary.search.query import Query, understand
from alveary.search.request import Ranked, Request, TextOf, Weights
from alveary.search.signals import Evidence, gather
from alveary.store.retrieval import Array, Pool, Probe, View

WEIGHTS = {
    "words": 3.5,
    "context": 5.0,
    "meaning": 2.0,
    "meaning alone": 8.0,
    "exact": 4.0,
    "time": 5.0,
    "sitting": 1.5,
    "subject": 1.2,
    "detail": 1.0,
    "firsthand": 1.0,
    "long": -1.0,
    "bland": -2.0,
}
"""docs/search.md says what each signal is, and on which stores these were chosen."""

_RULE_BONUS = 5.0
_CONFIRMED_BONUS = 0.15
_PROJECT_BONUS = 0.4
_GOOD_TOTAL = 9.0
"""The total that makes a score of 0.63."""
_RECENCY_HALF_LIFE = 30 * clock.DAY
_SEEDS = 48
_REACH = 3


def rank(view: View, request: Request, embedder: Embedder | None, text_of: TextOf) -> tuple[list[Ranked], int]:
    """The best passage of each relevant memory, best first, and how many passages still lack a vector."""
    query = understand(request.text, view, embedder)
    probe = _probe(query, max(_SEEDS, request.limit))
    pool = view.pool(request.filters, probe)
    if not len(pool.ids):
        return [], query.statistics.unembedded
    evidence = gather(query, pool)
    # A small pool is all that the filters left.
    searched = query.statistics.passages if len(pool.ids) >= probe.size else len(pool.ids)
    totals = _totals(pool, evidence)
    if request.strict:
        shown = np.flatnonzero(relevance.worth_volunteering(query, pool, evidence, searched))
    else:
        shown = np.flatnonzero(relevance.worth_showing(query, pool, evidence, totals, searched))
    scores = _blend(request.weights, pool, evidence) if request.weights else 1 - np.exp(-((totals / _GOOD_TOTAL) ** 2))
    order = shown[np.lexsort((-shown, -scores[shown]))][: max(request.limit, precedence.CONTENDERS)].tolist()
    falling = scores[order].tolist()
    if not request.weights:
        order = precedence.later_first(order, query, pool, evidence, text_of)
    ids = pool.ids[evidence.rows[order]].tolist()
    return list(map(Ranked, ids, falling)), query.statistics.unembedded


def _probe(query: Query, size: int) -> Probe:
    subjects = [
        traits.subject_term(each.id)
        for each in query.terms
        if each.whole and each.frequency and each.token[0].isupper()
    ]
    return Probe(
        vector=None if query.vectors is None else query.vectors[0].tobytes(),
        terms=[each.id for each in query.terms] + subjects,
        weights=[each.weight for each in query.terms] + [0.0] * len(subjects),
        size=size,
        reach=_REACH,
        periods=query.periods,
    )


def _totals(pool: Pool, evidence: Evidence) -> Array:
    signals = np.array([evidence.signals[name] for name in WEIGHTS], np.float32)
    total = np.einsum("s,sm->m", np.array(list(WEIGHTS.values()), np.float32), signals)
    total += _CONFIRMED_BONUS * pool.confirmed[evidence.rows] + _PROJECT_BONUS * pool.affinity[evidence.rows]
    if evidence.rule.any():
        # A standing rule earns a place among the hits, but never pushes the answer itself from the top.
        bonus = _RULE_BONUS * evidence.rule * np.clip(evidence.signals["meaning"] / 0.2, 0, 1)
        total = np.maximum(total, np.minimum(total + bonus, np.sort(total)[-3:][0] - 0.01 + bonus / 1000))
    totals: Array = np.maximum(total, 0).astype(float)
    return totals


def _blend(weights: Weights, pool: Pool, evidence: Evidence) -> Array:
    ages = np.maximum(clock.now() - pool.times[evidence.rows], 0)
    parts = (evidence.signals["meaning"].clip(0, 1), evidence.literal, 1 / (1 + ages / _RECENCY_HALF_LIFE))
    scores: Array = np.average(parts, axis=0, weights=np.array(weights) / max(weights))
    return scores.clip(0, 1)
