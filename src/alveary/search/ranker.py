"""From a pool of candidates to an order, and to the decision that nothing is relevant."""

from typing import NamedTuple

import numpy as np

from alveary.search.embedder import Embedder, cosines
from alveary.search.query import understand
from alveary.search.request import Request
from alveary.store.retrieval import Filters, Probe, View


class Ranked(NamedTuple):
    passage_id: int
    score: float


def rank(view: View, request: Request, embedder: Embedder | None) -> tuple[list[Ranked], int]:
    query = understand(request.text, view)
    vector = embedder.embed(request.text) if embedder else None
    weights = np.array([term.rarity * term.share for term in query.terms])
    probe = Probe(vector, [term.id for term in query.terms], weights.tolist(), max(40, request.limit * 2))
    pool = view.pool(request.filters, probe)
    if not len(pool.ids):
        return [], query.statistics.unembedded
    counts = pool.counts.astype(float)
    keyword = (counts / (counts + 0.6 + 0.6 * pool.sizes[:, None] / max(query.statistics.mean_size, 1))) @ weights
    cosine = cosines(np.frombuffer(vector, np.int8)[None], pool.vectors)[0] if vector else keyword * 0
    score = 0.5 * cosine.clip(0, 1) + 0.5 * keyword / (weights.sum() + 1e-9)
    score[(cosine < 0.3) & (keyword == 0)] = 0
    order = np.argsort(-score, kind="stable")
    order = order[np.sort(np.unique(pool.places[order], return_index=True)[1])][: request.limit]
    return [Ranked(int(pool.ids[i]), float(score[i])) for i in order if score[i] > 0], query.statistics.unembedded


def nearest(view: View, filters: Filters, vector: bytes, limit: int) -> list[Ranked]:
    pool = view.pool(filters, Probe(vector, size=limit))
    if not len(pool.ids):
        return []
    score = cosines(np.frombuffer(vector, np.int8)[None], pool.vectors)[0]
    order = np.argsort(-score, kind="stable")
    order = order[np.sort(np.unique(pool.places[order], return_index=True)[1])][:limit]
    return [Ranked(int(pool.ids[i]), min(1.0, float(score[i]))) for i in order]
