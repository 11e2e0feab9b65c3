"""A query, understood: its terms and their rarity, its vector, and the times that it names."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from alveary import clock
from alveary.search import analyzer, dates
from alveary.store.retrieval import Period, Statistics, View

MOST_TERMS = 40


@dataclass
class Term:
    id: int
    token: str
    share: float = 1.0
    """Less than 1 for a part of a token, and for a guess at a misspelt one."""
    exact: bool = False
    frequency: int = 0
    rarity: float = 0.0


@dataclass
class Query:
    terms: list[Term]
    periods: list[Period]
    statistics: Statistics


def understand(text: str, view: View) -> Query:
    days, _ = dates.named_days(text, datetime.now(UTC).astimezone().date())
    terms: dict[int, Term] = {}
    for token in analyzer.tokens(text):
        for place, term in enumerate(analyzer.terms(token)):
            terms.setdefault(term, Term(term, token, 0.5 if place else 1.0, not place and analyzer.is_exact(token)))
    statistics = view.statistics(list(terms))
    for each, frequency in zip(terms.values(), statistics.frequencies, strict=True):
        each.frequency = frequency
        each.rarity = math.log(1 + (statistics.passages - frequency + 0.5) / (frequency + 0.5))
    return Query(list(terms.values()), [_period(each) for each in days], statistics)


def _period(days: dates.Days) -> Period:
    midnights = (datetime.combine(day, time()) for day in (days[0], days[1] + timedelta(1)))
    start, after = map(clock.from_datetime, midnights)
    return start, after - 1
