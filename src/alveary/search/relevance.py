"""Deciding what is not worth returning. Ranking cannot: it always has a best."""

import math

import numpy as np

from alveary.search import analyzer
from alveary.search.query import Query
from alveary.search.signals import Evidence
from alveary.store.retrieval import Array, Pool

_MOST_WORDS = 0.7
_SOME_WORDS = 0.28
"""Enough where the model cannot judge."""
_SUPPORT = 0.29
_STRICT_SUPPORT = 0.5
_NEAR_BEST = 0.52
_FAR_BEHIND = 0.2
_STOP_WORDS_BAR = 0.6
_FEW = 20
_EVENT_WORDS = analyzer.word_set(
    """happen work change decide decision learn note save store remember memory write say tell discuss talk done go new
    anything everything thing show list summary summarize recap update activity"""
)
"""Words that ask for whatever a time holds, as in "what happened yesterday"."""
_ANY_EVENT = frozenset(analyzer.terms(word)[0] for word in _EVENT_WORDS)


def worth_showing(query: Query, pool: Pool, evidence: Evidence, totals: Array, searched: int) -> Array:
    """For each memory of the pool. All are withheld unless one is convincing. `searched` counts the passages."""
    meaning, literal, unread = evidence.signals["meaning"], evidence.literal, ~evidence.embedded
    convincing = _holds_name(query, pool, evidence) | (literal >= np.where(unread, _SOME_WORDS, _MOST_WORDS))
    convincing |= evidence.embedded & (meaning >= _bar(query, searched))
    if searched <= _FEW and all(each.frequency for each in query.terms):
        # The query is not off-topic, and the filters left so little that one shared word is a match.
        convincing |= literal > 0
    if query.periods:
        timely = evidence.signals["time"] == 1
        if all(each.dates or each.id in _ANY_EVENT for each in query.terms):
            return np.asarray(timely | _names_the_date(query, pool, evidence))
        convincing |= timely & (meaning >= _bar(query, int(np.count_nonzero(timely))))
    if convincing.any():
        support = _support(evidence)
        convincing |= (support >= _SUPPORT) | (unread & (literal > 0))
        convincing |= (totals >= _NEAR_BEST * totals.max()) & (support > 0.05)
        convincing &= (totals >= _FAR_BEHIND * totals.max()) | (literal > 0)
    return np.asarray(convincing)


def worth_volunteering(query: Query, pool: Pool, evidence: Evidence, searched: int) -> Array:
    """Only the memories that are convincing on their own, for context that nobody asked for."""
    close = (evidence.signals["meaning"] >= _bar(query, searched)) & (_support(evidence) >= _STRICT_SUPPORT)
    # A prompt of a word or two, such as "go on", is about nothing that is stored.
    return np.asarray(_holds_name(query, pool, evidence) | (close & (query.length > 2)))


def _support(evidence: Evidence) -> Array:
    return np.asarray(evidence.signals["meaning"] + 0.3 * evidence.literal)


def _bar(query: Query, searched: int) -> float:
    """The cosine that chance seldom reaches.

    It rises with the number of passages that get a try, and falls if the store knows the query's words at all.
    """
    if not query.terms:
        return _STOP_WORDS_BAR
    known = sum(each.weight for each in query.terms if each.frequency) / sum(each.weight for each in query.terms)
    return min(max(0.125 + 0.1 * math.log10(min(max(searched, _FEW), 20_000)) - 0.19 * known, 0.16), 0.46)


def _holds_name(query: Query, pool: Pool, evidence: Evidence) -> Array:
    """Whether each memory holds an identifier of the query, or a rare word that carries much of it."""
    total = sum(each.weight for each in query.terms)
    names = [
        column
        for column, each in enumerate(query.terms)
        if each.exact or (each.peculiar and each.frequency <= _FEW and each.weight >= total / 4)
    ]
    return np.asarray(pool.counts[evidence.rows][:, names].any(axis=1))


def _names_the_date(query: Query, pool: Pool, evidence: Evidence) -> Array:
    """Whether each memory's text gives the day or month that the query does, such as a deadline."""
    columns = [column for column, each in enumerate(query.terms) if each.dates]
    is_calendar = any(each.dates and (each.token[0].isdigit() or each.token[0].isupper()) for each in query.terms)
    return np.asarray(pool.counts[evidence.rows][:, columns].all(axis=1) & is_calendar)
